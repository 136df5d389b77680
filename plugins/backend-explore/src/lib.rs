//! Simulation that follows novelty: width-based search (Lipovetzky and Geffner, ECAI 2012) with an
//! archive of states to return to, and short SAT searches for what chance will not find.

mod archive;
mod arm;
mod judge;
mod novelty;
mod pump;
mod queue;
mod run;
mod scout;
mod signs;
mod simulate;
mod soak;
mod solve;
mod tally;
mod tracks;
mod variables;

use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};

use cairn_sdk::model::blast::Start;
use cairn_sdk::model::{PackedTrace, Trace};
use cairn_sdk::{Backend, SWITCH, Setting, is_on, note};
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use fastrand::Rng;

use arm::{Arms, Method, Ongoing};
use pump::{Pump, Words};
use run::Run;
use scout::Scouts;
use signs::Signs;
use soak::Soak;

/// The effort, in estimated nanoseconds, of one unit of work, and of one turn of an arm.
const PER_WORK: u64 = 8_000;
const TURN: u64 = 1_000_000;
/// The limits on the effort of a scouts' trip or a SAT search, which may take about what its arm has had so far.
const ALLOWANCE: (u64, u64) = (1_500_000, 40_000_000);
/// The number of turns without a new value after which a variable counts as slow.
const SLOW: u32 = 24;
/// The most cycles of a run that is handed back though it misses the goal, unless it was simulated cycle by cycle.
const FURTHEST: usize = 1 << 14;

pub struct Explorer {
    job: Job,
    signs: Signs,
    shape: Shape,
    run: Run,
    arms: Arms,
    scouts: Scouts,
    words: Words,
    rng: Rng,
    /// The effort that is allowed to the arm whose turn it is.
    allowance: u64,
    focuses: bool,
    edges: bool,
    pumps: bool,
    soaks: bool,
    /// The soak that is under way, and the number and the effort of all.
    soaking: Option<Soak>,
    soaked: (u32, u64),
    /// A guess at the cycles that led to the job's start.
    depth: usize,
    /// Whether no scout could take a step, so that the assumptions need the solver.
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
        ("soaks", SWITCH),
        ("generator", SWITCH),
        ("waits", SWITCH),
        ("flags", SWITCH),
        ("modes", SWITCH),
        ("corners", SWITCH),
        ("sums", SWITCH),
        ("strides", SWITCH),
        ("ties", SWITCH),
        ("edges", SWITCH),
        ("focus", SWITCH),
        ("rivals", SWITCH),
        ("differences", SWITCH),
        ("tallies", SWITCH),
    ];

    fn start(job: Job) -> Explorer {
        let roots = || [job.goal].into_iter().chain(job.measure.iter().chain(&job.watch).copied());
        let farther = job.watch.iter().chain(&job.model.constraints).copied();
        let shape = Shape::of_cones(job.model, job.measure.iter().copied().chain([job.goal]), farther);
        let mut rng = Rng::with_seed(job.seed);
        let signs = Signs::new(&job, &shape);
        let mut run = Run::new(&job, &signs, Sim::new(signs.model, roots().chain(signs.all())));
        run.begin(Default::default());
        let (root, landmarks) = (run.at(), run.novelty.landmark_queue());
        run.queues[landmarks].states.push((root, None));
        Explorer {
            arms: Arms::new(&signs),
            scouts: Scouts::new(&signs, &shape, job.goal, &run, &mut rng),
            words: Words::new(signs.model, &shape, &run.sim),
            focuses: is_on("focus"),
            edges: is_on("edges"),
            allowance: 0,
            cornered: false,
            pumps: is_on("pump"),
            soaks: is_on("soaks"),
            soaking: None,
            soaked: (0, 0),
            depth: soak::depth(&shape, &run.sim, signs.waits.map_or(&[], |it| &it.timers)),
            job,
            signs,
            shape,
            run,
            rng,
        }
    }

    fn step(&mut self, work: u32) -> Turn {
        if self.job.known.is_some() && !is_on("rivals") {
            return Turn::Answer(Claim::Unknown.into());
        }
        let (known, until) = (self.run.archive.len(), self.run.effort + u64::from(work) * PER_WORK);
        while self.run.effort < until && self.run.found.is_none() {
            if let Some(mut soak) = self.soaking.take() {
                let began = self.run.effort;
                self.soaking = soak.go_on(&mut self.scouts, &mut self.run, until).then_some(soak);
                self.soaked.1 += self.run.effort - began;
                continue;
            }
            match self.arms.next(&self.run.queues) {
                Some(arm) if !self.is_soak_due() => self.serve(arm),
                _ if self.soaks => self.soaking = Some(self.soak()),
                _ => return Turn::Answer(self.stop()),
            }
        }
        let archive = &self.run.archive;
        let advanced = archive.len() > known || self.soaking.as_ref().is_some_and(Soak::is_long);
        let is_within =
            |real: &PackedTrace| self.job.bound.is_none_or(|bound| real.inputs.len() <= bound as usize);
        match self.run.found.take().map(|trace| self.real(trace)).filter(is_within) {
            Some(real) => Turn::Answer(Claim::ReachedPacked(real).into()),
            None if archive.is_full() => Turn::Answer(self.stop()),
            None => Turn::Progress(Progress { depth: 0, reach: archive.reach(), advanced }),
        }
    }

    fn stop(&mut self) -> Answer {
        let Run { queues, archive, sim, simulated, .. } = &self.run;
        note(&format!("{simulated} cycles simulated"));
        let last_landmark = queues.last().and_then(|landmarks| landmarks.states.last());
        let furthest = last_landmark.map(|&(entry, _)| archive.trace(sim, entry, &[]));
        let furthest = furthest.filter(|trace| trace.inputs.len() > 1).and_then(|trace| {
            let most = trace.inputs.len().max(FURTHEST);
            Some(self.real(trace)).filter(|real| real.inputs.len() <= most)?.unpacked()
        });
        Answer { claim: Claim::Unknown, depth: 0, furthest: furthest.into_iter().collect() }
    }
}

impl Explorer {
    /// A run with its jumps written out as waits.
    fn real(&self, trace: Trace) -> PackedTrace {
        self.signs.waits.map_or_else(|| (&trace).into(), |waits| waits.real(&trace))
    }

    /// Gives an arm one turn.
    fn serve(&mut self, place: usize) {
        let (arm, run) = (&mut self.arms.all[place], &mut self.run);
        let (queue, method, ongoing) = (arm.queue, arm.method, arm.ongoing.take());
        self.allowance = arm.spent.clamp(ALLOWANCE.0, ALLOWANCE.1);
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
                let (period, patience) =
                    (self.period(), self.patience(4, 8 * self.allowance / self.run.sim_cost));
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
