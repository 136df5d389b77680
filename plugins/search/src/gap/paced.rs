//! Jumps that repeat the loop before them, as in loop acceleration (Kroening, Lewis and
//! Weissenbacher, CAV 2013). That keeps the relations among counters, so their ends are very likely
//! reachable.

use cairn_model::blast::{Lit, Unrolling, Word};
use cairn_model::{BinaryOp, Op};
use rustc_hash::FxHashMap;

use super::sketch::{Draft, Jump, NoDraft, Sketch, Taken, constant};
use super::{COUNTERS, Gap, Question, Step};
use crate::shape::{Counter, Shape};

const LONGEST_LOOP: usize = 8;
/// The base-2 logarithm of the fewest times that a jump repeats its loop. Real cycles can do less.
const FEWEST_REPEATS: usize = 2;

/// Stages of real cycles, with an optional jump between each and the next.
pub struct Paced {
    pub sketch: Sketch,
    cycles: usize,
    choices: Vec<Choice>,
    /// Whether there may be a run that takes all its jumps and ends each somewhere special. While so, every other
    /// question asks for one. Most of the solver's time goes to other runs.
    may_be_bold: bool,
    was_bold: bool,
}

/// What the solver decides about one jump.
struct Choice {
    /// A literal for each length of the loop from 1, which is true if the jump repeats that loop.
    periods: Vec<Lit>,
    taken: Lit,
    /// A literal that is true if the jump ends at an edge.
    snapped: Lit,
    repeats: Word,
}

impl Paced {
    /// A search with `stages` stages, each of `cycles` cycles.
    pub fn new(question: &Question, cycles: usize, stages: usize) -> Paced {
        let mut sketch = Sketch::new(question);
        sketch.run(cycles);
        let mut paced = Paced { sketch, cycles, choices: Vec::new(), may_be_bold: true, was_bold: false };
        (1..stages).for_each(|_| paced.add_stage());
        paced
    }

    /// Looks for a gap that differs from those before it.
    pub fn find(&mut self, conflicts: u32) -> Step {
        self.was_bold = self.may_be_bold && !self.was_bold;
        let bold =
            self.choices.iter().filter(|_| self.was_bold).flat_map(|choice| [choice.taken, choice.snapped]);
        let bold: Vec<Lit> = bold.collect();
        match self.sketch.draft(bold.clone(), conflicts) {
            Ok(draft) => self.polish(draft.without(bold.len())).map_or(Step::Working, Step::Found),
            Err(NoDraft::Impossible) if !self.was_bold => Step::Exhausted,
            Err(lack) => {
                self.may_be_bold &= lack == NoDraft::Undecided;
                Step::Working
            }
        }
    }

    fn polish(&mut self, mut draft: Draft) -> Option<Gap> {
        let (sketch, choices) = (&mut self.sketch, &self.choices);
        let taken: Vec<usize> = (0..choices.len())
            .rev()
            .filter(|&place| !sketch.prefer(&mut draft, !choices[place].taken))
            .collect();
        let shape = sketch.question.shape.clone();
        let (mut legs, mut same) = (Vec::new(), Vec::new());
        for &place in taken.iter().rev() {
            let Choice { periods, repeats, .. } = &choices[place];
            let period = 1 + periods.iter().position(|&period| sketch.prefer(&mut draft, period))?;
            for &bit in repeats.iter().rev().take(3) {
                sketch.prefer(&mut draft, !bit);
            }
            let long = (0..sketch.jumps[place].counters.len())
                .rev()
                .filter(|&counter| shape.counters[counter].is_long());
            let mut moving = Vec::new();
            for counter in long {
                let stays = sketch.jumps[place].counters[counter].stays;
                let stayed = sketch.prefer(&mut draft, stays);
                moving.extend((!stayed).then_some(counter));
                same.push(stays.is(stayed));
            }
            moving.reverse();
            legs.push(Taken { place, moving, period: Some(period) });
        }
        let again = sketch.unrolling.circuit.all(same);
        sketch.unrolling.circuit.require(!again);
        sketch.gap(&draft.solution, &legs).filter(|gap| gap.legs.len() <= sketch.question.legs)
    }

