//! Carries on with a hunt that was stopped, killed or revised.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Result, ensure};
use cairn_hunt::{Event, Run};
use cairn_ledger::{Reader, Writer};

use crate::assistant::{Advising, Assistant};
use crate::audit::{Allowance, Audit};
use crate::cluster::{Launch, Launcher};
use crate::journal::Journal;
use crate::{Record, Watcher, checkout, drive, plugins};

pub struct Resumption {
    pub home: PathBuf,
    /// `None` is as much as the hunt started with.
    pub budget: Option<Duration>,
    /// With it, even a hunt that has its failure goes on, to ask which waypoints that needs.
    pub necessity: Option<Duration>,
    pub jobs: usize,
    pub launch: Option<Launch>,
    /// The capabilities that the hunt's plugins may use in this run, besides those that are granted for good.
    pub grants: Vec<String>,
    /// Where the sources are now, if they have moved.
    pub sources: Option<PathBuf>,
    /// Its notes are not used: a hunt keeps those that it started with.
    pub advising: Advising,
}

/// Nothing in the ledger is believed: the kernel checks it all again first. Also says whether there
/// was anything left to search for.
pub fn resume(
    ledger: &Path,
    options: &Resumption,
    stop: &AtomicBool,
    watcher: &mut dyn Watcher,
) -> Result<(Record, bool)> {
    let key = crate::runner_key(&options.home)?;
    let (own, writer) =
        (key.public(), Writer::reopen(ledger, &ledger.with_file_name(crate::CHECKPOINT), key)?);
    let reader = Reader::open(ledger)?;
    let allowance = Allowance::AtLeast(options.budget.unwrap_or_default());
    let Audit { state, stage, findings, .. } = Audit::run(&reader, &reader.entries()?, allowance)?;
    ensure!(!state.settings.approvers.contains(&own), "your runner's key is an approver's of this hunt");

    let folder = options.sources.clone().unwrap_or_else(|| ledger.with_file_name(&state.design.folder));
    let differences = checkout::differences(&reader, &state.design, &folder)?;
    ensure!(
        differences.is_empty(),
        "the sources in {} are not those of the hunt: {}. Start a new hunt, or give their folder with --sources",
        folder.display(),
        cairn_report::plain(&differences.join(", "))
    );
    let lent = state.settings.plugins.iter().filter(|_| options.grants.iter().any(|it| it == "tool"));
    let lent: Vec<_> = lent.map(|it| it.component.clone()).collect();
    let mut plugins = plugins::restore(&reader, &state.settings.plugins, &options.home, Some(&lent))?;
    let assistant = Assistant::rejoin(options, &state.settings.plugins, &mut plugins, watcher)?;
    let budget = options.budget.unwrap_or(Duration::from_millis(state.settings.run.budget_ms));

    let mut journal = Journal::new(ledger, writer, state, watcher)?;
    journal.take_letters()?;
    let state = journal.state();
    let asks = options.necessity.is_some() && !state.catches.is_empty();
    let is_settled = state.is_settled() && !state.lacks_endurance() && state.unchecked().next().is_none();
    if state.ended.is_some() && is_settled && state.approved.is_none() && !asks {
        return Ok((journal.close(stage, findings)?, false));
    }
    let backends = state.settings.plugins.iter().cloned().zip(plugins.iter().map(|it| &**it));
    let launcher = options.launch.as_ref().map(|it| Launcher::open(it, backends, &reader));
    let launcher = launcher.transpose()?;
    journal.withdraw_report()?;
    assistant.iter().for_each(|it| journal.news(&it.notice));
    let run = crate::this_run(budget, options.necessity, options.jobs, &options.launch);
    journal.append(Event::HuntResumed(Run { consultation: assistant.map(|it| it.consultation), ..run }))?;
    let tool = options.advising.front_end(&options.home);
    Ok((drive::drive(journal, (stage, findings), &plugins, launcher, &tool, stop)?, true))
}
