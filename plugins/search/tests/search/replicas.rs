//! The bit-parallel simulators on random models.

use cairn_model::blast::Simulator;
use cairn_model::{Bv, Interpreter, Model, NodeId, Op, cone};
use cairn_replicas::bits::{self, ALL, Bits, NONE, Numbers, REPLICAS, has, span};
use cairn_replicas::{Dice, Fleet, Netlist, Repair, Replicas};
use cairn_sim::{Circuit, Vectors};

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

/// A model that is simulated exactly, with some roots and the bit-vector nodes of their cone.
fn sample(random: &mut Random) -> Option<(Model, Vec<NodeId>, Vec<NodeId>)> {
    let model = generate::model(random, &[2, 7, 12, 65], &[1, 2, 9], 24);
    let roots: Vec<_> = model.nodes().filter(|_| random.one_in(4)).collect();
    let cone = cone::influence(&model, roots.iter().chain(&model.constraints).copied());
    let mut cone: Vec<_> = cone.into_iter().map(|(node, _)| node).collect();
    is_exact(&model, &cone).then_some(())?;
    cone.retain(|&node| !model.sort(node).is_array());
    Some((model, roots, cone))
}

/// The row in which each of [`FIRSTS`] has its own inputs.
fn row(netlist: &Netlist, inputs: [&[Bv]; FIRSTS.len()]) -> Vec<Bits> {
    let mut row = vec![NONE; netlist.row_length()];
    for (&first, inputs) in FIRSTS.iter().zip(inputs) {
        for (place, bit) in row.iter_mut().zip(
            netlist.inputs.iter().flat_map(|it| inputs[it.index].bits().skip(it.low).take(it.places.len())),
        ) {
            *place = bits::select(span(first..REPLICAS), if bit { ALL } else { NONE }, *place);
        }
    }
    row
}

