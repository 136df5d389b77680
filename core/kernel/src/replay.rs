//! Replays traces on the plain interpreter.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cairn_model::{Bv, Interpreter, Model, NodeId, PackedTrace, Rows, Sort, Value};

use crate::{Kernel, Query, Rejection};

/// The cycles from one checkpoint of a trace to the next.
const STRIDE: usize = 1 << 16;

/// A run from reset in which every assumption holds in every cycle. It shares its prefix with the
/// trace that it extends.
#[derive(Debug)]
pub struct ValidatedTrace {
    base: Arc<Model>,
    after: Option<Place>,
    initial: BTreeMap<usize, Value>,
    inputs: Rows,
    /// The state after each `STRIDE` of its own cycles.
    checkpoints: Vec<Vec<Value>>,
    /// The state in the last cycle, and the one that follows it.
    ends: [Vec<Value>; 2],
    reaches_goal: bool,
    failing: Option<usize>,
}

/// A state that is reachable from reset: the one after some cycles of a validated trace.
#[derive(Clone, Debug)]
pub struct Place {
    trace: Arc<ValidatedTrace>,
    cycles: usize,
    state: Vec<Value>,
}

/// A trace, replayed whole from reset, on whose last cycle the target first fails.
#[derive(Clone, Debug)]
pub struct Failure {
    base: Arc<Model>,
    trace: PackedTrace,
    assertion: usize,
}

impl Kernel {
    /// Replays `segment` from a place, or from reset. It is cut after the first cycle in which the
    /// target fails, the goal holds, or what is to be held does not.
    pub fn extend(
        &self,
        query: &Query,
        after: Option<&Place>,
        segment: impl Into<PackedTrace>,
    ) -> Result<ValidatedTrace, Rejection> {
        self.assert_own_scope(query, after);
        let PackedTrace { initial, inputs } = segment.into();
        let model = &query.model;
        let fits_state = |(&index, value): (&usize, &Value)| {
            let open = model.states().get(index).filter(|state| state.init.is_none());
            open.is_some_and(|state| fits(value, model.sort(state.node)))
        };
        let widths = model.inputs().iter().map(|&input| model.width(input));
        if !initial.iter().all(fits_state) || !widths.eq(inputs.widths().iter().copied()) {
            return Err(Rejection::Misfit);
        }
        let (mut run, mut checkpoints) = (begin(model, after, &initial), Vec::new());
        let state = |run: &Interpreter| run.state()[..self.model.states().len()].to_vec();
        for (cycle, row) in inputs.iter().enumerate() {
            if cycle > 0 && cycle.is_multiple_of(STRIDE) {
                checkpoints.push(state(&run));
            }
            run.evaluate(&row);
            if let Some(assumption) = model.constraints.iter().position(|&node| !run.holds(node)) {
                let cycle = after.map_or(0, Place::cycles) + cycle;
                return Err(Rejection::Assumption { cycle, assumption });
            }
            let (failing, held) = (self.failing(&run), run.holds(query.holding));
            let reaches_goal = held && run.holds(query.goal);
            if failing.is_some() || reaches_goal || !held || cycle + 1 == inputs.len() {
                let (inputs, last) = (inputs.slice(0..cycle + 1), state(&run));
                run.advance();
                let (base, after, ends) = (self.model.clone(), after.cloned(), [last, state(&run)]);
                return Ok(ValidatedTrace {
                    base,
                    after,
                    initial,
                    inputs,
                    checkpoints,
                    ends,
                    reaches_goal,
                    failing,
                });
            }
            run.advance();
        }
        Err(Rejection::Misfit)
    }

    /// The place after `cycles` of a trace, which must lie in its own segment.
    pub fn place(&self, trace: &Arc<ValidatedTrace>, cycles: usize) -> Place {
        self.assert_own(&trace.base);
        let own = cycles - trace.after.as_ref().map_or(0, Place::cycles);
        assert!(cycles > 0 && own <= trace.inputs.len());
        let state = match trace.inputs.len() - own {
            back @ (0 | 1) => trace.ends[1 - back].clone(),
            _ => {
                let run = match (own / STRIDE).checked_sub(1) {
                    Some(last) => Interpreter::at(&self.model, &trace.checkpoints[last]),
                    None => begin(&self.model, trace.after.as_ref(), &trace.initial),
                };
                state_after(run, &trace.inputs.slice(own - own % STRIDE..own))
            }
        };
        Place { trace: trace.clone(), cycles, state }
    }

    /// Replays a whole trace from reset, relying on no earlier check.
    pub fn confirm(&self, trace: impl Into<PackedTrace>) -> Result<Failure, Rejection> {
        let trace = trace.into();
        let length = trace.inputs.len();
        let failure = self.first_failure(trace)?;
        if failure.trace.inputs.len() == length { Ok(failure) } else { Err(Rejection::NoFailure) }
    }

