//! Searches and replays that answer questions beside the verdict. Each counts its work and never time, so a replay of
//! the hunt finds the same. Their results reach the evidence only as events.

mod dead_ends;
mod depth;
mod earliest;
mod hits;
mod induction;
mod overconstraint;

pub use dead_ends::IsStopped;
pub use depth::{DepthFinding, check_depth};
pub use hits::{are_true_hits, waypoint_hits};
pub use induction::Induction;
pub use overconstraint::Overconstraint;
