//! BTOR2 models and witnesses as people and other tools write them, and as they break them.

use cairn_model::btor2::{self, witness};
use cairn_model::{Bv, Interpreter};

use crate::generate;
use crate::random::{Random, seeds};

const PRELUDE: &str = "1 sort bitvec 1\n2 sort bitvec 8\n3 sort array 2 2\n4 input 2 in\n5 state 2 count\n\
    6 state 3 memory\n7 zero 2\n";

#[test]
fn a_broken_line_is_named_with_its_cause() {
    let cases = [
        ("x input 2", "`x` is not an id"),
        ("0 input 2", "`0` is not an id"),
        ("99999999999 input 2", "is not an id"),
        ("4 input 2", "id 4 is defined twice"),
        ("8", "ends where an operator"),
        ("8 frob", "`frob` is not a BTOR2 operator"),
        ("8 sort bitvec 0", "at least one bit"),
        ("8 sort bitvec 4294967297", "over the limit"),
        ("8 sort list", "neither `bitvec` nor `array`"),
        ("8 sort array 2 3", "arrays of arrays"),
        ("8 input 4", "4 is not a sort"),
        ("8 input 2 a b", "`b` follows the symbol `a`"),
        ("8 add 2 4", "ends where a node's id"),
        ("8 add 2 4 8", "8 is not a node defined above"),
        ("8 add 2 4 -9223372036854775808", "is not a node"),
        ("8 add 1 4 5", "`add` gives bitvec 8 here, not bitvec 1"),
        ("8 add 2 4 6", "where bitvec 8 is needed"),
        ("8 inc 3 6", "an operand is array"),
        ("8 smod 3 6 6", "an array where a bit-vector"),
        ("8 eq 1 6 -6", "an array where a bit-vector"),
        ("8 implies 1 4 5", "one-bit operands"),
        ("8 ite 2 4 4 5", "where bitvec 1 is needed"),
        ("8 read 2 4 5", "a bit-vector where an array"),
        ("8 slice 1 4 8 8", "not a slice of 8 bits"),
        ("8 slice 1 4 2 3", "not a slice of 8 bits"),
        ("8 uext 2 4 4294967295", "over the limit"),
        ("8 const 2 101", "not a number of 8 bits in base 2"),
        ("8 constd 2 256", "not a number of 8 bits in base 10"),
        ("8 consth 2 fg", "not a number of 8 bits in base 16"),
        ("8 zero 3", "`zero` gives bitvec 8 here"),
        ("8 bad 4", "`bad` takes one bit"),
        ("8 constraint 6", "`constraint` takes one bit"),
        ("8 next 2 4 5", "`next` needs a state"),
        ("8 next 3 6 7", "gives bitvec 8 to array"),
        ("8 init 2 5 4", "cannot depend on an input"),
        ("8 init 2 5 -5", "depends on itself"),
        ("8 state 2\n9 init 2 5 8\n10 init 2 8 5", "depends on itself"),
        ("8 init 2 5 7\n9 init 2 5 7", "has its `init` already"),
        ("8 justice 1 4", "liveness"),
        ("8 sort bitvec 32\n9 sort array 8 2\n10 input 9", "12 bits at most, not 32"),
        ("8 sort bitvec 32\n9 sort array 8 2\n10 state 9", "12 bits at most, not 32"),
    ];
    for (lines, cause) in cases {
        let text = format!("; a comment\n\n{PRELUDE}{lines}\n");
        let error = btor2::parse(&text).expect_err(lines).to_string();
        let line = format!("line {}: ", text.lines().count());
        assert!(error.starts_with(&line) && error.contains(cause), "{lines}: {error}");
    }
}

