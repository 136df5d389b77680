//! Both searches on small random models. Each must end, and the kernel must accept what it ends with.

#[allow(dead_code)]
#[path = "../../../core/model/tests/model/generate.rs"]
mod generate;
#[path = "../../../core/model/tests/model/random.rs"]
mod random;

use std::sync::Arc;

use cairn_kernel::{Certificate, Kernel};
use cairn_model::blast::Solver;
use cairn_model::{BinaryOp, Model, Sort};
use cairn_proving::{Ending, Paced, Prover};
use cairn_sat::{Cadical, Interrupt};
use random::{Random, seeds};

/// A random model whose goal is that a register has some value, which often takes a long run or a proof with helpers.
fn model(random: &mut Random) -> Model {
    let mut model = generate::model(random, &[2, 3, 5, 6], &[1, 2], 24);
    for state in model.states().to_vec().into_iter().filter(|it| it.init.is_none()) {
        let first = model.constant(random.bv(model.width(state.node)));
        if !random.one_in(4) {
            model.set_init(state.node, first);
        }
    }
    let word = random.pick(model.states()).node;
    if let Sort::Bv(width) = model.sort(word) {
        let value = model.constant(random.bv(width));
        model.bads[0] = model.binary(BinaryOp::Eq, word, value);
    }
    model.simplified().0
}

/// Gives how many runs reach the goal after the first cycle, and how many proofs have helpers.
fn check(by_words: bool, quick: u64) -> [u64; 2] {
    let (never, mut counts): (Interrupt, _) = (Arc::new(|| false), [0; 2]);
    for seed in seeds(quick) {
        let model = model(&mut Random(seed));
        let (goal, solver) = (model.bads[0], || Solver::new(Box::new(Cadical::new())));
        let (guesses, depth) = (Vec::new(), Default::default());
        let prover = Prover { model: &model, goal, reset: None, guesses, lifetime: 3, seed, solver, depth };
        let depth = prover.depth.clone();
        let mut search = match by_words {
            true => Paced::new(|pace| prover.by_words(pace)),
            false => Paced::new(|pace| prover.by_bits(pace)),
        };
        let kernel = Kernel::new(model.clone(), vec![0]);
        match (0..1 << 16).find_map(|_| search.advance(1 << 14)) {
            Some(Ending::Reached(trace)) => {
                let replayed = kernel.extend(&kernel.target(), None, trace).unwrap();
                assert!(replayed.fails() && replayed.cycles() > depth.get() as usize, "seed {seed}");
                counts[0] += u64::from(replayed.cycles() > 1);
            }
            Some(Ending::Proved { mut model, helpers, live_run }) => {
                counts[1] += u64::from(!helpers.is_empty());
                model.constraints = helpers;
                let query = kernel.target().with_helpers(&model).unwrap();
                let checked = kernel.check(&query, None, Certificate::Induction { k: 1 }, &never);
                assert!(checked.is_ok(), "seed {seed}: {checked:?}");
                let cycles = live_run.map(|run| kernel.extend(&kernel.target(), None, run).unwrap().cycles());
                assert!(cycles == Some(3) || !kernel.target().model().constraints.is_empty(), "seed {seed}");
            }
            Some(Ending::TooLarge) | None => panic!("seed {seed} is not settled"),
        }
    }
    counts.map(|count| 100 * count / seeds(quick).end)
}

#[test]
fn ic3_on_bits_settles_random_models() {
    let percent = check(false, 400);
    assert!(percent.iter().all(|&it| it >= 10), "{percent:?}");
}

#[test]
fn the_search_with_guesses_settles_random_models() {
    let percent = check(true, 24);
    assert!(percent.iter().all(|&it| it >= 10), "{percent:?}");
}
