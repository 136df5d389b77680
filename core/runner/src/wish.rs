//! A model's wish to change the problem becomes a request, like anybody's.

use anyhow::{Result, anyhow};
use cairn_hunt::{Change, Counsel, Event};

use crate::journal::Journal;
use crate::revision::{self, FrontEnd};
use crate::task::turns::{Blobs, Report};

/// The changes, and a reason that says whose words it has and what they cite falsely.
pub fn plea(counsel: &Counsel) -> (Vec<Change>, String) {
    let (wishes, doubts) = (&counsel.remarks.wishes, cairn_report::miscited(counsel, None));
    let reasons: Vec<&str> = wishes.iter().map(|wish| wish.reason.as_str()).collect();
    let reason = format!("[model-written, {}] {}{doubts}", counsel.author, reasons.join(" "));
    (wishes.iter().map(Change::from).collect(), reason)
}

/// Files the wishes of the last event, if somebody could approve them. A wish that makes no sense stops nothing.
pub fn file(journal: &mut Journal, tool: &FrontEnd) -> Result<()> {
    let state = journal.state();
    let Some(heard) = state.heard.last().filter(|heard| heard.event + 1 == state.events) else {
        return Ok(());
    };
    let (changes, reason) = plea(&heard.counsel);
    let is_known = state.dockets().any(|(_, docket, _)| docket.request.design.changes.ends_with(&changes));
    let mut earlier = state.heard.iter().rev().skip(1).take_while(|it| it.revision == heard.revision);
    let is_repeated = earlier.any(|it| it.task.is_some() && plea(&it.counsel).0 == changes);
    if changes.is_empty() || is_known || is_repeated || state.settings.approvers.is_empty() {
        return Ok(());
    }
    let made =
        revision::request(journal, &state.design, &changes, &reason, tool).and_then(|(request, stage)| {
            let event = Event::ChangeRequested(request);
            state.clone().apply(state.last.clone(), event.clone()).map_err(|it| anyhow!(it.reason))?;
            let blobs = Blobs(vec![stage.texts.model.clone(), stage.texts.symbols.clone()]);
            Ok(Report { event, blobs, traces: Vec::new() })
        });
    match made {
        Ok(report) => journal.append(report)?,
        Err(cause) => journal.news(&format!("warning: the model's wish makes no request: {cause:#}")),
    }
    Ok(())
}
