//! An AIGER 1.9 witness, with the inputs and latches in the order of the user's file.

use cairn_model::Interpreter;
use cairn_model::symbols::Declared;

/// The values of `bits` in the cycle that `run` has evaluated, as one line.
pub fn vector(run: &Interpreter, bits: &[Declared]) -> String {
    bits.iter().map(|bit| if run.holds(bit.node) { '1' } else { '0' }).chain(['\n']).collect()
}

/// The whole witness. `first` is the run in cycle 0, and `inputs` has a vector for each cycle.
pub fn witness(bad: usize, first: &Interpreter, latches: &[Declared], inputs: &str) -> String {
    format!("1\nb{bad}\n{}{inputs}.\n", vector(first, latches))
}
