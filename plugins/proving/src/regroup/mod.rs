//! Regroups the sums in a term, so that its next value shares its wide adders with its present one.
//!
//! A SAT solver needs tens of thousands of conflicts to see that `(a + 1) - (b + 1)` is `a - b`. Here each sum is split
//! into the cases of the design's choices. In each, the words are added up first and in one order, and the steps last.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::semantics::{mask, signed};
use cairn_model::{BinaryOp, Model, NodeId, Op, Sort, Substitution, cone};
use rustc_hash::FxHashMap;

use crate::sum::Sum;

/// A sum with more cases or words than this, or a part of it that lies deeper, is taken as it is.
const MOST_CASES: usize = 16;
const MOST_WORDS: usize = 12;
const DEEPEST: usize = 40;
/// The widest value that is a step, and not a word.
const STEP: u32 = 2;

/// A node that reads no input, with nodes that have its value in this cycle and in the next.
pub struct Term {
    pub node: NodeId,
    pub now: NodeId,
    pub next: NodeId,
}

/// While `when` is 1, a value is the sum of `rest` and of some words, each times its factor.
#[derive(Clone)]
struct Case {
    when: NodeId,
    /// Conditions that `when` implies, with their values. They show which cases cannot come together.
    choices: BTreeMap<NodeId, bool>,
    words: BTreeMap<NodeId, u64>,
    rest: NodeId,
}

/// Exactly one of them applies at any time.
type Cases = Rc<[Case]>;

struct Regrouper<'r> {
    model: &'r mut Model,
    /// By node and width.
    known: FxHashMap<(NodeId, u32), Cases>,
}

/// Nodes before the `first_guess` are the design's, whose present values must stay the same gates.
pub fn terms(model: &mut Model, nodes: &[NodeId], first_guess: usize) -> Vec<Term> {
    let mut plain = Substitution::from_iter(model.states().iter().map(|it| (it.node, it.next)));
    let (mut now, mut next) = (Substitution::default(), plain.clone());
    let mut sums = cone::combinational(model, nodes.iter().copied());
    let guessed = sums.iter().filter(|it| it.index() >= first_guess).flat_map(|&it| model.op(it).operands());
    let wanted = BTreeSet::from_iter(guessed.chain(nodes.iter().copied()));
    sums.retain(|it| wanted.contains(it));
    let mut regrouper = Regrouper { model, known: FxHashMap::default() };
    for node in sums {
        if !regrouper.is_sum(node) {
            continue;
        }
        let later = plain.apply(regrouper.model, node);
        if regrouper.gains(node, later) {
            next.insert(node, regrouper.regrouped(later));
            if node.index() >= first_guess {
                now.insert(node, regrouper.regrouped(node));
            }
        }
    }
    let term = |&node: &NodeId| Term { node, now: now.apply(model, node), next: next.apply(model, node) };
    nodes.iter().map(term).collect()
}

