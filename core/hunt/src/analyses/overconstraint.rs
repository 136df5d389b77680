//! Finds a minimal set of assumptions that ends every run, or keeps every run from a goal.

use std::sync::Arc;

use cairn_exchange::Candidate;
use cairn_kernel::{Place, Query};
use cairn_model::blast::{Answer, Lit, Solver, Start, Unrolling};
use cairn_model::symbols::Check;
use cairn_model::{Model, NodeId};
use cairn_sat::{Cadical, Interrupt};

use crate::evidence::Evidence;
use crate::problem::Problem;
use crate::stored::{Conflict, OverconstraintCheck, Question};

/// The conflict limit of one solver call, and how many calls may reach that limit.
const CONFLICTS: u32 = 10_000;
const MOST_OPEN: u32 = 4;
/// A goal is looked for within at most this many cycles, and in a circuit of at most this many gates.
const HORIZON: usize = 64;
const MOST_GATES: usize = 1 << 20;
const INDUCTIONS: [usize; 3] = [1, 4, 16];

/// An over-constraint check, with all that it needs of the evidence.
pub enum Overconstraint {
    Runs {
        cycles: u32,
    },
    /// `antecedents` are the property's places in the target, if each was asked about.
    Target {
        property: usize,
        antecedents: Option<Vec<usize>>,
    },
    Waypoint {
        candidate: Box<Candidate>,
        within: Option<usize>,
    },
}

impl Overconstraint {
    pub fn new(hunt: &Evidence, check: OverconstraintCheck) -> Overconstraint {
        match check {
            OverconstraintCheck::Runs { cycles, .. } => Overconstraint::Runs { cycles },
            OverconstraintCheck::Target { property } => {
                let (property, is_asked) =
                    (property.unwrap_or(0), |place| hunt.answer(Question::Antecedent { place }).is_some());
                let places = hunt.properties[property].places.clone();
                Overconstraint::Target {
                    property,
                    antecedents: places.clone().all(is_asked).then(|| places.collect()),
                }
            }
            OverconstraintCheck::Waypoint { waypoint, start } => {
                // Beside a failure, that a hint is not near is no news.
                let near = hunt.counterexamples.is_empty().then_some(HORIZON);
                let within = hunt.graph.bound(start, waypoint).map(|cycles| HORIZON.min(cycles as usize));
                let candidate = Box::new(hunt.graph[waypoint].candidate().clone());
                Overconstraint::Waypoint { candidate, within: within.or(near) }
            }
        }
    }

    /// Runs the check, which starts at `place`. `None` if no assumption is shown to be to blame. The result means
    /// nothing once `interrupt` is true.
    pub fn run(&self, problem: &Problem, place: Option<&Place>, interrupt: &Interrupt) -> Option<Conflict> {
        let (names, whole) = (&problem.design.symbols.assumptions, &problem.design.model);
        names.first()?;
        let start = |model: &Model| place.map_or(Start::Initial, |place| Start::At(place.state_in(model)));
        let blocked = |query: Query, within| {
            let runs = [start(query.model()), Start::Anywhere];
            blocked(runs.map(|it| SwitchedRuns::until(query.model(), it, interrupt)), query.goal(), within)
        };
        let found = match *self {
            Overconstraint::Runs { cycles } => {
                dying(SwitchedRuns::until(whole, start(whole), interrupt), cycles)
            }
            Overconstraint::Target { property, ref antecedents } => {
                let query = antecedents
                    .as_ref()
                    .map(|it| problem.triggered(it))
                    .or_else(|| problem.enabled(&[property]));
                blocked(query.unwrap_or_else(|| problem.kernel_for(&[property]).target()), Some(HORIZON))
            }
            Overconstraint::Waypoint { ref candidate, within } => {
                blocked(problem.waypoint(candidate), within)
            }
        };
        found?.named(names, place.map_or(0, Place::cycles))
    }
}

