//! `cairn status`, `log` and `report`. Each reads the ledger alone.

use std::path::Path;

use anyhow::Result;
use cairn_report::{Report, progress};
use cairn_runner::Record;

use crate::output::{self, print};

pub fn status(dir: &Path, json: bool) -> Result<u8> {
    let Record { state, problem, failure } = Record::open(dir)?;
    let report = Report::new(&state, &problem, failure.as_ref());
    print(&match (json, &state.ended) {
        (true, _) => report.json(),
        (false, Some(_)) => report.summary(),
        (false, None) => {
            format!("{}At its last event: {}\n", report.summary(), progress::line(&state, state.elapsed_ms()))
        }
    })?;
    Ok(0)
}

pub fn log(dir: &Path, json: bool) -> Result<u8> {
    cairn_runner::read_log(dir, &mut |entry, event, state| {
        let line = if json {
            let (number, hash, previous, time_ms) = (entry.number, entry.hash, entry.previous, entry.time_ms);
            let (actor, kind, payload) = (&entry.actor, &entry.kind, &entry.payload);
            serde_json::json!({
                "number": number, "hash": hash, "previous": previous, "time_ms": time_ms,
                "actor": actor, "kind": kind, "payload": payload,
            })
            .to_string()
        } else {
            let (time, words) = (state.elapsed_ms() as f64 / 1000.0, cairn_report::describe(state, event));
            format!("{:>5} {time:>8.3} s  {:<18}  {words}", entry.number, entry.kind)
        };
        print(&(line + "\n"))
    })?;
    Ok(0)
}

pub fn report(dir: &Path, json: bool) -> Result<u8> {
    let folder = dir.parent().filter(|_| dir.is_file()).unwrap_or(dir);
    output::publish(&Record::open(dir)?, folder, json)?;
    Ok(0)
}
