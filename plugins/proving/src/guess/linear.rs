//! Linear equations between counters and flags, in all samples or in those with some flag. They are sought modulo each
//! counter's range, so a pointer may wrap (Müller-Olm and Seidl, ESOP 2005).

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::BinaryOp;
use cairn_model::semantics::{mask, signed};

use super::{Guesser, Observed, members};
use crate::sum::Sum;

const COUNTERS: usize = 24;
const FLAGS: usize = 64;
/// An equation is taken for chance if it has more flags or words than this, or a larger factor for a word.
const MOST_FLAGS: usize = 6;
const MOST_WORDS: usize = 10;
const LARGEST_FACTOR: i64 = 4;
/// The widest modulus, and how many samples with a flag are enough.
const WIDEST: u32 = 48;
const ENOUGH: usize = 600;
/// How many equations are kept of those that need a flag.
const MOST_GUARDED: usize = 24;

/// Places among the variables, in order, with their factors. The last has the factor 1, and is in no other equation.
type Equation = Vec<(usize, u64)>;

impl Guesser<'_> {
    pub(super) async fn equations(&mut self) {
        let one = Observed { node: self.model.boolean(true), values: vec![1; self.samples.len()].into() };
        let flags = self.flags.iter().take(FLAGS).cloned();
        let mut variables = Vec::from_iter([one].into_iter().chain(flags));
        let first_word = variables.len();
        variables
            .extend(self.counters.iter().filter(|it| self.model.width(it.node) > 2).take(COUNTERS).cloned());
        variables[first_word..].reverse();
        let widths = BTreeSet::from_iter(
            variables[first_word..].iter().map(|it| self.model.width(it.node).min(WIDEST)),
        );

        // Each sum with the first guard and the widest modulus under which it is zero.
        let mut found = BTreeMap::<Sum, (usize, u32)>::new();
        // The words that follow from others in all samples, each with the widest modulus.
        let mut dependent = BTreeMap::<usize, u32>::new();
        for (number, guard) in self.guards.iter().enumerate().filter(|it| !self.relating.contains(&it.0)) {
            let count = members(guard).count();
            let stride = if number == 0 { 1 } else { count.div_ceil(ENOUGH) };
            let chosen = Vec::from_iter(members(guard).step_by(stride.max(1)));
            for &width in widths.iter().rev() {
                let (equations, work) = solve(&variables, &chosen, width);
                self.pace.spend(work).await;
                for equation in equations.iter().filter(|it| it.last().is_some_and(|it| it.0 >= first_word)) {
                    let own = equation[equation.len() - 1].0;
                    if dependent.get(&own).is_some_and(|&widest| widest >= width) {
                        continue;
                    }
                    let sign =
                        if signed(equation[equation.len().saturating_sub(2)].1, width) > 0 { 1 } else { -1 };
                    let terms = Vec::from_iter(
                        equation.iter().map(|&(at, factor)| (at, sign * signed(factor, width))),
                    );
                    let (flags, words) = terms.split_at(terms.partition_point(|it| it.0 < first_word));
                    let is_varied = |&(at, _): &(usize, i64)| {
                        variables[at].takes(if number == 0 { 2 } else { 4 }, chosen.iter().copied())
                    };
                    let is_whole = |&(at, _): &(usize, i64)| self.model.width(variables[at].node) == width;
                    let holds = |sample: usize| {
                        let parts = equation
                            .iter()
                            .map(|&(at, factor)| variables[at].values[sample].wrapping_mul(factor));
                        parts.fold(0, u64::wrapping_add) & mask(width) == 0
                    };
                    if (2..=MOST_WORDS).contains(&words.len())
                        && flags.len() <= MOST_FLAGS + 1
                        && flags
                            .iter()
                            .all(|&(at, factor)| at == 0 || self.vocabulary.may_weigh(factor, width))
                        && count > 4 * terms.len()
                        && words.iter().all(|it| it.1.abs() <= if number == 0 { LARGEST_FACTOR } else { 1 })
                        && words.iter().filter(|it| is_varied(it)).count() >= 2
                        && (words.iter().any(is_whole) || width == WIDEST)
                        && members(guard).all(holds)
                    {
                        dependent.extend((number == 0).then_some((own, width)));
                        let constant = terms.first().filter(|it| it.0 == 0).map_or(0, |it| it.1);
                        let terms = terms
                            .iter()
                            .rev()
                            .filter(|it| it.0 > 0)
                            .map(|&(at, it)| (variables[at].node, it));
                        found.entry(Sum { terms: terms.collect(), constant }).or_insert((number, width));
                    }
                }
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|(sum, (guard, _))| (*guard > 0, sum.terms.len(), *guard));
        let count = found.partition_point(|(_, (guard, _))| *guard == 0);
        for (sum, (guard, width)) in found.into_iter().take(count + MOST_GUARDED) {
            self.state(&sum, guard, width);
        }
    }

    /// Notes an equation in whole numbers if it holds so, and modulo the range of its narrowest word, which may yet wrap.
    fn state(&mut self, sum: &Sum, guard: usize, width: u32) {
        let whole = sum.is_zero(self.model, sum.full_width(self.model));
        let row = self.samples.column(self.model, whole, self.pace).bit(0);
        let is_whole = self.guards[guard].iter().zip(row).all(|(guard, row)| guard & !row == 0);
        let widths = sum.terms.iter().map(|it| self.model.width(it.0)).filter(|&it| it > 1);
        let narrowest = widths.min().expect("it has words");
        let modular = sum.is_zero(self.model, if is_whole { narrowest } else { width });
        self.conditions.extend(is_whole.then_some(whole).into_iter().chain([modular]));
        // A word most likely keeps to the range of the narrowest one.
        for &(word, _) in sum.terms.iter().filter(|_| guard == 0) {
            if self.model.width(word) > narrowest {
                let top = self.model.number(self.model.width(word), mask(narrowest));
                self.conditions.push(self.model.binary(BinaryOp::Ult, top, word));
            }
        }
        // Where the flag is not set, one side may still bound the other.
        if is_whole && guard > 0 {
            self.conditions.push(sum.is_positive(self.model));
        }
    }
}

