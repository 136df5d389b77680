//! Carries out the steps of one revision. A hunt and its replay differ only in who says how long a turn lasts.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, bail};
use cairn_exchange::Outcome;
use cairn_host::Plugin;
use cairn_hunt::{About, Event, Evidence, Gate, Origin, PluginKind, Stop, StoredTask, TaskId, Work};
use cairn_scheduler::{Limits, Scheduler, Step};

use super::check::{Check, Checked, Running};
use crate::checking::{KernelResults, LoadedRevision, Project, imported};
use crate::cluster::{STACK, WorkerSlot};
use crate::storage::{PendingEvent, Store};
use crate::tasks::turns::{Cancel, Grant, Notice, Turns};
use crate::tasks::{consult, explain, llm, search};

/// A plugin's step may take a quarter of the budget, or this long if that is more.
const LONGEST_STEP: Duration = Duration::from_secs(5);

/// The thread of a task. It sleeps between turns, so no more run at once than the hunt grants.
struct TaskThread {
    grants: Sender<Grant>,
    cancel: Cancel,
    bytes: Arc<AtomicU64>,
    slot: Arc<OnceLock<Arc<WorkerSlot>>>,
    thread: JoinHandle<()>,
}

/// What has come of a step.
pub enum Stepped {
    Event(Box<PendingEvent>),
    /// The check that will give the step's event.
    Check(Check),
    Wait,
}

/// Carries out steps. Each field is a cache of what the ledger holds, or a handle on running work.
pub struct Executor<'c> {
    loaded: &'c Arc<LoadedRevision>,
    plugins: &'c [Arc<Plugin>],
    gate: Gate<'c>,
    results: &'c mut KernelResults,
    /// The imported trace, while it is due to be replayed again.
    imported: Option<Result<cairn_observed::Imported, cairn_observed::Error>>,
    threads: BTreeMap<TaskId, TaskThread>,
    notices: (Sender<Notice>, Receiver<Notice>),
}

