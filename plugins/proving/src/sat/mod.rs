//! A SAT solver for many small queries on one circuit. Each query gives values only to its *scope*: the variables that
//! it or a required clause depends on (Su, Yang, Ci, Li, Bu and Huang, CAV 2025).

mod clauses;
mod logic;
mod order;
mod plain;
mod search;

use std::rc::Rc;

use clauses::{Clauses, Kind, Ref};
pub use logic::{Lit, Logic};
use order::Order;
pub use plain::PlainSolver;

use crate::Pace;

/// The values of a literal. An odd one satisfies a clause for the query at hand.
const FALSE: u8 = 0;
const TRUE: u8 = 1;
const OPEN: u8 = 2;
const OUTSIDE: u8 = 3;
const NO_REASON: Ref = Ref::MAX;
/// The conflicts between two restarts are this times a term of Luby's sequence.
const RESTART: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Outside,
    /// In the scope of the last query.
    Query,
    /// In the scope of every query.
    Always,
}

#[derive(Clone)]
pub struct Solver {
    logic: Rc<Logic>,
    pace: Pace,
    clauses: Clauses,
    order: Order,
    /// By literal.
    values: Vec<u8>,
    /// By variable.
    levels: Vec<u32>,
    reasons: Vec<Ref>,
    phases: Vec<bool>,
    seen: Vec<bool>,
    scopes: Vec<Scope>,
    /// The scope: the variables of every query, and from `always` on those of the last.
    scope: Vec<u32>,
    always: usize,
    /// How many literals the last query's scope was made for.
    roots: usize,
    trail: Vec<Lit>,
    /// Where each level after the first begins on the trail, and how much of it is propagated.
    marks: Vec<usize>,
    propagated: usize,
    /// Switches on the clause of a single query.
    switch: Lit,
    assumptions: Vec<Lit>,
    /// The assumptions that the last refutation needs, in order of their codes.
    core: Vec<Lit>,
    is_refuted: bool,
}

impl Solver {
    /// A solver with the clauses of `logic`, and with `spare` free variables after those.
    pub fn new(logic: Rc<Logic>, spare: usize, pace: &Pace) -> Solver {
        let count = logic.len() + spare + 1;
        let mut solver = Solver {
            pace: pace.clone(),
            clauses: Clauses::new(count),
            order: Order::new(count),
            values: vec![OUTSIDE; 2 * count],
            levels: vec![0; count],
            reasons: vec![NO_REASON; count],
            phases: vec![false; count],
            seen: vec![false; count],
            scopes: vec![Scope::Outside; count],
            scope: Vec::new(),
            always: 0,
            roots: 0,
            trail: Vec::new(),
            marks: Vec::new(),
            propagated: 0,
            switch: Lit::of(count - 1),
            assumptions: Vec::new(),
            core: Vec::new(),
            is_refuted: false,
            logic: logic.clone(),
        };
        // No decision is made on the spare variables, so a clause with one that is not assumed is satisfied.
        solver.scopes[logic.len()..].fill(Scope::Always);
        solver.values[2 * logic.len()..].fill(OPEN);
        let mut clause = Vec::new();
        for (own, rest) in (0..logic.len()).flat_map(|variable| logic.definition(variable)) {
            clause.clear();
            clause.extend([own].iter().chain(rest.iter().rev()));
            solver.add(&clause, Kind::Lasting);
        }
        solver.require(&[!Lit::FALSE]);
        pace.charge(solver.clauses.block.len());
        solver
    }

