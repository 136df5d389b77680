//! Shrinks the state at the end of each jump to the registers that the rest of the run needs, and widens
//! their values to ranges.

use std::ops::RangeInclusive;

use cairn_model::blast::{Answer, Circuit, Lit, Start, Unrolling, Word};
use cairn_model::semantics::mask;
use cairn_model::{Bv, Interpreter, NodeId, Trace, Value};

use super::{Leg, Question};
use crate::probe::{Found, Probe};

/// The conflicts for one question, which are enough for a run whose inputs are all given.
const CONFLICTS: u32 = 200;

const SMALL_CONTROL: usize = 8;

/// A jump, and the real cycles after it.
pub struct Stretch {
    /// The jump's leg, which keeps nothing yet.
    pub leg: Leg,
    /// The registers that may change, with their values after the jump.
    pub landed: Vec<(NodeId, u64)>,
    pub departure: Vec<Vec<Bv>>,
}

/// The legs with what they keep.
pub fn legs(question: &Question, approach: &Trace, stretches: Vec<Stretch>) -> Vec<Leg> {
    let model = question.model;
    let place = |register| model.as_state(register).expect("a register");
    let follow = |state: &[Value], rows: &[Vec<Bv>]| {
        let mut run = Interpreter::at(model, state);
        for inputs in rows {
            run.evaluate(inputs);
            run.advance();
        }
        run.state()
    };
    let mut state = match &question.start {
        Start::At(state) => follow(state, &approach.inputs),
        _ => follow(&Interpreter::new(model, &approach.initial).state(), &approach.inputs),
    };
    // The states on both sides of each jump.
    let mut sides = Vec::new();
    for stretch in &stretches {
        let before = state.clone();
        for &(register, value) in &stretch.landed {
            state[place(register)] = Value::Bv(Bv::new(model.width(register), value));
        }
        let next = follow(&state, &stretch.departure);
        sides.push((before, std::mem::replace(&mut state, next)));
    }

    let (mut legs, mut onward) = (Vec::new(), None);
    for (Stretch { mut leg, landed, departure }, (before, after)) in stretches.into_iter().zip(sides).rev() {
        let changed =
            landed.iter().map(|&(register, _)| register).filter(|&r| before[place(r)] != after[place(r)]);
        let moved: Vec<NodeId> = changed.collect();
        let needed = needed(question, &after, &moved, &departure, onward.as_deref()).into_iter();
        leg.keep = needed
            .map(|register| (register, widen(question, &after, register, departure.len(), onward.as_deref())))
            .collect();
        leg.keep.retain(|(register, values)| *values != (0..=mask(model.width(*register))));
        leg.keep.sort_by_key(|kept| kept.0);
        let ends = leg.moves.iter().map(|step| step.register).chain(leg.keep.iter().map(|kept| kept.0));
        onward =
            Some(ends.map(|register| (register, before[place(register)].bv().clone())).collect::<Vec<_>>());
        legs.push(leg);
    }
    legs.reverse();
    legs
}

