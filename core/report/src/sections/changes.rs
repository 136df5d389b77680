//! Change requests, and the revisions that they made.

use cairn_hunt::{ChangeRequest, RequestStatus};

use crate::document::{Document, Inline, code, join, optional, row, text};
use crate::findings::Report;

/// A change request's diff and reason, indented for a terminal.
pub fn request(request: &ChangeRequest) -> String {
    Document::build(|doc| write_request(request, doc)).terminal()
}

fn write_request(request: &ChangeRequest, doc: &mut Document) {
    let reason = (!request.reason.is_empty()).then(|| format!("Its author says: {}", request.reason));
    doc.list(request.diff.iter().chain(&reason));
}

impl Report<'_> {
    pub(super) fn write_changes(&self, doc: &mut Document) {
        let requests = self.hunt.requests().map(|(number, record, status)| {
            let diff = join(record.request.diff.iter().map(code), Inline::LineBreak);
            let decision = record.decision.as_ref().map(|(decision, stamp)| {
                text![optional(stamp.author.as_ref().map(code)), " ", &decision.reason]
            });
            row![number, diff, &record.request.reason, status, optional(decision)]
        });
        doc.table(["Request", "Diff", "Reason", "Status", "Decided by"], requests);
        if !self.hunt.earlier.is_empty() {
            let revisions = self.hunt.revisions().enumerate().map(|(number, hunt)| {
                let it = if number == 0 { self.hunt.original_conclusion() } else { hunt.conclusion() };
                let verdict = format!("{} ({})", it.verdict, it.reason);
                row![number, code(hunt.design.revision.to_string()), verdict]
            });
            doc.table(["Revision", "Model", "Verdict"], revisions);
        }
    }

    /// Writes the requests that await approval, or have yet to take effect.
    pub(super) fn write_open_requests(&self, doc: &mut Document) {
        for (number, record, status) in self.hunt.requests() {
            if matches!(status, RequestStatus::Pending) {
                doc.heading(2, &format!("Request {number} awaits approval"));
                write_request(&record.request, doc);
            } else if self.hunt.approved == Some(number) {
                doc.paragraph(format!(
                    "Request {number} is approved, and takes effect when the hunt goes on."
                ));
            }
        }
    }
}
