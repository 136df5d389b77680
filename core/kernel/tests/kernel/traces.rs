//! True and forged traces, from reset and from a place.

use std::sync::Arc;

use cairn_kernel::{Kernel, Place, Rejection};
use cairn_model::{Array, BinaryOp, Bv, Interpreter, Model, PackedTrace, Sort, Trace, Value};

use crate::counter::{count_is, kernel, model, place, query, steps};
use crate::generate;
use crate::random::{Random, seeds};

fn starting(state: usize, value: Value, trace: Trace) -> Trace {
    Trace { initial: [(state, value)].into(), ..trace }
}

fn memory(index: Bv, word: Bv) -> Value {
    let mut array = Array::filled(2, Bv::zero(4));
    array.write(index, word);
    Value::Array(array)
}

#[test]
fn a_true_failure_is_confirmed() {
    let (kernel, trace) = (kernel(), steps(&[2, 0, 2, 2, 0]));
    let failure = kernel.confirm(trace.clone()).unwrap();
    assert_eq!((failure.trace(), failure.assertion()), (&trace.into(), 0));
    let cycles = kernel.occurrences(&failure, |model| [2, 3, 6].map(|count| count_is(model, count)).into());
    assert_eq!(cycles, [Some(1..3), None, Some(4..5)].map(Vec::from_iter));
}

#[test]
fn a_failure_must_be_first_in_the_last_cycle() {
    for way in [&[2, 2, 2][..], &[2, 2, 1, 0], &[2, 2, 2, 0, 0], &[2, 2, 2, 1, 0]] {
        assert_eq!(kernel().confirm(steps(way)).unwrap_err(), Rejection::NoFailure, "{way:?}");
    }
}

#[test]
fn only_the_targets_assertions_count_and_uninitialised_state_is_the_traces_to_choose() {
    let trace = starting(1, memory(Bv::zero(2), Bv::new(4, 10)), steps(&[1, 0]));
    assert_eq!(kernel().confirm(trace.clone()).unwrap_err(), Rejection::NoFailure);
    let both = Kernel::new(model(), vec![0, 1]);
    assert_eq!(both.confirm(trace).unwrap().assertion(), 1);
    assert_eq!(both.confirm(steps(&[1, 0])).unwrap_err(), Rejection::NoFailure);
}

#[test]
fn a_broken_assumption_is_rejected_even_in_the_failing_cycle() {
    let kernel = kernel();
    let broken = |cycle| Rejection::Assumption { cycle, assumption: 0 };
    assert_eq!(kernel.confirm(steps(&[3, 3, 0])).unwrap_err(), broken(0));
    assert_eq!(kernel.confirm(steps(&[2, 2, 2, 3])).unwrap_err(), broken(3));
    let after = place(&kernel, &[1, 1]);
    assert_eq!(kernel.extend(&kernel.target(), Some(&after), steps(&[0, 3])).unwrap_err(), broken(3));
}

#[test]
#[should_panic = "rows have one shape"]
fn a_trace_whose_last_row_alone_does_not_fit_never_comes_to_the_kernel() {
    let inputs = [steps(&[2, 2, 2, 0]).inputs, vec![Vec::new()]].concat();
    kernel().first_failure(Trace { inputs, ..Trace::default() }).ok();
}

#[test]
fn values_that_do_not_fit_are_rejected() {
    let failing = || steps(&[2, 2, 2, 0]);
    let with_row = |row| Trace { inputs: vec![row; 4], ..Trace::default() };
    let forgeries = [
        ("no cycles", steps(&[])),
        ("a missing input", with_row(vec![])),
        ("an extra input", with_row(vec![Bv::zero(2); 2])),
        ("a wide input", with_row(vec![Bv::zero(3)])),
        ("a start for an initialised state", starting(0, Value::Bv(Bv::new(4, 6)), failing())),
        ("no such state", starting(2, Value::Bv(Bv::zero(4)), failing())),
        ("a word for a memory", starting(1, Value::Bv(Bv::zero(4)), failing())),
        ("a larger memory", starting(1, Value::Array(Array::filled(3, Bv::zero(4))), failing())),
        ("a wide word in a memory", starting(1, memory(Bv::zero(2), Bv::ones(5)), failing())),
        ("a wide index in a memory", starting(1, memory(Bv::ones(3), Bv::ones(4)), failing())),
    ];
    for (what, trace) in forgeries {
        assert_eq!(kernel().confirm(trace).expect_err(what), Rejection::Misfit, "{what}");
    }
}

