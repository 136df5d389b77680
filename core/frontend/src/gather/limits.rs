//! How much input cairn takes. `docs/reference/inputs.md` has the same table.

pub use cairn_model::aiger::{MAX_GATES as MAX_AIGER_GATES, MAX_ITEMS as MAX_AIGER_ITEMS};

/// The largest file of RTL, memory contents, BTOR2 or AIGER.
pub const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// The largest `cairn.toml`, SymbiYosys file or file list.
pub const MAX_PROJECT_BYTES: u64 = 4 << 20;
/// The most bytes in all the files of a design together.
pub const MAX_TOTAL_BYTES: u64 = 256 << 20;
pub const MAX_FILES: usize = 20_000;
pub const MAX_INCLUDE_DIRS: usize = 2_000;
/// The most macros of a script, counted once for each file that it reads with them.
pub const MAX_DEFINES: usize = 1 << 20;
/// The deepest nesting of file lists.
pub const MAX_NESTING: usize = 32;
/// The limit on the widths of all a file's nodes together.
pub const MAX_BTOR2_BITS: u64 = 1 << 30;
/// The most words in all the arrays that take any value in each cycle.
pub const MAX_BTOR2_FREE_WORDS: u64 = 1 << 18;
