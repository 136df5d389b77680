//! What the evidence amounts to: the hunt's verdict, and each waypoint's status.

use std::ops::Range;

use cairn_exchange::{Outcome, Status};

use super::*;

impl Evidence {
    /// Whether there is nothing left to search for.
    pub fn is_settled(&self) -> bool {
        self.open_properties().next().is_none()
    }

    /// The verdict as things stand, whether or not the hunt has ended: the worst news among the properties.
    pub fn conclusion(&self) -> Conclusion {
        let selection = &self.design.selection;
        let all = self.properties.iter().map(|property| {
            let needed = if selection.vacuity == Vacuity::Counted { 0..0 } else { property.places.clone() };
            let conclusion = self.weigh(property.counterexample, property, needed);
            let rank = match conclusion.verdict {
                Verdict::FailureConfirmed => 0,
                Verdict::Uncoverable => 1,
                Verdict::Inconclusive if property.counterexample.is_some() => 2,
                Verdict::Inconclusive if !self.is_final(property.proof) => 3,
                Verdict::Inconclusive if conclusion.reason == Reason::Vacuous => 4,
                Verdict::Inconclusive => 5,
                Verdict::Proved | Verdict::Covered | Verdict::BoundedPass => 6,
            };
            (rank, conclusion)
        });
        let worst = all.min_by_key(|it| it.0).filter(|_| self.unconfirmed.is_none() || selection.is_for_all);
        let found = worst.map_or(Conclusion::inconclusive(Reason::Unfinished), |it| it.1);
        // These verdicts speak of the whole target. A failure, or a cover that cannot be met, needs only one part.
        let is_of_whole = matches!(
            (selection.is_for_all, found.verdict),
            (true, Verdict::Covered)
                | (false, Verdict::Uncoverable)
                | (_, Verdict::Proved | Verdict::BoundedPass)
        );
        let is_partial = is_of_whole && !selection.unmodelled.is_empty();
        self.ended.unwrap_or(if is_partial { Conclusion::inconclusive(Reason::NotModelled) } else { found })
    }

    /// The verdict if the hunt ends now.
    pub fn final_conclusion(&self) -> Conclusion {
        at_the_end(self.conclusion())
    }

    /// The verdict on the assertion or cover at this place in the target alone. Where the whole target is one property,
    /// it tells only what came of the proof.
    pub fn conclusion_of(&self, place: usize) -> Conclusion {
        let property = self.property_at(place);
        let counterexample = property.counterexample.filter(|_| self.design.selection.is_for_all);
        let own = self.weigh(counterexample, property, place..place + 1);
        if self.ended.is_some() { at_the_end(own) } else { own }
    }

    /// The verdict on one property. `places` are the assertions in the target that must have been checked.
    fn weigh(&self, counterexample: Option<usize>, property: &Property, places: Range<usize>) -> Conclusion {
        let proof = property.proof;
        let verdict =
            if self.design.selection.is_for_covers { Verdict::Uncoverable } else { Verdict::Proved };
        let is_strict = !self.design.selection.vacuity.is_noted();
        let lacks =
            |antecedent| is_strict && places.clone().any(|place| self.antecedent(place) == antecedent);
        Conclusion::inconclusive(match (proof, self.dead_ends.as_ref().map(|it| &it.runs)) {
            _ if let Some(at) = counterexample => {
                return self.reached(self.counterexamples[at].failure.is_on_the_way);
            }
            _ if let Some(conclusion) = self.within_depth(property) => return conclusion,
            (Some(Proof::Exhaustion { .. }), _) => Reason::Vacuous,
            (Some(Proof::NeverEnabled { .. }), _) if !places.is_empty() => Reason::Vacuous,
            _ if self.is_final(proof) && self.is_from_snapshot() => Reason::UnreachableFromSnapshot,
            (_, runs) if !self.is_final(proof) || is_strict && runs.is_none() => match self.stop {
                Some(Stop::Budget) => Reason::BudgetSpent,
                Some(Stop::User) => Reason::Interrupted,
                None => Reason::Unfinished,
            },
            (_, Some(Runs::End { .. })) => Reason::Vacuous,
            _ if lacks(Antecedent::Never) => Reason::Vacuous,
            (_, Some(Runs::Stuck { .. })) => Reason::RunsMayEnd,
            _ if lacks(Antecedent::NotSeen) => Reason::AntecedentNotSeen,
            _ => return Conclusion { verdict, reason: Reason::CertificateChecked },
        })
    }

