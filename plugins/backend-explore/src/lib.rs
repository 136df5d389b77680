//! Simulation that follows novelty: width-based search (Lipovetzky and Geffner, ECAI 2012) with an
//! archive of states to return to, and short SAT probes for what chance will not find.

mod archive;
mod novelty;
mod stimulus;

use std::collections::BTreeMap;

use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::blast::{Lit, Start};
use cairn_sdk::model::{Trace, Value};
use cairn_sdk::{Backend, solver};
use cairn_search::probe::{Found, Probe};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot};
use fastrand::Rng;

use archive::{Archive, EntryId};
use novelty::Novelty;
use stimulus::Stimulus;

/// Effort is counted in simulated operators. These are the rough costs of other things.
const PER_WORK: usize = 2_000;
const PER_GATE: usize = 60;
const PER_PROBE: usize = 60_000;
/// Probes get one part of the effort in this many.
const PROBE_SHARE: usize = 3;
const PROBE_CONFLICTS: u32 = 150;
const LONGEST_EPISODE: usize = 1 << 12;
/// How often inputs that break an assumption are drawn again.
const REDRAWS: usize = 8;

pub struct Explorer {
    job: Job,
    sim: Sim,
    goal: Slot,
    rng: Rng,
    archive: Archive,
    novelty: Novelty,
    stimulus: Stimulus,
    /// Where the simulator is: some rows after an entry.
    at: Option<EntryId>,
    rows: Vec<u64>,
    cycle_cost: usize,
    simulated: usize,
    probed: usize,
    /// The last episode could not take a step, so the assumptions need the solver.
    cornered: bool,
    found: Option<Trace>,
}

cairn_sdk::backend!(Explorer);

impl Backend for Explorer {
    const STRATEGY: Strategy = Strategy::Exploring;

    fn start(job: Job) -> Explorer {
        let watched: Vec<_> = job.measure.iter().chain(&job.watch).copied().collect();
        let roots = || [job.goal].into_iter().chain(watched.iter().copied());
        let (sim, shape) = (Sim::new(job.model, roots()), Shape::new(job.model, roots()));
        let novelty = Novelty::new(job.model, &shape, &sim, &watched);
        Explorer {
            goal: sim.slot(job.goal).expect("the goal is one bit"),
            rng: Rng::with_seed(job.seed),
            archive: Archive::new(novelty.queues(), &sim),
            stimulus: Stimulus::new(job.model, &shape, &sim),
            cycle_cost: sim.cost() + novelty.cost(),
            at: None,
            rows: Vec::new(),
            simulated: 0,
            probed: 0,
            cornered: false,
            found: None,
            novelty,
            sim,
            job,
        }
    }

    fn step(&mut self, work: u32) -> Turn {
        let (known, until) = (self.archive.len(), self.simulated + self.probed + work as usize * PER_WORK);
        while self.simulated + self.probed < until && self.found.is_none() {
            if self.archive.len() == 0 || self.probed * (PROBE_SHARE - 1) < self.simulated {
                self.probe();
            } else {
                self.episode();
            }
        }
        // Both stay small, for a 32-bit machine.
        let both = self.probed.min(self.simulated / (PROBE_SHARE - 1));
        (self.probed, self.simulated) = (self.probed - both, self.simulated - both * (PROBE_SHARE - 1));
        match self.found.take() {
            Some(trace) => Turn::Answer(Claim::Reached(trace).into()),
            None if self.archive.is_full() || self.probed > usize::MAX / 4 => Turn::Answer(self.stop()),
            None => Turn::Progress(Progress {
                depth: 0,
                reach: self.archive.reach(),
                advanced: self.archive.len() > known,
            }),
        }
    }

    fn stop(&mut self) -> Answer {
        let furthest = self.archive.last_landmark().map(|entry| self.archive.trace(&self.sim, entry, &[]));
        Answer {
            claim: Claim::Unknown,
            depth: 0,
            furthest: furthest.into_iter().filter(|t| t.inputs.len() > 1).collect(),
        }
    }
}

impl Explorer {
    fn go_to(&mut self, entry: EntryId) {
        self.sim.restore(self.archive.state(entry));
        self.at = Some(entry);
        self.rows.clear();
    }

    fn begin(&mut self, initial: BTreeMap<usize, Value>) {
        self.sim.begin(&initial);
        let root = self.archive.add_root(initial, self.sim.snapshot());
        self.go_to(root);
    }

    fn cycles(&self) -> usize {
        self.at.map_or(0, |at| self.archive.cycles(at)) + self.rows.len() / self.sim.row_length()
    }

