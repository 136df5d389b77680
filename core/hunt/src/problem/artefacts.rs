//! The artefacts that a report shows, and that only the ledger's blobs hold.

use std::collections::BTreeMap;

use cairn_kernel::Failure;
use cairn_model::blast::Start;
use cairn_model::{Model, NodeId, PackedTrace};

use crate::stored::{Proof, TaskId};

#[derive(Default)]
pub struct Artefacts {
    pub certificates: Vec<(TaskId, Obligation)>,
    /// The counterexamples that avoid a waypoint.
    pub detours: Vec<(TaskId, Failure)>,
    /// The runs that break a helper.
    pub breaches: Vec<(TaskId, PackedTrace)>,
    pub deciding: Vec<DecidingJob>,
    /// Every source with its path, as it was on disk.
    pub sources: Vec<(String, Vec<u8>)>,
    /// The sources that the symbols have lines of, as text.
    pub texts: Vec<(String, String)>,
    /// The diff of each patch that has been tried.
    pub patches: Vec<Vec<u8>>,
}

/// A job that a verdict rests on.
pub struct DecidingJob {
    pub task: TaskId,
    /// The job's model as BTOR2.
    pub model: String,
    /// The job's witness, and whether that reaches its goal. A job with none has a certificate.
    pub witness: Option<(String, bool)>,
}

/// What a certificate must show: that some bits are 1 in every cycle of every legal run.
pub struct Obligation {
    /// The cone of influence, whose constraints include what is held and the invariants that the proof leans on.
    pub model: Model,
    /// The node of the design that each input and register of the model stands for.
    pub originals: BTreeMap<NodeId, NodeId>,
    pub start: Start,
    /// The bits: that the goal is missed, and the helpers.
    pub claims: Vec<NodeId>,
    pub proof: Proof,
}
