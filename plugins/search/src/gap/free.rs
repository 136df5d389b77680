//! One jump in which counters go anywhere in a direction that they can move in.

use std::collections::BTreeSet;

use cairn_model::BinaryOp;
use cairn_model::blast::{Lit, Start};

use super::sketch::{Draft, NoDraft, Sketch, Taken, constant};
use super::{COUNTERS, Gap, Question, Step, stagger};
use crate::probe::{Found, Probe};
use crate::shape::Counter;

/// The most counters that jump freely at once. More describe no plan, unless they step together.
const MOST_MOVES: usize = 4;
/// The distance that a long counter could have gone on its own in real cycles.
const SHORT_WAY: u64 = 4;
const CEILINGS: usize = 3;
const CEILING_CONFLICTS: u32 = 50;

pub struct Free {
    pub sketch: Sketch,
    /// The indices of the counters that may move in each trial that is left, the next trial last.
    trials: Vec<Vec<usize>>,
}

impl Free {
    pub fn new(question: &Question, before: usize, after: usize) -> Free {
        let mut sketch = Sketch::new(question);
        sketch.run(before);
        sketch.jump(|unrolling, counter, _| unrolling.circuit.free_word(counter.width));
        sketch.run(after);
        let counters = &question.shape.counters;
        // A solution must have a value for every input that a later wish may read.
        for counter in counters.iter().take(COUNTERS) {
            sketch.unrolling.word(sketch.jumps[0].at - 1, counter.node);
        }
        for (counter, ends) in counters.iter().zip(&sketch.jumps[0].counters) {
            for top in ceilings(question, counter) {
                let circuit = &mut sketch.unrolling.circuit;
                let [was_above, is_above] =
                    [&ends.before, &ends.after].map(|value| circuit.less(&constant(counter, top), value));
                let rule = circuit.implies(is_above, was_above);
                circuit.require(rule);
            }
        }
        let is_free = |counter: &Counter| counter.width > 2 && !question.pinned.contains(&counter.node);
        let all = (0..sketch.jumps[0].counters.len()).filter(|&place| is_free(&counters[place]));
        let (mut long, short): (Vec<_>, Vec<_>) = all.clone().partition(|&place| counters[place].is_long());
        // What is missing is likeliest what takes longest.
        long.sort_by_key(|&place| std::cmp::Reverse(counters[place].width));
        let alone = |places: &[usize]| places.iter().map(|&place| vec![place]).collect();
        let mut trials = [alone(&long), vec![long], alone(&short), vec![all.collect()]].concat();
        trials.retain(|places| !places.is_empty());
        trials.dedup();
        trials.reverse();
        Free { sketch, trials }
    }

    /// Runs the next trial.
    pub fn find(&mut self, conflicts: u32) -> Step {
        let Some(places) = self.trials.pop() else { return Step::Exhausted };
        let rules = self.rules(&places);
        match self.sketch.draft(rules, conflicts) {
            Ok(draft) => return self.polish(draft, places).map_or(Step::Working, Step::Found),
            Err(NoDraft::Undecided) => self.trials.insert(self.trials.len().saturating_sub(2), places),
            Err(NoDraft::Impossible) => {}
        }
        Step::Working
    }

    fn polish(&mut self, mut draft: Draft, mut places: Vec<usize>) -> Option<Gap> {
        places.sort();
        let (shape, sketch) = (self.sketch.question.shape.clone(), &mut self.sketch);
        // The farthest counters are asked to stay first, so that the nearest explain the goal.
        let mut moving: Vec<usize> = places.iter().rev().copied().collect();
        moving.retain(|&place| !sketch.prefer(&mut draft, sketch.jumps[0].counters[place].stays));
        if moving.len() < places.len().clamp(1, 2) {
            return None;
        }
        let in_step = self.step_together(&moving);
        let sketch = &mut self.sketch;
        let in_step = moving.len() > 1 && sketch.question.staggers && sketch.prefer(&mut draft, in_step);
        if moving.len() > MOST_MOVES && !in_step {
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
        let mut gap = sketch.gap(&draft.solution, &[Taken { place: 0, moving, period: None }])?;
        if let [step] = gap.legs[0].moves[..]
            && step.distance() <= SHORT_WAY
            && shape.counters.iter().any(|counter| counter.node == step.register && counter.is_long())
        {
            return None;
        } else if in_step {
            gap.legs = stagger::legs(gap.legs.remove(0));
        }
        (!gap.legs.is_empty()).then_some(gap)
    }

    /// A literal: in the cycle before the jump, each of these counters goes by one the way that it then jumps.
    fn step_together(&mut self, places: &[usize]) -> Lit {
        let Sketch { question, unrolling, jumps, .. } = &mut self.sketch;
        let mut steps = Vec::new();
        for &place in places {
            let (counter, ends) = (&question.shape.counters[place], &jumps[0].counters[place]);
            let (earlier, circuit) = (unrolling.word(jumps[0].at - 1, counter.node), &mut unrolling.circuit);
            let [up, down] =
                [BinaryOp::Add, BinaryOp::Sub].map(|op| circuit.binary(op, &earlier, &constant(counter, 1)));
            let stepped = circuit.select(ends.rises, &up, &down);
            steps.push(circuit.equal(&stepped, &ends.before));
        }
        unrolling.circuit.all(steps)
    }

    /// The rules under which only the counters with these indices move.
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

/// The values that the design compares a counter with, and from which it never steps higher.
fn ceilings(question: &Question, counter: &Counter) -> Vec<u64> {
    let is_ceiling = |&top: &u64| {
        let mut probe = Probe::new(question.model, Start::Anywhere, 0, (question.solver)());
        probe.unrolling.replace(0, counter.node, constant(counter, top));
        let next = probe.unrolling.word(1, counter.node);
        let passes = probe.unrolling.circuit.less(&constant(counter, top), &next);
        matches!(probe.find(1, passes, CEILING_CONFLICTS), Found::Nothing)
    };
    let limits: BTreeSet<u64> =
        counter.limits.iter().map(|limit| limit.0).filter(|_| counter.rises).collect();
    limits.into_iter().rev().take(CEILINGS).filter(is_ceiling).collect()
}
