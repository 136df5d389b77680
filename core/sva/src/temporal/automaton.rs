//! The automaton whose states are what attempts still owe. Attempts in one state are alike from then on,
//! so one bit for each state follows them all, however they overlap.

use cairn_model::NodeId;
use rustc_hash::FxHashSet;

use super::Result;
use super::derive::{Claim, Clause, Derived, Deriver, Halt, Valuation, too_large};
use super::term::{Interned, Prop, Property, Sequence, Terms, Values};

/// The most moves that are looked at to compare two states.
const MAX_STEPS: usize = 1000;
/// The most conditions that one outcome may depend on. Walks over a decision recurse.
const MAX_CONDITIONS: usize = 500;

/// What happens in a cycle, by the conditions that it depends on.
#[derive(Clone, PartialEq)]
pub enum Decision<T> {
    Known(T),
    Ask(NodeId, Box<[Decision<T>; 2]>),
}

/// The states that follow, or `None` if the attempt fails.
pub type Move = Option<Vec<(usize, Values)>>;

pub struct Automaton<'m> {
    pub terms: Terms<'m>,
    /// The number of start states, which come first. Every attempt starts in each, and nothing leads to them.
    pub starts: usize,
    pub states: Vec<Decision<Move>>,
}

impl<T> Decision<T> {
    pub fn outcomes(&self) -> impl Iterator<Item = &T> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            loop {
                match open.pop()? {
                    Decision::Known(outcome) => return Some(outcome),
                    Decision::Ask(_, branches) => open.extend(branches.iter()),
                }
            }
        })
    }

    fn under(&self, valuation: &Valuation) -> Derived<&T> {
        match self {
            Decision::Known(outcome) => Ok(outcome),
            Decision::Ask(node, branches) => {
                branches[usize::from(*valuation.get(node).ok_or(Halt::Ask(*node))?)].under(valuation)
            }
        }
    }
}

impl<T: PartialEq> Decision<T> {
    fn ask(node: NodeId, [low, high]: [Decision<T>; 2]) -> Decision<T> {
        if low == high { low } else { Decision::Ask(node, Box::new([low, high])) }
    }

    /// Tries a computation for every value of each condition that it asks about.
    fn of(
        valuation: &mut Valuation,
        compute: &mut impl FnMut(&mut Valuation) -> Derived<T>,
    ) -> Result<Decision<T>> {
        let node = match compute(valuation) {
            Ok(outcome) => return Ok(Decision::Known(outcome)),
            Err(Halt::Refuse(obstacle)) => return Err(obstacle),
            Err(Halt::Ask(_)) if valuation.len() == MAX_CONDITIONS => return Err(too_large()),
            Err(Halt::Ask(node)) => node,
        };
        let mut branch = |value| {
            valuation.insert(node, value);
            Decision::of(valuation, compute)
        };
        let branches = [branch(false)?, branch(true)?];
        valuation.remove(&node);
        Ok(Decision::ask(node, branches))
    }

    /// Tries a derivation for every value of each condition that it asks about.
    pub fn by(
        deriver: &mut Deriver,
        derive: &mut impl FnMut(&mut Deriver) -> Derived<T>,
    ) -> Result<Decision<T>> {
        Decision::of(&mut Valuation::default(), &mut |valuation| {
            deriver.valuation = Some(std::mem::take(valuation));
            let outcome = derive(deriver);
            *valuation = deriver.valuation.take().unwrap_or_default();
            outcome
        })
    }

    fn map(self, change: &impl Fn(T) -> T) -> Decision<T> {
        match self {
            Decision::Known(outcome) => Decision::Known(change(outcome)),
            Decision::Ask(node, branches) => Decision::ask(node, branches.map(|branch| branch.map(change))),
        }
    }
}

/// What becomes of a clause in a cycle. `place` numbers each clause that is left, and gives `None` for one too many.
pub fn decide(
    deriver: &mut Deriver,
    clause: &[Claim],
    place: &mut impl FnMut(Clause) -> Option<usize>,
) -> Result<Decision<Move>> {
    Decision::by(deriver, &mut |deriver| {
        let successors = deriver.successors(clause)?;
        // For the nodes that this outcome will take.
        let size = 1 + successors.len() + deriver.terms.variables.len() * successors.len();
        deriver.charge(size.saturating_mul(4 + deriver.valuation.as_ref().map_or(0, Valuation::len)))?;
        if successors.iter().any(|(clause, _)| clause.is_empty()) {
            return Ok(None);
        }
        let next = successors.into_iter().map(|(clause, values)| Some((place(clause)?, values)));
        next.collect::<Option<_>>().map(Some).ok_or_else(|| Halt::Refuse(too_large()))
    })
}

