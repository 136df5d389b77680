//! What jobs establish besides a verdict: answers to questions, invariants, and dead starts. No policy
//! belongs here, since the fold uses it. [`Question`] is part of the ledger's format.

use std::fmt;

use cairn_exchange::{Outcome, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fold::{Checked, require};
use crate::*;

/// Each is about all runs from reset, and a trace says yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Question {
    /// Does a run live as long as a proof needs?
    Lifetime,
    /// Does the antecedent of the assertion at this place in the target occur?
    Antecedent { place: usize },
    /// Can the assertion at this place in the model's bads fail on a run that never meets the waypoint?
    Without { assertion: usize, waypoint: WaypointId },
}

/// Whether a failure needs a waypoint, with the job that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Necessity {
    Necessary(TaskId),
    Avoidable(TaskId),
    Unknown,
}

/// What is known of the condition under which an assertion asks for anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Antecedent {
    Seen,
    NotSeen,
    /// A checked proof shows that it never occurs.
    Never,
}

impl fmt::Display for Necessity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Necessity::Necessary(_) => "necessary",
            Necessity::Avoidable(_) => "avoidable",
            Necessity::Unknown => "unknown",
        })
    }
}

impl State {
    /// The job that has settled it, with its proof if the answer is no.
    pub fn answer(&self, question: Question) -> Option<(TaskId, Option<Proof>)> {
        self.answers.get(&question).map(|&id| (id, self[id].job_end().and_then(|end| end.proof)))
    }

    pub fn necessity(&self, catch: &Catch, waypoint: WaypointId) -> Necessity {
        match self.answer(Question::Without { assertion: catch.failure.assertion, waypoint }) {
            _ if self.is_from_snapshot() => Necessity::Unknown,
            Some((id, Some(_))) => Necessity::Necessary(id),
            Some((id, None)) => Necessity::Avoidable(id),
            None => Necessity::Unknown,
        }
    }

    /// The checked proof about the assertion at this place in the target.
    pub fn proof_of(&self, place: usize) -> Option<Proof> {
        self.cases.get(place).map_or(self.proof, |case| case.proof)
    }

    /// Of the assertion at this place in the target, which must have one.
    pub fn antecedent(&self, place: usize) -> Antecedent {
        match (self.answer(Question::Antecedent { place }), self.proof_of(place)) {
            (Some((_, Some(_))), _) | (_, Some(Proof::Dormant { .. })) => Antecedent::Never,
            _ if self.unseen.as_ref().is_none_or(|unseen| unseen.contains(&place)) => Antecedent::NotSeen,
            _ => Antecedent::Seen,
        }
    }

    /// The jobs whose certificates the kernel has checked.
    pub fn certified(&self) -> impl Iterator<Item = (TaskId, &JobEnd, Proof)> + Clone {
        let ends = (0..).zip(&self.tasks).filter_map(|(id, task)| Some((TaskId(id), task.job_end()?)));
        ends.filter_map(|(id, end)| Some((id, end, end.proof?)))
    }

    /// The first job that has refuted a waypoint.
    pub fn refutation(&self, waypoint: WaypointId) -> Option<TaskId> {
        let refutes = |&id: &TaskId| {
            self.job(id).is_unrestricted() && self[id].job_end().is_some_and(|end| end.proof.is_some())
        };
        let waypoint = &self.graph[waypoint];
        waypoint.jobs.iter().copied().find(refutes).filter(|_| self.status(waypoint) == Status::Refuted)
    }

    /// The target is out of reach from here, or from a state on the way here.
    pub fn is_dead(&self, start: StartId) -> bool {
        let before = |&id: &StartId| {
            self.graph[id].job().map(|job| self.job(job)).filter(|job| job.back_off == 0).map(|job| job.start)
        };
        !self.dead.is_empty() && std::iter::successors(Some(start), before).any(|id| self.dead.contains(&id))
    }

    pub(crate) fn check_premises(&self, job: &Job) -> Checked {
        let is_refuted = |&id: &WaypointId| self.has_passed(id) && self.refutation(id).is_some();
        require(job.invariants.iter().all(is_refuted), "it leans on what is not proved")?;
        require(job.guesses.iter().all(|&id| self.has_passed(id)), "no such waypoint")?;
        let is_known = match job.question {
            None => return Ok(()),
            Some(Question::Lifetime) => true,
            Some(Question::Antecedent { place }) => place < self.design.target.len(),
            Some(Question::Without { assertion, waypoint }) => {
                self.has_passed(waypoint) && self.catches.iter().any(|it| it.failure.assertion == assertion)
            }
        };
        let is_plain = (job.start, job.goal, &job.target) == (StartId::RESET, None, &None);
        require(is_known && is_plain, "no such question")
    }

    /// From a job that has just ended.
    pub(crate) fn learn(&mut self, id: TaskId, unseen: Option<Vec<usize>>) {
        let (job, end) = (self.job(id).clone(), self[id].job_end().expect("it has ended"));
        let (is_proof, arrives) = (end.proof.is_some() && !job.is_quiet, end.outcome == Outcome::Reached);
        if let Some(mut unseen) = unseen {
            unseen.retain(|place| self.unseen.as_ref().is_none_or(|known| known.contains(place)));
            self.unseen = Some(unseen);
        }
        if let Some(question) = job.question.filter(|_| is_proof || arrives) {
            self.answers.entry(question).or_insert(id);
        }
        if !is_proof {
            return;
        }
        let is_for_all =
            job.target.as_ref().is_none_or(|it| self.open_cases().all(|case| it.contains(&case)));
        if job.is_for_target() && job.start != StartId::RESET && is_for_all {
            self.dead.insert(job.start);
        }
        self.proof = self.qualified(self.proof, 0..self.design.target.len());
        for place in 0..self.cases.len() {
            self.cases[place].proof = self.qualified(self.cases[place].proof, place..place + 1);
        }
    }

    /// A proof about these places in the target, or the vacuity that a second proof shows it to have.
    fn qualified(&self, proof: Option<Proof>, mut places: std::ops::Range<usize>) -> Option<Proof> {
        let denial = |question| self.answer(question).and_then(|(_, proof)| proof);
        Some(match (proof?, denial(Question::Lifetime)) {
            (Proof::Induction { .. }, Some(ending @ Proof::Exhaustion { .. })) => ending,
            (Proof::Induction { .. }, Some(_)) => Proof::Exhaustion { cycles: self.lifetime() },
            (Proof::Induction { k, .. }, None)
                if places.all(|place| denial(Question::Antecedent { place }).is_some()) =>
            {
                Proof::Dormant { k }
            }
            (proof, _) => proof,
        })
    }
}
