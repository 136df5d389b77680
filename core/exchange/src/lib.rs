//! The JSON that cairn and its plugins exchange.
//!
//! These types are formats: people write candidates, plugins built long ago read contexts, and
//! ledgers keep both. A later version may add fields and variants, and changes none.

mod advice;
mod candidate;
mod context;
mod explanation;
mod finding;
mod outcome;

pub use advice::{
    Advice, Api, Briefing, ModelChoice, Receipt, Remarks, Trouble, TroubleKind, Wish, WishKind,
};
pub use candidate::{Candidate, Evidence};
pub use context::{Context, Miss, Occasion, Waypoint};
pub use explanation::{Explanation, Passage, SourceLine, Suspect};
pub use finding::{Fact, Finding, Leg, Move, Rare};
pub use outcome::{Outcome, Role, Status};
