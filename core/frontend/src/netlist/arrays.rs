//! Prepares the unpacked arrays that Yosys took for memories.
//!
//! One that is only written at fixed places is a row of registers, such as a pipeline or a counter
//! for each slot. It becomes one here, so that each word has a state of its own.

use std::collections::BTreeMap;

use cairn_model::symbols::Type;

use super::written::{Chooses, Target};
use super::{Bit, Cell, Constant, Memory, Netlist, Signal, number};
use crate::ast::Ast;

/// The most bits of an array that becomes registers.
const MAX_REGISTER_BITS: u64 = 1 << 16;

pub fn prepare(netlist: &mut Netlist, ast: &Ast) {
    let mut ports: BTreeMap<String, Vec<Cell>> = BTreeMap::new();
    for cell in netlist.cells.extract_if(.., |cell| !cell.memory().is_empty()) {
        ports.entry(cell.memory().into()).or_default().push(cell);
    }
    for memory in std::mem::take(&mut netlist.memories) {
        let mut cells = ports.remove(&memory.id).unwrap_or_default();
        cells.iter_mut().for_each(|cell| sign_address(cell, &memory, netlist, ast));
        if is_row_of_registers(&memory, &cells) {
            make_registers(netlist, &memory, cells, ast);
        } else {
            netlist.cells.extend(cells);
            netlist.memories.push(memory);
        }
    }
}

/// Makes every address signed. The netlist does not say which were.
fn sign_address(cell: &mut Cell, memory: &Memory, netlist: &mut Netlist, ast: &Ast) {
    let mut address = cell.port("ADDR").to_vec();
    let width = address.len() as u64;
    let is_used =
        |signed| ast.indices.get(&memory.name).is_some_and(|indices| indices.contains(&(width, signed)));
    let is_signed = cell.kind == "$meminit_v2" || is_used(true);
    // Both readings agree while the top bit is 0, or puts the address out of range either way.
    let last = i128::from(memory.start) + i128::from(memory.size) - 1;
    let matters =
        address.last() != Some(&Bit::Zero) && (memory.start < 0 || last >> (width - 1).min(64) != 0);
    if matters && is_used(true) && is_used(false) && cell.kind != "$meminit_v2" {
        let what = format!("both signed and unsigned indices of {width} bits into `{}`", memory.name);
        netlist.refuse(cell.at().or(memory.at.clone()), what);
    }
    address.extend((!is_signed).then_some(Bit::Zero));
    cell.ports.insert("ADDR".into(), address);
}

/// The distance of a cell's address from the memory's first word, if it is constant.
fn fixed_offset(cell: &Cell, memory: &Memory) -> Option<i128> {
    let address = cell.port("ADDR");
    let (sign, rest) = address.split_last()?;
    let push = |value: i128, bit: &Bit| Some(value.saturating_mul(2).saturating_add(bit.value()?.into()));
    Some(rest.iter().rev().try_fold(-i128::from(sign.value()?), push)?.saturating_sub(memory.start.into()))
}

fn fixed_word(cell: &Cell, memory: &Memory) -> Option<usize> {
    let word = u64::try_from(fixed_offset(cell, memory)?).ok()?;
    (word < memory.size).then_some(word as usize)
}

/// Whether one write port takes effect after another, as it does later in the same block.
pub fn overrides(later: &Cell, earlier: &Cell) -> bool {
    later.bits("PRIORITY_MASK").get(number(earlier.bits("PORTID")) as usize) == Some(&Bit::One)
}

/// The words that have an initial value, in whole or in part, by their distance from the first.
pub fn initial_words<'c>(memory: &Memory, cells: impl Iterator<Item = &'c Cell>) -> BTreeMap<u64, Signal> {
    let width = memory.width as usize;
    let mut inits: Vec<_> = cells.filter(|cell| cell.kind == "$meminit_v2").collect();
    inits.sort_by_key(|cell| number(cell.bits("PRIORITY")));
    let mut words = BTreeMap::new();
    for cell in inits {
        let Some(first) = fixed_word(cell, memory) else { continue };
        for (index, data) in (first as u64..memory.size).zip(cell.port("DATA").chunks(width)) {
            let word = words.entry(index).or_insert_with(|| vec![Bit::X; width]);
            let enabled =
                word.iter_mut().zip(data).zip(cell.port("EN")).filter(|(_, enable)| **enable == Bit::One);
            enabled.for_each(|((bit, value), _)| *bit = *value);
        }
    }
    words
}

fn is_row_of_registers(memory: &Memory, cells: &[Cell]) -> bool {
    let mut last_writers = BTreeMap::new();
    let mut is_plain = |write| {
        let offset = fixed_offset(write, memory);
        offset.is_some() && last_writers.insert(offset, write).is_none_or(|earlier| overrides(write, earlier))
    };
    let mut writes = cells.iter().filter(|cell| cell.kind == "$memwr_v2").peekable();
    memory.size * u64::from(memory.width) <= MAX_REGISTER_BITS
        && writes.peek().is_some()
        && writes.all(&mut is_plain)
}

fn make_registers(netlist: &mut Netlist, memory: &Memory, cells: Vec<Cell>, ast: &Ast) {
    let (width, size) = (memory.width as usize, memory.size as usize);
    let stored = netlist.add_wire(width * size);
    // In a variable, the element at the left bound is the most significant.
    let ascends =
        matches!(ast.types.get(&memory.name), Some(Type::Array { range, .. }) if range.left < range.right);
    let bits = |word: usize| {
        let low = if ascends { size - 1 - word } else { word } * width;
        low..low + width
    };
    let mut init = vec![Bit::X; stored.len()];
    for (word, value) in initial_words(memory, cells.iter()) {
        init[bits(word as usize)].copy_from_slice(&value);
    }
    let wire = netlist.wires.last_mut().expect("a wire was added");
    (wire.name, wire.at) = (memory.name.clone(), memory.at.clone());
    wire.attributes.insert("init".into(), Constant::Bits(init));

    let (wire, mut next) = (netlist.wires.len() - 1, stored.clone());
    for mut cell in cells {
        match (cell.kind.as_str(), fixed_word(&cell, memory)) {
            ("$memwr_v2", Some(word)) => {
                let written = netlist.add_wire(width);
                let inputs = [("S", cell.port("EN")), ("B", cell.port("DATA")), ("A", &next[bits(word)])];
                netlist.add_cell("$bwmux", &inputs, &written, &cell.span);
                let write = netlist.cells.last_mut().expect("it was added");
                write.chooses = Some(Chooses::Write(Target { wire, low: bits(word).start }));
                write.written =
                    [("S", "EN"), ("B", "DATA")].map(|it| (it.0.into(), cell.written(it.1).into())).into();
                next[bits(word)].copy_from_slice(&written);
            }
            ("$memrd_v2", Some(word)) => {
                netlist.add_cell("$pos", &[("A", &stored[bits(word)])], cell.output(), &cell.span)
            }
            ("$memrd_v2", None) => {
                let words = (0..size).flat_map(|word| &stored[bits(word)]);
                cell.ports.insert("WORDS".into(), words.copied().collect());
                netlist.cells.push(cell);
            }
            _ => {}
        }
    }
    let ports = BTreeMap::from([("D".into(), next), ("Q".into(), stored)]);
    netlist.cells.push(Cell { kind: "$dff".into(), ports, ..Cell::default() });
    netlist.memories.push(Memory { is_registers: true, ..memory.clone() });
}
