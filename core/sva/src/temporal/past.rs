//! The registers behind `$past`.

use cairn_model::{BinaryOp, Model, NodeId, Sort};

use super::{MAX_STATES, Result, unsupported};
use crate::MAX_WORK;

/// The depth of the deepest `$past` that is a shift register. A deeper one is a memory that is used as a ring.
const LONGEST_SHIFT: u64 = 32;

/// A value as it was `depth` ticks ago, and the states that this takes. Before then it is `first`, or any.
pub fn past(
    model: &mut Model,
    value: NodeId,
    depth: NodeId,
    tick: NodeId,
    first: Option<NodeId>,
) -> Result<(NodeId, Vec<NodeId>)> {
    let depth = model.as_const(depth).and_then(|depth| depth.to_u64());
    let Some(depth) = depth.filter(|depth| (1..MAX_STATES as u64).contains(depth)) else {
        let deepest = MAX_STATES - 1;
        return unsupported(format!("a depth of `$past` that is not a constant from 1 to {deepest}"));
    };
    if model.sort(value).is_array() {
        return unsupported("the past of a whole memory");
    } else if depth * u64::from(model.width(value)) > MAX_WORK {
        return unsupported(format!("a `$past` that keeps over {MAX_WORK} bits"));
    }
    let state = |model: &mut Model, sort| {
        let state = model.add_state(sort);
        first.inspect(|&first| model.set_init(state, first));
        state
    };
    let on_tick = |model: &mut Model, state, value| {
        let next = model.ite(tick, value, state);
        model.set_next(state, next);
    };
    if depth <= LONGEST_SHIFT {
        let states: Vec<_> = (0..depth).map(|_| state(model, model.sort(value))).collect();
        let sources = [&value].into_iter().chain(&states);
        states.iter().zip(sources).for_each(|(&state, &source)| on_tick(model, state, source));
        return Ok((states[states.len() - 1], states));
    }
    let index = (depth - 1).ilog2() + 1;
    let words = state(model, Sort::Array { index, word: model.width(value) });
    let pointer = model.add_cleared_state(Sort::Bv(index));
    let [zero, one, last] = [0, 1, depth - 1].map(|number| model.number(index, number));
    let (wraps, further) = (model.equal(pointer, last), model.binary(BinaryOp::Add, pointer, one));
    let (further, written) = (model.ite(wraps, zero, further), model.write(words, pointer, value));
    on_tick(model, pointer, further);
    on_tick(model, words, written);
    Ok((model.read(words, pointer), vec![words, pointer]))
}
