//! A ledger may be copied into any folder, and its report must not take the place of the user's files there.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use cairn_ledger::Reader;
use cairn_report::{BUNDLE, plain};
use cairn_runner::{Record, ledger_of, report_files};
use serde_json::Value;

/// For a command that writes or removes the report of an existing hunt, before it changes anything.
///
/// The files with a report's names are the hunt's if `result.json` says so. Without that, as after a kill,
/// each must have the very bytes that the ledger gives it.
pub fn check(hunt: &Path) -> Result<()> {
    let ledger = ledger_of(hunt)?;
    let is_there = |name: &str| ledger.with_file_name(name).symlink_metadata().is_ok();
    let found = report_files(&ledger);
    if found.is_empty() && !is_there(BUNDLE) || has_own_result(&ledger)? {
        return Ok(());
    }
    let due: BTreeMap<_, _> = Record::open(hunt)?.report().files().into_iter().collect();
    let is_lost = |name: &&String| {
        is_there(name) && due.get(*name).is_none_or(|bytes| read(&ledger, name).as_ref() != Some(bytes))
    };
    match found.iter().chain(due.keys()).find(is_lost) {
        Some(name) => bail!(
            "{} is not of this hunt's report, and would be lost; move it, or give the ledger a folder of its own",
            plain(&ledger.with_file_name(name).to_string_lossy())
        ),
        None => Ok(()),
    }
}

fn has_own_result(ledger: &Path) -> Result<bool> {
    let result = read(ledger, "result.json").and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let Some(result) = result else { return Ok(false) };
    let entries = Reader::open(ledger)?.chain()?;
    Ok(entries.first().is_some_and(|first| result["ledger"]["hunt"] == first.hash.to_string()))
}

/// A file beside the ledger, unless it is a link or a pipe.
fn read(ledger: &Path, name: &str) -> Option<Vec<u8>> {
    let path = ledger.with_file_name(name);
    path.symlink_metadata().ok().filter(|it| it.is_file()).and_then(|_| std::fs::read(path).ok())
}
