//! An unrolling of real cycles and jumps, and the best solution of it so far.

use cairn_model::blast::{Answer, Assignment, Circuit, Lit, Solver, Start, Unrolling, Word};
use cairn_model::{Bv, Interpreter, NodeId};

use super::{COUNTERS, Gap, Leg, Move, Question, lift};
use crate::shape::Counter;

/// The conflicts that may be spent on a wish, and those that an answer is taken to have cost.
const WISH_CONFLICTS: u32 = 200;
const ANSWER_CONFLICTS: u32 = 10;

/// A counter on both sides of a jump.
pub struct Ends {
    pub before: Word,
    pub after: Word,
    pub stays: Lit,
    pub rises: Lit,
}

pub struct Jump {
    /// The cycle that the jump leaves from. It lands in the next.
    pub at: usize,
    /// The counters' ends, in the order of the shape's counters.
    pub counters: Vec<Ends>,
    /// Other registers that may change, with their values after the jump.
    pub followers: Vec<(NodeId, Word)>,
}

/// A jump that a solution takes.
pub struct Taken {
    /// The index among the sketch's jumps.
    pub place: usize,
    /// The indices of the counters that the jump is about.
    pub moving: Vec<usize>,
    pub period: Option<usize>,
}

pub struct Sketch {
    pub question: Question,
    pub unrolling: Unrolling<'static>,
    solver: Solver,
    pub jumps: Vec<Jump>,
    /// A literal for each cycle, which is true if a legal run reaches the goal in it.
    pub arrivals: Vec<Lit>,
    alive: Lit,
    /// Roughly the conflicts since this was last taken.
    pub effort: u64,
}

/// A solution, which improves with each wish that can be granted.
pub struct Draft {
    pub solution: Assignment,
    assumed: Vec<Lit>,
}

/// Why there is no draft.
#[derive(PartialEq)]
pub enum NoDraft {
    Impossible,
    /// The conflicts ran out. Asking again goes on from there.
    Undecided,
}

impl Draft {
    /// Lets later solutions do without the first so many assumptions.
    pub fn without(mut self, count: usize) -> Draft {
        self.assumed.drain(..count);
        self
    }
}

pub fn constant(counter: &Counter, value: u64) -> Word {
    Circuit::constant(&Bv::new(counter.width, value))
}

impl Sketch {
    pub fn new(question: &Question) -> Sketch {
        let (mut question, from_reset) = (question.clone(), matches!(question.start, Start::Initial));
        if from_reset && question.narrow {
            question.start = Start::At(Interpreter::new(question.model, &Default::default()).state());
        }
        let unrolling = Unrolling::new(question.model, question.start.clone(), question.seed);
        let solver = (question.solver)();
        let mut sketch = Sketch {
            question,
            unrolling,
            solver,
            jumps: Vec::new(),
            arrivals: Vec::new(),
            alive: Lit::TRUE,
            effort: 0,
        };
        // The first cycle from an initial state goes to reset.
        sketch.run(usize::from(from_reset));
        sketch
    }

    /// Adds real cycles. The goal counts once a jump is behind it.
    pub fn run(&mut self, cycles: usize) {
        for cycle in (self.arrivals.len()..).take(cycles) {
            if self.question.narrow {
                self.question.shape.narrowing.apply(&mut self.unrolling, cycle);
            }
            let legal = self.unrolling.legal(cycle);
            self.alive = self.unrolling.circuit.and(self.alive, legal);
            let goal = if self.jumps.is_empty() {
                Lit::FALSE
            } else {
                (self.question.goal)(&mut self.unrolling, cycle)
            };
            self.arrivals.push(self.unrolling.circuit.and(self.alive, goal));
        }
    }

