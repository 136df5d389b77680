//! Notes the logic as it is written, for those who explain a trace: see [`cairn_model::code`].

mod expansion;
mod operators;

use std::collections::HashMap;

use cairn_model::code::{
    self, Code, Operation, Operator, Part, Place, Probe, Source, Store, Variable, Wiring,
};
use cairn_model::{Bv, NodeId};

use super::Circuit;
use super::words::{Value, Words};
use crate::ast::Ast;
use crate::netlist::registers::Register;
use crate::netlist::written::{Chooses, LinkKind, Target, version_of};
use crate::netlist::{Bit, Cell, Direction, Span};

/// Where the value of one bit comes from.
#[derive(Clone, Copy, PartialEq)]
enum Tap {
    Known(bool),
    Node(NodeId, u32),
    Operation(u32, u32),
    Variable(u32, u32),
}

const ZERO: Tap = Tap::Known(false);

/// What tells the copies of one piece of text: its kind of cell, its place, and the variable and branch of a choice.
type Origin<'c> = (&'c str, Place, &'c str, usize);

pub struct Notes<'c> {
    circuit: &'c Circuit,
    code: Code,
    /// The operation's bit that drives each net.
    drivers: Vec<Option<Tap>>,
    /// The index among the variables of each wire that has one, and among the files of each file.
    variables: HashMap<usize, u32>,
    files: HashMap<&'c str, u32>,
    originals: HashMap<Origin<'c>, u32>,
    /// The place and the original of the operations that are being added.
    at: Option<Place>,
    original: u32,
}

impl<'c> Notes<'c> {
    /// Starts with one operation for each link. They get their operands last, since no cell waits for them.
    pub fn new(circuit: &'c Circuit) -> Notes<'c> {
        let mut notes = Notes {
            circuit,
            code: Code::default(),
            drivers: vec![None; circuit.netlist.net_count()],
            variables: HashMap::new(),
            files: HashMap::new(),
            originals: HashMap::new(),
            at: None,
            original: 0,
        };
        for link in &circuit.netlist.links {
            let (operator, chooses) = match link.kind {
                LinkKind::Assignment(target, site) => {
                    (Operator::Assignment(notes.target(target), site), None)
                }
                LinkKind::Choice(chooses, _) => (Operator::IdleChoice(notes.chosen(chooses)), Some(chooses)),
            };
            notes.enter(if chooses.is_some() { "$mux" } else { "" }, &link.span, chooses);
            for (net, tap) in link.nets.clone().zip(notes.add(operator, &[], link.nets.len())) {
                notes.drivers[net] = (circuit.roots.of(Bit::Net(net)) != Bit::Net(net)).then_some(tap);
            }
        }
        notes
    }

    pub fn store(&mut self, words: &Words, register: &Register, state: NodeId, next: NodeId) {
        let target = self.circuit.netlist.target(Bit::Net(register.nets.start)).map(|it| self.target(it));
        let value = wiring(&self.checked(words, &register.next, &register.written));
        self.code.stores.push(Store { state, target, value, next });
    }

    /// Ends the notes. `signals` has the name of each wire that is a signal, by its index.
    pub fn finish(mut self, words: &mut Words, ast: &Ast, signals: Vec<(usize, String)>) -> Code {
        let Circuit { netlist, roots, .. } = self.circuit;
        for cell in netlist.cells.iter().filter(|cell| matches!(cell.kind.as_str(), "$check" | "$probe")) {
            self.probe(words, cell);
        }
        for (index, link) in netlist.links.iter().enumerate() {
            let operands = match &link.kind {
                LinkKind::Assignment(..) => vec![link.nets.clone().map(|net| roots.source(net)).collect()],
                LinkKind::Choice(_, signals) => signals.to_vec(),
            };
            let operands = operands.iter().map(|bits| wiring(&self.taps(words, bits))).collect();
            self.code.operations[index].operands = operands;
        }
        for (wire, name) in signals {
            let taps: Vec<_> = netlist.wires[wire].nets.clone().map(|net| self.driver(words, net)).collect();
            let index = self.variable(wire) as usize;
            self.code.variables[index] = Variable { name, value: wiring(&taps) };
        }
        let top = netlist.wires.iter().filter(|wire| wire.direction == Some(Direction::Output));
        self.code.outputs = top.map(|wire| wire.name.clone()).collect();
        for (path, instance) in &ast.instances {
            self.code.outputs.extend(instance.outputs.iter().map(|port| format!("{path}.{port}")));
        }
        self.code
    }

    fn probe(&mut self, words: &mut Words, cell: &'c Cell) {
        for (port, bits) in
            cell.inputs().filter(|(port, _)| !matches!(*port, "CLK" | "TRG" | "TICK" | "ARGS"))
        {
            let values = words.values(bits);
            if !values.contains(&Value::Open) && values.iter().any(|value| matches!(value, Value::Of(..))) {
                let (value, at) = (wiring(&self.port(words, cell, port)), self.place(&cell.span));
                self.code.probes.push(Probe { node: words.join(&values), value, at });
            }
        }
    }

    /// Sets the place and the original of the operations that follow.
    fn enter(&mut self, kind: &'c str, span: &'c Option<Span>, chooses: Option<Chooses>) {
        let (target, branch) = match chooses {
            Some(Chooses::Branch(target, branch)) => (target, branch),
            Some(Chooses::Reset(target, _) | Chooses::Write(target)) => (Some(target), 0),
            _ => (None, 0),
        };
        let variable = target.map_or("", |target| code::bare_name(self.name(target.wire)));
        (self.at, self.original) = (self.place(span), self.code.operations.len() as u32);
        if let Some(at) = self.at.filter(|_| !kind.is_empty()) {
            self.original = *self.originals.entry((kind, at, variable, branch)).or_insert(self.original);
        }
    }

    fn add(&mut self, operator: Operator, operands: &[&[Tap]], width: usize) -> Vec<Tap> {
        let (number, operands) = (self.code.operations.len() as u32, operands.iter().map(|it| wiring(it)));
        let (at, original) = (self.at, self.original);
        self.code.operations.push(Operation { operator, operands: operands.collect(), at, original });
        (0..width as u32).map(|bit| Tap::Operation(number, bit)).collect()
    }

    fn place(&mut self, span: &'c Option<Span>) -> Option<Place> {
        let Span { at, range, .. } = span.as_ref()?;
        let file = *self.files.entry(&at.file).or_insert_with(|| {
            self.code.files.push(at.file.clone());
            self.code.files.len() as u32 - 1
        });
        let [start, end] = range.unwrap_or([(at.line, 1); 2]);
        Some(Place { file, start, end })
    }

    fn name(&self, wire: usize) -> &'c str {
        let name = &self.circuit.netlist.wires[wire].name;
        version_of(name).map_or(name, |(variable, _)| variable)
    }