impl<'c> Executor<'c> {
    /// Makes an executor. `hunt` must have no open task, and `results` are those of its ended tasks.
    pub fn new(
        loaded: &'c Arc<LoadedRevision>,
        plugins: &'c [Arc<Plugin>],
        results: &'c mut KernelResults,
        hunt: &Evidence,
    ) -> Executor<'c> {
        let mut gate = Gate::new(&loaded.problem);
        for (_, waypoint) in hunt.graph.waypoints().take_while(|(_, waypoint)| waypoint.ruling.is_some()) {
            gate.rule(&waypoint.offer);
        }
        let (threads, notices) = (BTreeMap::new(), mpsc::channel());
        Executor { loaded, plugins, gate, results, imported: None, threads, notices }
    }

    /// Carries out a step, or gets its check ready. A turn begins only with [`Executor::grant`].
    pub fn step(&mut self, step: Step, hunt: &Evidence, store: &dyn Store) -> Result<Stepped> {
        let (problem, check) = (&self.loaded.problem, |check| Ok(Stepped::Check(check)));
        let event = match step {
            Step::Wait => return Ok(Stepped::Wait),
            Step::Gate(waypoint) => {
                Event::Gated { waypoint, ruling: self.gate.rule(&hunt.graph[waypoint].offer) }
            }
            Step::Start { plugin, work, limits, notes } => {
                self.start(hunt, store, plugin, &work, limits)?;
                let Ok(work) = work.convert(|job| Ok::<_, Infallible>(job.stored(&hunt.design)));
                Event::TaskStarted { id: TaskId(hunt.tasks.len()), task: StoredTask { plugin, work, notes } }
            }
            Step::Grant { task, millis } => Event::TurnGranted { task, millis },
            Step::Place(task, worker) => Event::JobPlaced { task, worker },
            Step::Confirm(origin) => return check(Check::confirmation(hunt, self.results, origin)),
            Step::Import => {
                let recording = hunt.design.recording.as_ref().expect("it is due to be read");
                let imported = match self.imported.take() {
                    Some(imported) => imported,
                    None => imported::import(store, recording, &problem.design)?,
                };
                let properties = Vec::from_iter(hunt.open_properties());
                let pending = imported::read(&imported, problem, &properties, recording.usage);
                self.imported = pending.traces.iter().any(|trace| trace.fails()).then_some(imported);
                let origin = Origin::Imported(hunt.imported_traces.len());
                self.results.traces.extend(pending.traces.iter().map(|trace| (origin, trace.clone())));
                return Ok(Stepped::Event(Box::new(pending)));
            }
            Step::Close(property) => Event::TargetClosed { target: property },
            Step::CheckOverconstraint(it) => return check(Check::overconstraint(hunt, self.results, it)),
            Step::CheckInduction => return check(Check::induction(hunt)),
            Step::CheckDeadEnds => return check(Check::dead_ends(hunt)),
            Step::CheckDepth(job) => return check(Check::depth(hunt, job)?),
            Step::FindHits => return check(Check::waypoint_hits(hunt, self.results)),
            Step::Retry => return check(Check::retrial(hunt, self.results, store)?),
            Step::Adopt(request) => Event::RevisionAdopted { request },
            Step::End => Event::HuntEnded(hunt.final_conclusion()),
        };
        Ok(Stepped::Event(Box::new(event.into())))
    }

    /// Starts a check. If it `wakes`, its end cuts a wait in [`Executor::receive`] short.
    pub fn spawn(&self, check: Check, wakes: bool) -> Result<Running> {
        let notices = wakes.then(|| self.notices.0.clone());
        check.spawn(self.loaded.clone(), move || _ = notices.map(|it| it.send(Notice::CheckEnded).is_ok()))
    }

    /// Keeps what a check has found, and gives its event.
    pub fn accept(&mut self, Checked { pending, failure }: Checked) -> PendingEvent {
        self.results.failures.extend(failure);
        pending
    }

    pub fn grant(&self, task: TaskId, grant: Grant) {
        // A task that has gone has reported why.
        self.threads[&task].grants.send(grant).ok();
    }

    /// Gives a job its worker slot. A job with none before its first turn runs here, as all do in a replay.
    pub fn assign(&self, slot: WorkerSlot) {
        self.threads[&slot.task].slot.get_or_init(|| Arc::new(slot));
    }

    /// The event of the next turn to end, if one ends within `patience`.
    pub fn receive(&mut self, patience: Duration) -> Result<Option<PendingEvent>> {
        let mut pending = match self.notices.1.recv_timeout(patience) {
            Ok(Notice::TurnEnded(pending)) => *pending,
            Ok(Notice::Panicked) => bail!("a task failed inside cairn itself"),
            Ok(Notice::CheckEnded) | Err(_) => return Ok(None),
        };
        if let Some(task) = pending.event.task().filter(|_| !matches!(pending.event, Event::TurnEnded(_))) {
            let origins = (0..).map(|place| Origin::Job(task, place));
            self.results.traces.extend(origins.zip(std::mem::take(&mut pending.traces)));
            self.threads.remove(&task);
        }
        Ok(Some(pending))
    }

    /// Cancels the tasks that the scheduler has no more use for, and the largest job if memory has run out.
    pub fn cancel(&self, hunt: &Evidence, scheduler: &dyn Scheduler) {
        let outcome = if hunt.stop == Some(Stop::Budget) { Outcome::Timeout } else { Outcome::Cancelled };
        for (_, thread) in self.threads.iter().filter(|(id, _)| scheduler.cancels(hunt, **id)) {
            thread.cancel.get_or_init(|| outcome);
        }
        let live = self.threads.iter().filter(|(_, thread)| thread.cancel.get().is_none());
        let live = live.map(|(&id, thread)| (thread.bytes.load(Ordering::Relaxed), id));
        let (jobs, others): (Vec<_>, Vec<_>) = live.partition(|&(_, id)| hunt[id].job().is_some());
        let [of_jobs, of_others] =
            [&jobs, &others].map(|tasks| tasks.iter().map(|it| it.0).sum::<u64>() >> 20);
        // Other tasks are short. If they alone fill the memory, to end a job is no help.
        if hunt.run().memory_mb.is_some_and(|most| of_others < most && of_others + of_jobs >= most)
            && let Some((_, largest)) = jobs.into_iter().max()
        {
            self.threads[&largest].cancel.get_or_init(|| Outcome::OutOfResources);
        }
    }

    fn start(
        &mut self,
        hunt: &Evidence,
        store: &dyn Store,
        plugin: usize,
        work: &Work,
        limits: Limits,
    ) -> Result<()> {
        let asks_llm = hunt.settings.plugins[plugin].kind == PluginKind::Adviser;
        let (loaded, plugin) = (self.loaded.clone(), self.plugins[plugin].clone());
        let work: Box<dyn FnOnce(&mut Turns) -> PendingEvent + Send> = match *work {
            Work::Job(ref job) => {
                let mut spec = self.results.spec(hunt, job);
                spec.known =
                    job.shortens().and(hunt.unconfirmed).map(|origin| self.results.traces[&origin].clone());
                Box::new(move |turns| search::run(&loaded, &plugin, &spec, turns))
            }
            Work::Analysis { job, effort } => {
                let furthest = hunt[job].job_end().and_then(|end| end.traces.first());
                let furthest = furthest.filter(|trace| !trace.is_long());
                let furthest = furthest.map(|trace| store.text(&trace.witness)).transpose()?;
                let spec = self.results.spec(hunt, hunt.job(job));
                Box::new(move |turns| {
                    consult::analyse(&loaded.problem, &plugin, &spec, furthest, effort, turns)
                })
            }
            Work::Proposal { about } if asks_llm => {
                let call = llm::LlmCall::new(hunt, store, self.results, about)?;
                Box::new(move |turns| call.ask(&loaded, &plugin, turns))
            }
            Work::Proposal { about } => {
                let trace = match about {
                    About::Start => None,
                    About::Miss { job } => {
                        self.results.spec(hunt, hunt.job(job)).place(&loaded.problem).map(|place| place.way())
                    }
                    About::Failure => Some(self.results.failure().trace().clone()),
                };
                let trace = trace.and_then(|it| it.unpacked());
                let (context, is_quiet) = (hunt.context(about), hunt.may_be_quiet());
                Box::new(move |turns| {
                    let design = if is_quiet { loaded.quiet_texts() } else { &loaded.texts };
                    consult::propose(design, &plugin, &context, trace, turns)
                })
            }
            Work::Explanation { counterexample } => {
                let failure = &self.results.failures[counterexample];
                let case = explain::Case {
                    project: Project::read(store, &hunt.design)?,
                    sources: loaded.sources(store, &hunt.design)?,
                    loaded,
                    trace: failure.trace().clone(),
                    assertion: failure.assertion(),
                    earlier: hunt.explanations(counterexample).map(|(_, said)| said.clone()).collect(),
                };
                Box::new(move |turns| explain::run(&plugin, &case, turns))
            }
        };
        let (id, (grants, granted), cancel) = (TaskId(hunt.tasks.len()), mpsc::channel(), Cancel::default());
        let longest_step = LONGEST_STEP.max(Duration::from_millis(hunt.run().budget_ms / 4));
        let llm = hunt.run().llm.as_ref().filter(|_| asks_llm);
        let longest_step = llm.map_or(longest_step, llm::longest_step);
        let mut turns =
            Turns::new(id, limits, longest_step, (granted, self.notices.0.clone()), cancel.clone());
        let (slot, bytes) = (turns.slot.clone(), turns.bytes.clone());
        let thread = thread::Builder::new().stack_size(STACK).spawn(move || {
            let pending = catch_unwind(AssertUnwindSafe(|| work(&mut turns)));
            turns.report(pending.ok()).ok();
        })?;
        self.threads.insert(id, TaskThread { grants, cancel, bytes, slot, thread });
        Ok(())
    }
}

/// Cancels and joins all tasks, since an error in the loop must not leave one running.
impl Drop for Executor<'_> {
    fn drop(&mut self) {
        for TaskThread { grants, cancel, thread, .. } in std::mem::take(&mut self.threads).into_values() {
            cancel.get_or_init(|| Outcome::Cancelled);
            drop(grants);
            thread.join().ok();
        }
    }
}
