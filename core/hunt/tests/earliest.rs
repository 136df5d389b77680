//! The search over a monitor's choices agrees with trying each of them.

use cairn_hunt::{Problem, TargetSelection};
use cairn_model::symbols::{Check, Symbols};
use cairn_model::{Bv, Design, Interpreter, Model, Sort, Trace};

/// It keeps the data of the cycle that it picks, and fails if a memory has another word there two cycles later.
fn problem() -> Problem {
    let mut model = Model::default();
    let (data, pick) = (model.add_input(2), model.add_input(1));
    let memory = model.add_cleared_state(Sort::Array { index: 2, word: 2 });
    let [kept, picked, due] = [2, 1, 1].map(|width| model.add_cleared_state(Sort::Bv(width)));
    let (last, three) = (model.add_cleared_state(Sort::Bv(2)), model.number(2, 3));
    let (written, stored) = (model.write(memory, last, data), model.ite(pick, data, kept));
    for (state, next) in [(memory, written), (last, data), (kept, stored), (picked, pick), (due, picked)] {
        model.set_next(state, next);
    }
    let word = model.read(memory, kept);
    let [is_full, is_same] = [three, data].map(|other| model.equal(word, other));
    model.bads = vec![model.all([due, is_full, is_same])];
    let assertions = vec![Check { name: "a".into(), ..Check::default() }];
    let symbols = Symbols { assertions, choices: vec![pick], ..Symbols::default() };
    Problem::new(Design { model, symbols }, &["a".into()], &TargetSelection::default()).unwrap()
}

fn trace(data: &[u64], picks: u64) -> Trace {
    let row = |(cycle, &data): (usize, &u64)| vec![Bv::new(2, data), Bv::new(1, picks >> cycle & 1)];
    Trace { inputs: data.iter().enumerate().map(row).collect(), ..Trace::default() }
}

fn first_failure(model: &Model, trace: &Trace) -> Option<usize> {
    let mut run = Interpreter::new(model, &trace.initial);
    trace.inputs.iter().position(|inputs| {
        run.evaluate(inputs);
        let fails = run.holds(model.bads[0]);
        run.advance();
        fails
    })
}

#[test]
fn the_earliest_failure_is_that_of_the_best_choices() {
    let (problem, mut failing) = (problem(), 0);
    let seeds = if std::env::var_os("CAIRN_LONG").is_some() { 2000 } else { 100 };
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let data: Vec<u64> = (0..8).map(|_| random.u64(..4)).collect();
        let due = (0..1 << data.len())
            .filter_map(|picks| first_failure(&problem.design.model, &trace(&data, picks)))
            .min();
        let found = problem.earliest(&[0], &trace(&data, random.u64(..)).into());
        assert_eq!(found.as_ref().map(|trace| trace.inputs.len() - 1), due, "seed {seed}");
        if let Some(found) = found {
            assert!(found.inputs.iter().zip(&data).all(|(row, &data)| row[0] == Bv::new(2, data)));
            problem.kernel.confirm(found).unwrap();
            failing += 1;
        }
    }
    assert!(failing > seeds / 10 && failing < seeds);
}
