//! The `cairn` program from end to end.

mod agreement;
mod all;
mod approvals;
mod bench;
mod choices;
mod cluster;
mod conflicts;
mod conformance;
mod cores;
mod deep;
mod dropping_in;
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
mod models;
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
mod tutorial;
mod verdicts;
mod workshop;