impl Regrouper<'_> {
    /// Whether a node is a sum, or an equation with one.
    fn is_sum(&self, node: NodeId) -> bool {
        let adds = |it: NodeId| matches!(self.model.op(it), Op::Binary(BinaryOp::Add | BinaryOp::Sub, ..));
        adds(node) || matches!(*self.model.op(node), Op::Binary(BinaryOp::Eq, a, b) if adds(a) || adds(b))
    }

    /// Whether a sum has several words, which only take steps or are loaded from registers. Where a word grows by
    /// other words, the design's own adders serve better.
    fn gains(&mut self, now: NodeId, next: NodeId) -> bool {
        let (Some((now, _)), Some((next, _))) = (self.of_root(now), self.of_root(next)) else { return false };
        let most = now.iter().map(|it| it.words.len()).max().unwrap_or(0);
        let is_plain = |word: &NodeId| {
            self.model.as_state(*word).is_some() || now.iter().any(|it| it.words.contains_key(word))
        };
        most > 1 && next.iter().all(|it| it.words.len() <= most && it.words.keys().all(is_plain))
    }

    /// The cases of a word, or of the difference between the sides of an equation, and their width.
    fn of_root(&mut self, node: NodeId) -> Option<(Cases, u32)> {
        let value = match *self.model.op(node) {
            Op::Binary(BinaryOp::Eq, a, b) if !self.model.sort(a).is_array() => {
                self.model.binary(BinaryOp::Sub, a, b)
            }
            _ => node,
        };
        let Sort::Bv(width @ 3..=64) = self.model.sort(value) else { return None };
        Some((self.cases(value, width, DEEPEST), width))
    }

    fn regrouped(&mut self, node: NodeId) -> NodeId {
        let Some((cases, width)) = self.of_root(node) else { return node };
        let mut result = None;
        for case in cases.iter() {
            let own =
                if self.model.width(node) == 1 { self.is_zero(case, width) } else { self.sum(case, width) };
            result = Some(result.map_or(own, |others| self.model.ite(case.when, own, others)));
        }
        result.expect("one case applies")
    }

    fn sum(&mut self, case: &Case, width: u32) -> NodeId {
        let words = self.words(&case.words, width);
        self.model.binary(BinaryOp::Add, words, case.rest)
    }

    fn is_zero(&mut self, case: &Case, width: u32) -> NodeId {
        let is_turned = case.words.values().next().is_some_and(|&it| signed(it, width) < 0);
        let case = if is_turned { self.times(case, u64::MAX, width) } else { case.clone() };
        let (words, rest) = (self.words(&case.words, width), self.model.negate(case.rest));
        self.model.equal(words, rest)
    }

    fn words(&mut self, words: &BTreeMap<NodeId, u64>, width: u32) -> NodeId {
        let terms = words.iter().map(|(&word, &factor)| (word, signed(factor, width))).collect();
        let [positive, negative] = Sum { terms, constant: 0 }.sides(self.model, width);
        self.model.binary(BinaryOp::Sub, positive, negative)
    }

    /// A node's value, cut or filled with zeros to this width.
    fn cases(&mut self, node: NodeId, width: u32, depth: usize) -> Cases {
        if let Some(cases) = self.known.get(&(node, width)) {
            return cases.clone();
        }
        let cases = depth.checked_sub(1).and_then(|depth| self.split(node, width, depth));
        let is_small =
            |all: &Vec<Case>| all.len() <= MOST_CASES && all.iter().all(|it| it.words.len() <= MOST_WORDS);
        let cases = cases.map(|it| self.merged(it)).filter(is_small);
        let cases = Cases::from(cases.unwrap_or_else(|| vec![self.whole(node, width)]));
        self.known.insert((node, width), cases.clone());
        cases
    }

    fn whole(&mut self, node: NodeId, width: u32) -> Case {
        let (words, rest) = match self.model.width(node) <= STEP || self.model.as_const(node).is_some() {
            true => (BTreeMap::new(), self.model.resize(node, width, false)),
            false => ([(node, 1)].into(), self.model.number(width, 0)),
        };
        Case { when: self.model.boolean(true), choices: BTreeMap::new(), words, rest }
    }

    fn split(&mut self, node: NodeId, width: u32, depth: usize) -> Option<Vec<Case>> {
        let own = self.model.width(node);
        Some(match *self.model.op(node) {
            _ if own <= STEP => return None,
            Op::Ite(condition, then, otherwise) => {
                let mut all = Vec::new();
                for (value, branch) in [(true, then), (false, otherwise)] {
                    let when = if value { condition } else { self.model.not(condition) };
                    let (choices, rest) = ([(condition, value)].into(), self.model.number(width, 0));
                    let chosen = Case { when, choices, words: BTreeMap::new(), rest };
                    all.extend(
                        self.cases(branch, width, depth)
                            .iter()
                            .filter_map(|it| self.plus(it, &chosen, width)),
                    );
                }
                all
            }
            Op::Extend { arg, signed: false, .. } => self.cases(arg, width, depth).to_vec(),
            _ if own < width => {
                self.cases(node, own, depth).iter().map(|it| self.widened(it, own, width)).collect()
            }
            Op::Slice { arg, low: 0, .. } => self.cases(arg, width, depth).to_vec(),
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => {
                let (ours, theirs, mut all) =
                    (self.cases(a, width, depth), self.cases(b, width, depth), Vec::new());
                for other in theirs.iter() {
                    let other =
                        if op == BinaryOp::Sub { self.times(other, u64::MAX, width) } else { other.clone() };
                    all.extend(ours.iter().filter_map(|one| self.plus(one, &other, width)));
                }
                all
            }
            Op::Binary(BinaryOp::Mul, a, b) => {
                let (word, factor) = if self.model.as_const(a).is_some() { (b, a) } else { (a, b) };
                let factor = self.model.as_const(factor)?.window(0);
                self.cases(word, width, depth).iter().map(|it| self.times(it, factor, width)).collect()
            }
            _ => return None,
        })
    }

    /// A case in more bits. A word and a step are the same there, less the carry that the narrow sum has lost.
    fn widened(&mut self, case: &Case, own: u32, width: u32) -> Case {
        let (sum, step) = (self.sum(case, own), self.model.resize(case.rest, width, false));
        match Vec::from_iter(&case.words)[..] {
            [] => Case { rest: step, ..case.clone() },
            [(&word, 1)] if self.model.width(word) <= own => {
                let carry = self.model.binary(BinaryOp::Ult, sum, case.rest);
                let [lost, none] = [1 << own, 0].map(|it| self.model.number(width, it));
                let lost = self.model.ite(carry, lost, none);
                Case { rest: self.model.binary(BinaryOp::Sub, step, lost), ..case.clone() }
            }
            _ => Case { when: case.when, choices: case.choices.clone(), ..self.whole(sum, width) },
        }
    }

    /// The sum while both cases apply, if they can.
    fn plus(&mut self, one: &Case, other: &Case, width: u32) -> Option<Case> {
        let (mut words, mut choices) = (one.words.clone(), one.choices.clone());
        if other.choices.iter().any(|(&condition, &value)| choices.insert(condition, value) == Some(!value)) {
            return None;
        }
        for (&word, &factor) in &other.words {
            let own = words.entry(word).or_default();
            *own = own.wrapping_add(factor) & mask(width);
        }
        words.retain(|_, factor| *factor != 0);
        let rest = self.model.binary(BinaryOp::Add, one.rest, other.rest);
        Some(Case { when: self.model.and(one.when, other.when), choices, words, rest })
    }

    fn times(&mut self, case: &Case, factor: u64, width: u32) -> Case {
        let words = case.words.iter().map(|(&word, own)| (word, own.wrapping_mul(factor) & mask(width)));
        let size = self.model.number(width, factor & mask(width));
        let rest = match factor {
            u64::MAX => self.model.negate(case.rest),
            _ => self.model.binary(BinaryOp::Mul, case.rest, size),
        };
        Case { words: words.filter(|it| it.1 != 0).collect(), rest, ..case.clone() }
    }

    /// One case for all that have the same words.
    fn merged(&mut self, cases: Vec<Case>) -> Vec<Case> {
        let (never, mut merged) = (self.model.boolean(false), Vec::<Case>::new());
        for case in cases.into_iter().filter(|it| it.when != never) {
            match merged.iter_mut().find(|it| it.words == case.words) {
                Some(like) => {
                    like.rest = self.model.ite(case.when, case.rest, like.rest);
                    like.when = self.model.or(case.when, like.when);
                    like.choices.retain(|condition, value| case.choices.get(condition) == Some(value));
                }
                None => merged.push(case),
            }
        }
        merged
    }
}

#[cfg(test)]
mod tests;
