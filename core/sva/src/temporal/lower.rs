//! A tree of a property to terms, by the derived forms of IEEE 1800, F.3.4. This is also where liveness shows.

use cairn_model::NodeId;

use super::clocks::Timing;
use super::term::{Prop, Property, Seq, Sequence, Terms};
use super::tree::{Binary, Range, Tree, Unary};
use super::{Directive, MAX_STATES, Obstacle, Result, Setting, Spec, malformed, unsupported};

/// The most visits to the tree's nodes. `iff` has each operand twice, so a short text can be much work.
const MAX_VISITS: usize = 100_000;

/// The property whose failure is the monitor's hit, and whether the bound was needed.
pub fn lower(terms: &mut Terms, spec: &Spec, setting: &Setting, timing: &Timing) -> Result<(Prop, bool)> {
    let mut lowering = Lowering { terms, spec, setting, waits: &timing.waits, is_bounded: false, visits: 0 };
    let mut property = lowering.property(&spec.body, true)?;
    let flow = lowering.terms.flow(property);
    if let Some(variable) = spec.variables.get((flow.needs | flow.lacks).trailing_zeros() as usize) {
        let name = &variable.name;
        return malformed(format!("the local variable `{name}` is read where it has no value"));
    }
    if setting.directive == Directive::Cover {
        if !spec.body.is_sequence() {
            let nonvacuous = lowering.nonvacuous(&spec.body)?;
            property = lowering.terms.and(property, nonvacuous);
        }
        property = lowering.terms.not(property);
    }
    Ok((property, lowering.is_bounded))
}

/// The body of a spec that is a sequence.
pub fn sequence(terms: &mut Terms, spec: &Spec, setting: &Setting, timing: &Timing) -> Result<Seq> {
    Lowering { terms, spec, setting, waits: &timing.waits, is_bounded: false, visits: 0 }.sequence(&spec.body)
}

pub struct Lowering<'l, 'm> {
    pub terms: &'l mut Terms<'m>,
    pub spec: &'l Spec<'l>,
    pub setting: &'l Setting,
    /// The tick that each clock's conditions wait for: see [`Timing::waits`].
    pub waits: &'l [NodeId],
    is_bounded: bool,
    visits: usize,
}

impl Lowering<'_, '_> {
    /// Lowers a property. `is_wanted` says that an even number of negations is around it.
    pub fn property(&mut self, tree: &Tree, is_wanted: bool) -> Result<Prop> {
        self.visit()?;
        match tree {
            _ if tree.is_sequence() => self.holds(tree, false),
            Tree::Unary(Unary::Weak, inner) => self.holds(inner, false),
            Tree::Unary(Unary::Strong, inner) => self.holds(inner, is_wanted),
            Tree::Unary(Unary::Not, inner) => self.negation(inner, is_wanted),
            Tree::Unary(Unary::Always(range, clock), inner) => {
                let inner = self.property(inner, is_wanted)?;
                self.always(*range, self.waits[*clock], inner, is_wanted)
            }
            Tree::Unary(Unary::Eventually(range, clock), inner) => {
                let inner = self.property(inner, is_wanted)?;
                self.eventually(*range, self.waits[*clock], inner, is_wanted)
            }
            Tree::Unary(Unary::Abort { leaf, accepts, .. }, inner) => {
                let (condition, inner) = (self.abort(*leaf), self.property(inner, is_wanted)?);
                Ok(match accepts {
                    true => self.terms.prop(Property::Accept(condition, inner)),
                    false => self.terms.reject(condition, inner),
                })
            }
            Tree::If(condition, then, otherwise) => {
                let ([taken, untaken], then) = (self.branches(*condition), self.property(then, is_wanted)?);
                let then = self.terms.prop(Property::Implies(taken, then));
                let Some(otherwise) = otherwise else { return Ok(then) };
                let otherwise = Property::Implies(untaken, self.property(otherwise, is_wanted)?);
                let otherwise = self.terms.prop(otherwise);
                Ok(self.terms.and(then, otherwise))
            }
            Tree::Binary(op, a, b) => self.binary(*op, a, b, is_wanted),
            _ => unreachable!("all else is a sequence"),
        }
    }

    fn binary(&mut self, op: Binary, a: &Tree, b: &Tree, is_wanted: bool) -> Result<Prop> {
        if let Binary::Suffix { is_next } | Binary::FollowedBy { is_next } = op {
            let (first, then) = (self.antecedent(a, is_next, b)?, self.property(b, is_wanted)?);
            return match op {
                Binary::Suffix { .. } => {
                    let first = if is_wanted { first } else { self.shortened(first)? };
                    Ok(self.terms.prop(Property::Implies(first, then)))
                }
                _ => {
                    let first = if is_wanted { self.shortened(first)? } else { first };
                    Ok(self.followed_by(first, then))
                }
            };
        } else if let Binary::Iff = op {
            let forth = self.binary(Binary::Implies, a, b, is_wanted)?;
            let back = self.binary(Binary::Implies, b, a, is_wanted)?;
            return Ok(self.terms.and(forth, back));
        }
        let p = match op {
            Binary::Implies => self.negation(a, is_wanted)?,
            _ => self.property(a, is_wanted)?,
        };
        let q = self.property(b, is_wanted)?;
        let both = self.terms.and(p, q);
        match op {
            Binary::And => Ok(both),
            Binary::Until { is_strong, overlaps, clock } => {
                let (tick, end) = (self.waits[clock], if overlaps { both } else { q });
                if is_strong {
                    self.strong_until(tick, p, end, is_wanted)
                } else {
                    self.until(tick, p, Some(end), is_wanted)
                }
            }
            _ => Ok(self.terms.or(p, q)),
        }
    }

