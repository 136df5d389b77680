//! The sections of an inconclusive hunt: how far it came, and what blocked it.

use cairn_exchange::{Finding, Leg, Status};
use cairn_hunt::words::count;
use cairn_hunt::{Verdict, Waypoint};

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
        for (assumption, percent) in self.stalls() {
            let share = format!(" in {percent}% of their cycles, even with their inputs mended. ");
            let remedy = "A harness that builds legal inputs is searched faster than one that assumes them.";
            facts.push(text!["Random runs were held up by the assumption ", code(assumption), share, remedy]);
        }
        let mut missed: Vec<_> = hunt.graph.waypoints().map(|(_, waypoint)| waypoint).collect();
        missed.retain(|waypoint| {
            hunt.status(waypoint) == Status::Inconclusive && !waypoint.candidate().unreachable
        });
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
}

fn describe_leg(leg: &Leg) -> Text {
    let one = |[signal, from, to]: [Text; 3]| text![signal, " has gone from ", from, " to ", to];
    let moves = join(leg.moves.iter().map(|it| one([&it.signal, &it.from, &it.to].map(code))), " and ");
    if leg.keep.is_empty() { moves } else { text![moves, ", with ", codes(&leg.keep)] }
}
