//! Folds the changes of one register into a few words.

use std::collections::BTreeMap;

use cairn_sdk::model::Bv;
use cairn_sdk::model::symbols::Type;

use crate::walk::Update;
use crate::words::{Words, listed, times};

/// The most values that are listed one by one, also as one round of a loop.
const LISTED: usize = 5;
/// The fewest steps that a count has on average before it starts again.
const SHORTEST_COUNT: usize = 3;

pub struct Folder<'f> {
    pub words: &'f Words,
    pub ty: Option<&'static Type>,
}

/// The item that comes most often, and how often.
pub fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}

impl Folder<'_> {
    /// The last changes that have a pattern, and the words on them that follow the register's name. `updates` are all
    /// the changes of some cycles, in order.
    pub fn fold<'u>(&self, updates: &'u [Update]) -> Option<(&'u [Update], String)> {
        let few = || {
            let values: Vec<_> = updates.iter().map(|it| self.show(&it.new)).collect();
            (values.len() <= LISTED).then(|| format!("is set to {}", values.join(", then ")))
        };
        let all = |text| (updates, text);
        self.count(updates)
            .or_else(few)
            .map(all)
            .or_else(|| self.round(updates))
            .or_else(|| self.drift(updates).map(all))
    }

    /// Describes changes that have no pattern.
    pub fn irregular(&self, updates: &[Update]) -> String {
        let (all, end) = (times(updates.len()), self.show(&updates[updates.len() - 1].new));
        format!("changes {all}{}, and ends at {end}", self.range(updates).unwrap_or_default())
    }

    fn range(&self, updates: &[Update]) -> Option<String> {
        let values = updates.iter().filter_map(|it| Some((self.words.number(self.ty, &it.new)?, &it.new)));
        Some(format!(" between {} and {}", self.show(values.clone().min()?.1), self.show(values.max()?.1)))
    }

    /// Whether the last change comes from another line than all before it, or goes the other way.
    pub fn ends_otherwise(&self, updates: &[Update]) -> bool {
        let kind = |update: &Update| (update.source, self.step(update).map(i128::signum));
        let Some((last, rest)) = updates.split_last().filter(|_| updates.len() > 1) else { return false };
        rest.iter().all(|update| kind(update) != kind(last))
    }

    pub fn show(&self, value: &Bv) -> String {
        self.words.value(self.ty, value)
    }

    fn step(&self, update: &Update) -> Option<i128> {
        Some(self.words.number(self.ty, &update.new)? - self.words.number(self.ty, &update.old)?)
    }

    /// Describes steps of one size, in one stretch or in several that each start again.
    fn count(&self, updates: &[Update]) -> Option<String> {
        let (step, steps) = commonest(updates.iter().filter_map(|update| self.step(update)))?;
        let is_step = |update: &Update| self.step(update) == Some(step);
        let runs = updates
            .chunk_by(|a, b| is_step(a) && is_step(b) && a.new == b.old)
            .filter(|run| is_step(&run[0]));
        let runs: Vec<(&Bv, &Bv)> = runs.map(|run| (&run[0].old, &run[run.len() - 1].new)).collect();
        let others = updates.len() - steps;
        (steps >= SHORTEST_COUNT * runs.len() && others <= runs.len()).then_some(())?;
        let by = if step.abs() > 1 { format!(" in steps of {}", step.abs()) } else { String::new() };
        let way = if step < 0 { "down" } else { "up" };
        let span = |(from, to): (&Bv, &Bv)| format!("from {} to {}", self.show(from), self.show(to));
        let ((usual, same), last) = (commonest(runs.iter().copied())?, runs[runs.len() - 1]);
        let text = match runs.len() - same {
            0 if same == 1 => format!("counts {}{by}", span(usual)),
            0 => format!("counts {}{by}, {}", span(usual), times(same)),
            1 if usual != last && same > 1 => {
                format!("counts {}{by}, {}, and then {}", span(usual), times(same), span(last))
            }
            1 if runs.len() == 2 => format!("counts {}{by}, and then {}", span(runs[0]), span(last)),
            _ => format!("counts {way}{by} {}, the last time {}", times(runs.len()), span(last)),
        };
        let end = updates.last().filter(|update| !is_step(update));
        Some(text + &end.map(|end| format!(", and is set to {}", self.show(&end.new))).unwrap_or_default())
    }

    /// Describes changes that for the most part repeat the same few values.
    fn round<'u>(&self, updates: &'u [Update]) -> Option<(&'u [Update], String)> {
        let values: Vec<&Bv> = updates.iter().map(|update| &update.new).collect();
        let repeats = |period: usize| {
            values.iter().rev().zip(values.iter().rev().skip(period)).take_while(|(a, b)| a == b)
        };
        let mut lengths = (2..=LISTED).map(|period| (period, repeats(period).count() + period));
        let (period, length) =
            lengths.find(|&(period, length)| length >= 2 * period && 4 * length >= 3 * values.len())?;
        let (looped, end) = (&values[values.len() - length..], self.show(values[values.len() - 1]));
        let round: Vec<String> = looped[..period].iter().map(|value| self.show(value)).collect();
        let end = if length % period == 0 { String::new() } else { format!(", and ends at {end}") };
        let text = match period {
            2 => format!("goes to {} and then to {}, {}{end}", round[0], round[1], times(length / period)),
            _ => format!("goes through {}, {}{end}", listed(&round), times(length / period)),
        };
        Some((&updates[updates.len() - length..], text))
    }

    /// Describes steps of any size one way.
    fn drift(&self, updates: &[Update]) -> Option<String> {
        let steps: Vec<i128> = updates.iter().map(|update| self.step(update)).collect::<Option<_>>()?;
        let (up, all) = (steps.iter().filter(|step| **step > 0).count(), steps.len());
        let span = format!("from {} to {}", self.show(&updates[0].old), self.show(&updates[all - 1].new));
        match up {
            0 => Some(format!("falls {span} in {all} steps")),
            _ if up == all => Some(format!("rises {span} in {all} steps")),
            _ => None,
        }
    }
}
