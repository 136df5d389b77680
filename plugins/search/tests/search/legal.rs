//! Random runs under assumptions that chance does not meet.

use std::collections::BTreeSet;

use cairn_model::{BinaryOp, Interpreter, Model, NodeId, Sort};
use cairn_replicas::Fleet;
use cairn_replicas::bits::{ALL, NONE, REPLICAS, count, members};
use cairn_search::random::Runs;
use cairn_search::shape::Shape;

use crate::random::{Random, seeds};
use crate::replicas::native;

const CYCLES: usize = 16;
const CODES: usize = 5;

/// A word of 32 bits must have one of a few codes, scrambled by the word before it, in all but its lowest four bits.
fn decoder(random: &mut Random) -> (Model, NodeId) {
    let mut model = Model::default();
    let (last, word) = (model.add_cleared_state(Sort::Bv(32)), model.add_input(32));
    model.set_next(last, word);
    let plain = model.binary(BinaryOp::Xor, word, last);
    let code = model.slice(plain, 31, 4);
    let is_code = [(); CODES].map(|()| {
        let legal = model.number(28, random.below(1 << 28).into());
        model.equal(code, legal)
    });
    let legal = model.any(is_code);
    model.constraints.push(legal);
    (model, code)
}

/// The share of all cycles that are legal, and the codes of those.
fn run(model: &Model, code: NodeId, generates: bool, seed: u64) -> (f64, BTreeSet<u64>) {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut runs = Runs::new(model, &Shape::new(model, [code]), &[code], rng, native);
    runs.fleet.load(&[(ALL, Interpreter::new(model, &Default::default()).state())]);
    runs.fleet.settle();
    let mut drive = runs.drive(&[NONE], CYCLES, generates, rng);
    let (tape, mut taken, mut codes) = (vec![NONE; runs.fleet.netlist.row_length()], 0, BTreeSet::new());
    for _ in 0..CYCLES {
        let legal = runs.cycle(&mut drive, &tape, &[ALL]).legal;
        let numbers = runs.fleet.numbers(&Fleet::codes(runs.fleet.netlist.wires(code).iter()));
        codes.extend(members(legal[0]).map(|replica| numbers[replica]));
        taken += count(legal[0]);
        runs.fleet.advance(&legal);
    }
    (f64::from(taken) / (CYCLES * REPLICAS) as f64, codes)
}

#[test]
fn the_generator_builds_every_legal_code_where_chance_finds_none() {
    for seed in seeds(20) {
        let (model, code) = decoder(&mut Random(seed));
        let (share, codes) = run(&model, code, true, seed);
        assert!(share > 0.9 && codes.len() == CODES, "seed {seed}: {share}, {codes:?}");
        assert!(run(&model, code, false, seed).0 < 0.01, "seed {seed}");
    }
}
