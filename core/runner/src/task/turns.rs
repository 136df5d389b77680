//! A task's side of the scheduler: it runs only in the turns that it is granted, and within its limits.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cairn_exchange::Outcome;
use cairn_host::{Calls, Fault, Tether};
use cairn_hunt::{Blob, Event, Halt, Limits, TaskId, Turn};
use cairn_kernel::ValidatedTrace;
use cairn_ledger::Hash;
use cairn_sat::Interrupt;

use crate::cluster::Seat;

/// What every step is asked to do. It is constant, so the number of steps fixes a task's result.
pub const WORK: u32 = 300;
/// The check of a certificate may take so many times as long as its job, and in any case this long.
const CHECK_FACTOR: u64 = 20;
const LEAST_CHECK: Duration = Duration::from_secs(5);
/// How far a step may run past its task's time before it is discarded.
const GRACE: Duration = Duration::from_secs(1);

/// An event that is ready to append.
pub struct Report {
    pub event: Event,
    pub blobs: Blobs,
    /// Those that the event lists.
    pub traces: Vec<Arc<ValidatedTrace>>,
}

impl From<Event> for Report {
    fn from(event: Event) -> Report {
        Report { event, blobs: Blobs::default(), traces: Vec::new() }
    }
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

#[derive(Clone)]
pub enum Grant {
    Time(Duration),
    /// With the record of the turn's calls.
    Again(Recorded, String),
}

/// All that the clock decided about a turn.
#[derive(Clone, Copy)]
pub struct Recorded {
    steps: u32,
    millis: u64,
    halt: Option<Halt>,
    is_last: bool,
    /// A cancelled job ends in a timeout if it was the budget that cancelled it.
    is_timeout: bool,
    unchecked: bool,
}

impl Recorded {
    pub fn of(event: &Event) -> Option<Recorded> {
        let &Turn { steps, millis, halt, .. } = event.turn()?;
        let (is_timeout, unchecked) = match event {
            Event::JobEnded(end) => (end.outcome == Outcome::Timeout, end.unchecked),
            _ => (false, false),
        };
        Some(Recorded {
            steps,
            millis,
            halt,
            is_last: !matches!(event, Event::TurnEnded(_)),
            is_timeout,
            unchecked,
        })
    }
}

enum Next {
    Step,
    Pause,
    Stop,
}

pub struct Turns {
    turn: Turn,
    limits: Limits,
    longest_step: Duration,
    grants: Receiver<Grant>,
    reports: Sender<Option<Report>>,
    cancel: Cancel,
    calls: Calls,
    /// Of a job that runs on a worker.
    pub seat: Arc<OnceLock<Arc<Seat>>>,
    created: Instant,
    /// Of the current step, in milliseconds since `created`.
    deadline: Arc<AtomicU64>,
    began: Instant,
    grant: Grant,
    /// In earlier turns, and when it last advanced.
    spent: Duration,
    advanced: Duration,
}

impl Turns {
    pub fn new(
        task: TaskId,
        limits: Limits,
        longest_step: Duration,
        channels: (Receiver<Grant>, Sender<Option<Report>>),
        cancel: Cancel,
    ) -> Turns {
        Turns {
            turn: Turn {
                task,
                steps: 0,
                millis: 0,
                advanced: false,
                depth: 0,
                reach: 0,
                halt: None,
                calls: None,
            },
            limits,
            longest_step,
            grants: channels.0,
            reports: channels.1,
            cancel,
            calls: Calls::default(),
            seat: Arc::default(),
            created: Instant::now(),
            deadline: Arc::new(u64::MAX.into()),
            began: Instant::now(),
            grant: Grant::Time(Duration::ZERO),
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

    /// For the task's instance.
    pub fn tether(&self) -> Tether {
        Tether { interrupt: self.interrupt(), calls: self.calls.clone() }
    }

    /// Ends the turn, and adds the calls that were made in it. `None` tells of a panic.
    pub fn report(&self, mut report: Option<Report>) -> Result<(), Fault> {
        if let Some(Report { event, blobs, .. }) = &mut report
            && let Some(turn) = event.turn_mut()
        {
            let calls =
                self.calls.end_turn(matches!(turn.halt, Some(Halt::Overran | Halt::Cancelled | Halt::Lost)));
            turn.calls = (!calls.is_empty()).then(|| blobs.add(calls));
        }
        self.reports.send(report).map_err(|_| Fault::Interrupted)
    }

    /// Waits for the next turn.
    pub fn wait(&mut self) -> Result<(), Fault> {
        self.grant = self.grants.recv().map_err(|_| Fault::Interrupted)?;
        if let Grant::Again(_, calls) = &self.grant {
            self.calls.feed(calls);
        }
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
        self.turn.advanced |= advanced;
        let next = match self.grant {
            Grant::Time(granted) => self.by_the_clock(granted, advanced),
            Grant::Again(recorded, _) => match self.turn.steps.cmp(&recorded.steps) {
                std::cmp::Ordering::Less => Next::Step,
                std::cmp::Ordering::Equal if recorded.halt == Some(Halt::Time) => Next::Stop,
                std::cmp::Ordering::Equal if recorded.is_last => Next::Step,
                _ => Next::Pause,
            },
        };
        match next {
            Next::Step => self.ready().map(|()| true),
            Next::Stop => {
                self.turn.halt = Some(Halt::Time);
                self.ready().map(|()| false)
            }
            Next::Pause => {
                self.report(Some(Event::TurnEnded(self.end()).into()))?;
                self.wait().map(|()| true)
            }
        }
    }

    fn by_the_clock(&mut self, granted: Duration, advanced: bool) -> Next {
        let spent = self.spent + self.began.elapsed();
        // Patience starts once the task has read its model.
        if advanced || self.advanced.is_zero() {
            self.advanced = spent;
        }
        let over = |limit: Option<u64>, time: Duration| {
            limit.is_some_and(|millis| time >= Duration::from_millis(millis))
        };
        if over(self.limits.total_ms, spent) || over(self.limits.patience_ms, spent - self.advanced) {
            return Next::Stop;
        } else if self.began.elapsed() < granted {
            return Next::Step;
        }
        self.spent = spent;
        Next::Pause
    }

    /// Gives the kernel time for a check, however little the task has left. `false` if it had too little before.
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
            Grant::Time(_) => self.began.elapsed().as_micros().div_ceil(1000) as u64,
            Grant::Again(recorded, _) => recorded.millis,
        };
        Turn { millis, ..self.turn.clone() }
    }