    /// One of the spare variables. It may occur in clauses only negated.
    pub fn spare(&self, number: usize) -> Lit {
        Lit::of(self.logic.len() + number)
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> u64 {
        10 * self.clauses.block.len() as u64 + 32 * self.values.len() as u64
    }

    pub fn copy(&self) -> Solver {
        self.pace.charge(self.clauses.block.len() / 4 + 4 * self.values.len());
        self.clone()
    }

    /// Makes a clause hold in every later query.
    pub fn require(&mut self, clause: &[Lit]) {
        self.retreat();
        if clause.iter().any(|lit| self.scopes[lit.variable()] != Scope::Always) {
            self.narrow();
            self.widen(clause.iter().copied(), Scope::Always);
            self.always = self.scope.len();
        }
        self.add(clause, Kind::Lasting);
    }

    /// The value that a free variable gets if nothing speaks against it.
    pub fn prefer(&mut self, lit: Lit) {
        self.retreat();
        self.phases[lit.variable()] = !lit.is_negated();
    }

    /// Whether the assumptions can hold together with `clause`, if there is one. `None` once `conflicts` are spent.
    pub async fn solve(
        &mut self,
        assumptions: &[Lit],
        clause: Option<&[Lit]>,
        conflicts: u64,
    ) -> Option<bool> {
        self.pose(assumptions, clause);
        let (mut spent, mut term) = (0, (1u64, 1u64));
        loop {
            let answer = self.search((RESTART * term.1).min(conflicts - spent));
            spent += (RESTART * term.1).min(conflicts - spent);
            self.pace.spend(assumptions.len()).await;
            if answer.is_some() || spent == conflicts {
                return answer;
            }
            // Knuth's reluctant doubling.
            term =
                if term.0 & term.0.wrapping_neg() == term.1 { (term.0 + 1, 1) } else { (term.0, 2 * term.1) };
        }
    }

    /// Like [`Solver::solve`], for as long as it takes.
    pub async fn decide(&mut self, assumptions: &[Lit], clause: Option<&[Lit]>) -> bool {
        self.solve(assumptions, clause, u64::MAX).await.expect("it has no limit")
    }

    /// A literal's value in the solution just found, if it is in the scope.
    #[inline]
    pub fn value(&self, lit: Lit) -> Option<bool> {
        let value = self.values[lit.code()];
        (value < OPEN).then_some(value == TRUE)
    }

    /// Whether the refutation just found needs an assumption.
    pub fn needs(&self, assumption: Lit) -> bool {
        self.core.binary_search(&assumption).is_ok()
    }

    fn pose(&mut self, assumptions: &[Lit], clause: Option<&[Lit]>) {
        self.retreat();
        let roots = assumptions.iter().chain(clause.into_iter().flatten()).copied();
        let count = roots.clone().count();
        // The queries that generalise one cube can share a scope.
        if 3 * count < 2 * self.roots || roots.clone().any(|it| self.scopes[it.variable()] == Scope::Outside)
        {
            self.narrow();
            self.widen(roots, Scope::Query);
            self.roots = count;
        }
        self.assumptions.clear();
        if let Some(clause) = clause {
            self.add(&[clause, &[!self.switch]].concat(), Kind::Temporary);
            self.assumptions.push(self.switch);
        }
        self.assumptions.extend(assumptions);
    }

    /// Takes back all that belongs to the last query, but for its scope.
    fn retreat(&mut self) {
        self.order.clear();
        self.backtrack(0);
        self.clauses.drop_temporary();
        if self.values[self.switch.code()] != OPEN {
            let place = self.trail.iter().rposition(|&lit| lit == !self.switch).expect("it has a value");
            self.trail.remove(place);
            self.propagated -= usize::from(place < self.propagated);
            self.mark(self.switch.variable(), OPEN);
        }
    }

    fn narrow(&mut self) {
        for place in self.always..self.scope.len() {
            let variable = self.scope[place] as usize;
            self.scopes[variable] = Scope::Outside;
            if self.values[2 * variable] == OPEN {
                self.mark(variable, OUTSIDE);
            }
        }
        self.scope.truncate(self.always);
        self.roots = 0;
    }

    fn widen(&mut self, roots: impl Iterator<Item = Lit>, scope: Scope) {
        let (before, scopes, values) = (self.scope.len(), &mut self.scopes, &mut self.values);
        self.logic.visit(roots, &mut self.scope, |variable| {
            let is_new = scopes[variable] == Scope::Outside;
            if is_new {
                scopes[variable] = scope;
                if values[2 * variable] == OUTSIDE {
                    values[2 * variable..][..2].fill(OPEN);
                }
            }
            is_new
        });
        self.pace.charge(2 * (self.scope.len() - before));
    }

    #[inline]
    fn mark(&mut self, variable: usize, value: u8) {
        self.values[2 * variable..][..2].fill(value);
    }

    /// Adds a clause at the first level.
    fn add(&mut self, clause: &[Lit], kind: Kind) {
        if clause.iter().any(|lit| self.values[lit.code()] == TRUE) {
            return;
        }
        let mut open = Vec::with_capacity(clause.len());
        for &lit in clause.iter().filter(|lit| self.values[lit.code()] != FALSE) {
            if !self.seen[lit.variable()] {
                self.seen[lit.variable()] = true;
                open.push(lit);
            } else if !open.contains(&lit) {
                return open.iter().for_each(|lit| self.seen[lit.variable()] = false);
            }
        }
        open.iter().for_each(|lit| self.seen[lit.variable()] = false);
        match open[..] {
            [] => self.is_refuted = true,
            [only] => {
                self.assign(only, NO_REASON);
                self.is_refuted |= self.propagate::<true>().is_some();
            }
            _ => _ = self.clauses.add(&open, kind),
        }
    }
}

#[cfg(test)]
mod tests;
