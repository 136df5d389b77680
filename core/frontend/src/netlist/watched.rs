//! The logic that only a typed property reads.

use std::collections::BTreeSet;

use super::wiring::Roots;
use super::{Bit, Netlist};
use crate::Recipe;

/// The indices of the cells that drive the signals, or write the memories, that a typed property may name.
pub fn drivers(netlist: &Netlist, roots: &Roots, recipe: &Recipe) -> Vec<usize> {
    let is_watched = |path: &str| {
        path.split('.').all(|part| recipe.watched.contains(part.split('[').next().unwrap_or(part)))
    };
    let wires = netlist.wires.iter().filter(|wire| wire.is_named() && is_watched(&wire.name));
    let bits: BTreeSet<Bit> = wires.flat_map(|wire| roots.of_all(&wire.bits())).collect();
    let memories = netlist.memories.iter().filter(|memory| is_watched(&memory.name));
    let memories: BTreeSet<&str> = memories.map(|memory| memory.id.as_str()).collect();
    let is_driver = |at: &usize| {
        let cell = &netlist.cells[*at];
        memories.contains(cell.memory()) || cell.output().iter().any(|bit| bits.contains(bit))
    };
    (0..netlist.cells.len()).filter(is_driver).collect()
}
