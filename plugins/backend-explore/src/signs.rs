//! What to watch in a model: *variables* that may measure progress, *flags* that tell circumstances
//! apart, and *landmarks* that are worth reaching for their own sake.

use std::collections::BTreeSet;

use cairn_sdk::backend::Job;
use cairn_sdk::is_on;
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, Op, Sort, UnaryOp, cone};
use cairn_search::shape::Shape;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tally::tallies;

const REGISTERS: usize = 20;
const DIFFERENCES: usize = 6;

pub const FLAGS: usize = 256;
const LANDMARKS: usize = 2048;
const CONTROL: usize = 24;
/// In bits.
const MODE: u32 = 6;
/// A word that is compared with more constants than this is decoded.
const MANY: usize = 8;

pub struct Signs {
    /// The job's, with more logic.
    pub model: &'static Model,
    /// Each has at most 64 bits, and like a flag depends on the state alone.
    pub variables: Vec<NodeId>,
    /// The first variable is a distance to the goal.
    pub is_aimed: bool,
    pub flags: Vec<NodeId>,
    pub landmarks: Vec<NodeId>,
}

impl Signs {
    pub fn new(job: &Job, shape: &Shape) -> Signs {
        let (given, mut model) = (job.model, job.model.clone());
        let is_bit = |node: &NodeId| given.sort(*node) == Sort::Bv(1) && given.as_const(*node).is_none();
        let is_state = |node: &NodeId| !shape.reads_inputs[node.index()];
        let watched = || job.measure.iter().chain(&job.watch).copied();

        let is_variable = |node: &NodeId| is_state(node) && matches!(given.sort(*node), Sort::Bv(2..=64));
        let mut variables: Vec<NodeId> = job.measure.iter().copied().filter(is_variable).collect();
        let mut near: Vec<(NodeId, NodeId)> =
            shape.progress().take(REGISTERS).map(|node| (node, node)).collect();
        near.extend(tallies(&mut model, shape).into_iter().filter(|_| is_on("tallies")));
        near.sort_by_cached_key(|&(root, _)| shape.nodes.iter().position(|&node| node == root));
        let is_aimed = !variables.is_empty() || near.first().is_some_and(|(root, variable)| root != variable);
        let mut near = near.into_iter().map(|(_, variable)| variable);
        variables.extend(near.by_ref().take(2).chain(job.watch.iter().copied().filter(is_variable)));
        variables.extend(near);
        let moves = |node| given.as_const(node).is_none() && given.width(node) <= 64;
        let compared =
            shape.comparisons.iter().filter(|&&(a, b)| moves(a) && moves(b) && is_on("differences"));
        let mut pairs = FxHashSet::default();
        let registers = |a, b| {
            cone::combinational(given, [a, b])
                .into_iter()
                .filter_map(|node| given.as_state(node))
                .collect::<BTreeSet<_>>()
        };
        let compared = compared.filter(|&&(a, b)| pairs.insert(registers(a, b)));
        variables.extend(compared.take(DIFFERENCES).map(|&(a, b)| model.binary(BinaryOp::Sub, a, b)));
        // The registers that steer count as one variable, and each value of the nearest few as a flag.
        variables.extend(control(&mut model, shape, 64));
        let mode = control(&mut model, shape, MODE).filter(|&mode| model.width(mode) > 1 && is_on("modes"));
        let mut seen = FxHashSet::default();
        variables.retain(|&node| seen.insert(node));

        let registers =
            shape.control.iter().copied().chain(shape.counters.iter().map(|counter| counter.node));
        let small = registers.filter(|&node| (2..=3).contains(&given.width(node)));
        let small: Vec<_> = mode
            .into_iter()
            .chain(small)
            .flat_map(|node| (0..1 << model.width(node)).map(move |value| (node, value)))
            .collect();
        let values = small.into_iter().take(FLAGS / 2).map(|(node, value)| {
            let value = model.constant(Bv::new(model.width(node), value));
            model.equal(node, value)
        });
        let decoded = decoded(given, shape);
        let is_plain = |node: &NodeId| !matches!(given.op(*node), Op::Unary(UnaryOp::Not, _));
        let bits = watched().chain(shape.nodes.iter().copied().filter(is_plain));
        let bits: Vec<NodeId> = bits.filter(|node| is_bit(node) && !decoded[node.index()]).collect();
        let flags = bits
            .iter()
            .copied()
            .filter(is_state)
            .take(FLAGS / 8)
            .chain(values)
            .chain(bits.iter().copied().filter(is_state))
            .filter(|&node| seen.insert(node));
        let flags = flags.take(if is_on("flags") { FLAGS } else { 0 }).collect();
        let landmarks = bits.into_iter().take(LANDMARKS).collect();
        Signs { model: Box::leak(Box::new(model)), variables, is_aimed, flags, landmarks }
    }

    pub fn all(&self) -> impl Iterator<Item = NodeId> {
        self.variables.iter().chain(&self.flags).chain(&self.landmarks).copied()
    }
}

/// The nearest control registers that fit so many bits, as one word.
fn control(model: &mut Model, shape: &Shape, mut room: u32) -> Option<NodeId> {
    let changes = |&&node: &&NodeId| {
        model.as_state(node).is_some_and(|at| model.as_const(model.states()[at].next).is_none())
    };
    let fits = |&&node: &&NodeId| room.checked_sub(model.width(node)).map(|left| room = left).is_some();
    let registers: Vec<NodeId> =
        shape.control.iter().filter(changes).take(CONTROL).filter(fits).copied().collect();
    registers.into_iter().reduce(|high, low| model.concat(high, low))
}

/// For each node, whether it is or depends on one of a decoder's outputs other than its first and
/// last. They only repeat the decoded word's value, and as flags they would crowd out the rest.
fn decoded(model: &Model, shape: &Shape) -> Vec<bool> {
    let mut tests: FxHashMap<NodeId, Vec<(u64, NodeId)>> = FxHashMap::default();
    for &node in &shape.nodes {
        let Op::Binary(BinaryOp::Eq, a, b) = *model.op(node) else { continue };
        for (word, other) in [(a, b), (b, a)].into_iter().filter(|&(word, _)| model.width(word) > 4) {
            let value = model.as_const(other).and_then(Bv::to_u64);
            tests.entry(word).or_default().extend(value.map(|value| (value, node)));
        }
    }
    let mut decoded = vec![false; model.node_count()];
    for tests in tests.values_mut().filter(|tests| tests.len() > MANY) {
        tests.sort();
        let is_dense = tests[tests.len() - 1].0 - tests[0].0 < 2 * tests.len() as u64;
        tests[1..tests.len() - 1].iter().for_each(|&(_, node)| decoded[node.index()] = is_dense);
    }
    for node in model.nodes().filter(|&node| model.sort(node) == Sort::Bv(1)) {
        if let Op::Binary(BinaryOp::And, a, b) = *model.op(node) {
            decoded[node.index()] = decoded[a.index()] || decoded[b.index()];
        }
    }
    decoded
}
