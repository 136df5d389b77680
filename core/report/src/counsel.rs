//! What language models have said, always marked as their words.

use cairn_hunt::{Change, Counsel, Heard, Silence, State, Waypoint};
use serde_json::{Value, json};

use crate::Report;
use crate::markup::{table, text};
use crate::words::count;

/// What goes before a waypoint's predicate or rationale if a model wrote it, and otherwise nothing.
pub fn label(state: &State, waypoint: &Waypoint) -> String {
    let label = |it: &Counsel| format!("[model-written, {}; {}] ", it.author, state.status(waypoint));
    state.counsel_of(waypoint).map(label).unwrap_or_default()
}

/// A waypoint's rationale with its label, and any citations that lead nowhere.
pub fn rationale(state: &State, waypoint: &Waypoint) -> String {
    let candidate = waypoint.candidate();
    let doubts = state.counsel_of(waypoint).map(|counsel| miscited(counsel, Some(&candidate.id)));
    format!("{}{}{}", label(state, waypoint), candidate.rationale, doubts.unwrap_or_default())
}

pub fn miscited(counsel: &Counsel, candidate: Option<&String>) -> String {
    let cited = counsel.miscited.iter().filter(|it| it.candidate.as_ref() == candidate);
    cited.map(|it| format!(" [cairn: there is no {}]", it.cited)).collect()
}

/// What a reply cost and brought, in a few words.
pub fn account(heard: &Heard) -> String {
    let (counsel, (prompt, reply)) = (&heard.counsel, heard.counsel.tokens());
    let cost = match &counsel.template {
        _ if heard.is_cancelled => ", not waited for".into(),
        Some(template) => {
            format!(", {template}, {}, {prompt} + {reply} tokens", count(counsel.receipt.calls, "call"))
        }
        None => String::new(),
    };
    format!(
        "model {}{cost}{}",
        counsel.author,
        counsel.trouble.iter().map(|it| format!("; {}", it.detail)).collect::<String>()
    )
}

/// What the user should hear at once of the reply that has just come.
pub fn news(state: &State) -> Vec<String> {
    let Some(heard) = state.heard.last().filter(|it| !it.is_cancelled && it.task.is_some()) else {
        return Vec::new();
    };
    let (Counsel { author, trouble, remarks, .. }, mut lines) = (&heard.counsel, Vec::new());
    lines.extend(trouble.iter().map(|it| format!("warning: model {author}: {}", it.detail)));
    lines.extend(
        (heard.candidates > 0).then(|| format!("model {author}: {}", count(heard.candidates, "candidate"))),
    );
    lines.extend(remarks.wishes.iter().filter(|_| state.settings.approvers.is_empty()).map(|wish| {
        format!("model {author} wishes for a change, and the hunt has no --approver: {}", Change::from(wish))
    }));
    lines.extend(
        state.silence().map(|it| format!("the hunt goes on without asking the model again: {}", why(it))),
    );
    lines
}

fn why(silence: Silence) -> &'static str {
    match silence {
        Silence::CallsSpent => "the cap on calls is reached",
        Silence::TokensSpent => "another call could pass the cap on tokens",
        Silence::Unavailable => "it gives no answer",
        Silence::TooLong => "no useful prompt is short enough for it",
        Silence::NoCandidates => "its last replies had no candidates",
    }
}

impl Report<'_> {
    /// Of all runs: the calls, and the tokens of prompts and of replies.
    fn model_cost(&self) -> [u64; 3] {
        let asked = self.state.heard.iter().filter(|heard| heard.task.is_some()).map(|heard| &heard.counsel);
        asked.fold([0; 3], |[calls, prompts, replies], it| {
            let (prompt, reply) = it.tokens();
            [
                calls + u64::from(it.receipt.calls.max(1)),
                prompts + u64::from(prompt),
                replies + u64::from(reply),
            ]
        })
    }

    /// One sentence, if a model was asked.
    pub(crate) fn model_line(&self) -> Option<String> {
        let ([calls, prompts, replies], state) = (self.model_cost(), self.state);
        let last = state.heard.iter().rfind(|heard| heard.task.is_some())?;
        let trouble = last.counsel.trouble.iter().map(|it| format!(" ({})", it.detail)).collect::<String>();
        let end = state
            .silence()
            .map(|it| format!(" It was asked no more: {}{trouble}.", why(it)))
            .unwrap_or_default();
        let (author, calls) = (&last.counsel.author, count(calls, "call"));
        Some(format!(
            "The model {author} had {calls}, with {prompts} tokens of prompts and {replies} of replies.{end}"
        ))
    }

    pub(crate) fn model_markdown(&self) -> Vec<String> {
        let rows = self.state.heard.iter().map(|heard| {
            let remarks = &heard.counsel.remarks;
            let wishes =
                remarks.wishes.iter().map(|it| format!(" It wishes to {}: {}", Change::from(it), it.reason));
            let words = format!(
                "{}{}{}",
                remarks.critique,
                wishes.collect::<String>(),
                miscited(&heard.counsel, None)
            );
            [heard.event.to_string(), text(&account(heard)), heard.candidates.to_string(), text(&words)]
        });
        let note = "A model's words decide nothing. Its candidates have the statuses that the kernel's checks gave \
                    them, and its remarks are not checked, but for whether what they cite exists.";
        let table = table(["Event", "Reply", "Candidates", "Model-written remarks, unchecked"], rows);
        let line = self.model_line().map(|line| text(&line));
        table.map_or(Vec::new(), |table| line.into_iter().chain([table, note.into()]).collect())
    }

    pub(crate) fn model_json(&self) -> Option<Value> {
        let (state, [calls, prompt_tokens, reply_tokens]) = (self.state, self.model_cost());
        let replies = state.heard.iter().map(|Heard { counsel, event, candidates, is_cancelled, .. }| {
            json!({
                "event": event,
                "author": counsel.author,
                "served_by": counsel.receipt.served_by,
                "template": counsel.template,
                "cancelled": is_cancelled,
                "candidates": candidates,
                "trouble": counsel.trouble,
                "model_written": counsel.remarks,
                "miscited": counsel.miscited,
            })
        });
        let replies: Vec<Value> = replies.collect();
        (!replies.is_empty() || state.runs.iter().any(|run| run.consultation.is_some())).then(|| {
            json!({
                "calls": calls,
                "prompt_tokens": prompt_tokens,
                "reply_tokens": reply_tokens,
                "silence": state.silence(),
                "replies": replies,
            })
        })
    }
}
