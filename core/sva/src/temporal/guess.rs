//! A monitor with one bit for each claim, which follows one attempt at a time. Free inputs say which attempt, and
//! which of its clauses: a failure needs only one.

use cairn_model::{NodeId, Sort};

use super::circuit::{Holder, connect_variables, underway};
use super::claims::{Claims, Threads, advance};
use super::clocks::Timing;
use super::exits::Exits;
use super::term::Terms;
use super::{Monitor, Spec};

/// The register bits of the monitor, or `None` if threads that run side by side assign a local variable.
pub fn size(claims: &Claims) -> Option<usize> {
    let mut shared = claims.states.iter().zip(accompanied(claims)).filter(|it| it.1).map(|it| it.0);
    let assigns = shared.any(|state| state.outcomes().flatten().flatten().any(|it| it.1 != Terms::KEPT));
    (!assigns).then_some(claims.states.len() - 1)
}

/// For each state, whether an attempt can be in it and in another at once.
fn accompanied(claims: &Claims) -> Vec<bool> {
    let mut open = Vec::from_iter(claims.clauses.iter().filter(|clause| clause.len() > 1).flatten().copied());
    let mut is_accompanied = vec![false; claims.states.len()];
    while let Some(state) = open.pop() {
        if !std::mem::replace(&mut is_accompanied[state], true) {
            open.extend(claims.successors(state));
        }
    }
    is_accompanied
}

/// The input that chooses among the clauses of each state. The states that an attempt is in alone share one.
fn ways(claims: &mut Claims, choices: &mut Vec<NodeId>) -> Vec<Option<NodeId>> {
    let counts =
        Vec::from_iter((0..claims.states.len()).map(|state| claims.ways(state)).zip(accompanied(claims)));
    let mut input = |ways: usize| {
        let way = (ways > 1).then(|| claims.terms.model.add_input((ways - 1).ilog2() + 1));
        choices.extend(way);
        way
    };
    let shared = input(counts.iter().filter(|it| !it.1).map(|it| it.0).max().unwrap_or(0));
    counts
        .into_iter()
        .map(|(ways, is_accompanied)| if is_accompanied { input(ways) } else { shared })
        .collect()
}

pub fn build(mut claims: Claims, spec: &Spec, timing: &Timing) -> Monitor {
    let (is_inert, mut choices) = (!claims.can_fail(), Vec::new());
    let ways = ways(&mut claims, &mut choices);
    let Claims { mut terms, states, clauses } = claims;
    let exits = Vec::from_iter(states.iter().zip(ways).map(|(it, way)| Exits::of(&mut terms, it, way)));
    let model = terms.model;
    let bits: Threads = (1..exits.len()).map(|state| (state, model.add_cleared_state(Sort::Bv(1)))).collect();
    let (fails, next) = advance(model, &bits, &exits, &clauses);
    let start = Threads::from([(0, timing.enable)]);
    let (fails_at_once, first) = advance(model, &start, &exits, &clauses);

    // A new attempt replaces the one that is followed once that is over, or whenever `restart` says so.
    let restart = model.add_input(1);
    choices.push(restart);
    let (lives, is_new) = (model.any(next.values().copied()), model.any(first.values().copied()));
    let (is_kept, never) = (model.and_not(lives, restart), model.boolean(false));
    let takes_over = model.and_not(is_new, is_kept);
    for (state, &bit) in &bits {
        let [new, old] = [&first, &next].map(|threads| threads.get(state).copied().unwrap_or(never));
        let (moved, kept) = (model.ite(takes_over, new, old), model.and(timing.rests, bit));
        let next = model.ite(timing.acts, moved, kept);
        model.set_next(bit, next);
    }

    let holders: Vec<Holder> = bits.iter().map(|(&state, &bit)| (bit, &exits[state])).collect();
    let mut states = Vec::from_iter(bits.iter().map(|(state, &bit)| (format!("s{state}"), bit)));
    let begun = (model.and(timing.acts, takes_over), &exits[0]);
    connect_variables(model, spec, &terms.variables, &holders, begun, timing, &mut states);
    let fails = model.or(fails, fails_at_once);
    let (hit, underway) = (model.and(timing.acts, fails), underway(model, bits.into_values(), timing));
    Monitor { hit, guard: timing.guard, underway, states, choices, is_bounded: false, is_inert }
}
