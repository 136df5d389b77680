//! The gates of one cycle, in the order in which a simulator computes them.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_model::blast::{Circuit, Gate, Lit, Start, Unrolling, Word};
use cairn_model::{Bv, Model, NodeId, Op, Sort, Value, cone};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::memory::{Layers, Write};

/// The widest index of a memory that may become registers.
const BANK_INDEX_BITS: u32 = 6;

/// The parts of a cycle, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// What depends on the state alone.
    State,
    /// What else the constraints need.
    Constraints,
    Rest,
}

pub(crate) struct Read {
    /// The gate before which the read is done.
    pub gate: usize,
    pub state: usize,
    pub index: Word,
    pub word: Word,
}

/// One cycle of a design as gates. A *row* has a place for each bit of each input that matters.
pub struct Netlist {
    pub(crate) words: FxHashMap<NodeId, Word>,
    pub(crate) wire_count: usize,
    /// The gates: each a literal to compute, a condition, and the two literals that it chooses between.
    pub(crate) gates: Vec<[u32; 4]>,
    pub(crate) reads: Vec<Read>,
    /// The gates and the reads of each part.
    pub(crate) parts: Vec<(Range<usize>, Range<usize>)>,
    /// The registers' indices in the model's states, and each of their bits with its next value.
    registers: Vec<usize>,
    pub(crate) nexts: Vec<(Lit, Lit)>,
    /// The writes of each memory that stays one, by its index in the model's states.
    pub(crate) writes: BTreeMap<usize, Vec<Write>>,
    pub inputs: Vec<Input>,
    pub(crate) row: Vec<Lit>,
    /// The constraints, each with the places in a row that it depends on.
    pub(crate) constraints: Vec<(Lit, Vec<usize>)>,
}

/// An input's part of a row.
#[derive(Clone)]
pub struct Input {
    /// The input's index in the model.
    pub index: usize,
    /// The lowest of the input's bits that the row has, and the places of that and the next ones.
    pub low: usize,
    pub places: Range<usize>,
}

impl Input {
    /// The place in a row of one of the input's bits.
    pub fn place(&self, bit: usize) -> Option<usize> {
        self.places.clone().nth(bit.checked_sub(self.low)?)
    }

    /// The value that `row` gives the input, with the bits of `other` where it has none.
    pub fn value(&self, other: &Bv, row: impl Fn(usize) -> bool) -> Bv {
        Bv::from_bits(other.bits().enumerate().map(|(bit, other)| self.place(bit).map_or(other, &row)))
    }
}

/// The words of each memory that has become registers, by its index in the model's states.
type Banks = BTreeMap<usize, Vec<Word>>;

impl Netlist {
    /// The gates of the constraints, `roots`, and all that they depend on. Memories of few words become registers,
    /// up to `bank_bits` in all.
    pub fn new(model: &Model, roots: impl IntoIterator<Item = NodeId>, mut bank_bits: u32) -> Netlist {
        let cone = cone::influence(model, roots.into_iter().chain(model.constraints.iter().copied()));
        let mut nodes: Vec<NodeId> = cone.into_iter().map(|(node, _)| node).collect();
        nodes.sort();
        let reads_inputs = cone::reads_inputs(model);
        let constrained = FxHashSet::from_iter(cone::combinational(model, model.constraints.iter().copied()));
        let part = |node: NodeId| match model.op(node) {
            _ if !reads_inputs[node.index()] => Part::State,
            Op::Input(_) => Part::Constraints,
            _ if constrained.contains(&node) => Part::Constraints,
            _ => Part::Rest,
        };
        let mut unrolling = Unrolling::new(model, Start::Anywhere, 0);
        let (mut banks, mut memories) = (Banks::new(), Vec::new());
        for (state, node) in nodes.iter().filter_map(|&node| Some((model.as_state(node)?, node))) {
            match model.sort(node) {
                Sort::Array { index: index @ ..=BANK_INDEX_BITS, word } if word << index <= bank_bits => {
                    bank_bits -= word << index;
                    banks.insert(state, (0..1 << index).map(|_| unrolling.circuit.free_word(word)).collect());
                }
                Sort::Array { .. } => memories.push(state),
                Sort::Bv(_) => {}
            }
        }
        let (mut words, mut reads, mut ends) = (FxHashMap::default(), Vec::new(), Vec::new());
        for this in [Part::State, Part::Constraints, Part::Rest] {
            for &node in nodes.iter().filter(|&&node| part(node) == this && !model.sort(node).is_array()) {
                words.insert(node, build(&mut unrolling, node, &banks, &mut reads));
            }
            ends.push((unrolling.circuit.gate_count(), reads.len()));
        }

        let is_word = |node: &&NodeId| words.contains_key(node);
        let mut registers = Vec::from_iter(nodes.iter().filter(is_word).filter_map(|&it| model.as_state(it)));
        let nexts = registers
            .iter()
            .map(|&state| model.states()[state])
            .flat_map(|state| words[&state.node].iter().copied().zip(words[&state.next].iter().copied()));
        let mut nexts = Vec::from_iter(nexts);
        for (&state, bank) in &banks {
            let writes = Layers::of(&mut unrolling, model.states()[state].next).writes;
            for (at, word) in (0..).zip(bank) {
                let index = Circuit::constant(&Bv::new(bank.len().ilog2(), at));
                let next = overwritten(&mut unrolling.circuit, word.clone(), &index, &writes);
                nexts.extend(word.iter().copied().zip(next.iter().copied()));
            }
            registers.push(state);
        }
        let writes = |state: usize| (state, Layers::of(&mut unrolling, model.states()[state].next).writes);
        let writes = memories.into_iter().map(writes).collect();

        let circuit = &unrolling.circuit;
        ends[Part::Rest as usize].0 = circuit.gate_count();
        let gates: Vec<[u32; 4]> = circuit.gates().filter_map(|(out, gate)| as_choice(out, gate)).collect();
        let before = |gate: usize| gates.partition_point(|&[out, ..]| (out as usize) < 2 * gate);
        reads.iter_mut().for_each(|read| read.gate = before(read.gate));
        let mut start = (0, 0);
        let parts = ends.into_iter().map(|(gate, read)| {
            let (from, to) = (start, (before(gate), read));
            start = to;
            (from.0..to.0, from.1..to.1)
        });
        let parts = parts.collect();

        let (mut inputs, mut row) = (Vec::new(), Vec::new());
        for (input, word) in
            model.inputs().iter().enumerate().filter_map(|(at, node)| Some((at, words.get(node)?)))
        {
            inputs.push(Input { index: input, low: 0, places: row.len()..row.len() + word.len() });
            row.extend(word.iter());
        }
        let constraints =
            model.constraints.iter().map(|node| (words[node][0], support(&gates, words[node][0], &row)));
        let (constraints, wire_count) = (constraints.collect(), circuit.gate_count());
        Netlist { words, wire_count, gates, reads, parts, registers, nexts, writes, inputs, row, constraints }
    }

