//! What decisions and selections mean where a SymbiYosys script has Yosys's own Verilog reader read them.

use std::collections::HashMap;

use super::process::is_exclusive;
use super::{Bit, Branch, Netlist};
use crate::Script;

/// Gives the netlist that reader's meaning. This runs before the processes are lowered.
pub fn apply(netlist: &mut Netlist, script: &Script) {
    netlist.departures.extend(netlist.processes.iter().flat_map(overlaps));
    if script.has_word_engines {
        fill_selections(netlist);
    }
}

/// The parallel cases whose items may match together. Yosys then need not take the first.
fn overlaps(branch: &Branch) -> Vec<String> {
    let own = branch.decisions.iter().filter(|it| it.is_parallel && !is_exclusive(it)).map(|decision| {
        let at = decision.span.as_ref().map(|span| format!(" at {}", span.at)).unwrap_or_default();
        format!("what the parallel case{at} gives if several of its items match")
    });
    own.chain(branch.decisions.iter().flat_map(|decision| &decision.branches).flat_map(overlaps)).collect()
}

/// Fills selections past a vector's end with zeros, since the engines that work on words take them for shifts.
fn fill_selections(netlist: &mut Netlist) {
    let is_bit_select = |cell: &super::Cell| cell.kind == "$bmux" && cell.output().len() == 1;
    let selects = netlist.cells.iter().filter(|cell| is_bit_select(cell));
    let extents: HashMap<Bit, _> = selects.map(|cell| (cell.output()[0], cell.extent.clone())).collect();
    for cell in &mut netlist.cells {
        // The reader puts the test of an index in a multiplexer from the same text.
        let is_test =
            cell.kind == "$mux" && matches!(cell.port("B"), [bit] if extents.get(bit) == Some(&cell.extent));
        if is_test || is_bit_select(cell) {
            let padding =
                cell.ports.get_mut("A").into_iter().flatten().rev().take_while(|bit| **bit == Bit::X);
            padding.for_each(|bit| *bit = Bit::Zero);
        } else if cell.kind == "$shiftx" {
            cell.kind = "$shift".into();
            cell.parameters.remove("A_SIGNED");
        }
    }
}
