//! `cairn status` and `report`. Each needs the ledger alone.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cairn_hunt::words::count;
use cairn_ledger::{Checkpoint, Inbox, Lock, Reader};
use cairn_report::progress;
use cairn_runner::{CHECKPOINT, Record, ledger_of};

use crate::{output, print, report_files};

/// The hunt, unless its ledger is older than the checkpoint beside it.
pub fn latest(dir: &Path) -> Result<Record> {
    // A hunt that is running moves its checkpoint only to events that it has stored.
    let checkpoint = checkpoint(&ledger_of(dir)?);
    let record = Record::open(dir)?;
    if let Some(end) = checkpoint.filter(|it| it.hunt == record.hunt.first.hash) {
        let (due, found) = (end.events, u64::from(record.hunt.events));
        ensure!(due <= found, "its tail is cut: the checkpoint has {due} events, and the ledger {found}");
    }
    Ok(record)
}

pub fn status(dir: &Path, json: bool) -> Result<u8> {
    let record = latest(dir)?;
    let (hunt, report) = (&record.hunt, output::report(&record));
    print(&match (json, &hunt.ended) {
        (true, _) => report.json(),
        (false, Some(_)) => report.summary(),
        (false, None) => {
            format!("{}At its last event: {}\n", report.summary(), progress::line(hunt, hunt.elapsed_ms()))
        }
    })?;
    if let (waiting @ 1.., false) = (Inbox::of(&ledger_of(dir)?).waiting().len(), json) {
        print(&format!("The inbox has {} for the next `cairn resume`.\n", count(waiting, "letter")))?;
    }
    Ok(0)
}

pub fn report(dir: &Path, json: bool) -> Result<u8> {
    // A running hunt would make the files false with its next event.
    let _lock =
        Lock::take(&ledger_of(dir)?).context("cannot write the report now; `cairn status` reads it")?;
    let entries = Reader::open(&ledger_of(dir)?)?.entries()?;
    let covered = checkpoint(&ledger_of(dir)?).map_or(Ok(()), |it| it.check(&entries));
    covered.context(
        "the report in that folder is not of this ledger, and would be lost; copy the ledger to another",
    )?;
    report_files::check_own(dir)?;
    output::publish(&Record::open(dir)?, output::folder_of(dir), json)?;
    Ok(0)
}

/// The checkpoint beside a ledger, if it can be read. Finding fault with it is left to `verify`.
fn checkpoint(ledger: &Path) -> Option<Checkpoint> {
    Checkpoint::read(&ledger.with_file_name(CHECKPOINT)).ok()
}
