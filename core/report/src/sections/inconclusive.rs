//! The sections of an inconclusive hunt: how far it came, what blocked it, and what to try next.

use cairn_exchange::{Finding, Leg, Status};
use cairn_hunt::words::count;
use cairn_hunt::{Ending, Verdict, Waypoint};

use crate::document::{Document, Text, code, codes, join, text};
use crate::findings::{Report, llm};

/// The most missed waypoints that are named.
const MOST_MISSED: usize = 3;

impl Report<'_> {
    /// Whether the search ended with the question open. A vacuous proof or the like closes it.
    fn is_open(&self) -> bool {
        self.hunt.conclusion().verdict == Verdict::Inconclusive && !self.hunt.is_settled()
    }

    pub(super) fn predicate(&self, waypoint: &Waypoint) -> Text {
        text![llm::label(self.hunt, waypoint), code(&waypoint.candidate().predicate)]
    }

    pub(super) fn write_reach(&self, doc: &mut Document) {
        let (hunt, mut facts) = (self.hunt, Vec::new());
        if let depth @ 1.. = hunt.exhaustive_depth() {
            let cycles = count(depth, "cycle");
            facts.push(text!["Bounded search covered every run of ", cycles, ", by its backend's word."]);
        }
        if let Some(cycles @ 1..) = hunt.graph.starts().map(|(_, start)| start.cycles).max() {
            facts.push(text!["The longest run that the kernel replayed has ", count(cycles, "cycle"), "."]);
        }
        let passed = hunt.graph.starts().flat_map(|(_, start)| start.path.last());
        if let Some(&(deepest, cycle)) = passed.max_by_key(|(_, cycle)| cycle) {
            let tried = hunt.graph.waypoints().filter(|(_, waypoint)| !waypoint.jobs.is_empty());
            let reached = tried.clone().filter(|(_, it)| hunt.status(it) == Status::Checked).count();
            let (tried, deepest) = (count(tried.count(), "waypoint"), self.predicate(&hunt.graph[deepest]));
            let tally = format!("It reached {reached} of the {tried} that it tried.");
            facts.push(text![tally, " The deepest is ", deepest, ", in cycle ", cycle, "."]);
        }
        doc.list(facts.into_iter().filter(|_| self.is_open()));
    }

    pub(super) fn write_obstacles(&self, doc: &mut Document) {
        let (hunt, mut facts) = (self.hunt, Vec::new());
        if let Some(legs) = self.gap() {
            let legs = join(legs.iter().map(describe_leg), ", and then ");
            facts.push(text!["An analyser estimates that the target is a few cycles away once ", legs, "."]);
        }
        facts.extend(self.findings().find_map(|finding| match finding {
            Finding::Nearest { values, .. } if !values.is_empty() => {
                let values = codes(values.iter().map(|it| format!("{} == {}", it.signal, it.value)));
                Some(text!["The last search for it that was analysed got as far as ", values, "."])
            }
            _ => None,
        }));
        let mut missed: Vec<_> = hunt.graph.waypoints().map(|(_, waypoint)| waypoint).collect();
        missed.retain(|waypoint| hunt.status(waypoint) == Status::Inconclusive);
        missed.sort_by_key(|waypoint| std::cmp::Reverse(waypoint.jobs.len()));
        for it in missed.into_iter().take(MOST_MISSED) {
            facts.push(text![self.predicate(it), " was not reached in ", count(it.jobs.len(), "job"), "."]);
        }
        if facts.is_empty() {
            let guess = "The target may be out of reach for good, and only lack a proof.";
            facts.push(text!["No analyser found an obstacle that it could name. ", guess]);
        }
        doc.list(facts.into_iter().filter(|_| self.is_open()));
    }

    pub(super) fn write_advice(&self, doc: &mut Document) {
        let (hunt, conclusion, mut steps) = (self.hunt, self.hunt.conclusion(), Vec::new());
        if hunt.awaits_approval() {
            let (approve, reject) = (code("cairn approve"), code("cairn reject"));
            steps.push(text!["Decide on the open request, with ", approve, " or ", reject, "."]);
        }
        if conclusion.reason == cairn_hunt::Reason::Vacuous || !self.over_constraints().is_empty() {
            let command = code("cairn propose DIR --drop ASSUMPTION");
            steps.push(text!["Check the reset and the assumptions. ", command, " asks to leave one out."]);
        }
        if conclusion.reason == cairn_hunt::Reason::NotWithinDepth {
            steps.push(text!["Hunt again with a larger ", code("--depth"), ", or with none."]);
        }
        if hunt.is_from_snapshot() {
            let flag = code("--towards");
            steps.push(text!["Hunt from reset with ", flag, ", which makes the snapshot a waypoint."]);
        }
        if !hunt.design.selection.unmodelled.is_empty() {
            let flag = code("--waive");
            steps.push(text!["Rewrite the checks that are left out, or set them aside with ", flag, "."]);
        }
        if self.is_open() {
            let budget = (4 * hunt.run().budget_ms).div_ceil(1000);
            let moves = self.gap().and_then(|legs| legs.first()).into_iter().flat_map(|leg| &leg.moves);
            let hint: Vec<String> = moves.map(|it| format!("{} == {}", it.signal, it.to)).collect();
            let hint = if hint.is_empty() { "PREDICATE".into() } else { quoted(&hint.join(" && ")) };
            let resume = code(format!("cairn resume DIR --budget {budget}"));
            let propose = code(format!("cairn propose DIR --via {hint}"));
            let shrink = text!["Shrink long counts and memories with ", code("-P NAME=VALUE")];
            let cut = text![", or free a slow counter with ", code("--cut SIGNAL")];
            steps.extend([
                text!["Give it more time. It keeps what it has reached: ", resume, "."],
                text!["Name a state on the way, and then resume: ", propose, "."],
                text!["Start from a simulation that gets near the target, with ", code("--from TRACE"), "."],
                text![shrink, cut, ". The verdict is then about that model."],
            ]);
        }
        doc.list(steps.into_iter().filter(|_| conclusion.verdict == Verdict::Inconclusive));
    }

    /// The analysers' findings about searches for the target, the latest first.
    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let is_for_target = |job| self.hunt.job(job).goal().is_none();
        let tasks = self.hunt.tasks.iter().rev().filter(move |it| it.follows().is_some_and(is_for_target));
        tasks.flat_map(|it| if let Some((Ending::Analysis(all), _)) = &it.ending { &all[..] } else { &[] })
    }

    fn gap(&self) -> Option<&[Leg]> {
        self.findings().find_map(|finding| match finding {
            Finding::Gap { legs } if !legs.is_empty() => Some(&legs[..]),
            _ => None,
        })
    }
}

fn describe_leg(leg: &Leg) -> Text {
    let one = |[signal, from, to]: [Text; 3]| text![signal, " has gone from ", from, " to ", to];
    let moves = join(leg.moves.iter().map(|it| one([&it.signal, &it.from, &it.to].map(code))), " and ");
    if leg.keep.is_empty() { moves } else { text![moves, ", with ", codes(&leg.keep)] }
}

/// Quotes any text as one word for a POSIX shell.
fn quoted(text: &str) -> String {
    match text.contains('\'') && !text.contains(['"', '$', '`', '\\', '!']) {
        true => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
