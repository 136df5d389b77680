//! What a failure needs beyond the design's inputs, which the verdict must say: a second reset, an `x`, a cut point.

use cairn_hunt::Verdict;

use crate::Report;
use crate::scope::listed;
use crate::words::{count, located};

/// Of how many traces the verdict says this.
const TOLD: usize = 3;

impl Report<'_> {
    /// In sentences that each start with a space.
    pub(crate) fn needs(&self) -> String {
        let told = (0..self.traces.len()).map(|catch| self.needs_of(catch)).filter(|words| !words.is_empty());
        let told: Vec<String> = told.collect();
        let more = told
            .len()
            .checked_sub(TOLD + 1)
            .map(|more| format!(" The report says the same of {}.", count(more + 1, "more trace")));
        told.into_iter().take(TOLD).chain(more).collect()
    }

    pub(crate) fn needs_of(&self, catch: usize) -> String {
        let (state, trace, check) = (self.state, &self.traces[catch], self.check_of(catch));
        let (failure, mut words) = (&state.catches[catch].failure, String::new());
        let subject =
            if state.design.aim.is_for_all { format!("The trace for {}", check.name) } else { "It".into() };
        if failure.is_on_the_way {
            let cover = failure.target.map_or("the cover", |case| &state.design.target[case]);
            let (check, cycle) = (located(check), failure.cycles - 1);
            words +=
                &format!(" With `cover_assert on`, {check} fails in cycle {cycle}, on the way to {cover}.");
        }
        if let Some((reset, cycle)) = &trace.second_reset {
            let resets = self.problem.design.symbols.resets().iter();
            let flags = resets.map(|it| {
                if it.active_high {
                    format!("--reset {}", it.name)
                } else {
                    format!("--reset '!{}'", it.name)
                }
            });
            words += &format!(
                " {subject} needs a second reset: the inferred {reset} is active in cycle {cycle}, which `{}` rules out.",
                flags.collect::<Vec<_>>().join(" ")
            );
        }
        let open: Vec<String> = trace.unknowns.iter().chain(&trace.tested).cloned().collect();
        if !open.is_empty() {
            words += &format!(" {subject} relies on {}.", listed(&open));
        }
        let depth = state.design.recipe["script"]["depth"]
            .as_u64()
            .filter(|&depth| u64::from(failure.cycles) > depth);
        if let Some(depth) = depth.filter(|_| state.conclusion().verdict != Verdict::Inconclusive) {
            words +=
                &format!(" {subject} is longer than the file's `depth` of {depth}, where SymbiYosys stops.");
        }
        words
    }
}
