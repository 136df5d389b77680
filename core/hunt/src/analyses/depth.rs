//! Answers a bounded question, once a search has found nothing within the depth.

use cairn_kernel::{CheckedDepth, Rejection};
use cairn_model::blast::{Answer, Assignment, Lit, Solver, Start, Unrolling};
use cairn_model::{NodeId, Trace};
use cairn_sat::{Cadical, Interrupt};

use super::overconstraint::{SwitchedRuns, dying};
use crate::problem::Problem;
use crate::stored::Conflict;

/// The conflict limit of the search for a run that puts an assertion to the test, and how many may reach that limit.
const CONFLICTS: u32 = 5_000;
const MOST_OPEN: usize = 4;
/// The most gates of the search for a legal run.
const MOST_GATES: usize = 1 << 24;

pub enum DepthFinding {
    /// With a legal run of that length, and the places in the target of the assertions that none puts to the test.
    Holds(CheckedDepth, Trace, Vec<usize>),
    Vacuous(Option<Conflict>),
}

/// Looks for a legal run of `cycles` cycles, and has the kernel check that no run fails these properties within them.
pub fn check_depth(
    problem: &Problem,
    properties: &[usize],
    cycles: u32,
    interrupt: &Interrupt,
) -> Result<DepthFinding, Rejection> {
    let mut model = problem.design.model.clone();
    let (is_quiet, bads) = (problem.is_quiet(&mut model), problem.bads(properties));
    let places = (0..problem.target.len())
        .filter(|&it| bads.contains(&problem.target[it]) && problem.has_antecedent(it));
    let antecedents: Vec<_> = places.map(|place| (place, problem.antecedent(&mut model, place))).collect();
    let solver = Solver::new(Box::new(Cadical::with_interrupt(interrupt.clone())));
    let mut runs =
        Runs { unrolling: Unrolling::new(&model, Start::Initial, 0), solver, cycles: cycles as usize };
    runs.require_legal(interrupt)?;
    // A run that lives only by being reset again and again is no sign of life.
    let quiet = runs.each_cycle(is_quiet);
    let run = match runs.solver.solve(&runs.unrolling.circuit, &quiet, u32::MAX) {
        Answer::Sat(assignment) => runs.unrolling.trace(&assignment, runs.cycles),
        Answer::Open => return Err(Rejection::Undecided),
        Answer::Unsat => {
            let found = dying(SwitchedRuns::new(&problem.design.model, Start::Initial), cycles);
            return Ok(DepthFinding::Vacuous(
                found.and_then(|it| it.named(&problem.design.symbols.assumptions, 0)),
            ));
        }
    };
    let checked = problem.kernel_for(properties).check_depth(cycles, run.clone(), interrupt)?;
    let untested = runs.untested(antecedents);
    if interrupt() { Err(Rejection::Undecided) } else { Ok(DepthFinding::Holds(checked, run, untested)) }
}

/// The legal runs of one length.
struct Runs<'m> {
    unrolling: Unrolling<'m>,
    solver: Solver,
    cycles: usize,
}

impl Runs<'_> {
    fn require_legal(&mut self, interrupt: &Interrupt) -> Result<(), Rejection> {
        for cycle in 0..self.cycles {
            let legal = self.unrolling.legal(cycle);
            self.unrolling.circuit.require(legal);
            if interrupt() {
                return Err(Rejection::Undecided);
            } else if self.unrolling.size() + cycle * self.unrolling.model().node_count() / 16 > MOST_GATES {
                return Err(Rejection::Certificate("it is too large to check"));
            }
        }
        Ok(())
    }

    fn each_cycle(&mut self, bit: NodeId) -> Vec<Lit> {
        (0..self.cycles).map(|cycle| self.unrolling.bit(cycle, bit)).collect()
    }

    /// The places whose antecedents are shown to occur on no run.
    fn untested(&mut self, antecedents: Vec<(usize, NodeId)>) -> Vec<usize> {
        let mut occurs = |(place, bit)| {
            let each = self.each_cycle(bit);
            (place, self.unrolling.circuit.any(each))
        };
        let mut left: Vec<(usize, Lit)> = antecedents.into_iter().rev().map(&mut occurs).collect();
        let (mut untested, mut open) = (Vec::new(), 0);
        while let Some((place, occurs)) = left.pop().filter(|_| open < MOST_OPEN) {
            let shows = |run: &Assignment, lit| run.covers(lit) && run.bit(lit);
            match self.solver.solve(&self.unrolling.circuit, &[occurs], CONFLICTS) {
                Answer::Sat(run) => left.retain(|&(_, other)| !shows(&run, other)),
                Answer::Unsat => untested.push(place),
                Answer::Open => open += 1,
            }
        }
        untested
    }
}
