//! The run so far, in simulation, with a way back to any mark on it.

use std::collections::BTreeMap;

use cairn_sdk::backend::Job;
use cairn_sdk::model::blast::Start;
use cairn_sdk::model::{LONG, PackedTrace, Trace, Value};
use cairn_search::sim::{Sim, Slot, Snapshot};

/// The rows from one snapshot to the next.
const STRIDE: usize = 32;

pub struct Walk {
    pub sim: Sim,
    goal: Slot,
    bound: usize,
    initial: BTreeMap<usize, Value>,
    /// A row for each cycle, or for a whole wait.
    rows: Vec<u64>,
    cycles: usize,
    /// The place among the rows of each wait, and its cycles.
    waits: Vec<(usize, usize)>,
    /// The state before some of the rows, by their places. The row after a wait is one of them.
    snapshots: Vec<(usize, Snapshot)>,
    /// The run, once its last cycle is the goal.
    pub arrived: Option<PackedTrace>,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub cycles: usize,
    rows: usize,
    pub state: Snapshot,
}

impl Walk {
    pub fn new(job: &Job) -> Walk {
        let sim = Sim::new(job.model, job.measure.iter().copied().chain([job.goal]));
        let goal = sim.slot(job.goal).expect("the goal is one bit");
        let (initial, rows, cycles, waits, snapshots, arrived) = Default::default();
        Walk {
            sim,
            goal,
            bound: job.bound.map_or(LONG, |it| it as usize),
            initial,
            rows,
            cycles,
            waits,
            snapshots,
            arrived,
        }
    }

    pub fn cycles(&self) -> usize {
        self.cycles
    }

    fn row_count(&self) -> usize {
        self.rows.len() / self.sim.row_length()
    }

    /// The cycles since the last wait, which are all that can be taken back.
    pub fn since_wait(&self) -> usize {
        self.row_count() - self.waits.last().map_or(0, |wait| wait.0 + 1)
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
        let legal = self.cycles < self.bound && self.rows.len() < LONG * row.len() && self.sim.apply(row);
        if legal && self.arrived.is_none() && self.sim.word(self.goal) != 0 {
            let mut trace = self.trace();
            trace.inputs.push(&self.sim.values(row), 1);
            self.arrived = Some(trace);
        }
        legal
    }

    /// Takes rows for as long as they are legal, and says whether all were.
    pub fn take(&mut self, rows: &[u64]) -> bool {
        rows.chunks(self.sim.row_length()).all(|row| {
            let legal = self.look(row);
            if legal {
                if self.since_wait().is_multiple_of(STRIDE) {
                    self.snapshots.push((self.row_count(), self.sim.snapshot()));
                }
                let end = self.rows.len();
                self.rows.extend(row);
                self.sim.note(&mut self.rows[end..]);
                self.sim.advance();
                self.cycles += 1;
            }
            legal
        })
    }

    /// Takes one row for so many cycles, and stops before one that is illegal, is past the bound or meets the goal.
    pub fn wait(&mut self, row: &[u64], most: usize) {
        let (most, mut cycles) = (most.min(self.bound.saturating_sub(self.cycles + 1)), 0);
        while cycles < most && self.sim.apply(row) && self.sim.word(self.goal) == 0 {
            self.sim.advance();
            cycles += 1;
        }
        if cycles > 0 {
            self.waits.push((self.row_count(), cycles));
            self.rows.extend(row);
            self.cycles += cycles;
        }
    }

    /// For how many cycles the last row has stayed the same. The count stops soon after `most`.
    pub fn steady_cycles(&self, most: usize) -> usize {
        let (last, mut cycles) = (self.last(1), 0);
        for (row, more) in self.stretches().rev() {
            if row != last || cycles >= most {
                break;
            }
            cycles += more;
        }
        cycles
    }

    /// Each row with its cycles.
    fn stretches(&self) -> impl DoubleEndedIterator<Item = (&[u64], usize)> {
        let cycles =
            |place| self.waits.binary_search_by_key(&place, |wait| wait.0).map_or(1, |at| self.waits[at].1);
        self.rows.chunks(self.sim.row_length()).enumerate().map(move |(place, row)| (row, cycles(place)))
    }

    /// Like [`Walk::take`], for rows that were taken before in another state, and so must be adapted.
    pub fn repeat(&mut self, rows: &mut [u64]) -> bool {
        rows.chunks_mut(self.sim.row_length()).all(|row| {
            self.sim.adapt(row);
            self.take(row)
        })
    }

    /// The last rows taken, or none if there are fewer.
    pub fn last(&self, rows: usize) -> Vec<u64> {
        let from = self.rows.len().checked_sub(rows * self.sim.row_length());
        from.map_or(Vec::new(), |from| self.rows[from..].to_vec())
    }

    /// Takes back the last `cycles`, which come after any wait, and returns their rows.
    pub fn undo(&mut self, cycles: usize) -> Vec<u64> {
        let (kept, undone) = (self.row_count() - cycles, self.last(cycles));
        if cycles > 0 {
            let (rows, state) =
                self.snapshots.iter().rfind(|it| it.0 <= kept).expect("a row has one before it").clone();
            let again = self.rows[rows * self.sim.row_length()..self.rows.len() - undone.len()].to_vec();
            self.back_to(&Mark { cycles: self.cycles - (self.row_count() - rows), rows, state });
            self.take(&again);
        }
        undone
    }

    pub fn mark(&self) -> Mark {
        Mark { cycles: self.cycles, rows: self.row_count(), state: self.sim.snapshot() }
    }

    pub fn back_to(&mut self, mark: &Mark) {
        self.rows.truncate(mark.rows * self.sim.row_length());
        while self.waits.pop_if(|wait| wait.0 >= mark.rows).is_some() {}
        while self.snapshots.pop_if(|snapshot| snapshot.0 >= mark.rows).is_some() {}
        self.cycles = mark.cycles;
        self.sim.restore(&mark.state);
    }

    pub fn trace(&self) -> PackedTrace {
        let inputs = self.stretches().map(|(row, cycles)| (self.sim.values(row), cycles)).collect();
        PackedTrace { initial: self.initial.clone(), inputs }
    }
}
