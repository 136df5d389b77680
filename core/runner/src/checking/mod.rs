//! Puts jobs, traces and certificates to the kernel, in a hunt and again whenever its ledger is read.

mod answer;
pub mod artefacts;
mod audit;
pub mod confirm;
pub mod deadline;
mod helpers;
pub mod imported;
mod job;
mod record;
mod reduced;
mod results;
pub mod retrial;
pub mod revision;

pub use answer::{BadTrace, LONGEST_WITNESS, validation};
pub(crate) use audit::Audit;
pub use helpers::read_helpers;
pub use job::{Compiled, JobSpec, Proven};
pub use record::Record;
pub use reduced::Reduced;
pub use results::KernelResults;
pub use revision::{LoadedRevision, Project};
