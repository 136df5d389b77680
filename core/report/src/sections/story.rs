//! The story of a counterexample and its suspect lines, for the report and for a terminal.

use cairn_exchange::Explanation;

use crate::document::{Block, Column, Document, Inline, code, join, optional, row, text};
use crate::findings::{Report, cycle_range};

pub const HYPOTHESES: &str = "These are hypotheses. A change to each line's effect was tried on this one trace, \
                              which shows neither that the line is wrong nor that the change is a fix.";
pub const LEGEND: &str =
    "A register shows its new value one cycle later. Only the changes that the outcome depends on are told.";
pub const PARTIAL: &str =
    "The analyser ran out of time, so this may lack the earlier steps and some suspects.";

impl Report<'_> {
    pub(super) fn write_story(&self, cex: usize, doc: &mut Document) {
        if let Some((_, explanation)) = self.explanation(cex) {
            let rows =
                explanation.story.iter().map(|it| row![cycle_range(it), &it.text, optional(it.at.as_ref())]);
            doc.table(["Cycle", "What happens", "Source"], rows);
            doc.paragraph(LEGEND);
            doc.paragraphs(explanation.is_partial.then_some(PARTIAL));
        }
        self.write_summaries(cex, doc);
    }

    pub(super) fn write_summaries(&self, cex: usize, doc: &mut Document) {
        doc.paragraphs(self.summaries(cex).map(|(whose, words)| text![whose, ": ", words]));
    }

    pub(super) fn write_suspects(&self, cex: usize, doc: &mut Document) {
        let suspects = self.explanation(cex).map_or(&[][..], |(_, it)| &it.suspects);
        let rows = (1..).zip(suspects).map(|(rank, it): (u32, _)| {
            let line = text![&it.at, " ", optional(self.quote(&it.at).map(code))];
            row![rank, line, it.cycle, &it.fact, &it.test]
        });
        doc.paragraphs(suspects.first().map(|_| HYPOTHESES));
        doc.table(["Rank", "Line", "Cycle", "What it does", "Test"], rows);
    }

    /// An explanation in full, for a terminal.
    pub fn account(&self, explanation: &Explanation) -> String {
        let mut doc = Document::build(|doc| self.write_narrow_story(explanation, usize::MAX, doc));
        doc.paragraphs(explanation.summary.iter().map(|words| text!["In the analyser's words: ", words]));
        doc.terminal()
    }

    /// Writes the story and the first `most` suspects, in a form that is narrow enough for a terminal.
    pub(super) fn write_narrow_story(&self, explanation: &Explanation, most: usize, doc: &mut Document) {
        let steps = explanation.story.iter().map(|step| {
            let at = step.at.as_ref().map(|at| format!(" ({at})"));
            row![cycle_range(step), text![&step.text, optional(at)]]
        });
        doc.heading(2, "The story, by cycle");
        doc.table([Column::Right("Cycle", 0), "What happens".into()], steps);
        doc.list([LEGEND]);
        if !explanation.suspects.is_empty() {
            let suspects = explanation.suspects.iter().take(most).map(|it| {
                let line = text![&it.at, "  ", optional(self.quote(&it.at).map(code))];
                join(row![line, text!["Cycle ", it.cycle, ": ", &it.fact], &it.test], Inline::LineBreak)
            });
            doc.heading(2, "Suspects, which are hypotheses");
            doc.blocks.push(Block::NumberedList(suspects.collect()));
        }
        doc.paragraphs(explanation.is_partial.then_some(PARTIAL));
    }
}
