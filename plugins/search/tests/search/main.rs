//! The search techniques against the plain interpreter.

#[path = "../../../../core/model/tests/model/generate.rs"]
mod generate;
mod lanes;
#[path = "../../../../core/model/tests/model/random.rs"]
mod random;
mod sim;
