use std::fmt;

use serde::{Deserialize, Serialize};

/// How a job ended. It says nothing beyond the job's scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Reached,
    UnreachedWithinBound,
    Unreachable,
    /// No run outlives reset.
    Vacuous,
    Timeout,
    OutOfResources,
    Cancelled,
    Unknown,
    Error,
}

/// What is known of a waypoint. No status says that it is necessary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Not run yet, or rejected by the gate.
    Proposed,
    /// Reached, and the kernel replayed the trace from reset.
    Checked,
    /// The waypoint lies on a validated trace to the failure.
    ConfirmedUnderAssumptions,
    /// A checked certificate shows that no run from reset reaches the waypoint.
    Refuted,
    Inconclusive,
}

/// How a waypoint came to lie on a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A job aimed at the waypoint, and the next job started from it.
    Guided,
    /// The waypoint was recognised on the trace afterwards.
    Observed,
}

macro_rules! display_as_in_json {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_in_json!(Outcome, Status, Role);