/// Properties that together say what this one does. One decision over all their conditions would be huge.
fn conjuncts(terms: &mut Terms, property: Prop) -> Vec<Prop> {
    let parts = match terms.property(property) {
        Property::And(p, q) => vec![p, q],
        Property::Implies(seq, then) => {
            let parts = conjuncts(terms, then).into_iter();
            return parts.map(|part| terms.prop(Property::Implies(seq, part))).collect();
        }
        Property::Holds(seq) if let Sequence::And(a, b) = *terms.sequence(seq) => {
            let needed = Vec::from_iter([a, b].into_iter().filter(|&side| !terms.may_be_empty(side)));
            needed.into_iter().map(|side| terms.prop(Property::Holds(side))).collect()
        }
        Property::Not(inner)
            if let Property::Holds(seq) = terms.property(inner)
                && let Sequence::Either(choices) = terms.sequence(seq).clone() =>
        {
            let holds = Vec::from_iter(choices.into_iter().map(|choice| terms.prop(Property::Holds(choice))));
            holds.into_iter().map(|holds| terms.not(holds)).collect()
        }
        _ => return vec![property],
    };
    parts.into_iter().flat_map(|part| conjuncts(terms, part)).collect()
}

impl<'m> Automaton<'m> {
    pub fn new(mut terms: Terms<'m>, property: Prop, most: usize) -> Result<Automaton<'m>> {
        // An attempt with variables is followed alone, and so must be in one state.
        let parts = if terms.variables.is_empty() { conjuncts(&mut terms, property) } else { vec![property] };
        let (starts, mut clauses, mut states) = (parts.len(), Interned::new(), Vec::new());
        clauses.items.extend(parts.into_iter().map(|property| vec![Claim { property, is_wanted: true }]));
        let mut deriver = Deriver::new(terms, most);
        while let Some(clause) = clauses.items.get(states.len()).cloned() {
            let place = &mut |clause| Some(clauses.add(clause)).filter(|&place| place < most);
            states.push(decide(&mut deriver, &clause, place)?);
        }
        Ok(Automaton { terms: deriver.terms, starts, states }.without_safe_states())
    }

    /// Removes the states from which an attempt can no longer fail. If none can fail at all, no state is left.
    fn without_safe_states(self) -> Automaton<'m> {
        let (mut sources, mut open) = (vec![Vec::new(); self.states.len()], Vec::new());
        for (from, outcome) in
            self.states.iter().enumerate().flat_map(|(at, it)| it.outcomes().map(move |it| (at, it)))
        {
            match outcome {
                Some(next) => next.iter().for_each(|&(to, _)| sources[to].push(from)),
                None => open.push(from),
            }
        }
        let mut places = vec![None; self.states.len()];
        while let Some(state) = open.pop() {
            places[state] = Some(0);
            open.append(&mut sources[state]);
        }
        places.iter_mut().flatten().enumerate().for_each(|(place, own)| *own = place);
        let renumber = |next: Move| {
            Some(next?.into_iter().filter_map(|(to, values)| Some((places[to]?, values))).collect())
        };
        let kept = self.states.into_iter().zip(&places).filter(|(_, place)| place.is_some());
        let states = kept.map(|(decision, _)| decision.map(&renumber)).collect();
        Automaton { terms: self.terms, starts: places[..self.starts].iter().flatten().count(), states }
    }

    /// Whether an attempt in `strong` fails no later than one in `weak`, whatever comes. With `every_time`,
    /// whether it fails in each cycle in which that does. It says no when in doubt.
    pub fn dominates(&self, strong: usize, weak: usize, every_time: bool) -> bool {
        let (mut open, mut seen, mut steps) = (vec![(vec![strong], weak)], FxHashSet::default(), 0);
        while let Some((strong, weak)) = open.pop() {
            if strong.contains(&weak) || !seen.insert((strong.clone(), weak)) {
                continue;
            }
            let moves = Decision::of(&mut Valuation::default(), &mut |valuation| {
                steps += 1 + strong.len();
                if steps > MAX_STEPS {
                    return Err(Halt::Refuse(too_large()));
                }
                let moves = strong.iter().map(|&it| self.states[it].under(valuation));
                Ok((moves.collect::<Derived<Vec<_>>>()?, self.states[weak].under(valuation)?))
            });
            let Ok(moves) = moves else { return false };
            for (strong, weak) in moves.outcomes() {
                let fails = strong.iter().any(|next| next.is_none());
                match weak {
                    None if !fails => return false,
                    Some(weak) if every_time || !fails => {
                        let mut strong =
                            Vec::from_iter(strong.iter().copied().flatten().flatten().map(|it| it.0));
                        strong.sort();
                        strong.dedup();
                        steps += strong.len() * weak.len();
                        if steps > MAX_STEPS {
                            return false;
                        }
                        open.extend(weak.iter().map(|it| (strong.clone(), it.0)));
                    }
                    _ => {}
                }
            }
        }
        true
    }
}