    fn add_stage(&mut self) {
        let (shape, at) = (self.sketch.question.shape.clone(), self.sketch.arrivals.len());
        let circuit = &mut self.sketch.unrolling.circuit;
        let periods: Vec<Lit> = (0..self.cycles.min(LONGEST_LOOP)).map(|_| circuit.free()).collect();
        let widest = shape.counters.iter().take(COUNTERS).map(|counter| counter.width).max().unwrap_or(1);
        let mut choice = Choice {
            snapped: Lit::TRUE,
            taken: circuit.any(periods.iter().copied()),
            periods,
            repeats: circuit.free_word(widest),
        };
        let (mut rules, mut long_moves) = (Vec::new(), Vec::new());
        self.sketch.jump(|unrolling, counter, before| {
            let (after, moves) = choice.land(unrolling, counter, before, at, &mut rules);
            long_moves.extend(counter.is_long().then_some(moves));
            after
        });
        let (unrolling, jump) =
            (&mut self.sketch.unrolling, self.sketch.jumps.last_mut().expect("just added"));
        choice.carry_along(unrolling, &shape, jump);
        choice.stay_alike(unrolling, &shape, at, &mut rules);
        choice.snapped = ends_at_an_edge(unrolling, &shape, jump);
        let circuit = &mut unrolling.circuit;
        let (moves, far) =
            (circuit.any(long_moves), circuit.any(choice.repeats.iter().skip(FEWEST_REPEATS).copied()));
        rules.extend([(choice.taken, moves), (choice.taken, far)]);
        for (condition, rule) in rules {
            let rule = circuit.implies(condition, rule);
            circuit.require(rule);
        }
        self.choices.push(choice);
        self.sketch.run(self.cycles);
    }
}

/// Rules, each a condition and what must then be true.
type Rules = Vec<(Lit, Lit)>;

