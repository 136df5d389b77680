//! A tree of a sequence to terms, by the derived forms of IEEE 1800, F.3.4.

use cairn_model::NodeId;

use super::lower::Lowering;
use super::term::{Seq, Sequence, Terms};
use super::tree::{Binary, Count, Range, Tree, Unary};
use super::{MAX_STATES, Purpose, Result, malformed, unsupported};

impl Lowering<'_, '_> {
    /// Lowers a sequence. It recurses as deep as a row of operators is long, so its own frame is kept small.
    pub fn sequence(&mut self, tree: &Tree) -> Result<Seq> {
        self.visit()?;
        match tree {
            _ if !tree.is_sequence() => malformed("a property stands where a sequence must"),
            Tree::Binary(op, a, b) => {
                let operands = [self.sequence(a)?, self.sequence(b)?];
                self.pair(*op, [a, b], operands)
            }
            Tree::Unary(op, inner) => self.unary(op, inner),
            Tree::Condition(leaf) => {
                let (tick, condition) = self.sample(*leaf);
                Ok(self.terms.sampled(tick, condition))
            }
            Tree::Tick(clock) => Ok(self.terms.gap(self.waits[*clock], 1, Some(1))),
            _ => Ok(self.terms.any()),
        }
    }

    fn unary(&mut self, op: &Unary, inner: &Tree) -> Result<Seq> {
        let sequence = match op {
            Unary::Repeat(range) => {
                let (min, max) = self.range(*range)?;
                Sequence::Repeat(self.sequence(inner)?, min, max)
            }
            Unary::Goto(range) | Unary::Scatter(range) => self.occurrences(op, *range, inner)?,
            Unary::Assign(leaves) => {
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
            _ => Sequence::FirstMatch(self.sequence(inner)?),
        };
        Ok(self.terms.seq(sequence))
    }

    /// Lowers `[->]` or `[=]`. Counted from each cycle in which the condition holds, the wait for the next is one state.
    fn occurrences(&mut self, op: &Unary, range: Range, inner: &Tree) -> Result<Sequence> {
        let ((min, max), (tick, condition)) = (self.range(range)?, self.condition(inner)?);
        let missed = self.terms.model.not(condition);
        let (wait, hit) = (self.run_of(tick, missed), self.terms.sampled(tick, condition));
        let once = self.terms.concat(&[hit, wait]);
        Ok(if let Unary::Scatter(_) = op {
            Sequence::Concat(wait, self.terms.seq(Sequence::Repeat(once, min, max)))
        } else if max == Some(0) {
            Sequence::Empty
        } else {
            let earlier = Sequence::Repeat(once, min.saturating_sub(1), max.map(|max| max - 1));
            let (earlier, none) =
                (self.terms.seq(earlier), if min == 0 { Terms::EMPTY } else { Terms::NEVER });
            Sequence::Either(vec![none, self.terms.concat(&[wait, earlier, hit])])
        })
    }

    /// Joins two operands that are lowered already.
    #[inline(never)]
    fn pair(&mut self, op: Binary, trees: [&Tree; 2], [a, b]: [Seq; 2]) -> Result<Seq> {
        let sequence = match op {
            Binary::Delay(range) => return self.delay(range, trees, [a, b]),
            Binary::Declare => {
                let empty = if self.terms.may_be_empty(b) { Terms::EMPTY } else { Terms::NEVER };
                Sequence::Either(vec![self.terms.seq(Sequence::Fuse(a, b)), empty])
            }
            Binary::And => Sequence::And(a, b),
            Binary::Or => match (self.terms.sequence(a), self.terms.sequence(b)) {
                (&Sequence::Cycle(a), &Sequence::Cycle(b)) => Sequence::Cycle(self.terms.model.or(a, b)),
                _ => Sequence::Either(vec![a, b]),
            },
            Binary::Throughout => {
                let (tick, (_, condition)) = (self.only_tick(trees)?, self.condition(trees[0])?);
                Sequence::Intersect(self.run_of(tick, condition), b)
            }
            Binary::Within => {
                let tick = self.only_tick(trees)?;
                let gap = self.terms.gap(tick, 0, None);
                Sequence::Intersect(self.terms.concat(&[gap, a, gap]), b)
            }
            _ => self.only_tick(trees).map(|_| Sequence::Intersect(a, b))?,
        };
        Ok(self.terms.seq(sequence))
    }

    /// The tick that all conditions of two operands wait for.
    fn only_tick(&self, trees: [&Tree; 2]) -> Result<NodeId> {
        let tick = self.waits[self.spec.last_clock(trees[0])];
        match trees.iter().all(|tree| self.spec.all_clocks(tree, &|clock| self.waits[clock] == tick)) {
            true => Ok(tick),
            false => malformed("`intersect`, `within` and `throughout` need one clock on both sides"),
        }
    }

    fn delay(&mut self, range: Range, [first, second]: [&Tree; 2], [a, b]: [Seq; 2]) -> Result<Seq> {
        let (min, max) = self.range(range)?;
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
