//! `cairn hunt` and `resume`.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use cairn_frontend::TargetRequest;
use cairn_hunt::{Evidence, Stop, Usage, Verdict};
use cairn_ledger::Key;
use cairn_runner::{
    EarlierHunt, LlmOptions, Options, PluginChoice, Record, Resumption, StartTrace, ledger_of,
};
use cairn_scheduler::Lanes;

use crate::arguments::{Hunt, Resume};
use crate::output::Folder;
use crate::screen::Screen;
use crate::{context, design, hints, machine, output, report_files, start_trace};

pub fn run(arguments: Hunt) -> Result<u8> {
    let out = Folder::new(arguments.out.clone(), "cairn-out")?;
    let record = search(&arguments, &out)?;
    output::publish(&record, out.claim()?, arguments.json)?;
    Ok(exit_code(&record.hunt, true))
}

pub fn resume(arguments: Resume) -> Result<u8> {
    let (record, has_searched) = resume_until(&arguments, machine::stop_signal())?;
    output::publish(&record, output::folder_of(&arguments.dir), arguments.json)?;
    Ok(exit_code(&record.hunt, has_searched))
}

pub fn resume_until(arguments: &Resume, stop: &AtomicBool) -> Result<(Record, bool)> {
    report_files::check_own(&arguments.dir)?;
    let launch = machine::launch(&arguments.launcher)?;
    let yosys = Some(machine::front_end(&arguments.yosys)?.yosys);
    let options = Resumption {
        home: machine::home()?,
        clock: machine::clock()?,
        budget: arguments.budget,
        jobs: machine::jobs(arguments.jobs, &launch),
        memory_mb: arguments.memory,
        launch,
        necessity: arguments.necessity,
        grants: arguments.grants.clone(),
        backends: arguments.backends.clone(),
        settings: arguments.settings.clone(),
        sources: arguments.sources.clone(),
        llm: LlmOptions { model: arguments.model.settings(), yosys, ..LlmOptions::default() },
    };
    let ledger = ledger_of(&arguments.dir)?;
    cairn_runner::resume(&ledger, &options, Box::new(Lanes::default()), stop, &mut Screen::new())
}

/// The exit code. A verdict that is new comes before a change request that waits.
pub fn exit_code(hunt: &Evidence, has_searched: bool) -> u8 {
    match hunt.conclusion().verdict {
        _ if hunt.awaits_approval() && !has_searched => 4,
        Verdict::Proved | Verdict::Covered | Verdict::BoundedPass => 0,
        Verdict::FailureConfirmed | Verdict::Uncoverable => 1,
        Verdict::Inconclusive if hunt.awaits_approval() && hunt.stop != Some(Stop::User) => 4,
        Verdict::Inconclusive => 3,
    }
}

pub fn search(arguments: &Hunt, out: &Folder) -> Result<Record> {
    search_until(arguments, out, machine::stop_signal)
}

/// Runs a new hunt. `stop` is asked for only after elaboration, since until then Ctrl-C should end the program.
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
    let Hunt { waypoints, via, helpers, .. } = arguments;
    let mut options = Options {
        home: machine::home()?,
        clock: machine::clock()?,
        from: None,
        like: arguments.like.as_deref().map(EarlierHunt::open).transpose()?,
        hints: hints::gather(waypoints.as_deref(), via, helpers, &Evidence::default())?,
        plugins: PluginChoice {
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
        memory_mb: arguments.memory,
        launch,
        approvers: arguments.approvers.iter().map(|key| Key::public_of(key)).collect::<Result<_, _>>()?,
        llm: LlmOptions {
            model: arguments.model.settings(),
            notes: context::notes(&arguments.specifications, arguments.description.as_deref())?,
            note_files: arguments.specifications.clone(),
            yosys: Some(machine::front_end(&arguments.design.yosys)?.yosys),
        },
    };
    let selection = TargetRequest {
        assertion: arguments.assertion.clone(),
        cover: arguments.cover.clone(),
        asserted: arguments.asserted.clone(),
        depth: arguments.depth,
        is_for_covers: arguments.covers,
        is_for_all: arguments.all,
        waived: arguments.waived.clone(),
        assumed: arguments.assume.clone(),
        skipped: arguments.skipped.clone(),
    };
    let mut request = design::request(&arguments.design, selection);
    let has_inputs = !request.inputs.is_empty() || !request.file_lists.is_empty();
    if let Some(earlier) = options.like.as_ref().filter(|_| !has_inputs) {
        request = design::amended(earlier.request(&options.home)?, request)?;
    }
    let design = design::elaborate(&request, &arguments.design.yosys)?;
    options.from = match (&arguments.from, options.like.as_ref().filter(|earlier| earlier.has_run())) {
        (Some(path), _) => Some(StartTrace {
            at: arguments.at.clone(),
            scope: arguments.scope.clone(),
            ..start_trace::open(path, usage)?
        }),
        (None, earlier) => earlier.map(|it| start_trace::open(&it.ledger, Usage::Like)).transpose()?,
    };
    let scheduler = Box::new(Lanes::default());
    cairn_runner::hunt(&design, &options, scheduler, out.claim()?, stop(), &mut Screen::new())
}
