//! The run that is being simulated. Each cycle of it is judged, and the novel ones are kept.

use std::collections::BTreeMap;

use cairn_sdk::backend::Job;
use cairn_sdk::model::{Trace, Value};

use cairn_search::sim::{Sim, Slot};

use crate::archive::{Archive, EntryId};
use crate::novelty::{Cause, Novelty};
use crate::queue::Queue;
use crate::signs::Signs;

/// The cost of simulating one operator, in nanoseconds.
const PER_OPERATOR: u64 = 4;
const PER_ENTRY: u64 = 300;

pub struct Run {
    pub sim: Sim,
    pub archive: Archive,
    pub novelty: Novelty,
    pub queues: Vec<Queue>,
    pub found: Option<Trace>,
    /// The effort so far, in estimated nanoseconds.
    pub effort: u64,
    /// The cycles that the run and all replicas have taken.
    pub simulated: u64,
    goal: Slot,
    bound: usize,
    /// Where the simulator is: some rows after an entry.
    at: Option<EntryId>,
    rows: Vec<u64>,
    novel: Vec<(usize, Option<Cause>)>,
    /// The effort of simulating one cycle.
    pub sim_cost: u64,
}

impl Run {
    pub fn new(job: &Job, signs: &Signs, sim: Sim) -> Run {
        let novelty = Novelty::new(signs, &sim);
        Run {
            archive: Archive::new(&sim),
            queues: (0..=novelty.landmark_queue()).map(|_| Queue::default()).collect(),
            found: None,
            effort: 0,
            simulated: 0,
            goal: sim.slot(job.goal).expect("the goal is one bit"),
            bound: job.bound.map_or(usize::MAX, |bound| bound as usize),
            at: None,
            rows: Vec::new(),
            novel: Vec::new(),
            sim_cost: PER_OPERATOR * sim.cost() as u64,
            novelty,
            sim,
        }
    }

    pub fn begin(&mut self, initial: BTreeMap<usize, Value>) {
        self.sim.begin(&initial);
        self.effort += 10 * self.sim_cost;
        let root = self.archive.add_root(initial, self.sim.snapshot());
        self.go_to(root);
    }

    pub fn go_to(&mut self, entry: EntryId) {
        self.sim.restore(self.archive.state(entry));
        self.effort += self.sim_cost / 2;
        self.at = Some(entry);
        self.rows.clear();
    }

    /// The last state of this run that was kept.
    pub fn at(&self) -> EntryId {
        self.at.expect("a run has begun")
    }

    /// Whether the run's present state is the last one that was kept.
    pub fn is_kept(&self) -> bool {
        self.rows.is_empty()
    }

    /// Takes rows for as long as they are legal, and says whether it took all.
    pub fn follow(&mut self, rows: &[u64]) -> bool {
        rows.chunks(self.sim.row_length()).all(|row| self.take(row))
    }

    /// Takes the last of `rows`, which begins at `start`, and keeps nothing. The others have been passed since the last
    /// state that was kept. Says whether the run can go on.
    pub fn pass(&mut self, rows: &[u64], start: usize) -> bool {
        self.effort += self.sim_cost;
        let cycles = self.archive.cycles(self.at()) + start / self.sim.row_length();
        if cycles >= self.bound || !self.sim.apply(&rows[start..]) {
            return false;
        } else if self.sim.word(self.goal) != 0 {
            self.found = Some(self.archive.trace(&self.sim, self.at(), rows));
        }
        self.sim.advance();
        self.found.is_none()
    }

    fn take(&mut self, row: &[u64]) -> bool {
        self.effort += self.sim_cost + PER_OPERATOR * self.novelty.cost() as u64;
        let cycles = self.archive.cycles(self.at()) + self.rows.len() / row.len();
        if self.found.is_some() || cycles >= self.bound || !self.sim.apply(row) {
            return false;
        } else if self.sim.word(self.goal) != 0 {
            self.found = Some(self.archive.trace(&self.sim, self.at(), &[&self.rows, row].concat()));
        }
        let landmark =
            self.novelty.passes_landmark(&self.sim).then_some((self.novelty.landmark_queue(), None));
        self.novel.extend(landmark);
        self.keep();
        let end = self.rows.len();
        self.rows.extend(row);
        self.sim.note(&mut self.rows[end..]);
        self.sim.advance();
        self.simulated += 1;
        self.novel.extend(landmark);
        self.novelty.judge(&self.sim, &mut self.novel);
        self.keep();
        true
    }

    fn keep(&mut self) {
        if self.novel.is_empty() {
            return;
        }
        self.effort += PER_ENTRY;
        let entry = self.archive.add(self.at(), &self.rows, self.sim.snapshot());
        self.novel.drain(..).for_each(|(queue, cause)| self.queues[queue].add(entry, cause, &self.novelty));
        self.at = Some(entry);
        self.rows.clear();
    }
}
