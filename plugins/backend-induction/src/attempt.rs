//! One k with one set of guesses. Each counterexample drops the guesses that it breaks, so those that remain
//! are the largest set that is inductive together (Houdini: Flanagan and Leino, FME 2001).

use cairn_sdk::model::blast::{Answer, Lit, Solver, Start, Unrolling};
use cairn_sdk::model::{Model, NodeId, Trace};
use cairn_sdk::solver;

/// What a call of the solver that ends early counts as, in conflicts.
const CALL: u32 = 50;

pub enum Ending {
    Reached(Trace),
    /// The induction holds, with these helpers.
    Inductive(Vec<NodeId>),
    /// No legal run has k cycles.
    Exhausted,
    /// The step fails, whichever guesses are kept.
    Weak,
    /// The conflicts ran out. The attempt can go on from there.
    Undecided,
}

pub struct Attempt {
    goal: NodeId,
    k: usize,
    /// The guesses that nothing has broken yet.
    guesses: Vec<Guess>,
    base: Runs,
    /// The runs of the inductive step, once the base case is done.
    step: Option<Runs>,
    /// The literals for the cycle in question: the goal, and that the goal is reached or a guess is broken.
    question: Option<(Lit, Lit)>,
    cycle: usize,
}

struct Guess {
    node: NodeId,
    /// Whether the guess holds in the cycle in question, and whether it is still believed there.
    holds: Lit,
    is_kept: Lit,
}

struct Runs {
    unrolling: Unrolling<'static>,
    solver: Solver,
}

impl Runs {
    fn new(model: &'static Model, start: Start) -> Runs {
        Runs { unrolling: Unrolling::new(model, start, 0), solver: solver() }
    }

    /// Keeps the runs that are legal in this cycle, and gives the goal there.
    fn enter(&mut self, cycle: usize, goal: NodeId) -> Lit {
        let legal = self.unrolling.legal(cycle);
        self.unrolling.circuit.require(legal);
        self.unrolling.bit(cycle, goal)
    }
}

impl Attempt {
    pub fn new(model: &'static Model, goal: NodeId, guesses: Vec<NodeId>, k: u32) -> Attempt {
        let believe = |node| Guess { node, holds: Lit::TRUE, is_kept: Lit::TRUE };
        let guesses = guesses.into_iter().map(believe).collect();
        let base = Runs::new(model, Start::Initial);
        Attempt { goal, k: k as usize, guesses, base, step: None, question: None, cycle: 0 }
    }

    pub fn model(&self) -> &'static Model {
        self.base.unrolling.model()
    }

    /// The number of cycles in which no run reaches the goal.
    pub fn depth(&self) -> u32 {
        self.cycle as u32
    }

    /// Works on the attempt. Returns `None` if the work is spent on calls that each had an answer.
    pub fn advance(&mut self, work: u32) -> Option<Ending> {
        (0..work.div_ceil(CALL)).find_map(|_| self.solve(work))
    }

    fn solve(&mut self, conflicts: u32) -> Option<Ending> {
        let (goal, is_bad) = self.question.unwrap_or_else(|| self.pose());
        let is_step = self.step.is_some();
        let believed = self.guesses.iter().filter(|_| is_step).map(|guess| guess.is_kept);
        let assumptions: Vec<Lit> = believed.chain([is_bad]).collect();
        let Runs { unrolling, solver } = self.step.as_mut().unwrap_or(&mut self.base);
        match solver.solve(&unrolling.circuit, &assumptions, conflicts) {
            Answer::Open => return Some(Ending::Undecided),
            Answer::Unsat if is_step => {
                return Some(Ending::Inductive(self.guesses.iter().map(|it| it.node).collect()));
            }
            Answer::Unsat => {
                unrolling.circuit.require(!goal);
                (self.cycle, self.question) = (self.cycle + 1, None);
            }
            Answer::Sat(found) if !found.bit(goal) => {
                let broken = self.guesses.extract_if(.., |guess| !found.bit(guess.holds));
                broken.for_each(|guess| unrolling.circuit.require(!guess.is_kept));
            }
            Answer::Sat(found) if !is_step => {
                return Some(Ending::Reached(unrolling.trace(&found, self.cycle + 1)));
            }
            Answer::Sat(_) => {
                let lives = self.base.solver.solve(&self.base.unrolling.circuit, &[], conflicts);
                return Some(if matches!(lives, Answer::Unsat) { Ending::Exhausted } else { Ending::Weak });
            }
        }
        None
    }

    /// Builds the question for the next cycle. In the step, a guess that is kept holds in all earlier cycles.
    fn pose(&mut self) -> (Lit, Lit) {
        let (is_step, model) = (self.cycle == self.k, self.model());
        let runs = if is_step { self.step.insert(Runs::new(model, Start::Anywhere)) } else { &mut self.base };
        let earlier = 0..if is_step { self.k } else { 0 };
        for cycle in earlier.clone() {
            let goal = runs.enter(cycle, self.goal);
            runs.unrolling.circuit.require(!goal);
        }
        let goal = runs.enter(self.cycle, self.goal);
        let mut faults = vec![goal];
        for guess in &mut self.guesses {
            guess.is_kept = runs.unrolling.circuit.free();
            for cycle in earlier.clone() {
                let holds = runs.unrolling.bit(cycle, guess.node);
                runs.solver.require_any(&runs.unrolling.circuit, &[!guess.is_kept, holds]);
            }
            guess.holds = runs.unrolling.bit(self.cycle, guess.node);
            faults.push(runs.unrolling.circuit.and(guess.is_kept, !guess.holds));
        }
        let is_bad = runs.unrolling.circuit.free();
        faults.push(!is_bad);
        runs.solver.require_any(&runs.unrolling.circuit, &faults);
        *self.question.insert((goal, is_bad))
    }
}
