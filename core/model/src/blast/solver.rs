//! Gives an incremental SAT solver the gates that each query needs, and no others.

use super::circuit::Gate;
use super::{Circuit, Lit};
use crate::Bv;

/// An incremental SAT solver over DIMACS literals.
pub trait Sat {
    /// Adds clauses, each ended by 0.
    fn add(&mut self, clauses: &[i32]);
    /// Whether the clauses have a solution under `assumptions`, or `None` once `conflicts` are spent.
    fn solve(&mut self, assumptions: &[i32], conflicts: u32) -> Option<bool>;
    /// The value of each variable, at its own index, after `solve` has found a solution.
    fn solution(&mut self) -> Vec<bool>;
    /// Assumptions that together allow no solution, after `solve` has found none.
    fn core(&mut self) -> Vec<i32>;
}

pub enum Answer {
    Sat(Assignment),
    Unsat,
    /// The conflicts ran out. The solver keeps what it learnt.
    Open,
}

/// A value for every gate that the circuit had when it was solved.
pub struct Assignment(Vec<bool>);

impl Assignment {
    /// Whether the literal's gate existed when the circuit was solved, and so has a value.
    pub fn covers(&self, lit: Lit) -> bool {
        lit.gate() < self.0.len()
    }

    pub fn bit(&self, lit: Lit) -> bool {
        self.0[lit.gate()] != lit.negated()
    }

    pub fn word(&self, word: &[Lit]) -> Bv {
        Bv::from_bits(word.iter().map(|&lit| self.bit(lit)))
    }
}

/// A SAT solver for one circuit.
pub struct Solver {
    sat: Box<dyn Sat>,
    /// The DIMACS literal of each gate's output, or 0 before the gate is needed.
    outputs: Vec<i32>,
    variables: i32,
    clauses: Vec<i32>,
    /// How many of the circuit's required literals the solver has.
    required: usize,
}

impl Solver {
    pub fn new(sat: Box<dyn Sat>) -> Solver {
        Solver { sat, outputs: vec![-1], variables: 1, clauses: vec![1, 0], required: 0 }
    }

    /// Looks for a solution in which `assumptions` and all that the circuit requires are true.
    pub fn solve(&mut self, circuit: &Circuit, assumptions: &[Lit], conflicts: u32) -> Answer {
        self.outputs.resize(circuit.gates.len(), 0);
        for &lit in &circuit.required[self.required..] {
            let unit = self.encode(circuit, lit);
            self.clauses.extend([unit, 0]);
        }
        self.required = circuit.required.len();
        let assumptions: Vec<i32> = assumptions.iter().map(|&lit| self.encode(circuit, lit)).collect();
        self.sat.add(&std::mem::take(&mut self.clauses));
        match self.sat.solve(&assumptions, conflicts) {
            Some(true) => Answer::Sat(self.assignment(circuit)),
            Some(false) => Answer::Unsat,
            None => Answer::Open,
        }
    }

    /// Makes one of `lits` true in every later solution. Unlike a required `or`, this needs no gate.
    pub fn require_any(&mut self, circuit: &Circuit, lits: &[Lit]) {
        self.outputs.resize(circuit.gates.len(), 0);
        let clause: Vec<i32> = lits.iter().map(|&lit| self.encode(circuit, lit)).collect();
        self.clauses.extend(clause.into_iter().chain([0]));
    }

    /// A test for whether an assumption is in the unsatisfiable core, after [`Answer::Unsat`].
    pub fn core(&mut self) -> impl Fn(Lit) -> bool + '_ {
        let core = self.sat.core();
        move |lit| core.contains(&self.literal(lit))
    }

    fn literal(&self, lit: Lit) -> i32 {
        if lit.negated() { -self.outputs[lit.gate()] } else { self.outputs[lit.gate()] }
    }

    /// Tseitin's encoding of the gates under `root` that the solver does not have yet.
    fn encode(&mut self, circuit: &Circuit, root: Lit) -> i32 {
        let mut stack = vec![root.gate()];
        while let Some(&index) = stack.last() {
            if self.outputs[index] != 0 {
                stack.pop();
                continue;
            }
            let gate = circuit.gates[index];
            let operands = match gate {
                Gate::False | Gate::Free => [Lit::FALSE; 3],
                Gate::And(a, b) | Gate::Xor(a, b) => [a, b, Lit::FALSE],
                Gate::Ite(c, t, e) => [c, t, e],
            };
            if let Some(missing) = operands.iter().find(|lit| self.outputs[lit.gate()] == 0) {
                stack.push(missing.gate());
                continue;
            }
            // CaDiCaL tries true first, so a negative literal lets a gate rest at false.
            self.variables += 1;
            let out = -self.variables;
            self.outputs[index] = out;
            let [a, b, c] = operands.map(|lit| self.literal(lit));
            match gate {
                Gate::False | Gate::Free => {}
                Gate::And(..) => self.clauses.extend([-out, a, 0, -out, b, 0, out, -a, -b, 0]),
                Gate::Xor(..) => {
                    self.clauses.extend([-out, a, b, 0, -out, -a, -b, 0, out, -a, b, 0, out, a, -b, 0])
                }
                Gate::Ite(..) => {
                    self.clauses.extend([-out, -a, b, 0, -out, a, c, 0, out, -a, -b, 0, out, a, -c, 0])
                }
            }
        }
        self.literal(root)
    }

    /// Takes the free bits from the solver and computes the rest, so gates that it never saw have values too.
    fn assignment(&mut self, circuit: &Circuit) -> Assignment {
        let solution = self.sat.solution();
        let mut values = Assignment(Vec::with_capacity(circuit.gates.len()));
        for (&gate, &output) in circuit.gates.iter().zip(&self.outputs) {
            values.0.push(match gate {
                Gate::False => false,
                Gate::Free => output != 0 && solution.get(output.unsigned_abs() as usize) == Some(&false),
                Gate::And(a, b) => values.bit(a) && values.bit(b),
                Gate::Xor(a, b) => values.bit(a) != values.bit(b),
                Gate::Ite(c, t, e) => values.bit(if values.bit(c) { t } else { e }),
            });
        }
        values
    }
}
