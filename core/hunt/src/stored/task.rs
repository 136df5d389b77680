//! What a plugin is asked to do, and the turns in which it runs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Blob, StartId, TaskId, WaypointId};

/// One instance of one plugin, run in turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredTask {
    /// The plugin's place among those of the hunt.
    pub plugin: usize,
    pub work: TaskWork<StoredJob>,
    #[serde(flatten)]
    pub notes: SchedulerNotes,
}

/// Why the scheduler started a task, in fields of its own choosing. No verdict, status or check depends on them.
pub type SchedulerNotes = Map<String, Value>;

/// The kinds of task. `J` is the form of a job: the stored one, or the one that the program works with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TaskWork<J> {
    Job(J),
    Analysis {
        job: TaskId,
        effort: u32,
    },
    Proposal {
        about: About,
    },
    Explanation {
        #[serde(rename = "catch")]
        counterexample: usize,
    },
}

impl<J> TaskWork<J> {
    /// Converts the job, if the work is one.
    pub fn convert<K, E>(self, convert: impl FnOnce(J) -> Result<K, E>) -> Result<TaskWork<K>, E> {
        Ok(match self {
            TaskWork::Job(job) => TaskWork::Job(convert(job)?),
            TaskWork::Analysis { job, effort } => TaskWork::Analysis { job, effort },
            TaskWork::Proposal { about } => TaskWork::Proposal { about },
            TaskWork::Explanation { counterexample } => TaskWork::Explanation { counterexample },
        })
    }
}

/// A search. All but `seed`, `covered`, `watch`, `guesses` and `shortens` is the scope of its outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredJob {
    /// The model, which includes the assumptions.
    pub revision: Blob,
    pub start: StartId,
    /// The job begins this many cycles before its start.
    pub back_off: u32,
    /// The waypoint that the job aims at. `None` if it aims at the target or has a question.
    pub goal: Option<WaypointId>,
    /// The properties that the job aims at, by their places in the hunt's target. `None` if the hunt has one verdict,
    /// or the job has a question.
    #[serde(default)]
    pub target: Option<Vec<usize>>,
    pub holding: Vec<String>,
    /// The most cycles from where the job begins.
    pub bound: Option<u32>,
    pub seed: u32,
    /// The depth that the backend claimed for the same scope in an earlier job.
    pub covered: u32,
    /// Waypoints that the backend may take as signs of progress.
    pub watch: Vec<WaypointId>,
    /// The job whose failing trace this job is given, to find a shorter one.
    pub shortens: Option<TaskId>,
    /// What the job asks in place of whether the target fails.
    #[serde(default)]
    pub question: Option<Question>,
    /// Refuted waypoints. The job's proof may take for granted that no run gets to one.
    #[serde(default)]
    pub invariants: Vec<WaypointId>,
    /// Helpers that are not proved. A proof that uses one must show it too.
    #[serde(default)]
    pub guesses: Vec<WaypointId>,
    /// No inferred reset comes again after the job's start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_quiet: bool,
}

/// A question that a job can answer. Each is about all runs from reset, and a trace says yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Question {
    /// Does some run have the minimum run length that a proof needs?
    #[serde(rename = "lifetime")]
    MinRunLength,
    /// Does the antecedent of the assertion at this place in the target occur?
    Antecedent { place: usize },
    /// Can the assertion at this place in the model's bads fail on a run that never meets the waypoint?
    Without { assertion: usize, waypoint: WaypointId },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum About {
    Start,
    Miss { job: TaskId },
    Failure,
}

/// A stretch of time in which a task ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    pub task: TaskId,
    /// The steps that the task completed in this turn.
    pub steps: u32,
    pub millis: u64,
    /// The task claims to have got further than before.
    pub advanced: bool,
    /// The cycles from the job's start in which an exhaustive backend claims that no run reaches the goal.
    pub depth: u32,
    /// The length of the longest run that the backend claims to have.
    pub reach: u32,
    /// Why the task takes no more steps, unless the plugin ended by itself or has another turn.
    pub halt: Option<Halt>,
    /// The calls in which the plugin reached outside its sandbox, with their results, as JSON Lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<Blob>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Halt {
    /// The task's time was up, and the plugin was asked what it had.
    Time,
    /// The task had long got no further, and the plugin was asked what it had.
    Stuck,
    /// A step took too long, and nothing more was taken from the plugin.
    Overran,
    /// The hunt had no more use or no more time for the task, and nothing more was taken from the plugin.
    Cancelled,
    /// The job's worker was lost.
    Lost,
}
