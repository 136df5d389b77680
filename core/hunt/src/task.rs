//! What a plugin is asked to do. These types are part of the ledger's format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Blob, Question, StartId, WaypointId};

crate::id!(TaskId);

/// One instance of one plugin, run in turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    /// Its place among the hunt's plugins.
    pub plugin: usize,
    pub lane: Lane,
    /// How far down the guided lane's agenda it stood.
    pub cost: u32,
    pub limits: Limits,
    pub work: Work,
}

/// The lanes share the hunt's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lane {
    /// Plain search for the target from reset.
    Direct,
    /// Waypoints: proposing, reaching, and going on from them.
    Guided,
    /// Search for the target with no plan.
    Explore,
    /// Plain search for one case of the target at a time.
    Alone,
    /// Proofs of the target, of helpers, and of what searches keep missing.
    Prove,
    /// Questions about a failure or a proof, once the search is over.
    Inquire,
    /// Waiting for a language model, which takes no worker.
    Model,
}

/// In milliseconds of the task's own turns. `None` leaves it to the hunt's budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    /// Since it last advanced.
    pub patience_ms: Option<u64>,
    pub total_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[expect(clippy::large_enum_variant, reason = "most work is a job")]
pub enum Work {
    Job(Job),
    Analysis { job: TaskId, effort: u32 },
    Proposal { about: About },
    Explanation { catch: usize },
}

/// A search. All but `seed`, `covered`, `watch`, `guesses` and `shortens` is the scope of its outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    /// The model, which includes the assumptions.
    pub revision: Blob,
    pub start: StartId,
    /// It starts this many cycles before that state.
    pub back_off: u32,
    /// `None` is the target.
    pub goal: Option<WaypointId>,
    /// The cases that it aims at, by their places in the hunt's target. `None` if the hunt has one verdict, or
    /// the job has a question.
    #[serde(default)]
    pub target: Option<Vec<usize>>,
    pub holding: Vec<String>,
    /// The most cycles from where it starts.
    pub bound: Option<u32>,
    pub seed: u32,
    /// The depth that its backend claimed for the same scope in an earlier job.
    pub covered: u32,
    /// Waypoints that the backend may take as signs of progress.
    pub watch: Vec<WaypointId>,
    /// The job whose failing trace it is given, to find a shorter one.
    pub shortens: Option<TaskId>,
    /// What it asks in place of whether the target fails.
    #[serde(default)]
    pub question: Option<Question>,
    /// Refuted waypoints. Its proof may take for granted that no run gets to one.
    #[serde(default)]
    pub invariants: Vec<WaypointId>,
    /// Helpers that are not proved. A proof that uses one must show it too.
    #[serde(default)]
    pub guesses: Vec<WaypointId>,
    /// No inferred reset comes again after its start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_quiet: bool,
}

impl Job {
    /// It ranges over every run from reset, so a proof of it is a fact about the model.
    pub fn is_unrestricted(&self) -> bool {
        let avoids = matches!(self.question, Some(Question::Without { .. }));
        self.start == StartId::RESET && self.holding.is_empty() && !avoids && !self.is_quiet
    }

    /// Its goal is that the target fails.
    pub fn is_for_target(&self) -> bool {
        self.goal.is_none() && self.question.is_none()
    }

    /// It is the problem itself.
    pub fn is_whole(&self) -> bool {
        self.is_for_target() && self.is_unrestricted()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum About {
    Start,
    Miss { job: TaskId },
    Failure,
}

impl Task {
    pub fn job(&self) -> Option<&Job> {
        if let Work::Job(job) = &self.work { Some(job) } else { None }
    }

    /// The job that it follows up.
    pub fn follows(&self) -> Option<TaskId> {
        match self.work {
            Work::Analysis { job, .. } | Work::Proposal { about: About::Miss { job } } => Some(job),
            _ => None,
        }
    }

    /// It shortens or explains a failure, and so runs after the search has stopped.
    pub fn is_closing(&self) -> bool {
        matches!(self.work, Work::Proposal { about: About::Failure } | Work::Explanation { .. })
            || self.job().is_some_and(|job| job.shortens.is_some())
            || self.lane == Lane::Inquire
    }
}
