//! Monitors, beside a plain evaluator of the standard's semantics and beside Verilator.

mod bench;
mod cases;
mod clocked;
mod cost;
mod fuzz;
mod named;
mod property;
mod random;
mod reference;
mod refusals;
mod semantics;
mod stated;
mod threads;
mod verilator;
