//! Word-level transition systems: BTOR2, simulation, bit-blasting and dependencies.
//!
//! This crate does no I/O and compiles to wasm32, so cairn and its plugins share it. Every walk is
//! iterative, because real netlists are deep.

pub mod aiger;
pub mod blast;
pub mod btor2;
mod build;
mod bv;
pub mod code;
pub mod cone;
mod design;
mod equalities;
mod focus;
mod graft;
mod interpret;
mod model;
mod op;
mod packed;
mod part;
mod rewrite;
pub mod semantics;
pub mod smt;
mod substitute;
pub mod symbols;
pub mod syntax;
mod trace;
pub mod unmodelled;
mod value;

pub use bv::Bv;
pub use design::Design;
pub use equalities::{Equal, Equalities};
pub use interpret::Interpreter;
pub use model::{MAX_WIDTH, Model, State};
pub use op::{BinaryOp, NodeId, Op, Sort, UnaryOp};
pub use packed::{LONG, PackedTrace, Rows};
pub use part::Part;
pub use substitute::Substitution;
pub use trace::Trace;
pub use value::{Array, Value};
