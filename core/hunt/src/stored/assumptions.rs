//! The stored results of checks on the assumptions: whether they over-constrain the design, or end every run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, StartId, WaypointId};

/// A reason to ask whether the assumptions are too tight. The answer is advice, and sets no verdict or status.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum OverconstraintCheck {
    /// No run from this start has so many cycles.
    Runs { start: StartId, cycles: u32 },
    /// The target, or this property of it, is never enabled, or is a cover that is never met.
    Target {
        #[serde(rename = "case")]
        property: Option<usize>,
    },
    /// The waypoint was not reached from this start.
    Waypoint { waypoint: WaypointId, start: StartId },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    /// The assumptions that together end the runs, or keep them from the goal.
    pub assumptions: Vec<String>,
    /// Each of the assumptions was shown to be needed for the conflict.
    pub is_minimal: bool,
    /// The cycle from reset in which the last run dies, or the first in which the goal is blocked. `None` if no short
    /// run gets there even without the assumptions, which are then those that a proof by induction needs.
    pub cycle: Option<u32>,
    /// The goal was shown to be blocked only before this cycle.
    pub until: Option<u32>,
}

impl OverconstraintCheck {
    pub fn start(self) -> StartId {
        match self {
            OverconstraintCheck::Runs { start, .. } | OverconstraintCheck::Waypoint { start, .. } => start,
            OverconstraintCheck::Target { .. } => StartId::RESET,
        }
    }
}

/// What is known of whether runs go on. The kernel has checked any evidence that they do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeadEndCheck {
    pub runs: Runs,
    /// The free clocks that keep running. The others are held still by the assumptions.
    pub clocks: Vec<String>,
    /// The legal run that `runs` speaks of.
    pub witness: Option<Blob>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Runs {
    /// The model has no assumption.
    Unconstrained,
    /// After `cycles` cycles of the run, every state that the assumptions depend on is as it was after `from`.
    Loop { from: u32, cycles: u32 },
    /// By k-induction, one of these ways to choose the inputs meets the assumptions after every legal cycle.
    Satisfiable { ways: Vec<Vec<InputChoice>>, k: u32 },
    /// No loop or induction was found, but the run lived for as long as it was searched for.
    Long { cycles: u32 },
    /// No run that was found has more cycles, and nothing shows that none can.
    Stuck { cycles: u32 },
    /// Every run ends: within `cycles`, or else some day. This withholds a verdict, and is the runner's word.
    End { cycles: Option<u32>, conflict: Option<Conflict> },
}

/// A value for one of the model's inputs, by its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum InputChoice {
    /// A constant, in hexadecimal.
    Constant { input: usize, value: String },
    /// The value of the node at this place in the stored model.
    Copy { input: usize, node: usize },
}

impl Runs {
    /// Whether runs go on, so that a proof may stand.
    pub fn go_on(&self) -> bool {
        !matches!(self, Runs::Stuck { .. } | Runs::End { .. })
    }
}
