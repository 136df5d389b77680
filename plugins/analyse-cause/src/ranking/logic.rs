//! The circuit as nodes of a model, so that it can be changed and simulated.

use std::collections::BTreeSet;

use cairn_contrast::Watch;
use cairn_sdk::model::{BinaryOp, Bv, Design, Model, NodeId, Op, Sort, cone, symbols};

use crate::circuit::{Circuit, Kind};

/// The most values whose movement is compared.
const MOST_MOVING: usize = 400;
/// The gates of logic that is cheap to simulate beside any subject.
const SMALL: u64 = 20_000;
const INPUT: u64 = 40;
/// A wider input is most often a bundle for many instances, and to vary all of it would take most of the work.
const WIDEST_INPUT: usize = 512;

/// What else than the subject a change must not harm.
#[derive(Default)]
pub struct Watched {
    pub assertions: Vec<NodeId>,
    pub outputs: Vec<NodeId>,
    /// Covers and antecedents.
    pub events: Vec<NodeId>,
    /// The bit that is 1 when the subject is put to the test.
    pub tested: Option<NodeId>,
}

impl Watched {
    /// What is watched among the nodes that `is_near` marks.
    pub fn new(Design { model, symbols }: &Design, subject: NodeId, is_near: &[bool]) -> Watched {
        let mut watched = Watched::default();
        for (check, &bad) in symbols.assertions.iter().zip(&model.bads) {
            if check.is_cover { &mut watched.events } else { &mut watched.assertions }.push(bad);
            let tested = check.antecedent.or(check.checked).or(check.guard).filter(|it| is_near[it.index()]);
            watched.events.extend(tested);
            watched.tested = if bad == subject { tested } else { watched.tested };
        }
        let ports = symbols.code.outputs.iter().filter_map(|name| symbols.signals.get(name));
        watched.outputs.extend(ports.filter(|it| it.kind != symbols::Kind::Clock).map(|it| it.node));
        for nodes in [&mut watched.assertions, &mut watched.outputs, &mut watched.events] {
            nodes.retain(|&it| is_near[it.index()] && !model.sort(it).is_array());
            nodes.sort();
            nodes.dedup();
        }
        watched.assertions.retain(|&it| it != subject);
        watched
    }

    pub fn nodes(&self) -> Vec<NodeId> {
        [&self.assertions[..], &self.outputs, &self.events, self.tested.as_slice()].concat()
    }
}

pub struct Logic {
    pub circuit: Circuit,
    pub model: Model,
    /// The node of each gate, with no change made.
    pub values: Vec<NodeId>,
    pub readers: Vec<Vec<usize>>,
    /// The gates of the other assertions, of the outputs, and of all that should keep moving.
    assertions: Vec<usize>,
    pub outputs: Vec<usize>,
    moving: Vec<usize>,
    tested: Option<usize>,
    /// For a subject that is a signal: the bit that marks the cycle in question, and the value there.
    pub moment: Option<(NodeId, Bv)>,
}

impl Logic {
    /// `circuit` has been built with the watched nodes as more roots. `registers` are the gates of those with names.
    pub fn new(
        Design { model, symbols }: &Design,
        circuit: Circuit,
        watched: &Watched,
        registers: Vec<usize>,
    ) -> Logic {
        let (mut model, mut values) = (model.clone(), Vec::new());
        let mut readers = vec![Vec::new(); circuit.gates.len()];
        for (place, gate) in circuit.gates.iter().enumerate() {
            let operands: Vec<_> = gate.operands.iter().map(|&operand| values[operand]).collect();
            values.push(compute(&mut model, &circuit, place, &operands));
            gate.operands.iter().for_each(|&operand| readers[operand].push(place));
        }
        let (assertions, rest) = circuit.more.split_at(watched.assertions.len());
        // A port may have the node of what it copies, and is then not among those roots.
        let ports: BTreeSet<&str> = symbols.code.outputs.iter().map(String::as_str).collect();
        let is_port = |&gate: &usize| {
            circuit[gate].signal.is_some_and(|it| ports.contains(it.name)) && !circuit[gate].sort.is_array()
        };
        let ports = (0..circuit.gates.len())
            .filter(|&it| !matches!(circuit[it].kind, Kind::Slice { .. }) || circuit[it].target.is_some())
            .filter(is_port);
        let ports: BTreeSet<usize> = ports.chain(rest[..watched.outputs.len()].iter().copied()).collect();
        let outputs = if ports.is_empty() { registers.clone() } else { ports.into_iter().collect() };
        let (mut moving, mut seen) =
            ([&rest[watched.outputs.len()..], &outputs, &registers].concat(), BTreeSet::new());
        moving.retain(|&gate| seen.insert((values[gate], circuit[gate].is_leaf())));
        moving.truncate(MOST_MOVING);
        let tested = watched.tested.and(rest.last().copied());
        Logic {
            assertions: assertions.to_vec(),
            circuit,
            model,
            values,
            readers,
            outputs,
            moving,
            tested,
            moment: None,
        }
    }

