//! Starts a hunt, and runs it to its end.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cairn_context::Text;
use cairn_frontend::Elaborated;
use cairn_hunt::{Event, Evidence, Note, Offer, Origin, PluginKind, Proposal, Run, Settings};
use cairn_ledger::Writer;
use cairn_scheduler::Scheduler;

use super::like::EarlierHunt;
use crate::checking::imported::StartTrace;
use crate::checking::{KernelResults, Record};
use crate::cluster::{Launch, Launcher};
use crate::design::revision::FrontEnd;
use crate::design::statement;
use crate::execution::clock::Clock;
use crate::execution::drive;
use crate::execution::journal::{Journal, Watcher};
use crate::plugins::choice::{self, PluginChoice};
use crate::plugins::llm_client::{LlmClient, LlmOptions};
use crate::plugins::loaded::Loaded;
use crate::storage::{LEDGER, UnstoredBlobs, runner_key, this_run};

/// The options of a new hunt.
pub struct Options {
    /// The folder that holds the key and the caches.
    pub home: PathBuf,
    pub from: Option<StartTrace>,
    pub like: Option<EarlierHunt>,
    pub hints: Vec<Offer>,
    pub plugins: PluginChoice,
    pub baseline: bool,
    pub budget: Duration,
    /// The time for asking which waypoints a failure needs. `None` is a small part of the hunt's time.
    pub necessity: Option<Duration>,
    pub seed: u64,
    pub jobs: usize,
    /// The memory of all tasks together. `None` is most of the machine's.
    pub memory_mb: Option<NonZeroU64>,
    pub launch: Option<Launch>,
    /// The public keys that may decide on a change request.
    pub approvers: Vec<String>,
    pub llm: LlmOptions,
    pub clock: Clock,
}

/// Runs a hunt to its end, with its evidence in the folder `out`. All that the user may have got
/// wrong is checked before anything is written there. Setting `stop` ends it early and in order.
pub fn hunt(
    design: &Elaborated,
    options: &Options,
    scheduler: Box<dyn Scheduler>,
    out: &Path,
    stop: &AtomicBool,
    watcher: &mut dyn Watcher,
) -> Result<Record> {
    let mut unstored = UnstoredBlobs::new();
    let recorded = options.from.as_ref().map(|from| from.record(&mut unstored));
    let (mut elaboration, loaded) = statement::original(design, recorded, &unstored)?;
    let (imported, towards) = statement::start_trace(&elaboration, &loaded.problem, &unstored)?;
    let hints = [&options.hints[..], towards.as_slice()].concat();
    let hints = statement::vet(&loaded.problem, &Evidence::default(), &hints)?;

    let model = options.llm.model.complete(&options.home)?;
    let (mut plugins, left_out) =
        choice::load(&options.plugins, options.baseline, model.is_some(), &options.home)?;
    let advisers = plugins.iter_mut().filter(|it| it.kind() == PluginKind::Adviser).map(|it| &mut it.plugin);
    let llm_client = LlmClient::engage(model.as_ref(), advisers.collect())?;
    let key = runner_key(&options.home)?;
    ensure!(
        !options.approvers.contains(&key.public()),
        "the runner's key cannot be an approver's; `cairn key new` makes another"
    );
    let launcher = options.launch.as_ref().map(|launch| {
        let records = plugins.iter().map(|it| (it.describe(), &it.plugin));
        let store: UnstoredBlobs = plugins.iter().map(|it| (it.hash(), it.bytes.to_vec())).collect();
        Launcher::open(launch, records, &store)
    });
    let launcher = launcher.transpose()?;

    let folder = std::fs::create_dir_all(out).and_then(|()| out.canonicalize());
    let folder = folder.with_context(|| format!("cannot make the folder {}", out.display()))?;
    let root = design.root.canonicalize().unwrap_or(design.root.clone());
    options.like.iter().for_each(|earlier| earlier.compare(&mut elaboration, &loaded));
    elaboration.folder = pathdiff::diff_paths(&root, folder).unwrap_or(root).to_string_lossy().into();
    watcher.opening(&loaded.problem.design, &elaboration);
    llm_client.iter().for_each(|it| watcher.news(&it.notice));
    let mut files: Vec<_> = design.sources.iter().map(|source| design.root.join(&source.path)).collect();
    files.extend(options.from.iter().flat_map(|from| from.paths.clone()));
    files.extend(options.like.iter().map(|earlier| earlier.ledger.clone()));
    files.extend(options.llm.note_files.iter().cloned());
    // Nobody sees the ledger before it is published, and then only those who can read all these files.
    let writer = Writer::draft_for(&out.join(LEDGER), key, &files)?;
    let mut journal = Journal::new(&out.join(LEDGER), writer, Evidence::default(), watcher)?;
    (journal.scheduler, journal.timer.clock) = (Some(scheduler), options.clock);
    let mut note = |it: &Text| Ok(Note { name: it.name.clone(), bytes: journal.put(it.text.as_bytes())? });
    let notes = options.llm.notes.iter().map(&mut note).collect::<Result<_>>()?;
    let settings = Settings {
        run: Run {
            llm: llm_client.map(|it| it.allowance),
            launcher: options.launch.as_ref().map(Launch::name),
            ..this_run(options.budget, options.necessity, options.jobs, options.memory_mb)
        },
        seed: options.seed.to_string(),
        baseline: options.baseline,
        plugins: plugins.iter().map(Loaded::describe).collect(),
        approvers: options.approvers.clone(),
        left_out,
        notes,
    };
    plugins.iter().try_for_each(|plugin| journal.put_component(&plugin.bytes).map(drop))?;
    let sources =
        design.sources.iter().map(|source| &source.bytes).chain(unstored.values()).map(Vec::as_slice);
    for bytes in sources.chain([loaded.texts.model.as_bytes(), loaded.texts.symbols.as_bytes()]) {
        journal.put(bytes)?;
    }
    journal.append(Event::HuntStarted(settings))?;
    journal.append(Event::DesignElaborated(elaboration))?;
    let mut results = KernelResults::default();
    if let Some(imported) = imported {
        results.traces.extend(imported.traces.iter().map(|trace| (Origin::Imported(0), trace.clone())));
        journal.append(imported)?;
    }
    if !hints.is_empty() {
        journal.append(Event::Proposed(Proposal { offers: hints, ..Proposal::default() }))?;
    }
    // A change may have made nonsense of an earlier waypoint, so those are left to the hunt's own gate.
    for proposal in options.like.iter().flat_map(EarlierHunt::proposals) {
        journal.append(Event::Proposed(proposal))?;
    }
    journal.publish()?;
    let plugins: Vec<_> = plugins.into_iter().map(|loaded| Arc::new(loaded.plugin)).collect();
    let tool = FrontEnd::quiet(&options.llm.yosys, &options.home);
    drive::drive(journal, (loaded, results), &plugins, launcher, &tool, stop)
}
