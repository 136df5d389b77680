//! The `cairn` program from end to end.

mod agreement;
mod all;
mod approvals;
mod bench;
mod choices;
mod conflicts;
mod cores;
mod deep;
mod engines;
mod errors;
#[path = "../../core/model/tests/model/every.rs"]
mod every;
mod evidence;
mod forger;
mod formats;
mod from;
#[expect(dead_code)]
#[path = "../../core/model/tests/model/generate.rs"]
mod generate;
mod hints;
mod icarus;
mod inquiries;
mod lies;
mod omissions;
mod people;
mod plans;
mod proofs;
mod provenance;
#[expect(dead_code)]
#[path = "../../core/model/tests/model/random.rs"]
mod random;
mod real;
mod resuming;
mod rogue;
mod small;
mod tampering;
mod targets;
mod temporal;
mod tools;
mod verdicts;
mod workshop;
