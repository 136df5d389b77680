//! The search techniques against the plain interpreter.

#[path = "../../../../core/model/tests/model/generate.rs"]
mod generate;
mod legal;
#[path = "../../../../core/model/tests/model/random.rs"]
mod random;
mod replicas;
mod sim;
mod waits;
mod wording;