    pub fn row_length(&self) -> usize {
        self.row.len()
    }

    /// The wires of a bit-vector node in the cone.
    pub fn wires(&self, node: NodeId) -> &Word {
        &self.words[&node]
    }

    /// The value of each register's bit, given a value for each of the model's states.
    pub(crate) fn register_bits(&self, state: &[Value]) -> Vec<bool> {
        let mut bits = Vec::with_capacity(self.nexts.len());
        for value in self.registers.iter().map(|&register| &state[register]) {
            match value.sort() {
                Sort::Bv(_) => bits.extend(value.bv().bits()),
                Sort::Array { index, .. } => {
                    (0..1 << index).for_each(|at| bits.extend(value.array().read(&Bv::new(index, at)).bits()))
                }
            }
        }
        bits
    }
}

/// A node's wires. A read of a memory gets fresh ones, under the gates for this cycle's writes.
fn build(unrolling: &mut Unrolling, node: NodeId, banks: &Banks, reads: &mut Vec<Read>) -> Word {
    let model = unrolling.model();
    let word = match *model.op(node) {
        Op::Read(array, index) => {
            let (index, layers) = (unrolling.word(0, index), Layers::of(unrolling, array));
            let (circuit, mut found) =
                (&mut unrolling.circuit, Word::from(vec![Lit::FALSE; model.width(node) as usize]));
            for (state, chosen) in layers.stored {
                let word = if let Some(bank) = banks.get(&state) {
                    word_at(circuit, bank, &index)
                } else {
                    let (gate, word) = (circuit.gate_count(), circuit.free_word(model.width(node)));
                    reads.push(Read { gate, state, index: index.clone(), word: word.clone() });
                    word
                };
                found = circuit.select(chosen, &word, &found);
            }
            overwritten(circuit, found, &index, &layers.writes)
        }
        Op::Binary(_, a, _) if model.sort(a).is_array() => Word::from([Lit::FALSE]),
        _ => return unrolling.word(0, node),
    };
    unrolling.replace(0, node, word.clone());
    word
}

fn word_at(circuit: &mut Circuit, bank: &[Word], index: &[Lit]) -> Word {
    let Some((&top, rest)) = index.split_last() else { return bank[0].clone() };
    let [low, high] = <[_; 2]>::from(bank.split_at(bank.len() / 2)).map(|half| word_at(circuit, half, rest));
    circuit.select(top, &high, &low)
}

/// The word at `index` after these writes, if it was `before`.
fn overwritten(circuit: &mut Circuit, before: Word, index: &Word, writes: &[Write]) -> Word {
    writes.iter().fold(before, |found, write| {
        let same = circuit.equal(&write.index, index);
        let hit = circuit.and(write.enable, same);
        circuit.select(hit, &write.word, &found)
    })
}

/// A gate as a multiplexer. With only those, the simulator has no branch to take.
fn as_choice(out: Lit, gate: Gate) -> Option<[u32; 4]> {
    let wires = match gate {
        Gate::False | Gate::Free => return None,
        Gate::And(a, b) => [out, a, b, Lit::FALSE],
        Gate::Xor(a, b) => [out, a, !b, b],
        Gate::Ite(c, t, e) => [out, c, t, e],
    };
    Some(wires.map(|wire| wire.code() as u32))
}

/// The places in a row that a wire depends on. The row's wires are in order.
pub(crate) fn support(gates: &[[u32; 4]], root: Lit, row: &[Lit]) -> Vec<usize> {
    let (mut seen, mut stack, mut places) = (FxHashSet::default(), vec![root.code() as u32 & !1], Vec::new());
    while let Some(wire) = stack.pop() {
        match gates.binary_search_by_key(&wire, |&[out, ..]| out) {
            Ok(gate) => stack.extend(
                gates[gate][1..].iter().map(|operand| operand & !1).filter(|&operand| seen.insert(operand)),
            ),
            Err(_) => places.extend(row.binary_search_by_key(&(wire as usize), |input| input.code())),
        }
    }
    places.sort();
    places
}
