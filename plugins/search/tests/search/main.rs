//! The search techniques against the plain interpreter.

#[path = "../../../../core/model/tests/model/generate.rs"]
mod generate;
#[path = "../../../../core/model/tests/model/random.rs"]
mod random;
mod replicas;
mod sim;
