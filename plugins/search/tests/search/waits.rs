//! A run with jumps against the real run that it stands for.

use cairn_model::BinaryOp::*;
use cairn_model::{Bv, Interpreter, Model, NodeId, Sort, Trace, UnaryOp};
use cairn_search::shape::Shape;
use cairn_search::waits::Waits;

use crate::random::{Random, seeds};

const WIDTH: u32 = 9;
const STEPS: usize = 40;
const MOST: u32 = 700;

/// A word of [`WIDTH`] bits that is computed from the timers.
fn word(random: &mut Random, model: &mut Model, timers: &[NodeId], depth: u32) -> NodeId {
    if depth == 0 || random.one_in(3) {
        return if random.one_in(4) { model.constant(random.bv(WIDTH)) } else { random.pick(timers) };
    }
    let [a, b] = [(); 2].map(|()| word(random, model, timers, depth - 1));
    match random.below(8) {
        0 => model.not(a),
        1 => {
            let low = random.below(WIDTH);
            let part = model.slice(a, low + random.below(WIDTH - low), low);
            model.resize(part, WIDTH, random.one_in(2))
        }
        2 => {
            let cut = 1 + random.below(WIDTH - 1);
            let (high, low) = (model.slice(a, WIDTH - 1, cut), model.slice(b, cut - 1, 0));
            model.concat(high, low)
        }
        3 => {
            let by = model.number(WIDTH, random.below(4).into());
            model.binary(random.pick(&[Mul, Shl, Lshr]), a, by)
        }
        4 => {
            let condition = test(random, model, timers, 0);
            model.ite(condition, a, b)
        }
        5 => {
            let condition = test(random, model, timers, 0);
            let mask = model.resize(condition, WIDTH, true);
            model.binary(random.pick(&[And, Or]), a, random.pick(&[mask, mask, b]))
        }
        _ => model.binary(random.pick(&[Add, Sub, Add, Sub, Xor]), a, b),
    }
}

fn test(random: &mut Random, model: &mut Model, timers: &[NodeId], depth: u32) -> NodeId {
    let [a, b] = [depth, depth / 2].map(|depth| word(random, model, timers, depth));
    match random.below(6) {
        0 => model.unary(random.pick(&[UnaryOp::RedOr, UnaryOp::RedAnd]), a),
        _ => model.binary(random.pick(&[Eq, Eq, Ult, Slt]), a, b),
    }
}

/// Timers that run, rest or are loaded, a flag that follows them, a goal and perhaps an assumption.
fn model(random: &mut Random) -> (Model, Vec<NodeId>) {
    let mut model = Model::default();
    let timers = Vec::from_iter((0..1 + random.below(2)).map(|_| model.add_state(Sort::Bv(WIDTH))));
    let (flag, go) = (model.add_cleared_state(Sort::Bv(1)), model.add_input(1));
    for &timer in &timers {
        let one = model.number(WIDTH, 1);
        let (stepped, loaded) =
            (model.binary(random.pick(&[Add, Sub]), timer, one), word(random, &mut model, &timers, 1));
        let always = model.boolean(true);
        let running = model.ite(random.pick(&[go, flag, always]), stepped, timer);
        let is_due = test(random, &mut model, &timers, 2);
        let next = model.ite(is_due, loaded, running);
        model.set_next(timer, next);
    }
    let [next, bad, legal] = [(); 3].map(|()| test(random, &mut model, &timers, 2));
    model.set_next(flag, next);
    let bad = model.and(bad, flag);
    model.bads.push(bad);
    if random.one_in(2) {
        let legal = model.or(legal, go);
        model.constraints.push(legal);
    }
    (model, timers)
}

