//! Upper and lower bounds: of single numbers, and of sums and differences of two counters.

use std::cmp::Reverse;

use cairn_model::semantics::mask;
use cairn_model::{BinaryOp, NodeId, Op};

use super::{Guesser, Observed, has};
use crate::sample::is_light;
use crate::sum::Sum;

const NUMBERS: usize = 32;
/// How many of the design's constants are tried as the limit of a number.
const LIMITS: usize = 3;
/// For how many of the goal's limits the values below are tried too, and how many values.
const SLACK: (usize, u64) = (2, 7);
const PAIRED: usize = 12;
/// The widths of the counters that are paired, and the widest sum whose bits lemmas may speak of.
const NARROWEST: u32 = 4;
const WIDEST: u32 = 40;
const WIDEST_SPELT: u32 = 12;
const MOST_SPELT: usize = 4;
/// The factors of the two counters.
const FORMS: [(i64, i64); 4] = [(1, -1), (2, -1), (-2, 1), (1, 1)];
/// How far from zero, or from the overall bound, a bound under a flag may be.
const NEAR: i64 = 3;
const MOST_PAIR_BOUNDS: usize = 24;

impl Guesser<'_> {
    /// Bounds the counters, and the sums of them that the design computes.
    pub(super) async fn ranges(&mut self) {
        let (mut numbers, mut spelt) = (Vec::from_iter(self.counters.iter().take(NUMBERS).cloned()), 0);
        for node in self.vocabulary.nodes.clone() {
            if let Op::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) = *self.model.op(node)
                && [a, b].iter().all(|&it| self.model.as_state(it).is_some())
                && self.model.width(node) <= 64
                && spelt < MOST_SPELT
            {
                spelt += 1;
                self.terms.extend((self.model.width(node) <= WIDEST_SPELT).then_some(node));
                numbers.push(self.observe(node));
            }
        }
        self.slack();
        for Observed { node, values } in numbers {
            let width = self.model.width(node);
            let (least, most) =
                values.iter().fold((u64::MAX, 0), |(low, high), &it| (low.min(it), high.max(it)));
            let above = self.vocabulary.constants.range(most..).take(LIMITS);
            let limits =
                Vec::from_iter(above.flat_map(|&it| [it, it.saturating_sub(1).max(most)]).chain([most]));
            for limit in limits.into_iter().filter(|&it| it < mask(width)) {
                let limit = self.model.number(width, limit);
                self.conditions.push(self.model.binary(BinaryOp::Ult, limit, node));
            }
            if least > 0 && self.vocabulary.constants.contains(&least) {
                let least = self.model.number(width, least);
                self.conditions.push(self.model.binary(BinaryOp::Ult, node, least));
            }
            self.pace.spend(values.len()).await;
        }
    }

    /// Compares a counter with the values near a limit that the goal puts on it, for what is still on its way.
    fn slack(&mut self) {
        let model = &mut *self.model;
        let limit = |&flag: &NodeId| match *model.op(flag) {
            Op::Binary(BinaryOp::Ult, a, b) => match (model.as_const(a), model.as_const(b)) {
                (Some(limit), None) => Some((b, limit.to_u64()?)),
                (None, Some(limit)) => Some((a, limit.to_u64()?)),
                _ => None,
            },
            _ => None,
        };
        for (node, limit) in Vec::from_iter(
            self.vocabulary.of_goal.iter().filter_map(limit).take(SLACK.0).filter(|it| is_light(model, it.0)),
        ) {
            for near in limit.saturating_sub(SLACK.1).max(1)..limit {
                let near = model.number(model.width(node), near);
                self.conditions.push(model.binary(BinaryOp::Ult, node, near));
            }
        }
    }

    /// Bounds two counters by each other, where the samples come up to the bound at several points.
    pub(super) async fn inequalities(&mut self) {
        let is_fit = |it: &&Observed| (NARROWEST..=WIDEST).contains(&self.model.width(it.node));
        let counters = Vec::from_iter(self.counters.iter().filter(is_fit).take(PAIRED).cloned());
        let mut found = Vec::new();
        for (x, y) in counters.iter().flat_map(|x| counters.iter().map(move |y| (x, y))) {
            for (a, b) in FORMS.into_iter().filter(|&(a, b)| x.node != y.node && (a != b || x.node < y.node))
            {
                for (guard, bound) in self.bounds_of([(x, a), (y, b)]) {
                    let sum = Sum { terms: vec![(x.node, a), (y.node, b)], constant: -bound };
                    found.push((guard > 0, a.abs(), sum));
                }
                self.pace.spend(12 * x.values.len()).await;
            }
        }
        found.sort_by_key(|&(is_guarded, factor, _)| (is_guarded, factor));
        for (.., sum) in found.into_iter().take(MOST_PAIR_BOUNDS) {
            self.conditions.push(sum.is_positive(self.model));
        }
    }

    /// The bounds that are worth a guess, each with the number of a guard under which it holds.
    fn bounds_of(&self, [(x, a), (y, b)]: [(&Observed, i64); 2]) -> Vec<(usize, i64)> {
        let value = |sample: usize| a * x.values[sample] as i64 + b * y.values[sample] as i64;
        let mut order = Vec::from_iter((0..x.values.len()).map(|sample| (Reverse(value(sample)), sample)));
        order.sort_unstable();
        let mut bounds: Vec<(usize, i64)> = Vec::new();
        for (number, guard) in self.guards.iter().enumerate().filter(|it| !self.relating.contains(&it.0)) {
            let mut own = order.iter().filter(|it| has(guard, it.1)).peekable();
            let Some(&&(Reverse(bound), _)) = own.peek() else { continue };
            let is_tight = || x.takes(4, own.take_while(|it| it.0.0 >= bound - 1).map(|it| it.1));
            let is_likely = match bounds.first() {
                _ if bounds.iter().any(|it| it.1 == bound) => false,
                Some(&(0, overall)) => overall - bound < NEAR && is_tight(),
                _ if a == b => {
                    let is_named = self.vocabulary.constants.contains(&(bound as u64));
                    number == 0
                        && is_named
                        && x.greatest().min(y.greatest()) > bound as u64 / 4
                        && bound < (x.greatest() + y.greatest()) as i64
                }
                _ => (number == 0 || a == 1) && bound.abs() <= NEAR && is_tight(),
            };
            bounds.extend(is_likely.then_some((number, bound)));
        }
        // The samples may have missed the last step.
        bounds.extend(bounds.first().filter(|it| it.0 == 0 && a.abs() > 1).map(|&(_, bound)| (0, bound + 1)));
        bounds
    }
}
