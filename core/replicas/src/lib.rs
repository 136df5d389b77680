//! Bit-parallel simulation of many runs at once, on the gates of one cycle.
//!
//! It is exact unless the model compares memories, copies one into another, or has addresses of over
//! 64 bits. So what it finds must be replayed.

pub mod bits;
mod dense;
mod dice;
mod memory;
mod prune;
mod repair;

use std::ops::Range;

use cairn_model::blast::{Gate, Lit, Start, Unrolling, Word};
use cairn_model::{Model, NodeId, Op, Sort, Value, cone};
use rustc_hash::{FxHashMap, FxHashSet};

use bits::{ALL, Bits, NONE, Numbers, REPLICAS, members, select};
use dense::Dense;
pub use dice::Dice;
use memory::{Layers, Memory, Write};
pub use repair::Repair;

/// The widest input that may be a bundle of unrelated bits.
pub const BUNDLE: usize = 8;

/// The parts of a cycle, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// What depends on the state alone.
    State,
    /// What else the constraints need.
    Constraints,
    Rest,
}

struct Read {
    /// The gate before which the read is done.
    gate: usize,
    state: usize,
    index: Word,
    word: Word,
}

/// A simulator of many replicas of a design at once. A *row* has a place for each bit of each input that matters.
pub struct Replicas {
    words: FxHashMap<NodeId, Word>,
    /// The value of each literal.
    values: Vec<Bits>,
    /// The gates: each a literal to compute, a condition, and the two literals that it chooses between.
    gates: Vec<[u32; 4]>,
    reads: Vec<Read>,
    /// The gates and the reads of each part.
    parts: Vec<(Range<usize>, Range<usize>)>,
    /// The registers' indices in the model's states, and each of their bits with its next value.
    registers: Vec<usize>,
    nexts: Vec<(Lit, Lit)>,
    scratch: Vec<Bits>,
    /// The memories, by their indices in the model's states.
    memories: FxHashMap<usize, (Memory, Vec<Write>)>,
    /// Each input's index in the model, and its bits in a row.
    pub inputs: Vec<(usize, Range<usize>)>,
    row: Vec<Lit>,
    /// The constraints, each with the places in a row that it depends on.
    pub constraints: Vec<(Lit, Vec<usize>)>,
}

