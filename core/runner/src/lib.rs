//! Carries out a hunt's steps and appends their results to its ledger.

mod consult;
mod drive;
mod job;
mod journal;
mod judge;
mod plugins;
mod record;
mod statement;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_frontend::Elaborated;
use cairn_hunt::{Event, Offer, Proposal, Settings, State};
use cairn_ledger::Key;
use cairn_sat::Cadical;

pub use cairn_host::CAPABILITIES;
use journal::Journal;
pub use plugins::Choice;
pub use record::{Record, read_log};

pub const LEDGER: &str = "ledger.db";
pub const CHECKPOINT: &str = "checkpoint";

/// How to hunt.
#[derive(Clone, Debug)]
pub struct Options {
    /// Holds the key and the caches.
    pub home: PathBuf,
    /// Predicates that the engineer adds to the design's assumptions.
    pub assume: Vec<String>,
    pub hints: Vec<Offer>,
    pub plugins: Choice,
    pub baseline: bool,
    pub budget: Duration,
    pub seed: u64,
    pub jobs: usize,
}

/// Follows a hunt as it runs.
pub trait Watcher {
    /// `state` has the event in it.
    fn event(&mut self, state: &State, event: &Event);
    /// Called at least every tenth of a second while the hunt waits for its tasks.
    fn tick(&mut self, state: &State, elapsed: Duration);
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
    let statement = statement::Statement::new(design, &options.assume)?;
    let hints = statement.vet(&options.hints)?;
    let plugins = plugins::load(&options.plugins, options.baseline, &options.home)?;
    let key = Key::load_or_create(&options.home.join("keys").join("runner"))?;

    std::fs::create_dir_all(out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    let mut journal = Journal::create(&out.join(LEDGER), key, watcher)?;
    let settings = Settings {
        cairn: env!("CARGO_PKG_VERSION").into(),
        solver: Cadical::signature(),
        budget_ms: options.budget.as_millis() as u64,
        seed: options.seed.to_string(),
        jobs: options.jobs,
        baseline: options.baseline,
        plugins: plugins.iter().map(|plugin| plugin.record(&mut journal)).collect::<Result<_>>()?,
    };
    let elaboration = statement.record(design, &mut journal)?;
    journal.append(Event::HuntStarted(settings))?;
    journal.append(Event::DesignElaborated(elaboration))?;
    if !hints.is_empty() {
        journal.append(Event::Proposed(Proposal { turn: None, reply: None, offers: hints, fault: None }))?;
    }
    let failure = drive::drive(&mut journal, &statement, &plugins, stop)?;
    let state = journal.close(&out.join(CHECKPOINT))?;
    Ok(Record { state, problem: statement.problem, failure })
}