    /// Moves on from a cycle that is computed and legal, and says whether that led to anything new.
    fn take(&mut self, row: &[u64]) -> bool {
        let at = self.at.expect("a run has begun");
        self.simulated += self.cycle_cost;
        if self.sim.word(self.goal) != 0 {
            self.found = Some(self.archive.trace(&self.sim, at, &[&self.rows, row].concat()));
        }
        let landmark = self.novelty.passes_landmark(&self.sim);
        if landmark {
            self.store(&[self.novelty.landmark_queue()]);
        }
        self.sim.advance();
        self.rows.extend(row);
        let mut queues = self.novelty.judge(&self.sim);
        queues.extend(landmark.then_some(self.novelty.landmark_queue()));
        if !queues.is_empty() {
            self.store(&queues);
        }
        !queues.is_empty()
    }

    fn store(&mut self, queues: &[usize]) {
        let at = self.at.expect("a run has begun");
        self.at = Some(self.archive.add(at, &self.rows, self.sim.snapshot(), queues));
        self.rows.clear();
    }

    fn may_go_on(&self) -> bool {
        self.found.is_none() && self.job.bound.is_none_or(|bound| self.cycles() < bound as usize)
    }

    /// Simulates from an archived state under one random policy, for as long as that finds novelty.
    fn episode(&mut self) {
        let entry = self.archive.pick(&mut self.rng);
        self.go_to(entry);
        self.simulated += self.cycle_cost;
        let period = if self.rng.u8(..3) == 0 { 1 + self.rng.usize(..8).min(self.rng.usize(..8)) } else { 0 };
        self.stimulus.choose_policy(&mut self.rng, self.archive.last_rows(entry, period));
        // Mostly short, and now and then long enough to sit out a wait.
        let patience = 6 << self.rng.u32(..).trailing_zeros().min(16).div_ceil(2);
        let (mut row, mut stale) = (vec![0; self.sim.row_length()], 0);
        for cycle in 0..LONGEST_EPISODE {
            if stale == patience || !self.may_go_on() {
                return;
            }
            self.stimulus.draw(&mut self.rng, &self.sim, &mut row);
            let mut redraws = 0;
            while !self.sim.apply(&row) {
                self.simulated += self.cycle_cost / 2;
                redraws += 1;
                if redraws > REDRAWS {
                    self.cornered |= cycle == 0;
                    return;
                }
                self.stimulus.repair(&mut self.rng, &self.sim, &mut row, redraws);
            }
            stale = if self.take(&row) { 0 } else { stale + 1 };
        }
    }

    /// Asks the solver for the goal, or for some landmark not yet seen, a few cycles from an archived state.
    fn probe(&mut self) {
        let from_start = self.archive.len() == 0 || self.rng.u8(..16) == 0;
        let start = if from_start {
            (self.at, self.rows) = (None, Vec::new());
            Start::Initial
        } else {
            let entry = self.archive.pick(&mut self.rng);
            self.go_to(entry);
            Start::At(self.sim.state())
        };
        let seed = if self.rng.bool() { 0 } else { self.rng.u64(..) };
        let mut probe = Probe::new(self.job.model, start, seed, solver());
        let cycles = 3 << self.rng.u32(..).trailing_zeros().min(3);
        let mut wishes = self.novelty.some_unseen(&mut self.rng);
        wishes.push((self.job.goal, true));
        let mut wanted = Lit::FALSE;
        for (cycle, &(node, value)) in
            (0..cycles).flat_map(|cycle| wishes.iter().map(move |wish| (cycle, wish)))
        {
            let here = probe.unrolling.bit(cycle, node).is(value);
            wanted = probe.unrolling.circuit.or(wanted, here);
        }
        let mut found = probe.find(cycles, wanted, PROBE_CONFLICTS);
        if let Found::Open = found {
            self.probed += PROBE_CONFLICTS as usize * PER_WORK * 10;
        }
        if !matches!(found, Found::Trace(_)) && (from_start || std::mem::take(&mut self.cornered)) {
            found = probe.find(cycles, Lit::TRUE, 10 * PROBE_CONFLICTS);
        }
        self.probed +=
            PER_PROBE + PER_GATE * probe.unrolling.circuit.gate_count() + cycles * self.cycle_cost * 10;
        let Found::Trace(trace) = found else { return };
        let rows = self.sim.rows(&trace);
        if from_start {
            self.begin(trace.initial);
        }
        for row in rows.chunks(self.sim.row_length()) {
            if !self.may_go_on() || !self.sim.apply(row) {
                break;
            }
            self.take(row);
        }
    }
}
