//! A monitor that follows all attempts at once with no free input, where ranges in a row all have an end.
//!
//! A clause whose threads neither loop nor split enters a pipeline. Each stage of that holds the threads of the one
//! attempt that entered so many cycles ago. Any other clause must be a single claim, and has one bit for all attempts.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{Model, NodeId, Sort};

use super::circuit::underway;
use super::claims::{Claims, Threads, advance};
use super::clocks::Timing;
use super::exits::Exits;
use super::{MAX_STATES, Monitor};

/// The clauses that have a bit of their own. One that enters a pipeline comes with the number of bits in that.
type Plan = BTreeMap<usize, Option<usize>>;

/// The register bits of the monitor, or `None` if the claims do not suit it.
pub fn size(claims: &Claims) -> Option<usize> {
    Some(plan(claims)?.values().map(|bits| bits.unwrap_or(1)).sum())
}

/// For each state, whether all that follows from it ends within a fixed time, and leaves one clause at a time.
fn finite(claims: &Claims) -> Vec<bool> {
    let count = claims.states.len();
    let (mut sources, mut waiting) = (vec![Vec::new(); count], vec![0; count]);
    for (from, waiting) in waiting.iter_mut().enumerate() {
        claims.successors(from).for_each(|to| sources[to].push(from));
        *waiting = claims.successors(from).count() + usize::from(claims.ways(from) > 1);
    }
    let mut open = Vec::from_iter((0..count).filter(|&state| waiting[state] == 0));
    while let Some(state) = open.pop() {
        for &source in &sources[state] {
            waiting[source] -= 1;
            open.extend((waiting[source] == 0).then_some(source));
        }
    }
    waiting.into_iter().map(|left| left == 0).collect()
}

fn plan(claims: &Claims) -> Option<Plan> {
    let (is_finite, mut plan, mut open, mut total) = (finite(claims), Plan::new(), vec![0], 0);
    while let Some(state) = open.pop() {
        for &(clause, _) in claims.states[state].outcomes().flatten().flatten() {
            let bits = match claims.clauses[clause][..] {
                _ if plan.contains_key(&clause) => continue,
                ref all if all.iter().all(|&it| is_finite[it]) => {
                    Some(length(claims, all, MAX_STATES - total)?)
                }
                [only] => {
                    open.push(only);
                    None
                }
                _ => return None,
            };
            total += bits.unwrap_or(0);
            plan.insert(clause, bits);
        }
    }
    claims.terms.variables.is_empty().then_some(plan)
}

/// The bits of the pipeline that starts with these states, unless they are more than `most`.
fn length(claims: &Claims, first: &[usize], most: usize) -> Option<usize> {
    let (mut stage, mut bits) = (BTreeSet::from_iter(first.iter().copied()), 0);
    while !stage.is_empty() && bits <= most {
        bits += stage.len();
        stage = stage.into_iter().flat_map(|state| claims.successors(state)).collect();
    }
    (bits <= most).then_some(bits)
}

pub fn build(claims: Claims, timing: &Timing) -> Monitor {
    let (plan, is_inert) = (plan(&claims).expect("it has a size"), !claims.can_fail());
    let Claims { mut terms, states, clauses } = claims;
    let exits = Vec::from_iter(states.iter().map(|state| Exits::of(&mut terms, state, None)));
    let model = terms.model;
    let entries =
        BTreeMap::from_iter(plan.keys().map(|&clause| (clause, model.add_cleared_state(Sort::Bv(1)))));
    let (mut bits, mut failures) = (Vec::from_iter(entries.values().copied()), Vec::new());
    let mut holders = vec![(timing.enable, &exits[0])];
    for (&clause, &entry) in &entries {
        if plan[&clause].is_none() {
            holders.push((entry, &exits[clauses[clause][0]]));
            continue;
        }
        let mut stage: Threads = clauses[clause].iter().map(|&state| (state, entry)).collect();
        while !stage.is_empty() {
            let (fails, next) = advance(model, &stage, &exits, &clauses);
            failures.push(fails);
            stage = next.keys().map(|&state| (state, model.add_cleared_state(Sort::Bv(1)))).collect();
            stage.iter().for_each(|(state, &bit)| connect(model, bit, next[state], timing));
            bits.extend(stage.values());
        }
    }
    let mut arrivals = BTreeMap::<_, Vec<_>>::new();
    for (bit, exits) in holders {
        failures.push(model.and(bit, exits.fails));
        exits.moves.iter().for_each(|(to, &when)| arrivals.entry(to).or_default().push(model.and(bit, when)));
    }
    for (clause, &entry) in &entries {
        let arrives = model.any(arrivals.remove(clause).unwrap_or_default());
        connect(model, entry, arrives, timing);
    }
    let states = bits.iter().enumerate().map(|(place, &bit)| (format!("s{place}"), bit)).collect();
    let fails = model.any(failures);
    let (hit, underway) = (model.and(timing.acts, fails), underway(model, bits, timing));
    Monitor { hit, guard: timing.guard, underway, states, choices: Vec::new(), is_bounded: false, is_inert }
}

fn connect(model: &mut Model, bit: NodeId, arrives: NodeId, timing: &Timing) {
    let kept = model.and(timing.rests, bit);
    let next = model.ite(timing.acts, arrives, kept);
    model.set_next(bit, next);
}
