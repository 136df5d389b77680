//! Carries out a hunt's steps and appends their results to its ledger; resumes, verifies and replays one.

mod aim;
mod audit;
mod checkout;
mod crew;
mod drive;
mod journal;
mod plugins;
mod post;
mod record;
mod recording;
mod resume;
mod retrial;
mod revision;
mod stage;
mod statement;
mod task;
mod why;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cairn_frontend::Elaborated;
use cairn_hunt::{Event, Offer, Origin, Proposal, Run, Settings, State};
use cairn_ledger::Key;
use cairn_sat::Cadical;

pub use audit::replay::{Difference, Replay, replay};
pub use audit::verify::{Knowledge, Verification, verify};
pub use cairn_host::CAPABILITIES;
use journal::Journal;
pub use plugins::Choice;
pub use post::{Delivery, Post};
pub use record::{Record, ledger_of, read_log, report_files};
pub use recording::Outset;
pub use resume::{Resumption, resume};
pub use revision::FrontEnd;
pub use why::Inquiry;

/// A hash of the source code that this program was built from.
pub const BUILD: &str = env!("CAIRN_BUILD");
pub const LEDGER: &str = "ledger.db";
pub const CHECKPOINT: &str = "checkpoint";

/// How to hunt.
#[derive(Clone, Debug)]
pub struct Options {
    /// Holds the key and the caches.
    pub home: PathBuf,
    pub from: Option<Outset>,
    pub hints: Vec<Offer>,
    pub plugins: Choice,
    pub baseline: bool,
    pub budget: Duration,
    pub seed: u64,
    pub jobs: usize,
    /// Public keys.
    pub approvers: Vec<String>,
}

/// Follows a hunt as it runs.
pub trait Watcher {
    /// `state` has the event in it.
    fn event(&mut self, state: &State, event: &Event);
    /// Called at least every tenth of a second while the hunt waits for its tasks.
    fn tick(&mut self, state: &State, elapsed: Duration);
    /// Something that the user should know, and that is no event.
    fn news(&mut self, line: &str);
}

/// Runs a hunt to its end, with its evidence in the folder `out`. All that the user may have got
/// wrong is checked before anything is written there. Setting `stop` ends it early and in order.
pub fn hunt(
    design: &Elaborated,
    options: &Options,
    out: &Path,
    stop: &AtomicBool,
    watcher: &mut dyn Watcher,
) -> Result<Record> {
    let mut loose = recording::Loose::new();
    let recorded = options.from.as_ref().map(|from| from.open(&mut loose)).transpose()?;
    let (mut elaboration, stage) = statement::state(design, recorded, &loose)?;
    let (reading, towards) = statement::outset(&elaboration, &stage.problem, &loose)?;
    let hints = statement::vet(
        &stage.problem,
        &State::default(),
        &[&options.hints[..], towards.as_slice()].concat(),
    )?;
    let plugins = plugins::load(&options.plugins, options.baseline, &options.home)?;
    let key = runner_key(&options.home)?;
    ensure!(
        !options.approvers.contains(&key.public()),
        "the runner's key cannot be an approver's; `cairn key new` makes another"
    );

    let folder = std::fs::create_dir_all(out).and_then(|()| out.canonicalize());
    let folder = folder.with_context(|| format!("cannot make the folder {}", out.display()))?;
    let root = design.root.canonicalize().unwrap_or(design.root.clone());
    elaboration.folder = pathdiff::diff_paths(&root, folder).unwrap_or(root).to_string_lossy().into();
    cairn_report::opening(&stage.problem.design.symbols, &elaboration)
        .iter()
        .for_each(|line| watcher.news(line));
    let mut journal = Journal::draft(&out.join(LEDGER), key, watcher)?;
    let settings = Settings {
        run: this_run(options.budget, options.jobs),
        seed: options.seed.to_string(),
        baseline: options.baseline,
        plugins: plugins.iter().map(|plugin| plugin.record(&mut journal)).collect::<Result<_>>()?,
        approvers: options.approvers.clone(),
    };
    let sources = design.sources.iter().map(|source| &source.bytes).chain(loose.values()).map(Vec::as_slice);
    for bytes in sources.chain([stage.texts.model.as_bytes(), stage.texts.symbols.as_bytes()]) {
        journal.put(bytes)?;
    }
    journal.append(Event::HuntStarted(settings))?;
    journal.append(Event::DesignElaborated(elaboration))?;
    let mut findings = stage::Findings::default();
    if let Some(reading) = reading {
        findings.traces.extend(reading.traces.iter().map(|trace| (Origin::Reading(0), trace.clone())));
        journal.append(reading)?;
    }
    if !hints.is_empty() {
        let proposal = Proposal { turn: None, context: None, reply: None, offers: hints, fault: None };
        journal.append(Event::Proposed(proposal))?;
    }
    journal.publish()?;
    let plugins: Vec<_> = plugins.into_iter().map(|loaded| Arc::new(loaded.plugin)).collect();
    drive::drive(journal, (stage, findings), &plugins, stop)
}

/// The key that signs this user's events. It is made on first use.
pub fn runner_key(home: &Path) -> Result<Key> {
    Ok(Key::load_or_create(&home.join("keys").join("runner"))?)
}

fn this_run(budget: Duration, jobs: usize) -> Run {
    let (cairn, build) = (env!("CARGO_PKG_VERSION").into(), BUILD.into());
    Run { cairn, build, solver: Cadical::signature(), budget_ms: budget.as_millis() as u64, jobs }
}