#[test]
fn a_jump_skips_only_cycles_in_which_nothing_happens_and_lands_where_they_lead() {
    let mut skipped = 0;
    for seed in seeds(1500) {
        let random = &mut Random(seed);
        let (given, timers) = model(random);
        let waits = Waits::of(&given, &given.bads, &timers, MOST);
        let initial = (0..timers.len()).map(|index| (index, random.value(Sort::Bv(WIDTH)))).collect();
        let row = |_| [2, 8].map(|chances| Bv::new(1, (!random.one_in(chances)).into())).to_vec();
        let trace = Trace { initial, inputs: (0..STEPS).map(row).collect() };
        let checks = Vec::from_iter(given.bads.iter().chain(&given.constraints).copied());

        let real = waits.real(&trace);
        let (mut rows, mut cycles) = (real.inputs.iter(), 0);
        let mut jumping = Interpreter::new(&waits.model, &trace.initial);
        let mut waiting = Interpreter::new(&given, &real.initial);
        for step in 1..STEPS {
            jumping.evaluate(&trace.inputs[step - 1]);
            let due = Vec::from_iter(checks.iter().map(|&node| jumping.holds(node)));
            jumping.advance();
            let state = jumping.state();
            // The added register counts the skipped cycles.
            let (total, state) = state.split_last().unwrap();
            while cycles < step + total.bv().window(0) as usize {
                waiting.evaluate(&rows.next().unwrap());
                let found = Vec::from_iter(checks.iter().map(|&node| waiting.holds(node)));
                assert_eq!(found, due, "seed {seed}, step {step}");
                waiting.advance();
                cycles += 1;
            }
            assert_eq!(waiting.state()[..timers.len()], state[..timers.len()], "seed {seed}, step {step}");
        }
        assert!(rows.count() == 1 && cycles < STEPS + MOST as usize, "seed {seed}");
        skipped += u64::from(cycles > 2 * STEPS);
    }
    assert!(10 * skipped > seeds(1500).end, "only {skipped} runs have long jumps");
}

#[test]
fn a_free_running_counter_hinders_a_jump_only_while_it_is_read() {
    let mut model = Model::default();
    let timers = [16, 32].map(|width| model.add_cleared_state(Sort::Bv(width)));
    for timer in timers {
        let one = model.number(model.width(timer), 1);
        let stepped = model.binary(Add, timer, one);
        model.set_next(timer, stepped);
    }
    let (reads, copy) = (model.add_input(1), model.add_cleared_state(Sort::Bv(4)));
    let [low, high] = [0, 4].map(|low| model.slice(timers[1], low + 3, low));
    let hash = model.binary(Xor, low, high);
    let next = model.ite(reads, hash, copy);
    model.set_next(copy, next);
    let limit = model.number(16, 500);
    let (is_due, is_full) = (model.equal(timers[0], limit), model.unary(UnaryOp::RedAnd, copy));
    let goal = model.and(is_due, is_full);

    let waits = Waits::of(&model, &[goal], &timers, MOST);
    let cycles = |reads| {
        let rows = [[0, 0], [reads, 1], [0, 0]].map(|row| row.map(|bit| Bv::new(1, bit)).to_vec());
        waits.real(&Trace { initial: Default::default(), inputs: rows.to_vec() }).inputs.len()
    };
    assert_eq!([cycles(0), cycles(1)], [497, 3]);
}

#[test]
fn beside_a_huge_register_no_solver_is_asked_about_waits() {
    let mut model = Model::default();
    let [timer, store] = [WIDTH, 1 << 16].map(|width| model.add_cleared_state(Sort::Bv(width)));
    let (one, data) = (model.number(WIDTH, 1), model.add_input(1 << 16));
    let stepped = model.binary(Add, timer, one);
    model.set_next(timer, stepped);
    model.set_next(store, data);
    let full = [timer, store].map(|word| model.unary(UnaryOp::RedAnd, word));
    let goal = model.all(full);
    let shape = Shape::new(&model, [goal]);
    assert_eq!(shape.counters.len(), 1);
    assert!(Waits::new(&model, &shape, &[goal], MOST, || panic!("a solver is asked")).is_none());
}

#[test]
fn no_solver_is_asked_about_a_pointer_that_each_entry_of_a_queue_decodes() {
    let mut model = Model::default();
    let (pointer, one) = (model.add_cleared_state(Sort::Bv(WIDTH)), model.number(WIDTH, 1));
    let stepped = model.binary(Add, pointer, one);
    model.set_next(pointer, stepped);
    let data = model.add_input(1);
    let entries = Vec::from_iter((1..=128).map(|place| {
        let (entry, place) = (model.add_cleared_state(Sort::Bv(1)), model.number(WIDTH, place));
        let is_written = model.equal(pointer, place);
        let next = model.ite(is_written, data, entry);
        model.set_next(entry, next);
        entry
    }));
    let goal = model.all(entries);
    let shape = Shape::new(&model, [goal]);
    assert!(shape.counters.iter().any(|it| it.node == pointer));
    assert!(Waits::new(&model, &shape, &[goal], MOST, || panic!("a solver is asked")).is_none());
}
