//! Converts between a ledger's entries and events, and folds them.

use anyhow::{Result, anyhow, bail, ensure};
use cairn_hunt::{Event, Evidence, Stamp};
use cairn_ledger::Entry;
use serde_json::Value;

/// Hears of each event, with the evidence that has it folded in.
pub type Visitor<'v> = dyn FnMut(&Entry, &Event, &Evidence) -> Result<()> + 'v;

pub fn fold(entries: &[Entry], visit: &mut Visitor) -> Result<Evidence> {
    let mut hunt = Evidence::default();
    for entry in entries {
        let event = event(entry)?;
        hunt.apply(stamp(entry, &hunt)?, event.clone())?;
        visit(entry, &event, &hunt)?;
    }
    ensure!(hunt.events >= 2, "the ledger has no design");
    Ok(hunt)
}

/// An event has a word that this version does not know. The event may be true, and from a later version.
#[derive(Debug, thiserror::Error)]
#[error("event {0} has the word `{1}`, which this cairn does not know; use a newer cairn")]
pub struct UnknownWord(u64, String);

pub fn event(entry: &Entry) -> Result<Event> {
    serde_json::from_str(&entry.body).or_else(|cause| {
        let cause = cause.to_string();
        match cause.strip_prefix("unknown variant `").and_then(|rest| rest.split_once('`')) {
            Some((word, _)) => bail!(UnknownWord(entry.number, word.escape_debug().to_string())),
            None => bail!("event {} is malformed: {cause}", entry.number),
        }
    })
}

/// The stamp of an entry. `hunt` has the events before that entry.
pub fn stamp(entry: &Entry, hunt: &Evidence) -> Result<Stamp> {
    let mut stamp =
        Stamp { time_ms: entry.time_ms, hash: entry.hash, actor: entry.actor.clone(), ..Stamp::default() };
    if let Some(letter) = &entry.letter {
        let signed = letter.open(hunt.first.hash).map_err(|reason| anyhow!(reason))?;
        (stamp.author, stamp.decides) = (Some(signed.author), signed.decides);
        stamp.signed_request = Some(letter.hash());
    }
    Ok(stamp)
}

/// Splits an event into its kind and payload.
pub fn split(event: &Event) -> (String, Value) {
    let mut json = serde_json::to_value(event).expect("an event is plain data");
    (json["kind"].as_str().expect("an event has a kind").into(), json["payload"].take())
}
