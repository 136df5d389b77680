//! Asks what is missing between a state and a goal that short searches cannot reach.
//!
//! A run takes a few real cycles, lets some counters jump, and goes on to the goal, perhaps with more
//! jumps. A jump stands for a long stretch, so its far end is a waypoint and its length is a measure.

mod free;
mod lift;
mod paced;
mod sketch;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use cairn_model::blast::{Lit, Start, Unrolling};
use cairn_model::{Model, NodeId, Trace};

use crate::NewSolver;
use crate::shape::Shape;
use free::Free;
use paced::Paced;

/// How many of the nearest counters may jump.
const COUNTERS: usize = 24;

/// The goal in a given cycle of an unrolling.
pub type Goal = Rc<dyn Fn(&mut Unrolling<'static>, usize) -> Lit>;

#[derive(Clone)]
pub struct Question {
    pub model: &'static Model,
    pub shape: Rc<Shape>,
    pub start: Start,
    pub goal: Goal,
    /// Counters that may not jump freely, because moving them is the problem itself.
    pub pinned: Vec<NodeId>,
    /// The most jumps.
    pub legs: usize,
    /// Data inputs have a few values, and uninitialised state is zero.
    pub narrow: bool,
    pub seed: u64,
    pub solver: NewSolver,
}

pub struct Gap {
    /// The real cycles before the first jump.
    pub approach: Trace,
    /// One for each jump, in order.
    pub legs: Vec<Leg>,
}

#[derive(Clone)]
pub struct Leg {
    /// The most significant first.
    pub moves: Vec<Move>,
    /// The other registers that the rest of the run needs, with their values after the jump.
    pub keep: Vec<(NodeId, u64)>,
    /// The jump repeats this many cycles before it.
    pub period: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub register: NodeId,
    pub from: u64,
    pub to: u64,
    pub rising: bool,
}

pub enum Step {
    Found(Gap),
    Working,
    Exhausted,
}

#[derive(Clone, Copy)]
enum Trial {
    /// The real cycles in a stage, and how many stages there are. A jump may end each but the last.
    Paced(usize, usize),
    /// The real cycles before the jump, and after it.
    Free(usize, usize),
}

/// The cheapest first, but a paced jump before a free one of the same size.
const TRIALS: [Trial; 20] = {
    use Trial::*;
    [
        Paced(2, 2),
        Paced(2, 3),
        Paced(2, 4),
        Paced(4, 2),
        Paced(2, 5),
        Paced(2, 6),
        Paced(4, 3),
        Paced(2, 7),
        Paced(8, 2),
        Paced(4, 4),
        Free(2, 4),
        Free(4, 6),
        Paced(2, 10),
        Paced(4, 5),
        Paced(8, 3),
        Free(8, 8),
        Paced(4, 7),
        Paced(16, 2),
        Free(16, 12),
        Paced(8, 5),
    ]
};

/// Enumerates gaps, the likeliest first.
pub struct GapSearch {
    question: Question,
    trials: VecDeque<Trial>,
    /// By the cycles in a stage.
    paced: BTreeMap<usize, Paced>,
    free: Option<Free>,
    /// Where each leg of each gap so far ends.
    found: Vec<Vec<(NodeId, u64)>>,
}

impl Leg {
    /// The values of its moves and of what it keeps.
    pub fn end(&self) -> impl Iterator<Item = (NodeId, u64)> + '_ {
        self.moves.iter().map(|step| (step.register, step.to)).chain(self.keep.iter().copied())
    }
}

impl GapSearch {
    pub fn new(question: Question) -> GapSearch {
        let counters = &question.shape.counters;
        let suits = |trial: &Trial| match *trial {
            Trial::Paced(_, stages) => {
                stages <= 2 * question.legs + 1 && counters.iter().any(|counter| counter.is_long())
            }
            Trial::Free(..) => !counters.is_empty(),
        };
        let trials = TRIALS.into_iter().filter(suits).collect();
        GapSearch { question, trials, paced: BTreeMap::new(), free: None, found: Vec::new() }
    }

    /// Puts one question to the solver, and a few more to polish its answer.
    pub fn step(&mut self, conflicts: u32) -> Step {
        let Some(&trial) = self.trials.front() else { return Step::Exhausted };
        let (gap, spent) = match trial {
            Trial::Paced(cycles, stages) => {
                let paced = self.paced.entry(cycles).or_insert_with(|| Paced::new(&self.question, cycles));
                let gap = paced.find(stages, conflicts);
                let spent = gap.is_none();
                (gap, spent)
            }
            Trial::Free(before, after) => {
                let free = self.free.get_or_insert_with(|| Free::new(&self.question, before, after));
                (free.find(conflicts), self.free.take_if(|free| free.is_spent()).is_some())
            }
        };
        if spent {
            self.trials.pop_front();
        }
        let Some(gap) = gap else { return Step::Working };
        let ends: Vec<_> = gap.legs.iter().flat_map(Leg::end).collect();
        if self.found.contains(&ends) {
            return Step::Working;
        }
        self.found.push(ends);
        Step::Found(gap)
    }
}