#[test]
fn a_segment_ends_at_the_goal_a_failure_or_a_lapse_of_what_is_held() {
    let kernel = kernel();
    let outcome = |goal, way: &[u64]| {
        let trace = kernel.extend(&query(&kernel, goal, 0), None, steps(way)).unwrap();
        assert_eq!(trace.whole(), steps(&way[..trace.cycles()]).into());
        (trace.cycles(), trace.reaches_goal(), trace.fails())
    };
    assert_eq!(outcome(3, &[1, 2, 1, 3]), (3, true, false));
    assert_eq!(outcome(3, &[1, 2]), (2, false, false));
    assert_eq!(outcome(3, &[1, 0, 2, 1]), (2, false, false));
    assert_eq!(outcome(3, &[1, 2, 0]), (3, false, false));
    assert_eq!(outcome(7, &[2, 2, 2, 1, 1]), (4, false, true));
}

#[test]
fn a_segment_cannot_choose_the_state_at_its_place() {
    let kernel = Kernel::new(model(), vec![1]);
    let forged = starting(1, memory(Bv::zero(2), Bv::new(4, 10)), steps(&[0]));
    let trace = kernel.extend(&kernel.target(), Some(&place(&kernel, &[1])), forged).unwrap();
    assert!(!trace.fails());
    assert_eq!(trace.whole(), steps(&[1, 0]).into());
}

#[test]
fn segments_joined_at_any_place_are_one_run_from_reset() {
    let mut joins = 0;
    for seed in seeds(500) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[2, 8, 65], &[2, 9], 20);
        let kernel = Kernel::new(model.clone(), vec![0]);
        let mut after: Option<Place> = None;
        for _ in 0..6 {
            let segment = generate::trace(random, &model, 5);
            let Ok(trace) = kernel.extend(&kernel.target(), after.as_ref(), segment) else { continue };
            let before = after.as_ref().map_or(0, Place::cycles);
            let cycles = (before + random.below((trace.cycles() - before + 1) as u32) as usize).max(1);
            let whole = trace.whole().unpacked().unwrap();
            let place = kernel.place(&Arc::new(trace), cycles);
            let way = place.way().unpacked().unwrap();
            assert_eq!((&way.initial, &way.inputs[..]), (&whole.initial, &whole.inputs[..cycles]));
            let mut run = Interpreter::new(&model, &way.initial);
            for inputs in &way.inputs {
                run.evaluate(inputs);
                assert!(model.constraints.iter().all(|&node| run.holds(node)), "seed {seed}");
                run.advance();
            }
            assert_eq!(place.state(), run.state(), "seed {seed}");
            joins += u64::from(after.replace(place).is_some());
        }
    }
    assert!(joins > seeds(500).end);
}

#[test]
fn a_place_in_a_long_trace_is_the_same_from_a_checkpoint_as_from_reset() {
    let mut model = Model::default();
    let (input, count) = (model.add_input(20), model.add_cleared_state(Sort::Bv(20)));
    let (next, never) = (model.binary(BinaryOp::Add, count, input), model.boolean(false));
    model.set_next(count, next);
    model.bads.push(never);
    let kernel = Kernel::new(model, vec![0]);
    let inputs = [([Bv::new(20, 1)], 100_000), ([Bv::new(20, 2)], 100_000)].into_iter().collect();
    let trace = Arc::new(
        kernel.extend(&kernel.target(), None, PackedTrace { inputs, ..Default::default() }).unwrap(),
    );
    for cycles in [1, 65_535, 65_536, 65_537, 100_001, 131_072, 196_608, 199_998, 199_999, 200_000] {
        let sum = cycles + cycles.max(100_000) - 100_000;
        assert_eq!(kernel.place(&trace, cycles).state(), [Value::Bv(Bv::new(20, sum as u64))], "{cycles}");
    }
}
