//! What runs on a task's own thread.

pub mod consult;
pub mod explain;
pub mod llm;
pub mod search;
pub mod turns;
