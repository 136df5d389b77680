//! The bit-blaster and the solver against the interpreter, on random sequential models.

use std::collections::BTreeSet;

use cairn_model::blast::{Answer, Circuit, Lit, Start, Unrolling, Word};
use cairn_model::{Bv, Interpreter, Model, NodeId, Op, Sort, Trace, Value};

use crate::random::{Random, seeds};
use crate::{generate, solve, solver};

const CYCLES: usize = 3;

fn model(random: &mut Random) -> Model {
    let widths: &[u32] = if random.one_in(3) { &[32, 63, 64, 65, 70] } else { &[2, 3, 5, 8] };
    generate::model(random, widths, &[1, 2, 4, 9, 66], 24)
}

fn words(model: &Model) -> impl Iterator<Item = NodeId> {
    model.nodes().filter(|&node| !model.sort(node).is_array())
}

/// Every bit-vector node in every cycle.
fn unroll(model: &Model, unrolling: &mut Unrolling) -> Vec<Word> {
    let places = (0..CYCLES).flat_map(|cycle| words(model).map(move |node| (cycle, node)));
    places.map(|(cycle, node)| unrolling.word(cycle, node)).collect()
}

/// In the order of [`unroll`].
fn interpret(model: &Model, trace: &Trace) -> Vec<Bv> {
    let (mut run, mut values) = (Interpreter::new(model, &trace.initial), Vec::new());
    for inputs in &trace.inputs {
        run.evaluate(inputs);
        values.extend(words(model).map(|node| run.value(node).bv().clone()));
        run.advance();
    }
    values
}

