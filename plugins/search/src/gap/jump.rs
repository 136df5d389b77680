//! One unrolling with a jump in its middle, and the kinds of jump that it can be asked for.

use cairn_model::blast::{Answer, Assignment, Circuit, Lit, Solver, Unrolling, Word};
use cairn_model::{BinaryOp, Bv};

use super::{COUNTERS, Gap, Move, Question, lift};
use crate::shape::Counter;

/// More counters than this, jumping freely at once, describe no plan.
const MOST_MOVES: usize = 4;

#[derive(Clone, Copy)]
pub enum Kind {
    /// The last cycles before the jump are a loop, and the jump is where repeating it leads. That
    /// keeps the relations among counters, so its end is very likely reachable.
    Paced(usize),
    /// One counter goes anywhere in a direction that it can move in.
    Alone(usize),
    /// As few counters as possible do.
    Together,
}

/// A counter on both sides of the jump.
struct Ends {
    before: Word,
    after: Word,
    stays: Lit,
    rises: Lit,
}

pub struct Jump {
    question: Question,
    unrolling: Unrolling<'static>,
    solver: Solver,
    /// The jump leaves from this cycle and lands in the next.
    at: usize,
    counters: Vec<Ends>,
    /// For each cycle after the jump, that a legal run reaches the goal in it.
    arrivals: Vec<Lit>,
    /// How often a paced jump repeats its loop.
    repeats: Word,
}

fn constant(counter: &Counter, value: u64) -> Word {
    Circuit::constant(&Bv::new(counter.width, value))
}

impl Jump {
    pub fn new(question: &Question, at: usize, cycles_after: usize) -> Jump {
        let mut unrolling = Unrolling::new(question.model, question.start.clone(), question.seed);
        unrolling.stall(at);
        let ends = |counter: &Counter| {
            let (before, after) =
                (unrolling.word(at, counter.node), unrolling.circuit.free_word(counter.width));
            unrolling.replace(at + 1, counter.node, after.clone());
            let (stays, rises) =
                (unrolling.circuit.equal(&before, &after), unrolling.circuit.less(&before, &after));
            Ends { before, after, stays, rises }
        };
        let counters: Vec<Ends> = question.shape.counters.iter().take(COUNTERS).map(ends).collect();
        let (mut alive, mut arrivals) = (Lit::TRUE, Vec::new());
        for cycle in (0..at).chain(at + 1..=at + cycles_after) {
            let legal = unrolling.legal(cycle);
            alive = unrolling.circuit.and(alive, legal);
            if cycle > at {
                let goal = (question.goal)(&mut unrolling, cycle);
                arrivals.push(unrolling.circuit.and(alive, goal));
            }
        }
        let arrives = unrolling.circuit.any(arrivals.iter().copied());
        unrolling.circuit.require(arrives);
        let widest = counters.iter().map(|ends| ends.after.len()).max().unwrap_or(1);
        let repeats = unrolling.circuit.free_word(widest as u32);
        Jump {
            question: question.clone(),
            unrolling,
            solver: (question.solver)(),
            at,
            counters,
            arrivals,
            repeats,
        }
    }

