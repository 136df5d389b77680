//! The moves of an automaton's states as nodes of a model, and the runs of states that move alike.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{BinaryOp, Model, NodeId};

use super::automaton::{Automaton, Decision, Move};
use super::chain::Keeps;
use super::clocks::Timing;
use super::term::Terms;
use super::{Directive, Setting};

/// The shortest run of like states that becomes a chain. A shorter one has a bit for each state.
const SHORTEST_CHAIN: usize = 8;

/// The conditions under which an attempt in some state fails or moves on.
#[derive(Clone, PartialEq)]
pub struct Exits {
    pub fails: NodeId,
    /// The condition of each move, by the state that it leads to.
    pub moves: BTreeMap<usize, NodeId>,
    /// The next value of each variable.
    pub values: Vec<NodeId>,
}

impl Exits {
    /// The exits of a decision. `way` chooses among the states that follow; with none, the attempt goes to them all.
    pub fn of(terms: &mut Terms, decision: &Decision<Move>, way: Option<NodeId>) -> Exits {
        match decision {
            Decision::Known(next) => Exits::known(terms, next, way),
            Decision::Ask(condition, branches) => {
                let (low, high) = (Exits::of(terms, &branches[0], way), Exits::of(terms, &branches[1], way));
                low.zip(&high, terms.model, |model, low, high| model.ite(*condition, high, low))
            }
        }
    }

    pub fn known(terms: &mut Terms, next: &Move, way: Option<NodeId>) -> Exits {
        let fails = terms.model.boolean(next.is_none());
        let mut exits = Exits { fails, moves: BTreeMap::new(), values: terms.variables.clone() };
        let next = next.as_deref().unwrap_or_default();
        for (place, &(to, values)) in next.iter().enumerate().rev() {
            let (values, is_last) = (terms.values(values).to_vec(), place + 1 == next.len());
            let model = &mut *terms.model;
            // The last is for all the values of `way` that are left.
            let is_chosen = match way.filter(|_| next.len() > 1) {
                None => model.boolean(true),
                Some(way) => {
                    let number = model.number(model.width(way), (place - usize::from(is_last)) as u64);
                    model.binary(if is_last { BinaryOp::Ult } else { BinaryOp::Eq }, number, way)
                }
            };
            exits.moves.entry(to).and_modify(|when| *when = model.or(*when, is_chosen)).or_insert(is_chosen);
            for (own, value) in exits.values.iter_mut().zip(values) {
                *own = if is_last { value } else { model.ite(is_chosen, value, *own) };
            }
        }
        exits
    }

    /// Combines two sets of exits, node by node.
    pub fn zip(
        &self,
        other: &Exits,
        model: &mut Model,
        join: impl Fn(&mut Model, NodeId, NodeId) -> NodeId,
    ) -> Exits {
        let never = model.boolean(false);
        let targets: BTreeSet<usize> = self.moves.keys().chain(other.moves.keys()).copied().collect();
        let when = |exits: &Exits, to| exits.moves.get(&to).copied().unwrap_or(never);
        Exits {
            fails: join(model, self.fails, other.fails),
            moves: targets.into_iter().map(|to| (to, join(model, when(self, to), when(other, to)))).collect(),
            values: self.values.iter().zip(&other.values).map(|(&own, &it)| join(model, own, it)).collect(),
        }
    }
}

/// States that do alike but for leading each to the next. Nothing else leads into them but to the first.
pub struct Run {
    pub members: Vec<usize>,
    /// The state that the last one leads to.
    pub end: usize,
    pub keeps: Keeps,
}

pub fn runs(automaton: &Automaton, exits: &[Exits], setting: &Setting, timing: &Timing) -> Vec<Run> {
    let is_single = !setting.variables.is_empty();
    let mut sources = vec![Vec::new(); exits.len()];
    for (from, Exits { moves, .. }) in exits.iter().enumerate() {
        moves.keys().filter(|&&to| to != from).for_each(|&to| sources[to].push(from));
    }
    // A state's exits, given that this one is the next of the run.
    let shape = |state: usize, next: usize| {
        let mut rest = exits[state].clone();
        let (advances, stays) = (rest.moves.remove(&next)?, rest.moves.remove(&state));
        let both =
            |ways: &Vec<(usize, _)>| [state, next].iter().all(|it| ways.iter().any(|way| way.0 == *it));
        let forks = !is_single && automaton.states[state].outcomes().flatten().any(both);
        (!forks).then_some((advances, stays, rest))
    };
    // The other states that one of a run leads to have all its members for their sources.
    let next = |state: usize| {
        let mut own = exits[state].moves.keys().copied().filter(|&to| sources[to] == [state]);
        own.next().filter(|_| own.next().is_none())
    };
    let (mut runs, mut is_taken) = (Vec::new(), vec![false; exits.len()]);
    for head in automaton.starts..exits.len() {
        let like = next(head).filter(|_| !is_taken[head]).and_then(|second| shape(head, second));
        let Some(like @ (advances, stays, _)) = &like else { continue };
        let (mut members, mut end) = (Vec::new(), head);
        while let Some(next) =
            next(end).filter(|&next| !is_taken[end] && shape(end, next).as_ref() == Some(like))
        {
            members.push(std::mem::replace(&mut end, next));
        }
        if members.len() <= SHORTEST_CHAIN {
            continue;
        }
        members.iter().for_each(|&member| is_taken[member] = true);
        let starts_always = automaton.terms.model.as_const(timing.enable).is_some();
        let is_fed =
            matches!(sources[head][..], [it] if it < automaton.starts && exits[it].moves[&head] == *advances);
        let (last, every_time) = (members[members.len() - 1], setting.directive == Directive::Cover);
        let keeps = match stays {
            _ if is_single => Keeps::Oldest,
            None if starts_always && is_fed => Keeps::Run,
            _ if automaton.dominates(end, last, every_time) => Keeps::Oldest,
            _ if automaton.dominates(last, end, every_time) => Keeps::Youngest,
            _ => Keeps::All,
        };
        runs.push(Run { members, end, keeps });
    }
    runs
}
