//! Simulation that follows novelty: width-based search (Lipovetzky and Geffner, ECAI 2012) with an
//! archive of states to return to, and short SAT searches for what chance will not find.

mod archive;
mod novelty;
mod queue;
mod run;
mod solve;
mod stimulus;

use cairn_sdk::Backend;
use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::blast::Start;
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use fastrand::Rng;

use queue::Ongoing;
use run::Run;
use stimulus::{Policy, Stimulus};

/// Effort is counted in simulated operators: so many are one unit of work, and one turn of a queue.
const PER_WORK: u64 = 2_000;
const TURN: u64 = 1_000_000;
/// The solver gets one part of a queue's effort for so many of simulation, unless it is on a streak.
const SIMULATED_PER_SOLVED: u64 = 2;
/// How often inputs that break an assumption are drawn again.
const REDRAWS: usize = 8;
/// A variable is slow after so many turns without a new value.
const SLOW: u32 = 48;

pub struct Explorer {
    job: Job,
    shape: Shape,
    run: Run,
    rng: Rng,
    stimulus: Stimulus,
    /// The last episode could not take a step, so the assumptions need the solver.
    cornered: bool,
}

cairn_sdk::backend!(Explorer);

impl Backend for Explorer {
    const STRATEGY: Strategy = Strategy::Exploring;

    fn start(job: Job) -> Explorer {
        let roots = || [job.goal].into_iter().chain(job.measure.iter().chain(&job.watch).copied());
        let (sim, shape) = (Sim::new(job.model, roots()), Shape::new(job.model, roots()));
        let (rng, stimulus) = (Rng::with_seed(job.seed), Stimulus::new(job.model, &shape, &sim));
        Explorer { run: Run::new(&job, &shape, sim), rng, stimulus, cornered: false, shape, job }
    }

    fn step(&mut self, work: u32) -> Turn {
        let (known, until) = (self.run.archive.len(), self.run.effort + u64::from(work) * PER_WORK);
        while self.run.effort < until && self.run.found.is_none() {
            let queues = self.run.queues.iter().enumerate().filter(|(_, queue)| !queue.states.is_empty());
            match queues.min_by_key(|(_, queue)| queue.spent) {
                Some((queue, _)) => self.serve(queue),
                None => self.probe(Start::Initial, 0),
            }
        }
        let archive = &self.run.archive;
        match self.run.found.take() {
            Some(trace) => Turn::Answer(Claim::Reached(trace).into()),
            None if archive.is_full() => Turn::Answer(self.stop()),
            None => {
                Turn::Progress(Progress { depth: 0, reach: archive.reach(), advanced: archive.len() > known })
            }
        }
    }

    fn stop(&mut self) -> Answer {
        let Run { queues, archive, sim, .. } = &self.run;
        let last_landmark = queues.last().and_then(|landmarks| landmarks.states.last());
        let furthest = last_landmark.map(|&(entry, _)| archive.trace(sim, entry, &[]));
        Answer {
            claim: Claim::Unknown,
            depth: 0,
            furthest: furthest.into_iter().filter(|trace| trace.inputs.len() > 1).collect(),
        }
    }
}

impl Explorer {
    /// Gives a queue one turn.
    fn serve(&mut self, place: usize) {
        let Explorer { run, rng, .. } = self;
        let (began, values, states) = (run.effort, run.novelty.values(place), run.queues[place].states.len());
        let queue = &mut run.queues[place];
        let solves = match queue.ongoing.take() {
            Some(Ongoing::Episode(entry, policy)) => {
                run.go_to(entry);
                let patience = 2 * policy.period(&run.sim).max(32);
                self.episode(place, policy, patience);
                false
            }
            Some(Ongoing::Streak(entry, cause)) => {
                run.go_to(entry);
                self.streak(place, cause);
                false
            }
            None => {
                let solves = queue.solved * SIMULATED_PER_SOLVED < queue.simulated;
                let (entry, cause) = queue.pick(rng, &mut run.archive);
                run.go_to(entry);
                match (solves, cause, rng.u8(..32)) {
                    (false, ..) => {
                        let policy = self.stimulus.choose(rng, |cycles| run.archive.last_rows(entry, cycles));
                        // Mostly short, and now and then long enough to sit out a wait.
                        let patience = 6 << rng.u32(..).trailing_zeros().min(16).div_ceil(2);
                        self.episode(place, policy, patience);
                    }
                    (_, _, 0) => self.probe(Start::Initial, place),
                    (_, Some(cause), 12..) => self.streak(place, cause),
                    _ => self.probe(Start::At(self.run.sim.state()), place),
                }
                solves
            }
        };
        let Run { queues, novelty, effort, .. } = &mut self.run;
        let (queue, effort, gained) = (&mut queues[place], *effort - began, novelty.values(place) - values);
        *(if solves { &mut queue.solved } else { &mut queue.simulated }) += effort;
        queue.barren = if queue.states.len() > states { 0 } else { queue.barren + 1 };
        queue.stuck = if gained > 0 { 0 } else { queue.stuck + 1 };
        // A queue that yields nothing, or whose variable is far from the goal, pays more for its time.
        queue.spent += effort * u64::from(1 + (1 + queue.barren / 128).ilog2());
        if queue.stuck == SLOW || gained > 2 {
            novelty.focus(place, gained == 0);
        }
    }

    /// Simulates under one policy, until `patience` cycles in a row give the queue nothing.
    fn episode(&mut self, queue: usize, mut policy: Policy, patience: usize) {
        let Explorer { run, rng, stimulus, .. } = self;
        let (mut row, mut stale, until) = (vec![0; run.sim.row_length()], 0, run.effort + TURN);
        for cycle in 0.. {
            if stale >= patience || !run.may_go_on() {
                return;
            }
            stimulus.draw(&mut policy, rng, &run.sim, &mut row);
            let mut redraws = 0;
            while !run.apply(&row) {
                redraws += 1;
                if redraws > REDRAWS {
                    return self.cornered |= cycle == 0;
                }
                stimulus.repair(rng, &run.sim, &mut row, redraws);
            }
            stale = if run.take(&row, queue) { 0 } else { stale + 1 };
            if stale == 0 && run.effort > until {
                return run.queues[queue].ongoing = Some(Ongoing::Episode(run.at(), policy));
            }
        }
    }
}
