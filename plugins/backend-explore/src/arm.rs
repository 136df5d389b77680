//! Shares the effort among the ways to go on: each method, on each queue. So a wide counter cannot drown
//! the rest, and a method that finds nothing gives way to one that does.

use cairn_sdk::is_on;

use crate::archive::EntryId;
use crate::novelty::Lead;
use crate::pump::Pump;
use crate::queue::{EDGE, Queue};
use crate::signs::Signs;

/// The fruitless effort after which an arm pays more for its time, up to a limit that is lower near the goal.
const BARREN: u64 = 200_000;
const DEAREST: u64 = 12;
/// How many variables farther from the goal cost as much again as the nearest.
const FARTHER: u64 = 3;
/// The factor by which a distance to the goal gets more effort.
const AIMED: u64 = 6;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Method {
    Scout,
    Pump,
    Streak,
    Probe,
    /// Scouts that go over a known run again, with changes.
    Retrace,
}

/// The methods, each with the setting that turns it off, and its price.
const METHODS: [(Method, &str, u64); 5] = [
    (Method::Scout, "scouts", 1),
    (Method::Pump, "pump", 2),
    (Method::Streak, "streaks", 3),
    (Method::Probe, "probes", 4),
    (Method::Retrace, "retrace", 2),
];

/// A search that was still finding novelty when its turn ended.
pub enum Ongoing {
    Pump(Pump),
    Streak(Lead),
}

pub struct Arm {
    pub queue: usize,
    pub method: Method,
    price: u64,
    /// What the arm has paid for all its effort so far. The arm that has paid least goes next.
    paid: u64,
    /// The arm's effort in all, and roughly for each of its last finds.
    pub spent: u64,
    barren: u64,
    pub ongoing: Option<(EntryId, Ongoing)>,
}

pub struct Arms {
    pub all: Vec<Arm>,
    /// What the last arm to go had paid. One that has waited for its first state starts from here.
    clock: u64,
}

impl Arms {
    /// The arms for all queues. The last queue is that of the landmarks, which has no variable to follow.
    pub fn new(signs: &Signs) -> Arms {
        let (queues, mut all) = (signs.variables.len() + 1, Vec::new());
        for (method, _, price) in METHODS.into_iter().filter(|&(_, setting, _)| is_on(setting)) {
            for queue in 0..queues - usize::from(method == Method::Streak) {
                let price = price * (FARTHER + (queue % (queues - 1).max(1)) as u64);
                let price = if queue == 0 && signs.is_aimed { price } else { AIMED * price };
                all.push(Arm { queue, method, price, paid: 0, spent: 0, barren: 0, ongoing: None });
            }
        }
        all.sort_by_key(|arm| arm.queue);
        Arms { all, clock: 0 }
    }

    pub fn next(&mut self, queues: &[Queue]) -> Option<usize> {
        let ready = self.all.iter_mut().enumerate().filter(|(_, arm)| !queues[arm.queue].states.is_empty());
        let (place, arm) = ready.min_by_key(|(_, arm)| arm.paid)?;
        self.clock = self.clock.max(arm.paid);
        arm.paid = self.clock;
        Some(place)
    }

    pub fn charge(&mut self, arm: usize, effort: u64, worth: usize) {
        let arm = &mut self.all[arm];
        arm.spent += effort;
        arm.barren = (arm.barren + effort) * EDGE as u64 / (EDGE + worth) as u64;
        arm.paid += effort
            * arm.price
            * (1 + (arm.barren / BARREN).isqrt()).min(DEAREST).min(FARTHER + 2 * arm.queue as u64);
    }
}
