//! Puts jobs, traces and certificates to the kernel, in a hunt and again whenever its ledger is read.

pub mod answer;
pub mod artefacts;
pub mod audit;
pub mod confirm;
pub mod deadline;
pub mod helpers;
pub mod imported;
pub mod job;
pub mod record;
pub mod results;
pub mod retrial;
pub mod revision;
