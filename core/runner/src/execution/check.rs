//! A *check* is work of cairn's own, with a solver or a replay, that ends in one event. It takes what it needs of the
//! evidence as it begins, so it can run on a thread of its own while turns go on.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_hunt::analyses::{self, DepthFinding, Overconstraint};
use cairn_hunt::{DeadEndCheck, DepthCheck, Event, Evidence, Origin, OverconstraintCheck, Problem, TaskId};
use cairn_kernel::{Failure, Rejection};
use cairn_model::btor2::witness;
use cairn_sat::Interrupt;

use crate::checking::confirm::Unconfirmed;
use crate::checking::{KernelResults, LoadedRevision, retrial};
use crate::cluster::STACK;
use crate::storage::{Blobs, PendingEvent, Store};

/// What a check adds to the ledger and to the kernel's results, besides its event.
#[derive(Default)]
struct Products {
    blobs: Blobs,
    failure: Option<Failure>,
}

/// Gives the check's event, or `None` if it is interrupted.
type Work = Box<dyn FnOnce(&Problem, &Interrupt, &mut Products) -> Result<Option<Event>> + Send>;

pub struct Check {
    work: Work,
    /// The hunt's age at which the check is abandoned, if it heeds its interrupt.
    until_ms: u64,
}

/// What has come of a check.
pub struct Checked {
    pub pending: PendingEvent,
    pub failure: Option<Failure>,
}

/// A check on its thread. To drop it is to interrupt it, and to wait for it.
pub struct Running {
    pub until_ms: u64,
    stop: Arc<AtomicBool>,
    end: Receiver<thread::Result<Result<Checked>>>,
    thread: Option<JoinHandle<()>>,
}

impl Check {
    fn new(
        until_ms: u64,
        work: impl FnOnce(&Problem, &Interrupt, &mut Products) -> Result<Option<Event>> + Send + 'static,
    ) -> Check {
        Check { work: Box::new(work), until_ms }
    }

    pub fn confirmation(hunt: &Evidence, results: &KernelResults, origin: Origin) -> Check {
        let trace = Unconfirmed::new(hunt, origin, results.traces[&origin].clone());
        Check::new(u64::MAX, move |problem, _, products| {
            let (failure, confirmation) = trace.confirm(problem, &mut products.blobs)?;
            products.failure = Some(failure);
            Ok(Some(Event::FailureConfirmed(confirmation)))
        })
    }

    pub fn waypoint_hits(hunt: &Evidence, results: &KernelResults) -> Check {
        let (find, failure) = (analyses::waypoint_hits(hunt), results.failure().clone());
        Check::new(u64::MAX, move |problem, _, _| {
            Ok(Some(Event::WaypointsObserved { hits: find(problem, &failure) }))
        })
    }

    pub fn retrial(hunt: &Evidence, results: &KernelResults, store: &dyn Store) -> Result<Check> {
        let (original, failure) =
            (LoadedRevision::load(store, &hunt.earlier[0].design)?, results.failure().clone());
        let job = hunt.current_counterexample().expect("it is confirmed").failure.job;
        Ok(Check::new(u64::MAX, move |problem, _, products| {
            let retrial = retrial::retry(&original.problem, problem, &failure, job, &mut products.blobs);
            Ok(Some(Event::FailureRetried(retrial)))
        }))
    }

    pub fn overconstraint(hunt: &Evidence, results: &KernelResults, check: OverconstraintCheck) -> Check {
        let (start, analysis) = (&hunt.graph[check.start()], Overconstraint::new(hunt, check));
        let (trace, cycles) =
            (start.origin.map(|origin| results.traces[&origin].clone()), start.cycles as usize);
        Check::new(hunt.advice_deadline_ms(), move |problem, interrupt, _| {
            let place = trace.map(|trace| problem.kernel.place(&trace, cycles));
            let conflict = analysis.run(problem, place.as_ref(), interrupt);
            Ok((!interrupt()).then_some(Event::AssumptionsExamined { check, conflict }))
        })
    }

    pub fn induction(hunt: &Evidence) -> Check {
        let analysis = analyses::Induction::new(hunt);
        Check::new(hunt.advice_deadline_ms(), move |problem, interrupt, _| {
            let check = analysis.run(problem, interrupt);
            Ok((!interrupt()).then_some(Event::InductionExamined(check)))
        })
    }

    pub fn dead_ends(hunt: &Evidence) -> Check {
        Check::new(hunt.deadline_ms(), |problem, interrupt, products| {
            Ok(problem.check_dead_ends(&**interrupt).map(|(runs, clocks, run)| {
                let witness = run.map(|run| products.blobs.add(witness::write(&run, 0)));
                Event::RunsExamined(DeadEndCheck { runs, clocks, witness })
            }))
        })
    }

    /// The kernel's check of a claim that no run fails within the depth that was asked for.
    pub fn depth(hunt: &Evidence, job: TaskId) -> Result<Check> {
        let depth = hunt.design.selection.depth.context("the hunt has no depth to check")?;
        let properties = hunt.job(job).properties().to_vec();
        Ok(Check::new(hunt.deadline_ms(), move |problem, interrupt, products| {
            let result = match analyses::check_depth(problem, &properties, depth, interrupt) {
                Ok(DepthFinding::Holds(checked, run, untested)) => {
                    DepthCheck::holds(&checked, products.blobs.add(witness::write(&run, 0)), untested)
                }
                Ok(DepthFinding::Vacuous(conflict)) => DepthCheck::Vacuous { conflict },
                Err(Rejection::Undecided) => return Ok(None),
                Err(Rejection::Certificate(reason)) => DepthCheck::Rejected { reason: reason.into() },
                Err(rejection) => DepthCheck::Rejected { reason: rejection.to_string() },
            };
            Ok(Some(Event::DepthChecked { job, result }))
        }))
    }

    /// Starts the check on a thread, which calls `ended` once [`Running::end`] has its result.
    pub fn spawn(
        self,
        loaded: Arc<LoadedRevision>,
        ended: impl FnOnce() + Send + 'static,
    ) -> Result<Running> {
        let (stop, (sender, end)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let heard = stop.clone();
        let interrupt: Interrupt = Arc::new(move || heard.load(Ordering::Relaxed));
        let work = move || {
            let mut products = Products::default();
            let event =
                (self.work)(&loaded.problem, &interrupt, &mut products)?.unwrap_or(Event::CheckAbandoned {});
            let Products { blobs, failure } = products;
            Ok(Checked { pending: PendingEvent { event, blobs, traces: Vec::new() }, failure })
        };
        let thread = thread::Builder::new().stack_size(STACK).spawn(move || {
            sender.send(catch_unwind(AssertUnwindSafe(work))).ok();
            ended();
        })?;
        Ok(Running { until_ms: self.until_ms, stop, end, thread: Some(thread) })
    }
}

impl Running {
    pub fn interrupt(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// What has come of the check, if it ends within `patience`.
    pub fn end(&self, patience: Duration) -> Result<Option<Checked>> {
        self.end
            .recv_timeout(patience)
            .ok()
            .map(|end| end.unwrap_or_else(|panic| resume_unwind(panic)))
            .transpose()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.interrupt();
        self.thread.take().map(JoinHandle::join);
    }
}
