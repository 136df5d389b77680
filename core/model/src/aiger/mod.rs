//! AIGER 1.9 (Biere, Heljanko and Wieringa, 2011).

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

/// Each list is in the order of the file, and so are the model's inputs, states and checks.
#[derive(Debug, Default)]
pub struct Parsed {
    pub model: Model,
    pub inputs: Vec<Item>,
    pub latches: Vec<Item>,
    pub outputs: Vec<Item>,
    /// The outputs, if the file has no bads of its own.
    pub bads: Vec<Item>,
    pub constraints: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub node: NodeId,
    /// The header's, for an input of a binary file.
    pub line: usize,
    pub symbol: Option<String>,
}
