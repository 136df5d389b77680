//! Makes a revision of the problem from the sources and what the engineer stated.

pub mod checkout;
pub mod revision;
pub mod selection;
pub mod statement;
pub mod typed;
