//! Carries out the steps of one revision. A hunt and its replay differ only in who says how long a turn lasts.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_exchange::Outcome;
use cairn_host::Plugin;
use cairn_host::analysis::Subject;
use cairn_hunt::{
    About, Endurance, Event, Gate, IsStopped, Lane, Origin, State, Step, Stop, Task, TaskId, Work,
};
use cairn_model::btor2::witness;

use crate::cluster::Seat;
use crate::record::Store;
use crate::stage::{Findings, Stage};
use crate::task::turns::{Blobs, Cancel, Grant, Report, Turns};
use crate::task::{advise, consult, explain, judge};
use crate::{confirm, recording, retrial};

/// A step may take a quarter of the budget, or this long if that is more.
const LONGEST_STEP: Duration = Duration::from_secs(5);
pub const STACK: usize = 16 << 20;

/// The thread of a task. It sleeps between turns, so no more run at once than the hunt grants.
struct Worker {
    grants: Sender<Grant>,
    cancel: Cancel,
    seat: Arc<OnceLock<Arc<Seat>>>,
    thread: JoinHandle<()>,
}

/// All of it is a cache of what the ledger holds, or a handle on running work.
pub struct Crew<'c> {
    stage: &'c Arc<Stage>,
    plugins: &'c [Arc<Plugin>],
    gate: Gate<'c>,
    findings: &'c mut Findings,
    /// The recorded run, while it is due to be read again.
    imported: Option<Result<cairn_observed::Imported, cairn_observed::Error>>,
    workers: BTreeMap<TaskId, Worker>,
    reports: (Sender<Option<Report>>, Receiver<Option<Report>>),
}

