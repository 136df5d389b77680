//! Runs a task only in the turns that it is granted and within its limits, or as a replay's record says.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cairn_exchange::Outcome;
use cairn_host::{Calls, Fault, Tether};
use cairn_hunt::{Event, Halt, PluginKind, TaskId, Turn};
use cairn_sat::Interrupt;
use cairn_scheduler::Limits;

use crate::cluster::WorkerSlot;
use crate::storage::PendingEvent;

/// The work that every step is asked to do. It is constant, so the number of steps fixes a task's result.
pub const WORK: u32 = 300;
/// The check of a certificate may take so many times as long as its job, and in any case this long.
const CHECK_FACTOR: u64 = 20;
const LEAST_CHECK: Duration = Duration::from_secs(5);
/// How far a step may run past its task's time before it is discarded.
const GRACE: Duration = Duration::from_secs(1);
/// On the step clock, the wall cuts short only a step or a check that takes this long.
const COUNTED_STEP: Duration = Duration::from_secs(120);
const MOST_COUNTED_CYCLES: u64 = 100_000;
const OVER_MEMORY: &str = "it was the largest when the hunt's memory ran out, which `--memory` sets";

/// A cell that is set once, to end a task with that outcome.
pub type Cancel = Arc<OnceLock<Outcome>>;

#[derive(Clone)]
pub enum Grant {
    /// The turn's length. With the kind of its plugin, the turn is measured in steps and not by the wall clock.
    Time(Duration, Option<PluginKind>),
    /// A recorded turn to repeat in a replay, with the record of its calls.
    Again(Recorded, String),
}

/// All that the clock decided about a turn.
#[derive(Clone, Copy)]
pub struct Recorded {
    steps: u32,
    millis: u64,
    halt: Option<Halt>,
    is_last: bool,
    /// The outcome of a cancelled job, which tells if it was the budget of time or of memory that cancelled it.
    outcome: Outcome,
    unchecked: bool,
}

impl Recorded {
    pub fn of(event: &Event) -> Option<Recorded> {
        let &Turn { steps, millis, halt, .. } = event.turn()?;
        let (outcome, unchecked) = match event {
            Event::JobEnded(end) if matches!(end.outcome, Outcome::Timeout | Outcome::OutOfResources) => {
                (end.outcome, end.unchecked)
            }
            Event::JobEnded(end) => (Outcome::Cancelled, end.unchecked),
            _ => (Outcome::Cancelled, false),
        };
        let is_last = !matches!(event, Event::TurnEnded(_));
        Some(Recorded { steps, millis, halt, is_last, outcome, unchecked })
    }
}

/// What another thread tells the one that grants turns.
pub enum Notice {
    TurnEnded(Box<PendingEvent>),
    Panicked,
    CheckEnded,
}

enum Next {
    Step,
    Pause,
    Stop(Halt),
}

pub struct Turns {
    turn: Turn,
    limits: Limits,
    longest_step: Duration,
    grants: Receiver<Grant>,
    notices: Sender<Notice>,
    cancel: Cancel,
    calls: Calls,
    effort: Arc<AtomicU64>,
    /// About how much memory the task's plugin holds.
    pub bytes: Arc<AtomicU64>,
    /// The job's worker slot, if it runs on a worker.
    pub slot: Arc<OnceLock<Arc<WorkerSlot>>>,
    created: Instant,
    /// The deadline of the current step, in milliseconds since `created`.
    deadline: Arc<AtomicU64>,
    began: Instant,
    /// What the steps of this turn count for.
    counted: Duration,
    grant: Grant,
    /// The time spent in earlier turns, and the time that had been spent when the task last advanced.
    spent: Duration,
    advanced: Duration,
    /// The time that the task took to get ready for its first step, once it is.
    set_up: Option<Duration>,
}

impl Turns {
    pub fn new(
        task: TaskId,
        limits: Limits,
        longest_step: Duration,
        channels: (Receiver<Grant>, Sender<Notice>),
        cancel: Cancel,
    ) -> Turns {
        let turn =
            Turn { task, steps: 0, millis: 0, advanced: false, depth: 0, reach: 0, halt: None, calls: None };
        Turns {
            turn,
            limits,
            longest_step,
            grants: channels.0,
            notices: channels.1,
            cancel,
            calls: Calls::default(),
            effort: Arc::default(),
            bytes: Arc::default(),
            slot: Arc::default(),
            created: Instant::now(),
            deadline: Arc::new(u64::MAX.into()),
            began: Instant::now(),
            counted: Duration::ZERO,
            grant: Grant::Time(Duration::ZERO, None),
            spent: Duration::ZERO,
            advanced: Duration::ZERO,
            set_up: None,
        }
    }

