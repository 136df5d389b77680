//! Searches for an inductive invariant: by IC3 on a design's bits, or with guesses about its words. Whatever is found
//! is a claim, until the kernel has checked it.

mod guess;
mod ic3;
mod pace;
mod prover;
mod regroup;
mod sample;
mod sat;
mod search;
mod solution;
mod sum;
mod system;
mod together;

pub use pace::{Pace, Paced};
pub use prover::{Ending, Prover};
pub use sat::PlainSolver;
pub use search::Search;
