//! The summary of a hunt, for a terminal.

use cairn_exchange::Status;
use cairn_hunt::Necessity;
use cairn_hunt::words::{count, seconds};

use crate::document::{Column, Document, optional, row, text};
use crate::findings::{Property, Report, located};

const MOST_WAYPOINTS: usize = 12;
const MOST_SUSPECTS: usize = 3;

impl Report<'_> {
    pub fn summary(&self) -> String {
        let (hunt, mut doc) = (self.hunt, Document::default());
        doc.paragraph(self.headline());
        let verdict = |it: &Property| {
            row![it.conclusion.verdict, text![located(it.check), ": ", self.verdict_detail(it)]]
        };
        doc.table([Column::Left("Verdict", 17), "Target".into()], self.properties().iter().map(verdict));
        if !hunt.design.selection.is_for_all {
            self.summarise_waypoints(&mut doc);
            self.summarise_trace(&mut doc);
        }
        self.summarise_helpers(&mut doc);
        doc.paragraphs([self.over_constraints(), self.start_notes()].concat());
        doc.paragraphs(self.clocking().sentence());
        doc.paragraphs(self.llm_usage());
        doc.paragraphs((0..self.failures.len()).filter_map(|cex| self.patch_outcome(cex)));
        let jobs = hunt.tasks.iter().filter(|task| task.job().is_some()).count();
        let candidates = count(hunt.graph.waypoints().len(), "candidate");
        let (jobs, events) = (count(jobs, "job"), count(hunt.events, "signed event"));
        doc.paragraph(format!("{}: {candidates}, {jobs}, {events}.", seconds(hunt.elapsed_ms())));
        self.write_open_requests(&mut doc);
        doc.terminal()
    }

    /// Writes the waypoints on the trace or, with no trace, those that were tried.
    fn summarise_waypoints(&self, doc: &mut Document) {
        let (hunt, hits) = (self.hunt, self.telling_hits());
        let tried = hunt
            .graph
            .waypoints()
            .filter(|(_, it)| !it.candidate().unreachable)
            .map(|(_, it)| (hunt.status(it), it));
        let tried: Vec<_> =
            tried.filter(|it| hunt.counterexamples.is_empty() && it.0 != Status::Proposed).collect();
        let (total, shown) = (self.waypoint_hits(0).len() + tried.len(), hits.len() + tried.len());
        if total > 0 {
            doc.heading(2, "Waypoints");
        }
        let hits = hits.into_iter().take(MOST_WAYPOINTS).map(|(waypoint, hit)| {
            let necessity = self.necessity(hit.waypoint).filter(|&it| it != Necessity::Unknown);
            let necessity = optional(necessity.map(|it| format!("  ({it})")));
            row![format!("cycle {:>6}", hit.cycle), hit.role, text![self.predicate(waypoint), necessity]]
        });
        doc.table(["Cycle".into(), Column::Left("Role", 8), "Predicate".into()], hits);
        let tried =
            tried.into_iter().take(MOST_WAYPOINTS).map(|(status, it)| row![status, self.predicate(it)]);
        doc.table([Column::Left("Status", 12), "Predicate".into()], tried);
        let more = total - shown.min(MOST_WAYPOINTS);
        doc.list((more > 0).then(|| format!("and {more} more in the report")));
    }

    fn summarise_trace(&self, doc: &mut Document) {
        let Some(trace) = self.traces.first() else { return };
        if let Some((_, explanation)) = self.explanation(0) {
            self.write_narrow_story(explanation, MOST_SUSPECTS, doc);
        }
        self.write_summaries(0, doc);
        if !trace.initial.is_empty() {
            let values = count(trace.initial.len(), "uninitialised value");
            doc.paragraph(format!("The trace relies on {values}."));
        }
    }
}
