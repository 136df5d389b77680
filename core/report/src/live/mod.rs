//! The lines that a running hunt prints, and those of `cairn log`.

mod log;
pub mod progress;

pub use log::describe;
