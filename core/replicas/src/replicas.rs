//! A simulator that computes its gates itself, so that any wire can be read at no cost.

use std::collections::BTreeMap;

use cairn_model::blast::{Lit, Word};
use cairn_model::{Model, NodeId, Sort, Value};

use crate::Netlist;
use crate::bits::{ALL, Bits, NONE, Numbers, select};
use crate::dense::Dense;
use crate::memory::{ACCESS_COST, Memory};
use crate::netlist::Part;

/// 128 replicas of a design.
pub struct Replicas {
    pub netlist: Netlist,
    /// The value of each literal.
    values: Vec<Bits>,
    scratch: Vec<Bits>,
    /// The memories, by their indices in the model's states.
    memories: BTreeMap<usize, Memory>,
}

impl Replicas {
    /// Simulates the constraints, `roots`, and all that they depend on.
    pub fn new(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Replicas {
        let netlist = Netlist::new(model, roots, 0);
        Replicas {
            values: [NONE, ALL].repeat(netlist.wire_count),
            scratch: Vec::new(),
            memories: netlist.writes.keys().map(|&state| (state, Memory::new())).collect(),
            netlist,
        }
    }

    /// Roughly the gates of one cycle.
    pub fn cost(&self) -> usize {
        let Netlist { gates, nexts, reads, writes, .. } = &self.netlist;
        let access = |state| self.memories[state].dense.as_ref().map_or(ACCESS_COST, Dense::cost);
        let writes = writes.iter().map(|(state, writes)| access(state) * writes.len());
        gates.len() + 2 * nexts.len() + writes.chain(reads.iter().map(|it| access(&it.state))).sum::<usize>()
    }

    /// Roughly the gates of one [`Replicas::check`].
    pub fn check_cost(&self) -> usize {
        self.netlist.parts[Part::Constraints as usize].0.len() + 3 * self.netlist.row_length()
    }

    /// The wires of a bit-vector node in the cone.
    pub fn wires(&self, node: NodeId) -> &Word {
        self.netlist.wires(node)
    }

    #[inline]
    pub fn bit(&self, wire: Lit) -> Bits {
        self.values[wire.code()]
    }

    /// Gives some replicas a state, with a value for each of the model's. Every replica needs one before
    /// [`Replicas::settle`].
    pub fn load(&mut self, replicas: Bits, state: &[Value]) {
        for (&(wire, _), bit) in self.netlist.nexts.iter().zip(self.netlist.register_bits(state)) {
            let old = self.values[wire.code()];
            put(&mut self.values, wire, if bit { old | replicas } else { old & !replicas });
        }
        self.memories.iter_mut().for_each(|(&place, memory)| memory.load(replicas, state[place].array()));
    }

    /// Like [`Replicas::load`] for all replicas, before a long run.
    pub fn load_all(&mut self, state: &[Value]) {
        self.load(ALL, state);
        for (&place, memory) in &mut self.memories {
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
        self.netlist.row.iter().zip(row).for_each(|(&wire, &bits)| put(&mut self.values, wire, bits));
        self.execute(Part::Constraints);
        self.netlist.constraints.iter().fold(ALL, |legal, &(constraint, _)| legal & self.bit(constraint))
    }

    /// Computes the rest of the cycle that was last checked.
    pub fn finish(&mut self) {
        self.execute(Part::Rest);
    }

    /// Moves some replicas on from a finished cycle.
    pub fn advance(&mut self, replicas: Bits) {
        let values = &mut self.values;
        let numbers = |wires: &[Lit]| Numbers::gather(wires.iter().map(|wire| values[wire.code()]));
        for (memory, writes) in self.memories.values_mut().zip(self.netlist.writes.values()) {
            for write in writes.iter().filter(|write| values[write.enable.code()] & replicas != NONE) {
                let replicas = values[write.enable.code()] & replicas;
                if let Some(dense) = &mut memory.dense {
                    dense.write(replicas, &write.index, &write.word, values);
                    continue;
                }
                let index = numbers(&write.index);
                for (column, wires) in write.word.chunks(64).enumerate() {
                    let words = numbers(wires);
                    memory.write(replicas, column, |replica| (index.get(replica), words.get(replica)));
                }
            }
        }
        self.scratch.clear();
        self.scratch.extend(
            self.netlist
                .nexts
                .iter()
                .map(|(now, next)| select(replicas, values[next.code()], values[now.code()])),
        );
        self.netlist.nexts.iter().zip(&self.scratch).for_each(|(&(now, _), &bits)| put(values, now, bits));
        self.settle();
    }

    fn execute(&mut self, part: Part) {
        let (mut gates, reads) = self.netlist.parts[part as usize].clone();
        for read in &self.netlist.reads[reads] {
            compute(&self.netlist.gates[gates.start..read.gate], &mut self.values);
            gates.start = read.gate;
            let memory = self.memories.get_mut(&read.state).expect("it is in the cone");
            if let Some(dense) = &memory.dense {
                dense.read(&read.index, &read.word, &mut self.values);
                continue;
            }
            let index = Numbers::gather(read.index.iter().map(|wire| self.values[wire.code()]));
            for (column, wires) in read.word.chunks(64).enumerate() {
                let bits =
                    memory.read(column, |replica| index.get(replica), read.index.len() as u32).scatter();
                wires.iter().zip(bits).for_each(|(&wire, bits)| put(&mut self.values, wire, bits));
            }
        }
        compute(&self.netlist.gates[gates], &mut self.values);
    }
}

#[inline]
pub(crate) fn put(values: &mut [Bits], wire: Lit, bits: Bits) {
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
