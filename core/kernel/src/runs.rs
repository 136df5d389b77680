//! The legal runs of some length, as a SAT problem.

use cairn_model::NodeId;
use cairn_model::blast::{Answer, Lit, Solver, Start, Unrolling, estimate};
use cairn_model::cone::{self, Literal};
use cairn_sat::{Cadical, Interrupt};

use crate::{Query, Rejection};

/// The most gates, bits and literals of one problem. A certificate is untrusted, and may be made to fill the memory.
const MAX_SIZE: u64 = 1 << 24;

pub struct Runs<'q> {
    query: &'q Query,
    interrupt: &'q Interrupt,
    unrolling: Unrolling<'q>,
    solver: Solver,
    cycles: usize,
    /// The ways to reach the goal.
    goals: Vec<Literal>,
    /// The helpers, as clauses. A clause needs no gates, and tens of thousands are easy to check one at a time.
    clauses: Vec<Vec<Literal>>,
    /// The nodes that the helpers read and the design does not have, operands first.
    logic: Vec<NodeId>,
    /// The size counted towards `MAX_SIZE`, apart from the unrolling's own.
    size: u64,
}

impl<'q> Runs<'q> {
    pub fn new(query: &'q Query, start: Start, interrupt: &'q Interrupt) -> Result<Runs<'q>, Rejection> {
        let solver = Solver::new(Box::new(Cadical::with_interrupt(interrupt.clone())));
        let (model, clauses, logic) = (&*query.model, Vec::new(), Vec::new());
        let unrolling = Unrolling::new(model, start, 0);
        let goals = cone::parts(model, vec![(query.goal, true)], false);
        let mut runs =
            Runs { query, interrupt, unrolling, solver, cycles: 0, goals, clauses, logic, size: 0 };
        for part in cone::parts(model, query.helpers.iter().map(|&helper| (helper, true)).collect(), true) {
            let clause = cone::parts(model, vec![part], false);
            runs.grow(clause.len() as u64)?;
            runs.clauses.push(clause);
        }
        let leaves = runs.clauses.iter().flatten().map(|&(node, _)| node);
        runs.logic = cone::influence(model, leaves).into_iter().map(|(node, _)| node).collect();
        runs.logic.retain(|node| node.index() >= query.base.node_count());
        runs.logic.sort();
        Ok(runs)
    }

    /// Makes the runs one cycle longer, and keeps those in which that cycle is good.
    pub fn assume_good_cycle(&mut self) -> Result<(), Rejection> {
        let (goals, clauses) = self.next_cycle()?;
        goals.into_iter().for_each(|goal| self.unrolling.circuit.require(!goal));
        clauses.iter().for_each(|clause| self.solver.require_any(&self.unrolling.circuit, clause));
        Ok(())
    }

    /// Makes the runs one cycle longer, and shows that this cycle is good in all of them. No later cycle
    /// is constrained yet, so a run that dies after reaching the goal still counts.
    pub fn show_good_cycle(&mut self, reached: &'static str, broken: &'static str) -> Result<(), Rejection> {
        let (mut goals, clauses) = self.next_cycle()?;
        // The ways to the goal are quicker to rule out together from a start, and one at a time from anywhere.
        if !matches!(self.unrolling.start(), Start::Anywhere) {
            goals = vec![self.unrolling.circuit.any(goals)];
        }
        // What has been shown rules out no run, and makes the rest easier.
        for goal in goals.into_iter().filter(|&goal| goal != Lit::FALSE) {
            self.refute(&[goal], reached)?;
            self.unrolling.circuit.require(!goal);
        }
        for clause in clauses.iter().filter(|clause| !clause.contains(&Lit::TRUE)) {
            self.refute(&clause.iter().map(|&lit| !lit).collect::<Vec<_>>(), broken)?;
            self.solver.require_any(&self.unrolling.circuit, clause);
        }
        Ok(())
    }

    /// Shows that no run makes all the literals of `claim` true.
    pub fn refute(&mut self, claim: &[Lit], otherwise: &'static str) -> Result<(), Rejection> {
        self.grow(0)?;
        match self.solver.solve(&self.unrolling.circuit, claim, u32::MAX) {
            Answer::Unsat => Ok(()),
            Answer::Sat(_) => Err(Rejection::Certificate(otherwise)),
            Answer::Open => Err(Rejection::Undecided),
        }
    }

    /// Adds a cycle, and returns the ways to the goal and the helpers' clauses in that cycle.
    fn next_cycle(&mut self) -> Result<(Vec<Lit>, Vec<Vec<Lit>>), Rejection> {
        let (cycle, query) = (self.cycles, self.query);
        self.cycles += 1;
        // The unrolling has four bytes for each node in each cycle, whether or not it is built.
        self.grow(query.model.node_count() as u64 / 16 + self.clauses.iter().flatten().count() as u64)?;
        for at in 0..self.logic.len() {
            let node = self.logic[at];
            self.grow(estimate(&query.model, node))?;
            if !query.model.sort(node).is_array() {
                self.unrolling.word(cycle, node);
            }
        }
        for &node in query.model.constraints.iter().chain(&query.granted).chain([&query.holding]) {
            let lit = self.unrolling.bit(cycle, node);
            self.unrolling.circuit.require(lit);
        }
        let mut lit = |&(node, value): &Literal| self.unrolling.bit(cycle, node).is(value);
        let clauses = self.clauses.iter().map(|clause| clause.iter().map(&mut lit).collect()).collect();
        Ok((self.goals.iter().map(lit).collect(), clauses))
    }

    fn grow(&mut self, size: u64) -> Result<(), Rejection> {
        self.size += size;
        if self.size + self.unrolling.size() as u64 > MAX_SIZE {
            return Err(Rejection::Certificate("it is too large to check"));
        }
        if (self.interrupt)() { Err(Rejection::Undecided) } else { Ok(()) }
    }
}