    fn holds(&mut self, tree: &Tree, must_end: bool) -> Result<Prop> {
        let seq = self.sequence(tree)?;
        if self.terms.may_be_empty(seq) {
            return malformed("a sequence that may be empty cannot be a property");
        }
        let seq = if must_end { self.shortened(seq)? } else { seq };
        Ok(self.terms.prop(Property::Holds(seq)))
    }

    /// One cycle in which the condition of an `if` holds, and one in which it does not.
    pub fn branches(&mut self, leaf: usize) -> [Seq; 2] {
        let (tick, condition) = self.sample(leaf);
        [condition, self.terms.model.not(condition)].map(|condition| self.terms.sampled(tick, condition))
    }

    /// The bit that is 1 in the cycles in which an abort acts.
    pub fn abort(&mut self, leaf: usize) -> NodeId {
        let (condition, clock) = (self.setting.leaves[leaf], self.spec.leaves[leaf].clock);
        clock.map_or(condition, |clock| self.terms.model.and(self.waits[clock], condition))
    }

    /// The antecedent as a sequence that ends in the cycle in which the consequent `then` starts.
    pub fn antecedent(&mut self, tree: &Tree, is_next: bool, then: &Tree) -> Result<Seq> {
        let ticks = Vec::from_iter(self.spec.first_clocks(then).into_iter().map(|clock| self.waits[clock]));
        let step = match ticks[..] {
            _ if !is_next => Terms::EMPTY,
            [tick, ..] if ticks.iter().all(|&other| other == tick) => self.terms.gap(tick, 1, Some(1)),
            _ => self.terms.any(),
        };
        let parts = [self.sequence(tree)?, step];
        Ok(self.terms.concat(&parts))
    }

    pub fn negation(&mut self, tree: &Tree, is_wanted: bool) -> Result<Prop> {
        self.property(tree, !is_wanted).map(|inner| self.terms.not(inner))
    }

    pub fn followed_by(&mut self, first: Seq, then: Prop) -> Prop {
        let missed = self.terms.not(then);
        let never = self.terms.prop(Property::Implies(first, missed));
        self.terms.not(never)
    }

    fn always(&mut self, range: Range, tick: NodeId, inner: Prop, is_wanted: bool) -> Result<Prop> {
        let (min, max) = self.range(range)?;
        let (cycles, inner) = match max {
            Some(max) => (self.terms.gap(tick, min + 1, Some(max + 1)), inner),
            None => (self.terms.gap(tick, min + 1, Some(min + 1)), self.until(tick, inner, None, is_wanted)?),
        };
        Ok(self.terms.prop(Property::Implies(cycles, inner)))
    }

    /// Lowers a weak `until`. Negated, it asks for something to happen some day, and so needs the bound.
    fn until(&mut self, tick: NodeId, p: Prop, end: Option<Prop>, is_wanted: bool) -> Result<Prop> {
        let until = match tick == self.terms.model.boolean(true) {
            true => Property::Until(p, end),
            false => {
                let now = self.terms.seq(Sequence::Cycle(tick));
                let end = end.map(|end| self.followed_by(now, end));
                Property::Until(self.terms.prop(Property::Implies(now, p)), end)
            }
        };
        let until = self.terms.prop(until);
        let Some(window) = self.window(tick, !is_wanted, 1)? else { return Ok(until) };
        let throughout = self.terms.prop(Property::Implies(window, p));
        Ok(if end.is_some() { self.terms.or(until, throughout) } else { throughout })
    }

    pub fn eventually(&mut self, range: Range, tick: NodeId, inner: Prop, is_wanted: bool) -> Result<Prop> {
        let missed = self.terms.not(inner);
        self.always(range, tick, missed, !is_wanted).map(|never| self.terms.not(never))
    }

    pub fn strong_until(&mut self, tick: NodeId, p: Prop, end: Prop, is_wanted: bool) -> Result<Prop> {
        let (broken, waits) = (self.terms.not(p), self.terms.not(end));
        let fails = self.terms.and(broken, waits);
        self.until(tick, waits, Some(fails), !is_wanted).map(|dual| self.terms.not(dual))
    }

    /// Limits a sequence that must match to the bound, if it could otherwise take for ever.
    fn shortened(&mut self, seq: Seq) -> Result<Seq> {
        let (facts, ticks) = (self.terms.facts(seq), self.terms.ticks(seq));
        let tick = ticks.first().copied().unwrap_or(self.waits[0]);
        match self.window(tick, facts.is_endless, facts.shortest.max(1))? {
            None => Ok(seq),
            Some(_) if ticks.len() > 1 => unsupported("a bound on a sequence with several clocks"),
            Some(window) => Ok(self.terms.seq(Sequence::Intersect(window, seq))),
        }
    }

    /// The ticks that the bound allows for what takes at least so many, if a bound is needed. A finite
    /// trace can always meet a cover.
    fn window(&mut self, tick: NodeId, is_live: bool, least: u32) -> Result<Option<Seq>> {
        if !is_live || self.setting.directive == Directive::Cover {
            return Ok(None);
        }
        self.is_bounded = true;
        let bound = self.setting.bound.ok_or(Obstacle::Liveness)?;
        if bound as usize >= MAX_STATES {
            return unsupported(format!("a bound on liveness of {MAX_STATES} cycles or more"));
        }
        Ok(Some(self.terms.gap(tick, 1, Some(bound.saturating_add(least)))))
    }

    pub fn visit(&mut self) -> Result<()> {
        self.visits += 1;
        if self.visits > MAX_VISITS {
            return unsupported("it has too many `iff`s inside each other");
        }
        Ok(())
    }
}
