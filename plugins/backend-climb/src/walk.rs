//! The run so far, in simulation, with a way back to any mark on it.

use std::collections::BTreeMap;

use cairn_sdk::backend::Job;
use cairn_sdk::model::blast::Start;
use cairn_sdk::model::{Trace, Value};
use cairn_search::sim::{Sim, Slot, Snapshot};

/// The most cycles of a witness.
const LONGEST: usize = 1 << 20;
/// The cycles from one snapshot to the next.
const STRIDE: usize = 32;

pub struct Walk {
    pub sim: Sim,
    goal: Slot,
    bound: usize,
    initial: BTreeMap<usize, Value>,
    rows: Vec<u64>,
    snapshots: Vec<Snapshot>,
    /// The run, once its last cycle is the goal.
    pub arrived: Option<Trace>,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub cycles: usize,
    pub state: Snapshot,
}

impl Walk {
    pub fn new(job: &Job) -> Walk {
        let sim = Sim::new(job.model, job.measure.iter().copied().chain([job.goal]));
        let goal = sim.slot(job.goal).expect("the goal is one bit");
        let bound = job.bound.map_or(LONGEST, |bound| LONGEST.min(bound as usize));
        Walk {
            sim,
            goal,
            bound,
            initial: BTreeMap::new(),
            rows: Vec::new(),
            snapshots: Vec::new(),
            arrived: None,
        }
    }

    pub fn cycles(&self) -> usize {
        self.rows.len() / self.sim.row_length()
    }

    /// The start for a solver. Until the first cycle is taken, the solver may still choose the initial state.
    pub fn start(&self) -> Start {
        if self.rows.is_empty() { Start::Initial } else { Start::At(self.sim.state()) }
    }

    /// The rows of a trace that the solver found from [`Walk::start`].
    pub fn adopt(&mut self, trace: &Trace) -> Vec<u64> {
        if self.rows.is_empty() {
            self.initial = trace.initial.clone();
            self.sim.begin(&self.initial);
        }
        self.sim.rows(trace)
    }

    /// Computes this cycle under a row without leaving it, and says whether it is legal.
    pub fn look(&mut self, row: &[u64]) -> bool {
        let legal = self.cycles() < self.bound && self.sim.apply(row);
        if legal && self.arrived.is_none() && self.sim.word(self.goal) != 0 {
            self.arrived = Some(self.sim.trace(&self.initial, &[&self.rows, row].concat()));
        }
        legal
    }

    /// Takes rows for as long as they are legal, and says whether all were.
    pub fn take(&mut self, rows: &[u64]) -> bool {
        rows.chunks(self.sim.row_length()).all(|row| {
            let legal = self.look(row);
            if legal {
                if self.cycles().is_multiple_of(STRIDE) {
                    self.snapshots.truncate(self.cycles() / STRIDE);
                    self.snapshots.push(self.sim.snapshot());
                }
                let end = self.rows.len();
                self.rows.extend(row);
                self.sim.note(&mut self.rows[end..]);
                self.sim.advance();
            }
            legal
        })
    }

    /// Like [`Walk::take`], for rows that were taken before in another state, and so must be adapted.
    pub fn repeat(&mut self, rows: &mut [u64]) -> bool {
        rows.chunks_mut(self.sim.row_length()).all(|row| {
            self.sim.adapt(row);
            self.take(row)
        })
    }

    /// The last cycles taken, or none if there are fewer.
    pub fn last(&self, cycles: usize) -> Vec<u64> {
        let from = self.rows.len().checked_sub(cycles * self.sim.row_length());
        from.map_or(Vec::new(), |from| self.rows[from..].to_vec())
    }

    /// Takes back the last `cycles`, and returns their rows.
    pub fn undo(&mut self, cycles: usize) -> Vec<u64> {
        let (kept, width) = (self.cycles() - cycles, self.sim.row_length());
        let undone = self.rows.split_off(kept * width);
        if cycles > 0 {
            let again = self.rows.split_off(kept / STRIDE * STRIDE * width);
            self.sim.restore(&self.snapshots[kept / STRIDE]);
            self.take(&again);
        }
        undone
    }

    pub fn mark(&self) -> Mark {
        Mark { cycles: self.cycles(), state: self.sim.snapshot() }
    }

    pub fn back_to(&mut self, mark: &Mark) {
        self.rows.truncate(mark.cycles * self.sim.row_length());
        self.sim.restore(&mark.state);
    }

    pub fn trace(&self) -> Trace {
        self.sim.trace(&self.initial, &self.rows)
    }
}
