//! Registers and their values in the design's own words.

use std::ops::RangeInclusive;

use cairn_model::semantics::mask;
use cairn_model::symbols::{Kind, Location, Type};
use cairn_model::{BinaryOp, Bv, Design, NodeId, Op};
use rustc_hash::FxHashMap;

use crate::shape::register_behind;

pub struct Names<'d> {
    design: &'d Design,
    registers: FxHashMap<NodeId, Name<'d>>,
}

pub struct Name<'d> {
    /// An expression for the register's value.
    pub text: String,
    pub at: Option<&'d Location>,
    pub(crate) ty: &'d Type,
}

impl<'d> Names<'d> {
    pub fn new(design: &'d Design) -> Names<'d> {
        let model = &design.model;
        let mut signals: Vec<_> =
            design.symbols.signals.iter().filter(|(_, signal)| signal.kind != Kind::Clock).collect();
        signals.sort_by_key(|(name, signal)| (signal.kind, name.len()));
        let mut registers = FxHashMap::default();
        for (name, signal) in signals {
            let mut parts = vec![(signal.node, 0)];
            while let Some((node, offset)) = parts.pop() {
                // A wire that is a register or a constant by turns is no name for the register.
                let register =
                    if signal.kind == Kind::Register { register_behind(model, node) } else { node };
                if let Op::Binary(BinaryOp::Concat, high, low) = *model.op(register) {
                    parts.extend([(low, offset), (high, offset + u64::from(model.width(low)))]);
                } else if model.as_state(register).is_some()
                    && let Some((select, ty)) = select(&signal.ty, offset, model.width(register).into())
                {
                    let text = cairn_sva::spell(name) + &select;
                    registers.entry(register).or_insert(Name { text, at: signal.at.as_ref(), ty });
                }
            }
        }
        Names { design, registers }
    }

    pub fn of(&self, register: NodeId) -> Option<&Name<'d>> {
        self.registers.get(&register)
    }

    /// The shortest name of any signal that is exactly this node.
    pub fn of_wire(&self, node: NodeId) -> Option<String> {
        let signals = self.design.symbols.signals.iter().filter(|(_, signal)| signal.node == node);
        signals.map(|(name, _)| cairn_sva::spell(name)).min_by_key(String::len)
    }

    /// The condition that a register has one of these values. `None` if it has no name, or they are all its values.
    pub fn within(&self, register: NodeId, values: &RangeInclusive<u64>) -> Option<String> {
        let (name, top) = (self.of(register)?, mask(self.design.model.width(register)));
        let (signal, [low, high]) =
            (&name.text, [*values.start(), *values.end()].map(|end| self.value(register, end)));
        Some(match (*values.start(), *values.end()) {
            (0, end) if end == top => return None,
            (0, _) if top == 1 => format!("!{signal}"),
            _ if top == 1 => signal.clone(),
            _ if low == high => format!("{signal} == {low}"),
            (0, _) => format!("{signal} <= {high}"),
            (_, end) if end == top => format!("{signal} >= {low}"),
            _ => format!("{signal} >= {low} && {signal} <= {high}"),
        })
    }

    /// The member of the register's enum that has this value, or else a sized number.
    pub fn value(&self, register: NodeId, value: u64) -> String {
        let bits = Bv::new(self.design.model.width(register), value);
        let has_value =
            |member: &&String| self.design.symbols.constants.get(*member).is_some_and(|c| c.value == bits);
        match self.of(register).map(|name| name.ty) {
            Some(Type::Enum { members, .. }) if let Some(member) = members.iter().find(has_value) => {
                cairn_sva::spell(member)
            }
            _ if bits.width() == 1 => format!("1'b{value}"),
            _ => format!("{}'d{value}", bits.width()),
        }
    }
}

/// The indices and fields that select exactly these bits of a type.
fn select(mut ty: &Type, mut offset: u64, width: u64) -> Option<(String, &Type)> {
    let mut text = String::new();
    while (offset, width) != (0, ty.width()) {
        (ty, offset) = match ty {
            Type::Array { range, element, .. } => {
                let steps = (offset / element.width()) as i64;
                text += &format!("[{}]", range.right + steps * (range.left - range.right).signum());
                (&**element, offset % element.width())
            }
            Type::Struct { fields, .. } => {
                let below = fields.iter().filter(|field| u64::from(field.offset) <= offset);
                let field = below.max_by_key(|field| field.offset)?;
                text += &format!(".{}", field.name);
                (&field.ty, offset - u64::from(field.offset))
            }
            Type::Vector { .. } | Type::Enum { .. } => return None,
        };
    }
    Some((text, ty))
}
