//! A tree of a property to terms, by the derived forms of IEEE 1800, F.3.4. This is also where liveness shows.

use super::term::{Prop, Property, Seq, Sequence, Terms};
use super::tree::{Binary, Range, Tree, Unary};
use super::{Directive, MAX_STATES, Obstacle, Result, Setting, Spec, malformed, unsupported};

/// The most visits to the tree's nodes. `iff` has each operand twice, so a short text can be much work.
const MAX_VISITS: usize = 100_000;

/// The property whose failure is the monitor's hit, and whether the bound was needed.
pub fn lower(terms: &mut Terms, spec: &Spec, setting: &Setting) -> Result<(Prop, bool)> {
    let mut lowering = Lowering { terms, spec, setting, is_bounded: false, visits: 0 };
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

pub struct Lowering<'l, 'm> {
    pub terms: &'l mut Terms<'m>,
    pub spec: &'l Spec<'l>,
    pub setting: &'l Setting,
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
            Tree::Unary(Unary::Always(range), inner) => {
                let inner = self.property(inner, is_wanted)?;
                self.always(*range, inner, is_wanted)
            }
            Tree::Unary(Unary::Eventually(range), inner) => {
                let inner = self.property(inner, is_wanted)?;
                self.eventually(*range, inner, is_wanted)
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
            let (first, then) = (self.antecedent(a, is_next)?, self.property(b, is_wanted)?);
            return match op {
                Binary::Suffix { .. } => self.suffix(first, then, is_wanted),
                _ => self.followed_by(first, then, is_wanted),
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
            Binary::Until { is_strong, overlaps } => {
                let end = if overlaps { both } else { q };
                if is_strong {
                    self.strong_until(p, end, is_wanted)
                } else {
                    self.until(p, Some(end), is_wanted)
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
        let condition = self.setting.leaves[leaf];
        [condition, self.terms.model.not(condition)].map(|condition| self.cycle(condition))
    }

    /// The antecedent as a sequence that ends in the cycle in which the consequent starts.
    pub fn antecedent(&mut self, tree: &Tree, is_next: bool) -> Result<Seq> {
        let parts = [self.sequence(tree)?, if is_next { self.terms.any() } else { Terms::EMPTY }];
        Ok(self.terms.concat(&parts))
    }

    pub fn negation(&mut self, tree: &Tree, is_wanted: bool) -> Result<Prop> {
        self.property(tree, !is_wanted).map(|inner| self.terms.not(inner))
    }

    fn suffix(&mut self, first: Seq, then: Prop, is_wanted: bool) -> Result<Prop> {
        let first = if is_wanted { first } else { self.shortened(first)? };
        Ok(self.terms.prop(Property::Implies(first, then)))
    }

    pub fn followed_by(&mut self, first: Seq, then: Prop, is_wanted: bool) -> Result<Prop> {
        let first = if is_wanted { self.shortened(first)? } else { first };
        let missed = self.terms.not(then);
        let never = self.terms.prop(Property::Implies(first, missed));
        Ok(self.terms.not(never))
    }

    fn always(&mut self, range: Range, inner: Prop, is_wanted: bool) -> Result<Prop> {
        let (min, max) = self.range(range)?;
        let (cycles, inner) = match max {
            Some(max) => (self.terms.gap(min + 1, Some(max + 1)), inner),
            None => (self.terms.gap(min + 1, Some(min + 1)), self.until(inner, None, is_wanted)?),
        };
        Ok(self.terms.prop(Property::Implies(cycles, inner)))
    }

    /// Lowers a weak `until`. Negated, it asks for something to happen some day, and so needs the bound.
    fn until(&mut self, p: Prop, end: Option<Prop>, is_wanted: bool) -> Result<Prop> {
        let until = self.terms.prop(Property::Until(p, end));
        let Some(window) = self.window(!is_wanted, 1)? else { return Ok(until) };
        let throughout = self.terms.prop(Property::Implies(window, p));
        Ok(if end.is_some() { self.terms.or(until, throughout) } else { throughout })
    }

    pub fn eventually(&mut self, range: Range, inner: Prop, is_wanted: bool) -> Result<Prop> {
        let missed = self.terms.not(inner);
        self.always(range, missed, !is_wanted).map(|never| self.terms.not(never))
    }

    pub fn strong_until(&mut self, p: Prop, end: Prop, is_wanted: bool) -> Result<Prop> {
        let (broken, waits) = (self.terms.not(p), self.terms.not(end));
        let fails = self.terms.and(broken, waits);
        self.until(waits, Some(fails), !is_wanted).map(|dual| self.terms.not(dual))
    }

    /// Limits a sequence that must match to the bound, if it could otherwise take for ever.
    fn shortened(&mut self, seq: Seq) -> Result<Seq> {
        let facts = self.terms.facts(seq);
        let window = self.window(facts.is_endless, facts.shortest.max(1))?;
        Ok(window.map_or(seq, |window| self.terms.seq(Sequence::Intersect(window, seq))))
    }

    /// The cycles that the bound allows for what takes at least so many, if a bound is needed. A finite
    /// trace can always meet a cover.
    fn window(&mut self, is_live: bool, least: u32) -> Result<Option<Seq>> {
        if !is_live || self.setting.directive == Directive::Cover {
            return Ok(None);
        }
        self.is_bounded = true;
        let bound = self.setting.bound.ok_or(Obstacle::Liveness)?;
        if bound as usize >= MAX_STATES {
            return unsupported(format!("a bound on liveness of {MAX_STATES} cycles or more"));
        }
        Ok(Some(self.terms.gap(1, Some(bound.saturating_add(least)))))
    }

    pub fn visit(&mut self) -> Result<()> {
        self.visits += 1;
        if self.visits > MAX_VISITS {
            return unsupported("it has too many `iff`s inside each other");
        }
        Ok(())
    }
}