#[test]
fn a_broken_witness_is_named_with_its_cause() {
    let model = btor2::parse(&format!("{PRELUDE}8 next 2 5 4\n9 next 3 6 6\n")).unwrap().model;
    let cases = [
        ("unsat", "starts with `sat`"),
        ("sat\nb0\n@0", "cut off"),
        ("sat\n0 1", "names a bad"),
        ("sat\nb0\n@1", "frame 0 is next"),
        ("sat\nb0\n@0\n@0", "frame 1 is next"),
        ("sat\nb0\n@0\n1 00000000", "no such input"),
        ("sat\nb0\n@0\n0 101", "8 binary digits"),
        ("sat\nb0\n@0\n0 0000000x", "8 binary digits"),
        ("sat\nb0\n#0\n2 00000000", "no such state"),
        ("sat\nb0\n#0\n1 00000000", "index in brackets"),
        ("sat\nb0\n#0\n1 [1] 00000000", "8 binary digits"),
    ];
    for (text, cause) in cases {
        let error = witness::parse(text, &model).expect_err(text);
        assert!(error.line == text.lines().count() && error.message.contains(cause), "{text}: {error}");
    }
}

#[test]
fn line_ends_comments_tabs_and_a_byte_order_mark_change_nothing() {
    let read = |text: &str| {
        let parsed = btor2::parse(text).unwrap();
        (btor2::write(&parsed.model, parsed.model.nodes()).text, parsed.inputs, parsed.states)
    };
    let variants = [
        PRELUDE.replace('\n', "\r\n"),
        PRELUDE.replace('\n', " ; top.v:1 ; é\r\n\r\n;\n"),
        PRELUDE.replace('\n', ";tight\n  "),
        PRELUDE.replace(' ', " \t"),
        PRELUDE.trim_end().to_string(),
        format!("\u{feff}{PRELUDE}"),
    ];
    assert_eq!(read(PRELUDE).2[1].symbol.as_deref(), Some("memory"));
    variants.iter().for_each(|text| assert_eq!(read(text), read(PRELUDE), "{text:?}"));
}

#[test]
fn a_state_without_next_and_an_array_input_take_any_value() {
    let text = "1 sort bitvec 1\n2 sort array 1 1\n3 input 2\n4 state 1\n5 read 1 3 4\n";
    let parsed = btor2::parse(text).unwrap();
    assert!(parsed.states[0].free_later);
    let mut run = Interpreter::new(&parsed.model, &Default::default());
    // The array's two words, then the state's next value.
    for (inputs, expected) in [([1, 0, 1], true), ([1, 0, 1], false), ([0, 1, 0], true)] {
        run.evaluate(&inputs.map(|bit| Bv::new(1, bit)));
        assert_eq!(run.holds(parsed.node(5).unwrap()), expected);
        run.advance();
    }
}

fn damage(random: &mut Random, text: &str) -> String {
    let strays = "0 1 2 -3 9 4294967295 - é ; . @1 #0 [*] [ init next state input sort array bad neq smulo rol \
        inc read write concat uext slice constd ones";
    let strays: Vec<&str> = strays.split(' ').chain([""]).collect();
    let mut lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(' ').collect()).collect();
    let line = random.below(lines.len() as u32) as usize;
    let word = random.below(lines[line].len() as u32) as usize;
    lines[line][word] = random.pick(&strays);
    lines.iter().map(|line| line.join(" ") + "\n").collect()
}

#[test]
fn damaged_texts_are_refused_or_usable() {
    let mut outcomes = [0; 2];
    for seed in seeds(300) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[1, 2, 65], &[1, 2], 10);
        let text = btor2::write(&model, model.nodes()).text;
        let witness = witness::write(&generate::trace(random, &model, 2), 0);
        for _ in 0..30 {
            let parsed = btor2::parse(&damage(random, &text));
            outcomes[usize::from(parsed.is_ok())] += 1;
            let models =
                parsed.iter().map(|parsed| (&parsed.model, generate::trace(random, &parsed.model, 2)));
            let mut runs: Vec<_> = models.collect();
            runs.extend(witness::parse(&damage(random, &witness), &model).map(|trace| (&model, trace)));
            for (model, trace) in runs {
                let mut run = Interpreter::new(model, &trace.initial);
                for inputs in &trace.inputs {
                    run.evaluate(inputs);
                    assert!(
                        model.nodes().all(|node| run.value(node).sort() == model.sort(node)),
                        "seed {seed}"
                    );
                    run.advance();
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
