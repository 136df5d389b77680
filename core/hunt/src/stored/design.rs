//! One revision of the problem: the design, its target, and any trace that the search starts from.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, Change};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Elaboration {
    /// The folder that the sources' paths start from, relative to the ledger's folder.
    pub folder: String,
    pub sources: Vec<SourceRecord>,
    /// The front end's settings.
    pub recipe: serde_json::Value,
    pub yosys: Option<String>,
    /// The engineer's own assumptions. The model has them after those of the sources.
    pub assumed: Vec<String>,
    /// What has been changed since the hunt started, in order.
    pub changes: Vec<Change>,
    /// The model as BTOR2.
    pub revision: Blob,
    pub symbols: Blob,
    /// The assertions whose failure is hunted, or the covers.
    pub target: Vec<String>,
    #[serde(default, rename = "aim")]
    pub selection: TargetSelection,
    #[serde(default)]
    pub recording: Option<Recording>,
    pub reset_cycles: u32,
    /// The design has a reset that nobody declared, and that may come again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_inferred_reset: bool,
    pub warnings: Vec<String>,
    /// The parts of the problem that differ from those in the hunt of `--like`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlike: Vec<String>,
    /// The hunt of `--like` had the same original revision.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unchanged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceRecord {
    pub path: String,
    pub bytes: Blob,
    /// The file was not on disk. It stands for another source, under the name that the RTL gives that source.
    pub is_copy: bool,
}

/// What a hunt is for, beyond the names in its target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TargetSelection {
    /// The target is made of covers, and not of assertions.
    pub is_for_covers: bool,
    /// Each name of the target gets a verdict of its own.
    pub is_for_all: bool,
    /// The assertions or covers that the engineer left out of the target.
    pub waived: Vec<String>,
    /// The checks that would be in the target if the model had them. They rule out a verdict on the whole target.
    pub unmodelled: Vec<String>,
    /// Assumptions of the sources that the engineer left out.
    pub skipped: Vec<String>,
    /// The assertions that must hold on the trace to each cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_the_way: Vec<String>,
    #[serde(skip_serializing_if = "Vacuity::is_noted")]
    pub vacuity: Vacuity,
    /// The properties that the engineer typed. The model has them after the checks of the sources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub typed: Vec<String>,
    /// The question is only about so many cycles from reset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

impl TargetSelection {
    /// The properties of a target with so many names, each as its places in the target. A property is what gets one
    /// verdict: a single name with `--all`, and otherwise the whole target.
    pub fn properties(&self, names: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let size = if self.is_for_all { 1 } else { names.max(1) };
        (0..names).step_by(size).map(move |first| first..first + size)
    }

    /// The stored form of a reference to properties. Events leave it out where the whole target is property 0.
    pub fn stored<T>(&self, properties: T) -> Option<T> {
        self.is_for_all.then_some(properties)
    }
}

/// What a proof needs, besides its certificate and a run that outlives reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Vacuity {
    /// A proof needs nothing more, unless the whole target is shown to be vacuous. This is the default.
    #[default]
    Noted,
    /// Runs must go on, and each assertion must be seen to be checked.
    Refused,
    /// Each assertion's verdict follows `refused`, but the hunt passes without those never checked, as in SymbiYosys.
    Counted,
}

impl Vacuity {
    pub fn is_noted(&self) -> bool {
        *self == Vacuity::Noted
    }
}

/// The file of `--from` or `--like`, and how to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recording {
    pub file: SourceRecord,
    /// The `initial.csv` beside a stimulus.
    pub initial: Option<SourceRecord>,
    pub at: Option<String>,
    pub scope: Option<String>,
    pub usage: Usage,
    /// How a snapshot was read.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    /// The trace's inputs are replayed from reset.
    Run,
    /// The model starts in the trace's state, which is not known to be reachable.
    Snapshot,
    /// The trace's state is a hint.
    Towards,
    /// The trace is an earlier hunt's failure, on sources that have since changed. No search goes on from it.
    Like,
}

impl Usage {
    pub fn is_replayed(self) -> bool {
        matches!(self, Usage::Run | Usage::Like)
    }
}

impl Recording {
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        [&self.file].into_iter().chain(&self.initial).map(|file| &file.bytes)
    }
}
