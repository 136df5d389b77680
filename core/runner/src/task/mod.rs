//! What runs on a task's own thread.

pub mod advise;
pub mod consult;
pub mod explain;
mod helpers;
pub mod job;
pub mod judge;
pub mod turns;
