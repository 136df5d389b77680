//! The simplifying constructors against the raw ones.

use cairn_model::{BinaryOp, Bv, Interpreter, Model, NodeId, Op, Sort};

use crate::generate;
use crate::random::{Random, seeds};

#[test]
fn a_simplified_node_has_the_value_of_the_raw_one() {
    let mut changed = 0;
    for seed in seeds(3000) {
        let random = &mut Random(seed);
        let mut model = generate::model(random, &[1, 2, 3, 4, 64, 65], &[1, 9], 30);
        let (mut rebuilt, mut pairs): (Vec<NodeId>, _) = (Vec::new(), Vec::new());
        for node in model.nodes() {
            // Over raw operands and over simplified ones, since the rules look inside them.
            let built = match model.op(node).clone() {
                Op::Input(_) | Op::State(_) => [node; 2],
                op => [model.build(op.map(|operand| rebuilt[operand.index()])), model.build(op)],
            };
            rebuilt.push(built[0]);
            pairs.extend(built.into_iter().filter(|&built| built != node).map(|built| (node, built)));
        }
        changed += pairs.len() as u64;
        let trace = generate::trace(random, &model, 6);
        let mut run = Interpreter::new(&model, &trace.initial);
        for inputs in &trace.inputs {
            run.evaluate(inputs);
            for &(raw, built) in &pairs {
                assert_eq!(run.value(raw), run.value(built), "seed {seed}: {:?}", model.op(raw));
            }
            run.advance();
        }
    }
    assert!(changed > seeds(3000).end);
}

#[test]
fn slices_are_rejoined_only_where_they_meet() {
    let mut model = Model::default();
    let word = model.add_input(8);
    let [high, low, lower] = [(7, 4), (3, 0), (2, 0)].map(|(high, low)| model.slice(word, high, low));
    assert_eq!(model.concat(high, low), word);
    for (a, b) in [(high, lower), (low, high)] {
        let joined = model.concat(a, b);
        assert_eq!(*model.op(joined), Op::Binary(BinaryOp::Concat, a, b));
    }
}

#[test]
fn an_extension_by_no_bits_can_be_compared_with_a_constant() {
    let mut model = Model::default();
    let (arg, five) = (model.add_input(4), model.constant(Bv::new(4, 5)));
    let extended = model.add(Op::Extend { arg, by: 0, signed: false }).unwrap();
    let equal = model.equal(extended, five);
    let mut run = Interpreter::at(&model, &[]);
    run.evaluate(&[Bv::new(4, 5)]);
    assert!(run.holds(equal));
}

#[test]
fn a_literal_keeps_its_value_in_every_cycle() {
    for seed in seeds(50) {
        let random = &mut Random(seed);
        let sort = random.pick(&[Sort::Bv(70), Sort::Array { index: 3, word: 70 }]);
        let (value, mut model) = (random.value(sort), Model::default());
        let node = model.literal(&value);
        let mut run = Interpreter::new(&model, &Default::default());
        for _ in 0..2 {
            run.evaluate(&[]);
            assert_eq!(*run.value(node), value);
            run.advance();
        }
    }
}
