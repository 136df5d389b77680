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
mod solve;
mod stimulus;
mod tally;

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
use scout::{PARTIES, Party, Scouts, Trip};
use signs::Signs;

/// Effort is an estimate of nanoseconds: so many are one unit of work, and one turn of an arm.
const PER_WORK: u64 = 8_000;
const TURN: u64 = 1_000_000;
/// One trip of the scouts may take this long, or as long as their arm has had so far.
const TRIP: u64 = 1_500_000;
/// After a find, the search goes on for a much shorter one for this long, and this part of all the effort so far.
const BETTERING: u64 = 60_000_000;
const BETTERING_SHARE: u64 = 4;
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
        ("ties", SWITCH),
        ("edges", SWITCH),
        ("focus", SWITCH),
        ("bettering", SWITCH),
        ("differences", SWITCH),
        ("tallies", SWITCH),
    ];

    fn start(job: Job) -> Explorer {
        let roots = || [job.goal].into_iter().chain(job.measure.iter().chain(&job.watch).copied());
        let (shape, mut rng) = (
            Shape::with_more(job.model, job.measure.iter().copied().chain([job.goal]), &job.watch),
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
            let betters = cycles > SHORT && is_on("bettering");
            self.best = Some((trace, effort + u64::from(betters) * (BETTERING + effort / BETTERING_SHARE)));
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
            self.dump();
            return Claim::Reached(trace).into();
        }
        self.dump();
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
    fn dump(&self) {
        // DEBUG
        cairn_sdk::note(&format!(
            "effort {}ms flags {} scout cost {} sim {} reach {} last {:?}",
            self.run.effort / 1000000,
            self.signs.flags.len(),
            self.scouts.cost(),
            self.run.sim.cost(),
            self.run.archive.reach(),
            self.run.last
        ));
        for (q, queue) in self.run.queues.iter().enumerate() {
            let arms: Vec<_> = self
                .run
                .spent
                .iter()
                .filter(|a| a.0.0 == q)
                .map(|a| format!("{}:{}", a.0.1, a.1 / 1000000))
                .collect();
            cairn_sdk::note(&format!(
                " q{q} {:?} values {} states {} {arms:?}",
                self.signs.variables.get(q).map(|&n| (self.signs.model.op(n), self.signs.model.width(n))),
                self.run.novelty.values(q),
                queue.states.len()
            ));
        }
    }

    /// Gives an arm one turn.
    fn serve(&mut self, place: usize) {
        let (arm, run) = (&mut self.arms.all[place], &mut self.run);
        let (queue, method, ongoing) = (arm.queue, arm.method, arm.ongoing.take());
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
                let effort = TRIP.max(arm.spent);
                self.scout(queue, method == Method::Retrace, effort);
                None
            }
            None => self.begin(queue, method),
        };
        let run = &mut self.run;
        *run.spent.entry((queue, format!("{method:?}"))).or_default() += run.effort - began;
        run.last = (queue, format!("{method:?}")); // DEBUG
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
                let rows = Some(self.run.archive.last_rows(entry, period)).filter(|rows| !rows.is_empty())?;
                let pump = Pump::new(rows, &self.words, &mut self.rng);
                return self.pump(queue, pump, patience);
            }
            (Method::Streak, Some(cause)) => return self.streak(self.run.novelty.lead(cause)),
            _ if self.rng.u8(..32) == 0 || self.run.archive.cycles(entry) == 0 => self.probe(Start::Initial),
            _ => self.probe(Start::At(self.run.sim.state())),
        }
        None
    }

    /// The length of a loop.
    fn period(&mut self) -> usize {
        let rng = &mut self.rng;
        1 + if rng.u8(..6) == 0 { rng.usize(..32) } else { rng.usize(..8).min(rng.usize(..8)) }
    }

    /// Mostly short, and now and then long enough to sit out a wait: each doubling gets the same effort.
    fn patience(&mut self, least: usize, most: u64) -> usize {
        let longest =
            (4 * self.run.archive.reach() as usize).max(256).min(most.try_into().unwrap_or(usize::MAX));
        let doublings = (longest / least).max(1).ilog2();
        least << self.rng.u32(..).trailing_zeros() % (doublings + 1)
    }

    fn scout(&mut self, queue: usize, retraces: bool, effort: u64) {
        let affordable = (2 * effort / self.scouts.cost()) as usize;
        // Some trips are long enough to take the variable through all its values.
        let (across, usual) = (self.run.novelty.values(queue) + 16, self.patience(16, affordable as u64));
        let mut patience = if across < 4 * affordable && self.rng.u8(..4) == 0 { across } else { usual };
        let from_reset = self.scouts.has_choice_of_start() && self.rng.bool();
        let mut party = || {
            let (entry, _) = self.run.queues[queue].pick(self.edges, &mut self.rng, &mut self.run.archive);
            if retraces {
                let (start, tape) =
                    self.run.archive.ancestor(entry, if from_reset { 4 * affordable } else { patience });
                return Party {
                    start,
                    again: (tape.len() / self.run.sim.row_length()).saturating_sub(1),
                    tape,
                };
            }
            let period = self.period();
            Party { start: entry, tape: self.run.archive.last_rows(entry, period), again: 0 }
        };
        let parties: Vec<Party> = (0..PARTIES).map(|_| party()).collect();
        let longest = parties.iter().map(|party| party.again).max().unwrap_or(0);
        patience = patience.max(longest + longest / 4 + 8);
        let trip = Trip {
            parties,
            queue,
            retraces,
            patience,
            until: self.run.effort + effort + patience as u64 * self.scouts.cost(),
        };
        self.cornered |= !self.scouts.go(&trip, &mut self.run, &mut self.rng);
    }

    /// Pumps until `patience` cycles in a row give the queue nothing.
    fn pump(&mut self, queue: usize, mut pump: Pump, patience: usize) -> Option<Ongoing> {
        let run = &mut self.run;
        let (patience, mut stale, until) = (patience.max(2 * pump.period(run)), 0, run.effort + TURN);
        while stale < patience {
            let states = run.queues[queue].states.len();
            pump.step(run, &mut self.rng).then_some(())?;
            stale = if run.queues[queue].states.len() > states { 0 } else { stale + 1 };
            if stale == 0 && run.effort > until {
                return Some(Ongoing::Pump(pump));
            }
        }
        None
    }
}
