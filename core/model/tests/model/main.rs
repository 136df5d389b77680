//! The interpreter, the bit-blaster, the constructors and BTOR2, each against something independent.

mod aiger;
mod arrays;
mod blast;
mod build;
mod generate;
mod operators;
mod packed;
mod random;
mod rewrite;
mod round_trip;
mod smt;
mod syntax;

use cairn_model::blast::{Answer, Assignment, Circuit, Lit, Solver};
use cairn_sat::Cadical;

fn solver() -> Solver {
    Solver::new(Box::new(Cadical::new()))
}

fn solve(solver: &mut Solver, circuit: &Circuit, assumptions: &[Lit]) -> Option<Assignment> {
    match solver.solve(circuit, assumptions, u32::MAX) {
        Answer::Sat(assignment) => Some(assignment),
        Answer::Unsat => None,
        Answer::Open => panic!("the solver gave up"),
    }
}
