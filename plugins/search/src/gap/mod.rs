//! Asks what is missing between a state and a goal that short searches cannot reach.
//!
//! A run takes a few real cycles, lets some counters jump, and goes on to the goal, perhaps with more
//! jumps. A jump stands for a long stretch, so its far end is a waypoint and its length is a measure.

mod free;
mod lift;
mod paced;
mod sketch;
mod stagger;

use std::ops::RangeInclusive;
use std::rc::Rc;

use cairn_model::blast::{Lit, Start, Unrolling};
use cairn_model::{Model, NodeId, Trace};

use crate::NewSolver;
use crate::shape::{Counter, Shape};
use free::Free;
pub use lift::within;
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
    /// Whether data inputs have only a few values, and uninitialised state is zero.
    pub narrow: bool,
    /// Whether free jumps, which are quick to find and often illusions, wait until the others have had their chance.
    pub wary: bool,
    /// Whether jumps may repeat a loop; counters may start in turn; and what is kept may be a range.
    pub paces: bool,
    pub staggers: bool,
    pub widens: bool,
    pub seed: u64,
    pub solver: NewSolver,
}

pub struct Gap {
    /// The real cycles before the first jump.
    pub approach: Trace,
    /// The leg of each jump, in order.
    pub legs: Vec<Leg>,
}

#[derive(Clone)]
pub struct Leg {
    /// The counters' moves, the most significant first.
    pub moves: Vec<Move>,
    /// The other registers that the rest of the run needs, with the values that will do.
    pub keep: Vec<(NodeId, RangeInclusive<u64>)>,
    /// The length of the loop before the jump, if the jump repeats one.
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

/// The trials, the cheapest first.
const TRIALS: [Trial; 16] = {
    use Trial::*;
    [
        Paced(2, 2),
        Free(2, 4),
        Paced(2, 3),
        Free(4, 6),
        Paced(4, 2),
        Paced(2, 5),
        Paced(8, 2),
        Free(8, 8),
        Paced(2, 7),
        Paced(4, 4),
        Paced(8, 3),
        Paced(2, 10),
        Paced(16, 2),
        Free(16, 12),
        Paced(4, 7),
        Paced(8, 5),
    ]
};
/// The steps after which a trial is given up.
const MOST_STEPS: u64 = 60;
/// Trial `n` begins when the others have paid `n` squared times this, in gates times conflicts.
const ADMISSION: u64 = 1_000_000;

/// Enumerates gaps, the likeliest first. The trials take turns, so a hard one holds up no other.
pub struct GapSearch {
    question: Question,
    attempts: Vec<Attempt>,
    /// What each gap so far moves and keeps.
    found: Vec<Vec<Leg>>,
}

struct Attempt {
    trial: Trial,
    search: Option<Search>,
    steps: u64,
    /// The price of a step. It rises with each, so that a trial that may be hopeless gives way.
    price: u64,
    paid: u64,
}

enum Search {
    Paced(Paced),
    Free(Free),
}

impl Move {
    pub fn distance(&self) -> u64 {
        self.from.abs_diff(self.to)
    }
}

impl GapSearch {
    pub fn new(question: Question) -> GapSearch {
        let counters = &question.shape.counters;
        let suits = |trial: &Trial| match *trial {
            Trial::Paced(_, stages) => {
                question.paces && stages <= 2 * question.legs + 1 && counters.iter().any(Counter::is_long)
            }
            Trial::Free(..) => !counters.is_empty(),
        };
        let mut trials: Vec<Trial> = TRIALS.into_iter().filter(suits).collect();
        trials.sort_by_key(|trial| question.wary && matches!(trial, Trial::Free(..)));
        let attempts = (0..).zip(trials).map(|(place, trial)| Attempt {
            trial,
            search: None,
            steps: 0,
            price: 4 + place,
            paid: ADMISSION * place * place,
        });
        GapSearch { attempts: attempts.collect(), question, found: Vec::new() }
    }

    /// Puts one question to the solver, and a few more to polish its answer.
    pub fn step(&mut self, conflicts: u32) -> Step {
        let next = self.attempts.iter_mut().enumerate().min_by_key(|(_, attempt)| attempt.paid);
        let Some((place, attempt)) = next else { return Step::Exhausted };
        let search = attempt.search.get_or_insert_with(|| match attempt.trial {
            Trial::Paced(cycles, stages) => Search::Paced(Paced::new(&self.question, cycles, stages)),
            Trial::Free(before, after) => Search::Free(Free::new(&self.question, before, after)),
        });
        let (step, sketch) = match search {
            Search::Paced(paced) => (paced.find(conflicts), &mut paced.sketch),
            Search::Free(free) => (free.find(conflicts), &mut free.sketch),
        };
        attempt.paid +=
            attempt.price * sketch.unrolling.circuit.gate_count() as u64 * std::mem::take(&mut sketch.effort);
        (attempt.steps, attempt.price) = (attempt.steps + 1, attempt.price + 1);
        if attempt.steps == MOST_STEPS || matches!(step, Step::Exhausted) {
            self.attempts.remove(place);
        }
        let targets =
            |leg: &Leg| -> Vec<_> { leg.moves.iter().map(|step| (step.register, step.to)).collect() };
        let ends =
            |legs: &[Leg]| -> Vec<_> { legs.iter().map(|leg| (targets(leg), leg.keep.clone())).collect() };
        match step {
            Step::Found(gap) if self.found.iter().all(|legs| ends(legs) != ends(&gap.legs)) => {
                self.found.push(gap.legs.clone());
                Step::Found(gap)
            }
            _ => Step::Working,
        }
    }
}
