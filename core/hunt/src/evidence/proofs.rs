//! What checked proofs and traces establish: proved properties, answers to questions, invariants and dead starts.

use std::collections::BTreeMap;
use std::fmt;

use cairn_exchange::{Outcome, Status};

use super::*;

/// A proof needs a legal run that outlives reset by this many cycles.
const CYCLES_AFTER_RESET: u32 = 32;

/// What jobs have shown, besides counterexamples and proofs of properties.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    /// The length of the longest validated trace.
    pub longest_run: u32,
    /// The first job whose answer the kernel accepted, for each question.
    pub answers: BTreeMap<Question, TaskId>,
    /// The places in the target whose antecedents no trace has met, once the kernel has looked.
    unseen: Option<BTreeSet<usize>>,
    /// The helpers that a certificate for another goal shows, each with its job.
    pub proved_guesses: BTreeMap<WaypointId, TaskId>,
    /// The starts from which a checked proof shows the target to be out of reach.
    dead_starts: BTreeSet<StartId>,
    /// A checked proof shows that no open property fails from reset unless an inferred reset comes again.
    needs_second_reset: bool,
}

/// The answer to a question, with the job that gave it. A trace says yes, and a proof says no.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum YesOrNo {
    Yes(TaskId),
    No(TaskId, Proof),
}

/// Whether a failure needs a waypoint, with the job that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Necessity {
    Necessary(TaskId),
    Avoidable(TaskId),
    Unknown,
}

/// What is known of the condition under which an assertion asks for anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Antecedent {
    Seen,
    NotSeen,
    /// A checked proof shows that the antecedent never occurs.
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

impl Evidence {
    /// The minimum run length: the cycles of the legal run that a proof needs.
    pub fn min_run_length(&self) -> u32 {
        self.design.reset_cycles.saturating_add(CYCLES_AFTER_RESET)
    }

    /// The checked proof about the whole target, even if it is vacuous. `None` where each name has its own verdict.
    pub fn proof(&self) -> Option<Proof> {
        self.properties.first().filter(|_| !self.design.selection.is_for_all)?.proof
    }

    /// Whether a property with this proof needs no more search.
    pub(super) fn is_final(&self, proof: Option<Proof>) -> bool {
        proof.is_some_and(|proof| proof.is_vacuous() || self.facts.longest_run >= self.min_run_length())
    }

    /// Whether a run of the minimum length is known, and the kernel has looked for the antecedents on some runs.
    pub fn has_long_run(&self) -> bool {
        self.facts.longest_run >= self.min_run_length() && self.facts.unseen.is_some()
    }

    /// Whether a proof waits for a run of the minimum length.
    pub fn lacks_long_run(&self) -> bool {
        self.properties.iter().any(|it| it.proof.is_some() && !self.is_final(it.proof))
    }

    /// Whether a proof waits for the dead-end check.
    pub fn lacks_dead_end_check(&self) -> bool {
        let waits =
            |it: &Property| self.is_final(it.proof) && !matches!(it.proof, Some(Proof::Exhaustion { .. }));
        self.may_check_dead_ends() && self.properties.iter().any(waits)
    }

    pub(super) fn may_check_dead_ends(&self) -> bool {
        self.dead_ends.is_none() && !self.design.selection.vacuity.is_noted() && !self.is_from_snapshot()
    }

    /// The places in the target that would be proved if their antecedents were seen.
    pub fn awaiting_antecedents(&self) -> impl Iterator<Item = usize> {
        let goes_on = !self.is_from_snapshot() && self.dead_ends.as_ref().is_none_or(|it| it.runs.go_on());
        self.facts.unseen.iter().flatten().copied().filter(move |&place| {
            let proof = self.property_at(place).proof.filter(|proof| !proof.is_vacuous());
            goes_on && self.is_final(proof) && self.antecedent(place) == Antecedent::NotSeen
        })
    }

    pub fn answer(&self, question: Question) -> Option<YesOrNo> {
        let &job = self.facts.answers.get(&question)?;
        Some(self[job].proof().map_or(YesOrNo::Yes(job), |proof| YesOrNo::No(job, proof)))
    }

    pub fn necessity(&self, counterexample: &Counterexample, waypoint: WaypointId) -> Necessity {
        match self.answer(Question::Without { assertion: counterexample.failure.assertion, waypoint }) {
            _ if self.is_from_snapshot() => Necessity::Unknown,
            Some(YesOrNo::No(id, _)) => Necessity::Necessary(id),
            Some(YesOrNo::Yes(id)) => Necessity::Avoidable(id),
            None => Necessity::Unknown,
        }
    }

