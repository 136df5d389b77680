//! Carries out a hunt's steps and appends their results to its ledger; resumes, verifies and replays one.

mod aim;
mod assistant;
mod audit;
mod checkout;
mod cluster;
mod confirm;
mod crew;
mod drive;
mod exhibits;
mod grants;
mod inquiry;
mod journal;
mod keys;
mod like;
mod plugins;
mod post;
mod record;
mod recording;
mod resume;
mod retrial;
mod revision;
mod shelf;
mod stage;
mod statement;
mod task;
mod why;
mod wish;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cairn_frontend::Elaborated;
use cairn_hunt::{Calling, Event, Note, Offer, Origin, Proposal, Run, Settings, State};
use cairn_ledger::Key;
use cairn_sat::Cadical;

use assistant::Assistant;
pub use assistant::{Advising, ModelSettings};
pub use audit::replay::{Difference, Replay, replay};
pub use audit::verify::{Knowledge, Verification, verify};
pub use cairn_context::{METHOD, Text};
pub use cairn_host::{CAPABILITIES, Description};
use cluster::Launcher;
pub use cluster::{Launch, serve};
pub use grants::Grants;
pub use inquiry::{Inquiry, Prompt, Values};
use journal::Journal;
pub use keys::{claim_keys, key_variable};
pub use like::Earlier;
pub use plugins::Choice;
pub use post::{Delivery, Post};
pub use record::{Record, ledger_of, read_log, report_files};
pub use recording::Outset;
pub use resume::{Resumption, resume};
pub use revision::FrontEnd;
pub use shelf::{Profile, Shelf, read_plugin};
pub use why::Why;

/// A hash of the source code that this program was built from.
pub const BUILD: &str = env!("CAIRN_BUILD");
pub const LEDGER: &str = "ledger.db";
pub const CHECKPOINT: &str = "checkpoint";

/// How to hunt.
pub struct Options {
    /// Holds the key and the caches.
    pub home: PathBuf,
    pub from: Option<Outset>,
    pub like: Option<Earlier>,
    pub hints: Vec<Offer>,
    pub plugins: Choice,
    pub baseline: bool,
    pub budget: Duration,
    /// For asking which waypoints a failure needs. `None` is a small part of the hunt's time.
    pub necessity: Option<Duration>,
    pub seed: u64,
    pub jobs: usize,
    pub launch: Option<Launch>,
    /// Public keys.
    pub approvers: Vec<String>,
    pub advising: Advising,
}

/// Follows a hunt as it runs.
pub trait Watcher {
    /// `state` has the event in it. It may not be stored yet.
    fn event(&mut self, _state: &State, _event: &Event) {}
    /// Called at least every tenth of a second while the hunt waits for its tasks.
    fn tick(&mut self, state: &State, elapsed: Duration);
    /// Something that the user should know. If it tells of an event, that is stored.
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
    let from = options.from.clone().or_else(|| options.like.as_ref()?.outset());
    let recorded = from.map(|from| from.open(&mut loose)).transpose()?;
    let (mut elaboration, stage) = statement::state(design, recorded, &loose)?;
    let (reading, towards) = statement::outset(&elaboration, &stage.problem, &loose)?;
    let hints = statement::vet(
        &stage.problem,
        &State::default(),
        &[&options.hints[..], towards.as_slice()].concat(),
    )?;

    let model = options.advising.model.complete(&options.home)?;
    let (mut plugins, left_out) =
        plugins::load(&options.plugins, options.baseline, model.is_some(), &options.home)?;
    let advisers = plugins.iter_mut().filter(|it| it.calling() == Calling::Adviser).map(|it| &mut it.plugin);
    let assistant = Assistant::engage(model.as_ref(), advisers.collect())?;
    let key = runner_key(&options.home)?;
    ensure!(
        !options.approvers.contains(&key.public()),
        "the runner's key cannot be an approver's; `cairn key new` makes another"
    );
    let launcher = options.launch.as_ref().map(|launch| {
        let records = plugins.iter().map(|it| (it.describe(it.hash()), &it.plugin));
        let store: recording::Loose = plugins.iter().map(|it| (it.hash(), it.bytes.to_vec())).collect();
        Launcher::open(launch, records, &store)
    });
    let launcher = launcher.transpose()?;

    let folder = std::fs::create_dir_all(out).and_then(|()| out.canonicalize());
    let folder = folder.with_context(|| format!("cannot make the folder {}", out.display()))?;
    let root = design.root.canonicalize().unwrap_or(design.root.clone());
    options.like.iter().for_each(|earlier| earlier.compare(&mut elaboration, &stage));
    elaboration.folder = pathdiff::diff_paths(&root, folder).unwrap_or(root).to_string_lossy().into();
    cairn_report::opening(&stage.problem.design.symbols, &elaboration)
        .iter()
        .for_each(|line| watcher.news(line));
    assistant.iter().for_each(|it| watcher.news(&it.notice));
    let mut files: Vec<_> = design.sources.iter().map(|source| design.root.join(&source.path)).collect();
    files.extend(options.from.iter().flat_map(Outset::paths).chain(options.like.iter().map(Earlier::ledger)));
    files.extend(options.advising.note_files.iter().cloned());
    let mut journal = Journal::draft(&out.join(LEDGER), key, &files, watcher)?;
    let mut note = |it: &Text| Ok(Note { name: it.name.clone(), bytes: journal.put(it.text.as_bytes())? });
    let notes = options.advising.notes.iter().map(&mut note).collect::<Result<_>>()?;
    let settings = Settings {
        run: Run {
            consultation: assistant.map(|it| it.consultation),
            ..this_run(options.budget, options.necessity, options.jobs, &options.launch)
        },
        seed: options.seed.to_string(),
        baseline: options.baseline,
        plugins: plugins.iter().map(|plugin| plugin.record(&mut journal)).collect::<Result<_>>()?,
        approvers: options.approvers.clone(),
        left_out,
        notes,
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
        journal.append(Event::Proposed(Proposal { offers: hints, ..Proposal::default() }))?;
    }
    // A change may have made nonsense of an earlier waypoint, so those are left to the hunt's own gate.
    for proposal in options.like.iter().flat_map(Earlier::proposals) {
        journal.append(Event::Proposed(proposal))?;
    }
    journal.publish()?;
    let plugins: Vec<_> = plugins.into_iter().map(|loaded| Arc::new(loaded.plugin)).collect();
    drive::drive(
        journal,
        (stage, findings),
        &plugins,
        launcher,
        &options.advising.front_end(&options.home),
        stop,
    )
}

/// The key that signs this user's events. It is made on first use.
pub fn runner_key(home: &Path) -> Result<Key> {
    Ok(Key::load_or_create(&home.join("keys").join("runner"))?)
}

/// The programs that this user's settings let plugins run.
pub fn toolbox(home: &Path) -> Result<Arc<cairn_host::Toolbox>> {
    Ok(Arc::new(cairn_host::Toolbox::new(home, cairn_frontend::Abc::version())?))
}

fn this_run(budget: Duration, necessity: Option<Duration>, jobs: usize, launch: &Option<Launch>) -> Run {
    let (cairn, build) = (env!("CARGO_PKG_VERSION").into(), BUILD.into());
    let launcher = launch.as_ref().map(Launch::name);
    let (budget_ms, necessity_ms) = (budget.as_millis() as u64, necessity.map(|it| it.as_millis() as u64));
    Run {
        cairn,
        build,
        launcher,
        solver: Cadical::signature(),
        budget_ms,
        jobs,
        necessity_ms,
        consultation: None,
    }
}
