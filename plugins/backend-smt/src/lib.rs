//! Bounded search and k-induction by any SMT-LIB solver, on words and arrays. One run of the solver takes the
//! cycles from the start and another the step of the induction, and each keeps what it has learnt.

mod dialogue;
mod solution;

use cairn_engines::arrives;
use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::Trace;
use cairn_sdk::model::blast::Start;
use cairn_sdk::{Backend, Setting, note, setting};

use dialogue::{Dialogue, Reply};
use solution::Reader;

const DEEPEST_INDUCTION: u32 = 64;
/// The induction gets one step in this many.
const INDUCTION_SHARE: u64 = 3;

pub struct Smt {
    job: Job,
    base: Dialogue,
    reader: Reader,
    asked: Option<Question>,
    /// The number of cycles in which no run reaches the goal.
    depth: u32,
    induction: Induction,
    /// A legal run of `job.lifetime` cycles.
    live_run: Option<Trace>,
    steps: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// Can the cycle after `depth` reach the goal?
    Goal,
    /// Is any run of `depth` cycles legal?
    Life,
}

enum Induction {
    /// The induction is undecided, with the k that was tried last or is being tried.
    Open(Box<Dialogue>, u32),
    Holds(u32),
    GivenUp,
}

cairn_sdk::backend!(Smt);

impl Backend for Smt {
    const STRATEGY: Strategy = Strategy::Exhaustive;
    const SETTINGS: &[Setting] = &[("tool", &[])];

    fn start(job: Job) -> Smt {
        let tool = setting("tool").unwrap_or("smt".into());
        let [base, step] =
            [Start::Initial, Start::Anywhere].map(|start| Dialogue::new(&tool, job.model, start));
        let (reader, induction) = (Reader::new(job.model), Induction::Open(Box::new(step), 0));
        Smt { job, base, reader, asked: None, depth: 0, induction, live_run: None, steps: 0 }
    }

    fn step(&mut self, _: u32) -> Turn {
        let before = self.depth;
        self.steps += 1;
        if !(self.steps.is_multiple_of(INDUCTION_SHARE) && self.induce())
            && let Some(claim) = self.search()
        {
            return Turn::Answer(self.answer(claim));
        }
        Turn::Progress(Progress { depth: self.depth, reach: self.depth, advanced: self.depth > before })
    }

    fn stop(&mut self) -> Answer {
        self.answer(self.proof().unwrap_or(Claim::Unknown))
    }
}

impl Smt {
    fn search(&mut self) -> Option<Claim> {
        let Some(question) = self.asked else { return self.deepen() };
        let reply = self.base.reply()?;
        let wants_run = self.depth >= self.job.lifetime && self.live_run.is_none();
        match (question, reply) {
            (_, Reply::Unknown) => return Some(Claim::Unknown),
            (Question::Goal, Reply::Unsat) => self.pass(),
            (Question::Life, Reply::Unsat) => {
                return Some(Claim::Unreachable(Some(Certificate::Exhaustion(self.depth))));
            }
            (Question::Life, Reply::Sat) if !wants_run => self.asked = None,
            (_, Reply::Sat) => self.reader.ask(&mut self.base),
            (Question::Life, Reply::Values(values)) => {
                (self.live_run, self.asked) = (Some(self.reader.trace(&self.base, values)), None);
            }
            (Question::Goal, Reply::Values(values)) => {
                let trace = self.reader.trace(&self.base, values);
                if self.reader.is_exact || arrives(&self.job, &trace) {
                    return Some(Claim::Reached(trace));
                }
                note("the solution depends on words of a memory that are never read");
                return Some(Claim::Unknown);
            }
        }
        None
    }

    /// Asks about the next cycle, unless the job is done.
    fn deepen(&mut self) -> Option<Claim> {
        let at_bound = self.job.bound.is_some_and(|bound| self.depth >= bound);
        let proof = self.proof();
        if at_bound || proof.is_some() && self.live_run.is_some() {
            return proof.or(Some(Claim::UnreachedWithinBound));
        }
        let cycle = self.base.add_cycle();
        self.reader.note_indices(&mut self.base, cycle);
        if proof.is_some() || self.depth < self.job.covered {
            self.pass();
        } else {
            self.base.check(Some(self.job.goal));
            self.asked = Some(Question::Goal);
        }
        None
    }

    /// Moves past a cycle that misses the goal. A depth means nothing once the assumptions have ended every run.
    fn pass(&mut self) {
        self.base.exclude(self.job.goal);
        self.depth += 1;
        let may_end = !self.job.model.constraints.is_empty()
            && (self.depth < self.job.lifetime || self.depth.is_power_of_two());
        let wants_run = self.depth >= self.job.lifetime && self.live_run.is_none();
        self.asked = (may_end || wants_run).then(|| {
            self.base.check(None);
            Question::Life
        });
    }

    /// Works on the induction, and says whether there was anything to do.
    fn induce(&mut self) -> bool {
        let Induction::Open(step, k) = &mut self.induction else { return false };
        if step.is_waiting {
            match step.reply() {
                Some(Reply::Unsat) => self.induction = Induction::Holds(*k),
                Some(Reply::Sat) if *k < DEEPEST_INDUCTION => {}
                Some(_) => self.induction = Induction::GivenUp,
                None => {}
            }
            return true;
        } else if *k >= self.depth {
            return false;
        } else if *k == 0 {
            step.add_cycle();
        }
        step.exclude(self.job.goal);
        *k = step.add_cycle() as u32;
        step.check(Some(self.job.goal));
        true
    }

    fn proof(&self) -> Option<Claim> {
        let Induction::Holds(k) = self.induction else { return None };
        Some(Claim::Unreachable(Some(Certificate::Induction(k))))
    }

    fn answer(&mut self, claim: Claim) -> Answer {
        let live_run = self.live_run.take().filter(|_| matches!(claim, Claim::Unreachable(_)));
        Answer { claim, depth: self.depth, furthest: live_run.into_iter().collect() }
    }
}