/// Equations that hold in the chosen samples modulo two to the power of `width`, and the work that went into them. An
/// earlier variable is rather left free than a later one.
fn solve(variables: &[Observed], chosen: &[usize], width: u32) -> (Vec<Equation>, usize) {
    let (mut equations, mut work) = (Vec::from_iter((0..variables.len()).map(|at| vec![(at, 1u64)])), 0);
    let mut residues = Vec::new();
    for &sample in chosen {
        let residue = |equation: &Equation| {
            work += equation.len();
            let parts =
                equation.iter().map(|&(at, factor)| variables[at].values[sample].wrapping_mul(factor));
            parts.fold(0, u64::wrapping_add) & mask(width)
        };
        residues.clear();
        residues.extend(equations.iter().map(residue));
        // The residue with the fewest factors of two divides all others.
        let broken = residues.iter().enumerate().filter(|it| *it.1 != 0);
        let Some((place, &divisor)) = broken.min_by_key(|it| it.1.trailing_zeros()) else { continue };
        let (pivot, zeros) = (equations.remove(place), divisor.trailing_zeros());
        residues.remove(place);
        for (equation, &residue) in equations.iter_mut().zip(&residues).filter(|it| *it.1 != 0) {
            let quotient = (residue >> zeros).wrapping_mul(inverse(divisor >> zeros));
            let times = signed(quotient & mask(width - zeros), width - zeros).wrapping_neg() as u64;
            let mut factors = BTreeMap::from_iter(equation.iter().copied());
            for &(at, factor) in &pivot {
                let own = factors.entry(at).or_default();
                *own = own.wrapping_add(factor.wrapping_mul(times)) & mask(width);
            }
            work += 10 * factors.len();
            *equation = factors.into_iter().filter(|it| it.1 != 0).collect();
        }
    }
    (equations, work)
}

/// The inverse of an odd number modulo two to the power of 64, by Newton's method.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}
