//! From a name in a file to bits of the model.

use std::collections::BTreeMap;
use std::rc::Rc;

use cairn_model::symbols::{Interface, Kind, Port, Range, Type};
use cairn_model::{Bv, Design, Model, NodeId, Sort};

use crate::logic::Logic;
use crate::origin::Bits;

/// The kind of a signal, in the order in which a disagreement is looked for, which is from cause to effect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Port,
    Register,
    Wire,
}

/// A signal of the design, or a part of one.
pub struct SignalPart {
    pub name: String,
    pub role: Role,
    pub node: NodeId,
    /// The address, if the node is a memory.
    pub word: Option<Bv>,
    pub low: u32,
    pub width: u32,
}

/// The value that a file shows for one signal, or a part of one, in one cycle.
#[derive(Clone)]
pub struct Sample {
    pub place: Rc<SignalPart>,
    pub value: Logic,
}

impl SignalPart {
    pub fn whole(model: &Model, name: String, role: Role, node: NodeId) -> SignalPart {
        SignalPart { name, role, node, word: None, low: 0, width: model.width(node) }
    }
}

impl Sample {
    pub fn bits(&self) -> Bits {
        let SignalPart { node, ref word, low, .. } = *self.place;
        Bits { node, word: word.clone(), low, value: self.value.clone() }
    }
}

/// Whether the front end made a name up, as for a monitor's state. No simulator knows those.
pub fn is_made_up(design: &Design, name: &str) -> bool {
    matches!(design.symbols.interface, Interface::Rtl { .. })
        && name.rsplit('.').next().is_some_and(|last| last.contains('$'))
}

/// Whether a name is that of the state behind a latch or an asynchronous reset.
pub fn is_stored(name: &str) -> bool {
    name.contains("$stored")
}

/// Whether `name` is `signal` or a part of it.
pub fn is_within(name: &str, signal: &str) -> bool {
    name.strip_prefix(signal).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

pub fn ports(design: &Design) -> &[Port] {
    if let Interface::Rtl { ports, .. } = &design.symbols.interface { ports } else { &[] }
}

/// The clock inputs of a design that goes in steps, each with its half period if it has one.
pub fn clocks(design: &Design) -> &[(String, Option<u32>)] {
    design.symbols.steps.as_ref().map_or(&[], |steps| &steps.clocks)
}

pub struct Names<'d> {
    model: &'d Model,
    signals: BTreeMap<&'d str, (Role, NodeId, Type)>,
}

impl<'d> Names<'d> {
    pub fn new(design: &'d Design) -> Names<'d> {
        let Design { model, symbols } = design;
        let mut signals = BTreeMap::new();
        for (name, signal) in symbols.signals.iter().filter(|(_, signal)| signal.kind != Kind::Clock) {
            let role = if signal.kind == Kind::Register { Role::Register } else { Role::Wire };
            signals.insert(name.as_str(), (role, signal.node, signal.ty.clone()));
        }
        for Port { name, node } in ports(design) {
            let ty = signals.remove(name.as_str()).map_or(Type::unsigned(model.width(*node)), |(.., ty)| ty);
            signals.insert(name, (Role::Port, *node, ty));
        }
        Names { model, signals }
    }

    pub fn all(&self) -> impl Iterator<Item = &'d str> {
        self.signals.keys().copied()
    }

    /// Whether some known name could begin with `path`.
    pub fn may_lead_on(&self, path: &str) -> bool {
        self.signals.range(path..).next().is_some_and(|(name, _)| name.starts_with(path))
            || cuts(path).any(|cut| self.signals.contains_key(&path[..cut]))
    }

    /// Finds a signal, with any constant indices and fields after it.
    pub fn find(&self, name: &str) -> Option<SignalPart> {
        cuts(name).find_map(|cut| self.select(name, cut))
    }

    fn select(&self, name: &str, cut: usize) -> Option<SignalPart> {
        const BIT: &Type = &Type::Vector { range: Range { left: 0, right: 0 }, signed: false };
        let &(role, node, ref whole) = self.signals.get(&name[..cut])?;
        let (sort, word_width) = (self.model.sort(node), u64::from(self.model.width(node)));
        let (mut ty, mut rest, mut low, mut address) = (whole, &name[cut..], 0, None);
        while !rest.is_empty() {
            if let Type::Struct { fields, .. } = ty {
                let path = rest.strip_prefix('.')?;
                let field;
                (field, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
                let field = fields.iter().find(|it| it.name == field)?;
                (ty, low) = (&field.ty, low + u64::from(field.offset));
                continue;
            }
            let (range, element) = match ty {
                Type::Array { range, element, .. } => (range, &**element),
                Type::Vector { range, .. } | Type::Enum { range, .. } => (range, BIT),
                Type::Struct { .. } => return None,
            };
            let index;
            (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
            let index =
                index.parse().ok().filter(|i| (range.low()..=range.left.max(range.right)).contains(i))?;
            if sort.is_array() && (address.is_none() || ty.width() > word_width) {
                let words = range.low().abs_diff(index).checked_mul(element.width() / word_width)?;
                address = Some(words.checked_add(address.unwrap_or(0))?);
            } else {
                low += range.right.abs_diff(index) * element.width();
            }
            ty = element;
        }
        let word = match sort {
            Sort::Array { index, .. } => Some(Bv::new(index, address?)),
            Sort::Bv(_) => None,
        };
        let place =
            SignalPart { name: name.into(), role, node, word, low: low as u32, width: ty.width() as u32 };
        (low.saturating_add(ty.width()) <= word_width).then_some(place)
    }
}

/// The offsets at which a signal's own name might end, the last first.
fn cuts(name: &str) -> impl Iterator<Item = usize> {
    [name.len()].into_iter().chain(name.rmatch_indices(['.', '[']).map(|(at, _)| at))
}
