//! Models, designs, witnesses and values survive being written and read.

use cairn_model::btor2::{self, witness};
use cairn_model::symbols::{Check, Kind, Signal, Symbols, Type};
use cairn_model::{Bv, Design, Interpreter, Model, Sort};

use crate::generate;
use crate::random::{Random, seeds};

fn model(random: &mut Random) -> Model {
    generate::model(random, &[2, 8, 64, 65, 130], &[1, 4, 9, 66], 30)
}

#[test]
fn a_model_read_back_has_the_same_runs() {
    for seed in seeds(500) {
        let random = &mut Random(seed);
        let model = model(random);
        let written = btor2::write(&model, model.nodes());
        let parsed = btor2::parse(&written.text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let read = |node| parsed.node(written.id(node)).unwrap();
        assert!(model.bads.iter().map(|&node| read(node)).eq(parsed.model.bads.clone()));
        assert!(model.constraints.iter().map(|&node| read(node)).eq(parsed.model.constraints.clone()));
        let trace = generate::trace(random, &model, 4);
        let mut runs = [&model, &parsed.model].map(|model| Interpreter::new(model, &trace.initial));
        for inputs in &trace.inputs {
            runs.iter_mut().for_each(|run| run.evaluate(inputs));
            for node in model.nodes() {
                assert_eq!(runs[0].value(node), runs[1].value(read(node)), "seed {seed}");
            }
            runs.iter_mut().for_each(Interpreter::advance);
        }
    }
}

#[test]
fn a_witness_read_back_is_the_same_trace() {
    for seed in seeds(500) {
        let random = &mut Random(seed);
        let model = model(random);
        let trace = generate::trace(random, &model, seed as usize % 5);
        let text = witness::write(&trace, 0);
        for text in [text.replace('\n', " ; note\r\n"), text] {
            let read = witness::parse(&text, &model).unwrap();
            assert_eq!(read.inputs, trace.inputs, "seed {seed}");
            let [before, after] =
                [&trace, &read].map(|trace| Interpreter::new(&model, &trace.initial).state());
            assert_eq!(before, after, "seed {seed}");
        }
    }
}

#[test]
fn a_design_keeps_its_names_and_drops_unnamed_dead_logic() {
    let mut model = Model::default();
    let (count, step) = (model.add_state(Sort::Bv(4)), model.add_input(4));
    model.negate(step);
    let (both, bad) = (model.and(count, step), model.equal(count, step));
    model.bads.push(bad);
    let signal = Signal { node: both, kind: Kind::Wire, ty: Type::unsigned(4), at: None };
    let assertions = vec![Check { name: "differ".into(), ..Check::default() }];
    let symbols = Symbols { signals: [("both".into(), signal)].into(), assertions, ..Symbols::default() };
    let (model, symbols) = Design { model, symbols }.to_texts();
    let read = Design::from_texts(&model, &symbols).unwrap();
    assert_eq!(read.model.node_count(), 4);
    let mut run = Interpreter::at(&read.model, &[cairn_model::Value::Bv(Bv::new(4, 6))]);
    run.evaluate(&[Bv::new(4, 12)]);
    assert_eq!(*run.value(read.symbols.signals["both"].node).bv(), Bv::new(4, 4));
    assert!(Design::from_texts("", &symbols).unwrap_err().contains("names no node"));
    assert!(Design::from_texts(&format!("{model}99 bad 6\n"), &symbols).is_err());
}

#[test]
fn a_bit_vector_survives_json_and_binary_digits() {
    let random = &mut Random(0);
    for width in [1, 63, 64, 65, 70_000].repeat(10) {
        let value = random.bv(width);
        assert_eq!(serde_json::from_value::<Bv>(serde_json::to_value(&value).unwrap()).unwrap(), value);
        let digits = format!("{value:b}");
        assert_eq!((digits.len(), Bv::parse(width, &digits, 2)), (width as usize, Some(value)));
    }
    for text in ["", "8", "0'h0", "4'h1f", "65'h20000000000000000", "8'h", "8'h+1", "9999999'h0"] {
        assert!(Bv::try_from(text.to_string()).is_err(), "{text}");
    }
}
