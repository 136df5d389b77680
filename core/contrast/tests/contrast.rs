//! A queue's level, which should stop at 20, with selectors for some changes.

use std::pin::pin;
use std::task::Poll;

use cairn_contrast::{Bench, Meter, Runs, Score, Variant, Watch};
use cairn_model::{BinaryOp, Bv, Interpreter, Model, NodeId, Sort};
use cairn_replicas::bits::count;

const LIMIT: u64 = 20;

/// The level rises with `push` while it is below the selector's value, or 21 if that is 0, and falls with `pop`.
fn queue() -> (Model, Watch, NodeId) {
    let mut model = Model::default();
    let (push, pop) = (model.add_input(1), model.add_input(1));
    let (level, selector) = (model.add_cleared_state(Sort::Bv(6)), model.add_cleared_state(Sort::Bv(6)));
    let [zero, limit, faulty] = [0, LIMIT, LIMIT + 1].map(|it| model.number(6, it));
    let (is_unchanged, is_empty) = (model.equal(selector, zero), model.equal(level, zero));
    let room = model.ite(is_unchanged, faulty, selector);
    let is_ready = model.binary(BinaryOp::Ult, level, room);
    let taken = model.and(push, is_ready);
    let [up, down] = [taken, pop].map(|bit| model.resize(bit, 6, false));
    let raised = model.binary(BinaryOp::Add, level, up);
    let next = model.binary(BinaryOp::Sub, raised, down);
    model.set_next(level, next);
    let underflows = model.and(pop, is_empty);
    let is_legal = model.not(underflows);
    model.constraints.push(is_legal);
    let target = model.binary(BinaryOp::Ult, limit, level);
    (
        model,
        Watch {
            target,
            tested: None,
            others: Vec::new(),
            outputs: vec![level],
            moving: vec![level],
            widest_input: usize::MAX,
        },
        selector,
    )
}

fn runs(model: &Model, watch: &Watch) -> Runs {
    let pushes = vec![vec![Bv::from(true), Bv::from(false)]; LIMIT as usize + 2];
    let start = Interpreter::new(model, &Default::default()).state();
    finish(Runs::around((model, watch, start), &pushes, (0, &[]), &Meter::default()))
}

/// Whether the plain interpreter finds a run failing. It must be legal.
fn fails(model: &Model, watch: &Watch, inputs: &[Vec<Bv>]) -> bool {
    let (mut interpreter, mut fails) = (Interpreter::new(model, &Default::default()), false);
    for row in inputs {
        interpreter.evaluate(row);
        assert!(interpreter.holds(model.constraints[0]));
        fails |= interpreter.holds(watch.target);
        interpreter.advance();
    }
    fails
}

#[test]
fn the_runs_are_legal_and_different_and_fail_where_they_are_said_to() {
    let (model, watch, _) = queue();
    let runs = runs(&model, &watch);
    let all: Vec<_> = (0..runs.count()).map(|run| runs.inputs(run)).collect();
    for (run, inputs) in all.iter().enumerate() {
        assert_eq!(fails(&model, &watch, inputs), runs.fails(run), "run {run}");
        assert!(!all[..run].contains(inputs), "run {run}");
    }
    assert!((32..=96).contains(&count(runs.failing())), "{}", count(runs.failing()));
    assert_eq!([0, 1, 2].map(|run| runs.fails(run)), [true, true, false]);
}

#[test]
fn the_fix_beats_a_change_that_throttles_and_one_that_does_nothing() {
    let (model, watch, selector) = queue();
    let (runs, start) = (runs(&model, &watch), Interpreter::new(&model, &Default::default()).state());
    let mut bench = Bench::new((&model, &watch, start), &[selector], &runs, Some);
    let variant = |(room, from)| Variant { selectors: vec![(selector, Bv::new(6, room))], from };
    let variants = [(LIMIT, 0), (1, 0), (LIMIT + 1, 0), (LIMIT, 20), (LIMIT, 21)].map(variant);
    for count in [4, 16, 64, 128] {
        let scores: Vec<Score> = finish(bench.score(&variants, count, &Meter::default()));
        let [fix, throttle, same, in_time, late] = scores[..] else { panic!("a score for each") };
        assert!(fix.is_clean() && throttle.is_clean() && in_time.averts && !late.averts, "{scores:?}");
        assert_eq!((same.disturbed, same.still_failing), (0, same.failing));
        assert!(fix.disturbed < throttle.disturbed, "{scores:?}");
        assert!(fix.cost() + 1.0 < throttle.cost().min(same.cost()), "{scores:?}");
    }
}

fn finish<T>(work: impl Future<Output = T>) -> T {
    let Poll::Ready(result) = Meter::default().allow(0, pin!(work)) else { panic!("its meter has no limit") };
    result
}
