//! The search for evidence that runs go on ends when the hunt is stopped, and then gives no answer.

use std::cell::Cell;

use cairn_hunt::{Problem, Runs, TargetSelection};
use cairn_model::symbols::{Check, Symbols};
use cairn_model::{BinaryOp, Design, Model, Sort};

/// A counter that is assumed never to be all ones.
fn problem() -> Problem {
    let mut model = Model::default();
    let (count, one) = (model.add_cleared_state(Sort::Bv(20)), model.number(20, 1));
    let (next, last) = (model.binary(BinaryOp::Add, count, one), model.number(20, (1 << 20) - 1));
    model.set_next(count, next);
    let is_last = model.equal(count, last);
    (model.bads, model.constraints) = (vec![is_last], vec![model.not(is_last)]);
    let [assertions, assumptions] = ["a", "m"].map(|it| vec![Check { name: it.into(), ..Check::default() }]);
    let symbols = Symbols { assertions, assumptions, ..Symbols::default() };
    Problem::new(Design { model, symbols }, &["a".into()], &TargetSelection::default()).unwrap()
}

#[test]
fn a_stop_at_any_point_ends_it_at_once_with_no_answer() {
    let (problem, polls) = (problem(), Cell::new(0));
    let stopped_after = |limit: u32| {
        polls.set(0);
        problem.check_dead_ends(&|| polls.replace(polls.get() + 1) >= limit)
    };
    assert!(matches!(stopped_after(u32::MAX), Some((Runs::End { .. }, ..))));
    let all = polls.get();
    for limit in (0..all).step_by(all as usize / 16 + 1) {
        assert!(stopped_after(limit).is_none(), "after {limit} of {all} polls");
        // Each of the search's stages looks once more.
        assert!(polls.get() <= limit + 8, "it polled {} times, though stopped at {limit}", polls.get());
    }
}
