//! What is left of a property after one cycle: partial derivatives (Antimirov, 1996), in conjunctive form.
//!
//! An attempt has failed once no future can meet it. As in IEEE 1800, F.5, that is asked of the future in
//! which every condition is true, and under a negation of the one in which none is.

use cairn_model::NodeId;
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::term::{Prop, Property, Seq, Sequence, Terms, Values};

/// The most derivatives, threads and clauses that one property may take.
const MAX_WORK: usize = 10_000_000;
/// The most of that work for each state that an automaton may have.
const WORK_PER_STATE: usize = 2000;
/// The most terms, and nodes of the model, that one property may add.
const MAX_TERMS: usize = 1_000_000;

/// What is known of the conditions in a cycle.
pub type Valuation = FxHashMap<NodeId, bool>;

/// A property that must hold from the next cycle on, or must not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Claim {
    pub property: Prop,
    pub is_wanted: bool,
}

/// A sorted list of claims, one of which must be met. An empty clause has failed.
pub type Clause = Vec<Claim>;

/// A list of clauses, all of which must be met.
type Conjunction = Vec<Vec<(Claim, Values)>>;

/// Why a derivative is not known.
pub enum Halt {
    /// The derivative depends on this condition.
    Ask(NodeId),
    Refuse(Obstacle),
}

pub type Derived<T> = Result<T, Halt>;

pub struct Deriver<'m> {
    pub terms: Terms<'m>,
    /// The known conditions of this cycle. `None` is the cycle in which every condition is true, and its negation too.
    pub valuation: Option<Valuation>,
    pub possible: FxHashMap<Seq, bool>,
    pub depth: usize,
    /// The number of `reject_on`s around the property at hand.
    rejects: usize,
    work: usize,
    most_work: usize,
    /// The number of nodes that the model had at the start.
    nodes: usize,
}

pub fn too_large() -> Obstacle {
    let advice = "shorten its ranges, or split it";
    let limit = format!("{} states, or of the work to find them", super::MAX_STATES);
    Obstacle::Unsupported(format!("its monitor is over the limit of {limit}; {advice}"))
}