    pub fn interrupt(&self) -> Interrupt {
        let (cancel, deadline, created) = (self.cancel.clone(), self.deadline.clone(), self.created);
        Arc::new(move || {
            cancel.get().is_some() || created.elapsed().as_millis() > deadline.load(Ordering::Relaxed).into()
        })
    }

    /// The interrupt and the record of calls for the task's plugin instance.
    pub fn tether(&self) -> Tether {
        let (calls, effort, bytes) = (self.calls.clone(), self.effort.clone(), self.bytes.clone());
        Tether { interrupt: self.interrupt(), calls, effort, bytes }
    }

    /// Ends the turn, and adds the calls that were made in it. `None` tells of a panic.
    pub fn report(&self, mut pending: Option<PendingEvent>) -> Result<(), Fault> {
        if let Some(PendingEvent { event, blobs, .. }) = &mut pending
            && let Some(turn) = event.turn_mut()
        {
            let calls =
                self.calls.end_turn(matches!(turn.halt, Some(Halt::Overran | Halt::Cancelled | Halt::Lost)));
            turn.calls = (!calls.is_empty()).then(|| blobs.add(calls));
        }
        let notice = pending.map_or(Notice::Panicked, |it| Notice::TurnEnded(Box::new(it)));
        self.notices.send(notice).map_err(|_| Fault::Interrupted)
    }

    /// Waits for the next turn.
    pub fn wait(&mut self) -> Result<(), Fault> {
        self.grant = self.grants.recv().map_err(|_| Fault::Interrupted)?;
        if let Grant::Again(_, calls) = &self.grant {
            self.calls.feed(calls);
        }
        (self.began, self.turn.steps, self.turn.advanced) = (Instant::now(), 0, false);
        self.counted = Duration::ZERO;
        self.ready()
    }

    /// Notes that the plugin has read its task. That does not count against the task's limit.
    pub fn end_set_up(&mut self) -> Result<(), Fault> {
        self.set_up = Some(self.spent + self.elapsed());
        self.ready()
    }

    /// The task's time in all. It searches for at least as long as it took to get ready.
    fn total(&self) -> Option<Duration> {
        let set_up = self.set_up?;
        Some(set_up + set_up.max(Duration::from_millis(self.limits.total_ms?)))
    }

    pub fn claim(&mut self, depth: u32, reach: u32) {
        (self.turn.depth, self.turn.reach) = (depth, reach);
    }

    /// Counts a step. On the step clock it counts for what was measured on the fixtures, to within a factor of three.
    pub fn count_step(&mut self) {
        self.turn.steps += 1;
        let Grant::Time(_, Some(kind)) = self.grant else { return };
        let cycles = u64::from(self.turn.reach).min(MOST_COUNTED_CYCLES);
        let micros = match kind {
            // A worker does not tell its solvers' effort.
            _ if self.slot.get().is_some() => 6000,
            PluginKind::Exhaustive | PluginKind::Climbing | PluginKind::Proving => 300,
            PluginKind::Shortening => 300 + cycles / 2,
            PluginKind::Exploring => 6000 + cycles,
            PluginKind::Analyser => 2000,
            PluginKind::Proposer | PluginKind::Adviser | PluginKind::Explainer => 8000,
        };
        self.counted += Duration::from_micros(micros + self.effort.swap(0, Ordering::Relaxed) / 4);
    }

    /// Counts a step, waits if the turn is over, and says whether the task has time for another.
    pub fn stepped(&mut self, advanced: bool) -> Result<bool, Fault> {
        self.count_step();
        self.turn.advanced |= advanced;
        let next = match self.grant {
            Grant::Time(granted, _) => self.by_the_clock(granted, advanced),
            Grant::Again(recorded, _) => match self.turn.steps.cmp(&recorded.steps) {
                std::cmp::Ordering::Less => Next::Step,
                std::cmp::Ordering::Equal if let Some(halt @ (Halt::Time | Halt::Stuck)) = recorded.halt => {
                    Next::Stop(halt)
                }
                std::cmp::Ordering::Equal if recorded.is_last => Next::Step,
                _ => Next::Pause,
            },
        };
        match next {
            Next::Step => self.ready().map(|()| true),
            Next::Stop(halt) => {
                self.turn.halt = Some(halt);
                self.ready().map(|()| false)
            }
            Next::Pause => {
                self.report(Some(Event::TurnEnded(self.end()).into()))?;
                self.wait().map(|()| true)
            }
        }
    }

