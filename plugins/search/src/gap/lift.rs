//! Shrinks the state at the end of a jump to the registers that the goal needs.

use cairn_model::blast::{Answer, Circuit, Lit, Start, Unrolling};
use cairn_model::{Bv, Interpreter, NodeId, Trace, Value};

use super::{Move, Question};

/// Enough for a run whose inputs are all given.
const CONFLICTS: u32 = 200;

/// The control registers and counters, besides `moves`, whose values make the `departure` inputs
/// reach the goal. `landed` holds the counters' values after the jump.
pub fn needed(
    question: &Question,
    approach: &Trace,
    landed: Vec<(NodeId, u64)>,
    moves: &[Move],
    departure: &[Vec<Bv>],
) -> Vec<(NodeId, u64)> {
    let Question { model, shape, .. } = question;
    let place = |register| model.as_state(register).expect("a register");
    let mut run = match &question.start {
        Start::At(state) => Interpreter::at(model, state),
        _ => Interpreter::new(model, &approach.initial),
    };
    for inputs in &approach.inputs {
        run.evaluate(inputs);
        run.advance();
    }
    let mut state = run.state();
    for (register, value) in landed {
        state[place(register)] = Value::Bv(Bv::new(model.width(register), value));
    }

    let mut unrolling = Unrolling::new(model, Start::At(state.clone()), 0);
    let registers = shape.control.iter().copied().chain(shape.counters.iter().map(|counter| counter.node));
    let mut facts: Vec<(NodeId, Lit)> = Vec::new();
    for register in registers.filter(|register| moves.iter().all(|moved| moved.register != *register)) {
        let word = unrolling.circuit.free_word(model.width(register));
        facts.push((
            register,
            unrolling.circuit.equal(&word, &Circuit::constant(state[place(register)].bv())),
        ));
        unrolling.replace(0, register, word);
    }
    let mut success = Vec::new();
    for (cycle, inputs) in departure.iter().enumerate() {
        for (&input, value) in model.inputs().iter().zip(inputs) {
            unrolling.replace(cycle, input, Circuit::constant(value));
        }
        success.push(unrolling.legal(cycle));
    }
    success.push((question.goal)(&mut unrolling, departure.len() - 1));
    let success = unrolling.circuit.all(success);
    unrolling.circuit.require(!success);

    let mut solver = (question.solver)();
    let mut kept = 0;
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
    let value = |register| state[place(register)].bv().to_u64().expect("a word");
    facts.into_iter().map(|(register, _)| (register, value(register))).collect()
}
