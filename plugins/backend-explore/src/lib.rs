//! Simulation that follows novelty: width-based search (Lipovetzky and Geffner, ECAI 2012) with an
//! archive of states to return to, and short SAT searches for what chance will not find.

mod archive;
mod arm;
mod dice;
mod novelty;
mod pump;
mod queue;
mod repair;
mod run;
mod scout;
mod signs;
mod simulate;
mod solve;
mod stimulus;
mod tally;
mod variables;

use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::Trace;
use cairn_sdk::model::blast::Start;
use cairn_sdk::{Backend, SWITCH, Setting, is_on};
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use fastrand::Rng;

use arm::{Arms, Method, Ongoing};
use pump::{Pump, Words};
use run::Run;
use scout::Scouts;
use signs::Signs;

/// Effort is an estimate of nanoseconds: so many are one unit of work, and one turn of an arm.
const PER_WORK: u64 = 8_000;
const TURN: u64 = 1_000_000;
/// A trip of the scouts or a SAT search may take about this long, or as long as its arm has had so far.
const ALLOWANCE: u64 = 1_500_000;
/// After a find, the search goes on for a much shorter one: for this long, and then for a third of it after
/// each success. A find that took far longer than this will not be bettered in it.
const BETTERING: u64 = 160_000_000;
/// A shorter trace is not worth that.
const SHORT: usize = 100;
/// A variable is slow after so many turns without a new value.
const SLOW: u32 = 24;

pub struct Explorer {
    job: Job,
    signs: Signs,
    shape: Shape,
    run: Run,
    arms: Arms,
    scouts: Scouts,
    words: Words,
    rng: Rng,
    /// For the arm whose turn it is.
    allowance: u64,
    focuses: bool,
    edges: bool,
    /// The shortest run to the goal so far, and the effort at which the search for a shorter one ends.
    best: Option<(Trace, u64)>,
    /// No scout could take a step, so the assumptions need the solver.
    cornered: bool,
}

cairn_sdk::backend!(Explorer);

impl Backend for Explorer {
    const STRATEGY: Strategy = Strategy::Exploring;
    const SETTINGS: &[Setting] = &[
        ("scouts", SWITCH),
        ("retrace", SWITCH),
        ("pump", SWITCH),
        ("streaks", SWITCH),
        ("probes", SWITCH),
        ("flags", SWITCH),
        ("modes", SWITCH),
        ("corners", SWITCH),
        ("sums", SWITCH),
        ("strides", SWITCH),
        ("ties", SWITCH),
        ("edges", SWITCH),
        ("focus", SWITCH),
        ("bettering", SWITCH),
        ("differences", SWITCH),
        ("tallies", SWITCH),
    ];

    fn start(job: Job) -> Explorer {
        let roots = || [job.goal].into_iter().chain(job.measure.iter().chain(&job.watch).copied());
        let farther = job.watch.iter().chain(&job.model.constraints).copied();
        let (shape, mut rng) = (
            Shape::of_cones(job.model, job.measure.iter().copied().chain([job.goal]), farther),
            Rng::with_seed(job.seed),
        );
        let signs = Signs::new(&job, &shape);
        let mut run = Run::new(&job, &signs, Sim::new(signs.model, roots().chain(signs.all())));
        run.begin(Default::default());
        let (root, landmarks) = (run.at(), run.novelty.landmark_queue());
        run.queues[landmarks].states.push((root, None));
        Explorer {
            arms: Arms::new(&signs),
            scouts: Scouts::new(&signs, &shape, job.goal, &run, &mut rng),
            words: Words::new(job.model, &shape, &run.sim),
            focuses: is_on("focus"),
            edges: is_on("edges"),
            allowance: 0,
            cornered: false,
            best: None,
            job,
            signs,
            shape,
            run,
            rng,
        }
    }