    /// Roughly the gates of one cycle. An input's bit counts for more, since each run must keep it.
    pub fn cost(&self) -> u64 {
        let nodes: BTreeSet<_> = self.values.iter().copied().collect();
        let weight = |node| if let Op::Input(_) = self.model.op(node) { INPUT } else { 1 };
        nodes.into_iter().map(|node| weight(node) * size(&self.model, node)).sum()
    }

    /// Stops watching some registers move.
    pub fn ignore_registers(&mut self, is_ignored: impl Fn(usize) -> bool) {
        self.moving.retain(|&gate| !self.circuit[gate].is_leaf() || !is_ignored(gate));
    }

    /// Makes it a failure for the subject to have a value in a cycle.
    pub fn ask_about(&mut self, cycle: usize, value: Bv) {
        let model = &mut self.model;
        let (clock, one) = (model.add_cleared_state(Sort::Bv(32)), model.number(32, 1));
        let (next, cycle) = (model.binary(BinaryOp::Add, clock, one), model.number(32, cycle as u64));
        model.set_next(clock, next);
        self.moment = Some((model.equal(clock, cycle), value));
    }

    /// Connects a model's states and constraints to the gates' `values`, and gives what to watch.
    pub fn close(&self, model: &mut Model, values: &[NodeId]) -> Watch {
        let nodes = |gates: &[usize]| gates.iter().map(|&gate| values[gate]).collect();
        for register in &self.circuit.registers {
            model.set_next(model.states()[register.state].node, values[register.next]);
        }
        model.constraints = nodes(&self.circuit.assumptions);
        let mut target = values[self.circuit.subject];
        if let Some((is_now, value)) = &self.moment {
            let value = model.constant(value.clone());
            let is_same = model.equal(target, value);
            target = model.and(*is_now, is_same);
        }
        Watch {
            target,
            tested: self.tested.map(|gate| values[gate]),
            others: nodes(&self.assertions),
            outputs: nodes(&self.outputs),
            moving: nodes(&self.moving),
            widest_input: WIDEST_INPUT,
        }
    }
}

/// The node for a gate with these operands.
pub fn compute(model: &mut Model, circuit: &Circuit, place: usize, operands: &[NodeId]) -> NodeId {
    let gate = &circuit[place];
    match gate.kind {
        Kind::Constant(ref value) => model.constant(value.clone()),
        Kind::Input(input) => model.inputs()[input],
        Kind::Register(register) => model.states()[circuit.registers[register].state].node,
        Kind::Unary(op) => model.unary(op, operands[0]),
        Kind::Binary(op) => model.binary(op, operands[0], operands[1]),
        Kind::Slice { low } => model.slice(operands[0], low + gate.width() - 1, low),
        Kind::Extend { signed } => model.resize(operands[0], gate.width(), signed),
        Kind::Choice => model.ite(operands[0], operands[1], operands[2]),
        Kind::Read => model.read(operands[0], operands[1]),
        Kind::Write => model.write(operands[0], operands[1], operands[2]),
        Kind::Condition | Kind::Assignment => operands[0],
    }
}

/// Roughly the gates that a node is simulated with.
pub fn size(model: &Model, node: NodeId) -> u64 {
    let width = u64::from(model.width(node));
    match model.op(node) {
        Op::Const(_) | Op::Slice { .. } | Op::Extend { .. } | Op::Binary(BinaryOp::Concat, ..) => 1,
        Op::Binary(BinaryOp::Mul | BinaryOp::Udiv | BinaryOp::Urem, ..) => 3 * width * width,
        _ => width,
    }
}

/// Marks the nodes that may be simulated beside a subject: all, unless they would cost several times as much, and
/// otherwise those that need no more states.
pub fn near(model: &Model, subject: NodeId) -> Vec<bool> {
    let cone = cone::influence(model, model.constraints.iter().copied().chain([subject]));
    let (own, all) = (
        cone.iter().map(|it| size(model, it.0)).sum::<u64>(),
        model.nodes().map(|it| size(model, it)).sum::<u64>(),
    );
    let mut is_near = vec![all <= 3 * own + SMALL; model.node_count()];
    cone.iter().for_each(|(node, _)| is_near[node.index()] = true);
    for node in model.nodes().filter(|&node| model.as_state(node).is_none()) {
        let is_cheap = size(model, node) <= SMALL / 10;
        is_near[node.index()] |=
            is_cheap && model.op(node).operands().all(|operand| is_near[operand.index()]);
    }
    is_near
}
