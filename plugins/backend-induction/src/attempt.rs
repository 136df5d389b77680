//! Induction with a growing k. Each counterexample drops the guesses that it breaks, so those that remain are the largest
//! set that is inductive together (Houdini: Flanagan and Leino, FME 2001).
//!
//! The step asks about each assertion and each guess alone, since a solver is far slower with the question of whether any
//! fails. In the base case it is the other way round for the assertions.

use cairn_sdk::model::blast::{Answer, Lit, Solver, Start, Unrolling};
use cairn_sdk::model::{Model, NodeId, Trace, cone};
use cairn_sdk::solver;

/// What a call of the solver counts as, in conflicts, if it ends before they are spent.
const CALL: u32 = 30;
/// A solver that is stopped often gets nowhere, so a hard question gets ever more conflicts in one call: up to so many
/// times the work of a step, or as many as this product of conflicts and gates allows.
const LONGEST_CALL: u32 = 32;
const MOST_EFFORT: usize = 1 << 28;

pub enum Ending {
    Reached(Trace),
    /// The induction holds, with these helpers.
    Inductive(Vec<NodeId>),
    /// The step fails, whichever guesses are kept.
    Weak,
    /// The conflicts ran out. The attempt can go on from there.
    Undecided,
}

pub struct Attempt {
    /// The goal is reached if any of these nodes has its value.
    goals: Vec<(NodeId, bool)>,
    /// The guesses that no run from the start has broken.
    guesses: Vec<NodeId>,
    had_guesses: bool,
    base: Runs,
    step: Runs,
    /// The guesses that the step for the present k believes.
    believed: Option<Vec<NodeId>>,
}

/// Legal runs that miss the goal in all cycles before `cycle`.
struct Runs {
    unrolling: Unrolling<'static>,
    solver: Solver,
    cycle: usize,
    /// Whether the runs are kept to those that are legal in that cycle, and how many faults are shown not to occur in it.
    is_entered: bool,
    cleared: usize,
    /// The conflicts of the last call, if they ran out.
    spent: u32,
}

impl Runs {
    fn new(model: &'static Model, start: Start) -> Runs {
        Runs {
            unrolling: Unrolling::new(model, start, 0),
            solver: solver(),
            cycle: 0,
            is_entered: false,
            cleared: 0,
            spent: 0,
        }
    }

    /// Keeps the runs that are legal in the cycle, and gives the ways to reach the goal there.
    fn enter(&mut self, goals: &[(NodeId, bool)]) -> Vec<Lit> {
        if !std::mem::replace(&mut self.is_entered, true) {
            let legal = self.unrolling.legal(self.cycle);
            self.unrolling.circuit.require(legal);
        }
        goals.iter().map(|&(node, value)| self.unrolling.bit(self.cycle, node).is(value)).collect()
    }

    fn pass(&mut self, goals: &[(NodeId, bool)]) {
        self.enter(goals).into_iter().for_each(|goal| self.unrolling.circuit.require(!goal));
        (self.cycle, self.is_entered, self.cleared, self.spent) = (self.cycle + 1, false, 0, 0);
    }

    /// Keeps the runs in which these guesses hold before the cycle. To forget others takes a new solver.
    fn believe(&mut self, guesses: Vec<NodeId>, forgets: bool) -> Vec<NodeId> {
        if forgets {
            (self.solver, self.cleared) = (solver(), 0);
        }
        for (cycle, &guess) in (0..self.cycle).flat_map(|cycle| guesses.iter().map(move |it| (cycle, it))) {
            let holds = self.unrolling.bit(cycle, guess);
            self.solver.require_any(&self.unrolling.circuit, &[holds]);
        }
        guesses
    }

