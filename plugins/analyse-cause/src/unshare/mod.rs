//! Builds the circuit from the logic as the front end has noted it.
//!
//! Where it has noted none, as for BTOR2 or a monitor, each node is one gate on the line that the symbols give it.

mod nodes;
mod operations;
mod wiring;

use cairn_sdk::model::code::{Code, Operator};
use cairn_sdk::model::{Design, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Circuit, Gate, Kind};
use crate::sources::{Line, Sources, Text};
use crate::words::Words;
use nodes::{Entries, Reading};

/// Something that has a gate. The numbers after an index are the lowest bit and the width.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// Bits of a choice or an assignment, or with no width all of another operation.
    Operation(u32, u32, u32),
    Variable(u32, u32, u32),
    Store(usize),
    Probe(usize),
    /// A node's value, from the noted logic if that has it.
    Entry(NodeId, Reading),
    /// A node's own operator.
    Node(NodeId, Reading),
}

struct Builder<'b> {
    design: &'static Design,
    code: &'static Code,
    sources: &'b Sources,
    entries: Entries,
    built: FxHashMap<Key, usize>,
    /// The gates that only hand values on, which their readers on one line share.
    shared: FxHashMap<(Kind, Vec<usize>, u32, Option<Line>, Option<(&'static str, u32)>), usize>,
    /// The text of the operations, by their originals.
    texts: FxHashMap<u32, Text>,
    /// The operations that are built just as far as they are read, and what is left out, so that no gate reads itself.
    split: FxHashSet<u32>,
    avoided: FxHashSet<Key>,
    circuit: Circuit,
}

/// Builds the circuit for a subject. `name` is that of the subject, if it is a signal. The gates for `more` come last,
/// so all others are the same with and without them.
pub fn build(
    design: &'static Design,
    words: &Words,
    subject: NodeId,
    name: Option<&str>,
    more: &[NodeId],
) -> Circuit {
    let mut builder = Builder {
        design,
        code: &design.symbols.code,
        sources: &words.sources,
        entries: Entries::new(design, &words.names, subject, name),
        built: FxHashMap::default(),
        shared: FxHashMap::default(),
        texts: FxHashMap::default(),
        split: FxHashSet::default(),
        avoided: FxHashSet::default(),
        circuit: Circuit::default(),
    };
    let reading = if name.is_some() { Reading::Variables } else { Reading::Checks };
    builder.circuit.subject = builder.gate(Key::Entry(subject, reading));
    let constraints = design.model.constraints.iter();
    builder.circuit.assumptions =
        constraints.map(|&it| builder.gate(Key::Entry(it, Reading::Checks))).collect();
    let done = builder.connect_registers(0);
    builder.circuit.more = more.iter().map(|&it| builder.gate(Key::Entry(it, Reading::Checks))).collect();
    builder.connect_registers(done);
    builder.circuit
}

impl Builder<'_> {
    /// Builds the next values of the registers from `done` on, and gives how many registers there are then.
    fn connect_registers(&mut self, mut done: usize) -> usize {
        while let Some(register) = self.circuit.registers.get(done) {
            self.circuit.registers[done].next = self.next(register.state);
            done += 1;
        }
        done
    }

    fn gate(&mut self, root: Key) -> usize {
        // The keys that wait for others, each with those that it has yet to ask for.
        let (mut path, mut places) = (Vec::<(Key, Vec<Key>)>::new(), FxHashMap::default());
        while !self.built.contains_key(&root) {
            match path.last_mut().map_or(Some(root), |(_, needs)| needs.pop()) {
                Some(key) if self.built.contains_key(&key) => {}
                Some(key) if let Some(&place) = places.get(&key) => {
                    self.break_loop(path.drain(..).skip(place).map(|(key, _)| key).collect());
                    places.clear();
                }
                Some(key) => {
                    places.insert(key, path.len());
                    path.push((key, self.needs(key).into_iter().rev().collect()));
                }
                None => {
                    let (key, _) = path.pop().expect("it has needs");
                    let gate = self.make(key);
                    places.remove(&key);
                    self.built.insert(key, gate);
                }
            }
        }
        self.built[&root]
    }

    /// Takes a loop's words apart. If its bits loop too, that is through something which the model does not need.
    fn break_loop(&mut self, keys: Vec<Key>) {
        let known = self.split.len();
        self.split.extend(keys.iter().filter_map(|key| match key {
            Key::Operation(number, _, 1..) => Some(*number),
            _ => None,
        }));
        let is_needless = |key: &Key| match *key {
            _ if self.avoided.contains(key) => false,
            Key::Operation(number, ..) => matches!(self.operation(number).operator, Operator::IdleChoice(_)),
            Key::Entry(..) => true,
            _ => false,
        };
        if self.split.len() == known {
            let needless = keys.into_iter().rfind(is_needless).expect("the model has no loop");
            self.avoided.insert(needless);
        }
    }

    fn needs(&self, key: Key) -> Vec<Key> {
        match key {
            Key::Entry(node, reading) => vec![self.entry(node, reading).0],
            Key::Node(node, reading) => self.operands(node, reading),
            _ => self.wirings(key).iter().flatten().filter_map(|part| self.key(part)).collect(),
        }
    }

    fn make(&mut self, key: Key) -> usize {
        match key {
            Key::Entry(node, reading) => self.enter(node, reading),
            Key::Node(node, reading) => self.node(node, reading),
            Key::Operation(number, low, _) => self.operate(number, low, &self.wirings(key)),
            Key::Variable(index, low, _) => self.variable(index, low, &self.wirings(key)[0]),
            Key::Store(_) | Key::Probe(_) => self.wire(&self.wirings(key)[0], Text::default()),
        }
    }

    fn push(&mut self, gate: Gate) -> usize {
        self.circuit.gates.push(gate);
        self.circuit.gates.len() - 1
    }

    /// Adds a gate, unless its line has one that is just the same.
    fn share(&mut self, gate: Gate) -> usize {
        let target = gate.target.map(|bits| (bits.name, bits.low));
        let key = (gate.kind.clone(), gate.operands.clone(), gate.width(), gate.line, target);
        let place = *self.shared.entry(key).or_insert(self.circuit.gates.len());
        if place == self.circuit.gates.len() { self.push(gate) } else { place }
    }
}
