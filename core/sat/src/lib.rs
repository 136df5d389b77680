//! Native CaDiCaL, behind the model's interface to SAT solvers.

use std::sync::Arc;

use cairn_model::blast::Sat;

/// A callback that is polled during a search. Once it returns true, the search ends undecided.
pub type Interrupt = Arc<dyn Fn() -> bool + Send + Sync>;

/// A CaDiCaL solver. CaDiCaL aborts the process when its API is misused, so this type checks what it passes on.
pub struct Cadical {
    solver: cadical::Solver<Callbacks>,
    assumptions: Vec<i32>,
}

struct Callbacks(Interrupt);

impl cadical::Callbacks for Callbacks {
    fn terminate(&mut self) -> bool {
        (self.0)()
    }
}

impl Cadical {
    pub fn new() -> Cadical {
        Cadical { solver: cadical::Solver::new(), assumptions: Vec::new() }
    }

    pub fn with_interrupt(interrupt: Interrupt) -> Cadical {
        let mut this = Cadical::new();
        this.solver.set_callbacks(Some(Callbacks(interrupt)));
        this
    }

    /// The solver's name and version.
    pub fn signature() -> String {
        Cadical::new().solver.signature().to_string()
    }

    /// The result of the last search, until a clause is added.
    pub fn status(&self) -> Option<bool> {
        self.solver.status()
    }
}

impl Default for Cadical {
    fn default() -> Cadical {
        Cadical::new()
    }
}

impl Sat for Cadical {
    fn add(&mut self, clauses: &[i32]) {
        assert!(clauses.last().is_none_or(|&end| end == 0) && !clauses.contains(&i32::MIN));
        for clause in clauses.split_inclusive(|&lit| lit == 0) {
            self.solver.add_clause(clause[..clause.len() - 1].iter().copied());
        }
    }

    fn solve(&mut self, assumptions: &[i32], conflicts: u32) -> Option<bool> {
        assert!(!assumptions.contains(&0) && !assumptions.contains(&i32::MIN));
        self.assumptions = assumptions.to_vec();
        let conflicts = conflicts.try_into().unwrap_or(i32::MAX);
        self.solver.set_limit("conflicts", conflicts).expect("CaDiCaL has this limit");
        self.solver.solve_with(assumptions.iter().copied())
    }

    fn solution(&mut self) -> Vec<bool> {
        assert_eq!(self.status(), Some(true));
        let variables = 0..=self.solver.max_variable();
        variables.map(|variable| variable > 0 && self.solver.value(variable) != Some(false)).collect()
    }

    fn core(&mut self) -> Vec<i32> {
        assert_eq!(self.status(), Some(false));
        self.assumptions.iter().copied().filter(|&lit| self.solver.failed(lit)).collect()
    }
}