    /// Asks about the faults in order, until one can occur or the work is spent. `None` if it is spent on easy ones.
    fn examine(&mut self, faults: &[Lit], work: u32) -> Option<Answer> {
        let (mut calls, circuit) = (work.div_ceil(CALL), &self.unrolling.circuit);
        let most = u32::try_from(MOST_EFFORT / circuit.gate_count())
            .unwrap_or(u32::MAX)
            .min(work.saturating_mul(LONGEST_CALL));
        while let Some(&fault) = faults.get(self.cleared) {
            if fault != Lit::FALSE {
                calls = calls.checked_sub(1)?;
                let conflicts = std::mem::take(&mut self.spent).saturating_mul(2).min(most).max(work);
                match self.solver.solve(circuit, &[fault], conflicts) {
                    Answer::Unsat => self.solver.require_any(circuit, &[!fault]),
                    answer => {
                        self.spent = if matches!(answer, Answer::Open) { conflicts } else { 0 };
                        return Some(answer);
                    }
                }
            }
            self.cleared += 1;
        }
        Some(Answer::Unsat)
    }
}

impl Attempt {
    pub fn new(model: &'static Model, goal: NodeId, guesses: Vec<NodeId>) -> Attempt {
        let (base, step) = (Runs::new(model, Start::Initial), Runs::new(model, Start::Anywhere));
        Attempt {
            goals: cone::parts(model, vec![(goal, true)], false),
            had_guesses: !guesses.is_empty(),
            guesses,
            base,
            step,
            believed: None,
        }
    }

    /// About the work of the last call of [`Attempt::advance`]. A conflict costs more on a large circuit.
    pub fn cost(&self) -> u64 {
        let gates = self.step.unrolling.size().max(self.base.unrolling.size()) as u64;
        gates / 16 + u64::from(2 * CALL + self.base.spent + self.step.spent) * (4 + gates / 8000)
    }

    pub fn assertions(&self) -> usize {
        self.goals.len()
    }

    /// The number of cycles in which no run reaches the goal.
    pub fn depth(&self) -> u32 {
        self.base.cycle as u32
    }

    /// Whether it is plain that no legal run has as many cycles as have been searched.
    pub fn is_exhausted(&mut self, work: u32) -> bool {
        matches!(self.base.solver.solve(&self.base.unrolling.circuit, &[], work), Answer::Unsat)
    }

    /// Works on the base case and then on the step, for a k that never falls. `None` if it has more to do.
    pub fn advance(&mut self, k: u32, work: u32) -> Option<Ending> {
        if self.depth() < k { self.search(work) } else { self.induce(k as usize, work) }
    }

    fn search(&mut self, work: u32) -> Option<Ending> {
        let (cycle, base) = (self.base.cycle, &mut self.base);
        let goals = base.enter(&self.goals);
        let goal = base.unrolling.circuit.any(goals);
        let broken = Vec::from_iter(self.guesses.iter().map(|&guess| !base.unrolling.bit(cycle, guess)));
        match base.examine(&[&[goal], &broken[..]].concat(), work)? {
            Answer::Open => return Some(Ending::Undecided),
            Answer::Unsat => base.pass(&self.goals),
            Answer::Sat(found) if found.bit(goal) => {
                return Some(Ending::Reached(base.unrolling.trace(&found, cycle + 1)));
            }
            Answer::Sat(found) => self.guesses.retain(|&guess| found.bit(base.unrolling.bit(cycle, guess))),
        }
        None
    }

    fn induce(&mut self, k: usize, work: u32) -> Option<Ending> {
        let step = &mut self.step;
        while step.cycle < k {
            step.pass(&self.goals);
            self.believed = None;
        }
        let (goals, had_guesses) = (step.enter(&self.goals), self.had_guesses);
        let believed = self.believed.get_or_insert_with(|| step.believe(self.guesses.clone(), had_guesses));
        let broken = Vec::from_iter(believed.iter().map(|&guess| !step.unrolling.bit(k, guess)));
        match step.examine(&[&goals[..], &broken].concat(), work)? {
            Answer::Open => Some(Ending::Undecided),
            Answer::Unsat => Some(Ending::Inductive(believed.clone())),
            Answer::Sat(found) => match goals.iter().position(|&goal| found.bit(goal)) {
                // It is likely to fail for the next k too, and that is quicker to see than that the others do not.
                Some(place) => {
                    self.goals[..=place].rotate_right(1);
                    Some(Ending::Weak)
                }
                None => {
                    believed.retain(|&guess| found.bit(step.unrolling.bit(k, guess)));
                    *believed = step.believe(std::mem::take(believed), true);
                    None
                }
            },
        }
    }
}
