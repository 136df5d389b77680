//! Asks what is missing between a state and a goal that short searches cannot reach.
//!
//! A run takes a few real cycles, lets some counters jump, and takes a few more to the goal. The
//! jump stands for a long stretch, so its far end is a waypoint and its length is a measure.

mod jump;
mod lift;

use std::collections::VecDeque;
use std::rc::Rc;

use cairn_model::blast::{Lit, Start, Unrolling};
use cairn_model::{Model, NodeId, Trace};

use crate::NewSolver;
use crate::shape::Shape;
use jump::{Jump, Kind};

/// The real cycles before and after the jump, in the order of trial.
const SPANS: [(usize, usize); 4] = [(2, 4), (4, 6), (8, 8), (16, 12)];
/// The longest loop that a paced jump repeats.
const LONGEST_LOOP: usize = 8;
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
    pub seed: u64,
    pub solver: NewSolver,
}

pub struct Gap {
    /// The real cycles before the jump.
    pub approach: Trace,
    /// The most significant first.
    pub moves: Vec<Move>,
    /// The other registers that the goal needs, with their values at the jump.
    pub keep: Vec<(NodeId, u64)>,
    /// The jump repeats this many last cycles of the approach.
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

/// Enumerates gaps, the likeliest first.
pub struct GapSearch {
    question: Question,
    spans: std::slice::Iter<'static, (usize, usize)>,
    jump: Option<(Jump, VecDeque<Kind>)>,
    /// Where each gap so far ends.
    found: Vec<Vec<(NodeId, u64)>>,
}

impl GapSearch {
    pub fn new(question: Question) -> GapSearch {
        let spans = if question.shape.counters.is_empty() { &[] } else { &SPANS[..] };
        GapSearch { question, spans: spans.iter(), jump: None, found: Vec::new() }
    }

    /// Tries one kind of jump.
    pub fn step(&mut self, conflicts: u32) -> Step {
        let Some((jump, kind)) =
            self.jump.as_mut().and_then(|(jump, kinds)| Some((jump, kinds.pop_front()?)))
        else {
            let Some(&(before, after)) = self.spans.next() else { return Step::Exhausted };
            // The first cycle from an initial state goes to reset.
            let first = usize::from(matches!(self.question.start, Start::Initial));
            let jump = Jump::new(&self.question, first + before, after);
            let paced = (1..=before.min(LONGEST_LOOP)).map(Kind::Paced);
            let free = jump.free_to_move().map(Kind::Alone).chain([Kind::Together]);
            let kinds = paced.chain(free).collect();
            self.jump = Some((jump, kinds));
            return Step::Working;
        };
        let Some(gap) = jump.find(kind, conflicts) else { return Step::Working };
        if let (Kind::Paced(_), Some((_, kinds))) = (kind, &mut self.jump) {
            // The jump has ruled these moves out, so the same question gets another answer.
            kinds.push_front(kind);
        }
        let end: Vec<_> =
            gap.moves.iter().map(|m| (m.register, m.to)).chain(gap.keep.iter().copied()).collect();
        if self.found.contains(&end) {
            return Step::Working;
        }
        self.found.push(end);
        Step::Found(gap)
    }
}
