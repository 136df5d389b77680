//! What runs on a task's own thread.

pub mod consult;
pub mod explain;
pub mod job;
pub mod judge;
pub mod turns;
