//! What a hunt and each of its runs start with.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, Hash, LlmAllowance, Note};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    pub run: Run,
    /// A 64-bit number in decimal.
    pub seed: String,
    pub baseline: bool,
    pub plugins: Vec<PluginRecord>,
    /// The public keys that may decide on a change to the problem.
    pub approvers: Vec<String>,
    #[serde(default)]
    pub left_out: Vec<LeftOut>,
    #[serde(default)]
    pub notes: Vec<Note>,
}

/// A file in the user's plugin folder that takes no part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub file: String,
    /// The file's SHA-256, if it could be read. The ledger does not hold its bytes.
    pub hash: Option<Hash>,
    pub reason: String,
}

/// One stretch of a hunt, from its start or from `resume`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The version of cairn.
    pub cairn: String,
    /// A hash of the source code that cairn was built from.
    pub build: String,
    /// The git commit that cairn was built from, with a `+` after it if the sources had been changed.
    pub commit: Option<String>,
    /// The version of the Rust compiler that built cairn.
    pub compiler: Option<String>,
    pub solver: String,
    pub budget_ms: u64,
    /// How many turns may run at once.
    pub jobs: usize,
    /// The megabytes that the run's tasks may hold together on the hunt's machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_mb: Option<u64>,
    /// The name of the program that starts workers for the run's jobs. `None` if they run on the hunt's machine.
    #[serde(default)]
    pub launcher: Option<String>,
    /// The wall time for asking which waypoints a failure needs. `None` is a small part of the hunt's.
    #[serde(default)]
    pub necessity_ms: Option<u64>,
    /// The LLM that the run may ask, if there is one.
    #[serde(default, rename = "consultation")]
    pub llm: Option<LlmAllowance>,
    /// The backends that join a resumed hunt. Their places come after those of its other plugins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added_plugins: Vec<PluginRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PluginRecord {
    pub name: String,
    pub version: String,
    #[serde(rename = "calling")]
    pub kind: PluginKind,
    pub component: Blob,
    pub settings: BTreeMap<String, String>,
    pub grants: Vec<String>,
}

/// What a plugin does. The first five are the strategies of backends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PluginKind {
    Climbing,
    Exhaustive,
    Exploring,
    Proving,
    Shortening,
    Analyser,
    Proposer,
    /// A proposer that asks an LLM.
    Adviser,
    /// An analyser that tells why a value on a trace is what it is.
    Explainer,
}

impl PluginKind {
    pub fn is_backend(self) -> bool {
        self < PluginKind::Analyser
    }
}
