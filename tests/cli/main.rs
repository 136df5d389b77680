//! The `cairn` program from end to end.

mod bench;
mod deep;
mod errors;
mod evidence;
mod hints;
mod icarus;
mod plans;
mod rogue;
mod small;
mod verdicts;
