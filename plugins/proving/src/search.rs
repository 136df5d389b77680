//! A prover's search as the steps of a backend.

use std::cell::Cell;
use std::rc::Rc;

use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Turn};

use crate::{Ending, Pace, Paced, Prover};

/// What a step does for each conflict of its work. A conflict on a small circuit takes about as long.
const TICKS: u64 = 256;

pub struct Search {
    paced: Paced<'static, Ending>,
    depth: Rc<Cell<u32>>,
    bound: Option<u32>,
}

impl Search {
    pub fn new<F: Future<Output = Ending> + 'static>(
        job: &Job,
        by: impl FnOnce(Prover<'static>, Pace) -> F,
    ) -> Search {
        let (&Job { model, goal, reset, lifetime, seed, bound, .. }, depth) =
            (job, Rc::<Cell<u32>>::default());
        let (guesses, solver) = (job.guesses.clone(), cairn_sdk::solver);
        let prover = Prover { model, goal, reset, guesses, lifetime, seed, solver, depth: depth.clone() };
        Search { paced: Paced::new(|pace| by(prover, pace)), depth, bound }
    }

    /// The work so far, in the unit of a step's.
    pub fn work(&self) -> u64 {
        self.paced.spent() / TICKS
    }

    pub fn depth(&self) -> u32 {
        self.depth.get()
    }

    pub fn step(&mut self, work: u32) -> Turn {
        let before = self.depth();
        let (ending, depth) = (self.paced.advance(u64::from(work) * TICKS), self.depth());
        let (claim, furthest) = match ending {
            None => return Turn::Progress(Progress { depth, reach: depth, advanced: depth > before }),
            Some(Ending::Reached(trace)) if self.bound.is_none_or(|it| trace.inputs.len() <= it as usize) => {
                (Claim::Reached(trace), None)
            }
            Some(Ending::Proved { model, helpers, live_run }) => {
                let certificate = match helpers.is_empty() {
                    true => Certificate::Induction(1),
                    false => Certificate::Invariant { model, helpers, k: 1 },
                };
                (Claim::Unreachable(Some(certificate)), live_run)
            }
            Some(Ending::Reached(_) | Ending::TooLarge) => return Turn::Answer(self.stop()),
        };
        Turn::Answer(Answer { claim, depth, furthest: furthest.into_iter().collect() })
    }

    pub fn stop(&self) -> Answer {
        let is_covered = self.bound.is_some_and(|bound| self.depth() >= bound);
        let claim = if is_covered { Claim::UnreachedWithinBound } else { Claim::Unknown };
        Answer { depth: self.depth(), ..claim.into() }
    }
}
