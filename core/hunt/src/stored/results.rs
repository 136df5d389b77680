//! What the kernel has checked. Outside this crate, a trace, a proof or a failure can be made only from the kernel's
//! own types, or read from a ledger.

use cairn_exchange::{Outcome, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, Conflict, Hash, TaskId, Turn, WaypointId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JobEnd {
    pub turn: Turn,
    pub outcome: Outcome,
    /// The checked certificate. Without one, a negative outcome is merely claimed.
    pub proof: Option<Proof>,
    /// The proof's helpers: BTOR2 with the inputs and states of the job's problem, whose constraints they are. If its
    /// first line is `; states` and some numbers, it has only the states at those places.
    #[serde(default)]
    pub helpers: Option<Blob>,
    /// The job's guesses that are among the proof's helpers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proved_guesses: Vec<WaypointId>,
    /// The job's properties that the same induction shows never to be enabled after reset.
    #[serde(default, rename = "dormant")]
    pub never_enabled: Vec<usize>,
    /// The places in the hunt's target of the assertions whose antecedents occur on none of the job's traces. `None` if
    /// the kernel did not look.
    #[serde(default)]
    pub unseen: Option<Vec<usize>>,
    /// The backend gave a certificate, and the kernel had no time to check it.
    pub unchecked: bool,
    pub traces: Vec<Validation>,
    /// What the backend said and the kernel did not accept.
    pub rejected: Vec<Rejected>,
    /// The most cycles that a trace might have, if the search came to that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<u32>,
    pub fault: Option<String>,
}

/// A trace that the kernel has replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Validation {
    /// The backend's witness, which begins where the job does.
    pub witness: Blob,
    /// The trace's length from reset.
    pub cycles: u32,
    pub reaches_goal: bool,
    /// The target fails in the trace's last cycle.
    pub fails: bool,
    /// The place in the target of the property that fails, if each name there has a verdict of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<usize>,
    /// A later job may start after this many of the trace's cycles.
    pub onward: u32,
    /// A hash of the state after `onward` cycles.
    pub state: Hash,
}

/// A certificate that the kernel has checked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Proof {
    #[non_exhaustive]
    Induction {
        k: u32,
        /// How many helpers the induction shows beside the goal.
        #[serde(default)]
        helpers: usize,
    },
    /// No legal run has this many cycles.
    #[non_exhaustive]
    Exhaustion { cycles: u32 },
    /// The induction holds, and a second one shows that no assertion of the target is enabled after reset.
    #[non_exhaustive]
    #[serde(rename = "dormant")]
    NeverEnabled { k: u32 },
}

impl Proof {
    /// Whether the target never fails only because it is never put to the test.
    pub fn is_vacuous(&self) -> bool {
        !matches!(self, Proof::Induction { .. })
    }
}

/// What the kernel made of a claim that nothing fails within the depth that was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum DepthCheck {
    /// No run reaches the goal in its first `cycles` cycles.
    #[non_exhaustive]
    Holds {
        cycles: u32,
        /// A legal run of that length.
        run: Blob,
        /// The places in the target of the assertions that no such run puts to the test. It is advice.
        untested: Vec<usize>,
    },
    /// No legal run is as long as the depth. This withholds a verdict, and is the runner's word.
    Vacuous { conflict: Option<Conflict> },
    /// The kernel has not accepted the claim.
    Rejected { reason: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rejected {
    pub reason: String,
    /// The rejected witness. `None` for a certificate, which the reason names.
    pub witness: Option<Blob>,
}

/// A trace that the kernel has replayed whole, on whose last cycle the target first fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Confirmation {
    /// The job that found the trace. `None` if the imported trace fails by itself.
    pub job: Option<TaskId>,
    pub witness: Blob,
    pub cycles: u32,
    /// The assertion's place in the model's bads.
    pub assertion: usize,
    /// The failed property's place in the target, if each name there has a verdict of its own.
    #[serde(default)]
    pub target: Option<usize>,
    /// The target is a cover, and this assertion fails on the way to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_on_the_way: bool,
}

/// A waypoint on the failing trace.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WaypointHit {
    pub waypoint: WaypointId,
    pub cycle: u32,
    pub role: Role,
    /// The predicate also holds before the waypoints that this one comes after, where it does not count as a hit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds_earlier: bool,
}

/// An imported trace, replayed on the current revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ImportedTrace {
    /// The properties that the trace was replayed for, as in a job. The trace ends early where one of them fails.
    pub target: Option<Vec<usize>>,
    pub notes: Vec<String>,
    /// The first signal and cycle in which the replay differs from the file.
    pub disagreement: Option<String>,
    pub trace: Option<Validation>,
    /// Why there is no trace.
    pub fault: Option<String>,
}

impl Confirmation {
    pub fn is_long(&self) -> bool {
        self.cycles as usize > cairn_model::LONG
    }
}

impl Validation {
    pub fn is_long(&self) -> bool {
        self.cycles as usize > cairn_model::LONG
    }
}