/// The registers, besides those `moved`, whose values in `state` make `departure` lead to the values
/// `onward`, or else to the goal.
fn needed(
    question: &Question,
    state: &[Value],
    moved: &[NodeId],
    departure: &[Vec<Bv>],
    onward: Option<&[(NodeId, Bv)]>,
) -> Vec<NodeId> {
    let Question { model, shape, .. } = question;
    let mut unrolling = Unrolling::new(model, Start::At(state.to_vec()), 0);
    let counters = shape.counters.iter().map(|counter| counter.node);
    let registers =
        shape.control.iter().copied().chain(shape.bounds.iter().map(|bound| bound.0)).chain(counters);
    let mut facts: Vec<(NodeId, Lit)> = Vec::new();
    // A register whose next value is constant, such as the phase of reset, needs no keeping.
    for register in registers.filter(|register| !moved.contains(register)) {
        let index = model.as_state(register).expect("a register");
        if model.as_const(model.states()[index].next).is_none() {
            let word = unrolling.circuit.free_word(model.width(register));
            facts.push((register, unrolling.circuit.equal(&word, &Circuit::constant(state[index].bv()))));
            unrolling.replace(0, register, word);
        }
    }
    let mut success = Vec::new();
    for (cycle, inputs) in departure.iter().enumerate() {
        for (&input, value) in model.inputs().iter().zip(inputs) {
            unrolling.replace(cycle, input, Circuit::constant(value));
        }
        success.push(unrolling.legal(cycle));
    }
    success.push(arrives(question, &mut unrolling, departure.len(), onward));
    let success = unrolling.circuit.all(success);
    unrolling.circuit.require(!success);

    let mut solver = (question.solver)();
    // The data that the departure relies on came with the control state, so a small one is kept whole.
    let control = facts.iter().take_while(|fact| shape.control.contains(&fact.0)).count();
    let mut kept = if control <= SMALL_CONTROL { control } else { 0 };
    while kept < facts.len() {
        let mut fewer = facts.clone();
        fewer.remove(kept);
        let assumed: Vec<Lit> = fewer.iter().map(|fact| fact.1).collect();
        if let Answer::Unsat = solver.solve(&unrolling.circuit, &assumed, CONFLICTS) {
            let took_part = solver.core();
            facts.truncate(kept);
            facts.extend(fewer[kept..].iter().filter(|fact| took_part(fact.1)));
        } else {
            kept += 1;
        }
    }
    facts.into_iter().map(|(register, _)| register).collect()
}

/// The values around a register's own from which some inputs, if not the same, still lead on in so many
/// cycles. Only a few are tried, so this is a guess.
fn widen(
    question: &Question,
    state: &[Value],
    register: NodeId,
    cycles: usize,
    onward: Option<&[(NodeId, Bv)]>,
) -> RangeInclusive<u64> {
    let Question { model, shape, .. } = question;
    let (width, value) = (model.width(register), state[model.as_state(register).expect("a register")].bv());
    let value = value.to_u64().expect("a word");
    let mut ends = [value; 2];
    if !question.widens || shape.control.contains(&register) {
        return value..=value;
    }
    let mut probe = Probe::new(model, Start::At(state.to_vec()), 0, (question.solver)());
    let word = probe.unrolling.circuit.free_word(width);
    probe.unrolling.replace(0, register, word.clone());
    let success = arrives(question, &mut probe.unrolling, cycles, onward);
    for (end, extreme) in ends.iter_mut().zip([0, mask(width)]) {
        let mut leads_on = |value: u64| {
            let there = within(&mut probe.unrolling.circuit, &word, &(value..=value));
            let wanted = probe.unrolling.circuit.and(there, success);
            matches!(probe.find(cycles, wanted, CONFLICTS), Found::Trace(_))
        };
        // Steps that grow while they work, and then halve.
        let (mut step, mut grows) = (1, true);
        while step > 0 && *end != extreme {
            let way = step.min(end.abs_diff(extreme));
            let trial = if extreme == 0 { *end - way } else { *end + way };
            let works = leads_on(trial);
            (*end, grows) = (if works { trial } else { *end }, grows && works);
            step = if grows { step.saturating_mul(4) } else { way / 2 };
        }
    }
    // The values of a register that does not count have no order that means anything.
    let counts = shape.counters.iter().any(|counter| counter.node == register);
    if counts || ends == [0, mask(width)] { ends[0]..=ends[1] } else { value..=value }
}

/// A literal that is true when `cycles` cycles lead to the values `onward`, or else to the goal.
fn arrives(
    question: &Question,
    unrolling: &mut Unrolling<'static>,
    cycles: usize,
    onward: Option<&[(NodeId, Bv)]>,
) -> Lit {
    let Some(onward) = onward else { return (question.goal)(unrolling, cycles - 1) };
    onward.iter().fold(Lit::TRUE, |all, (register, value)| {
        let word = unrolling.word(cycles, *register);
        let here = unrolling.circuit.equal(&word, &Circuit::constant(value));
        unrolling.circuit.and(all, here)
    })
}

pub fn within(circuit: &mut Circuit, word: &Word, range: &RangeInclusive<u64>) -> Lit {
    let [low, high] =
        [range.start(), range.end()].map(|&end| Circuit::constant(&Bv::new(word.len() as u32, end)));
    let (below, above) = (circuit.less(word, &low), circuit.less(&high, word));
    circuit.and(!below, !above)
}
