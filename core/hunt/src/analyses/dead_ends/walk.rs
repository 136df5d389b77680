//! Makes one legal run longer and longer, a stride at a time, and watches for a state that it has been in.
//!
//! The walk repeats the inputs of the last stride while those are legal. Otherwise a solver finds new ones, from
//! further and further back.

use cairn_model::blast::{Answer, Solver, Start, Unrolling};
use cairn_model::{Bv, Interpreter, Model, Trace, Value};
use cairn_sat::Cadical;

use super::IsStopped;

const STRIDE: usize = 16;
/// The conflict limit of one solver call: at first, and once the walk is in earnest.
const CONFLICTS: [u32; 2] = [500, 20_000];
/// The most gates of one solver call, and of all calls together.
const MOST_GATES: usize = 1 << 21;
const MOST_WORK: usize = 1 << 24;
/// Once the solver has had so many gates, the inputs of the latest cycles are tried first in any order.
const MUCH_WORK: usize = 1 << 19;
const REUSED: usize = 4 * STRIDE;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The run's last cycle starts in the same state as the cycle `from`.
    Loop { from: usize },
    /// The run is as long as was asked, or as the limit on work allowed.
    Alive,
    /// No way to extend the run was found.
    Stuck,
    /// No run has so many cycles.
    Dead { cycles: usize },
}

pub struct Walk<'m> {
    model: &'m Model,
    /// The places of the states that the constraints depend on.
    relevant: Vec<usize>,
    pub trace: Trace,
    /// The state after each stride.
    states: Vec<Vec<Value>>,
    work: usize,
    is_stopped: IsStopped<'m>,
    pub is_in_earnest: bool,
}

impl<'m> Walk<'m> {
    pub fn new(model: &'m Model, relevant: Vec<usize>, is_stopped: IsStopped<'m>) -> Walk<'m> {
        let (trace, states) = (Trace::default(), Vec::new());
        Walk { model, relevant, trace, states, work: 0, is_stopped, is_in_earnest: false }
    }

    /// Extends the run until it has `cycles` cycles.
    pub fn go(&mut self, cycles: usize) -> Ending {
        while self.trace.inputs.len() < cycles && self.work < MOST_WORK && !(self.is_stopped)() {
            let last = self.trace.inputs[self.trace.inputs.len().saturating_sub(STRIDE)..].to_vec();
            if (last.is_empty() || !self.follow(last) && !self.improvise())
                && let Err(ending) = self.solve()
            {
                return ending;
            }
            // Brent's way to find a cycle: compare with the state at the last power of two.
            let (strides, mark) = (self.states.len(), self.states.len().next_power_of_two() / 2);
            let is_same = |&at: &usize| self.states[strides - 1][at] == self.states[mark - 1][at];
            if mark > 0 && self.relevant.iter().all(is_same) {
                self.trace.inputs.push(self.trace.inputs[mark * STRIDE].clone());
                return Ending::Loop { from: mark * STRIDE };
            }
        }
        Ending::Alive
    }

    /// The state after the last stride.
    pub fn state(&self) -> Option<&[Value]> {
        self.states.last().map(Vec::as_slice)
    }

    /// Repeats the last cycle's inputs and keeps nothing. Gives the run's length, if it ends within `more` cycles.
    pub fn coast(&self, more: usize) -> Option<usize> {
        let (mut run, row) = (Interpreter::at(self.model, self.states.last()?), self.trace.inputs.last()?);
        let ends = |_: &usize| {
            run.evaluate(row);
            let is_legal = self.model.constraints.iter().all(|&node| run.holds(node));
            run.advance();
            !is_legal
        };
        (self.trace.inputs.len()..).take(more).take_while(|_| !(self.is_stopped)()).find(ends)
    }

    /// Takes one stride with these inputs, if they are legal.
    fn follow(&mut self, rows: Vec<Vec<Bv>>) -> bool {
        let mut run = match self.states.last() {
            Some(state) => Interpreter::at(self.model, state),
            None => Interpreter::new(self.model, &self.trace.initial),
        };
        for row in &rows {
            run.evaluate(row);
            if !self.model.constraints.iter().all(|&node| run.holds(node)) {
                return false;
            }
            run.advance();
        }
        self.states.push(run.state());
        self.trace.inputs.extend(rows);
        true
    }

    /// Takes one stride, if each of its cycles is legal with the inputs of some recent one.
    fn improvise(&mut self) -> bool {
        let Some(state) = self.states.last().filter(|_| self.work > MUCH_WORK) else { return false };
        let recent = &self.trace.inputs[self.trace.inputs.len().saturating_sub(REUSED)..];
        let (mut run, mut rows) = (Interpreter::at(self.model, state), Vec::new());
        for cycle in 0..STRIDE {
            let legal = recent.iter().cycle().skip(cycle).take(recent.len()).find(|row| {
                run.evaluate(row);
                self.model.constraints.iter().all(|&node| run.holds(node))
            });
            let Some(row) = legal else { return false };
            rows.push(row.clone());
            run.advance();
        }
        self.states.push(run.state());
        self.trace.inputs.extend(rows);
        true
    }

    /// Makes the run one stride longer, such that it could take one more.
    fn solve(&mut self) -> Result<(), Ending> {
        let strides = self.states.len();
        for back in (0..usize::BITS).map(|power| ((1usize << power) - 1).min(strides)) {
            let kept = strides - back;
            let start = kept.checked_sub(1).map_or(Start::Initial, |at| Start::At(self.states[at].clone()));
            let (mut unrolling, cycles) = (Unrolling::new(self.model, start, 0), (back + 2) * STRIDE);
            for cycle in 0..cycles {
                let legal = unrolling.legal(cycle);
                unrolling.circuit.require(legal);
                let is_large =
                    unrolling.size() > MOST_GATES || cycle * self.model.node_count() > 16 * MOST_WORK;
                if is_large || (self.is_stopped)() {
                    return Err(Ending::Stuck);
                }
            }
            self.work += unrolling.size();
            let conflicts = CONFLICTS[usize::from(self.is_in_earnest)];
            match Solver::new(Box::new(Cadical::new())).solve(&unrolling.circuit, &[], conflicts) {
                Answer::Sat(found) => {
                    let Trace { initial, inputs } = unrolling.trace(&found, cycles - STRIDE);
                    self.states.truncate(kept);
                    self.trace.inputs.truncate(kept * STRIDE);
                    if kept == 0 {
                        self.trace.initial = initial;
                    }
                    let is_legal = inputs.chunks(STRIDE).all(|rows| self.follow(rows.to_vec()));
                    return if is_legal { Ok(()) } else { Err(Ending::Stuck) };
                }
                Answer::Unsat if kept == 0 => return Err(Ending::Dead { cycles }),
                Answer::Unsat => {}
                Answer::Open => break,
            }
        }
        Err(Ending::Stuck)
    }
}
