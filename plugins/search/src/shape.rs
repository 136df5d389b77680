//! What the structure of a model says about its registers, with no help from their names.

use cairn_model::semantics::{mask, signed};
use cairn_model::{BinaryOp, Model, NodeId, Op, Sort, UnaryOp, cone};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::narrow::Narrowing;

/// The widest register that has few enough values to be a state machine.
const SMALL: u32 = 4;
/// The width at which a register has too many values to see them all.
const WIDE: u32 = 13;
/// How many of the nearest registers may be walkers or sets. Telling takes a walk through the cone of each.
const NEAREST: usize = 512;

/// The cone of influence of some roots. Every list has the nearest first.
pub struct Shape {
    pub nodes: Vec<NodeId>,
    /// Whether each node of the model depends on an input within the cycle.
    pub reads_inputs: Vec<bool>,
    pub counters: Vec<Counter>,
    /// Wider registers that step through values by other logic, such as a shift or a Gray code, and those
    /// that the assumptions measure an input against, such as a time.
    pub walkers: Vec<NodeId>,
    /// Wide registers that have bits added to them.
    pub sets: Vec<NodeId>,
    /// The other registers that steer: small ones, and those that only ever load constants.
    pub control: Vec<NodeId>,
    /// The operands of each comparison that a long counter takes part in, and no input.
    pub comparisons: Vec<(NodeId, NodeId)>,
    /// The nodes that test a long counter for all zeros or all ones.
    pub tests: Vec<NodeId>,
    /// The registers, neither counters nor control, that a long counter is compared with, each with that counter's
    /// index.
    pub bounds: Vec<(NodeId, usize)>,
    pub narrowing: Narrowing,
}

/// A register whose next value adds to or subtracts from its own.
pub struct Counter {
    pub node: NodeId,
    pub width: u32,
    pub rises: bool,
    pub falls: bool,
    /// Whether the counter is wide and adds up whole words, as an accumulator does.
    pub sums: bool,
    /// The size of one step.
    pub stride: u64,
    /// The constants that the design compares the counter with, each with a node that does.
    pub limits: Vec<(u64, NodeId)>,
    /// The nodes through which the counter's value flows to its next value, operands first.
    pub feedback: Vec<NodeId>,
}

impl Counter {
    /// Whether the counter has too many values for a short search to pass through.
    pub fn is_long(&self) -> bool {
        self.width > SMALL
    }

    /// The last value in each direction that the counter moves in.
    pub fn ends(&self) -> impl Iterator<Item = u64> + use<> {
        let top = mask(self.width) / self.stride * self.stride;
        self.rises.then_some(top).into_iter().chain(self.falls.then_some(0))
    }
}

