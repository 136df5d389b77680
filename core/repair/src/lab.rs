//! What the search for a patch needs from outside: the front end, hunts, and time.

use std::cell::Cell;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use anyhow::Result;
use cairn_contrast::Meter;
use cairn_exchange::Explanation;
use cairn_frontend::Source;
use cairn_hunt::Verdict;
use cairn_model::{Design, Trace};

/// The gates that are simulated between two looks at the clock.
const SLICE: u64 = 50_000_000;
/// What a gate counts for where time is counted.
const NANOSECONDS_PER_GATE: u64 = 2;

pub trait Lab {
    /// The design of some sources, with all that the engineer has stated, or why there is none.
    fn elaborate(&self, sources: &[Source]) -> Result<Design, String>;

    /// Hunts for the failure of any of some assertions, or for each of some covers.
    fn hunt(
        &self,
        of: (&[Source], &Design),
        checks: &[usize],
        time: Duration,
        explains: bool,
    ) -> Result<Hunted>;

    fn tell(&self, news: &str);
}

pub struct Hunted {
    pub verdict: Verdict,
    pub time: Duration,
    /// Each check that was reached, with the cycles of the trace that the kernel has replayed, and that trace unless
    /// it is long.
    pub reached: Vec<(usize, usize, Option<Trace>)>,
    pub explanation: Explanation,
}

pub struct Budget<'b> {
    total: Duration,
    began: Instant,
    /// The time that work counts for, if the wall's is not to matter.
    counted: Option<Cell<Duration>>,
    excused: Cell<Duration>,
    stop: &'b AtomicBool,
    pub(crate) meter: Meter,
}

impl<'b> Budget<'b> {
    pub fn new(total: Duration, is_counted: bool, stop: &'b AtomicBool) -> Budget<'b> {
        let (counted, excused) = (is_counted.then(Cell::default), Cell::default());
        Budget { total, began: Instant::now(), counted, excused, stop, meter: Meter::default() }
    }

    pub fn spent(&self) -> Duration {
        match &self.counted {
            Some(counted) => counted.get() + Duration::from_nanos(self.meter.spent() * NANOSECONDS_PER_GATE),
            None => self.began.elapsed().saturating_sub(self.excused.get()),
        }
    }

    pub fn left(&self) -> Duration {
        if self.stop.load(Ordering::Relaxed) {
            Duration::ZERO
        } else {
            self.total.saturating_sub(self.spent())
        }
    }

    pub fn is_spent(&self) -> bool {
        self.left().is_zero()
    }

    pub(crate) fn total(&self) -> Duration {
        self.total
    }

    /// The part of the budget that is spent, from 0 to 1.
    pub(crate) fn share(&self) -> f64 {
        1.0 - self.left().div_duration_f64(self.total)
    }

    /// Counts some work, where time is counted.
    pub fn count(&self, time: Duration) {
        self.counted.iter().for_each(|counted| counted.set(counted.get() + time));
    }

    /// Stops the clock for some work.
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), work());
        self.excused.set(self.excused.get() + began.elapsed());
        result
    }

    /// Runs a simulation on the meter, unless the time is up first.
    pub(crate) fn simulate<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        while !self.is_spent() {
            if let Poll::Ready(result) = self.meter.allow(SLICE, work.as_mut()) {
                return Some(result);
            }
        }
        None
    }
}
