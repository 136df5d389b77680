//! The parts of `result.json` on what came from outside: the imported trace, LLM replies and change requests.

use cairn_hunt::{LlmRecord, Recording, RequestRecord, RequestStatus, Retrial};
use serde_json::{Value, json};

use crate::findings::Report;

impl Report<'_> {
    pub(super) fn imported_trace_json(&self) -> Option<Value> {
        let Recording { file, at, scope, usage, notes, .. } = self.hunt.design.recording.as_ref()?;
        let (first, last) = (self.hunt.imported_traces.first(), self.hunt.imported_traces.last());
        Some(json!({
            "file": file.path,
            "sha256": file.bytes,
            "at": at,
            "scope": scope,
            "usage": usage,
            "notes": first.map_or(notes, |import| &import.notes),
            "disagreement": first.and_then(|import| import.disagreement.as_ref()),
            "cycles": last.and_then(|import| Some(import.trace.as_ref()?.cycles)),
            "fault": last.and_then(|import| import.fault.as_ref()),
            "is_prefix": first.and(self.starts_with_import()),
        }))
    }

    pub(super) fn llm_json(&self) -> Option<Value> {
        let (hunt, [calls, prompt_tokens, reply_tokens]) = (self.hunt, self.llm_cost());
        let one = |LlmRecord { reply, event, candidates, is_cancelled, .. }: &LlmRecord| {
            json!({
                "event": event,
                "author": reply.author,
                "served_by": reply.receipt.served_by,
                "template": reply.template,
                "cancelled": is_cancelled,
                "candidates": candidates,
                "trouble": reply.trouble,
                "model_written": reply.remarks,
                "miscited": reply.miscited,
            })
        };
        let replies: Vec<Value> = hunt.llm_replies.iter().map(one).collect();
        (!replies.is_empty() || hunt.runs.iter().any(|run| run.llm.is_some())).then(|| {
            json!({
                "calls": calls,
                "prompt_tokens": prompt_tokens,
                "reply_tokens": reply_tokens,
                "silence": hunt.llm_stop_reason(),
                "replies": replies,
            })
        })
    }

    pub(super) fn requests_json(&self) -> Vec<Value> {
        let one = |(number, record, status): (usize, &RequestRecord, RequestStatus)| {
            let RequestRecord { request, stamp, decision, .. } = record;
            json!({
                "number": number,
                "status": status,
                "diff": request.diff,
                "reason": request.reason,
                "author": stamp.author.as_ref().unwrap_or(&stamp.actor),
                "parent": request.parent,
                "revision": request.design.revision,
                "decision": decision.as_ref().map(|(it, stamp)| json!({ "approver": stamp.author, "reason": it.reason })),
            })
        };
        self.hunt.requests().map(one).collect()
    }

    pub(super) fn revisions_json(&self) -> Vec<Value> {
        let revisions = self.hunt.revisions().enumerate().map(|(number, hunt)| {
            let conclusion = if number == 0 { self.hunt.original_conclusion() } else { hunt.conclusion() };
            json!({
                "revision": hunt.design.revision,
                "changes": hunt.design.changes,
                "verdict": conclusion.verdict,
                "reason": conclusion.reason,
                "exhaustive_depth": hunt.exhaustive_depth(),
                "fails_on_original": hunt.counterexamples.first().and_then(|it| it.retrial.as_ref()).map(|it| matches!(it, Retrial::Fails(_))),
            })
        });
        revisions.collect()
    }
}
