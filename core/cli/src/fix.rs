//! `cairn fix`: prints patches for a hunt's failure, and writes them beside its report.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use cairn_runner::{FixOptions, Record, ledger_of};
use cairn_scheduler::Lanes;

use crate::arguments::Fix;
use crate::screen::Screen;
use crate::{machine, output, print, report_files};

pub fn run(arguments: &Fix) -> Result<u8> {
    let (record, counterexample) = search(arguments, machine::stop_signal())?;
    let report = output::write(&record, output::folder_of(&arguments.dir))?;
    print(&if arguments.json {
        report.fix_json(counterexample)
    } else {
        report.patch_account(counterexample)
    })?;
    let survives = record.hunt.patches.ranked(counterexample).iter().any(|it| it.1.status.survives());
    Ok(if survives { 0 } else { 3 })
}

/// Searches for patches, and gives the place of the counterexample that they are for.
pub fn search(arguments: &Fix, stop: &AtomicBool) -> Result<(Record, usize)> {
    report_files::check_own(&arguments.dir)?;
    let options = FixOptions {
        home: machine::home()?,
        target: arguments.target.clone(),
        modules: arguments.modules.clone(),
        budget: arguments.budget,
        jobs: machine::jobs(arguments.jobs, &None),
        llm: arguments.model.settings(),
        clock: machine::clock()?,
    };
    let (ledger, tool) = (ledger_of(&arguments.dir)?, machine::front_end(&arguments.yosys)?);
    cairn_runner::fix(&ledger, &options, (&tool, &|| Box::new(Lanes::default())), stop, &mut Screen::new())
}