/// A [`Conflict`] with places for its assumptions, and with cycles counted from the check's start.
pub(super) struct Found {
    pub set: Vec<usize>,
    pub is_minimal: bool,
    pub cycle: Option<usize>,
    pub until: Option<usize>,
}

impl Found {
    /// Names the assumptions and counts cycles from `first`. Constraints past `assumptions` are cairn's, and unnamed.
    pub fn named(self, assumptions: &[Check], first: usize) -> Option<Conflict> {
        let names = self.set.iter().filter_map(|&place| Some(assumptions.get(place)?.name.clone()));
        let from_reset = |cycle: usize| (first + cycle) as u32;
        Some(Conflict {
            assumptions: Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty())?,
            is_minimal: self.is_minimal,
            cycle: self.cycle.map(from_reset),
            until: self.until.map(from_reset),
        })
    }
}

/// Finds the assumptions that end the runs, which are known to end within `cycles` cycles.
pub(super) fn dying(mut runs: SwitchedRuns, cycles: u32) -> Option<Found> {
    let all = runs.all();
    let fits = |&cycle: &usize| {
        runs.alive(cycle);
        runs.unrolling.size() <= MOST_GATES / 4
    };
    let last = (0..cycles as usize).take_while(fits).last()?;
    let mut is_dead = |cycle| {
        let alive = runs.alive(cycle);
        runs.excludes(&all, alive) == Some(true)
    };
    let cycle = is_dead(last).then(|| first(last, is_dead).unwrap_or(last))?;
    let alive = runs.alive(cycle);
    let (set, is_minimal) = shrink(all, |set| runs.excludes(set, alive));
    Some(Found { set, is_minimal, cycle: Some(cycle), until: None })
}

/// Finds the assumptions that block `goal`: for good if an induction shows that, or else for at most `within` cycles.
/// `runs` begin at the check's start, and `steps` anywhere.
fn blocked([mut runs, mut steps]: [SwitchedRuns; 2], goal: NodeId, within: Option<usize>) -> Option<Found> {
    let all = runs.all();
    let mut is_inductive = |set: &[usize], k: usize| {
        let (base, step) = (runs.reach(goal, k)?, steps.first_reach(goal, k)?);
        Some(steps.excludes(set, step)? && runs.excludes(set, base)?)
    };
    let proof = INDUCTIONS.into_iter().find(|&k| is_inductive(&all, k) == Some(true));
    let ((set, is_minimal), until) = match proof {
        Some(k) => (shrink(all.clone(), |set| is_inductive(set, k)), None),
        None => {
            let (cycles, reach) =
                (1..=within?).map_while(|cycles| Some((cycles, runs.reach(goal, cycles)?))).last()?;
            runs.excludes(&all, reach).filter(|&is_excluded| is_excluded)?;
            (shrink(all.clone(), |set| runs.excludes(set, reach)), Some(cycles))
        }
    };
    let others: Vec<usize> = all.into_iter().filter(|place| !set.contains(place)).collect();
    let mut earliest = |kept: &[usize]| {
        let is_reached =
            |cycle| runs.reach(goal, cycle + 1).is_some_and(|it| runs.excludes(kept, it) == Some(false));
        (0..until.unwrap_or(HORIZON)).map(is_reached).position(|is_reached| is_reached)
    };
    let cycle = (!set.is_empty()).then(|| earliest(&others).or_else(|| earliest(&[]))).flatten();
    Some(Found { set, is_minimal, cycle, until })
}

/// The least number below `limit` of which `holds` is true, if it is true of all above that too.
fn first(limit: usize, mut holds: impl FnMut(usize) -> bool) -> Option<usize> {
    let numbers: Vec<usize> = (0..limit).collect();
    Some(numbers.partition_point(|&number| !holds(number))).filter(|&number| number < limit)
}

