//! k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000), with the helpers that prove to be inductive.

mod attempt;
mod guess;

use std::collections::VecDeque;

use attempt::{Attempt, Ending};
use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::{Model, NodeId};
use cairn_sdk::{Backend, SWITCH, Setting, is_on};

/// Each k in the order of trying, and whether with guesses of its own, which are expensive at depth.
const PLAN: [(u32, bool); 9] = [
    (1, false),
    (2, false),
    (1, true),
    (4, false),
    (2, true),
    (8, false),
    (16, false),
    (32, false),
    (64, false),
];
/// The undecided steps after which an attempt goes to the back of the queue. It then gets four times as many.
const PATIENCE: u32 = 64;

#[derive(Clone, Copy)]
struct Plan {
    k: u32,
    guesses: bool,
    patience: u32,
}

pub struct Induction {
    job: Job,
    /// The job's model with its own guesses, once they are needed.
    guessed: Option<(&'static Model, Vec<NodeId>)>,
    queue: VecDeque<Plan>,
    /// The attempt at the first plan of the queue, with its undecided steps.
    attempt: Option<(Attempt, u32)>,
    depth: u32,
}

cairn_sdk::backend!(Induction);

impl Backend for Induction {
    const STRATEGY: Strategy = Strategy::Proving;
    const SETTINGS: &[Setting] = &[("guesses", SWITCH)];

    fn start(job: Job) -> Induction {
        // Its base case may be the only search for a run that lives on.
        let longest = Some((job.lifetime, false)).filter(|&(k, _)| PLAN.iter().all(|known| known.0 < k));
        let plans = PLAN.into_iter().chain(longest).filter(|&(_, guesses)| !guesses || is_on("guesses"));
        let queue = plans.map(|(k, guesses)| Plan { k, guesses, patience: PATIENCE }).collect();
        Induction { job, guessed: None, queue, attempt: None, depth: 0 }
    }

    fn step(&mut self, work: u32) -> Turn {
        let Some(&plan) = self.queue.front() else { return Turn::Answer(self.stop()) };
        let (mut attempt, undecided) = self.attempt.take().unwrap_or_else(|| (self.begin(plan), 0));
        let (ending, before) = (attempt.advance(work), self.depth);
        self.depth = before.max(attempt.depth());
        let claim = match ending {
            Some(Ending::Reached(trace))
                if self.job.bound.is_some_and(|it| trace.inputs.len() > it as usize) =>
            {
                Claim::UnreachedWithinBound
            }
            Some(Ending::Reached(trace)) => Claim::Reached(trace),
            Some(Ending::Exhausted) => Claim::Unreachable(Some(Certificate::Exhaustion(plan.k))),
            Some(Ending::Inductive(helpers)) if helpers.is_empty() => {
                Claim::Unreachable(Some(Certificate::Induction(plan.k)))
            }
            Some(Ending::Inductive(helpers)) => {
                let model = Box::new(attempt.model().clone());
                Claim::Unreachable(Some(Certificate::Invariant { model, helpers, k: plan.k }))
            }
            Some(Ending::Undecided) if undecided >= plan.patience => {
                self.queue.pop_front();
                self.queue.push_back(Plan { patience: plan.patience.saturating_mul(4), ..plan });
                return self.progress(before);
            }
            Some(Ending::Weak) => {
                self.queue.pop_front();
                return self.progress(before);
            }
            Some(Ending::Undecided) | None => {
                self.attempt = Some((attempt, undecided + u32::from(ending.is_some())));
                return self.progress(before);
            }
        };
        Turn::Answer(Answer { depth: self.depth, ..claim.into() })
    }

    fn stop(&mut self) -> Answer {
        let is_covered = self.job.bound.is_some_and(|bound| self.depth >= bound);
        let claim = if is_covered { Claim::UnreachedWithinBound } else { Claim::Unknown };
        Answer { depth: self.depth, ..claim.into() }
    }
}

impl Induction {
    fn begin(&mut self, plan: Plan) -> Attempt {
        let (job, mut guesses) = (&self.job, self.job.guesses.clone());
        if !plan.guesses {
            return Attempt::new(job.model, job.goal, guesses, plan.k);
        }
        let (model, own) = self.guessed.get_or_insert_with(|| {
            let mut model = job.model.clone();
            let own = guess::guesses(&mut model, job.goal, job.reset);
            (Box::leak(Box::new(model)), own)
        });
        guesses.extend(own.iter());
        Attempt::new(model, job.goal, guesses, plan.k)
    }

    fn progress(&self, before: u32) -> Turn {
        Turn::Progress(Progress { depth: self.depth, reach: self.depth, advanced: self.depth > before })
    }
}