#[test]
fn each_replica_agrees_with_the_interpreter() {
    let (mut with_reads, mut held) = (0, 0);
    for (seed, is_pruned) in seeds(1500).flat_map(|seed| [(seed, false), (seed, true)]) {
        let random = &mut Random(seed);
        let Some((ref model, roots, cone)) = sample(random) else { continue };
        with_reads += usize::from(cone.iter().any(|&node| matches!(model.op(node), Op::Read(..))));

        let (mut replicas, mut cone) = (Replicas::new(model, roots.clone()), cone);
        if is_pruned {
            cone.retain(|node| roots.contains(node));
            replicas.netlist.keep_only(cone.clone(), 0);
        }
        let traces = FIRSTS.map(|_| generate::trace(random, model, 8));
        let mut runs = traces.each_ref().map(|trace| Interpreter::new(model, &trace.initial));
        FIRSTS.iter().zip(&runs).for_each(|(&first, run)| replicas.load(span(first..REPLICAS), &run.state()));
        replicas.settle();
        for cycle in 0..8 {
            let legal =
                replicas.check(&row(&replicas.netlist, traces.each_ref().map(|it| &it.inputs[cycle][..])));
            replicas.finish();
            for ((&replica, trace), run) in FIRSTS.iter().zip(&traces).zip(&mut runs) {
                run.evaluate(&trace.inputs[cycle]);
                for &node in &cone {
                    let (wires, expected) = (replicas.wires(node), run.value(node).bv());
                    let found = Bv::from_bits(wires.iter().map(|&wire| has(replicas.bit(wire), replica)));
                    assert_eq!(found, *expected, "seed {seed}, cycle {cycle}, replica {replica}: {node:?}");
                    let numbers = Numbers::gather(wires.iter().map(|&wire| replicas.bit(wire)));
                    assert_eq!(numbers.get(replica), expected.window(0), "seed {seed}");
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
    // Each model is counted twice.
    assert!(with_reads > 2 * 30 && held > 2 * 100, "{with_reads}, {held}");
}

#[test]
fn a_wide_input_keeps_only_the_words_that_are_read() {
    let mut model = Model::default();
    let (wide, narrow) = (model.add_input(1000), model.add_input(40));
    let [read, legal, other] =
        [(wide, 130), (wide, 200), (narrow, 3)].map(|(input, bit)| model.slice(input, bit, bit));
    model.constraints.push(legal);
    let mut replicas = Replicas::new(&model, [read, other]);
    replicas.netlist.keep_only([read, other], 100);
    let inputs = replicas.netlist.inputs.clone();
    assert_eq!(
        Vec::from_iter(inputs.iter().map(|it| (it.low, it.places.clone()))),
        [(128, 0..128), (0, 128..168)]
    );
    assert_eq!([127, 130, 256].map(|bit| inputs[0].place(bit)), [None, Some(2), None]);
    let (mut row, last) = (vec![NONE; 168], vec![ALL; 168]);
    row[2] = span(0..5);
    let dice = &mut Dice::new(&mut fastrand::Rng::with_seed(0));
    assert_eq!(
        Repair::new(&replicas.netlist, Repair::PATIENT).apply(&mut replicas, ALL, &mut row, &last, dice),
        ALL
    );
    assert_eq!((replicas.bit(replicas.wires(read)[0]), row[72]), (span(0..5), ALL));
    let value = inputs[0].value(&Bv::ones(1000), |place| has(row[place], 9));
    assert_eq!(Vec::from_iter((127..257).filter(|&bit| value.bit(bit))), [127, 200, 256]);
}

struct Native(Circuit);

pub fn native(stages: &[Vec<u32>], visible: &[u32], replicas: u32) -> Box<dyn Simulator> {
    Box::new(Native(Circuit::new(stages.into(), visible, replicas, Vectors::widest(), 1 << 30).unwrap()))
}

impl Simulator for Native {
    fn set(&mut self, literals: &[u32], values: &[u64]) {
        self.0.set(literals.into(), values).unwrap();
    }

    fn run(&mut self, stage: u32) {
        self.0.run(stage).unwrap();
    }

    fn get(&self, literals: &[u32]) -> Vec<u64> {
        self.0.get(literals.into()).unwrap()
    }

    fn any(&self, literals: &[u32]) -> Vec<u64> {
        self.0.any(literals.into()).unwrap()
    }

    fn numbers(&self, literals: &[u32]) -> Vec<u64> {
        self.0.numbers(literals.into()).unwrap()
    }
}

#[test]
fn each_group_of_a_fleet_agrees_with_the_interpreter_whether_or_not_memories_become_registers() {
    let (mut with_reads, mut held) = (0, 0);
    for seed in seeds(1500) {
        let random = &mut Random(seed);
        let Some((ref model, roots, mut cone)) = sample(random) else { continue };
        with_reads += usize::from(cone.iter().any(|&node| matches!(model.op(node), Op::Read(..))));
        cone.retain(|node| roots.contains(node));
        let (groups, netlist) =
            ([1, 4][seed as usize % 2], Netlist::new(model, roots, [0, 0, 300][seed as usize % 3]));
        let visible = Fleet::codes(cone.iter().flat_map(|&node| netlist.wires(node).iter()));
        let mut fleet = Fleet::new(netlist, visible, groups, native);
        let starts = FIRSTS.map(|_| generate::trace(random, model, 1).initial);
        let mut runs =
            Vec::from_iter((0..groups).map(|_| starts.each_ref().map(|it| Interpreter::new(model, it))));
        let spans =
            FIRSTS.iter().zip(FIRSTS[1..].iter().chain(&[REPLICAS])).map(|(&first, &end)| span(first..end));
        fleet.load(&Vec::from_iter(spans.zip(runs[0].iter().map(Interpreter::state))));
        fleet.settle();
        for cycle in 0..8 {
            let inputs =
                (0..groups).map(|_| FIRSTS.map(|_| generate::trace(random, model, 1).inputs.remove(0)));
            let inputs = Vec::from_iter(inputs);
            let rows = inputs.iter().map(|it| row(&fleet.netlist, it.each_ref().map(Vec::as_slice)));
            let (_, legal) = fleet.check(&Vec::from_iter(rows));
            fleet.finish();
            for (group, place) in (0..groups).flat_map(|group| (0..FIRSTS.len()).map(move |it| (group, it))) {
                let (run, replica) = (&mut runs[group][place], FIRSTS[place]);
                run.evaluate(&inputs[group][place]);
                for &node in &cone {
                    let (wires, due) = (Fleet::codes(fleet.netlist.wires(node).iter()), run.value(node).bv());
                    let values = fleet.get(&wires);
                    let found = Bv::from_bits((0..wires.len()).map(|at| has(values.at(at, group), replica)));
                    assert_eq!(found, *due, "seed {seed}, cycle {cycle}, replica {replica}: {node:?}");
                    assert_eq!(
                        fleet.numbers(&wires)[group * REPLICAS + replica],
                        due.window(0),
                        "seed {seed}"
                    );
                }
                let is_legal = model.constraints.iter().all(|&node| run.holds(node));
                assert_eq!(has(legal[group], replica), is_legal, "seed {seed}");
                if is_legal { run.advance() } else { held += 1 }
            }
            fleet.advance(&legal);
        }
    }
    assert!(with_reads > 30 && held > 100, "{with_reads}, {held}");
}