/// Removes from `set` each member that the rest can do without. Also says whether every try was decided.
pub(super) fn shrink(
    mut set: Vec<usize>,
    mut suffices: impl FnMut(&[usize]) -> Option<bool>,
) -> (Vec<usize>, bool) {
    let mut is_minimal = true;
    for place in (0..set.len()).rev() {
        let member = set.remove(place);
        let answer = suffices(&set);
        is_minimal &= answer.is_some();
        if answer != Some(true) {
            set.insert(place, member);
        }
    }
    (set, is_minimal)
}

/// An unrolling in which each assumption can be switched on or off.
pub(super) struct SwitchedRuns<'m> {
    pub unrolling: Unrolling<'m>,
    solver: Solver,
    /// A literal for each assumption, which says that it is in force.
    switches: Vec<Lit>,
    /// A literal for each cycle, which says that the assumptions in force hold up to that cycle.
    alive: Vec<Lit>,
    open: u32,
}

impl<'m> SwitchedRuns<'m> {
    pub fn new(model: &'m Model, start: Start) -> SwitchedRuns<'m> {
        SwitchedRuns::until(model, start, &(Arc::new(|| false) as Interrupt))
    }

    /// Runs whose solver decides nothing more once `interrupt` is true.
    fn until(model: &'m Model, start: Start, interrupt: &Interrupt) -> SwitchedRuns<'m> {
        let mut unrolling = Unrolling::new(model, start, 0);
        let switches = model.constraints.iter().map(|_| unrolling.circuit.free()).collect();
        let solver = Solver::new(Box::new(Cadical::with_interrupt(interrupt.clone())));
        SwitchedRuns { unrolling, solver, switches, alive: Vec::new(), open: 0 }
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.switches.len()).collect()
    }

    pub fn alive(&mut self, cycle: usize) -> Lit {
        while self.alive.len() <= cycle {
            let mut alive = self.alive.last().copied().unwrap_or(Lit::TRUE);
            for (&switch, &node) in self.switches.iter().zip(&self.unrolling.model().constraints) {
                let holds = self.unrolling.bit(self.alive.len(), node);
                let is_obeyed = self.unrolling.circuit.implies(switch, holds);
                alive = self.unrolling.circuit.and(alive, is_obeyed);
            }
            self.alive.push(alive);
        }
        self.alive[cycle]
    }

    /// A literal that says that a run is at the goal in this cycle. `None` if the circuit has grown too large.
    fn at(&mut self, goal: NodeId, cycle: usize) -> Option<Lit> {
        if cycle >= self.alive.len() && self.unrolling.size() > MOST_GATES {
            return None;
        }
        let (alive, is_there) = (self.alive(cycle), self.unrolling.bit(cycle, goal));
        Some(self.unrolling.circuit.and(alive, is_there))
    }

    /// A literal that says that a run gets to the goal within `cycles` cycles.
    fn reach(&mut self, goal: NodeId, cycles: usize) -> Option<Lit> {
        let each: Vec<Lit> = (0..cycles).map(|cycle| self.at(goal, cycle)).collect::<Option<_>>()?;
        Some(self.unrolling.circuit.any(each))
    }

    /// A literal that says that a run gets to the goal in this cycle, and in none before.
    fn first_reach(&mut self, goal: NodeId, cycle: usize) -> Option<Lit> {
        let (earlier, now) = (self.reach(goal, cycle)?, self.at(goal, cycle)?);
        Some(self.unrolling.circuit.and(!earlier, now))
    }

    /// Whether these assumptions rule `claim` out, if the solver can tell.
    pub fn excludes(&mut self, set: &[usize], claim: Lit) -> Option<bool> {
        let wanted: Vec<Lit> = set.iter().map(|&place| self.switches[place]).chain([claim]).collect();
        match (self.open < MOST_OPEN)
            .then(|| self.solver.solve(&self.unrolling.circuit, &wanted, CONFLICTS))?
        {
            Answer::Unsat => Some(true),
            Answer::Sat(_) => Some(false),
            Answer::Open => {
                self.open += 1;
                None
            }
        }
    }
}
