//! Bit-blasting: a model unrolled into a circuit, and the circuit given to a SAT solver.

mod circuit;
mod memory;
mod simulator;
mod size;
mod solver;
mod unroll;
mod words;

pub use circuit::{Circuit, Gate, Lit};
pub use simulator::Simulator;
pub use size::estimate;
pub use solver::{Answer, Assignment, Sat, Solver};
pub use unroll::{Start, Unrolling};
pub use words::Word;
