//! The front end as its users meet it: files in, and a model or a reason out.

mod aiger;
mod auto_checks;
mod btor;
mod clocks;
mod cuts;
mod errors;
mod files;
mod fuzz;
mod gathered;
mod icarus;
mod includes;
mod index;
mod limits;
mod lists;
mod macros;
mod memories;
mod names;
mod omissions;
mod operators;
mod oversized;
mod projects;
mod refusals;
mod resets;
mod run;
mod sby;
mod scripts;
mod settings;
mod sources;
mod traps;
mod verdicts;
mod x_checks;

/// A generator for each of `quick` seeds, or of twenty times as many if `CAIRN_LONG` is set.
fn seeded(quick: u64) -> impl Iterator<Item = (u64, fastrand::Rng)> {
    let count = if std::env::var_os("CAIRN_LONG").is_some() { 20 * quick } else { quick };
    (0..count).map(|seed| (seed, fastrand::Rng::with_seed(seed)))
}
