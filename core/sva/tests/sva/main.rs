//! Predicates: their syntax, their names, their limits, and their values beside Icarus Verilog's. Monitors.

mod design;
mod foreach;
mod generate;
mod icarus;
mod limits;
mod names;
mod syntax;
mod temporal;
mod values;

/// A generator for each of `quick` seeds, or of ten times as many if `CAIRN_LONG` is set.
fn seeded(quick: u64) -> impl Iterator<Item = (u64, fastrand::Rng)> {
    let count = if std::env::var_os("CAIRN_LONG").is_some() { 10 * quick } else { quick };
    (0..count).map(|seed| (seed, fastrand::Rng::with_seed(seed)))
}
