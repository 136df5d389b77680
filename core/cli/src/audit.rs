//! `cairn verify` and `replay`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use cairn_hunt::words::{count, plain};
use cairn_report::UNFINISHED;
use cairn_runner::{Replay, ReviewerInputs, Verification, Watcher, ledger_of};
use cairn_scheduler::Lanes;
use serde_json::{Value, json};

use crate::arguments::{Verify, Yosys};
use crate::screen::Screen;
use crate::{machine, output, print, report_files};

/// How often a replay tells how far it is.
const NEWS: Duration = Duration::from_secs(10);

pub fn verify(Verify { dir, trust, checkpoint, sources, certificate_budget, json }: Verify) -> Result<u8> {
    let ledger = ledger_of(&dir)?;
    let files = report_files::texts(&ledger)?;
    let mut outcome =
        cairn_runner::verify(&ledger, &ReviewerInputs { trust, checkpoint, sources, certificate_budget })?;
    // A hunt that starts or ends just now changes the files.
    let files = if report_files::texts(&ledger)? == files { files } else { Vec::new() };
    let record = outcome.record.take();
    if let Some(record) = &record {
        outcome.fault = report_files::compare(record, files, &mut outcome)?;
    }
    let Verification { fault, is_unfinished, established, not_established, .. } = outcome;
    let report = record.as_ref().filter(|_| fault.is_none()).map(output::report);
    let result = report.as_ref().map(|it| serde_json::from_str::<Value>(&it.json())).transpose()?;
    let all = json!({
        "holds": fault.is_none(), "fault": fault, "established": established,
        "not_established": not_established, "unfinished": is_unfinished, "result": result,
    });
    let success = format!(
        "The evidence holds{}. {}\n\nEstablished:\n{}\nNot established:\n{}",
        if is_unfinished { " as far as it goes" } else { "" },
        plain(&report.map(|it| it.headline()).unwrap_or_default()),
        list(established),
        list(not_established)
    );
    conclude(fault, json.then_some(all), success)
}

pub fn replay(dir: &Path, yosys: &Yosys, json: bool) -> Result<u8> {
    let (mut screen, mut told) = (Screen::new(), Instant::now());
    let mut progress = |done, all| {
        if told.elapsed() > NEWS {
            told = Instant::now();
            screen.news(&format!("replayed {done} of {all} events"));
        }
    };
    let (ledger, home, tool) = (ledger_of(dir)?, machine::home()?, machine::front_end(yosys)?);
    let Replay { fault, difference, is_unfinished, events, recomputed, taken } =
        cairn_runner::replay(&ledger, &home, &tool, &mut Lanes::default(), &mut progress)?;
    let all = json!({
        "holds": fault.is_none(), "fault": fault, "difference": difference, "unfinished": is_unfinished,
        "events": events, "recomputed": recomputed, "taken": taken,
    });
    let success = format!(
        "{}The replay is identical. Of {}, {recomputed} were made again from the stored sources and plugins, byte for byte.\n\n\
         Taken from the record:\n{}\nWhose keys signed it, and that its tail is whole, is for `cairn verify`.\n",
        if is_unfinished { format!("{UNFINISHED} ") } else { String::new() },
        count(events, "event"),
        list(taken.iter().map(|(what, times)| format!("{what}: {times}")))
    );
    conclude(fault, json.then_some(all), success)
}

/// Prints the JSON if it was asked for, and otherwise the fault or else `success`. Gives the exit code.
fn conclude(fault: Option<String>, json: Option<Value>, success: String) -> Result<u8> {
    print(&match (json, &fault) {
        (Some(json), _) => format!("{json:#}\n"),
        (None, Some(fault)) => format!("The evidence does not hold: {fault}\n"),
        (None, None) => success,
    })?;
    Ok(fault.is_some().into())
}

fn list(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("  - {}\n", plain(&line))).collect()
}
