//! Takes out of the netlist what has no part in the model: by refusing it, or because it has no effect.

use std::collections::BTreeSet;

use cairn_model::MAX_WIDTH;

use super::{Bit, Cell, Direction, Netlist, Signal, Wire};
use crate::Refusal;
use crate::ast::Ast;

/// Attributes of other formal tools, which Yosys's reader ignores, and which ask for all values at once.
const ATTRIBUTES: [&str; 2] = ["allconst", "allseq"];

pub fn apply(netlist: &mut Netlist, ast: &Ast) {
    for wire in &mut netlist.wires {
        wire.is_temporary = wire.name.starts_with("$root.") || ast.temporaries.contains(&wire.name);
        netlist.refusals.extend(wire_obstacle(wire).map(|what| Refusal { at: wire.at.clone(), what }));
    }
    let mut cells = std::mem::take(&mut netlist.cells);
    cells.retain_mut(|cell| {
        if !cut_off(cell, netlist) || has_no_effect(cell) {
            return false;
        }
        let Some(what) = cell_obstacle(cell, ast) else { return true };
        netlist.refuse(netlist.place_of(cell), what);
        false
    });
    netlist.cells = cells;
}

/// Refuses the bits that only an asynchronous reset assigns, which Yosys before 0.71 leaves undriven.
pub fn refuse_lost_reset_values(netlist: &mut Netlist, ast: &Ast) {
    let buffers = netlist.cells.iter().filter(|cell| cell.kind == "$buf");
    let pairs = buffers.flat_map(|cell| cell.port("Y").iter().zip(cell.port("A")));
    let undriven = pairs.filter(|(_, source)| source.net().is_none()).filter_map(|(target, _)| target.net());
    for wire in undriven.map(|net| netlist.wire_index(net)).collect::<BTreeSet<_>>() {
        let Wire { name, at, .. } = &netlist.wires[wire];
        if ast.reset_variables.contains(name) && !ast.temporaries.contains(name) {
            let what = format!("bits of `{name}` that no clock edge assigns; they need Yosys 0.71 or later");
            netlist.refuse(at.clone(), what);
        }
    }
}

fn wire_obstacle(wire: &Wire) -> Option<String> {
    let name = &wire.name;
    match ATTRIBUTES.iter().find(|attribute| wire.attributes.contains_key(**attribute)) {
        Some(attribute) => Some(format!("`(* {attribute} *)` on `{name}`")),
        None if wire.direction == Some(Direction::Inout) => Some(format!("the inout port `{name}`")),
        None if wire.nets.len() > MAX_WIDTH as usize => {
            Some(format!("`{name}`, which has over {MAX_WIDTH} bits"))
        }
        None => None,
    }
}

/// Leaves undriven the temporaries, which every user would drive, and the `anyseq` and `anyconst` variables, which
/// get a default value. Says whether anything is left of the cell.
fn cut_off(cell: &mut Cell, netlist: &Netlist) -> bool {
    let wire = |bit: &Bit| bit.net().map(|net| netlist.wire_of(net));
    if cell.kind != "$buf" {
        return !cell.port("Q").first().and_then(wire).is_some_and(|wire| wire.is_temporary);
    }
    let is_cut = |(source, target): &(&Bit, &Bit)| {
        wire(target).is_some_and(|wire| {
            wire.is_temporary
                || (source.net().is_none()
                    && ["anyseq", "anyconst"].iter().any(|it| wire.attributes.contains_key(*it)))
        })
    };
    let (sources, targets): (Signal, Signal) =
        cell.port("A").iter().zip(cell.port("Y")).filter(|pair| !is_cut(pair)).unzip();
    cell.ports.extend([("A".into(), sources), ("Y".into(), targets)]);
    true
}

/// Whether a cell only prints, or is a check in an `initial` block that plainly holds, as of a parameter.
fn has_no_effect(cell: &Cell) -> bool {
    let is_initial = cell.flag("TRG_ENABLE") && cell.port("TRG").is_empty();
    cell.kind == "$print" || (cell.kind == "$check" && is_initial && cell.port("A") == [Bit::One])
}

fn cell_obstacle(cell: &Cell, ast: &Ast) -> Option<String> {
    if !cell.kind.starts_with('$') {
        let name = cell.name();
        return Some(match ast.inouts.get(&name) {
            Some(port) => format!("the inout port `{port}` of `{name}`"),
            None => format!("`{name}`, an instance of the black box `{}`", cell.kind),
        });
    }
    if matches!(cell.kind.as_str(), "$_TBUF_" | "$tribuf") {
        return Some("a tristate gate".into());
    }
    let is_too_wide =
        cell.ports.values().any(|bits| bits.len() > MAX_WIDTH as usize) && cell.kind != "$meminit_v2";
    is_too_wide.then(|| format!("a value of over {MAX_WIDTH} bits"))
}
