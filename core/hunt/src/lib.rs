//! A hunt as two pure functions: [`State::apply`] folds an event into the state, and
//! [`State::next`] says what to do now. This crate does no I/O and has no clock.

mod agenda;
mod aim;
mod asking;
mod case;
mod change;
mod closing;
mod cluster;
mod conflict;
mod counsel;
mod cover;
mod doubt;
mod earliest;
mod endurance;
mod event;
mod explaining;
mod fold;
mod gate;
mod graph;
mod inquiry;
mod observe;
mod problem;
mod provenance;
mod proving;
mod question;
mod quiet;
mod recording;
mod schedule;
mod state;
mod task;
mod verdict;

pub use aim::{Aim, Vacuity};
pub use asking::{CONTEXT_TOKENS, FEWEST_TOKENS, Silence};
pub use case::{Case, Catch};
pub use change::{Change, Decision, Docket, Request, Retrial, Standing};
pub use cluster::{Cluster, WorkerId};
pub use counsel::{Consultation, Counsel, Heard, Miscitation, Note};
pub use cover::Wording;
pub use doubt::{Conflict, Doubt};
pub use endurance::{Choice, Endurance, IsStopped, Runs};
pub use event::*;
pub use fold::{Illegal, Stamp};
pub use gate::{Gate, Objection, Offer, Passed, Refusal, Ruling};
pub use graph::{Origin, Start, StartId, Waypoint, WaypointId};
pub use problem::{Compiled, Problem};
pub use provenance::Provenance;
pub use question::{Antecedent, Necessity, Question};
pub use recording::{Reading, Recording, Usage};
pub use schedule::Step;
pub use state::{Ending, State, TaskState};
pub use task::{About, Job, Lane, Limits, Task, TaskId, Work};
pub use verdict::{Conclusion, Verdict};

/// The JSON Schema of an event's `kind` and `payload`.
pub fn event_schema() -> serde_json::Value {
    schemars::schema_for!(Event).to_value()
}

pub fn event_kinds() -> Vec<String> {
    let schema = event_schema();
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    variants.filter_map(|variant| Some(variant["properties"]["kind"]["const"].as_str()?.into())).collect()
}

/// A number that names a thing by its place in the order of creation.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub struct $name(pub usize);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}
pub(crate) use id;
