//! The loop: ask the state for a step, carry it out, append what came of it.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_exchange::Outcome;
use cairn_hunt::{About, Confirmation, Event, Gate, Job, Step, Stop, Task, TaskId, WaypointId, Work};
use cairn_kernel::{Failure, ValidatedTrace};
use cairn_model::btor2::witness;

use crate::job::Order;
use crate::journal::Journal;
use crate::plugins::Loaded;
use crate::statement::Statement;
use crate::turns::{Cancel, Report, Turns};
use crate::{consult, judge};

const POLL: Duration = Duration::from_millis(25);
/// A step may take a quarter of the budget, or this long if that is more.
const LONGEST_STEP: Duration = Duration::from_secs(5);
const STACK: usize = 16 << 20;

/// The thread of a task. It sleeps between turns, so no more run at once than the hunt grants.
struct Worker {
    grants: Sender<Duration>,
    cancel: Cancel,
}

/// An error in the loop must not leave it running.
impl Drop for Worker {
    fn drop(&mut self) {
        self.cancel.get_or_init(|| Outcome::Cancelled);
    }
}

/// All but `journal` is a cache of what the ledger holds, or a handle on running work.
struct Driver<'d, 'w> {
    journal: &'d mut Journal<'w>,
    statement: &'d Statement,
    plugins: &'d [Loaded],
    workers: BTreeMap<TaskId, Worker>,
    reports: (Sender<Option<Report>>, Receiver<Option<Report>>),
    traces: BTreeMap<TaskId, Vec<Arc<ValidatedTrace>>>,
    failure: Option<Failure>,
}

pub fn drive(
    journal: &mut Journal,
    statement: &Statement,
    plugins: &[Loaded],
    stop: &AtomicBool,
) -> Result<Option<Failure>> {
    let (workers, traces) = (BTreeMap::new(), BTreeMap::new());
    let driver =
        Driver { journal, statement, plugins, workers, reports: mpsc::channel(), traces, failure: None };
    thread::scope(|scope| driver.run(scope, stop))
}

