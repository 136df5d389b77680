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
            Tree::Condition(leaf) => {
                let (tick, condition) = self.sample(*leaf);
                return Ok(self.terms.sampled(tick, condition));
            }
            Tree::Tick(clock) => return Ok(self.terms.gap(self.waits[*clock], 1, Some(1))),
            Tree::Unary(Unary::Repeat(range), inner) => {
                let (min, max) = self.range(*range)?;
                Sequence::Repeat(self.sequence(inner)?, min, max)
            }
            Tree::Unary(op @ (Unary::Goto(range) | Unary::Scatter(range)), inner) => {
                // Counted from each cycle in which it holds, the wait for the next is one state.
                let ((min, max), (tick, condition)) = (self.range(*range)?, self.condition(inner)?);
                let missed = self.terms.model.not(condition);
                let (wait, hit) = (self.run_of(tick, missed), self.terms.sampled(tick, condition));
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
            Tree::Binary(Binary::Throughout | Binary::Within | Binary::Intersect, ..)
                if !self.has_one_clock(tree) =>
            {
                return malformed("`intersect`, `within` and `throughout` need one clock on both sides");
            }
            Tree::Binary(Binary::Throughout, a, b) => {
                let (tick, condition) = self.condition(a)?;
                Sequence::Intersect(self.run_of(tick, condition), self.sequence(b)?)
            }
            Tree::Binary(Binary::Delay(range), a, b) => return self.delay(a, *range, b),
            Tree::Binary(op, a, b) => match (op, self.sequence(a)?, self.sequence(b)?) {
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
                    let gap = self.terms.gap(self.waits[self.spec.first_clock(tree)], 0, None);
                    Sequence::Intersect(self.terms.concat(&[gap, a, gap]), b)
                }
                (_, a, b) => Sequence::Intersect(a, b),
            },
            _ => return Ok(self.terms.any()),
        };
        Ok(self.terms.seq(sequence))
    }

    fn has_one_clock(&self, tree: &Tree) -> bool {
        let tick = self.waits[self.spec.first_clock(tree)];
        self.waits.iter().all(|&other| other == tick)
            || self.spec.all_clocks(tree, &|it| self.waits[it] == tick)
    }

    fn delay(&mut self, first: &Tree, range: Range, second: &Tree) -> Result<Seq> {
        let (a, b, (min, max)) = (self.sequence(first)?, self.sequence(second)?, self.range(range)?);
        let tick = self.waits[self.spec.last_clock(first)];
        let changes_clock = self.spec.first_clocks(second).iter().any(|&clock| self.waits[clock] != tick);
        if changes_clock && (min > 1 || max != Some(min)) {
            return malformed("only `##0` and `##1` may join sequences with different clocks");
        } else if matches!(first, Tree::Tick(_)) && !changes_clock {
            let gap = self.terms.gap(tick, min, max);
            return Ok(self.terms.seq(Sequence::Concat(gap, b)));
        }
        // Where it can, this form has `a` only once, so a row of them is no more work than its length.
        if min == 0 && !self.terms.may_be_empty(a) && !self.terms.may_be_empty(b) {
            let parts = [self.terms.gap(tick, 0, max), b];
            let rest = self.terms.concat(&parts);
            return Ok(self.terms.seq(Sequence::Fuse(a, rest)));
        }
        let fused = if min == 0 { self.terms.seq(Sequence::Fuse(a, b)) } else { Terms::NEVER };
        let gap = self.terms.gap(tick, min.saturating_sub(1), max.map(|max| max.saturating_sub(1)));
        let later = if max == Some(0) { Terms::NEVER } else { self.terms.concat(&[a, gap, b]) };
        Ok(self.terms.seq(Sequence::Either(vec![fused, later])))
    }

    /// The tick that a condition waits for, and its value.
    pub fn sample(&self, leaf: usize) -> (NodeId, NodeId) {
        (self.waits[self.spec.clock_of(leaf)], self.setting.leaves[leaf])
    }

    fn condition(&self, tree: &Tree) -> Result<(NodeId, NodeId)> {
        match tree {
            Tree::Condition(leaf) => Ok(self.sample(*leaf)),
            _ => malformed("`[->]`, `[=]` and `throughout` need an expression on their left"),
        }
    }

    fn run_of(&mut self, tick: NodeId, condition: NodeId) -> Seq {
        let cycle = self.terms.sampled(tick, condition);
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
