//! The clock inputs of a design that goes in global steps: their periods and phases, in steps.

use cairn_model::{BinaryOp, Model, NodeId, Sort};

use super::Circuit;
use super::draft::Draft;
use crate::Recipe;
use crate::netlist::clock::Time;
use crate::netlist::{Bit, Wire};

/// How a clock with a period runs. It starts low.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The steps between the clock's changes.
    pub half: u32,
    /// The step in which the clock is first high. `None` is any from 1 to its period.
    first_rise: Option<u32>,
}

pub fn is_clock(circuit: &Circuit, net: usize) -> bool {
    circuit.time.domains().iter().any(|domain| domain.level == Bit::Net(net))
}

/// The inputs that are declared or used as clocks. One with no pace is free, and unless `may_run` all are.
/// A lone one needs no period.
pub fn paces(circuit: &Circuit, recipe: &Recipe, may_run: bool) -> Vec<(String, Option<Pace>)> {
    let Time::Steps(_) = &circuit.time else { return Vec::new() };
    let declared = |wire: &Wire| recipe.clocks.iter().find(|(name, _)| *name == wire.name);
    let is_used = |wire: &Wire| wire.nets.clone().any(|net| is_clock(circuit, net));
    let is_reset = |wire: &Wire| circuit.resets.iter().any(|(_, reset)| reset.signal == wire.name);
    let ports = circuit.ports.iter().filter(|port| !circuit.ties.contains_key(port));
    let wires = ports.map(|port| &circuit.netlist.wires[*port]);
    let wires: Vec<_> =
        wires.filter(|wire| declared(wire).is_some() || is_used(wire) && !is_reset(wire)).collect();
    let is_lone = matches!(wires[..], [only] if only.nets.len() == 1);
    let runs = is_lone && recipe.script.as_ref().is_none_or(|script| !script.is_multiclock);

    // A step is half a unit of time, so that the pinned edges fall on steps.
    let periods = recipe.clocks.iter().filter_map(|(_, period)| *period);
    let unit = periods.chain(recipe.phases.iter().map(|(_, phase)| 2 * phase)).fold(0, gcd);
    let scale = scale(circuit, recipe);
    let pace = |wire: &Wire| {
        let half =
            declared(wire).and_then(|(_, period)| Some((*period)? / unit * scale)).or(runs.then_some(1))?;
        let pinned = recipe.phases.iter().find(|(name, _)| *name == wire.name);
        let delay = pinned.map(|(_, phase)| 2 * phase / unit * scale).or(is_lone.then_some(0));
        Some(Pace { half, first_rise: delay.map(|delay| (half + delay - 1) % (2 * half) + 1) })
    };
    wires.into_iter().map(|wire| (wire.name.clone(), pace(wire).filter(|_| may_run))).collect()
}

/// The step by which each clock with a period has had every edge that something may act on.
pub fn last_first_edge(circuit: &Circuit, paces: &[(String, Option<Pace>)]) -> u32 {
    let is_port = |level| circuit.ports.iter().any(|port| circuit.netlist.wires[*port].bits() == [level]);
    let only_rises = circuit.time.domains().iter().all(|it| it.clock.rising && is_port(it.level));
    let step = |Pace { half, first_rise }| first_rise.unwrap_or(2 * half) + if only_rises { 0 } else { half };
    paces.iter().filter_map(|(_, pace)| pace.map(step)).max().unwrap_or(0)
}

/// The factor by which steps are subdivided, so that clocks of open phase can have their edges in every order.
fn scale(circuit: &Circuit, recipe: &Recipe) -> u32 {
    let open = recipe.clocks.iter().filter(|(_, period)| period.is_some()).count() - recipe.phases.len();
    let domains = circuit.time.domains();
    let is_one_edge_of_input = |level: Bit| {
        circuit.ports.iter().any(|port| circuit.netlist.wires[*port].bits() == [level])
            && domains.iter().filter(|domain| domain.level == level).count() == 1
            && !circuit.netlist.cells.iter().any(|cell| cell.reads_as_data(level))
    };
    let scale = match recipe.phases.is_empty() {
        // The edges of one direction lie an even number of steps apart, which leaves room for two clocks.
        true if domains.iter().all(|domain| is_one_edge_of_input(domain.level)) => open.div_ceil(2),
        true => open,
        false => open + 1,
    };
    scale.max(1) as u32
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The level of a clock with a period.
pub fn periodic(
    model: &mut Model,
    draft: &mut Draft,
    wire: &Wire,
    Pace { half, first_rise }: Pace,
) -> NodeId {
    let (level, mut changes) = (model.add_cleared_state(Sort::Bv(1)), model.boolean(true));
    if (half, first_rise) != (1, Some(1)) {
        // It counts the steps since the last change. A clock that first rises late starts below zero.
        let width = (2 * half - 1).ilog2() + 1;
        let (count, size) = (model.add_state(Sort::Bv(width)), 1u64 << width);
        let [zero, one, last, earliest] =
            [0, 1, u64::from(half) - 1, size - u64::from(half)].map(|it| model.number(width, it));
        changes = match first_rise {
            Some(rise) => {
                let first = model.number(width, (size + u64::from(half) - u64::from(rise)) % size);
                model.set_init(count, first);
                model.equal(count, last)
            }
            None => {
                draft.chosen.insert(count);
                let [is_early, has_begun] = [last, earliest].map(|it| model.binary(BinaryOp::Ult, count, it));
                model.and_not(has_begun, is_early)
            }
        };
        let more = model.binary(BinaryOp::Add, count, one);
        let next = model.ite(changes, zero, more);
        model.set_next(count, next);
        draft.additions.push((format!("{}$phase", wire.name), count, wire.at.clone()));
    }
    let next = model.binary(BinaryOp::Xor, level, changes);
    model.set_next(level, next);
    draft.periodic.push(level);
    level
}