    fn by_the_clock(&mut self, granted: Duration, advanced: bool) -> Next {
        let spent = self.spent + self.elapsed();
        // Patience starts once the task has read its model.
        if advanced || self.advanced.is_zero() {
            self.advanced = spent;
        }
        // A large model takes long to read, and as long to get anywhere in.
        let patience =
            self.limits.patience_ms.map(|it| Duration::from_millis(it) + self.set_up.unwrap_or_default());
        if patience.is_some_and(|it| spent - self.advanced >= it) {
            return Next::Stop(Halt::Stuck);
        } else if self.total().is_some_and(|it| spent >= it) {
            return Next::Stop(Halt::Time);
        } else if self.elapsed() < granted {
            return Next::Step;
        }
        self.spent = spent;
        Next::Pause
    }

    /// Gives the kernel time for a check, however little the task has left. `false` if the recorded turn ran out.
    pub fn make_time(&self) -> bool {
        let Grant::Again(recorded, _) = self.grant else {
            let in_proportion =
                |millis: u64| Duration::from_millis(millis.saturating_mul(CHECK_FACTOR)).max(LEAST_CHECK);
            self.allow(self.limits.total_ms.map_or(Duration::MAX, in_proportion).min(self.longest_step));
            return true;
        };
        !recorded.unchecked
    }

    /// The turn so far. Even the shortest counts, so that no lane runs for free.
    pub fn end(&self) -> Turn {
        let millis = match self.grant {
            Grant::Time(..) => self.elapsed().as_micros().div_ceil(1000) as u64,
            Grant::Again(recorded, _) => recorded.millis,
        };
        Turn { millis, ..self.turn.clone() }
    }

    /// Notes a fault in the turn. Gives what it means for a job, and what to record of it.
    pub fn outcome(&mut self, fault: &Fault) -> (Outcome, Option<String>) {
        let is_lost = match self.grant {
            Grant::Time(..) => self.slot.get().is_some_and(|slot| slot.link.is_cut()),
            Grant::Again(recorded, _) => recorded.halt == Some(Halt::Lost),
        };
        match (fault, self.cancel.get()) {
            (Fault::Interrupted, _) if is_lost => {
                self.turn.halt = Some(Halt::Lost);
                (Outcome::Cancelled, Some("its worker was lost".into()))
            }
            (Fault::Interrupted, Some(&outcome)) => {
                self.turn.halt = Some(Halt::Cancelled);
                (outcome, (outcome == Outcome::OutOfResources).then(|| OVER_MEMORY.into()))
            }
            (Fault::Interrupted, None) => {
                self.turn.halt = Some(Halt::Overran);
                (Outcome::Timeout, Some(fault.to_string()))
            }
            (Fault::OutOfResources(_), _) => (Outcome::OutOfResources, Some(fault.to_string())),
            (Fault::Broken(_), _) => (Outcome::Error, Some(fault.to_string())),
        }
    }

    /// Sets the step's deadline before each call of the plugin, and fails if the task is to end.
    pub fn ready(&self) -> Result<(), Fault> {
        match self.grant {
            Grant::Time(..) => {
                let spent = self.spent + self.elapsed();
                let left = |total: Duration| total.saturating_sub(spent) + GRACE;
                self.allow(self.total().map_or(self.longest_step, left).min(self.longest_step));
            }
            Grant::Again(Recorded { steps, halt, outcome, .. }, _) if steps == self.turn.steps => {
                match halt {
                    Some(Halt::Overran | Halt::Lost) => return Err(Fault::Interrupted),
                    Some(Halt::Cancelled) => _ = self.cancel.get_or_init(|| outcome),
                    Some(Halt::Time | Halt::Stuck) | None => {}
                }
            }
            Grant::Again(..) => {}
        }
        self.cancel.get().map_or(Ok(()), |_| Err(Fault::Interrupted))
    }

    /// The length of this turn so far.
    fn elapsed(&self) -> Duration {
        match self.grant {
            Grant::Time(_, Some(_)) => self.counted.max(Duration::from_micros(1)),
            _ => self.began.elapsed(),
        }
    }

    fn allow(&self, time: Duration) {
        let time = if let Grant::Time(_, Some(_)) = self.grant { time.max(COUNTED_STEP) } else { time };
        self.deadline.store((self.created.elapsed() + time).as_millis() as u64, Ordering::Relaxed);
    }
}