    /// Adds a jump. `land` gives each counter's value after it, from the one before.
    pub fn jump(&mut self, mut land: impl FnMut(&mut Unrolling, &Counter, &Word) -> Word) {
        let (at, unrolling) = (self.arrivals.len(), &mut self.unrolling);
        unrolling.stall(at);
        let ends = |counter: &Counter| {
            let before = unrolling.word(at, counter.node);
            let after = land(unrolling, counter, &before);
            unrolling.replace(at + 1, counter.node, after.clone());
            let (stays, rises) =
                (unrolling.circuit.equal(&before, &after), unrolling.circuit.less(&before, &after));
            Ends { before, after, stays, rises }
        };
        let counters = self.question.shape.counters.iter().take(COUNTERS).map(ends).collect();
        self.jumps.push(Jump { at, counters, followers: Vec::new() });
        self.arrivals.push(Lit::FALSE);
    }

    /// Looks for a run that reaches the goal.
    pub fn draft(&mut self, mut assumed: Vec<Lit>, conflicts: u32) -> Result<Draft, NoDraft> {
        assumed.push(self.unrolling.circuit.any(self.arrivals.iter().copied()));
        let solution = self.solve(&assumed, conflicts)?;
        Ok(Draft { solution, assumed })
    }

    /// Tries to make `wish` true along with all earlier wishes, and says whether it could.
    pub fn prefer(&mut self, draft: &mut Draft, wish: Lit) -> bool {
        draft.assumed.push(wish);
        let granted = draft.solution.covers(wish) && draft.solution.bit(wish)
            || self.solve(&draft.assumed, WISH_CONFLICTS).map(|better| draft.solution = better).is_ok();
        draft.assumed.truncate(draft.assumed.len() - usize::from(!granted));
        granted
    }

    fn solve(&mut self, assumed: &[Lit], conflicts: u32) -> Result<Assignment, NoDraft> {
        let answer = self.solver.solve(&self.unrolling.circuit, assumed, conflicts);
        self.effort += u64::from(if let Answer::Open = answer { conflicts } else { ANSWER_CONFLICTS });
        match answer {
            Answer::Sat(assignment) => Ok(assignment),
            Answer::Unsat => Err(NoDraft::Impossible),
            Answer::Open => Err(NoDraft::Undecided),
        }
    }

    pub fn gap(&self, solution: &Assignment, taken: &[Taken]) -> Option<Gap> {
        let value = |word: &Word| solution.word(word).to_u64().expect("a counter fits a word");
        let counters = &self.question.shape.counters;
        let arrival =
            self.arrivals.iter().position(|&arrival| solution.bit(arrival)).expect("the run arrives");
        let mut approach = self.unrolling.trace(solution, arrival + 1);
        let rows = std::mem::take(&mut approach.inputs);
        let is_real = |cycle: &usize| self.jumps.iter().all(|jump| jump.at != *cycle);
        let real = |cycles: std::ops::Range<usize>| {
            cycles.filter(is_real).map(|cycle| rows[cycle].clone()).collect()
        };

        let taken: Vec<_> = taken.iter().filter(|jump| self.jumps[jump.place].at < arrival).collect();
        let cuts: Vec<usize> =
            taken.iter().map(|jump| self.jumps[jump.place].at).chain([arrival + 1]).collect();
        approach.inputs = real(0..cuts[0]);
        let stretch = |(Taken { place, moving, period }, cycles): (&Taken, &[usize])| {
            let ends = &self.jumps[*place].counters;
            let moves = moving.iter().map(|&place| Move {
                register: counters[place].node,
                from: value(&ends[place].before),
                to: value(&ends[place].after),
                rising: solution.bit(ends[place].rises),
            });
            let landed = counters.iter().zip(ends).map(|(counter, ends)| (counter.node, value(&ends.after)));
            let followers =
                self.jumps[*place].followers.iter().map(|(register, after)| (*register, value(after)));
            lift::Stretch {
                leg: Leg { moves: moves.collect(), keep: Vec::new(), period: *period },
                landed: landed.chain(followers).collect(),
                departure: real(cycles[0]..cycles[1]),
            }
        };
        let stretches = taken.into_iter().zip(cuts.windows(2)).map(stretch).collect();
        let legs = lift::legs(&self.question, &approach, stretches);
        (!legs.is_empty()).then_some(Gap { approach, legs })
    }
}
