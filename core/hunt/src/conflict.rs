//! Finds a minimal set of assumptions that ends every run, or keeps every run from a goal. It counts
//! conflicts and gates and never time, so a replay finds the same.

use cairn_kernel::{Place, Query};
use cairn_model::blast::{Answer, Lit, Solver, Start, Unrolling};
use cairn_model::symbols::Check;
use cairn_model::{Model, NodeId};
use cairn_sat::Cadical;

use crate::{Conflict, Doubt, Problem, Question, State};

/// Of one call of the solver, and how many calls may run out of them.
const CONFLICTS: u32 = 10_000;
const MOST_OPEN: u32 = 4;
/// No goal is looked for further away, or in a larger circuit.
const HORIZON: usize = 64;
const MOST_GATES: usize = 1 << 20;
const INDUCTIONS: [usize; 3] = [1, 4, 16];

impl State {
    /// `place` is the doubt's start. `None` if no assumption is shown to be to blame.
    pub fn conflict(&self, problem: &Problem, doubt: Doubt, place: Option<&Place>) -> Option<Conflict> {
        let names = &problem.design.symbols.assumptions;
        names.first()?;
        let start = |model: &Model| place.map_or(Start::Initial, |place| Start::At(place.state_in(model)));
        let blocked =
            |query: Query, within| blocked(query.model(), query.goal(), start(query.model()), within);
        let found = match doubt {
            Doubt::Runs { cycles, .. } => dying(&problem.design.model, start(&problem.design.model), cycles),
            Doubt::Target { case } => {
                let target = case.map(|case| vec![case]);
                let places: Vec<usize> = target.clone().unwrap_or((0..problem.target.len()).collect());
                let is_asked =
                    places.iter().all(|&place| self.answer(Question::Antecedent { place }).is_some());
                let query = is_asked.then(|| problem.triggered(&places)).or_else(|| problem.awake(&target));
                let query = query.unwrap_or_else(|| problem.kernel_for(&target).target());
                blocked(query, Some(HORIZON))
            }
            Doubt::Waypoint { waypoint, start } => {
                // Beside a failure, that a hint is not near is no news.
                let near = self.catches.is_empty().then_some(HORIZON);
                let within = self.bound(start, waypoint).map(|cycles| HORIZON.min(cycles as usize));
                blocked(problem.waypoint(self.graph[waypoint].candidate()), within.or(near))
            }
        };
        found?.named(names, place.map_or(0, Place::cycles))
    }
}

/// As a [`Conflict`], with cycles counted from the start.
pub(crate) struct Found {
    pub set: Vec<usize>,
    pub is_minimal: bool,
    pub cycle: Option<usize>,
    pub until: Option<usize>,
}

impl Found {
    /// `first` is the cycle of its start. A constraint past the design's assumptions is cairn's own, and has no name.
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

/// For runs that are known to end within so many cycles.
pub(crate) fn dying(model: &Model, start: Start, cycles: u32) -> Option<Found> {
    let mut runs = Runs::new(model, start);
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

/// For good if an induction shows that, and otherwise for at most `within` cycles.
fn blocked(model: &Model, goal: NodeId, start: Start, within: Option<usize>) -> Option<Found> {
    let (mut runs, mut steps) = (Runs::new(model, start), Runs::new(model, Start::Anywhere));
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

/// Leaves out each member that the rest can do without. Also says whether every try was decided.
pub(crate) fn shrink(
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

/// Runs under any set of the assumptions.
pub(crate) struct Runs<'m> {
    pub unrolling: Unrolling<'m>,
    solver: Solver,
    /// For each assumption, whether it is in force.
    switches: Vec<Lit>,
    /// For each cycle, that those in force hold up to it.
    alive: Vec<Lit>,
    open: u32,
}

impl<'m> Runs<'m> {
    pub fn new(model: &'m Model, start: Start) -> Runs<'m> {
        let mut unrolling = Unrolling::new(model, start, 0);
        let switches = model.constraints.iter().map(|_| unrolling.circuit.free()).collect();
        Runs {
            unrolling,
            solver: Solver::new(Box::new(Cadical::new())),
            switches,
            alive: Vec::new(),
            open: 0,
        }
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

    /// A run is at the goal in this cycle. `None` if the circuit has grown too large for that.
    fn at(&mut self, goal: NodeId, cycle: usize) -> Option<Lit> {
        if cycle >= self.alive.len() && self.unrolling.size() > MOST_GATES {
            return None;
        }
        let (alive, is_there) = (self.alive(cycle), self.unrolling.bit(cycle, goal));
        Some(self.unrolling.circuit.and(alive, is_there))
    }

    /// A run gets to the goal in so many cycles.
    fn reach(&mut self, goal: NodeId, cycles: usize) -> Option<Lit> {
        let each: Vec<Lit> = (0..cycles).map(|cycle| self.at(goal, cycle)).collect::<Option<_>>()?;
        Some(self.unrolling.circuit.any(each))
    }

    /// A run gets to the goal in this cycle, and in none before.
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
