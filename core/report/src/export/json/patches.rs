//! The patches, as `result.json` and `cairn fix --json` have them.

use cairn_hunt::{Patch, PatchOrigin};
use serde_json::{Value, json};

use crate::findings::{Report, patch_path};

impl Report<'_> {
    /// What `cairn fix --json` prints.
    pub fn fix_json(&self, cex: usize) -> String {
        let patches = &self.hunt.patches;
        let replies =
            patches.requests.iter().filter(|it| it.1.counterexample == cex).map(|(event, request)| {
                let (reply, (prompt, written)) = (&request.llm_reply, request.llm_reply.tokens());
                json!({
                    "event": event,
                    "model": reply.author,
                    "calls": reply.receipt.calls,
                    "prompt_tokens": prompt,
                    "reply_tokens": written,
                    "critique": reply.remarks.critique,
                    "trouble": reply.trouble,
                })
            });
        let search = patches.searches.iter().rfind(|it| it.counterexample == cex);
        let result = json!({
            "assertion": self.check_of(cex).name,
            "patches": self.patches_json(cex..cex + 1),
            "modules": search.map(|it| &it.modules),
            "candidates": search.map(|it| it.candidates),
            "elapsed_ms": search.map(|it| it.millis),
            "replies": Value::from_iter(replies),
        });
        format!("{result:#}\n")
    }

    /// The patches for some counterexamples, the best first for each.
    pub(super) fn patches_json(&self, counterexamples: std::ops::Range<usize>) -> Vec<Value> {
        let patches = counterexamples.flat_map(|cex| self.hunt.patches.ranked(cex));
        patches.map(|(number, patch)| self.patch_json(number, patch)).collect()
    }

    fn patch_json(&self, number: usize, patch: &Patch) -> Value {
        let (templates, event, rationale) = match &patch.origin {
            PatchOrigin::Templates { names } => (&names[..], None, None),
            PatchOrigin::Model { event, rationale } => (&[][..], Some(event), Some(rationale)),
        };
        let model = self.hunt.patches.reply_of(patch).map(|it| &it.author);
        json!({
            "number": number,
            "assertion": self.check_of(patch.counterexample).name,
            "status": patch.status,
            "survives": patch.status.survives(),
            "file": patch.lines.first().map(|at| &at.file),
            "line": patch.lines.first().map(|at| at.line),
            "lines": patch.lines,
            "diff": self.diff_of(number),
            "path": patch_path(number, patch),
            "tests": patch.tests,
            "provenance": { "templates": templates, "model": model, "event": event, "rationale": rationale },
        })
    }
}
