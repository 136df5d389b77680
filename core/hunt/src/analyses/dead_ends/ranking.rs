//! Shows that every run ends, by a lexicographic ranking function. That is a list of distances from registers, or their
//! parts, to constants. In each legal cycle after reset one distance falls, and none before it in the list changes.

use cairn_model::blast::Start;
use cairn_model::{BinaryOp, Bv, Model, NodeId, Op, Substitution, Value, cone};

use super::IsStopped;
use crate::analyses::overconstraint::{Found, SwitchedRuns, shrink};

/// How many of the registers nearest the assumptions are tried, and how many constants for each.
const REGISTERS: usize = 32;
const CONSTANTS: usize = 12;
/// The low bits of a register that may be shown never to change, as those of an address that goes in strides.
const LOW_BITS: u32 = 12;

/// Finds assumptions that end every run. `in_reset` is 1 only in the first cycles, and `reached` is a later state.
pub fn find(
    model: &Model,
    in_reset: Option<NodeId>,
    reached: Option<&[Value]>,
    is_stopped: IsStopped,
) -> Option<Found> {
    let mut model = model.clone();
    let near: Vec<NodeId> =
        cone::influence(&model, model.constraints.clone()).into_iter().map(|it| it.0).collect();
    let mut distances = distances(&mut model, &near);
    let fixed = reached.map_or(Vec::new(), |state| fixed_bits(&mut model, &near, in_reset, state));
    let mut runs = SwitchedRuns::new(&model, Start::Anywhere);
    let (all, mut faults) = (runs.all(), Vec::new());
    // The legal steps in which no distance of the list so far falls.
    let mut rest = runs.alive(1);
    if let Some(in_reset) = in_reset {
        let in_reset = runs.unrolling.bit(0, in_reset);
        rest = runs.unrolling.circuit.and(rest, !in_reset);
    }
    for bit in fixed {
        let holds = runs.unrolling.bit(0, bit);
        rest = runs.unrolling.circuit.and(rest, holds);
    }
    while !runs.excludes(&all, rest)? {
        let mut suits = |(place, changes): (usize, &[NodeId; 2])| {
            let [falls, rises] = changes.map(|node| runs.unrolling.bit(0, node));
            let [may_fall, may_rise] = [falls, rises].map(|it| runs.unrolling.circuit.and(rest, it));
            (runs.excludes(&all, may_rise)? && !runs.excludes(&all, may_fall)?)
                .then_some((place, falls, may_rise))
        };
        let (place, falls, may_rise) =
            distances.iter().enumerate().take_while(|_| !is_stopped()).find_map(&mut suits)?;
        distances.swap_remove(place);
        faults.push(may_rise);
        rest = runs.unrolling.circuit.and(rest, !falls);
    }
    let fault = runs.unrolling.circuit.any(faults.into_iter().chain([rest]));
    let (set, is_minimal) = shrink(all, |set| runs.excludes(set, fault));
    Some(Found { set, is_minimal, cycle: None, until: None })
}

/// Finds bits that are always 1. Each says that, out of reset, a low bit of a register is as in `state`.
fn fixed_bits(model: &mut Model, near: &[NodeId], in_reset: Option<NodeId>, state: &[Value]) -> Vec<NodeId> {
    let registers = near.iter().filter_map(|&node| Some((node, &state[model.as_state(node)?])));
    let (registers, mut guesses) = (Vec::from_iter(registers.take(REGISTERS)), Vec::new());
    for (register, value) in registers {
        let Value::Bv(value) = value else { continue };
        for place in 0..LOW_BITS.min(value.width() - 1) {
            let bit = model.slice(register, place, place);
            let same = if value.bit(place) { bit } else { model.not(bit) };
            guesses.push(model.any(in_reset.into_iter().chain([same])));
        }
    }
    let (mut first, mut steps) =
        (SwitchedRuns::new(model, Start::Initial), SwitchedRuns::new(model, Start::Anywhere));
    let all = steps.all();
    let holds_in = |runs: &mut SwitchedRuns, cycle, given: &[NodeId], guess| {
        let given: Vec<_> = given.iter().map(|&bit| !runs.unrolling.bit(0, bit)).collect();
        let (is_outside, holds) = (runs.unrolling.circuit.any(given), runs.unrolling.bit(cycle, guess));
        let alive = runs.alive(cycle);
        let is_excused = runs.unrolling.circuit.any([is_outside, holds, !alive]);
        runs.excludes(&all, !is_excused) == Some(true)
    };
    guesses.retain(|&guess| holds_in(&mut first, 0, &[], guess));
    loop {
        let given = guesses.clone();
        guesses.retain(|&guess| holds_in(&mut steps, 1, &given, guess));
        if guesses.len() == given.len() {
            return guesses;
        }
    }
}

/// Gives two bits for each distance, up or down: that it falls in this cycle, and that it rises.
fn distances(model: &mut Model, near: &[NodeId]) -> Vec<[NodeId; 2]> {
    let is_counter = |&node: &NodeId| match *model.op(node) {
        Op::Slice { arg, high, low } => high > low && model.as_state(arg).is_some(),
        _ => model.as_state(node).is_some() && !model.sort(node).is_array(),
    };
    let counters: Vec<NodeId> = near.iter().copied().filter(is_counter).take(REGISTERS).collect();
    let constants: Vec<NodeId> =
        near.iter().copied().filter(|&node| model.as_const(node).is_some()).collect();
    let mut next: Substitution = model.states().iter().map(|state| (state.node, state.next)).collect();
    let mut distances = Vec::new();
    for counter in counters {
        let (width, stepped) = (model.width(counter), next.apply(model, counter));
        let mut ends = vec![model.number(width, 0), model.constant(Bv::ones(width))];
        for &constant in &constants {
            let end = model.resize(constant, width, false);
            ends.extend((ends.len() < CONSTANTS && !ends.contains(&end)).then_some(end));
        }
        for (end, is_up) in ends.into_iter().flat_map(|end| [(end, true), (end, false)]) {
            let mut from = |value| {
                let (high, low) = if is_up { (end, value) } else { (value, end) };
                model.binary(BinaryOp::Sub, high, low)
            };
            let (now, later) = (from(counter), from(stepped));
            distances
                .push([model.binary(BinaryOp::Ult, later, now), model.binary(BinaryOp::Ult, now, later)]);
        }
    }
    distances
}
