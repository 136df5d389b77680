//! The patches that `cairn fix` has tried. None is ever applied, and none bears on the verdict.

use std::fmt;

use cairn_exchange::SourceLine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, LlmAllowance, LlmReply};

/// A patch for a counterexample, with what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Patch {
    pub counterexample: usize,
    /// A unified diff against the recorded sources. It is empty if an LLM's reply makes none.
    pub diff: Blob,
    /// The lines that it changes, and the line before each that it inserts.
    pub lines: Vec<SourceLine>,
    pub origin: PatchOrigin,
    pub status: PatchStatus,
    /// The tests that came to an end, in order. They stop at the first that fails.
    pub tests: Vec<PatchTest>,
    /// Orders the patches of one status, the least first.
    pub cost: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum PatchOrigin {
    /// One template for each edit.
    Templates { names: Vec<String> },
    /// An LLM, with the number of the event that has its reply, and its own words.
    Model { event: u32, rationale: String },
}

/// The statuses, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PatchStatus {
    /// Every test holds, and the fresh hunt has proved the assertions.
    Proved,
    /// Every test holds. That is no proof.
    Survives,
    /// The time was up before the last test.
    Inconclusive,
    /// Simulation speaks against it, or the design does less with it. No checked trace shows that it is wrong.
    Dropped,
    /// The old trace does not pass, or a fresh hunt has found a failure.
    Refuted,
    /// It changes what a patch may not, or gives no design.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PatchTest {
    pub test: TestedFor,
    pub holds: bool,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TestedFor {
    Gate,
    OldTrace,
    NearbyRuns,
    Activity,
    FreshHunt,
}

/// One question to an LLM for patches, and its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PatchRequest {
    pub counterexample: usize,
    pub allowance: LlmAllowance,
    /// What the plugin was told, what it answered, and its calls to the server.
    pub context: Blob,
    pub reply: Option<Blob>,
    pub calls: Option<Blob>,
    pub llm_reply: LlmReply,
}

/// The end of one search for patches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PatchSearch {
    pub counterexample: usize,
    /// The modules that a patch could change.
    pub modules: Vec<String>,
    /// How many candidates were simulated.
    pub candidates: usize,
    pub millis: u64,
    /// The hash of the source code that cairn was built from.
    pub build: String,
}

impl PatchStatus {
    pub fn survives(self) -> bool {
        self <= PatchStatus::Survives
    }
}

impl fmt::Display for PatchStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
