//! The dead-end check: do the assumptions let runs go on? If they end every run, however late, a proof shows nothing.
//!
//! The check is about the runs in which time passes: no inferred reset comes again, and each free clock keeps running.
//! A search that is stopped gives no answer.

mod check;
mod choices;
mod ranking;
mod search;
mod walk;

/// Says that the hunt is out of time, or that the user has stopped it.
pub type IsStopped<'s> = &'s dyn Fn() -> bool;
