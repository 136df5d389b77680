//! `cairn fix`: looks for patches for a hunt's failure, and appends each that it tries to the ledger.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cairn_context::patches::Failure;
use cairn_hunt::words::plain;
use cairn_hunt::{Event, Evidence, Patch, PatchOrigin, PatchSearch, PluginKind, SourceRecord};
use cairn_ledger::{Reader, Writer};
use cairn_repair::{Budget, Case, Fixer, Trial};
use cairn_scheduler::Scheduler;

use super::like;
use crate::checking::{KernelResults, Project, Record};
use crate::design::revision::{self, FrontEnd};
use crate::execution::clock::Clock;
use crate::execution::journal::{Journal, Watcher};
use crate::fixing::adviser::{Adviser, attempts};
use crate::fixing::lab::Laboratory;
use crate::plugins::choice::{self, PluginChoice};
use crate::plugins::llm_client::LlmClient;
use crate::plugins::llm_settings::LlmSettings;
use crate::storage::{BUILD, CHECKPOINT, read_log, runner_key};
use crate::tasks::llm::Documents;

/// The share of the budget that the templates get before an LLM is asked.
const BEFORE_THE_MODEL: f64 = 0.25;

pub struct FixOptions {
    pub home: PathBuf,
    /// The assertion whose failure is meant, where each has a verdict of its own.
    pub target: Option<String>,
    /// The outermost modules that may be patched. With none, cairn tells the design from its harness.
    pub modules: Vec<String>,
    pub budget: Duration,
    pub jobs: usize,
    pub llm: LlmSettings,
    pub clock: Clock,
}

/// The ledger of the hunt, and how many of the trials it has.
struct Minutes<'m> {
    journal: Journal<'m>,
    counterexample: usize,
    recorded: usize,
}

/// Searches for patches. Also gives the place of the counterexample that they are for.
pub fn fix(
    ledger: &Path,
    options: &FixOptions,
    (tool, scheduler): (&FrontEnd, &dyn Fn() -> Box<dyn Scheduler>),
    stop: &AtomicBool,
    watcher: &mut dyn Watcher,
) -> Result<(Record, usize)> {
    let budget = &Budget::new(options.budget, options.clock == Clock::Steps, stop);
    let key = runner_key(&options.home)?;
    let (own, writer) = (key.public(), Writer::reopen(ledger, &ledger.with_file_name(CHECKPOINT), key)?);
    let record = Record::open(ledger)?;
    let (hunt, counterexample) = (&record.hunt, patchable(&record, options, &own)?);
    let mut project = record.project()?;
    revision::add_cuts(&mut project.recipe, &hunt.design.changes);

    let model = options.llm.complete(&options.home)?;
    let (mut plugins, _) =
        choice::load(&plugin_choice(model.is_some()), false, model.is_some(), &options.home)?;
    let mut asking = plugins.pop_if(|it| it.kind() == PluginKind::Adviser).map(|it| it.plugin);
    let client = LlmClient::engage(model.as_ref(), asking.iter_mut().collect())?;
    let lab = Laboratory {
        stated: &hunt.design,
        recipe: &project.recipe,
        waypoints: like::proposals(hunt),
        plugins: plugins.into_iter().map(|it| (it.describe(), Arc::new(it.plugin))).collect(),
        scheduler,
        tool,
        home: &options.home,
        jobs: options.jobs,
        clock: options.clock,
        budget,
        stop,
    };
    let mut fixer = Fixer::new(case(&record, &project, counterexample, options)?, &lab, budget)?;
    let mut minutes = Minutes {
        journal: Journal::new(ledger, writer, hunt.clone(), watcher)?,
        counterexample,
        recorded: 0,
    };
    if let Some((plugin, LlmClient { allowance, notice, .. })) = asking.zip(client) {
        (tool.progress)(&notice);
        fixer.search(BEFORE_THE_MODEL)?;
        let (documents, loaded) = (Documents::read(hunt, &Reader::open(ledger)?)?, &*record.loaded);
        let adviser = Adviser {
            plugin,
            room: cairn_hunt::Room::of(&allowance),
            left: allowance,
            documents,
            loaded,
            project: &project,
            inspect: Vec::new(),
            blanks: 0,
        };
        minutes.consult(adviser, &mut fixer, budget, stop)?;
    }
    fixer.search(1.0)?;
    minutes.record(&fixer.trials)?;
    let mut written = hunt.design.sources.iter().filter(|it| it.is_copy && on_disk(hunt, it) == it.path);
    let is_patched = |path: &str| fixer.trials.iter().flat_map(|it| &it.lines).any(|at| at.file == path);
    if let Some(SourceRecord { path, .. }) = written.find(|it| is_patched(&it.path)) {
        (tool.progress)(&plain(&format!(
            "{path} is no file on disk, so make a patch's change to it by hand"
        )));
    }
    let (modules, candidates, millis) =
        (fixer.modules(), fixer.simulated(), budget.spent().as_millis() as u64);
    minutes.append(Event::PatchSearchEnded(PatchSearch {
        counterexample,
        modules,
        candidates,
        millis,
        build: BUILD.into(),
    }))?;
    let results = KernelResults { failures: record.failures, ..KernelResults::default() };
    Ok((minutes.journal.close(record.loaded, results)?, counterexample))
}

