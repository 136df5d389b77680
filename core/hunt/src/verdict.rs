//! What the evidence amounts to: the hunt's verdict, and each waypoint's status.

use std::fmt;
use std::ops::Range;

use cairn_exchange::{Outcome, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Antecedent, Calling, Proof, Runs, State, Stop, TaskId, TaskState, Vacuity, Waypoint};

/// A proof needs a legal run that outlives reset by this many cycles.
const LIFETIME: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    FailureConfirmed,
    Proved,
    Inconclusive,
    Covered,
    Uncoverable,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conclusion {
    pub verdict: Verdict,
    /// One of a few fixed words, which `docs/commands.md` lists.
    pub reason: String,
}

impl Conclusion {
    pub fn open(reason: &str) -> Conclusion {
        Conclusion { verdict: Verdict::Inconclusive, reason: reason.into() }
    }
}

impl State {
    /// The length of the legal run that a proof needs.
    pub fn lifetime(&self) -> u32 {
        self.design.reset_cycles.saturating_add(LIFETIME)
    }

    /// The checked proof that the target never fails, even if it is vacuous.
    pub fn proof(&self) -> Option<Proof> {
        self.proof
    }

    /// Whether there is nothing left to search for.
    pub fn is_settled(&self) -> bool {
        match self.design.aim.is_for_all {
            true => self.open_cases().next().is_none(),
            false => self.suspect.is_some() || self.is_final(self.proof),
        }
    }

    pub(crate) fn is_final(&self, proof: Option<Proof>) -> bool {
        proof.is_some_and(|proof| proof.is_vacuous() || self.longest >= self.lifetime())
    }

    /// As things stand, whether or not the hunt has ended.
    pub fn conclusion(&self) -> Conclusion {
        let is_unconfirmed = self.suspect.is_some() && self.catch().is_none();
        let found = match self.design.aim.is_for_all {
            true => self.overall(),
            false if is_unconfirmed => Conclusion::open("unfinished"),
            false => {
                self.weigh(self.failure().map(|_| 0), self.proof, self.needed(0..self.design.target.len()))
            }
        };
        // These speak of the whole target. A failure, or a cover that cannot be met, needs only one part.
        let is_of_whole = matches!(
            (self.design.aim.is_for_all, found.verdict),
            (true, Verdict::Covered) | (false, Verdict::Uncoverable) | (_, Verdict::Proved)
        );
        let is_partial = is_of_whole && !self.design.aim.unmodelled.is_empty();
        self.ended.clone().unwrap_or(if is_partial { Conclusion::open("not-modelled") } else { found })
    }

    /// The verdict of its own on the assertion or cover at this place in the target. Where the hunt has one verdict
    /// for all, it tells only what came of the proof.
    pub fn conclusion_of(&self, place: usize) -> Conclusion {
        let own = self.weigh(
            self.cases.get(place).and_then(|case| case.catch),
            self.proof_of(place),
            place..place + 1,
        );
        let is_idle = own.reason == "unfinished" && self.ended.is_some();
        if is_idle { Conclusion::open("nothing-left-to-try") } else { own }
    }

    /// Of these places in the target, those that must be checked for the hunt as a whole to pass.
    fn needed(&self, places: Range<usize>) -> Range<usize> {
        if self.design.aim.vacuity == Vacuity::Counted { 0..0 } else { places }
    }

    /// The worst news among the cases.
    fn overall(&self) -> Conclusion {
        let all = self.cases.iter().enumerate().map(|(place, case)| {
            let conclusion = self.weigh(case.catch, case.proof, self.needed(place..place + 1));
            let gravity = match conclusion.verdict {
                Verdict::FailureConfirmed => 0,
                Verdict::Uncoverable => 1,
                Verdict::Inconclusive if case.catch.is_some() => 2,
                Verdict::Inconclusive if !self.is_final(case.proof) => 3,
                Verdict::Inconclusive if conclusion.reason == "vacuous" => 4,
                Verdict::Inconclusive => 5,
                Verdict::Proved | Verdict::Covered => 6,
            };
            (gravity, conclusion)
        });
        all.min_by_key(|it| it.0).map_or(Conclusion::open("unfinished"), |it| it.1)
    }

