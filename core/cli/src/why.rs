//! `cairn why`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_runner::{Inquiry, Record};
use clap::Args;

use crate::machine;
use crate::output::print;

#[derive(Args)]
pub struct Why {
    dir: PathBuf,
    /// A signal or any expression, and a cycle of the trace [default: the failure, and the last cycle]
    #[arg(value_name = "SIGNAL@CYCLE")]
    value: Option<String>,
    /// Ask about the trace of this assertion or cover [default: the first that was found]
    #[arg(long, value_name = "LABEL")]
    target: Option<String>,
    /// The analyser to ask: a built-in one, or a .wasm file
    #[arg(long, value_name = "A", default_value = "cause")]
    analyser: String,
    /// Print the explanation as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Why { dir, value, target, analyser, json }: Why) -> Result<u8> {
    let (expression, cycle) = value.as_deref().map(split).transpose()?.unzip();
    let inquiry = Inquiry { target, expression, cycle: cycle.flatten(), analyser };
    let record = Record::open(&dir)?;
    let explanation = record.why(&inquiry, &machine::home()?)?;
    print(&match json {
        true => format!("{:#}\n", serde_json::to_value(&explanation)?),
        false => record.report().account(&explanation),
    })?;
    Ok(0)
}

/// An escaped name may have an `@` of its own, and ends at a space.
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
