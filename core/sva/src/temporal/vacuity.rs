//! When an attempt is more than vacuous (IEEE 1800, 16.14.8). A cover counts no other.

use cairn_model::NodeId;

use super::Result;
use super::lower::Lowering;
use super::term::{Prop, Property};
use super::tree::{Binary, Range, Tree, Unary};

impl Lowering<'_, '_> {
    /// A property that is met once the attempt has asked for something.
    pub fn nonvacuous(&mut self, tree: &Tree) -> Result<Prop> {
        self.visit()?;
        match tree {
            _ if tree.is_sequence() || matches!(tree, Tree::Unary(Unary::Weak | Unary::Strong, _)) => {
                let any = self.terms.any();
                Ok(self.terms.prop(Property::Holds(any)))
            }
            Tree::Unary(Unary::Always(range, clock), inner) => {
                let (holds, asks) = (self.property(inner, true)?, self.nonvacuous(inner)?);
                self.reaches(holds, *range, self.waits[*clock], asks)
            }
            Tree::Unary(Unary::Eventually(range, clock), inner) => {
                let (missed, asks) = (self.negation(inner, true)?, self.nonvacuous(inner)?);
                self.reaches(missed, *range, self.waits[*clock], asks)
            }
            // The operand must be decided, one way or the other, before the abort.
            Tree::Unary(Unary::Abort { leaf, .. }, inner) => {
                let (holds, asks) = (self.property(inner, true)?, self.nonvacuous(inner)?);
                let (missed, condition) = (self.terms.not(holds), self.abort(*leaf));
                let is_decided = self.terms.or(holds, missed);
                let counts = self.terms.and(is_decided, asks);
                Ok(self.terms.reject(condition, counts))
            }
            Tree::Unary(_, inner) => self.nonvacuous(inner),
            Tree::If(condition, then, otherwise) => {
                let ([taken, untaken], then) = (self.branches(*condition), self.nonvacuous(then)?);
                let then = self.followed_by(taken, then);
                let Some(otherwise) = otherwise else { return Ok(then) };
                let otherwise = self.nonvacuous(otherwise)?;
                let otherwise = self.followed_by(untaken, otherwise);
                Ok(self.terms.or(then, otherwise))
            }
            Tree::Binary(Binary::Suffix { is_next } | Binary::FollowedBy { is_next }, first, then) => {
                let (first, then) = (self.antecedent(first, *is_next, then)?, self.nonvacuous(then)?);
                Ok(self.followed_by(first, then))
            }
            Tree::Binary(op, a, b) => self.nonvacuous_pair(*op, a, b),
            Tree::True | Tree::Tick(_) | Tree::Condition(_) => unreachable!("it is a sequence"),
        }
    }

    fn nonvacuous_pair(&mut self, op: Binary, a: &Tree, b: &Tree) -> Result<Prop> {
        let (first, second) = (self.nonvacuous(a)?, self.nonvacuous(b)?);
        let either = self.terms.or(first, second);
        match op {
            Binary::Implies => {
                let (premise, both) = (self.property(a, true)?, self.terms.and(first, second));
                Ok(self.terms.and(premise, both))
            }
            Binary::Until { overlaps, clock, .. } => {
                let (holds, waits) = (self.property(a, true)?, self.negation(b, true)?);
                let goes_on = self.terms.and(holds, waits);
                self.strong_until(self.waits[clock], goes_on, if overlaps { first } else { either }, true)
            }
            _ => Ok(either),
        }
    }

    /// The property that `goal` holds in some cycle of the range, and `way` in each cycle of the range before that.
    fn reaches(&mut self, way: Prop, range: Range, tick: NodeId, goal: Prop) -> Result<Prop> {
        let onwards = self.strong_until(tick, way, goal, true)?;
        let onwards = self.eventually(Range::exactly(range.min), tick, onwards, true)?;
        let in_time = self.eventually(range, tick, goal, true)?;
        Ok(self.terms.and(onwards, in_time))
    }
}
