//! Why a proof does not close. It is advice, and sets no verdict or status.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::WaypointId;

/// One step of induction, from any state after reset in which no open property fails and all these helpers hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InductionCheck {
    /// The open properties, by their places among the hunt's.
    pub properties: Vec<usize>,
    /// The helpers that were proved, and those that were neither proved nor false.
    pub proved: Vec<WaypointId>,
    pub open: Vec<WaypointId>,
    /// The steps that break an open helper or the target.
    pub failures: Vec<FailedStep>,
}

/// A counterexample to induction. Its first state may well be unreachable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedStep {
    /// The helper that the step breaks. `None` is the target.
    pub helper: Option<WaypointId>,
    /// The assertion that fails, if it is the target.
    pub assertion: Option<String>,
    /// The registers, words of memories and inputs that decide that.
    pub signals: Vec<StepValue>,
}

/// A signal's value in the two cycles, as in SystemVerilog. It has none in a cycle in which it does not matter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepValue {
    pub signal: String,
    pub before: Option<String>,
    pub after: Option<String>,
}
