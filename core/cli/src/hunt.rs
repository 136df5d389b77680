//! `cairn hunt` and `resume`.

use std::path::Path;

use anyhow::Result;
use cairn_frontend::Aim;
use cairn_hunt::{State, Stop, Usage, Verdict};
use cairn_ledger::Key;
use cairn_runner::{Choice, Options, Outset, Record, Resumption, ledger_of};

use crate::arguments::{Hunt, Resume};
use crate::screen::Screen;
use crate::{design, hints, machine, output};

pub fn run(arguments: Hunt) -> Result<u8> {
    let out = output::folder(arguments.out.clone(), "cairn-out")?;
    let record = search(&arguments, &out)?;
    output::publish(&record, &out, arguments.json)?;
    Ok(exit_code(&record.state, true))
}

pub fn resume(
    Resume { dir, budget, necessity, jobs, sources, json, launcher, grants }: Resume,
) -> Result<u8> {
    let launch = machine::launch(&launcher)?;
    let options = Resumption {
        home: machine::home()?,
        budget,
        necessity,
        jobs: machine::jobs(jobs, &launch),
        launch,
        grants,
        sources,
    };
    let (record, has_searched) =
        cairn_runner::resume(&ledger_of(&dir)?, &options, machine::stop_signal(), &mut Screen::new())?;
    output::publish(&record, output::folder_of(&dir), json)?;
    Ok(exit_code(&record.state, has_searched))
}

/// A verdict that is new comes before a request that waits.
fn exit_code(state: &State, has_searched: bool) -> u8 {
    match state.conclusion().verdict {
        _ if state.awaits_approval() && !has_searched => 4,
        Verdict::Proved | Verdict::Covered => 0,
        Verdict::FailureConfirmed | Verdict::Uncoverable => 1,
        Verdict::Inconclusive if state.awaits_approval() && state.stop != Some(Stop::User) => 4,
        Verdict::Inconclusive => 3,
    }
}

pub fn search(arguments: &Hunt, out: &Path) -> Result<Record> {
    let usage = match (arguments.towards, arguments.snapshot) {
        (true, _) => Usage::Towards,
        (_, true) => Usage::Snapshot,
        _ => Usage::Run,
    };
    let launch = machine::launch(&arguments.launcher)?;
    let options = Options {
        home: machine::home()?,
        from: arguments.from.clone().map(|path| Outset {
            path,
            at: arguments.at.clone(),
            scope: arguments.scope.clone(),
            usage,
        }),
        hints: hints::gather(
            arguments.waypoints.as_deref(),
            &arguments.via,
            &arguments.helpers,
            &State::default(),
        )?,
        plugins: Choice {
            backends: arguments.backends.clone(),
            analysers: arguments.analysers.clone(),
            proposers: arguments.proposers.clone(),
            settings: arguments.settings.clone(),
            grants: arguments.grants.clone(),
        },
        baseline: arguments.baseline,
        budget: arguments.budget,
        necessity: arguments.necessity,
        seed: arguments.seed,
        jobs: machine::jobs(arguments.jobs, &launch),
        launch,
        approvers: arguments.approvers.iter().map(|key| Key::public_of(key)).collect::<Result<_, _>>()?,
    };
    let aim = Aim {
        assertion: arguments.assertion.clone(),
        cover: arguments.cover.clone(),
        is_for_covers: arguments.covers,
        is_for_all: arguments.all,
        waived: arguments.waived.clone(),
        assumed: arguments.assume.clone(),
        skipped: arguments.skipped.clone(),
    };
    let design = design::elaborate(&arguments.design, aim)?;
    cairn_runner::hunt(&design, &options, out, machine::stop_signal(), &mut Screen::new())
}
