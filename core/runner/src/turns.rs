//! A task's side of the scheduler: it runs only in the turns that it is granted, and within its limits.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cairn_exchange::Outcome;
use cairn_host::Fault;
use cairn_hunt::{Blob, Event, Limits, TaskId, Turn};
use cairn_kernel::ValidatedTrace;
use cairn_ledger::Hash;
use cairn_sat::Interrupt;

/// What every step is asked to do. It is constant, so the number of steps fixes a task's result.
pub const WORK: u32 = 300;
/// How far a step may run past its task's time before it is discarded.
const GRACE: Duration = Duration::from_secs(1);

/// What a turn ends with.
pub struct Report {
    pub event: Event,
    pub blobs: Blobs,
    /// Those that the event lists.
    pub traces: Vec<Arc<ValidatedTrace>>,
}

/// Bytes to store before the event that names them.
#[derive(Default)]
pub struct Blobs(pub Vec<String>);

impl Blobs {
    pub fn add(&mut self, text: String) -> Blob {
        let name = Hash::of(text.as_bytes()).to_string();
        self.0.push(text);
        name
    }
}

/// Set once, to end a task with that outcome.
pub type Cancel = Arc<OnceLock<Outcome>>;

pub struct Turns {
    turn: Turn,
    limits: Limits,
    longest_step: Duration,
    grants: Receiver<Duration>,
    /// `None` tells of a panic.
    pub reports: Sender<Option<Report>>,
    cancel: Cancel,
    created: Instant,
    /// Of the current step, in milliseconds since `created`.
    deadline: Arc<AtomicU64>,
    began: Instant,
    granted: Duration,
    /// In earlier turns, and when it last advanced.
    spent: Duration,
    advanced: Duration,
}

impl Turns {
    pub fn new(
        task: TaskId,
        limits: Limits,
        longest_step: Duration,
        channels: (Receiver<Duration>, Sender<Option<Report>>),
        cancel: Cancel,
    ) -> Turns {
        Turns {
            turn: Turn { task, steps: 0, millis: 0, advanced: false, depth: 0, reach: 0 },
            limits,
            longest_step,
            grants: channels.0,
            reports: channels.1,
            cancel,
            created: Instant::now(),
            deadline: Arc::default(),
            began: Instant::now(),
            granted: Duration::ZERO,
            spent: Duration::ZERO,
            advanced: Duration::ZERO,
        }
    }

    pub fn interrupt(&self) -> Interrupt {
        let (cancel, deadline, created) = (self.cancel.clone(), self.deadline.clone(), self.created);
        Arc::new(move || {
            cancel.get().is_some() || created.elapsed().as_millis() > deadline.load(Ordering::Relaxed).into()
        })
    }

    /// Waits for the next turn.
    pub fn wait(&mut self) -> Result<(), Fault> {
        self.granted = self.grants.recv().map_err(|_| Fault::Interrupted)?;
        (self.began, self.turn.steps, self.turn.advanced) = (Instant::now(), 0, false);
        self.ready()
    }

    pub fn claim(&mut self, depth: u32, reach: u32) {
        (self.turn.depth, self.turn.reach) = (depth, reach);
    }

    /// Counts the step that gave the task's answer.
    pub fn answered(&mut self) {
        self.turn.steps += 1;
    }

    /// Counts a step, waits if the turn is over, and says whether the task has time for another.
    pub fn stepped(&mut self, advanced: bool) -> Result<bool, Fault> {
        self.turn.steps += 1;
        let spent = self.spent + self.began.elapsed();
        // Patience starts once the task has read its model.
        if advanced || self.advanced.is_zero() {
            self.advanced = spent;
        }
        self.turn.advanced |= advanced;
        let over = |limit: Option<u64>, time: Duration| {
            limit.is_some_and(|millis| time >= Duration::from_millis(millis))
        };
        if over(self.limits.total_ms, spent) || over(self.limits.patience_ms, spent - self.advanced) {
            return self.ready().map(|()| false);
        } else if self.began.elapsed() < self.granted {
            return self.ready().map(|()| true);
        }
        self.spent = spent;
        let report =
            Report { event: Event::TurnEnded(self.end()), blobs: Blobs::default(), traces: Vec::new() };
        self.reports.send(Some(report)).map_err(|_| Fault::Interrupted)?;
        self.wait().map(|()| true)
    }

    /// Gives the kernel time for a check, however little the task has left.
    pub fn make_time(&self) {
        self.allow(self.longest_step);
    }

    /// The turn so far. Even the shortest counts, so that no lane runs for free.
    pub fn end(&self) -> Turn {
        Turn { millis: self.began.elapsed().as_micros().div_ceil(1000) as u64, ..self.turn }
    }

    /// What a fault means for a job, and what to record of it.
    pub fn outcome(&self, fault: &Fault) -> (Outcome, Option<String>) {
        match (fault, self.cancel.get()) {
            (Fault::Interrupted, Some(&outcome)) => (outcome, None),
            (Fault::Interrupted, None) => (Outcome::Timeout, Some(fault.to_string())),
            (Fault::OutOfResources(_), _) => (Outcome::OutOfResources, Some(fault.to_string())),
            (Fault::Broken(_), _) => (Outcome::Error, Some(fault.to_string())),
        }
    }

    fn ready(&self) -> Result<(), Fault> {
        let left =
            |millis| Duration::from_millis(millis).saturating_sub(self.spent + self.began.elapsed()) + GRACE;
        self.allow(self.limits.total_ms.map_or(self.longest_step, left).min(self.longest_step));
        self.cancel.get().map_or(Ok(()), |_| Err(Fault::Interrupted))
    }

    fn allow(&self, time: Duration) {
        self.deadline.store((self.created.elapsed() + time).as_millis() as u64, Ordering::Relaxed);
    }
}
