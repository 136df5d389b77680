//! What the host offers to a plugin.

use cairn_model::blast::{Sat, Simulator, Solver};

use crate::bindings::{log, sat, settings, sim};

/// A key that the user may set, and the values that it may have. If there are none, it may have any.
pub type Setting = (&'static str, &'static [&'static str]);

/// The values of a setting that [`is_on`] reads.
pub const SWITCH: &[&str] = &["on", "off"];

/// The value that the user gave for one of the plugin's `SETTINGS`.
pub fn setting(key: &str) -> Option<String> {
    settings::get(key)
}

/// Whether a switch is on, which it is unless the user has turned it off.
pub fn is_on(key: &str) -> bool {
    setting(key).is_none_or(|value| value != "off")
}

/// A fresh solver. A plugin that calls this needs the `sat` capability.
pub fn solver() -> Solver {
    Solver::new(Box::new(sat::Solver::new()))
}

/// 128 or 512 replicas of a circuit, as `sim.wit` defines it. A plugin that calls this needs the `sim` capability.
pub fn simulator(stages: &[Vec<u32>], visible: &[u32], replicas: u32) -> Box<dyn Simulator> {
    Box::new(sim::Circuit::new(stages, visible, replicas))
}

/// Logs a line for the plugin's author, shown when `CAIRN_NOTES` is set.
pub fn note(line: &str) {
    log::note(line);
}

/// Logs the message of a panic, which would otherwise be lost: a plugin has no standard error.
pub(crate) fn note_panics() {
    std::panic::set_hook(Box::new(|panic| note(&panic.to_string())));
}

impl Sat for sat::Solver {
    fn add(&mut self, clauses: &[i32]) {
        sat::Solver::add(self, clauses);
    }

    fn solve(&mut self, assumptions: &[i32], conflicts: u32) -> Option<bool> {
        sat::Solver::solve(self, assumptions, conflicts)
    }

    fn solution(&mut self) -> Vec<bool> {
        sat::Solver::solution(self)
    }

    fn core(&mut self) -> Vec<i32> {
        sat::Solver::core(self)
    }
}

impl Simulator for sim::Circuit {
    fn set(&mut self, literals: &[u32], values: &[u64]) {
        sim::Circuit::set(self, literals, values);
    }

    fn run(&mut self, stage: u32) {
        sim::Circuit::run(self, stage);
    }

    fn get(&self, literals: &[u32]) -> Vec<u64> {
        sim::Circuit::get(self, literals)
    }

    fn any(&self, literals: &[u32]) -> Vec<u64> {
        sim::Circuit::any(self, literals)
    }

    fn numbers(&self, literals: &[u32]) -> Vec<u64> {
        sim::Circuit::numbers(self, literals)
    }
}