impl<'m> Deriver<'m> {
    pub fn new(terms: Terms<'m>, most_states: usize) -> Deriver<'m> {
        Deriver {
            nodes: terms.model.node_count(),
            terms,
            valuation: None,
            possible: FxHashMap::default(),
            depth: 0,
            rejects: 0,
            work: 0,
            most_work: (most_states * WORK_PER_STATE).min(MAX_WORK),
        }
    }

    /// The clauses that are left of `clause` after this cycle, each with the values that its variables then have.
    pub fn successors(&mut self, clause: &[Claim]) -> Derived<Vec<(Clause, Values)>> {
        let mut left = vec![Vec::new()];
        for claim in clause {
            left = self.either(left, |this| this.step(claim.property, claim.is_wanted, Terms::KEPT))?;
        }
        let mut clauses = Vec::new();
        for claims in self.without_implied(left)? {
            let reads = |claim: Claim| self.terms.flow(claim.property).needs;
            let readers: Vec<_> = claims.iter().map(|&(claim, values)| (values, reads(claim))).collect();
            let values = self.agree(&readers)?;
            clauses.push((self.tidy(claims.into_iter().map(|(claim, _)| claim).collect())?, values));
        }
        clauses.sort();
        clauses.dedup();
        Ok(clauses)
    }

    fn step(&mut self, property: Prop, is_wanted: bool, values: Values) -> Derived<Conjunction> {
        self.charge(1)?;
        let met = |holds: bool| if holds == is_wanted { Vec::new() } else { vec![Vec::new()] };
        match self.terms.property(property) {
            Property::Not(inner) => self.step(inner, !is_wanted, values),
            Property::And(p, q) => {
                let first = self.step(p, is_wanted, values)?;
                self.join(is_wanted, first, |this| this.step(q, is_wanted, values))
            }
            Property::Holds(seq) => {
                let threads = self.threads(seq, values)?;
                if threads.iter().any(|&(rest, _)| self.terms.may_be_empty(rest)) {
                    return Ok(met(true));
                }
                threads.into_iter().try_fold(met(false), |all, (rest, values)| {
                    self.join(!is_wanted, all, |this| this.later(Property::Holds(rest), is_wanted, values))
                })
            }
            Property::Implies(seq, then) => {
                let mut all = met(true);
                for (rest, values) in self.threads(seq, values)? {
                    if self.terms.may_be_empty(rest) {
                        all = self.join(is_wanted, all, |this| this.step(then, is_wanted, values))?;
                    }
                    all = self.join(is_wanted, all, |this| {
                        this.later(Property::Implies(rest, then), is_wanted, values)
                    })?;
                }
                Ok(all)
            }
            Property::Accept(condition, inner) => match self.ask(condition, values)? {
                true => self.holds_for_ever(inner, true).map(met),
                false => self.step_within(condition, inner, is_wanted, values),
            },
            until @ Property::Until(p, end) => {
                let ends = end.map_or(Ok(met(false)), |end| self.step(end, is_wanted, values))?;
                self.join(!is_wanted, ends, |this| {
                    let now = this.step(p, is_wanted, values)?;
                    this.join(is_wanted, now, |this| this.later(until, is_wanted, values))
                })
            }
        }
    }

    /// Steps the operand of an `accept_on` whose condition is false. The abort goes on around each claim that is left.
    fn step_within(
        &mut self,
        abort: NodeId,
        inner: Prop,
        is_wanted: bool,
        values: Values,
    ) -> Derived<Conjunction> {
        self.rejects += usize::from(!is_wanted);
        let left = self.step(inner, is_wanted, values);
        self.rejects -= usize::from(!is_wanted);
        let mut left = left?;
        for (claim, _) in left.iter_mut().flatten() {
            let inner =
                if claim.is_wanted == is_wanted { claim.property } else { self.terms.not(claim.property) };
            *claim = Claim { property: self.terms.prop(Property::Accept(abort, inner)), is_wanted };
            self.charge(1)?;
        }
        Ok(left)
    }

    /// A claim about the next cycle, unless it is decided already.
    fn later(&mut self, property: Property, is_wanted: bool, values: Values) -> Derived<Conjunction> {
        let waits_for_ever = is_wanted
            && self.rejects == 0
            && matches!(property, Property::Holds(seq) if self.waits_for_ever(seq));
        let property = self.terms.prop(property);
        Ok(match (self.holds_for_ever(property, is_wanted)?, self.holds_for_ever(property, !is_wanted)?) {
            (at_best, _) if at_best != is_wanted => vec![Vec::new()],
            (_, at_worst) if at_worst == is_wanted || waits_for_ever => Vec::new(),
            _ => vec![vec![(Claim { property, is_wanted }, values)]],
        })
    }

    /// Whether a sequence begins with `##[n:$]`, so that no cycle can be its last chance.
    fn waits_for_ever(&mut self, seq: Seq) -> bool {
        let always = self.terms.model.boolean(true);
        let &Sequence::Concat(head, _) = self.terms.sequence(seq) else { return false };
        let &Sequence::Repeat(inner, _, None) = self.terms.sequence(head) else { return false };
        matches!(*self.terms.sequence(inner), Sequence::Cycle(it) | Sequence::Sampled(_, it) if it == always)
    }

    /// Whether a property holds in the future in which every condition is true, or in which none is.
    fn holds_for_ever(&mut self, property: Prop, all_true: bool) -> Derived<bool> {
        self.charge(1)?;
        Ok(match self.terms.property(property) {
            Property::Holds(seq) => all_true && self.is_possible(seq)?,
            Property::Not(inner) => !self.holds_for_ever(inner, !all_true)?,
            Property::Accept(_, inner) => self.holds_for_ever(inner, all_true)?,
            Property::And(p, q) => self.holds_for_ever(p, all_true)? && self.holds_for_ever(q, all_true)?,
            Property::Implies(seq, then) => {
                all_true || !self.is_possible(seq)? || self.holds_for_ever(then, false)?
            }
            Property::Until(p, end) => {
                self.holds_for_ever(p, all_true)?
                    || end.map_or(Ok(false), |end| self.holds_for_ever(end, all_true))?
            }
        })
    }

    /// Leaves out each thread that waits like another but for less long. Else ranges in a row would blow up.
    fn tidy(&mut self, mut clause: Clause) -> Derived<Clause> {
        let wait = |claim: &Claim| {
            let Property::Holds(seq) = self.terms.property(claim.property) else { return None };
            let &Sequence::Concat(head, tail) = self.terms.sequence(seq) else { return None };
            let &Sequence::Repeat(inner, min, max) = self.terms.sequence(head) else { return None };
            claim.is_wanted.then_some(((inner, tail), min, max.unwrap_or(u32::MAX)))
        };
        clause.sort();
        clause.dedup();
        let waits: Vec<_> = clause.iter().filter_map(wait).collect();
        let work = waits.len().saturating_mul(waits.len()) / 16;
        if work > MAX_WORK {
            return Err(Halt::Refuse(too_large()));
        }
        clause.retain(|claim| {
            wait(claim).is_none_or(|own| {
                !waits.iter().any(|it| *it != own && it.0 == own.0 && it.1 <= own.1 && it.2 >= own.2)
            })
        });
        self.charge(work).map(|()| clause)
    }

    /// The `and` or the `or` of two results. The second is computed only if it matters, which saves asking conditions.
    fn join(
        &mut self,
        is_both: bool,
        mut first: Conjunction,
        second: impl FnOnce(&mut Self) -> Derived<Conjunction>,
    ) -> Derived<Conjunction> {
        if !is_both {
            return self.either(first, second);
        } else if first.first().is_some_and(Vec::is_empty) {
            return Ok(first);
        }
        let second = second(self)?;
        self.charge(second.len())?;
        if second.first().is_some_and(Vec::is_empty) {
            return Ok(second);
        }
        first.extend(second);
        Ok(first)
    }

    fn either(
        &mut self,
        first: Conjunction,
        second: impl FnOnce(&mut Self) -> Derived<Conjunction>,
    ) -> Derived<Conjunction> {
        if first.is_empty() {
            return Ok(first);
        }
        let second = second(self)?;
        let (mut first, second) = (self.without_implied(first)?, self.without_implied(second)?);
        if let ([own], [other]) = (&mut first[..], &second[..]) {
            own.extend(other);
            return self.charge(other.len()).map(|()| first);
        }
        let size = |conjunction: &Conjunction| conjunction.iter().map(|it| 2 + it.len()).sum::<usize>();
        let of_first = size(&first).saturating_mul(second.len());
        let of_second = size(&second).saturating_mul(first.len());
        self.charge(of_first.saturating_add(of_second))?;
        Ok(first.iter().flat_map(|a| second.iter().map(move |b| [&a[..], b].concat())).collect())
    }

    /// Drops the clauses that follow from another.
    fn without_implied(&mut self, mut all: Conjunction) -> Derived<Conjunction> {
        if all.len() < 2 {
            return Ok(all);
        }
        for clause in &mut all {
            clause.sort();
            clause.dedup();
        }
        all.sort_by_key(Vec::len);
        let mut kept = Conjunction::new();
        for clause in all {
            self.charge(clause.len() + kept.len())?;
            if !kept.iter().any(|other| other.iter().all(|claim| clause.binary_search(claim).is_ok())) {
                kept.push(clause);
            }
        }
        Ok(kept)
    }

    pub fn charge(&mut self, work: usize) -> Derived<()> {
        self.work = self.work.saturating_add(work);
        let terms = self.terms.count() + self.terms.model.node_count() - self.nodes;
        if self.work > self.most_work || terms > MAX_TERMS { Err(Halt::Refuse(too_large())) } else { Ok(()) }
    }
}