    /// Notes a fault in the turn. Gives what it means for a job, and what to record of it.
    pub fn outcome(&mut self, fault: &Fault) -> (Outcome, Option<String>) {
        let is_lost = match self.grant {
            Grant::Time(_) => self.seat.get().is_some_and(|seat| seat.link.is_cut()),
            Grant::Again(recorded, _) => recorded.halt == Some(Halt::Lost),
        };
        match (fault, self.cancel.get()) {
            (Fault::Interrupted, _) if is_lost => {
                self.turn.halt = Some(Halt::Lost);
                (Outcome::Cancelled, Some("its worker was lost".into()))
            }
            (Fault::Interrupted, Some(&outcome)) => {
                self.turn.halt = Some(Halt::Cancelled);
                (outcome, None)
            }
            (Fault::Interrupted, None) => {
                self.turn.halt = Some(Halt::Overran);
                (Outcome::Timeout, Some(fault.to_string()))
            }
            (Fault::OutOfResources(_), _) => (Outcome::OutOfResources, Some(fault.to_string())),
            (Fault::Broken(_), _) => (Outcome::Error, Some(fault.to_string())),
        }
    }

    /// Comes before each call of the plugin.
    pub fn ready(&self) -> Result<(), Fault> {
        match self.grant {
            Grant::Time(_) => {
                let spent = self.spent + self.began.elapsed();
                let left = |millis| Duration::from_millis(millis).saturating_sub(spent) + GRACE;
                self.allow(self.limits.total_ms.map_or(self.longest_step, left).min(self.longest_step));
            }
            Grant::Again(Recorded { steps, halt, is_timeout, .. }, _) if steps == self.turn.steps => {
                match halt {
                    Some(Halt::Overran | Halt::Lost) => return Err(Fault::Interrupted),
                    Some(Halt::Cancelled) => {
                        self.cancel
                            .get_or_init(|| if is_timeout { Outcome::Timeout } else { Outcome::Cancelled });
                    }
                    Some(Halt::Time) | None => {}
                }
            }
            Grant::Again(..) => {}
        }
        self.cancel.get().map_or(Ok(()), |_| Err(Fault::Interrupted))
    }

    fn allow(&self, time: Duration) {
        self.deadline.store((self.created.elapsed() + time).as_millis() as u64, Ordering::Relaxed);
    }
}
