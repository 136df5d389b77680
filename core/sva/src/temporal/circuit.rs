//! An automaton as states of a model.
//!
//! With no local variables, every attempt is followed at once. With some, one attempt is followed at a
//! time, and free inputs say which: a failure needs only one.

use std::collections::BTreeMap;

use cairn_model::{Model, NodeId, Sort};

use super::automaton::{Automaton, Decision};
use super::chain::Chain;
use super::clocks::Timing;
use super::exits::{Exits, Run, runs};
use super::{Monitor, Setting, Spec};

/// One bit that says whether an attempt is somewhere, and what it does there.
pub type Holder<'e> = (NodeId, &'e Exits);

pub fn build(mut automaton: Automaton, spec: &Spec, setting: &Setting, timing: &Timing) -> Monitor {
    let is_single = !setting.variables.is_empty();
    let outcomes = automaton.states.iter().flat_map(Decision::outcomes);
    let ways = outcomes.flatten().map(Vec::len).max().filter(|&ways| ways > 1 && is_single);
    let way = ways.map(|ways| automaton.terms.model.add_input((ways - 1).ilog2() + 1));
    let exits = Vec::from_iter(automaton.states.iter().map(|it| Exits::of(&mut automaton.terms, it, way)));
    let runs = runs(&automaton, &exits, setting, timing);
    let idle = Exits::known(&mut automaton.terms, &Some(Vec::new()), None);
    let (model, starts) = (automaton.terms.model, automaton.starts);
    let start = together(model, &exits[..starts]).unwrap_or(idle);

    // Each state has a bit, but those of a run after its first have one chain together.
    let mut is_chained = vec![false; exits.len()];
    runs.iter().flat_map(|run| &run.members[1..]).for_each(|&state| is_chained[state] = true);
    let own = (starts..exits.len()).filter(|&state| !is_chained[state]);
    let bits: BTreeMap<usize, NodeId> =
        own.map(|state| (state, model.add_cleared_state(Sort::Bv(1)))).collect();
    let chains =
        Vec::from_iter(runs.iter().map(|run| Chain::new(model, run.keeps, run.members.len() as u32 - 1)));
    let mut states = Vec::from_iter(bits.iter().map(|(state, &bit)| (format!("s{state}"), bit)));
    let mut holders: Vec<Holder> = bits.iter().map(|(&state, &bit)| (bit, &exits[state])).collect();
    let mut arrivals = vec![Vec::new(); exits.len()];
    for &(bit, exits) in &holders {
        exits.moves.iter().for_each(|(&to, &when)| arrivals[to].push((bit, when)));
    }
    for (Run { members, end, .. }, chain) in runs.iter().zip(&chains) {
        let last = &exits[members[members.len() - 1]];
        for (&to, &when) in &last.moves {
            arrivals[to].push((if to == *end { chain.last } else { chain.any }, when));
        }
        holders.push((chain.any, last));
        states.extend(chain.states().into_iter().map(|(word, node)| (format!("{word}{}", members[0]), node)));
    }

    let Timing { acts, rests, guard, enable, .. } = *timing;
    let restart = (is_single && !holders.is_empty()).then(|| model.add_input(1));
    let begins = restart.map_or(guard, |restart| takes_over(model, &holders, (guard, &start), restart));
    let moves = if is_single { model.and_not(acts, begins) } else { acts };
    for (state, &bit) in &bits {
        let arrives = any_pair(model, arrivals[*state].iter().copied());
        let begun = start.moves.get(state).map(|&when| (begins, when));
        let next = any_pair(model, [(moves, arrives), (rests, bit)].into_iter().chain(begun));
        model.set_next(bit, next);
    }
    for (Run { members, .. }, chain) in runs.iter().zip(&chains) {
        let (head, own) = (members[0], &exits[members[0]].moves);
        let (advances, stays) = (model.and(moves, own[&members[1]]), own.get(&head));
        let stays = any_pair(model, stays.map(|&stays| (moves, stays)));
        let stays = model.or(stays, rests);
        chain.connect(model, bits[&head], advances, stays);
    }
    connect_variables(model, spec, &setting.variables, &holders, (begins, &start), timing, &mut states);
    let failures = holders.iter().map(|(bit, exits)| (*bit, exits.fails));
    let fails = any_pair(model, failures.chain([(enable, start.fails)]));
    let choices = way.into_iter().chain(restart).collect();
    let underway = underway(model, holders.iter().map(|&(bit, _)| bit), timing);
    let hit = model.and(acts, fails);
    Monitor { hit, guard, underway, states, choices, is_bounded: false, is_inert: starts == 0 }
}

/// Gives each local variable its next value, and adds it to `states`. `new` is an attempt that takes over.
pub fn connect_variables(
    model: &mut Model,
    spec: &Spec,
    registers: &[NodeId],
    holders: &[Holder],
    new: Holder,
    timing: &Timing,
    states: &mut Vec<(String, NodeId)>,
) {
    for (place, (variable, &register)) in spec.variables.iter().zip(registers).enumerate() {
        let changes = holders.iter().filter(|(_, exits)| exits.values[place] != register);
        let later = changes.fold(register, |value, (bit, exits)| model.ite(*bit, exits.values[place], value));
        let later = model.ite(timing.acts, later, register);
        let next = model.ite(new.0, new.1.values[place], later);
        model.set_next(register, next);
        let is_taken = states.iter().any(|(word, _)| *word == variable.name);
        let name = if is_taken { format!("{}${place}", variable.name) } else { variable.name.clone() };
        states.push((name, register));
    }
}

/// The bit for [`Monitor::underway`], given the bits that hold attempts.
pub fn underway(
    model: &mut Model,
    bits: impl IntoIterator<Item = NodeId>,
    timing: &Timing,
) -> Option<NodeId> {
    let mut bits = bits.into_iter().peekable();
    (timing.guard != timing.acts && bits.peek().is_some()).then(|| {
        let any = model.any(bits);
        model.and(timing.acts, any)
    })
}

/// The exits of an attempt that is in all of these states.
fn together(model: &mut Model, all: &[Exits]) -> Option<Exits> {
    if all.len() < 2 {
        return all.first().cloned();
    }
    let (first, second) = all.split_at(all.len() / 2);
    Some(together(model, first)?.zip(&together(model, second)?, model, Model::or))
}

/// Whether a new attempt replaces the one that is followed: once that is over, or whenever `restart` says so.
fn takes_over(model: &mut Model, holders: &[Holder], new: Holder, restart: NodeId) -> NodeId {
    let mut goes_on = |holders: &[Holder]| {
        let moves =
            holders.iter().flat_map(|&(bit, exits)| exits.moves.values().map(move |&when| (bit, when)));
        any_pair(model, moves)
    };
    let (lives, begins) = (goes_on(holders), goes_on(&[new]));
    let is_kept = model.and_not(lives, restart);
    model.and_not(begins, is_kept)
}

/// Whether both bits of some pair are 1.
fn any_pair(model: &mut Model, pairs: impl IntoIterator<Item = (NodeId, NodeId)>) -> NodeId {
    let both = Vec::from_iter(pairs.into_iter().map(|(one, other)| model.and(one, other)));
    model.any(both)
}
