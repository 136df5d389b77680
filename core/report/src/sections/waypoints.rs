//! The sections on the waypoints of each trace, and on all candidates.

use cairn_exchange::Candidate;

use crate::artefacts::necessity_path;
use crate::document::{Document, code, optional, row, text};
use crate::findings::{Report, llm, proposer};

impl Report<'_> {
    fn write_hits(&self, cex: usize, doc: &mut Document) {
        let rows = self.waypoint_hits(cex).into_iter().map(|(waypoint, hit)| {
            let (candidate, rationale) = (waypoint.candidate(), llm::rationale(self.hunt, waypoint));
            let necessity = self.hunt.necessity(&self.hunt.counterexamples[cex], hit.waypoint);
            let path = necessity_path(necessity).map(|path| text![": ", code(path)]);
            let necessity = text![necessity, optional(path)];
            row![hit.cycle, &candidate.id, code(&candidate.predicate), hit.role, necessity, rationale]
        });
        doc.table(["Cycle", "Waypoint", "Predicate", "Role", "Necessity", "Rationale"], rows);
    }

    pub(super) fn write_waypoint_hits(&self, doc: &mut Document) {
        self.write_per_trace(doc, Self::write_hits);
        if !doc.blocks.is_empty() {
            let term = |before, word, after| text![before, code(word), after];
            let certified = " if a checked certificate shows that every such failure meets its predicate, ";
            doc.paragraph(text![
                term("A ", "guided", " waypoint was the goal of one search and the start of the next. "),
                term("An ", "observed", " one was recognised afterwards. "),
                term("One is ", "necessary", certified),
                term("and ", "avoidable", " if the kernel has replayed one that does not. "),
                term("A resumed hunt spends more time on that if it is given ", "--necessity", ". "),
                "A rationale is its proposer's word.",
            ]);
        }
    }

    pub(super) fn write_candidates(&self, doc: &mut Document) {
        let hunt = self.hunt;
        let rows = hunt.graph.waypoints().map(|(_, it)| {
            let (label, proposer) = (llm::label(hunt, it), proposer(hunt, it));
            let origin = format!("{label}{proposer}, rank {}, event {}", it.rank, it.event);
            let Candidate { id, predicate, after, .. } = it.candidate();
            row![id, code(predicate), after.join(", "), origin, hunt.status(it), self.job_outcomes(it)]
        });
        doc.table(["Id", "Predicate", "After", "Proposed by", "Status", "Results"], rows);
    }
}
