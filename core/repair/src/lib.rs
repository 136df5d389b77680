//! Makes patches for a failing design, and puts them to the test. It changes no file, and runs Yosys and hunts only
//! through a [`Lab`]. Each module imports only those before it:
//!
//! - `lab`: what the runner lends, and the budget.
//! - `sources`: the modules, the flow of names through them, the fence around the checks, edits and diffs.
//! - `templates`: lists the candidates, which are small edits to the design, the likeliest first.
//! - `screening`: elaborates thousands of candidates at once, and simulates them on runs around the counterexamples.
//! - `trial`: elaborates one patch, replays the counterexample on it, and hunts again.
//! - `fixer`: shares the time between screening and trials.

mod fixer;
mod lab;
mod screening;
mod sources;
mod templates;
mod trial;

pub use fixer::{Case, Fixer};
pub use lab::{Budget, Hunted, Lab};
pub use screening::Counterpart;
pub use sources::LineEdit;
pub use trial::Trial;
