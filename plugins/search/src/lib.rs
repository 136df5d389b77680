//! Search techniques that the built-in plugins share. None of this is trusted.

pub mod gap;
pub mod names;
pub mod narrow;
pub mod probe;
pub mod random;
pub mod shape;
pub mod sim;
mod tie;
pub mod waits;
pub mod wording;

use cairn_model::blast::Solver;

/// Makes a fresh solver: the host's in a plugin, and a native one in tests.
pub type NewSolver = fn() -> Solver;
