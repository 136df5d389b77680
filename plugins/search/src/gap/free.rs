//! One jump in which counters go anywhere in a direction that they can move in.

use cairn_model::blast::Lit;

use super::sketch::{Sketch, Taken, constant};
use super::{Gap, Question};
use crate::shape::Counter;

/// More counters than this, jumping freely at once, describe no plan.
const MOST_MOVES: usize = 4;

pub struct Free {
    sketch: Sketch,
    /// The places of the counters that may move, in the trials that are left: each alone, and then all.
    trials: Vec<Vec<usize>>,
}

impl Free {
    pub fn new(question: &Question, before: usize, after: usize) -> Free {
        let mut sketch = Sketch::new(question);
        sketch.run(before);
        sketch.jump(|unrolling, counter, _| unrolling.circuit.free_word(counter.width));
        sketch.run(after);
        let is_free = |counter: &Counter| counter.width > 2 && !question.pinned.contains(&counter.node);
        let all =
            (0..sketch.jumps[0].counters.len()).filter(|&place| is_free(&question.shape.counters[place]));
        let trials = [all.clone().collect()].into_iter().chain(all.rev().map(|place| vec![place])).collect();
        Free { sketch, trials }
    }

    pub fn is_spent(&self) -> bool {
        self.trials.is_empty()
    }

    /// Runs the next trial.
    pub fn find(&mut self, conflicts: u32) -> Option<Gap> {
        let places = self.trials.pop()?;
        let (rules, sketch) = (self.rules(&places), &mut self.sketch);
        let shape = sketch.question.shape.clone();
        let mut draft = sketch.draft(rules, 0, conflicts)?;
        // The farthest counters are asked to stay first, so that the nearest explain the goal.
        let mut moving: Vec<usize> = places.iter().rev().copied().collect();
        moving.retain(|&place| !sketch.prefer(&mut draft, sketch.jumps[0].counters[place].stays));
        if moving.len() < places.len().clamp(1, 2) || moving.len() > MOST_MOVES {
            return None;
        }
        // A narrow counter counts the rounds of a wide one more often than the reverse.
        moving.sort_by_key(|&place| shape.counters[place].width);
        // A value that the design itself looks for makes the best waypoint; failing that, the nearest.
        let mut at_limit = false;
        for &place in &moving {
            let (counter, after) = (&shape.counters[place], sketch.jumps[0].counters[place].after.clone());
            at_limit |= counter.limits.iter().map(|limit| limit.0).chain(counter.ends()).any(|limit| {
                let there = sketch.unrolling.circuit.equal(&after, &constant(counter, limit));
                sketch.prefer(&mut draft, there)
            });
        }
        for &place in moving.iter().filter(|_| !at_limit) {
            let rising = draft.solution.bit(sketch.jumps[0].counters[place].rises);
            for &bit in sketch.jumps[0].counters[place].after.clone().iter().rev() {
                sketch.prefer(&mut draft, bit.is(!rising));
            }
        }
        let later = sketch.arrivals[sketch.jumps[0].at + 1..].to_vec();
        later.into_iter().find(|&arrival| sketch.prefer(&mut draft, arrival));
        sketch.gap(&draft.solution, &[Taken { place: 0, moving, period: None }])
    }

    /// Only the counters at these places move.
    fn rules(&mut self, places: &[usize]) -> Vec<Lit> {
        let Sketch { question, unrolling, jumps, .. } = &mut self.sketch;
        let counters = question.shape.counters.iter().zip(&jumps[0].counters).enumerate();
        let rules = counters.map(|(place, (counter, ends))| match (counter.rises, counter.falls) {
            _ if !places.contains(&place) => ends.stays,
            (true, false) => unrolling.circuit.or(ends.stays, ends.rises),
            (false, true) => !ends.rises,
            _ => Lit::TRUE,
        });
        rules.collect()
    }
}