impl<'c> Crew<'c> {
    /// `state` has no open task, and `findings` are those of its ended ones.
    pub fn new(
        stage: &'c Arc<Stage>,
        plugins: &'c [Arc<Plugin>],
        findings: &'c mut Findings,
        state: &State,
    ) -> Crew<'c> {
        let mut gate = Gate::new(&stage.problem);
        for (_, waypoint) in state.graph.waypoints().take_while(|(_, waypoint)| waypoint.ruling.is_some()) {
            gate.rule(&waypoint.offer);
        }
        Crew {
            stage,
            plugins,
            gate,
            findings,
            imported: None,
            workers: BTreeMap::new(),
            reports: mpsc::channel(),
        }
    }

    /// Takes the next step, unless that is to wait, or it is stopped half way. A turn begins only with [`Crew::grant`].
    pub fn step(
        &mut self,
        state: &State,
        store: &dyn Store,
        is_stopped: IsStopped,
    ) -> Result<Option<Report>> {
        let (problem, mut blobs) = (&self.stage.problem, Blobs::default());
        let event = match state.next() {
            Step::Wait => return Ok(None),
            Step::Gate(waypoint) => {
                Event::Gated { waypoint, ruling: self.gate.rule(&state.graph[waypoint].offer) }
            }
            Step::Start(task) => self.start(state, store, task)?,
            Step::Grant { task, millis } => Event::TurnGranted { task, millis },
            Step::Place(task, worker) => Event::JobPlaced { task, worker },
            Step::Confirm(origin) => {
                let (failure, confirmation) = confirm::confirm(
                    problem,
                    state,
                    origin,
                    self.findings.traces[&origin].whole(),
                    &mut blobs,
                )?;
                self.findings.failures.push(failure);
                Event::FailureConfirmed(confirmation)
            }
            Step::Read(target) => {
                let recording = state.design.recording.as_ref().expect("it is due to be read");
                let imported = match self.imported.take() {
                    Some(imported) => imported,
                    None => recording::import(store, recording, &problem.design)?,
                };
                let report = recording::read(&imported, problem, target, recording.usage);
                self.imported = report.traces.iter().any(|trace| trace.fails()).then_some(imported);
                let origin = Origin::Reading(state.readings.len());
                self.findings.traces.extend(report.traces.iter().map(|trace| (origin, trace.clone())));
                return Ok(Some(report));
            }
            Step::Close(target) => Event::TargetClosed { target },
            Step::Examine(doubt) => {
                let start = &state.graph[doubt.start()];
                let place = start
                    .origin
                    .map(|it| problem.kernel.place(&self.findings.traces[&it], start.cycles as usize));
                Event::AssumptionsExamined { doubt, conflict: state.conflict(problem, doubt, place.as_ref()) }
            }
            Step::Endure => {
                let Some((runs, clocks, run)) = problem.endure(is_stopped) else { return Ok(None) };
                Event::RunsExamined(Endurance {
                    runs,
                    clocks,
                    witness: run.map(|run| blobs.add(witness::write(&run, 0))),
                })
            }
            Step::Observe => {
                Event::WaypointsObserved { sightings: state.sightings(problem, self.findings.failure()) }
            }
            Step::Retry => {
                let original = Stage::load(store, &state.earlier[0].design)?;
                let job = state.catch().expect("it is confirmed").failure.job;
                Event::FailureRetried(retrial::retry(
                    &original.problem,
                    problem,
                    self.findings.failure(),
                    job,
                    &mut blobs,
                ))
            }
            Step::Adopt(request) => Event::RevisionAdopted { request },
            Step::End(conclusion) => Event::HuntEnded(conclusion),
        };
        Ok(Some(Report { event, blobs, traces: Vec::new() }))
    }

    pub fn grant(&self, task: TaskId, grant: Grant) {
        // A task that has gone has reported why.
        self.workers[&task].grants.send(grant).ok();
    }

    /// A job that is given none before its first turn runs here, as all do in a replay.
    pub fn seat(&self, seat: Seat) {
        self.workers[&seat.task].seat.get_or_init(|| Arc::new(seat));
    }

    /// The next turn to end, if one does in that time.
    pub fn receive(&mut self, patience: Duration) -> Result<Option<Report>> {
        let Ok(report) = self.reports.1.recv_timeout(patience) else { return Ok(None) };
        let mut report = report.context("a task failed inside cairn itself")?;
        if let Some(task) = report.event.task().filter(|_| !matches!(report.event, Event::TurnEnded(_))) {
            let origins = (0..).map(|place| Origin::Job(task, place));
            self.findings.traces.extend(origins.zip(std::mem::take(&mut report.traces)));
            self.workers.remove(&task);
        }
        Ok(Some(report))
    }

    /// Cancels the tasks that the state has no more use for.
    pub fn cancel(&self, state: &State) {
        let outcome = if state.stop == Some(Stop::Budget) { Outcome::Timeout } else { Outcome::Cancelled };
        for (id, _) in state.open_tasks().filter(|(_, open)| state.is_cancelled(&open.task)) {
            self.workers[&id].cancel.get_or_init(|| outcome);
        }
    }

    fn start(&mut self, state: &State, store: &dyn Store, task: Task) -> Result<Event> {
        let (stage, plugin) = (self.stage.clone(), self.plugins[task.plugin].clone());
        let work: Box<dyn FnOnce(&mut Turns) -> Report + Send> = match task.work {
            Work::Job(ref job) => {
                let mut order = self.findings.order(state, job);
                order.known =
                    job.shortens.and(state.suspect).map(|origin| self.findings.traces[&origin].clone());
                Box::new(move |turns| judge::run(&stage.problem, &plugin, &order, turns))
            }
            Work::Analysis { job, effort } => {
                let furthest = state[job].job_end().and_then(|end| end.traces.first());
                let furthest = furthest.map(|trace| store.text(&trace.witness)).transpose()?;
                let order = self.findings.order(state, state.job(job));
                Box::new(move |turns| {
                    consult::analyse(&stage.problem, &plugin, &order, furthest, effort, turns)
                })
            }
            Work::Proposal { about } if task.lane == Lane::Model => {
                let question = advise::Question::new(state, store, self.findings, about)?;
                Box::new(move |turns| question.ask(&stage, &plugin, turns))
            }
            Work::Proposal { about } => {
                let trace = match about {
                    About::Start => None,
                    About::Miss { job } => self
                        .findings
                        .order(state, state.job(job))
                        .place(&stage.problem)
                        .map(|place| place.way()),
                    About::Failure => Some(self.findings.failure().trace().clone()),
                };
                let (context, is_quiet) = (state.context(about), state.may_be_quiet());
                Box::new(move |turns| {
                    let design = if is_quiet { stage.quiet_texts() } else { &stage.texts };
                    consult::propose(design, &plugin, &context, trace, turns)
                })
            }
            Work::Explanation { catch } => {
                let (failure, sources) =
                    (&self.findings.failures[catch], stage.sources(store, &state.design)?);
                let subject = Subject::Check(failure.assertion() as u32);
                let earlier: Vec<_> = state.explanations(catch).map(|(_, said)| said).collect();
                let asked =
                    explain::question(stage.texts.clone(), &sources, failure.trace(), subject, &earlier);
                let cycles = state.catches[catch].failure.cycles;
                Box::new(move |turns| explain::run(&plugin, &asked, cycles, turns))
            }
        };
        let (id, (grants, granted), cancel) = (TaskId(state.tasks.len()), mpsc::channel(), Cancel::default());
        let longest_step = LONGEST_STEP.max(Duration::from_millis(state.run().budget_ms / 4));
        let consultation = state.run().consultation.as_ref().filter(|_| task.lane == Lane::Model);
        let longest_step = consultation.map_or(longest_step, advise::longest_step);
        let mut turns =
            Turns::new(id, task.limits, longest_step, (granted, self.reports.0.clone()), cancel.clone());
        let seat = turns.seat.clone();
        let thread = thread::Builder::new().stack_size(STACK).spawn(move || {
            let report = catch_unwind(AssertUnwindSafe(|| work(&mut turns)));
            turns.report(report.ok()).ok();
        })?;
        self.workers.insert(id, Worker { grants, cancel, seat, thread });
        Ok(Event::TaskStarted { id, task })
    }
}

/// An error in the loop must not leave a task running.
impl Drop for Crew<'_> {
    fn drop(&mut self) {
        for Worker { grants, cancel, thread, .. } in std::mem::take(&mut self.workers).into_values() {
            cancel.get_or_init(|| Outcome::Cancelled);
            drop(grants);
            thread.join().ok();
        }
    }
}