    /// The verdict on a target that a confirmed trace reaches, or on the way to which an assertion fails.
    pub(super) fn reached(&self, is_on_the_way: bool) -> Conclusion {
        let is_covered = self.design.selection.is_for_covers && !is_on_the_way;
        let verdict = if is_covered { Verdict::Covered } else { Verdict::FailureConfirmed };
        match self.is_from_snapshot() {
            true => Conclusion::inconclusive(Reason::ReachedFromSnapshot),
            false => Conclusion { verdict, reason: Reason::TraceReplayed },
        }
    }

    /// The cycles from reset in which a backend claims that the target cannot fail.
    pub fn exhaustive_depth(&self) -> u32 {
        let depths = self.depths(|_| true);
        let unproved = |&(place, _): &(usize, u32)| self.properties[place].proof.is_none();
        let least = depths.iter().copied().enumerate().filter(unproved).map(|(_, depth)| depth).min();
        least.or(depths.into_iter().min()).unwrap_or(0)
    }

    /// The exhaustive depth of each property, from the jobs that `counts` accepts.
    pub fn depths(&self, counts: impl Fn(TaskId) -> bool) -> Vec<u32> {
        let mut depths = vec![0; self.properties.len()];
        for (id, job) in self.direct_jobs().filter(|&(id, _)| counts(id)) {
            for &property in self.job(id).properties() {
                depths[property] = job.depth.max(depths[property]);
            }
        }
        for (depth, property) in depths.iter_mut().zip(&self.properties) {
            if let Some(DepthCheck::Holds { cycles, .. }) = self.depth_check(property) {
                *depth = *cycles;
            }
        }
        depths
    }

    /// The exhaustive searches for the target from reset, except those that are shown to be wrong.
    pub(super) fn direct_jobs(&self) -> impl Iterator<Item = (TaskId, &TaskRecord)> {
        self.all_tasks().filter(|(_, task)| {
            let Some(job) = task.job().filter(|job| job.is_whole()) else { return false };
            let refutes = |&place: &usize| {
                self.properties[place]
                    .counterexample
                    .is_some_and(|at| task.depth >= self.counterexamples[at].failure.cycles)
            };
            self.plugin_of(task).kind == PluginKind::Exhaustive
                && task.job_end().is_none_or(|end| end.rejected.is_empty())
                && !job.properties().iter().any(refutes)
        })
    }

    pub fn status(&self, waypoint: &Waypoint) -> Status {
        let ends = || waypoint.jobs.iter().filter_map(|&id| self[id].job_end());
        let unconditional = waypoint.candidate().after.is_empty() && waypoint.candidate().within.is_none();
        if self.is_from_snapshot() && (waypoint.hit.is_some() || ends().next().is_some()) {
            Status::Inconclusive
        } else if waypoint.hit.is_some() {
            Status::ConfirmedUnderAssumptions
        } else if ends().any(|end| end.outcome == Outcome::Reached) {
            Status::Checked
        } else if unconditional && self.disproof(waypoint).is_some() {
            Status::Refuted
        } else if ends().next().is_some() {
            Status::Inconclusive
        } else {
            Status::Proposed
        }
    }
}

/// A hunt that ends with no verdict, and was not stopped, has run out of things to try.
fn at_the_end(conclusion: Conclusion) -> Conclusion {
    if conclusion.reason == Reason::Unfinished {
        Conclusion::inconclusive(Reason::NothingLeftToTry)
    } else {
        conclusion
    }
}
