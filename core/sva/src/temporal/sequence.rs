//! A tree of a sequence to terms, by the derived forms of IEEE 1800, F.3.4.

use cairn_model::NodeId;

use super::lower::Lowering;
use super::term::{Seq, Sequence, Terms};
use super::tree::{Binary, Count, Range, Tree, Unary};
use super::{MAX_STATES, Purpose, Result, malformed, unsupported};

impl Lowering<'_, '_> {
    pub fn sequence(&mut self, tree: &Tree) -> Result<Seq> {
        self.visit()?;
        let sequence = match tree {
            _ if !tree.is_sequence() => return malformed("a property stands where a sequence must"),
            Tree::Condition(leaf) => Sequence::Cycle(self.setting.leaves[*leaf]),
            Tree::Unary(Unary::Repeat(range), inner) => {
                let (min, max) = self.range(*range)?;
                Sequence::Repeat(self.sequence(inner)?, min, max)
            }
            Tree::Unary(op @ (Unary::Goto(range) | Unary::Scatter(range)), inner) => {
                // Counted from each cycle in which it holds, the wait for the next is one state.
                let ((min, max), condition) = (self.range(*range)?, self.condition(inner)?);
                let missed = self.terms.model.not(condition);
                let (wait, hit) = (self.run_of(missed), self.cycle(condition));
                let once = self.terms.concat(&[hit, wait]);
                if let Unary::Scatter(_) = op {
                    Sequence::Concat(wait, self.terms.seq(Sequence::Repeat(once, min, max)))
                } else if max == Some(0) {
                    Sequence::Empty
                } else {
                    let earlier = Sequence::Repeat(once, min.saturating_sub(1), max.map(|max| max - 1));
                    let (earlier, none) =
                        (self.terms.seq(earlier), if min == 0 { Terms::EMPTY } else { Terms::NEVER });
                    Sequence::Either(vec![none, self.terms.concat(&[wait, earlier, hit])])
                }
            }
            Tree::Unary(Unary::Assign(leaves), inner) => {
                let inner = self.sequence(inner)?;
                if self.terms.may_be_empty(inner) {
                    return malformed("a sequence that may be empty cannot assign");
                }
                return Ok(leaves.iter().fold(inner, |inner, &leaf| {
                    let Purpose::Value(variable) = self.spec.leaves[leaf].purpose else {
                        unreachable!("a value")
                    };
                    self.terms.seq(Sequence::Assign(inner, variable, self.setting.leaves[leaf]))
                }));
            }
            Tree::Unary(_, inner) => Sequence::FirstMatch(self.sequence(inner)?),
            Tree::Binary(Binary::Throughout, a, b) => {
                let condition = self.condition(a)?;
                Sequence::Intersect(self.run_of(condition), self.sequence(b)?)
            }
            Tree::Binary(Binary::Delay(range), a, b) if let Tree::True = **a => {
                let (min, max) = self.range(*range)?;
                Sequence::Concat(self.terms.gap(min, max), self.sequence(b)?)
            }
            Tree::Binary(op, a, b) => match (op, self.sequence(a)?, self.sequence(b)?) {
                (Binary::Delay(range), a, b) => return self.delay(a, *range, b),
                (Binary::Declare, a, b) => {
                    let empty = if self.terms.may_be_empty(b) { Terms::EMPTY } else { Terms::NEVER };
                    Sequence::Either(vec![self.terms.seq(Sequence::Fuse(a, b)), empty])
                }
                (Binary::And, a, b) => Sequence::And(a, b),
                (Binary::Or, a, b) => match (self.terms.sequence(a), self.terms.sequence(b)) {
                    (&Sequence::Cycle(a), &Sequence::Cycle(b)) => Sequence::Cycle(self.terms.model.or(a, b)),
                    _ => Sequence::Either(vec![a, b]),
                },
                (Binary::Within, a, b) => {
                    let gap = self.terms.gap(0, None);
                    Sequence::Intersect(self.terms.concat(&[gap, a, gap]), b)
                }
                (_, a, b) => Sequence::Intersect(a, b),
            },
            _ => return Ok(self.terms.any()),
        };
        Ok(self.terms.seq(sequence))
    }

    fn delay(&mut self, a: Seq, range: Range, b: Seq) -> Result<Seq> {
        let (min, max) = self.range(range)?;
        // Where it can, this form has `a` only once, so a row of them is no more work than its length.
        if min == 0 && !self.terms.may_be_empty(a) && !self.terms.may_be_empty(b) {
            let parts = [self.terms.gap(0, max), b];
            let rest = self.terms.concat(&parts);
            return Ok(self.terms.seq(Sequence::Fuse(a, rest)));
        }
        let fused = if min == 0 { self.terms.seq(Sequence::Fuse(a, b)) } else { Terms::NEVER };
        let gap = self.terms.gap(min.saturating_sub(1), max.map(|max| max.saturating_sub(1)));
        let later = if max == Some(0) { Terms::NEVER } else { self.terms.concat(&[a, gap, b]) };
        Ok(self.terms.seq(Sequence::Either(vec![fused, later])))
    }

    fn condition(&self, tree: &Tree) -> Result<NodeId> {
        match tree {
            Tree::Condition(leaf) => Ok(self.setting.leaves[*leaf]),
            _ => malformed("`[->]`, `[=]` and `throughout` need an expression on their left"),
        }
    }

    pub fn cycle(&mut self, condition: NodeId) -> Seq {
        self.terms.seq(Sequence::Cycle(condition))
    }

    fn run_of(&mut self, condition: NodeId) -> Seq {
        let cycle = self.cycle(condition);
        self.terms.seq(Sequence::Repeat(cycle, 0, None))
    }

    pub fn range(&self, Range { min, max }: Range) -> Result<(u32, Option<u32>)> {
        let number = |count| {
            let value = match count {
                Count::Fixed(number) => Some(number.into()),
                Count::Leaf(leaf) => match self.terms.model.as_const(self.setting.leaves[leaf]) {
                    Some(value) => value.to_u64(),
                    None => return malformed("a delay or a count must be constant"),
                },
            };
            match value {
                Some(value) if value < MAX_STATES as u64 => Ok(value as u32),
                _ => unsupported(format!("a delay or a count that is negative, or {MAX_STATES} or more")),
            }
        };
        match (number(min)?, max.map(number).transpose()?) {
            (min, Some(max)) if max < min => {
                malformed(format!("the range {min}:{max} is the wrong way round"))
            }
            range => Ok(range),
        }
    }
}