    /// `places` are those in the target that must have been checked.
    fn weigh(&self, catch: Option<usize>, proof: Option<Proof>, places: Range<usize>) -> Conclusion {
        let verdict = if self.design.aim.is_for_covers { Verdict::Uncoverable } else { Verdict::Proved };
        let is_strict = !self.design.aim.vacuity.is_noted();
        let lacks =
            |antecedent| is_strict && places.clone().any(|place| self.antecedent(place) == antecedent);
        Conclusion::open(match (proof, self.endurance.as_ref().map(|it| &it.runs)) {
            _ if let Some(catch) = catch => return self.reached(self.catches[catch].failure.is_on_the_way),
            (Some(Proof::Exhaustion { .. }), _) => "vacuous",
            (Some(Proof::Dormant { .. }), _) if !places.is_empty() => "vacuous",
            _ if self.is_final(proof) && self.is_from_snapshot() => "unreachable-from-snapshot",
            (_, runs) if !self.is_final(proof) || is_strict && runs.is_none() => match self.stop {
                Some(Stop::Budget) => "budget-spent",
                Some(Stop::User) => "interrupted",
                None => "unfinished",
            },
            (_, Some(Runs::End { .. })) => "vacuous",
            _ if lacks(Antecedent::Never) => "vacuous",
            (_, Some(Runs::Stuck { .. })) => "runs-may-end",
            _ if lacks(Antecedent::NotSeen) => "antecedent-not-seen",
            _ => return Conclusion { verdict, reason: "certificate-checked".into() },
        })
    }

    /// Of a target that a confirmed trace reaches, or on the way to which an assertion fails.
    pub(crate) fn reached(&self, is_on_the_way: bool) -> Conclusion {
        let is_covered = self.design.aim.is_for_covers && !is_on_the_way;
        let verdict = if is_covered { Verdict::Covered } else { Verdict::FailureConfirmed };
        match self.is_from_snapshot() {
            true => Conclusion::open("reached-from-snapshot"),
            false => Conclusion { verdict, reason: "trace-replayed".into() },
        }
    }

    /// The cycles from reset in which a backend claims that the target cannot fail.
    pub fn exhaustive_depth(&self) -> u32 {
        let depths = self.depths(|_| true);
        let unproved =
            |&(place, _): &(usize, u32)| self.cases.get(place).is_none_or(|case| case.proof.is_none());
        let least = depths.iter().copied().enumerate().filter(unproved).map(|(_, depth)| depth).min();
        least.or(depths.into_iter().min()).unwrap_or(0)
    }

    /// The same for each case, or for the one target, by the jobs that count.
    pub fn depths(&self, counts: impl Fn(&TaskState) -> bool) -> Vec<u32> {
        let mut depths = vec![0; self.cases.len().max(1)];
        for (id, job) in self.direct_jobs().filter(|(_, job)| counts(job)) {
            for &case in self.job(id).target.as_deref().unwrap_or(&[0]) {
                depths[case] = job.depth.max(depths[case]);
            }
        }
        depths
    }

    /// The exhaustive searches for the target from reset, but those that are shown to be wrong.
    pub(crate) fn direct_jobs(&self) -> impl Iterator<Item = (TaskId, &TaskState)> {
        (0..).map(TaskId).zip(&self.tasks).filter(|(_, task)| {
            let Some(job) = task.task.job().filter(|job| job.is_whole()) else { return false };
            let is_beyond = |catch: Option<usize>| {
                catch.and_then(|at| self.catches.get(at)).is_some_and(|it| task.depth >= it.failure.cycles)
            };
            let is_wrong = match &job.target {
                Some(cases) => cases.iter().any(|&case| is_beyond(self.cases[case].catch)),
                None => is_beyond(Some(0)),
            };
            self.plugin_of(&task.task).calling == Calling::Exhaustive
                && task.job_end().is_none_or(|end| end.rejected.is_empty())
                && !is_wrong
        })
    }

    pub fn status(&self, waypoint: &Waypoint) -> Status {
        let ends = || waypoint.jobs.iter().filter_map(|&id| Some((self.job(id), self[id].job_end()?)));
        let unconditional = waypoint.candidate().after.is_empty() && waypoint.candidate().within.is_none();
        if self.is_from_snapshot() && (waypoint.sighting.is_some() || ends().next().is_some()) {
            Status::Inconclusive
        } else if waypoint.sighting.is_some() {
            Status::ConfirmedUnderAssumptions
        } else if ends().any(|(_, end)| end.outcome == Outcome::Reached) {
            Status::Checked
        } else if unconditional && ends().any(|(job, end)| job.is_unrestricted() && end.proof.is_some()) {
            Status::Refuted
        } else if ends().next().is_some() {
            Status::Inconclusive
        } else {
            Status::Proposed
        }
    }
}