    fn step(&mut self, work: u32) -> Turn {
        let (known, until) = (self.run.archive.len(), self.run.effort + u64::from(work) * PER_WORK);
        while self.run.effort < until && self.run.found.is_none() {
            match self.arms.next(&self.run.queues) {
                Some(arm) => self.serve(arm),
                None => return Turn::Answer(self.stop()),
            }
        }
        if let Some(trace) = self.run.found.take() {
            let (cycles, effort) = (trace.inputs.len(), self.run.effort);
            let betters =
                cycles > SHORT && is_on("bettering") && (self.best.is_some() || effort < 2 * BETTERING);
            let more = if self.best.is_some() { BETTERING / 3 } else { BETTERING };
            self.best = Some((trace, effort + u64::from(betters) * more));
            if betters {
                self.run.confine(cycles * 2 / 3);
                self.arms = Arms::new(&self.signs);
            }
        }
        let archive = &self.run.archive;
        if archive.is_full() || self.best.as_ref().is_some_and(|&(_, end)| self.run.effort >= end) {
            return Turn::Answer(self.stop());
        }
        let advanced = archive.len() > known || self.best.is_some();
        Turn::Progress(Progress { depth: 0, reach: archive.reach(), advanced })
    }

    fn stop(&mut self) -> Answer {
        if let Some((trace, _)) = self.best.take() {
            return Claim::Reached(trace).into();
        }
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
    /// Gives an arm one turn.
    fn serve(&mut self, place: usize) {
        let (arm, run) = (&mut self.arms.all[place], &mut self.run);
        let (queue, method, ongoing) = (arm.queue, arm.method, arm.ongoing.take());
        self.allowance = ALLOWANCE.max(arm.spent);
        let finds = |run: &Run| run.queues[queue].worth + run.queues[run.novelty.landmark_queue()].worth;
        let (began, values, found) = (run.effort, run.novelty.values(queue), finds(run));
        let ongoing = match ongoing {
            Some((entry, ongoing)) => {
                run.go_to(entry);
                match ongoing {
                    Ongoing::Pump(pump) => self.pump(queue, pump, 64),
                    Ongoing::Streak(lead) => self.streak(lead),
                }
            }
            None if matches!(method, Method::Scout | Method::Retrace) => {
                self.scout(queue, method == Method::Retrace);
                None
            }
            None => self.begin(queue, method),
        };
        let run = &mut self.run;
        self.arms.all[place].ongoing = ongoing.map(|ongoing| (run.at(), ongoing));
        self.arms.charge(place, run.effort - began, finds(run) - found);
        let (gained, stuck) = (run.novelty.values(queue) - values, &mut run.queues[queue].stuck);
        *stuck = if gained > 0 { 0 } else { *stuck + 1 };
        if self.focuses && (*stuck == SLOW || gained > 2) {
            run.novelty.focus(queue, gained == 0);
        }
    }

    fn begin(&mut self, queue: usize, method: Method) -> Option<Ongoing> {
        let (entry, cause) = self.run.queues[queue].pick(self.edges, &mut self.rng, &mut self.run.archive);
        self.run.go_to(entry);
        match (method, cause) {
            (Method::Pump, _) => {
                let (period, patience) = (self.period(), self.patience(4, u64::MAX));
                let pump = Pump::new(&self.run, period, &self.words, &mut self.rng)?;
                return self.pump(queue, pump, patience);
            }
            (Method::Streak, Some(cause)) => return self.streak(self.run.novelty.lead(cause)),
            _ if self.rng.u8(..32) == 0 || self.run.archive.cycles(entry) == 0 => {
                self.probe(Start::Initial, 0)
            }
            _ => {
                // The last cycles before a state may have spent what the goal needs.
                let back = [0, 0, 6, 12][self.rng.usize(..4)];
                self.run.go_to(self.run.archive.ancestor(entry, back).0);
                self.probe(Start::At(self.run.sim.state()), back);
            }
        }
        None
    }
}
