//! Elaborates patched sources as the hunt's were, and hunts on them in a temporary ledger.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use cairn_frontend::{Recipe, Source};
use cairn_hunt::{
    Elaboration, Event, Evidence, Hash, PluginKind, PluginRecord, Proposal, Settings, SourceRecord,
    TargetSelection, TaskId,
};
use cairn_ledger::Writer;
use cairn_model::Design;
use cairn_repair::{Budget, Counterpart, Hunted, Lab};
use cairn_scheduler::{Scheduler, Step};
use cairn_scratch::Scratch;

use crate::checking::{KernelResults, LoadedRevision, Record};
use crate::design::revision::{self, FrontEnd};
use crate::execution::clock::Clock;
use crate::execution::drive::drive;
use crate::execution::journal::{Journal, Watcher};
use crate::storage::{LEDGER, runner_key, this_run};

/// What an elaboration counts for on the clock of steps.
const ELABORATION: Duration = Duration::from_millis(300);

pub struct Laboratory<'l> {
    /// The revision that failed, and its recipe with the approved changes.
    pub stated: &'l Elaboration,
    pub recipe: &'l Recipe,
    /// The waypoints on the failing trace.
    pub waypoints: Vec<Proposal>,
    pub plugins: Vec<(PluginRecord, Arc<cairn_host::Plugin>)>,
    pub scheduler: &'l dyn Fn() -> Box<dyn Scheduler>,
    pub tool: &'l FrontEnd<'l>,
    pub home: &'l Path,
    pub jobs: usize,
    pub clock: Clock,
    pub budget: &'l Budget<'l>,
    pub stop: &'l AtomicBool,
}

struct Silent;

impl Watcher for Silent {
    fn event(&mut self, _: &Evidence, _: &Event) -> Vec<String> {
        Vec::new()
    }
}

/// A scheduler that ends without asking whether the assumptions are too tight. Nobody would read the answer, and it can
/// take far longer than the hunt.
struct Unadvised(Box<dyn Scheduler>);

impl Scheduler for Unadvised {
    fn watch(&mut self, hunt: &Evidence, event: &Event) {
        self.0.watch(hunt, event);
    }

    fn next(&self, hunt: &Evidence) -> Step {
        let is_over = (hunt.stop.is_some() || hunt.is_settled()) && hunt.open_tasks().next().is_none();
        match self.0.next(hunt) {
            Step::CheckOverconstraint(_) | Step::CheckInduction if is_over => Step::End,
            step => step,
        }
    }

    fn cancels(&self, hunt: &Evidence, task: TaskId) -> bool {
        self.0.cancels(hunt, task)
    }
}

impl Lab for Laboratory<'_> {
    fn elaborate(&self, sources: &[Source]) -> Result<Design, String> {
        self.budget.count(ELABORATION);
        let built =
            cairn_frontend::rebuild(sources, self.recipe, &self.tool.yosys, &mut |news| self.tell(news));
        let mut design = built.map_err(|cause| cause.to_string())?.design;
        revision::amend(&mut design, self.stated).map_err(|cause| format!("{cause:#}")).map(|()| design)
    }

    fn hunt(
        &self,
        (sources, design): (&[Source], &Design),
        checks: &[usize],
        time: Duration,
        explains: bool,
    ) -> Result<Hunted> {
        let Record { hunt, loaded, failures, .. } = self.run(sources, design, checks, time, explains)?;
        let (time, back) =
            (Duration::from_millis(hunt.elapsed_ms()), Counterpart::new(&loaded.problem.design, design));
        self.budget.count(time);
        let carried = |failure: &cairn_kernel::Failure| {
            let trace = failure.trace().unpacked().map(|it| back.carry(&it, &design.model));
            (failure.assertion(), failure.trace().inputs.len(), trace)
        };
        Ok(Hunted {
            verdict: hunt.conclusion().verdict,
            time,
            reached: failures.iter().map(carried).collect(),
            explanation: hunt.explanations(0).next().map(|it| it.1.clone()).unwrap_or_default(),
        })
    }

    fn tell(&self, news: &str) {
        (self.tool.progress)(&cairn_hunt::words::plain(news));
    }
}

impl Laboratory<'_> {
    fn run(
        &self,
        sources: &[Source],
        design: &Design,
        checks: &[usize],
        time: Duration,
        explains: bool,
    ) -> Result<Record> {
        let (model, symbols) = design.to_texts();
        let (scratch, mut watcher) = (Scratch::new("cairn-fix")?, Silent);
        let stated =
            self.problem(sources, design, checks, [&model, &symbols].map(|it| Hash::of(it.as_bytes())));
        let loaded = LoadedRevision::new(cairn_host::Design { model, symbols }, &stated)?;
        let takes_part = |it: &&(PluginRecord, _)| explains || it.0.kind != PluginKind::Explainer;
        let (records, plugins): (_, Vec<_>) = self.plugins.iter().filter(takes_part).cloned().unzip();

        let ledger = scratch.path().join(LEDGER);
        let writer = Writer::draft(&ledger, runner_key(self.home)?)?;
        let mut journal = Journal::new(&ledger, writer, Evidence::default(), &mut watcher)?;
        journal.scheduler = Some(Box::new(Unadvised((self.scheduler)())));
        journal.timer.clock = self.clock;
        sources.iter().try_for_each(|source| journal.put(&source.bytes).map(drop))?;
        let run = this_run(time, Some(Duration::ZERO), self.jobs, None);
        journal.append(Event::HuntStarted(Settings {
            run,
            seed: "0".into(),
            plugins: records,
            ..Settings::default()
        }))?;
        let takes_waypoints = stated.selection.depth.is_none();
        journal.append(Event::DesignElaborated(stated))?;
        for proposal in self.waypoints.iter().filter(|_| takes_waypoints) {
            journal.append(Event::Proposed(proposal.clone()))?;
        }
        drive(journal, (loaded, KernelResults::default()), &plugins, None, self.tool, self.stop)
    }

    /// The problem of a fresh hunt. Its design has the approved changes in it already.
    fn problem(
        &self,
        sources: &[Source],
        design: &Design,
        checks: &[usize],
        [revision, symbols]: [Hash; 2],
    ) -> Elaboration {
        let (assertions, old) = (&design.symbols.assertions, &self.stated.selection);
        let is_for_covers = checks.iter().all(|&it| assertions[it].is_cover);
        let record =
            |it: &Source| SourceRecord { path: it.path.clone(), bytes: Hash::of(&it.bytes), is_copy: false };
        let (skipped, vacuity, depth) = (old.skipped.clone(), old.vacuity, old.depth);
        Elaboration {
            sources: sources.iter().map(record).collect(),
            revision,
            symbols,
            target: checks.iter().map(|&it| assertions[it].name.clone()).collect(),
            selection: TargetSelection {
                is_for_covers,
                is_for_all: is_for_covers,
                skipped,
                vacuity,
                depth,
                ..TargetSelection::default()
            },
            changes: Vec::new(),
            recording: None,
            ..self.stated.clone()
        }
    }
}
