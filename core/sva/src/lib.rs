//! SystemVerilog expressions and temporal properties over a design's own names, compiled to nodes of its model.
//!
//! This crate does no I/O and compiles to wasm32. Its texts come from plugins and LLMs,
//! so no text may make it panic or keep it busy. `docs/reference/predicates.md` describes the language.

mod error;
mod expr;
mod foreach;
mod function;
mod identifier;
mod lexer;
mod literal;
mod lower;
mod operand;
mod operator;
mod parser;
mod print;
mod resolve;
mod select;
mod suggest;
pub mod temporal;
pub mod token;

pub use error::{Error, ErrorKind};
pub use expr::Expr;
pub use foreach::unroll;
pub use identifier::{is_identifier, is_reserved, spell};
pub use literal::sized;
pub use parser::parse;
pub use suggest::{leaf, nearest};

/// The longest text, in bytes, both as given and as printed.
pub const MAX_LENGTH: usize = 64 << 10;
/// The deepest tree. A run of operators of one precedence, such as `a && b && c`, is one level.
pub const MAX_DEPTH: usize = 128;
/// The widest value. A wider signal can still be selected from.
pub const MAX_BITS: u32 = 1 << 16;
/// The most bits that all operations of one expression may compute together.
pub const MAX_WORK: u64 = 1 << 24;
