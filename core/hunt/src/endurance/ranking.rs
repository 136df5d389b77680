//! Shows that every run ends, by a lexicographic ranking function: a list of distances of registers from
//! constants, of which in each legal cycle after reset one falls and none before it changes.

use cairn_model::blast::Start;
use cairn_model::{BinaryOp, Bv, Model, NodeId, cone};

use crate::conflict::{Found, Runs, shrink};

/// Of the registers nearest the assumptions, and of the constants for each.
const REGISTERS: usize = 32;
const CONSTANTS: usize = 12;

/// The assumptions that end the runs. `in_reset` is 1 only in the first cycles.
pub fn find(model: &Model, in_reset: Option<NodeId>) -> Option<Found> {
    let mut model = model.clone();
    let mut distances = distances(&mut model);
    let mut runs = Runs::new(&model, Start::Anywhere);
    let (all, mut faults) = (runs.all(), Vec::new());
    // The legal steps in which no distance of the list so far falls.
    let mut rest = runs.alive(1);
    if let Some(in_reset) = in_reset {
        let in_reset = runs.unrolling.bit(0, in_reset);
        rest = runs.unrolling.circuit.and(rest, !in_reset);
    }
    while !runs.excludes(&all, rest)? {
        let mut suits = |(place, changes): (usize, &[NodeId; 2])| {
            let [falls, rises] = changes.map(|node| runs.unrolling.bit(0, node));
            let [may_fall, may_rise] = [falls, rises].map(|it| runs.unrolling.circuit.and(rest, it));
            (runs.excludes(&all, may_rise)? && !runs.excludes(&all, may_fall)?)
                .then_some((place, falls, may_rise))
        };
        let (place, falls, may_rise) = distances.iter().enumerate().find_map(&mut suits)?;
        distances.swap_remove(place);
        faults.push(may_rise);
        rest = runs.unrolling.circuit.and(rest, !falls);
    }
    let fault = runs.unrolling.circuit.any(faults.into_iter().chain([rest]));
    let (set, is_minimal) = shrink(all, |set| runs.excludes(set, fault));
    Some(Found { set, is_minimal, cycle: None, until: None })
}

/// For each distance, up or down, the bits that say that it falls and that it rises in this cycle.
fn distances(model: &mut Model) -> Vec<[NodeId; 2]> {
    let near: Vec<NodeId> =
        cone::influence(model, model.constraints.clone()).into_iter().map(|it| it.0).collect();
    let words = near.iter().filter(|&&node| !model.sort(node).is_array());
    let registers: Vec<_> =
        words.filter_map(|&node| Some(model.states()[model.as_state(node)?])).take(REGISTERS).collect();
    let constants: Vec<NodeId> = near.into_iter().filter(|&node| model.as_const(node).is_some()).collect();
    let mut distances = Vec::new();
    for register in registers {
        let width = model.width(register.node);
        let mut ends = vec![model.number(width, 0), model.constant(Bv::ones(width))];
        for &constant in &constants {
            let end = model.resize(constant, width, false);
            ends.extend((ends.len() < CONSTANTS && !ends.contains(&end)).then_some(end));
        }
        for (end, is_up) in ends.into_iter().flat_map(|end| [(end, true), (end, false)]) {
            let mut from = |value| {
                if is_up {
                    model.binary(BinaryOp::Sub, end, value)
                } else {
                    model.binary(BinaryOp::Sub, value, end)
                }
            };
            let (now, later) = (from(register.node), from(register.next));
            distances
                .push([model.binary(BinaryOp::Ult, later, now), model.binary(BinaryOp::Ult, now, later)]);
        }
    }
    distances
}
