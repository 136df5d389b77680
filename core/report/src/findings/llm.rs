//! What an LLM wrote and what it cost. Its words are always labelled as its own.

use cairn_hunt::words::{count, miscited};
use cairn_hunt::{Evidence, LlmRecord, LlmReply, LlmStopReason, Waypoint};

use super::Report;

/// The label before a predicate or rationale that an LLM wrote. It is empty for other waypoints.
pub fn label(hunt: &Evidence, waypoint: &Waypoint) -> String {
    let label = |it: &LlmReply| format!("[model-written, {}; {}] ", it.author, hunt.status(waypoint));
    hunt.llm_reply_of(waypoint).map(label).unwrap_or_default()
}

/// A waypoint's rationale with its label, and any citations that lead nowhere.
pub fn rationale(hunt: &Evidence, waypoint: &Waypoint) -> String {
    let candidate = waypoint.candidate();
    let notes = hunt.llm_reply_of(waypoint).map(|reply| miscited(reply, Some(&candidate.id)));
    format!("{}{}{}", label(hunt, waypoint), candidate.rationale, notes.unwrap_or_default())
}

/// The author, the cost and any fault of an LLM reply.
pub fn describe_reply(record: &LlmRecord) -> String {
    let (reply, (tokens_in, tokens_out)) = (&record.reply, record.reply.tokens());
    let cost = match &reply.template {
        _ if record.is_cancelled => ", not waited for".into(),
        Some(template) => {
            format!(", {template}, {}, {tokens_in} + {tokens_out} tokens", count(reply.receipt.calls, "call"))
        }
        None => String::new(),
    };
    let faults: String = reply.trouble.iter().map(|it| format!("; {}", it.detail)).collect();
    format!("model {}{cost}{faults}", reply.author)
}

pub fn stop_reason(reason: LlmStopReason) -> &'static str {
    match reason {
        LlmStopReason::CallsSpent => "the cap on calls is reached",
        LlmStopReason::TokensSpent => "another call could pass the cap on tokens",
        LlmStopReason::Unavailable => "it gives no answer",
        LlmStopReason::TooLong => "no useful prompt is short enough for it",
        LlmStopReason::NoCandidates => "its last replies had no candidates",
    }
}

impl Report<'_> {
    /// The LLM's calls, prompt tokens and reply tokens, over all runs.
    pub(crate) fn llm_cost(&self) -> [u64; 3] {
        let replies = self.hunt.llm_replies.iter().filter(|it| it.task.is_some()).map(|it| &it.reply);
        let costs = replies.map(|it| [it.receipt.calls.max(1), it.tokens().0, it.tokens().1]);
        [0, 1, 2].map(|part| costs.clone().map(|cost| u64::from(cost[part])).sum())
    }

    /// What the LLM cost and why it was asked no more, if one was asked.
    pub(crate) fn llm_usage(&self) -> Option<String> {
        let ([calls, prompts, replies], hunt) = (self.llm_cost(), self.hunt);
        let last = &hunt.llm_replies.iter().rfind(|it| it.task.is_some())?.reply;
        let fault: String = last.trouble.iter().map(|it| format!(" ({})", it.detail)).collect();
        let end =
            hunt.llm_stop_reason().map(|it| format!(" It was asked no more: {}{fault}.", stop_reason(it)));
        let (author, calls, end) = (&last.author, count(calls, "call"), end.unwrap_or_default());
        let tokens = format!("{prompts} tokens of prompts and {replies} of replies");
        Some(format!("The model {author} had {calls}, with {tokens}.{end}"))
    }
}
