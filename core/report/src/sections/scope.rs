//! The sections on what a verdict assumes and leaves out.

use cairn_hunt::words::omission_kind;

use crate::document::{Document, code, codes, optional, row, text};
use crate::findings::{Report, located};

impl Report<'_> {
    pub(super) fn write_assumptions(&self, doc: &mut Document) {
        let assumptions = self.assumptions();
        let rows = assumptions
            .iter()
            .map(|it| row![&it.name, optional(it.text.as_ref().map(code)), optional(it.at.as_ref())]);
        if !doc.table(["Name", "Statement", "Source"], rows) {
            doc.paragraph("There are none.");
        }
        if self.top().is_some() && assumptions.iter().any(|check| check.at.is_some()) {
            doc.paragraph("A statement applies only where the code around it runs it.");
        }
        let free = self.unconstrained_inputs();
        doc.paragraphs((!free.is_empty()).then(|| text!["No assumption reads ", codes(free), " directly."]));
        doc.paragraph("Whether the assumptions capture the real protocol is for the engineer to judge.");
    }

    pub(super) fn write_not_hunted(&self, doc: &mut Document) {
        doc.table(
            ["Name", "Why"],
            self.not_hunted().into_iter().map(|(check, why)| row![located(check), why]),
        );
    }

    pub(super) fn write_omissions(&self, doc: &mut Document) {
        let omissions = self.problem.design.symbols.omissions.iter();
        let rows = omissions.map(|it| row![located(&it.check), omission_kind(it), &it.why]);
        doc.table(["Name", "Kind", "Why"], rows);
    }
}
