//! Checks that a goal is not reached within some cycles from reset. That is no proof, and gives no invariant.

use cairn_model::Trace;
use cairn_model::blast::Start;
use cairn_sat::Interrupt;

use crate::runs::Runs;
use crate::{Kernel, Rejection};

/// The most cycles of a bounded question.
pub const MAX_DEPTH: u32 = 1 << 16;

/// Evidence that the target fails in none of the first cycles from reset, and that a legal run has so many.
#[derive(Debug)]
pub struct CheckedDepth {
    cycles: u32,
}

impl CheckedDepth {
    pub fn cycles(&self) -> u32 {
        self.cycles
    }
}

impl Kernel {
    /// Checks the first `cycles` cycles of every run from reset. `run` must be a legal run of that length.
    pub fn check_depth(
        &self,
        cycles: u32,
        run: Trace,
        interrupt: &Interrupt,
    ) -> Result<CheckedDepth, Rejection> {
        if cycles > MAX_DEPTH {
            return Err(Rejection::Certificate("it is too deep to check"));
        }
        let query = self.target();
        let mut runs = Runs::new(&query, Start::Initial, interrupt)?;
        for _ in 0..cycles {
            runs.show_good_cycle("a run reaches the goal", "a run breaks a helper")?;
        }
        match self.extend(&query, None, run)?.cycles() == cycles as usize {
            true => Ok(CheckedDepth { cycles }),
            false => Err(Rejection::Certificate("its run has another length")),
        }
    }
}
