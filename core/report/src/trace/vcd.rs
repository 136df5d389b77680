//! A value change dump (IEEE 1800, 21.7) of every named signal but the memories.
//!
//! A cycle is 10 ns. Values change at its start, on the clock's active edge. With several clocks a
//! cycle is one step, and the clocks are signals like the others.

use std::collections::BTreeMap;

use cairn_model::symbols::{Interface, Kind, Signal, Symbols, Type};
use cairn_model::{Bv, Design, Interpreter, NodeId};

pub const PERIOD: usize = 10;

pub struct Waves {
    text: String,
    /// The clock's level just after its active edge.
    clock: Option<bool>,
    /// The clocks of a design that goes in global steps.
    clocks: Vec<NodeId>,
    /// Each node's code and last value.
    nodes: BTreeMap<NodeId, (String, Option<Bv>)>,
}

/// The VCD identifier code for a number. Code 0 is the clock's.
fn code(mut number: usize) -> String {
    let mut code = String::new();
    while code.is_empty() || number > 0 {
        code.push((b'!' + (number % 94) as u8) as char);
        number /= 94;
    }
    code
}

/// The bit range of a signal's declaration, unless it has one bit.
pub fn range(ty: &Type, width: u32) -> Option<String> {
    (width > 1).then(|| match ty {
        Type::Vector { range, .. } | Type::Enum { range, .. } => format!("[{}:{}]", range.left, range.right),
        _ => format!("[{}:0]", width - 1),
    })
}

pub fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_graphic(), "_")
}

impl Waves {
    pub fn new(Design { model, symbols }: &Design) -> Waves {
        let (top, clock) = match &symbols.interface {
            Interface::Rtl { top, clock, .. } => (top.as_str(), clock.as_ref().map(|clock| clock.rising)),
            Interface::Btor2 { .. } => ("model", None),
        };
        let mut text =
            format!("$version cairn $end\n$timescale 1ns $end\n$scope module {} $end\n", identifier(top));
        let clocks = clocks(symbols);
        let is_word = |signal: &Signal| match signal.kind {
            Kind::Clock => symbols.steps.is_none(),
            _ => !model.sort(signal.node).is_array(),
        };
        let mut words: BTreeMap<_, _> = clocks.iter().map(|(name, signal)| (*name, signal)).collect();
        let named = symbols.signals.iter().map(|(name, signal)| (name.as_str(), signal));
        words.extend(named.filter(|(_, signal)| is_word(signal)));
        let mut signals: Vec<_> = words.into_iter().map(|(name, signal)| (split(name), signal)).collect();
        signals.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut nodes, mut open) = (BTreeMap::new(), Vec::new());
        for ((scopes, name), signal) in signals {
            let shared = open.iter().zip(&scopes).take_while(|(a, b)| a == b).count();
            text += &"$upscope $end\n".repeat(open.len() - shared);
            text.extend(scopes[shared..].iter().map(|it| format!("$scope module {} $end\n", identifier(it))));
            open = scopes;
            let (width, code) = match (signal.kind, code(nodes.len() + 1)) {
                (Kind::Clock, _) => (1, code(0)),
                (_, fresh) => {
                    (model.width(signal.node), nodes.entry(signal.node).or_insert((fresh, None)).0.clone())
                }
            };
            let range = range(&signal.ty, width).map(|range| format!(" {range}")).unwrap_or_default();
            let kind = if signal.kind == Kind::Register { "reg" } else { "wire" };
            text += &format!("$var {kind} {width} {code} {}{range} $end\n", identifier(name));
        }
        text += &("$upscope $end\n".repeat(open.len() + 1) + "$enddefinitions $end\n");
        let clock = clock.filter(|_| symbols.signals.values().any(|signal| signal.kind == Kind::Clock));
        let clocks =
            clocks.values().map(|signal| signal.node).filter(|node| nodes.contains_key(node)).collect();
        Waves { text, clock, clocks, nodes }
    }

    pub fn cycle(&mut self, cycle: usize, run: &Interpreter) {
        self.text += &format!("#{}\n", cycle * PERIOD);
        // Cycle 0 begins with no edge.
        self.text.extend(self.clock.map(|level| format!("{}{}\n", u8::from(level == (cycle > 0)), code(0))));
        self.changes(run, |_| true);
        let middle = cycle * PERIOD + PERIOD / 2;
        self.text.extend(self.clock.map(|level| format!("#{middle}\n{}{}\n", u8::from(!level), code(0))));
    }

    /// Ends on the edge that samples the last cycle. `after` is in the cycle that would follow.
    pub fn finish(mut self, cycles: usize, after: &Interpreter) -> String {
        self.text += &format!("#{}\n", cycles * PERIOD);
        self.text.extend(self.clock.map(|level| format!("{}{}\n", u8::from(level), code(0))));
        let clocks = std::mem::take(&mut self.clocks);
        self.changes(after, |node| clocks.contains(node));
        self.text
    }

    fn changes(&mut self, run: &Interpreter, is_shown: impl Fn(&NodeId) -> bool) {
        for (&node, (code, last)) in self.nodes.iter_mut().filter(|(node, _)| is_shown(node)) {
            let value = run.value(node).bv();
            if last.as_ref() != Some(value) {
                let (prefix, gap) = if value.width() == 1 { ("", "") } else { ("b", " ") };
                self.text += &format!("{prefix}{value:b}{gap}{code}\n");
                *last = Some(value.clone());
            }
        }
    }
}

/// The clocks of a design that goes in steps: those that are inputs, and those made from them.
pub fn clocks(symbols: &Symbols) -> BTreeMap<&str, Signal> {
    let (Some(steps), Interface::Rtl { ports, .. }) = (&symbols.steps, &symbols.interface) else {
        return BTreeMap::new();
    };
    let named = steps.domains.iter().filter(|domain| symbols.signals.contains_key(&domain.clock.name));
    let inputs = ports.iter().filter(|port| steps.clocks.iter().any(|(name, _)| *name == port.name));
    let levels = named.map(|domain| (&domain.clock.name, domain.level));
    let wire = |node| Signal { node, kind: Kind::Wire, ty: Type::unsigned(1), at: None };
    let all = levels.chain(inputs.map(|port| (&port.name, port.node)));
    all.map(|(name, node)| (name.as_str(), wire(node))).collect()
}

/// The scopes of a name, and its last part. A name with an empty part is no path.
fn split(name: &str) -> (Vec<&str>, &str) {
    match name.rsplit_once('.') {
        Some((scopes, last)) if !name.split('.').any(str::is_empty) => (scopes.split('.').collect(), last),
        _ => (Vec::new(), name),
    }
}
