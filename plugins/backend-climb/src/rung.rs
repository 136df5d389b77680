//! The search for a rung: a few cycles that end lower than the climb has ever been.

use cairn_sdk::backend::Job;
use cairn_sdk::model::Trace;
use cairn_sdk::solver;
use cairn_search::gap::Goal;
use cairn_search::probe::{Found, Probe};

use crate::walk::Walk;

pub struct RungSearch {
    probe: Probe,
    lower: Goal,
    /// The length to try next, and the last.
    cycles: usize,
    longest: usize,
    /// The rows that the walk has gone back over for this search.
    undone: Vec<u64>,
}

pub enum RungStep {
    /// A rung from the walk's state. Its last cycle only shows the new height.
    Found(Trace),
    Working,
    /// There is no rung, and the walk is where it was before the search.
    Nothing,
}

impl RungSearch {
    /// A search that starts `back` cycles before the end of the walk, for a rung of `shortest` to `longest` cycles.
    pub fn new(
        job: &Job,
        walk: &mut Walk,
        lower: Goal,
        back: usize,
        [shortest, longest]: [usize; 2],
    ) -> RungSearch {
        let undone = walk.undo(back);
        let probe = Probe::new(job.model, walk.start(), job.seed, solver());
        RungSearch { probe, lower, cycles: shortest, longest, undone }
    }

    /// Tries one more length.
    pub fn step(&mut self, walk: &mut Walk, conflicts: u32) -> RungStep {
        let wanted = (self.lower)(&mut self.probe.unrolling, self.cycles);
        self.cycles += 1;
        match self.probe.find(self.cycles, wanted, conflicts) {
            Found::Trace(trace) => RungStep::Found(trace),
            Found::Nothing if self.cycles <= self.longest => RungStep::Working,
            Found::Nothing | Found::Open => {
                walk.take(&self.undone);
                RungStep::Nothing
            }
        }
    }

    pub fn went_back(&self) -> bool {
        !self.undone.is_empty()
    }
}