    fn variable(&mut self, wire: usize) -> u32 {
        let name = self.name(wire);
        *self.variables.entry(wire).or_insert_with(|| {
            self.code.variables.push(Variable { name: name.into(), value: Vec::new() });
            self.code.variables.len() as u32 - 1
        })
    }

    fn target(&mut self, target: Target) -> code::Target {
        code::Target { variable: self.variable(target.wire), low: target.low as u32 }
    }

    fn chosen(&mut self, chooses: Chooses) -> Option<code::Target> {
        match chooses {
            Chooses::Branch(target, _) => target.map(|target| self.target(target)),
            Chooses::Reset(target, _) | Chooses::Write(target) => Some(self.target(target)),
            Chooses::Nothing => None,
        }
    }

    /// What a port of a cell reads.
    fn port(&mut self, words: &Words, cell: &Cell, port: &str) -> Vec<Tap> {
        self.checked(words, cell.port(port), cell.written(port))
    }

    /// Resolved bits as they were written, unless a pass has changed them since.
    fn checked(&mut self, words: &Words, bits: &[Bit], written: &[Bit]) -> Vec<Tap> {
        let roots = &self.circuit.roots;
        let own = |(index, &bit): (usize, &Bit)| {
            written.get(index).copied().filter(|it| roots.of(*it) == bit).unwrap_or(bit)
        };
        self.taps(words, &bits.iter().enumerate().map(own).collect::<Vec<_>>())
    }

    fn taps(&mut self, words: &Words, bits: &[Bit]) -> Vec<Tap> {
        bits.iter().map(|bit| self.tap(words, *bit)).collect()
    }

    fn tap(&mut self, words: &Words, bit: Bit) -> Tap {
        let Bit::Net(net) = bit else { return Tap::Known(bit == Bit::One) };
        let index = self.circuit.netlist.wire_index(net);
        match &self.circuit.netlist.wires[index] {
            wire if wire.is_named() => Tap::Variable(self.variable(index), (net - wire.nets.start) as u32),
            _ => self.driver(words, net),
        }
    }

    /// What drives a net. One that has no value is read by nothing in the model.
    fn driver(&mut self, words: &Words, net: usize) -> Tap {
        let roots = &self.circuit.roots;
        match self.drivers[net] {
            Some(tap) => tap,
            None if roots.of(Bit::Net(net)) != Bit::Net(net) => self.tap(words, roots.source(net)),
            None => match words.value(Bit::Net(net)) {
                Value::Of(node, bit) => Tap::Node(node, bit),
                value => Tap::Known(value == Value::Known(true)),
            },
        }
    }
}

impl Tap {
    /// The source and its bit, unless the value is known.
    fn source(self) -> Option<(Source, u32)> {
        match self {
            Tap::Known(_) => None,
            Tap::Node(node, bit) => Some((Source::Node(node), bit)),
            Tap::Operation(number, bit) => Some((Source::Operation(number), bit)),
            Tap::Variable(number, bit) => Some((Source::Variable(number), bit)),
        }
    }
}

fn wiring(taps: &[Tap]) -> Wiring {
    let mut parts: Wiring = Vec::new();
    for run in taps.chunk_by(|a, b| matches!(a, Tap::Known(_)) == matches!(b, Tap::Known(_))) {
        if let Tap::Known(_) = run[0] {
            let source = Source::Constant(Bv::from_bits(run.iter().map(|tap| *tap != ZERO)));
            parts.push(Part { source, low: 0, width: run.len() as u32, is_repeated: false });
        }
        for (source, bit) in run.iter().filter_map(|tap| tap.source()) {
            let (is_next, is_same) = match parts.last().filter(|last| last.source == source) {
                Some(last) if last.is_repeated => (false, bit == last.low),
                Some(last) => (bit == last.low + last.width, bit + 1 == last.low + last.width),
                None => (false, false),
            };
            match parts.last_mut() {
                Some(last) if is_next || is_same && last.is_repeated => last.width += 1,
                _ => parts.push(Part { source, low: bit, width: 1, is_repeated: is_same }),
            }
        }
    }
    parts
}
