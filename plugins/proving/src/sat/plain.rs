//! The solver on plain clauses that keep coming, as those of a bounded search do. It never stops to simplify them.

use cairn_model::blast::{Circuit, Sat};

use super::*;
use crate::Paced;

/// The variables before those of the clauses: the constant, and the switch.
const OWN: usize = 2;

pub struct PlainSolver(Solver);

/// The result of a search whose pace is endless.
fn finish<T>(search: impl Future<Output = T>) -> T {
    Paced::new(|_| search).advance(0).expect("it never waits")
}

/// The clauses' negative literals are those at which a gate rests, and which are tried first.
fn literal(dimacs: i32) -> Lit {
    Lit::of(OWN + dimacs.unsigned_abs() as usize).is(dimacs < 0)
}

impl Default for PlainSolver {
    fn default() -> PlainSolver {
        let pace = Pace::endless();
        PlainSolver(Solver::new(Rc::new(finish(Logic::new(&Circuit::new(0), &[], &pace))), 0, &pace))
    }
}

impl PlainSolver {
    /// Makes room for the variables of these literals.
    fn grow(&mut self, literals: &[i32]) {
        let (known, solver) = (self.0.levels.len(), &mut self.0);
        let count = literals.iter().map(|&it| literal(it).variable() + 1).fold(known, usize::max);
        solver.values.resize(2 * count, OPEN);
        solver.clauses.watches.resize(2 * count, Vec::new());
        solver.levels.resize(count, 0);
        solver.reasons.resize(count, NO_REASON);
        solver.phases.resize(count, false);
        solver.seen.resize(count, false);
        solver.scopes.resize(count, Scope::Always);
        solver.order.grow(count);
        solver.scope.extend(known as u32..count as u32);
        solver.always = solver.scope.len();
    }
}

impl Sat for PlainSolver {
    fn add(&mut self, clauses: &[i32]) {
        self.0.retreat();
        self.grow(clauses);
        let mut literals = Vec::new();
        for clause in clauses.split_inclusive(|&it| it == 0) {
            literals.splice(.., clause[..clause.len() - 1].iter().map(|&it| literal(it)));
            self.0.add(&literals, Kind::Lasting);
        }
    }

    fn solve(&mut self, assumptions: &[i32], conflicts: u32) -> Option<bool> {
        self.grow(assumptions);
        let assumptions = Vec::from_iter(assumptions.iter().map(|&it| literal(it)));
        finish(self.0.solve(&assumptions, None, conflicts.into()))
    }

    fn solution(&mut self) -> Vec<bool> {
        (OWN..self.0.levels.len()).map(|variable| self.0.value(Lit::of(variable)) == Some(false)).collect()
    }

    fn core(&mut self) -> Vec<i32> {
        let dimacs = |lit: &Lit| (lit.variable() - OWN) as i32 * if lit.is_negated() { 1 } else { -1 };
        self.0.core.iter().map(dimacs).collect()
    }
}
