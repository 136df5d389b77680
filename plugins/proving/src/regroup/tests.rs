use cairn_model::{BinaryOp, Bv, Interpreter, Model, NodeId, Sort, Value};
use fastrand::Rng;

/// A random sum of these words, with choices and changes of width in it.
fn sum(model: &mut Model, words: &[NodeId], (width, depth): (u32, u32), random: &mut Rng) -> NodeId {
    let mut part = |width, random: &mut Rng| sum(model, words, (width, depth - 1), random);
    match random.u32(if depth == 0 { 0..3 } else { 2..9 }) {
        0 => model.number(width, [0, 1, 3, 7][random.usize(..4)]),
        1 | 2 => model.resize(words[random.usize(..words.len())], width, false),
        3 => {
            let other = part(random.u32(3..8), random);
            model.resize(other, width, random.u32(..8) == 0)
        }
        kind => {
            let (a, b) = (part(width, random), part(width, random));
            let other = match kind {
                4 | 5 => model.slice(words[random.usize(..words.len())], 0, 0),
                _ => model.number(width, random.u64(..8)),
            };
            match kind {
                4 | 5 => model.ite(other, a, b),
                6 if random.bool() => model.binary(BinaryOp::Mul, a, other),
                _ => model.binary([BinaryOp::Add, BinaryOp::Sub][random.usize(..2)], a, b),
            }
        }
    }
}

#[test]
fn a_regrouped_term_has_the_value_of_the_plain_one_in_both_cycles() {
    let mut changed = 0;
    for seed in 0..6000 {
        let (mut model, random) = (Model::default(), &mut Rng::with_seed(seed));
        let words = [1, 2, 4, 4, 5, 6].map(|width| model.add_state(Sort::Bv(width)));
        for &word in &words[2..] {
            let size = (model.width(word), 3);
            let next = sum(&mut model, &words, size, random);
            model.set_next(word, next);
        }
        let (first_guess, width) = (model.node_count(), [3, 4, 5, 6, 7, 8, 64, 65][random.usize(..8)]);
        let [a, b] = [(); 2].map(|()| sum(&mut model, &words, (width, 3), random));
        let nodes = [model.equal(a, b), model.binary(BinaryOp::Sub, a, b)];
        let terms = super::terms(&mut model, &nodes, first_guess);
        changed += terms.iter().filter(|it| it.now != it.node).count();
        for _ in 0..20 {
            let state = words.map(|it| Value::Bv(Bv::new(model.width(it), random.u64(..))));
            let mut run = Interpreter::at(&model, &state);
            run.evaluate(&[]);
            let foreseen = Vec::from_iter(terms.iter().map(|it| run.value(it.next).clone()));
            assert!(terms.iter().all(|it| run.value(it.now) == run.value(it.node)), "seed {seed}");
            run.advance();
            run.evaluate(&[]);
            assert!(terms.iter().zip(&foreseen).all(|(it, due)| run.value(it.node) == due), "seed {seed}");
        }
    }
    assert!(changed > 300, "{changed}");
}
