//! Simplified models against the interpreter, and AIGER against ABC.

use std::process::Command;

use cairn_model::blast::{Start, Unrolling};
use cairn_model::{Interpreter, Model, aiger};

use crate::random::{Random, seeds};
use crate::{generate, solve, solver};

const CYCLES: usize = 5;

#[test]
fn every_node_of_a_simplified_model_keeps_its_value() {
    let mut shrunk = 0;
    for seed in seeds(1000) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[2, 7, 40, 64, 70], &[1, 2, 9], 40);
        let ((simple, copies), trace) = (model.simplified(), generate::trace(random, &model, CYCLES));
        shrunk += usize::from(simple.node_count() < model.node_count());
        let [mut run, mut copy] = [&model, &simple].map(|model| Interpreter::new(model, &trace.initial));
        for inputs in &trace.inputs {
            run.evaluate(inputs);
            copy.evaluate(inputs);
            for node in model.nodes() {
                assert_eq!(run.value(node), copy.value(copies[node.index()]), "seed {seed}: {node:?}");
            }
            run.advance();
            copy.advance();
        }
    }
    assert!(shrunk > 100, "{shrunk}");
}

fn first_failure(model: &Model) -> Option<usize> {
    let (mut unrolling, mut solver) = (Unrolling::new(model, Start::Initial, 0), solver());
    (0..CYCLES).find(|&cycle| {
        let (legal, bad) = (unrolling.legal(cycle), unrolling.bit(cycle, model.bads[0]));
        unrolling.circuit.require(legal);
        solve(&mut solver, &unrolling.circuit, &[bad]).is_some()
    })
}

#[test]
fn abc_finds_the_same_first_failure_in_the_aiger() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), [0; 3]);
    for seed in seeds(150).take(1000) {
        let model = generate::model(&mut Random(seed), &[2, 3, 5], &[1, 2, 3], 30);
        std::fs::write(folder.path().join("model.aig"), aiger::write(&model).unwrap()).unwrap();
        let fold = if model.constraints.is_empty() { "" } else { "fold;" };
        let script = format!("read model.aig; {fold} strash; bmc3 -F {CYCLES}");
        let abc = Command::new("yosys-abc").args(["-c", &script]).current_dir(folder.path()).output();
        let output = String::from_utf8(abc.expect("this test needs `yosys-abc` on PATH").stdout).unwrap();
        let frame = output
            .split_once("asserted in frame ")
            .map(|(_, rest)| rest.split('.').next().unwrap().parse().unwrap());
        assert_eq!(frame, first_failure(&model), "seed {seed}: {output}");
        seen[frame.map_or(2, |frame: usize| frame.min(1))] += 1;
    }
    assert!(seen.iter().all(|&count| count > 3), "{seen:?}");
}
