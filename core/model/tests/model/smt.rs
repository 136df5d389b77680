//! SMT-LIB, as Z3 reads it, against the interpreter.

use std::io::Write;
use std::process::{Command, Stdio};

use cairn_model::blast::Start;
use cairn_model::smt::{self, Script};
use cairn_model::{BinaryOp, Interpreter, Model, Op, Trace};

use crate::generate;
use crate::random::{Random, seeds};

/// Two queries: the trace gives every word the interpreter's value, and no other.
fn queries(model: &Model, trace: &Trace, start: Start) -> String {
    let (mut script, mut run) = (Script::new(model, start), Interpreter::new(model, &trace.initial));
    let mut equal = String::new();
    for (cycle, inputs) in trace.inputs.iter().enumerate() {
        run.evaluate(inputs);
        for node in model.nodes().filter(|&node| !model.sort(node).is_array()) {
            let fact = format!("(= {} #b{:b})", script.term(cycle, node), run.value(node).bv());
            match script.choices.contains(&(cycle, node)) {
                true => script.text += &format!("(assert {fact})\n"),
                false => equal += &fact,
            }
        }
        run.advance();
    }
    let (logic, text) = (smt::logic(model), script.text);
    format!(
        "(set-logic {logic})\n{text}(check-sat)\n(assert (not (and true {equal})))\n(check-sat)\n(reset)\n"
    )
}

#[test]
fn z3_computes_what_the_interpreter_does() {
    let (mut text, mut tried) = (String::new(), Vec::new());
    for seed in seeds(100) {
        let random = &mut Random(seed);
        let model =
            generate::model(random, if seed % 3 == 0 { &[63, 65] } else { &[2, 3, 8] }, &[1, 4, 66], 24);
        // Z3 4.15 takes two constant arrays for equal though they differ, against its own model.
        let compares_memories = |node| matches!(*model.op(node), Op::Binary(BinaryOp::Eq, a, b) if a != b && model.sort(a).is_array());
        if model.nodes().any(compares_memories) {
            continue;
        }
        let trace = generate::trace(random, &model, 3);
        let is_fixed = model.states().iter().all(|it| it.init.is_some() || !model.sort(it.node).is_array());
        let start = if is_fixed {
            Start::Initial
        } else {
            Start::At(Interpreter::new(&model, &trace.initial).state())
        };
        text += &queries(&model, &trace, start);
        tried.push(seed);
    }
    let z3 = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut z3 = z3.expect("this test needs `z3` on PATH");
    let mut input = z3.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(text.as_bytes()));
    let answers = String::from_utf8(z3.wait_with_output().unwrap().stdout).unwrap();
    let answers: Vec<&str> = answers.lines().collect();
    assert!(tried.len() >= 50, "only {} models", tried.len());
    for (place, seed) in tried.iter().enumerate() {
        assert_eq!(answers[2 * place..][..2], ["sat", "unsat"], "seed {seed}");
    }
}
