//! A solver's solution, extended to the variables outside its scope.

use crate::sat::{Lit, Logic, Solver};

const UNKNOWN: u8 = 2;

/// The values computed so far. A free variable outside the scope is false.
pub struct Solution {
    values: Vec<u8>,
    computed: Vec<u32>,
}

impl Solution {
    pub fn new(logic: &Logic) -> Solution {
        Solution { values: vec![UNKNOWN; logic.len()], computed: Vec::new() }
    }

    /// Forgets the last solution, and gives the work that went into it.
    pub fn clear(&mut self) -> usize {
        self.computed.iter().for_each(|&variable| self.values[variable as usize] = UNKNOWN);
        4 * self.computed.drain(..).len()
    }

    pub fn value(&mut self, logic: &Logic, solver: &Solver, lit: Lit) -> bool {
        if let Some(value) = solver.value(lit) {
            return value;
        }
        let (before, values) = (self.computed.len(), &mut self.values);
        logic.visit([lit], &mut self.computed, |variable| {
            let is_new = values[variable] == UNKNOWN && solver.value(Lit::of(variable)).is_none();
            values[variable] = if is_new { 0 } else { values[variable] };
            is_new
        });
        let holds = |values: &[u8], lit: Lit| {
            solver.value(lit).unwrap_or(values[lit.variable()] != u8::from(lit.is_negated()))
        };
        for variable in self.computed[before..].iter().map(|&it| it as usize) {
            let is_forced =
                |(own, rest): (Lit, &[Lit])| !own.is_negated() && rest.iter().all(|&it| !holds(values, it));
            values[variable] = u8::from(logic.definition(variable).any(is_forced));
        }
        holds(values, lit)
    }
}
