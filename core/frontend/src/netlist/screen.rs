//! Takes out of the netlist what has no part in the model: since it cannot be modelled, or has no effect.

use std::collections::BTreeSet;

use cairn_model::MAX_WIDTH;

use super::{Bit, Cell, Connection, Direction, Netlist, Signal, Wire};
use crate::Refusal;
use crate::ast::Ast;
use crate::source::HOOK;

/// Attributes of other formal tools, which Yosys's reader ignores, and which ask for all values at once.
const ATTRIBUTES: [&str; 2] = ["allconst", "allseq"];

pub fn apply(netlist: &mut Netlist, ast: &Ast, is_read_by_yosys: bool) {
    let mut opened = Vec::new();
    for index in 0..netlist.wires.len() {
        let wire = &mut netlist.wires[index];
        wire.is_temporary = wire.name.starts_with("$root.") || ast.temporaries.contains(&wire.name);
        let refusal = |what| Refusal { at: wire.at.clone(), what };
        if wire.nets.len() > MAX_WIDTH as usize {
            netlist.refusals.push(refusal(format!("`{}`, which has over {MAX_WIDTH} bits", wire.name)));
        } else if let Some(cause) = wire_obstacle(wire, ast, is_read_by_yosys).map(refusal) {
            netlist.mark_unmodelled(index, &cause);
            opened.push(index);
        } else if ast.interface_inputs.contains(&wire.name) {
            wire.direction = Some(Direction::Input);
            opened.push(index);
        } else if wire.name.contains(HOOK) {
            wire.name = "$".into();
        }
    }
    let mut cells = std::mem::take(&mut netlist.cells);
    cells
        .retain_mut(|cell| cut_off(cell, netlist) && !has_no_effect(cell) && is_modelled(cell, netlist, ast));
    netlist.cells = cells;
    netlist.disconnect(&opened);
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

fn wire_obstacle(wire: &Wire, ast: &Ast, is_read_by_yosys: bool) -> Option<String> {
    let attribute = ATTRIBUTES.iter().find(|attribute| wire.attributes.contains_key(**attribute));
    let declared =
        ast.unmodelled.get(&wire.name).filter(|_| !is_read_by_yosys || !wire.attributes.contains_key("init"));
    attribute.map(|attribute| format!("`(* {attribute} *)` on `{}`", wire.name)).or(declared.cloned())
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

/// Says whether a cell stays. The outputs of a black box are not modelled.
fn is_modelled(cell: &Cell, netlist: &mut Netlist, ast: &Ast) -> bool {
    if !cell.kind.starts_with('$') {
        let cause = Refusal {
            at: cell.at(),
            what: format!("`{}`, an instance of the black box `{}`", cell.name(), cell.kind),
        };
        let outputs = ast.instances.get(&cell.name()).map(|instance| &instance.outputs);
        netlist.refusals.extend(outputs.is_none().then(|| cause.clone()));
        for target in outputs.into_iter().flatten().map(|port| cell.port(port).to_vec()) {
            let source = netlist.unmodelled_value(target.len(), &cause);
            netlist.connections.push(Connection { target, source });
        }
        return false;
    }
    let is_too_wide =
        cell.ports.values().any(|bits| bits.len() > MAX_WIDTH as usize) && cell.kind != "$meminit_v2";
    if is_too_wide {
        netlist.refuse(netlist.place_of(cell), format!("a value of over {MAX_WIDTH} bits"));
    }
    !is_too_wide
}