impl Shape {
    /// The shape of the cone of `roots`, followed by the constraints' cones.
    pub fn new(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Shape {
        Shape::of_cones(model, roots, model.constraints.iter().copied())
    }

    /// The shape of the cone of `roots`, without the constraints' cones.
    pub fn of_goal(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Shape {
        Shape::of_cones(model, roots, [])
    }

    /// The shape of the cone of `roots`, followed by that of `farther`.
    pub fn of_cones(
        model: &Model,
        roots: impl IntoIterator<Item = NodeId>,
        farther: impl IntoIterator<Item = NodeId>,
    ) -> Shape {
        let mut seen = FxHashSet::default();
        let cones = [cone::influence(model, roots), cone::influence(model, farther)];
        let nodes: Vec<NodeId> =
            cones.concat().into_iter().map(|(node, _)| node).filter(|&node| seen.insert(node)).collect();
        let (paces, reads_inputs) = (paces(model), cone::reads_inputs(model));
        let (mut counters, mut control, mut walkers) = (Vec::new(), Vec::new(), Vec::new());
        let registers = || nodes.iter().copied().filter(|&node| model.as_state(node).is_some());
        for (place, node) in registers().enumerate() {
            let (Some(index), Sort::Bv(width @ ..=64)) = (model.as_state(node), model.sort(node)) else {
                continue;
            };
            let next = model.states()[index].next;
            match counter(model, node, next).filter(|_| width > 1) {
                Some(counter) => counters.push(counter),
                None if width <= SMALL || loads_constants(model, node, next) => control.push(node),
                None => walkers.extend(
                    (place < NEAREST && walks(model, node, next) || paces.contains(&node)).then_some(node),
                ),
            }
        }
        let mut shape = Shape {
            narrowing: Narrowing::new(model, &nodes),
            sets: registers().take(NEAREST).filter(|&node| is_set(model, node)).collect(),
            tests: Vec::new(),
            bounds: Vec::new(),
            nodes,
            reads_inputs,
            counters,
            walkers,
            control,
            comparisons: Vec::new(),
        };
        shape.find_limits(model);
        shape.find_comparisons(model);
        shape
    }

    /// The counters and the walkers, the nearest first.
    pub fn progress(&self) -> impl Iterator<Item = NodeId> {
        let counters = self.counters.iter().map(|counter| counter.node);
        let all: FxHashSet<NodeId> = counters.chain(self.walkers.iter().copied()).collect();
        self.nodes.iter().copied().filter(move |node| all.contains(node))
    }

    fn find_comparisons(&mut self, model: &Model) {
        // The nodes that move with a long counter within the cycle.
        let mut moves = vec![false; model.node_count()];
        for counter in self.counters.iter().filter(|counter| counter.is_long()) {
            moves[counter.node.index()] = true;
        }
        for node in model.nodes().filter(|&node| model.width(node) > SMALL) {
            let is_array = matches!(model.op(node), Op::Read(..) | Op::Write(..));
            moves[node.index()] |=
                !is_array && model.op(node).operands().any(|operand| moves[operand.index()]);
        }
        let is_plain = |node: &NodeId| {
            let is_known = self.control.contains(node) || moves[node.index()];
            model.as_state(*node).is_some() && matches!(model.sort(*node), Sort::Bv(..=64)) && !is_known
        };
        for &node in self.nodes.iter().filter(|node| !self.reads_inputs[node.index()]) {
            match *model.op(node) {
                Op::Unary(UnaryOp::RedOr | UnaryOp::RedAnd, a) if moves[a.index()] => self.tests.push(node),
                Op::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt, a, b)
                    if (moves[a.index()] || moves[b.index()]) && !model.sort(a).is_array() =>
                {
                    self.comparisons.push((a, b));
                    let [a, b] = [a, b].map(|side| register_behind(model, side));
                    for (bound, other) in [(a, b), (b, a)].into_iter().filter(|(bound, _)| is_plain(bound)) {
                        let place = self.counters.iter().position(|counter| counter.node == other);
                        self.bounds.extend(place.map(|place| (bound, place)));
                    }
                }
                _ => {}
            }
        }
        self.bounds.sort();
        self.bounds.dedup_by_key(|bound| bound.0);
    }

    fn find_limits(&mut self, model: &Model) {
        let places: FxHashMap<NodeId, usize> =
            self.counters.iter().enumerate().map(|(at, c)| (c.node, at)).collect();
        for &node in &self.nodes {
            let counter = |operand| places.get(&register_behind(model, operand)).copied();
            let (at, limit) = match *model.op(node) {
                Op::Unary(UnaryOp::RedOr, a) => (counter(a), Some(0)),
                Op::Unary(UnaryOp::RedAnd, a) if model.width(a) <= 64 => {
                    (counter(a), Some(mask(model.width(a))))
                }
                Op::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt, a, b) => {
                    let (at, other) = counter(a).map_or((counter(b), a), |at| (Some(at), b));

                    (at, model.as_const(other).and_then(|value| value.to_u64()))
                }
                _ => continue,
            };
            if let Some((counter, limit)) = at.map(|at| &mut self.counters[at]).zip(limit)
                && limit <= mask(counter.width)
            {
                counter.limits.push((limit, node));
            }
        }
    }
}

/// Looks through extensions, and through the multiplexer of an asynchronous reset.
pub fn register_behind(model: &Model, mut node: NodeId) -> NodeId {
    loop {
        node = match *model.op(node) {
            Op::Extend { arg, .. } => arg,
            Op::Binary(BinaryOp::Concat, high, low) if model.as_const(high).is_some() => low,
            Op::Ite(_, t, e) if model.as_const(t).is_some() => e,
            Op::Ite(_, t, e) if model.as_const(e).is_some() => t,
            _ => return node,
        };
    }
}

