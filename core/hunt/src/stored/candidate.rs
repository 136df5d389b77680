//! Candidates as they were proposed, and the gate's rulings on them.

use std::fmt;

use cairn_exchange::Candidate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, LlmReply, Turn, WaypointId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// The proposer's turn, or `None` for the hints of a person or of their agent.
    pub turn: Option<Turn>,
    /// What the plugin was told of the hunt.
    pub context: Option<Blob>,
    /// The plugin's own words.
    pub reply: Option<Blob>,
    pub offers: Vec<Offer>,
    pub fault: Option<String>,
    /// The LLM's reply, if an LLM wrote the candidates.
    #[serde(default, rename = "counsel", skip_serializing_if = "Option::is_none")]
    pub llm_reply: Option<Box<LlmReply>>,
    /// The candidates are taken from the hunt of `--like`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_inherited: bool,
}

/// A candidate as it was proposed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    pub candidate: Candidate,
    /// Why the JSON is no candidate. `candidate` then has what could be read of it.
    pub flaw: Option<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Ruling {
    Passed(Passed),
    Refused(Refusal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Passed {
    pub after: Vec<WaypointId>,
    /// The waypoint as an SVA `cover property`.
    pub cover: String,
    /// The clock edge whose registers the waypoint reads or whose cycles it counts, if there is just one.
    #[serde(default)]
    pub clock: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Refusal {
    pub objection: Objection,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Objection {
    Malformed,
    Unresolved,
    IllTyped,
    Clock,
    Constant,
    Duplicate,
    DisguisedAssumption,
}

/// A refusal displays as one line. The alternate form adds the lines that point into the candidate's text.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.objection.serialize(&mut *f)?;
        let lines = if f.alternate() { usize::MAX } else { 1 };
        write!(f, ": {}", self.reason.lines().take(lines).collect::<Vec<_>>().join("\n"))
    }
}
