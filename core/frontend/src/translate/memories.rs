//! Memories as arrays. An array has a word for every index, so each access is checked against the
//! declared range here.

use std::collections::BTreeMap;

use cairn_model::{BinaryOp, NodeId, Sort};

use super::words::{Value, Words, constant, resized};
use crate::netlist::{Bit, Cell, Memory, arrays, number};

pub struct Array {
    pub state: NodeId,
    /// The state that gives the words with no initial value, if others have one.
    pub start: Option<NodeId>,
}

pub fn declare(words: &mut Words, memory: &Memory, cells: &[&Cell]) -> Array {
    let sort = Sort::Array { index: index_width(memory), word: memory.width };
    let initial = arrays::initial_words(memory, cells.iter().copied());
    let is_known = |bit: &Bit| bit.value().is_some();
    let initial: BTreeMap<_, _> = initial.into_iter().filter(|(_, word)| word.iter().any(is_known)).collect();
    let is_complete = initial.len() as u64 == memory.size && initial.values().flatten().all(is_known);
    let fill = initial.values().next_back().filter(|_| is_complete);
    let others: Vec<_> = initial.iter().filter(|(_, word)| Some(*word) != fill).collect();
    let mut init = fill.map(|fill| words.word(fill));
    let mut start = None;
    if !others.is_empty() {
        let base = words.model.add_state(sort);
        match init {
            Some(fill) => words.model.set_init(base, fill),
            None => start = Some(base),
        }
        let mut array = base;
        for (index, word) in others {
            let index = words.model.number(index_width(memory), *index);
            let old = words.model.read(base, index);
            let bits =
                word.iter().zip(words.split(old)).map(|(bit, old)| bit.value().map_or(old, Value::Known));
            let word = words.join(&bits.collect::<Vec<_>>());
            array = words.model.write(array, index, word);
        }
        init = Some(array);
    }
    let state = words.model.add_state(sort);
    init.into_iter().for_each(|init| words.model.set_init(state, init));
    Array { state, start }
}

/// Translates a read port. `state` is `None` for an array that became registers.
pub fn read(words: &mut Words, memory: &Memory, state: Option<NodeId>, cell: &Cell) -> NodeId {
    let (index, in_range) = address(words, memory, state, cell);
    let word = match state {
        Some(state) => words.model.read(state, index),
        None => {
            let (all, index) = (words.values(cell.port("WORDS")), words.split(index));
            words.select(&all, memory.width as usize, &index)
        }
    };
    let open = words.unknown(memory.width, format!("a read past the end of `{}`", memory.name));
    let data = words.model.ite(in_range, word, open);
    words.drive(cell.output(), data);
    data
}

/// Sets the next value of a memory from its write ports, and gives each port with the memory after it.
pub fn write<'c>(
    words: &mut Words,
    memory: &Memory,
    state: NodeId,
    cells: &[&'c Cell],
) -> Vec<(&'c Cell, NodeId)> {
    let mut ports: Vec<_> = cells.iter().copied().filter(|cell| cell.kind == "$memwr_v2").collect();
    ports.sort_by_key(|cell| number(cell.bits("PORTID")));
    let mut done: Vec<Write> = Vec::new();
    let (mut array, mut results) = (state, Vec::new());
    for cell in ports {
        words.at = cell.at().or(memory.at.clone());
        let (index, in_range) = address(words, memory, Some(state), cell);
        let (mask, data) = (words.values(cell.port("EN")), words.values(cell.port("DATA")));
        let mut parts = words.split_mask(&mask);
        parts.iter_mut().for_each(|(_, on)| *on = words.model.and(*on, in_range));
        let write = Write { cell, index, parts };
        let old = words.model.read(array, index);
        let mut pieces = Vec::new();
        for (bits, on) in &write.parts {
            let rivals = done.iter().filter(|earlier| !arrays::overrides(cell, earlier.cell));
            let clashes: Vec<_> = rivals.map(|earlier| earlier.hits(words, index, bits)).collect();
            let clash = words.model.any(clashes);
            let what = format!("writes to one word of `{}` from several blocks at once", memory.name);
            let (open, new) = (words.unknown(bits.len() as u32, what), words.join(&data[bits.clone()]));
            let new = words.model.ite(clash, open, new);
            let kept = words.model.slice(old, bits.end as u32 - 1, bits.start as u32);
            pieces.push(if write.parts.len() == 1 { new } else { words.model.ite(*on, new, kept) });
        }
        let (word, enabled) = (words.concat(&pieces), words.model.any(write.parts.iter().map(|(_, on)| *on)));
        let written = words.model.write(array, index, word);
        array = words.model.ite(enabled, written, array);
        results.push((cell, array));
        done.push(write);
    }
    words.model.set_next(state, array);
    results
}

struct Write<'c> {
    cell: &'c Cell,
    index: NodeId,
    /// Ranges of the word's bits, each with the bit that enables writing it.
    parts: Vec<(std::ops::Range<usize>, NodeId)>,
}

impl Write<'_> {
    /// A bit that is 1 when this port writes to any of `bits` at `index`.
    fn hits(&self, words: &mut Words, index: NodeId, bits: &std::ops::Range<usize>) -> NodeId {
        let overlapping =
            self.parts.iter().filter(|(part, _)| part.start < bits.end && bits.start < part.end);
        let (writes, same) =
            (words.model.any(overlapping.map(|(_, on)| *on)), words.model.equal(self.index, index));
        words.model.and(writes, same)
    }
}

fn index_width(memory: &Memory) -> u32 {
    memory.size.max(2).next_power_of_two().ilog2()
}

/// The index, counted from the first word, and whether the address is in range.
fn address(words: &mut Words, memory: &Memory, state: Option<NodeId>, cell: &Cell) -> (NodeId, NodeId) {
    let address = words.word(cell.port("ADDR"));
    let address = words.split(address);
    let in_range = words.within(&address, memory.start, memory.start + memory.size as i64);
    let [low, start] = [address, constant(memory.start)]
        .map(|bits| words.join(&resized(&bits, index_width(memory) as usize, true)));
    let index = words.model.binary(BinaryOp::Sub, low, start);
    if !words.is_read_by_yosys {
        return (index, in_range);
    }
    // To SymbiYosys the words up to the next power of two exist too, and have no initial value.
    let state = state.and_then(|state| words.model.as_state(state));
    let has_all = memory.size == 1 << index_width(memory)
        || state.is_some_and(|at| words.model.states()[at].init.is_none());
    if has_all {
        return (index, words.model.boolean(true));
    }
    let size = words.model.number(index_width(memory), memory.size);
    (index, words.model.binary(BinaryOp::Ult, index, size))
}