fn counter(model: &Model, register: NodeId, next: NodeId) -> Option<Counter> {
    let width = model.width(register);
    let mut found = Counter {
        node: register,
        width,
        rises: false,
        falls: false,
        sums: false,
        stride: u64::MAX,
        limits: Vec::new(),
        feedback: Vec::new(),
    };
    let mut seen = FxHashSet::default();
    // Each node comes with what the path to it adds: whether it rises, whether it falls, and by how much.
    let mut stack = vec![(next, false, false, 1)];
    while let Some((node, rises, falls, stride)) = stack.pop() {
        // One bit on top may count laps. With more, the sum is no value of the register.
        if model.width(node) + 1 < width || !seen.insert((node, rises, falls)) {
            continue;
        }
        let step = |amount: NodeId, subtract: bool| {
            let constant = model.as_const(amount).and_then(|value| value.to_u64());
            let amount = constant.map_or(1, |value| signed(value, width.min(model.width(amount))));
            ((amount < 0) == subtract, amount.unsigned_abs().max(1))
        };
        let added = |operand, (up, by): (bool, u64)| (operand, rises || up, falls || !up, by);
        match *model.op(node) {
            _ if node == register && (rises || falls) => {
                (found.rises, found.falls) = (found.rises || rises, found.falls || falls);
                found.stride = found.stride.min(stride);
            }
            Op::Ite(_, a, b) | Op::Binary(BinaryOp::And | BinaryOp::Or, a, b) => {
                stack.extend([a, b].map(|operand| (operand, rises, falls, stride)));
            }
            Op::Extend { arg, .. }
            | Op::Slice { arg, low: 0, .. }
            | Op::Binary(BinaryOp::Concat, _, arg)
            | Op::Binary(BinaryOp::Urem, arg, _) => stack.push((arg, rises, falls, stride)),
            Op::Binary(BinaryOp::Add, a, b) => {
                stack.extend([added(a, step(b, false)), added(b, step(a, false))])
            }
            Op::Binary(BinaryOp::Sub, a, b) => stack.push(added(a, step(b, true))),
            _ => {}
        }
    }
    (found.rises || found.falls).then_some(())?;
    let feedback = feedback(model, register, next);
    let sums = width >= WIDE && feedback.iter().any(|&node| adds_words(model, node));
    Some(Counter { sums, feedback, ..found })
}

fn adds_words(model: &Model, node: NodeId) -> bool {
    let is_word = |mut node: NodeId| {
        while let Op::Extend { arg, .. } = *model.op(node) {
            node = arg;
        }
        model.width(node) > SMALL && model.as_const(node).is_none()
    };
    matches!(*model.op(node), Op::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) if is_word(a) && is_word(b))
}

fn feedback(model: &Model, register: NodeId, next: NodeId) -> Vec<NodeId> {
    let mut flows = FxHashSet::from_iter([register]);
    let mut nodes = cone::combinational(model, [next]);
    nodes.retain(|&node| {
        let is_fed =
            model.width(node) > 1 && model.op(node).operands().any(|operand| flows.contains(&operand));
        is_fed && flows.insert(node)
    });
    nodes
}

/// The values that a register's multiplexers choose among, other than its own.
pub fn loads(model: &Model, register: NodeId, next: NodeId) -> Vec<NodeId> {
    let (mut leaves, mut seen, mut stack) = (Vec::new(), FxHashSet::from_iter([register]), vec![next]);
    while let Some(node) = stack.pop() {
        match *model.op(node) {
            _ if !seen.insert(node) => {}
            Op::Ite(_, t, e) => stack.extend([t, e]),
            _ => leaves.push(node),
        }
    }
    leaves
}

/// Whether a register loads something that is computed from itself, and from no word of data.
fn walks(model: &Model, register: NodeId, next: NodeId) -> bool {
    loads(model, register, next).into_iter().any(|load| {
        let (mut seen, mut stack) = (FxHashSet::default(), vec![load]);
        while let Some(node) = stack.pop() {
            match *model.op(node) {
                _ if node == register || !seen.insert(node) => {}
                Op::Input(_) | Op::State(_) | Op::Read(..) if model.width(node) > SMALL => return false,
                Op::Ite(_, t, e) => stack.extend([t, e]),
                ref op => stack.extend(op.operands()),
            }
        }
        model.as_state(load).is_none() && cone::combinational(model, [load]).contains(&register)
    })
}

fn is_set(model: &Model, register: NodeId) -> bool {
    let (Some(state), Sort::Bv(9..=1024)) = (model.as_state(register), model.sort(register)) else {
        return false;
    };
    // `set[index] <= 1` clears the bit first.
    let clears = |kept: NodeId, member: NodeId| {
        let is_rest = |node| *model.op(node) == Op::Unary(UnaryOp::Not, member);
        matches!(*model.op(kept), Op::Binary(BinaryOp::And, a, b) if a == register && is_rest(b))
    };
    let adds = |node: &NodeId| match *model.op(*node) {
        Op::Binary(BinaryOp::Or, a, b) => a == register || b == register || clears(a, b) || clears(b, a),
        _ => false,
    };
    cone::combinational(model, [model.states()[state].next]).iter().any(adds)
}

/// The registers that the assumptions add, subtract or order.
fn paces(model: &Model) -> FxHashSet<NodeId> {
    let nodes = cone::combinational(model, model.constraints.iter().copied()).into_iter();
    let arithmetic = nodes.filter(|&node| {
        matches!(model.op(node), Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Ult, ..))
    });
    let operands = arithmetic.flat_map(|node| model.op(node).operands());
    operands.map(|operand| register_behind(model, operand)).collect()
}

fn loads_constants(model: &Model, register: NodeId, next: NodeId) -> bool {
    let loads = loads(model, register, next);
    loads.len() > 1 && loads.iter().all(|&leaf| model.as_const(leaf).is_some())
}
