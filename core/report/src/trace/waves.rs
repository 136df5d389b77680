//! The waveform of every named signal but the memories: VCD, or FST for a long trace.
//!
//! A cycle is 10 ns. Values change at its start, on the clock's active edge. With several clocks a
//! cycle is one step, and the clocks are signals like the others.

use std::collections::BTreeMap;

use cairn_model::symbols::{Interface, Kind, Signal, Symbols, Type};
use cairn_model::{Bv, Design, Interpreter, NodeId, PackedTrace};

use super::fst::Fst;
use super::vcd::Vcd;

pub const PERIOD: usize = 10;
pub const WAVEFORMS: [&str; 2] = ["trace.vcd", "trace.fst"];

/// A line of a waveform's header.
pub enum Declaration {
    Scope(String),
    End,
    /// A name for the values with this number. Number 0 is the clock's.
    Signal {
        name: String,
        range: Option<String>,
        width: u32,
        is_register: bool,
        number: usize,
    },
}

/// A file of changes. Times are in nanoseconds.
pub trait Dump {
    fn new(header: &[Declaration]) -> Self;
    fn time(&mut self, time: usize);
    fn change(&mut self, number: usize, value: &Bv);
    fn finish(self) -> Vec<u8>;
}

/// The name of a trace's waveform.
pub fn name(trace: &PackedTrace) -> &'static str {
    WAVEFORMS[usize::from(trace.inputs.is_long())]
}

pub fn file(design: &Design, trace: &PackedTrace) -> Vec<u8> {
    if trace.inputs.is_long() { dump::<Fst>(design, trace) } else { dump::<Vcd>(design, trace) }
}

fn dump<D: Dump>(design @ Design { model, symbols }: &Design, trace: &PackedTrace) -> Vec<u8> {
    let (header, nodes) = header(design);
    let mut nodes: Vec<(NodeId, usize, Option<Bv>)> =
        nodes.into_iter().map(|it| (it.0, it.1, None)).collect();
    let has_clock = symbols.signals.values().any(|signal| signal.kind == Kind::Clock);
    // The clock's level just after its active edge.
    let level = match &symbols.interface {
        Interface::Rtl { clock: Some(clock), .. } if has_clock => Some(clock.rising),
        _ => None,
    };
    let (mut dump, mut run) = (D::new(&header), Interpreter::new(model, &trace.initial));
    let edge = |dump: &mut D, time: usize, is_active: bool| {
        dump.time(time);
        level.inspect(|&level| dump.change(0, &(level == is_active).into()));
    };
    for (cycle, inputs) in trace.inputs.iter().enumerate() {
        run.evaluate(&inputs);
        // Cycle 0 begins with no edge.
        edge(&mut dump, cycle * PERIOD, cycle > 0);
        changes(&mut dump, &mut nodes, &run);
        if level.is_some() {
            edge(&mut dump, cycle * PERIOD + PERIOD / 2, false);
        }
        run.advance();
    }
    // It ends on the edge that samples the last cycle. A clock's level after the last step is among that step's choices.
    run.evaluate(&trace.inputs.row(trace.inputs.len() - 1));
    edge(&mut dump, trace.inputs.len() * PERIOD, true);
    let clocks = clocks(symbols);
    nodes.retain(|it| clocks.values().any(|clock| clock.node == it.0));
    changes(&mut dump, &mut nodes, &run);
    dump.finish()
}

/// Writes the values that differ from the last ones of their nodes.
fn changes(dump: &mut impl Dump, nodes: &mut [(NodeId, usize, Option<Bv>)], run: &Interpreter) {
    for (node, number, last) in nodes {
        let value = run.value(*node).bv();
        if last.as_ref() != Some(value) {
            dump.change(*number, last.insert(value.clone()));
        }
    }
}

/// The header, and the number of each node in it.
fn header(Design { model, symbols }: &Design) -> (Vec<Declaration>, BTreeMap<NodeId, usize>) {
    let top = if let Interface::Rtl { top, .. } = &symbols.interface { top } else { "model" };
    let (clocks, mut header) = (clocks(symbols), vec![Declaration::Scope(identifier(top))]);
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
        header.extend(open[shared..].iter().map(|_| Declaration::End));
        header.extend(scopes[shared..].iter().map(|it| Declaration::Scope(identifier(it))));
        open = scopes;
        let (width, number) = match (signal.kind, nodes.len() + 1) {
            (Kind::Clock, _) => (1, 0),
            (_, fresh) => (model.width(signal.node), *nodes.entry(signal.node).or_insert(fresh)),
        };
        let (name, range, is_register) =
            (identifier(name), range(&signal.ty, width), signal.kind == Kind::Register);
        header.push(Declaration::Signal { name, range, width, is_register, number });
    }
    header.extend((0..=open.len()).map(|_| Declaration::End));
    (header, nodes)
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
