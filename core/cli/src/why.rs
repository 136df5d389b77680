//! `cairn why`: prints why a signal has its value in a cycle of a hunt's trace.

use anyhow::{Context, Result};
use cairn_runner::Record;

use crate::arguments::Why;
use crate::{machine, output, print};

pub fn run(Why { dir, value, target, analyser, json }: Why) -> Result<u8> {
    let (expression, cycle) = value.as_deref().map(split).transpose()?.unzip();
    let asked = cairn_runner::Why { target, expression, cycle: cycle.flatten(), analyser };
    let record = Record::open(&dir)?;
    let explanation = record.why(&asked, &machine::home()?)?;
    print(&match json {
        true => format!("{:#}\n", serde_json::to_value(&explanation)?),
        false => output::report(&record).account(&explanation),
    })?;
    Ok(0)
}

/// Splits `SIGNAL@CYCLE`. An escaped name may have an `@` of its own, and ends at a space.
fn split(value: &str) -> Result<(String, Option<u32>)> {
    let is_in_name = |before: &str| before.rsplit(' ').next().is_some_and(|word| word.contains('\\'));
    match value.rsplit_once('@').map(|(before, cycle)| (before, cycle.trim().parse().ok())) {
        Some((before, None)) if is_in_name(before) => Ok((value.into(), None)),
        Some((before, cycle)) => {
            let cycle = cycle.context("a cycle's number must follow the `@`, as in `dut.count@120`")?;
            Ok((before.into(), Some(cycle)))
        }
        None => Ok((value.into(), None)),
    }
}