impl Replicas {
    /// Simulates the constraints, `roots`, and all that they depend on.
    pub fn new(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Replicas {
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
        let (mut words, mut reads, mut memories) = (FxHashMap::default(), Vec::new(), FxHashMap::default());
        let mut ends = Vec::new();
        for this in [Part::State, Part::Constraints, Part::Rest] {
            for &node in nodes.iter().filter(|&&node| part(node) == this && !model.sort(node).is_array()) {
                words.insert(node, build(&mut unrolling, node, &mut reads));
            }
            for &node in nodes.iter().filter(|&&node| this == Part::Rest && model.sort(node).is_array()) {
                let Some(state) = model.as_state(node) else { continue };
                let writes = Layers::of(&mut unrolling, model.states()[state].next).writes;
                memories
                    .insert(state, (Memory { loaded: vec![None; REPLICAS], ..Memory::default() }, writes));
            }
            ends.push((unrolling.circuit.gate_count(), reads.len()));
        }

        let circuit = &unrolling.circuit;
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

        let states =
            || nodes.iter().filter(|node| words.contains_key(node)).filter_map(|&node| model.as_state(node));
        let nexts = states()
            .map(|state| model.states()[state])
            .flat_map(|state| words[&state.node].iter().copied().zip(words[&state.next].iter().copied()));
        let (mut inputs, mut row) = (Vec::new(), Vec::new());
        for (input, word) in
            model.inputs().iter().enumerate().filter_map(|(at, node)| Some((at, words.get(node)?)))
        {
            inputs.push((input, row.len()..row.len() + word.len()));
            row.extend(word.iter());
        }
        let constraints =
            model.constraints.iter().map(|node| (words[node][0], support(&gates, words[node][0], &row)));
        Replicas {
            values: [NONE, ALL].repeat(circuit.gate_count()),
            registers: states().collect(),
            nexts: nexts.collect(),
            scratch: Vec::new(),
            constraints: constraints.collect(),
            gates,
            reads,
            parts,
            memories,
            inputs,
            row,
            words,
        }
    }

    /// Roughly the gates of one cycle.
    pub fn cost(&self) -> usize {
        let access = |memory: &Memory| memory.dense.as_ref().map_or(20 * REPLICAS, Dense::cost);
        let writes = self.memories.values().map(|(memory, writes)| access(memory) * writes.len());
        let reads = self.reads.iter().map(|read| access(&self.memories[&read.state].0));
        self.gates.len() + 2 * self.nexts.len() + writes.chain(reads).sum::<usize>()
    }

    /// Roughly the gates of one [`Replicas::check`].
    pub fn check_cost(&self) -> usize {
        self.parts[Part::Constraints as usize].0.len() + 3 * self.row.len()
    }

    pub fn row_length(&self) -> usize {
        self.row.len()
    }

    /// The wires of a bit-vector node in the cone.
    pub fn wires(&self, node: NodeId) -> &Word {
        &self.words[&node]
    }

    #[inline]
    pub fn bit(&self, wire: Lit) -> Bits {
        self.values[wire.code()]
    }

    pub fn numbers(&self, wires: &[Lit]) -> Numbers {
        Numbers::gather(wires.iter().map(|&wire| self.bit(wire)))
    }

    /// Gives some replicas a state, with a value for each of the model's. Every replica needs one before
    /// [`Replicas::settle`].
    pub fn load(&mut self, replicas: Bits, state: &[Value]) {
        let bits = self.registers.iter().flat_map(|&register| state[register].bv().bits());
        for (&(wire, _), bit) in self.nexts.iter().zip(bits) {
            let old = self.values[wire.code()];
            put(&mut self.values, wire, if bit { old | replicas } else { old & !replicas });
        }
        for (&place, (memory, _)) in &mut self.memories {
            members(replicas).for_each(|replica| memory.loaded[replica] = Some(state[place].array().clone()));
            memory.touched.clear();
            memory.dense = None;
        }
    }

    /// Like [`Replicas::load`] for all replicas, before a long run.
    pub fn load_all(&mut self, state: &[Value]) {
        self.load(ALL, state);
        for (&place, (memory, _)) in &mut self.memories {
            if let Sort::Array { index, .. } = state[place].sort() {
                memory.dense = Dense::new(state[place].array(), index);
            }
        }
    }

    /// Changes a register's bit, before [`Replicas::settle`].
    pub fn set(&mut self, wire: Lit, bits: Bits) {
        put(&mut self.values, wire, bits);
    }

    /// Computes what depends on the state alone.
    pub fn settle(&mut self) {
        self.execute(Part::State);
    }

    /// Computes the constraints under a row of inputs, and gives the replicas in which all hold.
    pub fn check(&mut self, row: &[Bits]) -> Bits {
        self.row.iter().zip(row).for_each(|(&wire, &bits)| put(&mut self.values, wire, bits));
        self.execute(Part::Constraints);
        self.constraints.iter().fold(ALL, |legal, &(constraint, _)| legal & self.bit(constraint))
    }

    /// Computes the rest of the cycle that was last checked.
    pub fn finish(&mut self) {
        self.execute(Part::Rest);
    }

    /// Moves some replicas on from a finished cycle.
    pub fn advance(&mut self, replicas: Bits) {
        let values = &mut self.values;
        let numbers = |wires: &[Lit]| Numbers::gather(wires.iter().map(|wire| values[wire.code()]));
        for (memory, writes) in self.memories.values_mut() {
            for write in writes.iter().filter(|write| values[write.enable.code()] & replicas != NONE) {
                let replicas = values[write.enable.code()] & replicas;
                if let Some(dense) = &mut memory.dense {
                    dense.write(replicas, &write.index, &write.word, values);
                    continue;
                }
                let index = numbers(&write.index);
                for (column, wires) in write.word.chunks(64).enumerate() {
                    memory.write(replicas, column, &index, &numbers(wires));
                }
            }
        }
        self.scratch.clear();
        self.scratch.extend(
            self.nexts.iter().map(|(now, next)| select(replicas, values[next.code()], values[now.code()])),
        );
        self.nexts.iter().zip(&self.scratch).for_each(|(&(now, _), &bits)| put(values, now, bits));
        self.settle();
    }

    fn execute(&mut self, part: Part) {
        let (mut gates, reads) = self.parts[part as usize].clone();
        for read in &self.reads[reads] {
            compute(&self.gates[gates.start..read.gate], &mut self.values);
            gates.start = read.gate;
            let (memory, _) = self.memories.get_mut(&read.state).expect("it is in the cone");
            if let Some(dense) = &memory.dense {
                dense.read(&read.index, &read.word, &mut self.values);
                continue;
            }
            let index = Numbers::gather(read.index.iter().map(|wire| self.values[wire.code()]));
            for (column, wires) in read.word.chunks(64).enumerate() {
                let bits = memory.read(column, &index, read.index.len() as u32).scatter();
                wires.iter().zip(bits).for_each(|(&wire, bits)| put(&mut self.values, wire, bits));
            }
        }
        compute(&self.gates[gates], &mut self.values);
    }
}

/// A node's wires. A read of a memory gets fresh ones, under the gates for this cycle's writes.
fn build(unrolling: &mut Unrolling, node: NodeId, reads: &mut Vec<Read>) -> Word {
    let model = unrolling.model();
    let word = match *model.op(node) {
        Op::Read(array, index) => {
            let (index, layers) = (unrolling.word(0, index), Layers::of(unrolling, array));
            let (circuit, mut found) =
                (&mut unrolling.circuit, Word::from(vec![Lit::FALSE; model.width(node) as usize]));
            for (state, chosen) in layers.stored {
                let (gate, word) = (circuit.gate_count(), circuit.free_word(model.width(node)));
                found = circuit.select(chosen, &word, &found);
                reads.push(Read { gate, state, index: index.clone(), word });
            }
            layers.writes.iter().fold(found, |found, write| {
                let same = circuit.equal(&write.index, &index);
                let hit = circuit.and(write.enable, same);
                circuit.select(hit, &write.word, &found)
            })
        }
        Op::Binary(_, a, _) if model.sort(a).is_array() => Word::from([Lit::FALSE]),
        _ => return unrolling.word(0, node),
    };
    unrolling.replace(0, node, word.clone());
    word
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
fn support(gates: &[[u32; 4]], root: Lit, row: &[Lit]) -> Vec<usize> {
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

#[inline]
fn put(values: &mut [Bits], wire: Lit, bits: Bits) {
    (values[wire.code()], values[(!wire).code()]) = (bits, !bits);
}

fn compute(gates: &[[u32; 4]], values: &mut [Bits]) {
    let mut one = |gate: &[u32; 4]| {
        let [out, condition, then, otherwise] = gate.map(|wire| wire as usize);
        let bits = select(values[condition], values[then], values[otherwise]);
        values[out..out + 2].copy_from_slice(&[bits, !bits]);
    };
    // WASM checks for an interrupt in each round of a loop.
    let (fours, rest) = gates.as_chunks::<4>();
    for [a, b, c, d] in fours {
        one(a);
        one(b);
        one(c);
        one(d);
    }
    rest.iter().for_each(one);
}
