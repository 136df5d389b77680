//! A short bounded search, one cycle deeper at a time.

use cairn_model::blast::{Answer, Lit, Solver, Start, Unrolling};
use cairn_model::{Model, Trace};

pub struct Probe {
    pub unrolling: Unrolling<'static>,
    /// Another may take its place at any time, and is then given all that it lacks.
    pub solver: Solver,
    /// The cycles whose constraints the solver has.
    legal: usize,
}

pub enum Found {
    Trace(Trace),
    Nothing,
    /// The conflicts ran out. Asking again goes on from there.
    Open,
}

impl Probe {
    pub fn new(model: &'static Model, start: Start, seed: u64, solver: Solver) -> Probe {
        Probe { unrolling: Unrolling::new(model, start, seed), solver, legal: 0 }
    }

    /// Looks for a legal run of `cycles` in which `wanted` is true. The lengths asked for never fall.
    pub fn find(&mut self, cycles: usize, wanted: Lit, conflicts: u32) -> Found {
        for cycle in self.legal..cycles {
            let legal = self.unrolling.legal(cycle);
            self.unrolling.circuit.require(legal);
        }
        self.legal = cycles;
        if wanted == Lit::FALSE {
            return Found::Nothing;
        }
        match self.solver.solve(&self.unrolling.circuit, &[wanted], conflicts) {
            Answer::Sat(assignment) => Found::Trace(self.unrolling.trace(&assignment, cycles)),
            Answer::Unsat => {
                self.unrolling.circuit.require(!wanted);
                Found::Nothing
            }
            Answer::Open => Found::Open,
        }
    }
}
