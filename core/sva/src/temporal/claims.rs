//! The automaton whose states are single claims. An attempt is in a set of them, of which one must be met.
//!
//! Ranges in a row give an attempt many threads at once. The claims then grow with the sum of the ranges, where the
//! sets of claims, which are the states of [`Automaton`](super::automaton::Automaton), grow exponentially.

use std::collections::BTreeMap;

use cairn_model::{Model, NodeId};

use super::automaton::{Decision, Move, decide};
use super::derive::{Claim, Deriver};
use super::exits::Exits;
use super::term::{Interned, Prop, Terms};
use super::{MAX_STATES, Result};

pub struct Claims<'m> {
    pub terms: Terms<'m>,
    /// What becomes of each claim in a cycle. A move leads to clauses. Every attempt starts in state 0, and nothing
    /// leads there.
    pub states: Vec<Decision<Move>>,
    /// The states of each clause.
    pub clauses: Vec<Vec<usize>>,
}

/// One bit for each state that one attempt may be in.
pub type Threads = BTreeMap<usize, NodeId>;

impl<'m> Claims<'m> {
    pub fn new(terms: Terms<'m>, property: Prop) -> Result<Claims<'m>> {
        let (mut deriver, mut states) = (Deriver::new(terms, MAX_STATES), Vec::new());
        let (mut claims, mut clauses) = (Interned::new(), Interned::new());
        claims.items.push(Claim { property, is_wanted: true });
        while let Some(&claim) = claims.items.get(states.len()) {
            states.push(decide(&mut deriver, &[claim], &mut |clause| {
                let place = clauses.add(Vec::from_iter(clause.into_iter().map(|claim| claims.add(claim))));
                (claims.items.len() <= MAX_STATES).then_some(place)
            })?);
        }
        Ok(Claims { terms: deriver.terms, states, clauses: clauses.items })
    }

    /// The most clauses that a state leaves at once, all of which must be met.
    pub fn ways(&self, state: usize) -> usize {
        self.states[state].outcomes().flatten().map(Vec::len).max().unwrap_or(0)
    }

    /// The states that a state may lead to.
    pub fn successors(&self, state: usize) -> impl Iterator<Item = usize> {
        let moves = self.states[state].outcomes().flatten().flatten();
        moves.flat_map(|&(clause, _)| self.clauses[clause].iter().copied())
    }

    pub fn can_fail(&self) -> bool {
        self.states.iter().flat_map(Decision::outcomes).any(Option::is_none)
    }
}

/// Whether an attempt fails in this cycle, and the threads that it has in the next. Each state must leave at most one
/// clause at a time.
pub fn advance(
    model: &mut Model,
    threads: &Threads,
    exits: &[Exits],
    clauses: &[Vec<usize>],
) -> (NodeId, Threads) {
    let (mut hopes, mut successes, mut arrivals) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (&state, &bit) in threads {
        let Exits { fails, moves, .. } = &exits[state];
        let (lives, goes_on) = (model.and_not(bit, *fails), model.any(moves.values().copied()));
        hopes.push(lives);
        successes.push(model.and_not(lives, goes_on));
        for (&clause, &when) in moves {
            let arrives = model.and(bit, when);
            clauses[clause].iter().for_each(|&to| arrivals.entry(to).or_default().push(arrives));
        }
    }
    let (is_open, has_hope) = (model.any(threads.values().copied()), model.any(hopes));
    let succeeds = model.any(successes);
    let next = arrivals.into_iter().map(|(to, ways)| {
        let arrives = model.any(ways);
        (to, model.and_not(arrives, succeeds))
    });
    let next = next.collect();
    (model.and_not(is_open, has_hope), next)
}