    /// The places of the counters that may jump freely.
    pub fn free_to_move(&self) -> impl Iterator<Item = usize> + '_ {
        let free = |counter: &Counter| counter.width > 2 && !self.question.pinned.contains(&counter.node);
        (0..self.counters.len()).filter(move |&place| free(&self.question.shape.counters[place]))
    }

    pub fn find(&mut self, kind: Kind, conflicts: u32) -> Option<Gap> {
        let shape = self.question.shape.clone();
        let mut assumed = match kind {
            Kind::Paced(period) => vec![self.paced(period)],
            Kind::Alone(place) => self.free(&[place]),
            Kind::Together => self.free(&self.free_to_move().collect::<Vec<_>>()),
        };
        let mut best = self.solve(&assumed, conflicts)?;
        let mut prefer = |this: &mut Jump, best: &mut Assignment, wish: Lit| {
            assumed.push(wish);
            let granted = best.covers(wish) && best.bit(wish)
                || this.solve(&assumed, conflicts).map(|better| *best = better).is_some();
            assumed.truncate(assumed.len() - usize::from(!granted));
            granted
        };
        // The farthest counters are asked to stay first, so that the nearest explain the goal.
        let mut moving = Vec::new();
        for place in (0..self.counters.len()).rev() {
            let stays = self.counters[place].stays;
            if !prefer(self, &mut best, stays) {
                moving.push(place);
            }
        }
        let period = if let Kind::Paced(period) = kind { Some(period) } else { None };
        match kind {
            Kind::Paced(_) => moving.retain(|&place| shape.counters[place].is_long()),
            Kind::Together if moving.len() < 2 || moving.len() > MOST_MOVES => return None,
            // A narrow counter counts the rounds of a wide one more often than the reverse.
            _ => moving.sort_by_key(|&place| shape.counters[place].width),
        }
        if moving.is_empty() {
            return None;
        }
        // A value that the design itself looks for makes the best waypoint; failing that, the nearest.
        let mut at_limit = false;
        for &place in &moving {
            let (counter, after) = (&shape.counters[place], self.counters[place].after.clone());
            at_limit |= counter.limits.iter().map(|limit| limit.0).chain(counter.ends()).any(|limit| {
                let there = self.unrolling.circuit.equal(&after, &constant(counter, limit));
                prefer(self, &mut best, there)
            });
        }
        for &place in moving.iter().filter(|_| !at_limit) {
            let rising = best.bit(self.counters[place].rises);
            for &bit in self.counters[place].after.clone().iter().rev() {
                prefer(self, &mut best, bit.is(!rising));
            }
        }
        for arrival in self.arrivals.clone() {
            if prefer(self, &mut best, arrival) {
                break;
            }
        }
        Some(self.gap(&best, &moving, period))
    }

    fn gap(&mut self, solution: &Assignment, moving: &[usize], period: Option<usize>) -> Gap {
        let value = |word: &Word| solution.word(word).to_u64().expect("a counter fits a word");
        let (shape, counters) = (&self.question.shape, &self.counters);
        let moves = moving.iter().map(|&place| Move {
            register: shape.counters[place].node,
            from: value(&counters[place].before),
            to: value(&counters[place].after),
            rising: solution.bit(counters[place].rises),
        });
        let moves: Vec<Move> = moves.collect();
        let landed =
            shape.counters.iter().zip(counters).map(|(counter, ends)| (counter.node, value(&ends.after)));
        let arrival =
            self.arrivals.iter().position(|&arrival| solution.bit(arrival)).expect("the run arrives");
        let mut approach = self.unrolling.trace(solution, self.at + 2 + arrival);
        let departure = approach.inputs.split_off(self.at + 1);
        approach.inputs.truncate(self.at);
        let keep = lift::needed(&self.question, &approach, landed.collect(), &moves, &departure);
        if period.is_some() {
            let long = shape.counters.iter().zip(counters).filter(|(counter, _)| counter.is_long());
            let same =
                long.flat_map(|(_, ends)| [ends.stays, ends.rises].map(|lit| lit.is(solution.bit(lit))));
            let same = self.unrolling.circuit.all(same);
            let paced = self.unrolling.circuit.any(self.repeats.iter().copied());
            let again = self.unrolling.circuit.and(same, paced);
            self.unrolling.circuit.require(!again);
        }
        Gap { approach, moves, keep, period }
    }

    fn solve(&mut self, assumed: &[Lit], conflicts: u32) -> Option<Assignment> {
        match self.solver.solve(&self.unrolling.circuit, assumed, conflicts) {
            Answer::Sat(assignment) => Some(assignment),
            Answer::Unsat | Answer::Open => None,
        }
    }

    /// Only the counters at these places move.
    fn free(&mut self, places: &[usize]) -> Vec<Lit> {
        let circuit = &mut self.unrolling.circuit;
        let counters = self.question.shape.counters.iter().zip(&self.counters).enumerate();
        let rule = |(place, (counter, ends)): (usize, (&Counter, &Ends))| match (counter.rises, counter.falls)
        {
            _ if !places.contains(&place) => ends.stays,
            (true, false) => circuit.or(ends.stays, ends.rises),
            (false, true) => !ends.rises,
            _ => Lit::TRUE,
        };
        counters.map(rule).collect()
    }

    /// The last `period` cycles before the jump are a loop, and the jump repeats it.
    fn paced(&mut self, period: usize) -> Lit {
        let (shape, unrolling, at) = (&self.question.shape, &mut self.unrolling, self.at);
        let (mut rules, mut long_moves) = (Vec::new(), Vec::new());
        for &register in &shape.control {
            let (first, last) = (unrolling.word(at - period, register), unrolling.word(at, register));
            rules.push(unrolling.circuit.equal(&first, &last));
        }
        for (counter, ends) in shape.counters.iter().zip(&self.counters) {
            let first = unrolling.word(at - period, counter.node);
            let circuit = &mut unrolling.circuit;
            let stride = constant(counter, counter.stride);
            let (low, high) = self.repeats.split_at(counter.width as usize);
            let way = circuit.binary(BinaryOp::Mul, &low.into(), &stride);
            let overflows = circuit.any(high.iter().copied());
            let still = circuit.equal(&first, &ends.before);
            let mut cases = vec![circuit.and(still, ends.stays)];
            for (op, rising) in [(BinaryOp::Add, true), (BinaryOp::Sub, false)] {
                let (stepped, landed) =
                    (circuit.binary(op, &first, &stride), circuit.binary(op, &ends.before, &way));
                let mut case =
                    vec![circuit.equal(&stepped, &ends.before), circuit.equal(&landed, &ends.after)];
                if counter.is_long() {
                    case.extend([!overflows, !ends.stays, ends.rises.is(rising)]);
                }
                cases.push(circuit.all(case));
            }
            rules.push(circuit.any(cases));
            long_moves.extend(counter.is_long().then_some(!ends.stays));
        }
        // The loop stays the same only while every comparison does. The jump may end where one changes.
        for &(a, b) in &shape.comparisons {
            let [first, last, landed] = [at - period, at, at + 1].map(|cycle| {
                let (a, b) = (unrolling.word(cycle, a), unrolling.word(cycle, b));
                [unrolling.circuit.less(&a, &b), unrolling.circuit.less(&b, &a)]
            });
            let circuit = &mut unrolling.circuit;
            rules.push(circuit.equal(&first, &last));
            rules.extend([!circuit.and(last[0], landed[1]), !circuit.and(last[1], landed[0])]);
        }
        rules.push(unrolling.circuit.any(long_moves));
        unrolling.circuit.all(rules)
    }
}
