//! The bit-parallel simulator on random models.

use cairn_model::{Bv, Interpreter, Model, NodeId, Op, cone};
use cairn_replicas::Replicas;
use cairn_replicas::bits::{self, ALL, NONE, REPLICAS, has, span};

use crate::generate;
use crate::random::{Random, seeds};

/// Each of these replicas, and those up to the next, has a run of its own.
const FIRSTS: [usize; 5] = [0, 1, 63, 65, 127];

/// It neither compares memories nor copies one into another.
fn is_exact(model: &Model, nodes: &[NodeId]) -> bool {
    let stored = |mut stack: Vec<NodeId>| {
        std::iter::from_fn(move || {
            loop {
                match *model.op(*stack.last()?) {
                    Op::Ite(_, t, e) => drop(stack.splice(stack.len() - 1.., [t, e])),
                    Op::Write(before, ..) => *stack.last_mut()? = before,
                    _ => return stack.pop(),
                }
            }
        })
    };
    nodes.iter().all(|&node| match *model.op(node) {
        Op::Binary(_, a, _) => !model.sort(a).is_array(),
        Op::State(index) if model.sort(node).is_array() => {
            stored(vec![model.states()[index as usize].next]).all(|source| source == node)
        }
        _ => true,
    })
}

#[test]
fn each_replica_agrees_with_the_interpreter() {
    let (mut with_reads, mut held) = (0, 0);
    for seed in seeds(1500) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[2, 7, 12, 65], &[1, 2, 9], 24);
        let model: &'static Model = Box::leak(Box::new(model));
        let roots: Vec<_> = model.nodes().filter(|_| random.one_in(4)).collect();
        let cone = cone::influence(model, roots.iter().chain(&model.constraints).copied());
        let mut cone: Vec<_> = cone.into_iter().map(|(node, _)| node).collect();
        if !is_exact(model, &cone) {
            continue;
        }
        cone.retain(|&node| !model.sort(node).is_array());
        with_reads += usize::from(cone.iter().any(|&node| matches!(model.op(node), Op::Read(..))));

        let mut replicas = Replicas::new(model, roots);
        let traces = FIRSTS.map(|_| generate::trace(random, model, 8));
        let mut runs = traces.each_ref().map(|trace| Interpreter::new(model, &trace.initial));
        FIRSTS.iter().zip(&runs).for_each(|(&first, run)| replicas.load(span(first..REPLICAS), &run.state()));
        replicas.settle();
        for cycle in 0..8 {
            let mut row = vec![NONE; replicas.row_length()];
            for (&first, trace) in FIRSTS.iter().zip(&traces) {
                let given = replicas.inputs.iter().flat_map(|(input, _)| trace.inputs[cycle][*input].bits());
                for (place, bit) in row.iter_mut().zip(given) {
                    *place = bits::select(span(first..REPLICAS), if bit { ALL } else { NONE }, *place);
                }
            }
            let legal = replicas.check(&row);
            replicas.finish();
            for ((&replica, trace), run) in FIRSTS.iter().zip(&traces).zip(&mut runs) {
                run.evaluate(&trace.inputs[cycle]);
                for &node in &cone {
                    let (wires, expected) = (replicas.wires(node), run.value(node).bv());
                    let found = Bv::from_bits(wires.iter().map(|&wire| has(replicas.bit(wire), replica)));
                    assert_eq!(found, *expected, "seed {seed}, cycle {cycle}, replica {replica}: {node:?}");
                    assert_eq!(replicas.numbers(wires).get(replica), expected.window(0), "seed {seed}");
                }
                assert_eq!(
                    has(legal, replica),
                    model.constraints.iter().all(|&node| run.holds(node)),
                    "seed {seed}"
                );
                if has(legal, replica) {
                    run.advance();
                } else {
                    held += 1;
                }
            }
            replicas.advance(legal);
        }
    }
    assert!(with_reads > 30 && held > 100, "{with_reads}, {held}");
}
