use serde::{Deserialize, Serialize};

use crate::{Briefing, Candidate, Finding, Outcome, Rare, Status};

/// What a proposer is told of the hunt, besides the design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub occasion: Occasion,
    /// The assertions whose failure is the target.
    pub target: Vec<String>,
    /// The waypoints that lead to the state in question, in order. Candidates that lead on from it
    /// come `after` the last of them.
    pub path: Vec<String>,
    /// Every candidate so far, from any proposer.
    pub waypoints: Vec<Waypoint>,
    /// The question to ask, for a proposer that uses an LLM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub briefing: Option<Briefing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Occasion {
    /// The hunt wants candidates that lead on from reset, besides those that it has.
    Start,
    /// A search from the state in question missed its goal.
    Miss(Miss),
    /// The trace fails. Waypoints that lie on it help to explain it.
    Failure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// The waypoint's id, or `None` for the target.
    pub goal: Option<String>,
    pub outcome: Outcome,
    /// The cycles from the search's start in which the backend found no way to the goal.
    pub depth: u32,
    /// How near the search came, and what blocked it.
    pub findings: Vec<Finding>,
    /// The conditions that no random run from the search's start has met.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rare: Vec<Rare>,
    /// The events that hold the outcome and the findings, to cite as evidence.
    pub events: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub candidate: Candidate,
    pub status: Status,
    /// The gate's reason, if it rejected the candidate.
    pub rejection: Option<String>,
    /// The outcomes of the jobs that aimed at the waypoint.
    pub outcomes: Vec<Outcome>,
}
