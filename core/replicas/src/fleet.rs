//! A simulator whose gates the host computes. That is several times as quick, and each look at the wires costs a call.

use std::collections::BTreeMap;

use cairn_model::Value;
use cairn_model::blast::{Lit, Simulator};
use rustc_hash::FxHashSet;

use crate::Netlist;
use crate::bits::{ALL, Bits, NONE, REPLICAS};
use crate::memory::{ACCESS_COST, Memory};
use crate::netlist::Part;

/// One or four *groups* of 128 replicas of a design. A list of [`Bits`] has an entry for each group.
pub struct Fleet {
    /// The netlist, whose gates have gone to the simulator.
    pub netlist: Netlist,
    pub groups: usize,
    gate_count: usize,
    /// It has a stage before each read of a memory and at the end of each part, and a last one that moves on.
    simulator: Box<dyn Simulator>,
    /// Each group's memories, by their indices in the model's states.
    memories: Vec<BTreeMap<usize, Memory>>,
    row: Vec<u32>,
    constraints: Vec<u32>,
    /// The wire that says which replicas move on.
    moves: u32,
}

/// The values of some wires in all groups.
pub struct Values {
    words: Vec<u64>,
    groups: usize,
}

impl Values {
    /// The value of the wire at this place in the list.
    #[inline]
    pub fn at(&self, place: usize, group: usize) -> Bits {
        Bits::from_array(self.words.as_chunks().0[place * self.groups + group])
    }
}

