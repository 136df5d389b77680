//! What a report shows that only the ledger's blobs hold.

use cairn_hunt::TaskId;
use cairn_kernel::Failure;

use crate::Obligation;

pub struct Exhibits {
    pub certificates: Vec<(TaskId, Obligation)>,
    /// The failing traces that avoid a waypoint.
    pub detours: Vec<(TaskId, Failure)>,
    pub deciding: Vec<Deciding>,
    /// Every source with its path, as it was on disk.
    pub sources: Vec<(String, Vec<u8>)>,
    /// As text, those that the symbols have lines of.
    pub texts: Vec<(String, String)>,
}

/// A job that a verdict rests on.
pub struct Deciding {
    pub task: TaskId,
    /// BTOR2.
    pub model: String,
    /// With whether it reaches the job's goal. A job with none has a certificate.
    pub witness: Option<(String, bool)>,
}
