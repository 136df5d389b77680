//! Bit-parallel simulation of many runs at once, on the gates of one cycle.
//!
//! It is exact unless the model compares memories, copies one into another, or has addresses of over
//! 64 bits. So what it finds must be replayed.

pub mod bits;
mod dense;
mod dice;
mod fleet;
mod generator;
mod memory;
mod netlist;
mod prune;
mod repair;
mod replicas;

pub use dice::Dice;
pub use fleet::{Fleet, Values};
pub use generator::Generator;
pub use netlist::{Input, Netlist};
pub use repair::Repair;
pub use replicas::Replicas;

/// The widest input that may be a bundle of unrelated bits.
pub const BUNDLE: usize = 8;