impl Fleet {
    /// The wires as the simulator names them.
    pub fn codes<'w>(wires: impl IntoIterator<Item = &'w Lit>) -> Vec<u32> {
        wires.into_iter().map(|wire| wire.code() as u32).collect()
    }

    /// A fleet in which the wires of `visible` and the registers can be read.
    pub fn new(
        mut netlist: Netlist,
        mut visible: Vec<u32>,
        groups: usize,
        simulator: impl FnOnce(&[Vec<u32>], &[u32], u32) -> Box<dyn Simulator>,
    ) -> Fleet {
        let (gates, moves) = (std::mem::take(&mut netlist.gates), 2 * netlist.wire_count as u32);
        let (gate_count, mut stages) = (gates.len(), Vec::new());
        for (part, reads) in &netlist.parts {
            let mut start = part.start;
            for end in netlist.reads[reads.clone()].iter().map(|read| read.gate).chain([part.end]) {
                stages.push(gates[std::mem::replace(&mut start, end)..end].as_flattened().to_vec());
            }
        }
        drop(gates);
        stages.push(moving_on(&netlist.nexts, moves));

        let (row, constraints) =
            (Fleet::codes(&netlist.row), Fleet::codes(netlist.constraints.iter().map(|it| &it.0)));
        let read = netlist.reads.iter().flat_map(|it| it.index.iter().chain(&*it.word));
        let writes = netlist.writes.values().flatten();
        let written = writes.flat_map(|it| it.index.iter().chain(&*it.word).chain([&it.enable]));
        visible.extend(Fleet::codes(read.chain(written).chain(netlist.nexts.iter().map(|it| &it.0))));
        visible.extend(row.iter().chain(&constraints).chain([&moves]));
        let simulator = simulator(&stages, &visible, (groups * REPLICAS) as u32);
        let memories = || netlist.writes.keys().map(|&state| (state, Memory::new())).collect();
        let memories = (0..groups).map(|_| memories()).collect();
        Fleet { netlist, groups, gate_count, simulator, memories, row, constraints, moves }
    }

    /// Roughly the gates of one cycle, and what one group's memories are worth in gates.
    pub fn cost(&self) -> (usize, usize) {
        let Netlist { nexts, reads, writes, .. } = &self.netlist;
        (self.gate_count + 2 * nexts.len(), ACCESS_COST * (reads.len() + writes.values().flatten().count()))
    }

    /// About how much memory the replicas' own words of memories take.
    pub fn bytes(&self) -> usize {
        self.memories.iter().flatten().map(|(_, memory)| memory.bytes()).sum()
    }

    pub fn get(&self, wires: &[u32]) -> Values {
        let words = if wires.is_empty() { Vec::new() } else { self.simulator.get(wires) };
        Values { words, groups: self.groups }
    }

    /// The replicas in which any of the wires is 1, as the value of one wire.
    pub fn any(&self, wires: &[u32]) -> Values {
        Values { words: self.simulator.any(wires), groups: self.groups }
    }

    /// For each 64 wires, the least significant first, their number in each replica of each group.
    pub fn numbers(&self, wires: &[u32]) -> Vec<u64> {
        self.simulator.numbers(wires)
    }

    /// Changes inputs or registers. `bits` gives the value of the wire at a place in the list, in a group.
    pub fn set(&mut self, wires: &[u32], bits: impl Fn(usize, usize) -> Bits) {
        set(&mut *self.simulator, wires, self.groups, bits);
    }

    /// Gives the same replicas of every group a state, with a value for each of the model's. The list must cover all
    /// replicas. [`Fleet::settle`] comes next.
    pub fn load(&mut self, states: &[(Bits, Vec<Value>)]) {
        let mut values = vec![NONE; self.netlist.nexts.len()];
        for (replicas, state) in states {
            let bits = values.iter_mut().zip(self.netlist.register_bits(state));
            bits.for_each(|(value, bit)| *value |= if bit { *replicas } else { NONE });
            for (&place, memory) in self.memories.iter_mut().flatten() {
                memory.load(*replicas, state[place].array());
            }
        }
        self.set(&Fleet::codes(self.netlist.nexts.iter().map(|it| &it.0)), |place, _| values[place]);
    }

    /// Computes what depends on the state alone.
    pub fn settle(&mut self) {
        self.execute(Part::State);
    }

    /// Computes the constraints under each group's row of inputs. Gives their values, and where all hold.
    pub fn check(&mut self, rows: &[Vec<Bits>]) -> (Values, Vec<Bits>) {
        set(&mut *self.simulator, &self.row, self.groups, |place, group| rows[group][place]);
        self.execute(Part::Constraints);
        let values = self.get(&self.constraints);
        let legal = |group| (0..self.constraints.len()).fold(ALL, |legal, at| legal & values.at(at, group));
        let legal = (0..self.groups).map(legal).collect();
        (values, legal)
    }

    /// Computes the rest of the cycle that was last checked.
    pub fn finish(&mut self) {
        self.execute(Part::Rest);
    }

    /// Moves some replicas on from a finished cycle.
    pub fn advance(&mut self, replicas: &[Bits]) {
        let all = self.groups * REPLICAS;
        for (state, write) in
            self.netlist.writes.iter().flat_map(|(at, all)| all.iter().map(move |it| (at, it)))
        {
            let enabled = self.get(&Fleet::codes([&write.enable]));
            if (0..self.groups).all(|group| enabled.at(0, group) & replicas[group] == NONE) {
                continue;
            }
            let [index, words] = [&write.index, &write.word].map(|it| self.numbers(&Fleet::codes(&**it)));
            for (group, memories) in self.memories.iter_mut().enumerate() {
                let (memory, first) = (memories.get_mut(state).expect("it is in the cone"), group * REPLICAS);
                for (column, words) in words.chunks(all).enumerate() {
                    let written = |replica: usize| (index[first + replica], words[first + replica]);
                    memory.write(enabled.at(0, group) & replicas[group], column, written);
                }
            }
        }
        self.set(&[self.moves], |_, group| replicas[group]);
        self.simulator.run((self.netlist.parts.len() + self.netlist.reads.len()) as u32);
        self.settle();
    }

    fn execute(&mut self, part: Part) {
        let reads = self.netlist.parts[part as usize].1.clone();
        for (number, read) in reads.clone().zip(&self.netlist.reads[reads.clone()]) {
            self.simulator.run((part as usize + number) as u32);
            let index = self.simulator.numbers(&Fleet::codes(&*read.index));
            for (column, wires) in read.word.chunks(64).enumerate() {
                let bits = self.memories.iter_mut().zip(index.chunks(REPLICAS)).map(|(memories, index)| {
                    let memory = memories.get_mut(&read.state).expect("it is in the cone");
                    memory.read(column, |replica| index[replica], read.index.len() as u32).scatter()
                });
                let bits = Vec::from_iter(bits);
                set(&mut *self.simulator, &Fleet::codes(wires), self.groups, |place, group| {
                    bits[group][place]
                });
            }
        }
        self.simulator.run((part as usize + reads.end) as u32);
    }
}

fn set(simulator: &mut dyn Simulator, wires: &[u32], groups: usize, bits: impl Fn(usize, usize) -> Bits) {
    let mut values = vec![[0; 2]; wires.len() * groups];
    for group in 0..groups {
        for (place, value) in values.chunks_exact_mut(groups).enumerate() {
            value[group] = bits(place, group).to_array();
        }
    }
    simulator.set(wires, values.as_flattened());
}

/// The gates that give each register its next value in the replicas that move on. A next value that is another
/// register is first copied to a wire after `moves`.
fn moving_on(nexts: &[(Lit, Lit)], moves: u32) -> Vec<u32> {
    let registers = FxHashSet::from_iter(nexts.iter().map(|(now, _)| now.code() / 2));
    let (mut copies, mut loads) = (Vec::new(), Vec::new());
    for (now, mut next) in
        nexts.iter().filter(|it| it.0 != it.1).map(|it| (it.0.code() as u32, it.1.code() as u32))
    {
        if registers.contains(&(next as usize / 2)) {
            let copy = moves + 2 + copies.len() as u32 / 2;
            copies.extend([copy, 1, std::mem::replace(&mut next, copy), 0]);
        }
        loads.extend([now, moves, next, now]);
    }
    [copies, loads].concat()
}