impl Choice {
    /// Each period's literal, with the cycle in which its loop begins.
    fn loops(&self, at: usize) -> impl Iterator<Item = (Lit, usize)> + '_ {
        self.periods.iter().zip(1..).map(move |(&chosen, period)| (chosen, at - period))
    }

    /// The counter's value after the jump, and whether it moves. It takes one step in the loop, or none.
    fn land(
        &self,
        unrolling: &mut Unrolling,
        counter: &Counter,
        before: &Word,
        at: usize,
        rules: &mut Rules,
    ) -> (Word, Lit) {
        let stride = constant(counter, counter.stride);
        let (low, high) = self.repeats.split_at(counter.width as usize);
        let circuit = &mut unrolling.circuit;
        let (way, overflows) =
            (circuit.binary(BinaryOp::Mul, &low.into(), &stride), circuit.any(high.iter().copied()));
        let (mut after, mut first, mut moves) = (before.clone(), before.clone(), Lit::FALSE);
        for (can, on, back) in
            [(counter.rises, BinaryOp::Add, BinaryOp::Sub), (counter.falls, BinaryOp::Sub, BinaryOp::Add)]
        {
            let wanted = if can { circuit.free() } else { continue };
            let goes = circuit.all([self.taken, wanted, !moves]);
            let (landed, began) = (circuit.binary(on, before, &way), circuit.binary(back, before, &stride));
            if counter.is_long() {
                let (lesser, greater) =
                    if on == BinaryOp::Add { (before, &landed) } else { (&landed, before) };
                let onward = circuit.less(lesser, greater);
                rules.extend([(goes, !overflows), (goes, onward)]);
            }
            (after, first) = (circuit.select(goes, &landed, &after), circuit.select(goes, &began, &first));
            moves = circuit.or(moves, goes);
        }
        // A loop that loads the counter would not move it a second time.
        let mut counts = Lit::TRUE;
        for (chosen, cycle) in self.loops(at) {
            let (real, here) =
                (unrolling.word(cycle, counter.node), builds_on_itself(unrolling, cycle, counter));
            counts = unrolling.circuit.and(counts, here);
            rules.push((chosen, unrolling.circuit.equal(&real, &first)));
            rules.push((chosen, unrolling.circuit.implies(moves, counts)));
        }
        (after, moves)
    }

    /// Moves each bound that the loop writes to as far as the counter that it is compared with.
    fn carry_along(&self, unrolling: &mut Unrolling, shape: &Shape, jump: &mut Jump) {
        for &(bound, place) in &shape.bounds {
            let before = unrolling.word(jump.at, bound);
            let Some(ends) = jump.counters.get(place).filter(|ends| ends.after.len() == before.len()) else {
                continue;
            };
            let mut written = Lit::FALSE;
            for (chosen, cycle) in self.loops(jump.at) {
                let first = unrolling.word(cycle, bound);
                let same = unrolling.circuit.equal(&first, &before);
                written = unrolling.circuit.ite(chosen, !same, written);
            }
            let circuit = &mut unrolling.circuit;
            let way = circuit.binary(BinaryOp::Sub, &ends.after, &ends.before);
            let carried = circuit.binary(BinaryOp::Add, &before, &way);
            let after = circuit.select(written, &carried, &before);
            unrolling.replace(jump.at + 1, bound, after.clone());
            jump.followers.push((bound, after));
        }
    }

    /// Adds the rules that the loop repeats only while control comes back and no comparison changes. The jump may end
    /// where one does.
    fn stay_alike(&self, unrolling: &mut Unrolling, shape: &Shape, at: usize, rules: &mut Rules) {
        for (chosen, cycle) in self.loops(at) {
            for &node in shape.control.iter().chain(&shape.tests) {
                let (first, last) = (unrolling.word(cycle, node), unrolling.word(at, node));
                rules.push((chosen, unrolling.circuit.equal(&first, &last)));
            }
        }
        for &(a, b) in &shape.comparisons {
            let order = |unrolling: &mut Unrolling, cycle| {
                let (a, b) = (unrolling.word(cycle, a), unrolling.word(cycle, b));
                [unrolling.circuit.less(&a, &b), unrolling.circuit.less(&b, &a)]
            };
            let (last, landed) = (order(unrolling, at), order(unrolling, at + 1));
            rules.extend([(last[0], !landed[1]), (last[1], !landed[0])]);
            for (chosen, cycle) in self.loops(at) {
                let first = order(unrolling, cycle);
                rules.push((chosen, unrolling.circuit.equal(&first, &last)));
            }
        }
    }
}

/// A literal that is true when the counter's next value comes from its own in this cycle.
fn builds_on_itself(unrolling: &mut Unrolling, cycle: usize, counter: &Counter) -> Lit {
    let mut flows = FxHashMap::from_iter([(counter.node, Lit::TRUE)]);
    let mut last = Lit::TRUE;
    for &node in &counter.feedback {
        let flow = |operand| flows.get(&operand).copied().unwrap_or(Lit::FALSE);
        last = match *unrolling.model().op(node) {
            Op::Ite(c, t, e) => {
                let c = unrolling.bit(cycle, c);
                unrolling.circuit.ite(c, flow(t), flow(e))
            }
            ref op => unrolling.circuit.any(op.operands().map(flow)),
        };
        flows.insert(node, last);
    }
    last
}

/// A literal that is true when the jump ends where a comparison changes, or where a counter is about to wrap.
fn ends_at_an_edge(unrolling: &mut Unrolling, shape: &Shape, jump: &Jump) -> Lit {
    let mut edges = Vec::new();
    for &(a, b) in &shape.comparisons {
        let [before, after] = [jump.at, jump.at + 1].map(|cycle| {
            let (a, b) = (unrolling.word(cycle, a), unrolling.word(cycle, b));
            unrolling.circuit.equal(&a, &b)
        });
        edges.push(unrolling.circuit.and(!before, after));
    }
    for (counter, ends) in shape.counters.iter().zip(&jump.counters).filter(|(counter, _)| counter.is_long())
    {
        for end in counter.ends() {
            let there = unrolling.circuit.equal(&ends.after, &constant(counter, end));
            edges.push(unrolling.circuit.and(there, !ends.stays));
        }
    }
    unrolling.circuit.any(edges)
}
