//! Runs jobs on other machines, on workers that a launcher such as `srun` starts.
//!
//! Only a backend's instance runs on a worker. Home, the hunt's own machine, compiles the job, asks for each step, and
//! has the kernel check the answer. So the ledger is like any other, and replays with no launcher.

mod launcher;
mod link;
mod process;
mod wire;
mod worker;

pub use launcher::{Launch, Launcher};
pub use link::{Searcher, WorkerSlot};
pub use worker::serve;

/// The stack of a thread that runs a plugin.
pub const STACK: usize = 16 << 20;