    /// Like [`Kernel::confirm`], for a trace that may go on after the failure.
    pub fn first_failure(&self, trace: impl Into<PackedTrace>) -> Result<Failure, Rejection> {
        let whole = self.extend(&self.target(), None, trace)?;
        let assertion = whole.failing.ok_or(Rejection::NoFailure)?;
        let trace = PackedTrace { initial: whole.initial, inputs: whole.inputs };
        Ok(Failure { base: whole.base, trace, assertion })
    }

    /// Lists, for each one-bit node that `define` returns, the stretches of the failure in which that node is 1.
    pub fn occurrences(
        &self,
        failure: &Failure,
        define: impl FnOnce(&mut Model) -> Vec<NodeId>,
    ) -> Vec<Vec<Range<usize>>> {
        self.assert_own(&failure.base);
        let (model, nodes) = self.with_logic(define);
        let mut cycles = vec![Vec::<Range<usize>>::new(); nodes.len()];
        let mut run = Interpreter::new(&model, &failure.trace.initial);
        for (cycle, inputs) in failure.trace.inputs.iter().enumerate() {
            run.evaluate(&inputs);
            for (_, stretches) in nodes.iter().zip(&mut cycles).filter(|(node, _)| run.holds(**node)) {
                match stretches.last_mut() {
                    Some(last) if last.end == cycle => last.end += 1,
                    _ => stretches.push(cycle..cycle + 1),
                }
            }
            run.advance();
        }
        cycles
    }

    fn failing(&self, run: &Interpreter) -> Option<usize> {
        self.target.iter().copied().find(|&bad| run.holds(self.model.bads[bad]))
    }
}

/// Whether a value has this sort. An array's own sort covers only its fill, so its written words are checked too.
fn fits(value: &Value, sort: Sort) -> bool {
    let fits_word = |(at, word): (&Bv, &Bv)| sort == Sort::Array { index: at.width(), word: word.width() };
    value.sort() == sort && (!sort.is_array() || value.array().words().all(fits_word))
}

fn begin<'m>(model: &'m Model, after: Option<&Place>, initial: &BTreeMap<usize, Value>) -> Interpreter<'m> {
    match after {
        Some(place) => Interpreter::at(model, &place.state_in(model)),
        None => Interpreter::new(model, initial),
    }
}

/// The state after one cycle for each row of inputs.
fn state_after(mut run: Interpreter, rows: &Rows) -> Vec<Value> {
    for inputs in rows.iter() {
        run.evaluate(&inputs);
        run.advance();
    }
    run.state()
}

impl ValidatedTrace {
    /// The trace's length in cycles, counted from reset.
    pub fn cycles(&self) -> usize {
        self.after.as_ref().map_or(0, Place::cycles) + self.inputs.len()
    }

    /// Whether the query's goal holds in the last cycle, and the `holding` condition held all the way.
    pub fn reaches_goal(&self) -> bool {
        self.reaches_goal
    }

    /// Whether the target fails in the last cycle.
    pub fn fails(&self) -> bool {
        self.failing.is_some()
    }

    /// The place in the model's bads of the first assertion of the target that fails in the last cycle.
    pub fn failing(&self) -> Option<usize> {
        self.failing
    }

    /// The whole trace from reset, including the traces that this one extends.
    pub fn whole(&self) -> PackedTrace {
        self.prefix(self.cycles())
    }

    fn prefix(&self, cycles: usize) -> PackedTrace {
        let mut segments = vec![(self, cycles)];
        while let Some(place) = &segments[segments.len() - 1].0.after {
            segments.push((&place.trace, place.cycles));
        }
        let initial = segments[segments.len() - 1].0.initial.clone();
        let mut trace = PackedTrace { initial, inputs: Rows::default() };
        for (segment, end) in segments.into_iter().rev() {
            trace.inputs.append(&segment.inputs, 0..end - trace.inputs.len());
        }
        trace
    }
}

impl Place {
    pub fn cycles(&self) -> usize {
        self.cycles
    }

    pub fn state(&self) -> &[Value] {
        &self.state
    }

    /// This state, extended with the observers of `model`. Their values come from replaying the trace from reset.
    pub fn state_in(&self, model: &Model) -> Vec<Value> {
        if model.states().len() == self.state.len() {
            return self.state.clone();
        }
        assert!(model.only_observes(self.base()), "this belongs to another model");
        let way = self.way();
        state_after(Interpreter::new(model, &way.initial), &way.inputs)
    }

    /// The trace from reset that leads to this state.
    pub fn way(&self) -> PackedTrace {
        self.trace.prefix(self.cycles)
    }

    pub(crate) fn base(&self) -> &Arc<Model> {
        &self.trace.base
    }
}

impl Failure {
    pub fn trace(&self) -> &PackedTrace {
        &self.trace
    }

    /// The failing assertion's index in the model's bads.
    pub fn assertion(&self) -> usize {
        self.assertion
    }
}
