//! The ledger's format, which `docs/internals/events.md` describes. A later version may add events, variants and
//! optional fields, and changes none. Where a Rust name differs from the stored one, `serde(rename)` gives the latter.

mod assumptions;
mod candidate;
mod change;
mod design;
mod event;
mod induction;
mod llm;
mod patch;
mod results;
mod settings;
mod task;
mod verdict;

pub use assumptions::*;
pub use cairn_hash::Hash;
pub use candidate::*;
pub use change::*;
pub use design::*;
pub use event::*;
pub use induction::*;
pub use llm::*;
pub use patch::*;
pub use results::*;
pub use settings::*;
pub use task::*;
pub use verdict::*;

/// The name of some bytes that the ledger holds.
pub type Blob = Hash;

/// Declares numbers that name things by their order of creation.
macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub struct $name(pub usize);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
ids!(TaskId, WaypointId, StartId, WorkerId);

impl StartId {
    /// All initial states.
    pub const RESET: StartId = StartId(0);
}
