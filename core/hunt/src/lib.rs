//! What a hunt has established, as a pure fold of its events. This crate does no I/O, has no clock, and does not
//! know how work is scheduled. Each folder imports only those before it:
//!
//! - [`stored`]: the events, which are the ledger's format.
//! - `evidence`: the fold, with the verdicts, statuses, approvals and provenance that follow from it.
//! - `problem`: the design with its target, and the gate for candidates.
//! - [`analyses`]: SAT searches and replays that answer questions beside the verdict.
//! - [`words`]: the phrases that reports, prompts and errors share.

pub mod analyses;
mod evidence;
mod problem;
pub mod stored;
pub mod words;

pub use evidence::*;
pub use problem::*;
pub use stored::*;