    /// What is known of the antecedent of the assertion at this place in the target, which must have one.
    pub fn antecedent(&self, place: usize) -> Antecedent {
        match (self.answer(Question::Antecedent { place }), self.property_at(place).proof) {
            (Some(YesOrNo::No(..)), _) | (_, Some(Proof::NeverEnabled { .. })) => Antecedent::Never,
            _ if self.facts.unseen.as_ref().is_none_or(|unseen| unseen.contains(&place)) => {
                Antecedent::NotSeen
            }
            _ => Antecedent::Seen,
        }
    }

    /// The jobs whose certificates the kernel has checked.
    pub fn certified(&self) -> impl Iterator<Item = (TaskId, &JobEnd, Proof)> + Clone {
        self.all_tasks().filter_map(|(id, task)| Some((id, task.job_end()?, task.proof()?)))
    }

    /// The first job that has proved that no run from reset gets to a waypoint's predicate.
    pub fn disproof(&self, waypoint: &Waypoint) -> Option<TaskId> {
        waypoint.jobs.iter().copied().find(|&id| self.job(id).is_unrestricted() && self[id].proof().is_some())
    }

    /// The job that gave a waypoint the status `refuted`.
    pub fn refutation(&self, waypoint: WaypointId) -> Option<TaskId> {
        self.disproof(&self.graph[waypoint]).filter(|_| self.status(&self.graph[waypoint]) == Status::Refuted)
    }

    /// Whether the target is out of reach from `start`, or from a state on the way to it.
    pub fn is_dead(&self, start: StartId) -> bool {
        let before = |&id: &StartId| {
            self.graph[id].job().map(|job| self.job(job)).filter(|job| job.back_off == 0).map(|job| job.start)
        };
        !self.facts.dead_starts.is_empty()
            && std::iter::successors(Some(start), before).any(|id| self.facts.dead_starts.contains(&id))
    }

    /// Whether a property may yet fail on a run in which no inferred reset comes again.
    pub fn may_be_quiet(&self) -> bool {
        self.design.has_inferred_reset && !self.facts.needs_second_reset
    }

    pub(super) fn can_ask(&self, question: Question) -> bool {
        match question {
            Question::MinRunLength => true,
            Question::Antecedent { place } => place < self.design.target.len(),
            Question::Without { assertion, waypoint } => {
                self.graph.has_passed(waypoint)
                    && self.counterexamples.iter().any(|it| it.failure.assertion == assertion)
            }
        }
    }

    /// Notes what a job that has just ended shows.
    pub(super) fn learn(&mut self, id: TaskId, job: &Job, end: &JobEnd) {
        end.proved_guesses.iter().for_each(|&guess| _ = self.facts.proved_guesses.entry(guess).or_insert(id));
        if let Some(unseen) = &end.unseen {
            let is_unseen =
                |place: &usize| self.facts.unseen.as_ref().is_none_or(|known| known.contains(place));
            self.facts.unseen = Some(unseen.iter().copied().filter(is_unseen).collect());
        }
        let aims_at_all = job.is_for_target()
            && self.open_properties().all(|it| job.properties().binary_search(&it).is_ok());
        self.facts.needs_second_reset |=
            aims_at_all && job.is_quiet && job.start == StartId::RESET && end.proof.is_some();
        let proof = end.proof.filter(|_| !job.is_quiet);
        if let Some(question) = job.question().filter(|_| proof.is_some() || end.outcome == Outcome::Reached)
        {
            self.facts.answers.entry(question).or_insert(id);
        }
        // A bounded question gets a bounded answer, whatever else a search comes across.
        let Some(proof) = proof.filter(|_| self.design.selection.depth.is_none()) else { return };
        if job.is_whole() {
            for place in job.properties() {
                let proof = match proof {
                    Proof::Induction { k, .. } if end.never_enabled.contains(place) => {
                        Proof::NeverEnabled { k }
                    }
                    _ => proof,
                };
                // Vacuity is the more telling fact.
                let known = &mut self.properties[*place].proof;
                *known = known.filter(Proof::is_vacuous).or(Some(proof));
            }
        } else if aims_at_all {
            self.facts.dead_starts.insert(job.start);
        }
        let all = if job.question().is_some() { 0..self.properties.len() } else { 0..0 };
        for place in all.chain(job.properties().iter().copied()) {
            self.properties[place].proof = self.qualified(&self.properties[place]);
        }
    }

    /// A property's proof, or the vacuity that a second proof shows it to have.
    fn qualified(&self, property: &Property) -> Option<Proof> {
        let denial = |question| self[*self.facts.answers.get(&question)?].proof();
        Some(match (property.proof?, denial(Question::MinRunLength)) {
            (Proof::Induction { .. }, Some(ending @ Proof::Exhaustion { .. })) => ending,
            (Proof::Induction { .. }, Some(_)) => Proof::Exhaustion { cycles: self.min_run_length() },
            (Proof::Induction { k, .. }, None)
                if property.places.clone().all(|place| denial(Question::Antecedent { place }).is_some()) =>
            {
                Proof::NeverEnabled { k }
            }
            (proof, _) => proof,
        })
    }
}
