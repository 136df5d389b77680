//! The files that programs read.

mod certificates;
mod gtkwave;
mod json;
mod junit;
