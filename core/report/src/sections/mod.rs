//! The findings as documents. Each section of the report is a function that writes its blocks.

mod advice;
mod changes;
mod helpers;
mod inconclusive;
mod listing;
mod patches;
mod records;
mod scope;
pub mod story;
mod summary;
mod verdict;
mod waypoints;

use cairn_hunt::TargetSelection;

use crate::document::Document;
use crate::findings::Report;
pub use changes::request;
pub use helpers::helper_items;
pub use listing::Listing;

pub const ADVICE: &str = "What to try next";

/// What a section is about, which decides where the page puts it.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Verdict,
    /// What the verdict holds for.
    Scope,
    Finding,
    /// The targets, stories, suspects and waypoints. Only `report.md` has these, since the page draws its own.
    Debugging,
    Record,
    Search,
    Evidence,
}

pub struct Section {
    pub topic: Topic,
    pub title: &'static str,
    pub body: Document,
}

impl Report<'_> {
    /// The sections that have something to say.
    pub(crate) fn sections(&self) -> Vec<Section> {
        use Topic::*;
        let section = |topic, title, write: fn(&Self, &mut Document)| {
            let body = Document::build(|doc| write(self, doc));
            (!body.blocks.is_empty()).then_some(Section { topic, title, body })
        };
        let TargetSelection { is_for_covers, is_for_all, .. } = self.hunt.design.selection;
        let way = if is_for_covers { "The way to the cover" } else { "The way to the failure" };
        let proofs = if self.failures.is_empty() && !is_for_all { Finding } else { Record };
        let sections = [
            section(Verdict, "Hunt report", Self::write_verdict),
            section(Debugging, "Targets", Self::write_properties),
            section(Scope, "Where the hunt started", |it, doc| doc.paragraphs(it.start_notes())),
            section(Finding, "How far it came", Self::write_reach),
            section(Finding, "What blocked it", Self::write_obstacles),
            section(Debugging, "The story", |it, doc| it.write_per_trace(doc, Self::write_story)),
            section(Debugging, "Suspects", |it, doc| it.write_per_trace(doc, Self::write_suspects)),
            section(if is_for_all { Debugging } else { Finding }, "Patches", Self::write_patches),
            section(Finding, ADVICE, Self::write_advice),
            section(Debugging, way, Self::write_waypoint_hits),
            section(Scope, "Assumptions", Self::write_assumptions),
            section(Scope, "Assumptions that may be too tight", |it, doc| {
                doc.paragraphs(it.over_constraints())
            }),
            section(proofs, "Proofs", Self::write_proofs),
            section(proofs, "Helpers", Self::write_helpers),
            section(proofs, "Why no proof closes", Self::write_failed_steps),
            section(Scope, "Not hunted", Self::write_not_hunted),
            section(Scope, "Left out of the model", Self::write_omissions),
            section(Record, "Changes to the problem", Self::write_changes),
            section(Record, "Legality of the trace", Self::write_legality),
            section(Debugging, "All candidates", Self::write_candidates),
            section(Record, "The language model", Self::write_llm_replies),
            section(Search, "The search", Self::write_search),
            section(Evidence, "Evidence", Self::write_evidence),
        ];
        sections.into_iter().flatten().collect()
    }

    /// The whole report, with each section under its title.
    pub(crate) fn document(&self) -> Document {
        let mut doc = Document::default();
        for Section { topic, title, body } in self.sections() {
            doc.heading(if topic == Topic::Verdict { 1 } else { 2 }, title);
            doc.blocks.extend(body.blocks);
            doc.paragraphs(
                (title == ADVICE).then_some("Run these commands in the folder that has this report."),
            );
        }
        doc
    }

    /// Writes a part for each trace, under its target's name if each target has a verdict of its own.
    fn write_per_trace(&self, doc: &mut Document, write: fn(&Self, usize, &mut Document)) {
        for cex in 0..self.failures.len() {
            let part = Document::build(|doc| write(self, cex, doc));
            if self.hunt.design.selection.is_for_all && !part.blocks.is_empty() {
                doc.heading(3, &self.check_of(cex).name);
            }
            doc.blocks.extend(part.blocks);
        }
    }
}
