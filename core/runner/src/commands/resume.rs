//! Carries on with a hunt that was stopped, killed or revised.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Result, ensure};
use cairn_hunt::{Event, PluginKind, Run};
use cairn_ledger::{Reader, Writer};
use cairn_scheduler::Scheduler;

use crate::checking::deadline::Allowance;
use crate::checking::{Audit, Record};
use crate::cluster::{Launch, Launcher};
use crate::design::checkout;
use crate::design::revision::FrontEnd;
use crate::execution::clock::Clock;
use crate::execution::drive;
use crate::execution::journal::{Journal, Watcher};
use crate::plugins::choice::{self, PluginChoice};
use crate::plugins::llm_client::{LlmClient, LlmOptions};
use crate::plugins::loaded::Loaded;
use crate::storage::{CHECKPOINT, runner_key, this_run};

pub struct Resumption {
    pub home: PathBuf,
    /// The budget of this run. `None` is as much as the hunt started with.
    pub budget: Option<Duration>,
    /// The time for asking which waypoints a failure needs. If it is given, even a hunt that has its failure goes on.
    pub necessity: Option<Duration>,
    pub jobs: usize,
    /// The memory of all tasks together. `None` is most of the machine's.
    pub memory_mb: Option<NonZeroU64>,
    pub launch: Option<Launch>,
    /// The capabilities that the hunt's plugins may use in this run, besides those that are granted for good.
    pub grants: Vec<String>,
    /// The backends that are to join the hunt, with their settings.
    pub backends: Vec<String>,
    pub settings: Vec<[String; 3]>,
    /// Where the sources are now, if they have moved.
    pub sources: Option<PathBuf>,
    /// The LLM's options. Their notes are not used: a hunt keeps those that it started with.
    pub llm: LlmOptions,
    pub clock: Clock,
}

/// Resumes a hunt. Nothing in the ledger is believed: the kernel checks it all again first. Also says whether there was
/// anything left to search for.
pub fn resume(
    ledger: &Path,
    options: &Resumption,
    mut scheduler: Box<dyn Scheduler>,
    stop: &AtomicBool,
    watcher: &mut dyn Watcher,
) -> Result<(Record, bool)> {
    let key = runner_key(&options.home)?;
    let (own, writer) = (key.public(), Writer::reopen(ledger, &ledger.with_file_name(CHECKPOINT), key)?);
    let reader = Reader::open(ledger)?;
    let allowance = Allowance::AtLeast(options.budget.unwrap_or_default());
    let mut watch = |_: &_, event: &_, hunt: &_| {
        scheduler.watch(hunt, event);
        Ok(())
    };
    let Audit { hunt, loaded, results, .. } = Audit::run(&reader, &reader.entries()?, allowance, &mut watch)?;
    ensure!(!hunt.settings.approvers.contains(&own), "your runner's key is an approver's of this hunt");

    let folder = options.sources.clone().unwrap_or_else(|| ledger.with_file_name(&hunt.design.folder));
    let differences = checkout::differences(&reader, &hunt.design, &folder)?;
    ensure!(
        differences.is_empty(),
        "the sources in {} are not those of the hunt: {}. Start a new hunt, or give their folder with --sources",
        folder.display(),
        cairn_hunt::words::plain(&differences.join(", "))
    );
    let lent = hunt.settings.plugins.iter().filter(|_| options.grants.iter().any(|it| it == "tool"));
    let lent: Vec<_> = lent.map(|it| it.component).collect();
    let mut plugins = choice::restore(&reader, &hunt.settings.plugins, &options.home, Some(&lent))?;
    let llm_client = LlmClient::rejoin(
        &options.llm.model,
        (&options.home, &options.grants),
        &hunt.settings.plugins,
        &mut plugins,
        |it| watcher.news(it),
    )?;
    let (backends, settings, grants) =
        (options.backends.clone(), options.settings.clone(), options.grants.clone());
    let joining = PluginChoice { backends, settings, grants, ..PluginChoice::default() };
    let added = choice::added(&joining, &hunt.settings.plugins, &options.home)?;
    let can_join = |it: &Loaded| !hunt.settings.baseline || it.kind() == PluginKind::Exhaustive;
    ensure!(added.iter().all(can_join), "a hunt with --baseline takes only exhaustive backends");
    let budget = options.budget.unwrap_or(Duration::from_millis(hunt.settings.run.budget_ms));

    let mut journal = Journal::new(ledger, writer, hunt, watcher)?;
    (journal.scheduler, journal.timer.clock) = (Some(scheduler), options.clock);
    journal.take_requests()?;
    let hunt = journal.hunt();
    let asks = options.necessity.is_some() && !hunt.counterexamples.is_empty();
    let is_settled =
        hunt.is_settled() && !hunt.lacks_dead_end_check() && hunt.awaiting_antecedents().next().is_none();
    if hunt.ended.is_some() && is_settled && hunt.approved.is_none() && !asks && hunt.unexplained() == 0 {
        return Ok((journal.close(loaded, results)?, false));
    }
    let (known, added_plugins) =
        (hunt.settings.plugins.clone(), Vec::from_iter(added.iter().map(Loaded::describe)));
    for Loaded { plugin, bytes } in added {
        journal.put_component(&bytes)?;
        plugins.push(plugin.into());
    }
    let backends = known.into_iter().chain(added_plugins.clone()).zip(plugins.iter().map(|it| &**it));
    let launcher = options.launch.as_ref().map(|it| Launcher::open(it, backends, &journal)).transpose()?;
    journal.withdraw_report()?;
    llm_client.iter().for_each(|it| journal.news(&it.notice));
    let run = Run {
        llm: llm_client.map(|it| it.allowance),
        launcher: options.launch.as_ref().map(Launch::name),
        added_plugins,
        ..this_run(budget, options.necessity, options.jobs, options.memory_mb)
    };
    journal.append(Event::HuntResumed(run))?;
    let tool = FrontEnd::quiet(&options.llm.yosys, &options.home);
    Ok((drive::drive(journal, (loaded, results), &plugins, launcher, &tool, stop)?, true))
}