impl<'d> Driver<'d, '_> {
    fn run<'s>(mut self, scope: &'s Scope<'s, '_>, stop: &AtomicBool) -> Result<Option<Failure>>
    where
        'd: 's,
    {
        let problem = &self.statement.problem;
        let mut gate = Gate::new(problem);
        while self.journal.state().ended.is_none() {
            self.heed_limits(stop)?;
            let state = self.journal.state();
            match state.next() {
                Step::Gate(waypoint) => {
                    let ruling = gate.rule(&state.graph[waypoint].offer);
                    self.journal.append(Event::Gated { waypoint, ruling })?;
                }
                Step::Start(task) => self.start(scope, task)?,
                Step::Grant { task, millis } => {
                    self.journal.append(Event::TurnGranted { task, millis })?;
                    self.workers[&task].grants.send(Duration::from_millis(millis))?;
                }
                Step::Wait => self.wait()?,
                Step::Confirm { job, trace } => {
                    let failure = problem.kernel.confirm(self.traces[&job][trace].whole())?;
                    let witness =
                        self.journal.put(witness::write(failure.trace(), failure.assertion()).as_bytes())?;
                    self.journal
                        .append(Event::FailureConfirmed(Confirmation::new(&failure, job, witness)))?;
                    self.failure = Some(failure);
                }
                Step::Observe => {
                    let sightings = state.sightings(problem, self.failure.as_ref().expect("it is confirmed"));
                    self.journal.append(Event::WaypointsObserved { sightings })?;
                }
                Step::End(conclusion) => self.journal.append(Event::HuntEnded(conclusion))?,
            }
        }
        Ok(self.failure)
    }

    /// Turns the clock and Ctrl-C into events, and cancels the tasks that the state has no more use for.
    fn heed_limits(&mut self, stop: &AtomicBool) -> Result<()> {
        let state = self.journal.state();
        if stop.load(Ordering::Relaxed) && state.stop != Some(Stop::User) {
            self.journal.append(Event::StopRequested { reason: Stop::User })?;
        } else if state.stop.is_none()
            && self.journal.elapsed().as_millis() >= state.settings.budget_ms.into()
        {
            self.journal.append(Event::StopRequested { reason: Stop::Budget })?;
        }
        let state = self.journal.state();
        let outcome = if state.stop == Some(Stop::Budget) { Outcome::Timeout } else { Outcome::Cancelled };
        for (id, _) in state.open_tasks().filter(|(_, open)| state.is_cancelled(&open.task)) {
            self.workers[&id].cancel.get_or_init(|| outcome);
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        self.journal.tick();
        let Ok(report) = self.reports.1.recv_timeout(POLL) else { return Ok(()) };
        let Report { event, blobs, traces } = report.context("a task failed inside cairn itself")?;
        for blob in blobs.0 {
            self.journal.put(blob.as_bytes())?;
        }
        if let Event::JobEnded(end) = &event {
            self.traces.insert(end.turn.task, traces);
        }
        self.journal.append(event)?;
        self.workers.retain(|&id, _| self.journal.state()[id].ending.is_none());
        Ok(())
    }

    fn start<'s>(&mut self, scope: &'s Scope<'s, '_>, task: Task) -> Result<()>
    where
        'd: 's,
    {
        let state = self.journal.state();
        let (statement, plugin) = (self.statement, &self.plugins[task.plugin].plugin);
        let problem = &statement.problem;
        let work: Box<dyn FnOnce(&mut Turns) -> Report + Send> = match task.work {
            Work::Job(ref job) => {
                let order = self.order(job);
                Box::new(move |turns| judge::run(problem, plugin, &order, turns))
            }
            Work::Analysis { job, effort } => {
                let furthest = state[job].job_end().and_then(|end| end.traces.first());
                let furthest = furthest.map(|trace| self.journal.text(&trace.witness)).transpose()?;
                let order = self.order(state.job(job));
                Box::new(move |turns| consult::analyse(problem, plugin, &order, furthest, effort, turns))
            }
            Work::Proposal { about } => {
                let trace = match about {
                    About::Start => None,
                    About::Miss { job } => self.order(state.job(job)).place(problem).map(|place| place.way()),
                    About::Failure => self.failure.as_ref().map(|failure| failure.trace().clone()),
                };
                let context = state.context(about);
                Box::new(move |turns| consult::propose(&statement.texts, plugin, &context, trace, turns))
            }
        };
        let (id, (grants, granted), cancel) = (TaskId(state.tasks.len()), mpsc::channel(), Cancel::default());
        let longest_step = LONGEST_STEP.max(Duration::from_millis(state.settings.budget_ms / 4));
        let mut turns =
            Turns::new(id, task.limits, longest_step, (granted, self.reports.0.clone()), cancel.clone());
        self.workers.insert(id, Worker { grants, cancel });
        thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
            let report = catch_unwind(AssertUnwindSafe(|| work(&mut turns)));
            turns.reports.send(report.ok()).ok();
        })?;
        self.journal.append(Event::TaskStarted { id, task })
    }

    fn order(&self, job: &Job) -> Order {
        let state = self.journal.state();
        let candidate = |id: &WaypointId| state.graph[*id].candidate().clone();
        let trace = state.graph[job.start].origin.map(|(id, place)| self.traces[&id][place].clone());
        Order {
            job: job.clone(),
            goal: job.goal.as_ref().map(candidate),
            watch: job.watch.iter().map(candidate).collect(),
            after: trace.map(|trace| (trace, state.first_cycle(job) as usize)),
            known: job.shortens.and(state.suspect).map(|(id, place)| self.traces[&id][place].clone()),
            reset_cycles: state.design.reset_cycles,
            lifetime: state.lifetime(),
        }
    }
}
