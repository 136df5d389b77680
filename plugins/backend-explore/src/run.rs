//! The run that is being simulated. Each cycle of it is judged, and the novel ones are kept.

use std::collections::BTreeMap;

use cairn_sdk::backend::Job;
use cairn_sdk::model::{Trace, Value};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot};

use crate::archive::{Archive, EntryId};
use crate::novelty::{Cause, Novelty};
use crate::queue::Queue;

pub struct Run {
    pub sim: Sim,
    pub archive: Archive,
    pub novelty: Novelty,
    pub queues: Vec<Queue>,
    pub found: Option<Trace>,
    /// In simulated operators.
    pub effort: u64,
    goal: Slot,
    bound: usize,
    /// Where the simulator is: some rows after an entry.
    at: Option<EntryId>,
    rows: Vec<u64>,
    novel: Vec<(usize, Option<Cause>)>,
    sim_cost: u64,
}

impl Run {
    pub fn new(job: &Job, shape: &Shape, sim: Sim) -> Run {
        let watched: Vec<_> = job.measure.iter().chain(&job.watch).copied().collect();
        let novelty = Novelty::new(job.model, shape, &sim, &watched);
        Run {
            archive: Archive::new(&sim),
            queues: (0..=novelty.landmark_queue()).map(|_| Queue::default()).collect(),
            found: None,
            effort: 0,
            goal: sim.slot(job.goal).expect("the goal is one bit"),
            bound: job.bound.map_or(usize::MAX, |bound| bound as usize),
            at: None,
            rows: Vec::new(),
            novel: Vec::new(),
            sim_cost: sim.cost() as u64,
            novelty,
            sim,
        }
    }

    pub fn begin(&mut self, initial: BTreeMap<usize, Value>) {
        self.sim.begin(&initial);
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

    pub fn may_go_on(&self) -> bool {
        self.found.is_none()
            && self.archive.cycles(self.at()) + self.rows.len() / self.sim.row_length() < self.bound
    }

    /// Computes this cycle, and says whether it is legal.
    pub fn apply(&mut self, row: &[u64]) -> bool {
        self.effort += self.sim_cost / 2;
        self.sim.apply(row)
    }

    /// Moves on from a cycle that is computed and legal, and says whether that gave `queue` a state.
    pub fn take(&mut self, row: &[u64], queue: usize) -> bool {
        let before = self.queues[queue].states.len();
        self.effort += self.sim_cost / 2 + self.novelty.cost() as u64;
        if self.sim.word(self.goal) != 0 {
            self.found = Some(self.archive.trace(&self.sim, self.at(), &[&self.rows, row].concat()));
        }
        let landmark =
            self.novelty.passes_landmark(&self.sim).then_some((self.novelty.landmark_queue(), None));
        self.novel.extend(landmark);
        self.keep();
        self.sim.advance();
        self.rows.extend(row);
        self.novel.extend(landmark);
        self.novelty.judge(&self.sim, &mut self.novel);
        self.keep();
        self.queues[queue].states.len() > before
    }

    /// Takes rows for as long as they are legal, and says whether that gave `queue` a state.
    pub fn follow(&mut self, rows: &[u64], queue: usize) -> bool {
        let mut gained = false;
        for row in rows.chunks(self.sim.row_length()) {
            if !self.may_go_on() || !self.apply(row) {
                break;
            }
            gained |= self.take(row, queue);
        }
        gained
    }

    fn keep(&mut self) {
        if self.novel.is_empty() {
            return;
        }
        let entry = self.archive.add(self.at(), &self.rows, self.sim.snapshot());
        self.novel.drain(..).for_each(|(queue, cause)| self.queues[queue].states.push((entry, cause)));
        self.at = Some(entry);
        self.rows.clear();
    }
}
