//! A predicate that is written for a node against that node.

use cairn_model::symbols::{Kind, Range, Signal, Symbols, Type};
use cairn_model::{Design, Interpreter, Sort};
use cairn_search::wording::Wording;

use crate::generate;
use crate::random::{Random, seeds};

#[test]
fn a_condition_means_what_its_node_does_whatever_the_signs_and_ranges_of_the_signals() {
    let mut composed = 0;
    for seed in seeds(1000) {
        let random = &mut Random(seed);
        let (model, mut symbols) =
            (generate::model(random, &[2, 7, 12, 40], &[1, 2], 24), Symbols::default());
        let registers = model.states().iter().map(|it| (it.node, Kind::Register));
        for (node, kind) in registers.chain(model.inputs().iter().map(|&it| (it, Kind::Input))) {
            let Sort::Bv(width) = model.sort(node) else { continue };
            let low = i64::from(random.below(3));
            let high = low + i64::from(width) - 1;
            let [left, right] = if random.one_in(3) { [low, high] } else { [high, low] };
            let ty = Type::Vector { range: Range { left, right }, signed: random.one_in(3) };
            symbols.signals.insert(format!("s{}", node.index()), Signal { node, kind, ty, at: None });
        }
        let design = Design { model, symbols };
        let (wording, mut model, mut pairs) = (Wording::new(&design), design.model.clone(), Vec::new());
        for node in design.model.nodes().filter(|&it| design.model.sort(it) == Sort::Bv(1)) {
            let value = random.one_in(2);
            let Some(text) = wording.condition(node, value) else { continue };
            let parsed =
                cairn_sva::parse(&text).unwrap_or_else(|error| panic!("seed {seed}: {text}: {error}"));
            let written = parsed.value(&mut model, &design.symbols);
            composed += u64::from(text.contains(' '));
            pairs.push((node, value, written.unwrap_or_else(|error| panic!("{text}: {error}")), text));
        }
        let trace = generate::trace(random, &model, 8);
        let mut run = Interpreter::new(&model, &trace.initial);
        for inputs in &trace.inputs {
            run.evaluate(inputs);
            for (node, value, written, text) in &pairs {
                assert_eq!(run.holds(*written), run.holds(*node) == *value, "seed {seed}: {text}");
            }
            run.advance();
        }
    }
    assert!(composed > seeds(1000).end, "only {composed} conditions have an operator");
}
