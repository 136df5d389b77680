//! `cairn hunt` and `resume`.

use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use cairn_frontend::{Aim, Request};
use cairn_hunt::{State, Stop, Usage, Verdict};
use cairn_ledger::Key;
use cairn_runner::{Advising, Choice, Earlier, Options, Outset, Record, Resumption, ledger_of};

use crate::arguments::{Hunt, Resume};
use crate::output::Folder;
use crate::screen::Screen;
use crate::{context, design, hints, machine, output, overwriting};

pub fn run(arguments: Hunt) -> Result<u8> {
    let out = Folder::new(arguments.out.clone(), "cairn-out")?;
    let record = search(&arguments, &out)?;
    output::publish(&record, out.claim()?, arguments.json)?;
    Ok(exit_code(&record.state, true))
}

pub fn resume(arguments: Resume) -> Result<u8> {
    let (record, has_searched) = resume_until(&arguments, machine::stop_signal())?;
    output::publish(&record, output::folder_of(&arguments.dir), arguments.json)?;
    Ok(exit_code(&record.state, has_searched))
}

pub fn resume_until(arguments: &Resume, stop: &AtomicBool) -> Result<(Record, bool)> {
    overwriting::check(&arguments.dir)?;
    let launch = machine::launch(&arguments.launcher)?;
    let options = Resumption {
        home: machine::home()?,
        budget: arguments.budget,
        jobs: machine::jobs(arguments.jobs, &launch),
        launch,
        necessity: arguments.necessity,
        grants: arguments.grants.clone(),
        sources: arguments.sources.clone(),
        advising: Advising { model: arguments.model.settings(), ..Advising::default() },
    };
    cairn_runner::resume(&ledger_of(&arguments.dir)?, &options, stop, &mut Screen::new())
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

pub fn search(arguments: &Hunt, out: &Folder) -> Result<Record> {
    search_until(arguments, out, machine::stop_signal)
}

/// `stop` is asked for only once the design is elaborated, since until then Ctrl-C should end the program.
pub fn search_until<'s>(
    arguments: &Hunt,
    out: &Folder,
    stop: impl FnOnce() -> &'s AtomicBool,
) -> Result<Record> {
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
        like: arguments.like.as_deref().map(Earlier::open).transpose()?,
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
        advising: Advising {
            model: arguments.model.settings(),
            notes: context::notes(&arguments.specifications, arguments.description.as_deref())?,
            note_files: arguments.specifications.clone(),
            yosys: Some(machine::front_end(&arguments.design.yosys)?.yosys),
        },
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
    let mut request = design::request(&arguments.design, aim);
    if let Some(earlier) =
        options.like.as_ref().filter(|_| request.inputs.is_empty() && request.file_lists.is_empty())
    {
        ensure!(
            request == Request::default(),
            "with no INPUT, --like takes the design and target as they were; to change those, give the inputs too"
        );
        request = earlier.request(&options.home)?;
    }
    let design = design::elaborate(&request, &arguments.design.yosys)?;
    cairn_runner::hunt(&design, &options, out.claim()?, stop(), &mut Screen::new())
}
