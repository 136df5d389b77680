//! The `cairn` program from end to end.

mod advice;
mod agreement;
mod all;
mod approvals;
mod asking;
mod bench;
mod bounded;
mod browser;
mod cases;
mod choices;
mod cluster;
mod conflicts;
mod conformance;
mod cores;
mod deep;
mod defaults;
mod dropping_in;
mod engines;
mod errors;
#[path = "../../core/model/tests/model/every.rs"]
mod every;
mod evidence;
mod explaining;
mod fixing;
mod folding;
mod forger;
mod formats;
mod from;
#[expect(dead_code)]
#[path = "../../core/model/tests/model/generate.rs"]
mod generate;
mod guesses;
mod hints;
mod hostile;
mod icarus;
mod inquiries;
mod layers;
mod leaks;
mod libraries;
mod lies;
mod like;
mod manual;
mod models;
mod omissions;
mod page;
mod people;
mod plans;
mod projects;
mod proofs;
mod provenance;
#[expect(dead_code)]
#[path = "../../core/model/tests/model/random.rs"]
mod random;
mod real;
mod reproducing;
mod resuming;
mod rogue;
mod scale;
mod schedulers;
mod scripts;
mod small;
mod startup;
mod storage;
mod suspects;
mod symbiyosys;
mod tampering;
mod targets;
mod tasks;
mod telling;
mod temporal;
mod tools;
mod truth;
mod unfinished;
mod vacuity;
mod verdicts;
mod workshop;
