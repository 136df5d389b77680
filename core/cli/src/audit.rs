//! `cairn verify` and `replay`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use cairn_report::{UNFINISHED, count, plain};
use cairn_runner::{Knowledge, Replay, Verification, Watcher, ledger_of};
use serde_json::json;

use crate::arguments::{Verify, Yosys};
use crate::machine;
use crate::output::print;
use crate::screen::Screen;

/// How often a replay tells how far it is.
const NEWS: Duration = Duration::from_secs(10);

pub fn verify(Verify { dir, trust, checkpoint, sources, certificate_budget, json }: Verify) -> Result<u8> {
    let Verification { fault, is_unfinished, established, not_established, result } = cairn_runner::verify(
        &ledger_of(&dir)?,
        &Knowledge { trust, checkpoint, sources, certificate_budget },
    )?;
    let (result, headline) = result.unzip();
    print(&match (&fault, json) {
        (_, true) => {
            let all = json!({
                "holds": fault.is_none(), "fault": fault, "established": established,
                "not_established": not_established, "unfinished": is_unfinished, "result": result,
            });
            format!("{all:#}\n")
        }
        (Some(fault), _) => format!("The evidence does not hold: {fault}\n"),
        (None, _) => format!(
            "The evidence holds{}. {}\n\nEstablished:\n{}\nNot established:\n{}",
            if is_unfinished { " as far as it goes" } else { "" },
            plain(&headline.unwrap_or_default()),
            list(established),
            list(not_established)
        ),
    })?;
    Ok(fault.is_some().into())
}

pub fn replay(dir: &Path, yosys: &Yosys, json: bool) -> Result<u8> {
    let (mut screen, mut told) = (Screen::new(), Instant::now());
    let mut progress = |done, all| {
        if told.elapsed() > NEWS {
            told = Instant::now();
            screen.news(&format!("replayed {done} of {all} events"));
        }
    };
    let Replay { fault, difference, is_unfinished, events, recomputed, taken } = cairn_runner::replay(
        &ledger_of(dir)?,
        &machine::home()?,
        &machine::front_end(yosys)?,
        &mut progress,
    )?;
    print(&match (&fault, json) {
        (_, true) => {
            let all = json!({
                "holds": fault.is_none(), "fault": fault, "difference": difference, "unfinished": is_unfinished,
                "events": events, "recomputed": recomputed, "taken": taken,
            });
            format!("{all:#}\n")
        }
        (Some(fault), _) => format!("The evidence does not hold: {fault}\n"),
        (None, _) => format!(
            "{}The replay is identical. Of {}, {recomputed} were made again from the stored sources and plugins, byte for byte.\n\n\
             Taken from the record:\n{}\nWhose keys signed it, and that its tail is whole, is for `cairn verify`.\n",
            if is_unfinished { format!("{UNFINISHED} ") } else { String::new() },
            count(events, "event"),
            list(taken.iter().map(|(what, times)| format!("{what}: {times}")))
        ),
    })?;
    Ok(fault.is_some().into())
}

fn list(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("  - {}\n", plain(&line))).collect()
}
