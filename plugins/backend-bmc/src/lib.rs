//! Incremental bounded model checking, with a try at induction.

use cairn_proving::PlainSolver;
use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::Trace;
use cairn_sdk::model::blast::{Lit, Solver, Start};
use cairn_sdk::{Backend, SWITCH, Setting, is_on, note, solver};
use cairn_search::probe::{Found, Probe};

/// The greatest k of induction, which is tried with k = 1, 2, 4 and so on, each once the search is twice as deep.
const DEEPEST_INDUCTION: u32 = 16;
/// An induction waits for a greater depth while it has more than so many gates, and twice those of the search itself.
/// Its frames can be far larger than those from reset, where most values are constant.
const FEW_GATES: usize = 1 << 18;
/// How many steps' work a proof gets, since it is tried only once at each depth.
const PROOF_STEPS: u32 = 4;
/// A search is *wide* if it has so many gates, and at least so many for each conflict so far. The host's solver would
/// spend most of its time on simplifying them, so a plain one takes over until the conflicts catch up.
const WIDE_GATES: std::ops::Range<usize> = 40_000..3_000_000;
const GATES_PER_CONFLICT: usize = 16;

pub struct Bmc {
    job: Job,
    probe: Probe,
    /// The solver that the probe does not have, whether that is the host's, and the conflicts of all undecided steps.
    spare: Option<Solver>,
    is_wide: bool,
    conflicts: usize,
    /// The number of cycles in which no run reaches the goal.
    depth: u32,
    /// The k at which induction holds. Once it is known, the search goes on only to find a run that lives long enough.
    inductive: Option<u32>,
    /// The next k to try.
    k: u32,
    /// A legal run of `job.lifetime` cycles.
    live_run: Option<Trace>,
}

cairn_sdk::backend!(Bmc);

impl Backend for Bmc {
    const STRATEGY: Strategy = Strategy::Exhaustive;
    const SETTINGS: &[Setting] = &[("plain", SWITCH)];

    fn start(job: Job) -> Bmc {
        let probe = Probe::new(job.model, Start::Initial, job.seed, solver());
        let spare = is_on("plain").then(|| Solver::new(Box::new(PlainSolver::default())));
        Bmc {
            job,
            probe,
            spare,
            is_wide: false,
            conflicts: 0,
            depth: 0,
            inductive: None,
            k: 1,
            live_run: None,
        }
    }

    fn step(&mut self, work: u32) -> Turn {
        let at_bound = self.job.bound.is_some_and(|bound| self.depth >= bound);
        match self.inductive {
            Some(k) if at_bound || self.live_run.is_some() => {
                return Turn::Answer(self.answer(Claim::Unreachable(Some(Certificate::Induction(k)))));
            }
            None if at_bound => return Turn::Answer(self.answer(Claim::UnreachedWithinBound)),
            _ => {}
        }
        let cycles = self.depth + 1;
        let mut goal = match self.inductive {
            Some(_) => Lit::FALSE,
            None => self.probe.unrolling.bit(self.depth as usize, self.job.goal),
        };
        if cycles <= self.job.covered {
            self.probe.unrolling.circuit.require(!std::mem::replace(&mut goal, Lit::FALSE));
        }
        self.choose_solver();
        match self.probe.find(cycles as usize, goal, work) {
            Found::Trace(trace) => return Turn::Answer(self.answer(Claim::Reached(trace))),
            Found::Open => {
                self.conflicts += work as usize;
                return self.progress(false);
            }
            Found::Nothing => self.depth = cycles,
        }
        // A depth means nothing once the assumptions have ended every run.
        let may_end = !self.job.model.constraints.is_empty()
            && (cycles < self.job.lifetime || cycles.is_power_of_two());
        let wants_run = cycles >= self.job.lifetime && self.live_run.is_none();
        if may_end || wants_run {
            match self.probe.find(cycles as usize, Lit::TRUE, PROOF_STEPS * work) {
                Found::Nothing => {
                    let proof = Claim::Unreachable(Some(Certificate::Exhaustion(cycles)));
                    return Turn::Answer(self.answer(proof));
                }
                Found::Trace(trace) if wants_run => self.live_run = Some(trace),
                Found::Trace(_) | Found::Open => {}
            }
        }
        let is_due = cycles.is_power_of_two() && self.k <= DEEPEST_INDUCTION.min(cycles / 2);
        if self.inductive.is_none()
            && is_due
            && let Some(holds) = self.steps_by_induction(self.k as usize, PROOF_STEPS * work)
        {
            (self.inductive, self.k) = (holds.then_some(self.k), 2 * self.k);
        }
        self.progress(true)
    }

    fn stop(&mut self) -> Answer {
        self.answer(Claim::Unknown)
    }
}

impl Bmc {
    fn choose_solver(&mut self) {
        let gates = self.probe.unrolling.circuit.gate_count();
        let is_wide = WIDE_GATES.contains(&gates) && GATES_PER_CONFLICT * self.conflicts <= gates;
        if let Some(spare) = self.spare.as_mut().filter(|_| is_wide != self.is_wide) {
            std::mem::swap(spare, &mut self.probe.solver);
            self.is_wide = is_wide;
            note(if is_wide { "the plain solver takes over" } else { "the host's solver takes over" });
        }
        self.spare.take_if(|_| gates >= WIDE_GATES.end);
    }

    /// Whether the step of an induction is shown to hold. `None` if it is too large for now.
    fn steps_by_induction(&self, k: usize, work: u32) -> Option<bool> {
        let mut probe = Probe::new(self.job.model, Start::Anywhere, 0, solver());
        let most = FEW_GATES.max(2 * self.probe.unrolling.size());
        let goals = (0..=k).map(|cycle| {
            let goal = probe.unrolling.bit(cycle, self.job.goal).is(cycle == k);
            (k == 1 || probe.unrolling.size() <= most).then_some(goal)
        });
        let goals: Vec<Lit> = goals.collect::<Option<_>>()?;
        let first_at_k = probe.unrolling.circuit.all(goals);
        Some(matches!(probe.find(k + 1, first_at_k, work), Found::Nothing))
    }

    fn progress(&self, advanced: bool) -> Turn {
        Turn::Progress(Progress { depth: self.depth, reach: self.depth, advanced })
    }

    fn answer(&mut self, claim: Claim) -> Answer {
        let live_run = self.live_run.take().filter(|_| matches!(claim, Claim::Unreachable(_)));
        Answer { claim, depth: self.depth, furthest: live_run.into_iter().collect() }
    }
}
