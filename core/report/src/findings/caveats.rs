//! The sentences that follow a verdict and limit what it means.

use std::collections::{BTreeMap, BTreeSet};

use cairn_exchange::Outcome;
use cairn_hunt::words::{count, plain};
use cairn_hunt::{Retrial, Verdict};
use cairn_model::LONG;
use cairn_model::symbols::{CLOCKS_RUN_IN_RESET, Reset};

use super::{Report, listed, located};

/// The most traces whose caveats the verdict has.
const MOST_TRACES: usize = 3;

impl Report<'_> {
    pub(super) fn caveats(&self) -> Vec<String> {
        let of_traces = (0..self.traces.len()).map(|cex| self.trace_caveats(cex)).filter(|it| !it.is_empty());
        let mut caveats: Vec<String> = of_traces.map(|sentences| sentences.join(" ")).collect();
        if caveats.len() > MOST_TRACES {
            let more = count(caveats.split_off(MOST_TRACES).len(), "more trace");
            caveats.push(format!("The report says the same of {more}."));
        }
        let rest = [
            self.depth_caveats(),
            self.ceilings(),
            self.comparison(),
            self.proof_caveats(),
            self.scope_caveats(),
            self.model_caveats(),
        ];
        [caveats, rest.concat()].concat()
    }

    /// What a counterexample needs beyond the design's inputs: a second reset, an `x`, a cut point.
    fn trace_caveats(&self, cex: usize) -> Vec<String> {
        let (hunt, trace, check) = (self.hunt, &self.traces[cex], self.check_of(cex));
        let (failure, mut caveats) = (&hunt.counterexamples[cex].failure, Vec::new());
        let is_for_all = hunt.design.selection.is_for_all;
        let subject = if is_for_all { format!("The trace for {}", check.name) } else { "It".into() };
        if failure.is_on_the_way {
            let cover = failure.target.map_or("the cover", |property| &hunt.design.target[property]);
            let (check, cycle) = (located(check), failure.cycles - 1);
            caveats.push(format!(
                "With `cover_assert on`, {check} fails in cycle {cycle}, on the way to {cover}."
            ));
        }
        if let Some((reset, cycle)) = &trace.second_reset {
            let flag = |it: &Reset| if it.active_high { it.name.clone() } else { format!("'!{}'", it.name) };
            let flags: Vec<String> = self.problem.design.symbols.resets().iter().map(flag).collect();
            caveats.push(format!(
                "{subject} needs a second reset: the inferred {reset} is active in cycle {cycle}, which `--reset {}` rules out.",
                flags.join(" --reset ")
            ));
        }
        if failure.is_long() {
            caveats.push(format!(
                "{subject} is over the limit of {LONG} cycles for a story and for the page's waveform; trace.fst has all of it."
            ));
        }
        let unknowns = [&trace.unknowns[..], &trace.tested].concat();
        if !unknowns.is_empty() {
            caveats.push(format!("{subject} relies on {}.", listed(&unknowns)));
        }
        if let Some(depth) = hunt.design.recipe["script"]["depth"].as_u64()
            && u64::from(failure.cycles) > depth
            && hunt.conclusion().verdict != Verdict::Inconclusive
        {
            caveats.push(format!(
                "{subject} is longer than the file's `depth` of {depth}, where SymbiYosys stops."
            ));
        }
        caveats
    }

    /// The limits that have ended a search for what is still open, and the stories that there was no time for.
    fn ceilings(&self) -> Vec<String> {
        let (hunt, mut caveats) = (self.hunt, Vec::new());
        let ends = || {
            hunt.tasks.iter().filter(|_| !hunt.is_settled()).filter_map(|task| Some((task, task.job_end()?)))
        };
        caveats.extend(ends().filter_map(|(_, end)| end.ceiling).max().map(|cycles| {
            let why = "only a wait with steady inputs, in RTL with one clock, goes further, and only as far as the budget \
                       lets the kernel replay it";
            format!("A search stopped at the ceiling of {}: {why}.", count(cycles, "cycle"))
        }));
        let starved = ends().filter(|(_, end)| end.outcome == Outcome::OutOfResources);
        let starved = BTreeMap::from_iter(
            starved.filter_map(|(task, end)| Some((&hunt.plugin_of(task).name, end.fault.as_ref()?))),
        );
        caveats.extend(
            starved
                .into_iter()
                .map(|(name, fault)| plain(&format!("A search by {name} ended at a limit: {fault}."))),
        );
        if let untold @ 1.. = hunt.unexplained() {
            caveats.push(format!(
                "The budget left no time to explain {}; `cairn resume` goes on with that.",
                count(untold, "trace")
            ));
        }
        caveats
    }

    /// Whether a proof is vacuous, or only claimed.
    fn proof_caveats(&self) -> Vec<String> {
        let (hunt, verdict) = (self.hunt, self.hunt.conclusion().verdict);
        let says_vacuous = hunt.proof().is_some_and(|it| it.is_vacuous()) && verdict != Verdict::Proved;
        let mut caveats = if says_vacuous { Vec::new() } else { self.vacuity_caveats() };
        if hunt.lacks_long_run() {
            let cycles = count(hunt.min_run_length(), "cycle");
            caveats.push(format!("The kernel has checked a proof, but no legal run of {cycles} was found."));
        }
        let backends: BTreeSet<_> = self.claims().map(|id| hunt.plugin_of(&hunt[id]).name.clone()).collect();
        if !backends.is_empty() && verdict == Verdict::Inconclusive && !hunt.is_settled() {
            let names = listed(&Vec::from_iter(backends));
            caveats.push(format!(
                "A proof is claimed by {names}, with no certificate that the kernel has checked."
            ));
        }
        caveats
    }

    /// What the verdict does not cover: a snapshot's past, unbounded liveness, and checks that were left out.
    fn scope_caveats(&self) -> Vec<String> {
        let (hunt, symbols, mut caveats) = (self.hunt, &self.problem.design.symbols, Vec::new());
        let typed = self
            .typed_checks()
            .filter_map(|it| Some(format!("{} is {}", it.name, it.text.as_ref()?.trim_end_matches(';'))));
        caveats.extend(typed.map(|sentence| sentence + "."));
        if hunt.is_from_snapshot() {
            let words =
                "The snapshot is not known to be reachable from reset, so nothing is confirmed or proved.";
            caveats.push(words.into());
        }
        let hang = self.failed_assertion().filter(|it| !it.is_cover).and_then(|it| Some((it, it.bound?)));
        let hang = hang.filter(|(_, bound)| hunt.failure().is_some_and(|it| it.cycles > *bound));
        if let Some((check, bound)) = hang {
            let (name, bound) = (&check.name, count(bound, "cycle"));
            caveats.push(format!(
                "That {name} fails may be only a hang of {bound}: what it waits for may still come later."
            ));
        }
        let checks =
            self.problem.target.iter().map(|&bad| &symbols.assertions[bad]).chain(&symbols.assumptions);
        let bounded = checks.filter(|&it| it.bound.is_some() && hang.is_none_or(|hang| hang.0 != it));
        if let Some(bound) = bounded.clone().find_map(|check| check.bound) {
            let names = listed(&bounded.map(|check| check.name.clone()).collect::<Vec<_>>());
            let bound = count(bound, "cycle");
            caveats.push(format!("The verdict is about {names} with the liveness bound of {bound}."));
        }
        if hunt.failure().is_none() && symbols.assumptions.iter().any(|it| it.name == CLOCKS_RUN_IN_RESET) {
            caveats.push("Every clock is taken to run during the first reset.".into());
        }
        let (selection, omissions) = (&hunt.design.selection, symbols.omissions.iter());
        let missing =
            omissions.clone().filter(|it| !it.is_assumption && selection.unmodelled.contains(&it.check.name));
        let missing: Vec<String> = missing.map(|it| located(&it.check)).collect();
        let removed = omissions.filter(|it| it.is_wanted).map(|it| it.check.name.clone()).collect();
        let assumed = self.recipe_names("assumed_assertions").into_iter().map(Into::into).collect();
        let lists = [
            ("Not modelled, and so not hunted", &missing),
            ("Left out, as the project says", &removed),
            ("Assumed, and so not checked", &assumed),
            ("Waived", &selection.waived),
            ("Skipped, and so not assumed", &selection.skipped),
            ("SymbiYosys may answer otherwise, since cairn ignores", &symbols.departures),
        ];
        let lists = lists.iter().filter(|(_, names)| !names.is_empty());
        caveats.extend(lists.map(|(title, names)| format!("{title}: {}.", listed(names))));
        caveats
    }

    /// How the model differs from the sources: cut points, black boxes, ties and approved changes.
    fn model_caveats(&self) -> Vec<String> {
        let (hunt, mut caveats) = (self.hunt, Vec::new());
        let cuts = self.recipe_names("cuts").into_iter().map(|signal| format!("{signal} cut"));
        let boxes = self.recipe_names("blackboxes").into_iter().map(|module| format!("{module} black-boxed"));
        let ties =
            self.recipe_pairs("ties").into_iter().map(|(signal, value)| format!("{signal} tied to {value}"));
        let abstractions: Vec<_> = cuts.chain(boxes).chain(ties).collect();
        if !abstractions.is_empty() {
            caveats.push(format!("The model has {}.", abstractions.join(", ")));
        }
        if !hunt.earlier.is_empty() {
            let changes: Vec<_> = hunt.design.changes.iter().map(ToString::to_string).collect();
            let (number, changes) = (hunt.earlier.len(), changes.join("; "));
            caveats.push(format!("That is of revision {number}, with these approved changes: {changes}."));
            let original = hunt.original_conclusion().verdict;
            let cex = hunt.counterexamples.first().filter(|_| !hunt.design.selection.is_for_all);
            caveats.push(match cex.and_then(|it| it.retrial.as_ref()) {
                Some(Retrial::Fails(it)) => {
                    format!("On the original problem the same inputs fail too, in cycle {}.", it.cycles - 1)
                }
                Some(Retrial::Passes { reason }) => {
                    format!("It is not confirmed for the original problem, where {reason}.")
                }
                None => format!("The verdict on the original problem is {original}."),
            });
        }
        caveats
    }
}
