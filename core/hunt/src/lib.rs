//! A hunt as two pure functions: [`State::apply`] folds an event into the state, and
//! [`State::next`] says what to do now. This crate does no I/O and has no clock.

mod agenda;
mod closing;
mod event;
mod fold;
mod gate;
mod graph;
mod observe;
mod problem;
mod schedule;
mod state;
mod task;
mod verdict;

pub use event::*;
pub use fold::{Illegal, Stamp};
pub use gate::{Gate, Objection, Offer, Passed, Refusal, Ruling};
pub use graph::{Start, StartId, Waypoint, WaypointId};
pub use problem::{Compiled, Problem};
pub use schedule::Step;
pub use state::{Ending, State, TaskState};
pub use task::{About, Job, Lane, Limits, Task, TaskId, Work};
pub use verdict::{Conclusion, Verdict};

/// A number that names a thing by its place in the order of creation.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub usize);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}
pub(crate) use id;
