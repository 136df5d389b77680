//! The verdict that a hunt ends with, the reason for it, and why a hunt was stopped.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    FailureConfirmed,
    Proved,
    Inconclusive,
    Covered,
    Uncoverable,
    BoundedPass,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a hunt has its verdict. `docs/reference/commands.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    TraceReplayed,
    CertificateChecked,
    BudgetSpent,
    Interrupted,
    Unfinished,
    NothingLeftToTry,
    Revised,
    Vacuous,
    RunsMayEnd,
    AntecedentNotSeen,
    NotModelled,
    ReachedFromSnapshot,
    UnreachableFromSnapshot,
    DepthChecked,
    NotWithinDepth,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conclusion {
    pub verdict: Verdict,
    pub reason: Reason,
}

impl Conclusion {
    pub fn inconclusive(reason: Reason) -> Conclusion {
        Conclusion { verdict: Verdict::Inconclusive, reason }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Budget,
    User,
}
