//! A change to the problem that an LLM suggests becomes a change request, like anybody's.

use anyhow::{Result, anyhow};
use cairn_hunt::{Change, Event, LlmReply};

use super::journal::Journal;
use crate::design::revision::{self, FrontEnd};
use crate::storage::{Blobs, PendingEvent};

/// An LLM reply's suggested changes, and a reason that says whose words it has and what they cite falsely.
pub fn suggested_changes(llm_reply: &LlmReply) -> (Vec<Change>, String) {
    let (wishes, marks) = (&llm_reply.remarks.wishes, cairn_hunt::words::miscited(llm_reply, None));
    let reasons: Vec<&str> = wishes.iter().map(|wish| wish.reason.as_str()).collect();
    let reason = format!("[model-written, {}] {}{marks}", llm_reply.author, reasons.join(" "));
    (wishes.iter().map(Change::from).collect(), reason)
}

/// Requests the last event's suggested changes, if somebody could approve them. A senseless one gives only a warning.
pub fn file(journal: &mut Journal, tool: &FrontEnd) -> Result<()> {
    let hunt = journal.hunt();
    let Some(last) = hunt.llm_replies.last().filter(|last| last.event + 1 == hunt.events) else {
        return Ok(());
    };
    let (changes, reason) = suggested_changes(&last.reply);
    let is_known = hunt.requests().any(|(_, known, _)| known.request.design.changes.ends_with(&changes));
    let mut earlier = hunt.llm_replies.iter().rev().skip(1).take_while(|it| it.revision == last.revision);
    let is_repeated = earlier.any(|it| {
        it.task.is_some() && it.reply.remarks.wishes.iter().map(Change::from).eq(changes.iter().cloned())
    });
    if changes.is_empty() || is_known || is_repeated || hunt.settings.approvers.is_empty() {
        return Ok(());
    }
    let made =
        revision::request(journal, &hunt.design, &changes, &reason, tool).and_then(|(request, loaded)| {
            let event = Event::ChangeRequested(request);
            hunt.clone().apply(hunt.last.clone(), event.clone()).map_err(|it| anyhow!(it.reason))?;
            let blobs = Blobs(vec![loaded.texts.model.clone(), loaded.texts.symbols.clone()]);
            Ok(PendingEvent { event, blobs, traces: Vec::new() })
        });
    match made {
        Ok(pending) => journal.append(pending)?,
        Err(cause) => journal.news(&format!("warning: the model's wish makes no request: {cause:#}")),
    }
    Ok(())
}
