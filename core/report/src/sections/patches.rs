//! The patches, for the report and for a terminal.

use cairn_hunt::words::count;
use cairn_hunt::{Patch, PatchOrigin, PatchStatus};

use crate::document::{Block, Document, code, optional, row, text};
use crate::findings::{Report, patch_path};

const CAUTION: &str = "No patch has been applied. One that survives has passed the tests under it, which does not make \
                       it right: the design may still fail later, or do what no assertion forbids.";

impl Report<'_> {
    pub(super) fn write_patches(&self, doc: &mut Document) {
        for cex in (0..self.failures.len()).filter(|&cex| self.patch_outcome(cex).is_some()) {
            if self.failures.len() > 1 {
                doc.heading(3, &self.check_of(cex).name);
            }
            self.write_patches_of(cex, doc);
        }
    }

    /// The patches for a counterexample, for a terminal.
    pub fn patch_account(&self, cex: usize) -> String {
        Document::build(|doc| self.write_patches_of(cex, doc)).terminal()
    }

    pub(crate) fn write_patches_of(&self, cex: usize, doc: &mut Document) {
        let (open, failed): (Vec<_>, Vec<_>) = self
            .hunt
            .patches
            .ranked(cex)
            .into_iter()
            .partition(|it| it.1.status <= PatchStatus::Inconclusive);
        doc.paragraphs(self.patch_outcome(cex));
        doc.paragraphs(open.first().map(|_| CAUTION));
        open.into_iter().for_each(|(number, patch)| self.write_patch(number, patch, doc));
        doc.paragraphs(failed.first().map(|_| "These patches failed a test:"));
        let rows = failed.into_iter().map(|(_, patch)| {
            let why = patch.tests.last().map(|it| &it.detail);
            row![
                optional(patch.lines.first()),
                self.author_of(patch),
                text![patch.status, ": ", optional(why)]
            ]
        });
        doc.table(["Line", "Origin", "Status"], rows);
        let requests = self.hunt.patches.requests.iter().filter(|it| it.1.counterexample == cex);
        doc.paragraphs(requests.map(|(event, request)| {
            let (reply, (prompt, written)) = (&request.llm_reply, request.llm_reply.tokens());
            let usage = format!(
                "{}, with {prompt} tokens in and {written} out",
                count(reply.receipt.calls.max(1), "call")
            );
            let said = match &reply.trouble {
                Some(trouble) => format!("Trouble: {}", trouble.detail),
                None if reply.remarks.critique.is_empty() => "It made no remark.".into(),
                None => format!("In its words, which nothing has checked: {}", reply.remarks.critique),
            };
            format!("The model {} was asked in event {event}, in {usage}. {said}", reply.author)
        }));
    }

    fn write_patch(&self, number: usize, patch: &Patch, doc: &mut Document) {
        let file = optional(patch_path(number, patch).map(code));
        doc.paragraph(text![
            "Patch ",
            number,
            " (",
            patch.status,
            "), ",
            self.author_of(patch),
            ", in ",
            file,
            ":"
        ]);
        doc.blocks.push(Block::Diff(self.diff_of(number)));
        let words = match &patch.origin {
            PatchOrigin::Model { rationale, .. } => Some(format!("in the model's words: {rationale}")),
            PatchOrigin::Templates { .. } => None,
        };
        let cut = (patch.status == PatchStatus::Inconclusive)
            .then(|| "the time was up before the other tests".into());
        doc.list(patch.tests.iter().map(|it| it.detail.clone()).chain(cut).chain(words));
    }
}