fn kind(model: &Model, node: NodeId) -> String {
    let op = model.op(node);
    let name = match *op {
        Op::Unary(op, _) => format!("{op:?}"),
        Op::Binary(op, ..) => format!("{op:?}"),
        Op::Extend { signed, .. } => if signed { "Sext" } else { "Uext" }.into(),
        Op::State(index) if model.states()[index as usize].init.is_none() => "Uninitialised".into(),
        _ => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let sorts: Vec<_> = op.operands().chain([node]).map(|node| model.sort(node)).collect();
    let class = match sorts.iter().find(|sort| sort.is_array()) {
        Some(Sort::Array { index: ..=8, .. }) => "small array",
        Some(_) => "large array",
        None if sorts.iter().any(|sort| sort.word_width() > 64) => "wide",
        None => "narrow",
    };
    format!("{class} {name}")
}

fn assert_every_kind(seen: &BTreeSet<String>) {
    let on_words = "Const Input State Uninitialised Not RedAnd RedOr RedXor And Or Xor Eq Ult Slt Add Sub \
        Mul Udiv Urem Shl Lshr Ashr Concat Slice Sext Uext Ite";
    let on_arrays = "State Uninitialised Read Write Ite Eq";
    let classes =
        [("narrow", on_words), ("wide", on_words), ("small array", on_arrays), ("large array", on_arrays)];
    for (class, names) in classes {
        for name in names.split(' ') {
            assert!(seen.contains(&format!("{class} {name}")), "no model had a {class} {name}");
        }
    }
}

#[test]
fn the_clauses_allow_the_interpreters_run_and_no_other() {
    let mut seen = BTreeSet::new();
    for seed in seeds(200) {
        let random = &mut Random(seed);
        let model = model(random);
        seen.extend(model.nodes().map(|node| kind(&model, node)));
        let trace = generate::trace(random, &model, CYCLES);
        let start = Start::At(Interpreter::new(&model, &trace.initial).state());
        let mut unrolling = Unrolling::new(&model, start, seed);
        let words = unroll(&model, &mut unrolling);
        for (cycle, inputs) in trace.inputs.iter().enumerate() {
            for (&input, value) in model.inputs().iter().zip(inputs) {
                let word = unrolling.word(cycle, input);
                word.iter().zip(value.bits()).for_each(|(lit, bit)| unrolling.circuit.require(lit.is(bit)));
            }
        }
        let (circuit, solver) = (&mut unrolling.circuit, &mut solver());
        let expected = interpret(&model, &trace);
        let same =
            words.iter().zip(&expected).map(|(word, value)| circuit.equal(word, &Circuit::constant(value)));
        let same: Vec<Lit> = same.collect();
        let same = circuit.all(same);
        assert!(solve(solver, circuit, &[same]).is_some(), "seed {seed}: the run is ruled out");
        assert!(solve(solver, circuit, &[!same]).is_none(), "seed {seed}: another run is allowed");
    }
    assert_every_kind(&seen);
}

#[test]
fn a_solution_from_the_initial_states_replays_on_the_interpreter() {
    let (mut seen, mut solutions) = (BTreeSet::new(), 0);
    for seed in seeds(200) {
        let random = &mut Random(seed);
        let model = model(random);
        let mut unrolling = Unrolling::new(&model, Start::Initial, seed);
        let words = unroll(&model, &mut unrolling);
        let solver = &mut solver();
        for wishes in 0..4 {
            let wish = |_| {
                let word = random.pick(&words);
                random.pick(&word).is(random.one_in(2))
            };
            let wishes: Vec<Lit> = (0..wishes).map(wish).collect();
            let Answer::Sat(assignment) = solver.solve(&unrolling.circuit, &wishes, 200) else { continue };
            assert!(wishes.iter().all(|&wish| assignment.bit(wish)), "seed {seed}");
            let found: Vec<Bv> = words.iter().map(|word| assignment.word(word)).collect();
            assert_eq!(found, interpret(&model, &unrolling.trace(&assignment, CYCLES)), "seed {seed}");
            seen.extend(model.nodes().map(|node| kind(&model, node)));
            solutions += 1;
        }
    }
    assert!(solutions > seeds(200).end);
    assert_every_kind(&seen);
}

#[test]
fn no_run_is_lost_when_the_start_is_left_open() {
    for seed in seeds(150) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[2, 3, 5], &[1, 2, 9, 66], 24);
        let trace = generate::trace(random, &model, CYCLES);
        for start in [Start::Initial, Start::Anywhere] {
            let mut unrolling = Unrolling::new(&model, start, seed);
            let words = unroll(&model, &mut unrolling);
            let values = interpret(&model, &trace);
            let bits = words.iter().zip(&values).flat_map(|(word, value)| word.iter().zip(value.bits()));
            let run: Vec<Lit> = bits.map(|(lit, bit)| lit.is(bit)).collect();
            assert!(solve(&mut solver(), &unrolling.circuit, &run).is_some(), "seed {seed}");
        }
    }
}

#[test]
fn a_stall_repeats_the_state_and_a_replacement_overrides_it() {
    let text = "1 sort bitvec 4\n2 state 1\n3 inc 1 2\n4 next 1 2 3\n";
    let model = cairn_model::btor2::parse(text).unwrap().model;
    let count = model.states()[0].node;
    let mut unrolling = Unrolling::new(&model, Start::At(vec![Value::Bv(Bv::new(4, 5))]), 0);
    unrolling.stall(1);
    unrolling.replace(4, count, Circuit::constant(&Bv::zero(4)));
    for (cycle, value) in [5, 6, 6, 7, 0, 1].into_iter().enumerate() {
        assert_eq!(unrolling.word(cycle, count), Circuit::constant(&Bv::new(4, value)), "cycle {cycle}");
    }
}

#[test]
fn a_core_names_the_assumptions_that_conflict() {
    let (mut circuit, mut solver) = (Circuit::new(0), solver());
    let [a, b, idle] = [(); 3].map(|()| circuit.free());
    let both = circuit.and(a, b);
    circuit.require(!both);
    assert!(solve(&mut solver, &circuit, &[idle, a, b]).is_none());
    assert_eq!([a, b, idle].map(solver.core()), [true, true, false]);
    let assignment = solve(&mut solver, &circuit, &[a]).unwrap();
    assert!(assignment.covers(both) && !assignment.bit(b) && !assignment.covers(circuit.free()));
}
