//! k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000) with the given helpers, and beside it a search for helpers of
//! its own.

mod attempt;

use attempt::{Attempt, Ending};
use cairn_proving::{Prover, Search};
use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::{Backend, SWITCH, Setting, is_on};

/// k grows by one up to the first of these, and then by the second up to the third.
const DEPTHS: (u32, u32, u32) = (8, 2, 64);
/// The undecided steps after which the next k is tried. If that has happened, all begins again with four times as many.
const PATIENCE: u32 = 32;
/// The work that the attempts have to themselves at first, and the search's work for each unit of theirs after that.
const HEAD_START: u64 = 6000;
const SEARCH_FACTOR: u64 = 4;
/// Whoever writes a helper, or so many assertions, most likely means them to be inductive. The attempts then come first.
const MANY_ASSERTIONS: usize = 8;
const FAVOUR: u64 = 16;

pub struct Induction {
    job: Job,
    /// `None` once every k has failed.
    attempt: Option<Attempt>,
    k: u32,
    /// The undecided steps of this k, how many there may be, and whether some k has had too many.
    undecided: u32,
    patience: u32,
    has_skipped: bool,
    /// The work of all attempts so far, and the factor by which it counts less.
    work: u64,
    favour: u64,
    search: Option<Search>,
    depth: u32,
}

cairn_sdk::backend!(Induction);

impl Backend for Induction {
    const STRATEGY: Strategy = Strategy::Proving;
    const SETTINGS: &[Setting] = &[("guesses", SWITCH)];

    fn start(job: Job) -> Induction {
        let search = is_on("guesses").then(|| Search::new(&job, Prover::by_words));
        let attempt = Attempt::new(job.model, job.goal, job.guesses.clone());
        let favour =
            if job.guesses.is_empty() && attempt.assertions() < MANY_ASSERTIONS { 1 } else { FAVOUR };
        let (attempt, patience) = (Some(attempt), PATIENCE);
        Induction {
            job,
            attempt,
            k: 1,
            undecided: 0,
            patience,
            has_skipped: false,
            work: 0,
            favour,
            search,
            depth: 0,
        }
    }

    fn step(&mut self, work: u32) -> Turn {
        let (before, due) =
            (self.depth, SEARCH_FACTOR * (self.work / self.favour).saturating_sub(HEAD_START));
        let answer = match (&mut self.search, self.attempt.is_some()) {
            (Some(search), can_attempt) if !can_attempt || search.work() < due => {
                let turn = search.step(work);
                self.depth = before.max(search.depth());
                match turn {
                    Turn::Progress(_) => None,
                    Turn::Answer(Answer { claim: Claim::Unknown, .. }) => self.search.take().and(None),
                    Turn::Answer(answer) => Some(answer),
                }
            }
            (_, true) => self.attempt(work).map(Answer::from),
            (_, false) => Some(self.stop()),
        };
        let depth = self.depth;
        let progress = Turn::Progress(Progress { depth, reach: depth, advanced: depth > before });
        answer.map_or(progress, |answer| Turn::Answer(Answer { depth, ..answer }))
    }

    fn stop(&mut self) -> Answer {
        let is_covered = self.job.bound.is_some_and(|bound| self.depth >= bound);
        let claim = if is_covered { Claim::UnreachedWithinBound } else { Claim::Unknown };
        Answer { depth: self.depth, ..claim.into() }
    }
}

impl Induction {
    fn attempt(&mut self, work: u32) -> Option<Claim> {
        let (Job { model, goal, bound, lifetime, .. }, k) = (&self.job, self.k);
        let attempt = self.attempt.as_mut()?;
        let ending = attempt.advance(k, work);
        self.depth = self.depth.max(attempt.depth());
        self.work += attempt.cost();
        // The base case may be the only search for a run that lives on.
        let last = DEPTHS.2.max(*lifetime);
        let certificate = match ending? {
            Ending::Reached(trace) if bound.is_some_and(|it| trace.inputs.len() > it as usize) => {
                return Some(Claim::UnreachedWithinBound);
            }
            Ending::Reached(trace) => return Some(Claim::Reached(trace)),
            Ending::Inductive(helpers) if helpers.is_empty() => Certificate::Induction(k),
            Ending::Inductive(helpers) => {
                Certificate::Invariant { model: Box::new((*model).clone()), helpers, k }
            }
            Ending::Undecided if attempt.depth() < k => return None,
            Ending::Undecided if self.undecided < self.patience => {
                self.undecided += 1;
                return None;
            }
            Ending::Weak if (k.is_power_of_two() || k == last) && attempt.is_exhausted(work) => {
                Certificate::Exhaustion(k)
            }
            ending => {
                self.has_skipped |= matches!(ending, Ending::Undecided);
                (self.k, self.undecided) = (
                    if k < DEPTHS.0 {
                        k + 1
                    } else if k < DEPTHS.2 {
                        k + DEPTHS.1
                    } else {
                        last
                    },
                    0,
                );
                if k == last {
                    let again = || Attempt::new(model, *goal, self.job.guesses.clone());
                    self.attempt = std::mem::take(&mut self.has_skipped).then(again);
                    (self.k, self.patience) = (1, self.patience.saturating_mul(4));
                }
                return None;
            }
        };
        Some(Claim::Unreachable(Some(certificate)))
    }
}