/// The place of the counterexample to mend.
fn patchable(record: &Record, options: &FixOptions, own_key: &String) -> Result<usize> {
    let hunt = &record.hunt;
    ensure!(!hunt.settings.approvers.contains(own_key), "your runner's key is an approver's of this hunt");
    ensure!(hunt.ended.is_some(), "the hunt has not ended; `cairn resume` ends it");
    ensure!(!record.failures.is_empty(), "the hunt has found no failure, so there is nothing to fix");
    ensure!(!hunt.is_from_snapshot(), "the hunt began in a snapshot, and a patch needs a failure from reset");
    let counterexample = record.counterexample_of(options.target.as_ref())?;
    let check = &record.problem().design.symbols.assertions[record.failures[counterexample].assertion()];
    ensure!(!check.is_cover, "the hunt has met a cover, and found no failure to fix");
    Ok(counterexample)
}

/// The built-in plugins for fresh hunts, and last the one that asks an LLM. Their traces need not be short.
fn plugin_choice(has_llm: bool) -> PluginChoice {
    let names = |names: &str| Vec::from_iter(names.split(' ').map(String::from));
    PluginChoice {
        backends: names("bmc climb explore induction ic3"),
        analysers: names("gap cause"),
        proposers: names(if has_llm { "structure llm" } else { "structure" }),
        ..PluginChoice::default()
    }
}

fn case(
    record: &Record,
    Project { sources, recipe }: &Project,
    counterexample: usize,
    options: &FixOptions,
) -> Result<Case> {
    let (hunt, problem, failure) = (&record.hunt, record.problem(), &record.failures[counterexample]);
    let mut property =
        problem.property_of(failure.assertion()).map_or(vec![failure.assertion()], |it| problem.bads(&[it]));
    property.sort_by_key(|&it| it != failure.assertion());
    let checks = &problem.design.symbols.assertions;
    let has_failed = |it: usize| {
        hunt.design.selection.waived.contains(&checks[it].name)
            || record.failures.iter().any(|own| own.assertion() == it)
    };
    Ok(Case {
        sources: sources.clone(),
        paths: hunt.design.sources.iter().map(|it| on_disk(hunt, it)).collect(),
        recipe: recipe.clone(),
        design: problem.design.clone(),
        others: (0..checks.len())
            .filter(|&it| !checks[it].is_cover && !property.contains(&it) && !has_failed(it))
            .collect(),
        property,
        counterexample: failure.trace().unpacked().with_context(|| {
            format!(
                "the trace is over the limit of {} cycles on which patches can be tried",
                cairn_model::LONG
            )
        })?,
        explanation: hunt.explanations(counterexample).next().map(|it| it.1.clone()).unwrap_or_default(),
        search_time: search_time(&record.ledger, counterexample)?,
        modules: options.modules.clone(),
    })
}

/// The path of a source. One that a script has copied is patched where it came from.
fn on_disk(hunt: &Evidence, copy: &SourceRecord) -> String {
    let original =
        hunt.design.sources.iter().find(|it| copy.is_copy && !it.is_copy && it.bytes == copy.bytes);
    original.unwrap_or(copy).path.clone()
}

/// The hunt's age when it first had a trace for a counterexample.
fn search_time(ledger: &Path, counterexample: usize) -> Result<Duration> {
    let mut found = None;
    read_log(ledger, &mut |_, event, hunt: &Evidence| {
        found = found.filter(|_| !matches!(event, Event::RevisionAdopted { .. }));
        let is_found = hunt.unconfirmed.is_some() && hunt.counterexamples.len() == counterexample;
        found = found.or(is_found.then(|| hunt.elapsed_ms()));
        Ok(())
    })?;
    Ok(Duration::from_millis(found.unwrap_or(0)))
}

impl Minutes<'_> {
    fn append(&mut self, event: impl Into<crate::storage::PendingEvent>) -> Result<()> {
        self.journal.withdraw_report()?;
        self.journal.append(event)
    }

    /// Appends the trials that are new.
    fn record(&mut self, trials: &[Trial]) -> Result<()> {
        for Trial { diff, lines, origin, status, tests, cost, .. } in &trials[self.recorded..] {
            let (diff, cost) = (self.journal.put(diff)?, (100.0 * cost) as u32);
            let (lines, origin, tests) = (lines.clone(), origin.clone(), tests.clone());
            let patch = Patch {
                counterexample: self.counterexample,
                diff,
                lines,
                origin,
                status: *status,
                tests,
                cost,
            };
            self.append(Event::PatchTried(patch))?;
        }
        self.recorded = trials.len();
        Ok(())
    }

    /// Asks the LLM, and again with what came of its patches for as long as none survives.
    fn consult(
        &mut self,
        mut adviser: Adviser,
        fixer: &mut Fixer,
        budget: &Budget,
        stop: &AtomicBool,
    ) -> Result<()> {
        let (modules, counterexample) = (&fixer.modules(), self.counterexample);
        while adviser.may_ask() && !budget.is_spent() {
            self.record(&fixer.trials)?;
            let (hunt, attempts, blank) = (self.journal.hunt(), &attempts(&fixer.trials), Default::default());
            let (confirmed, event) = (&hunt.counterexamples[counterexample].failure, hunt.events);
            let explanation = hunt.explanations(counterexample).next().map_or(&blank, |it| it.1);
            let failure = Failure {
                assertion: confirmed.assertion,
                cycles: confirmed.cycles as usize,
                explanation,
                modules,
                attempts,
            };
            let (asked, patches) = budget.excuse(|| adviser.ask(hunt, counterexample, &failure, stop));
            self.append(asked)?;
            for (rationale, edits) in patches.into_iter().take_while(|_| !budget.is_spent()) {
                fixer.try_lines(edits, PatchOrigin::Model { event, rationale })?;
            }
            if fixer.has_survivor() {
                break;
            }
        }
        Ok(())
    }
}
