//! AIGER 1.9 (Biere, Heljanko and Wieringa, 2011), with reset functions: a latch may start as any literal.

mod build;
mod parse;
mod write;

pub use parse::parse;
pub use write::{write, write_circuit};

use crate::{Model, NodeId};

/// The most inputs of a file. The same goes for its latches, outputs, bads and constraints.
pub const MAX_ITEMS: u32 = 1 << 20;
pub const MAX_GATES: u32 = 1 << 23;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// A parsed AIGER file. Each list is in the file's order, and so are the model's inputs, states and checks.
///
/// A latch with a reset function is that function in cycle 0, and its state from then on. One more state, the last,
/// tells the two apart.
#[derive(Debug, Default)]
pub struct Parsed {
    pub model: Model,
    pub inputs: Vec<Item>,
    pub latches: Vec<Item>,
    pub outputs: Vec<Item>,
    /// The file's bads, or its outputs if it has none.
    pub bads: Vec<Item>,
    pub constraints: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub node: NodeId,
    /// The line that declares the item. An input of a binary file gets the header's line.
    pub line: usize,
    pub symbol: Option<String>,
}
