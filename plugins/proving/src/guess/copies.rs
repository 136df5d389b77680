//! Words that may hold the same value, and counters whose distance follows from the mode that the design is in.

use std::collections::BTreeSet;

use cairn_model::semantics::{mask, signed};

use super::{Guesser, NARROW, Observed};
use crate::sum::Sum;

const WORDS: usize = 64;
const COUNTERS: usize = 12;
const MOST_COPIES: usize = 48;
const MOST_DISTANCES: usize = 48;
/// Words wider than this are compared only with the relative that is nearest the goal, unless a mode makes them equal.
const CHEAP: u32 = 16;
/// A distance counts if it stays the same in a mode while the words take so many values.
const VARIED: usize = 4;

impl Guesser<'_> {
    pub(super) async fn copies(&mut self) {
        let (words, modes, mut found) =
            (Vec::from_iter(self.words.iter().take(WORDS).cloned()), self.modes(), Vec::new());
        for (place, x) in words.iter().enumerate() {
            let relatives = words[..place].iter().filter(|y| self.vocabulary.are_related(x.node, y.node));
            for (rank, y) in relatives.enumerate() {
                // A copy may lack the highest bits of a word, but a part of a word is compared only with a whole one.
                let (widths, fields) =
                    ([x, y].map(|it| self.model.width(it.node)), [x, y].map(|it| self.is_field(it.node)));
                let (width, is_even) = (widths[0].min(widths[1]), widths[0] == widths[1]);
                let is_equal = |&it: &usize| (x.values[it] ^ y.values[it]) & mask(width) == 0;
                let is_seen = x.takes(VARIED, (0..x.values.len()).filter(is_equal));
                // Words that are kept apart matter as much as words that are kept alike.
                let is_likely = is_even && width <= CHEAP
                    || (is_even || is_seen) && rank == 0
                    || distances(x, y, width, &modes).contains(&0);
                if (fields == [false; 2] || fields[0] != fields[1] && is_even) && width > 2 && is_likely {
                    found.push((!is_seen && rank > 0, rank, x.node, y.node, width));
                }
                self.pace.spend(2 * x.values.len()).await;
            }
        }
        found.sort();
        for (.., x, y, width) in found.into_iter().take(MOST_COPIES) {
            self.conditions
                .push(Sum { terms: vec![(x, 1), (y, -1)], constant: 0 }.is_zero(self.model, width));
        }

        let counters = Vec::from_iter(
            self.counters.iter().filter(|it| self.model.width(it.node) > NARROW).take(COUNTERS).cloned(),
        );
        let mut found = Vec::new();
        for (place, x) in counters.iter().enumerate() {
            for y in &counters[..place] {
                let widths = [x, y].map(|it| self.model.width(it.node));
                let (wide, narrow) = (widths[0].max(widths[1]), widths[0].min(widths[1]));
                let whole = distances(x, y, wide, &modes);
                let modular = distances(x, y, narrow, &modes).into_iter().filter(|it| !whole.contains(it));
                for (distance, width) in
                    whole.iter().map(|&it| (it, wide)).chain(modular.map(|it| (it, narrow)))
                {
                    found.push((Sum { terms: vec![(x.node, 1), (y.node, -1)], constant: -distance }, width));
                }
                self.pace.spend(2 * x.values.len()).await;
            }
        }
        found.sort_by_key(|(sum, _)| sum.constant.unsigned_abs());
        for (sum, width) in found.into_iter().take(MOST_DISTANCES) {
            self.conditions.push(sum.is_zero(self.model, width));
        }
    }
}

/// The differences in the lowest bits that some mode fixes.
fn distances(x: &Observed, y: &Observed, width: u32, modes: &[Vec<usize>]) -> BTreeSet<i64> {
    let distance = |&it: &usize| signed(x.values[it].wrapping_sub(y.values[it]) & mask(width), width);
    let is_fixed = |mode: &&Vec<usize>| {
        mode.iter().all(|it| distance(it) == distance(&mode[0])) && x.takes(VARIED, mode.iter().copied())
    };
    modes.iter().filter(is_fixed).map(|mode| distance(&mode[0])).filter(|&it| it != i64::MIN).collect()
}
