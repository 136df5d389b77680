//! The fast simulator on random models.

use cairn_model::{Interpreter, Model, NodeId, Value, cone};
use cairn_search::sim::Sim;

use crate::generate;
use crate::random::{Random, seeds};

fn assert_same(sim: &Sim, run: &Interpreter, nodes: &[NodeId], seed: u64) {
    for &node in nodes {
        let Value::Bv(expected) = run.value(node) else { continue };
        assert_eq!(sim.bv(node), *expected, "seed {seed}: {node:?}");
        assert_eq!(sim.slot(node).map(|slot| sim.word(slot)), expected.narrow(), "seed {seed}: {node:?}");
    }
}

#[test]
fn the_simulator_agrees_with_the_interpreter_in_its_cone() {
    let mut legality = [0; 2];
    for seed in seeds(2000) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[2, 7, 32, 63, 64, 65, 130], &[1, 2, 9, 66], 40);
        let model: &'static Model = Box::leak(Box::new(model));
        let roots: Vec<_> = if random.one_in(2) { model.nodes().collect() } else { model.bads.clone() };
        let cone = cone::influence(model, roots.iter().chain(&model.constraints).copied());
        let cone: Vec<_> = cone.into_iter().map(|(node, _)| node).collect();
        let reads_inputs = cone::reads_inputs(model);
        let settled: Vec<_> = cone.iter().copied().filter(|node| !reads_inputs[node.index()]).collect();

        let mut sim = Sim::new(model, roots);
        assert!(model.nodes().all(|node| cone.contains(&node) || sim.slot(node).is_none()), "seed {seed}");
        let trace = generate::trace(random, model, 12);
        let rows = sim.rows(&trace);
        assert_eq!(sim.trace(&trace.initial, &rows), trace, "seed {seed}");
        let rows: Vec<&[u64]> = rows.chunks(sim.row_length()).collect();

        let mut run = Interpreter::new(model, &trace.initial);
        sim.begin(&trace.initial);
        let mut visited = Vec::new();
        for (row, inputs) in rows.iter().zip(&trace.inputs) {
            visited.push((sim.snapshot(), run.state()));
            if random.one_in(4) {
                let (snapshot, state) = random.pick(&visited);
                sim.restore(&snapshot);
                assert!(sim.snapshot() == snapshot, "seed {seed}");
                run = Interpreter::at(model, &state);
            }
            run.evaluate(inputs);
            assert_same(&sim, &run, &settled, seed);
            if random.one_in(4) {
                // A row that is tried and not followed must leave nothing behind.
                sim.apply(random.pick(&rows));
            }
            let broken = model.constraints.iter().position(|&node| !run.holds(node));
            assert_eq!((sim.apply(row), sim.broken()), (broken.is_none(), broken), "seed {seed}");
            legality[usize::from(broken.is_none())] += 1;
            assert_same(&sim, &run, &cone, seed);
            sim.advance();
            run.advance();
            for ((state, found), expected) in model.states().iter().zip(sim.state()).zip(run.state()) {
                let expected =
                    if cone.contains(&state.node) { expected } else { Value::zero(expected.sort()) };
                assert_eq!(found, expected, "seed {seed}");
            }
        }
    }
    assert!(legality.iter().all(|&count| count > 100), "{legality:?}");
}
