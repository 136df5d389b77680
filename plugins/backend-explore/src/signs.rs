//! What to watch in a model: *variables* that may measure progress, *flags* that tell circumstances
//! apart, and *landmarks* that are worth reaching for their own sake.

use cairn_sdk::backend::Job;
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, Op, Sort, UnaryOp, cone};
use cairn_sdk::{is_on, solver};
use cairn_search::shape::Shape;
use cairn_search::waits::Waits;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::variables;

pub const FLAGS: usize = 256;
const LANDMARKS: usize = 2048;
const CONTROL: usize = 24;
const CORNERS: usize = 16;
/// The most bits of control registers that are joined into one mode.
const MODE: u32 = 6;
/// The number of constants beyond which a word that is compared with them counts as decoded.
const MANY: usize = 8;
/// How many of the design's own variables come before those of the watched waypoints.
const FOREMOST: usize = 2;
/// The cycles of a job's bound that jumps leave for the steps between them.
const UNSKIPPED: u32 = 1 << 17;

pub struct Signs {
    /// The job's model, with more logic, and with jumps over its long waits if it has any.
    pub model: &'static Model,
    pub waits: Option<&'static Waits>,
    /// The variables. Each has at most 64 bits, and like a flag depends on the state alone.
    pub variables: Vec<NodeId>,
    /// Whether the first variable is a distance to the goal.
    pub is_aimed: bool,
    pub flags: Vec<NodeId>,
    pub landmarks: Vec<NodeId>,
}

impl Signs {
    pub fn new(job: &Job, shape: &Shape) -> Signs {
        let (given, mut model) = (job.model, job.model.clone());
        let is_state = |node: &NodeId| !shape.reads_inputs[node.index()];
        let is_variable = |node: &&NodeId| is_state(node) && matches!(given.sort(**node), Sort::Bv(2..=64));
        let mut variables: Vec<NodeId> = job.measure.iter().filter(is_variable).copied().collect();
        let own = variables::all(&mut model, shape);
        let is_aimed = !variables.is_empty() || own.first().is_some_and(|first| first.is_distance);
        let mut own = own.iter().map(|variable| variable.node);
        let watched =
            job.watch.iter().filter(is_variable).map(|&node| variables::coarse(&mut model, shape, node));
        variables.extend(own.by_ref().take(FOREMOST).chain(watched));
        // The registers that steer count as one more.
        variables.extend(own.chain(control(&mut model, shape, 64)));
        let mut seen = FxHashSet::default();
        variables.retain(|&node| seen.insert(node));

        let decoded = decoded(given, shape);
        let is_plain = |node: &&NodeId| !matches!(given.op(**node), Op::Unary(UnaryOp::Not, _));
        let bits = job.measure.iter().chain(&job.watch).chain(shape.nodes.iter().filter(is_plain)).copied();
        let bits = bits.filter(|&node| {
            given.sort(node) == Sort::Bv(1) && given.as_const(node).is_none() && !decoded[node.index()]
        });
        let bits: Vec<NodeId> = bits.collect();
        let corners = if is_on("corners") { corners(&mut model, shape) } else { Vec::new() };
        let mut flags: Vec<NodeId> = bits.iter().copied().filter(is_state).collect();
        let nearest = flags.len().min(FLAGS / 8);
        flags.splice(nearest..nearest, corners.iter().copied().chain(modes(&mut model, shape)));
        flags.retain(|&node| seen.insert(node));
        flags.truncate(if is_on("flags") { FLAGS } else { 0 });
        let landmarks = corners.into_iter().chain(bits).take(LANDMARKS).collect();
        let most = job.bound.unwrap_or(u32::MAX).saturating_sub(UNSKIPPED);
        let waits = (most > 0 && is_on("waits"))
            .then(|| Waits::new(&model, shape, &[job.goal], most, solver))
            .flatten();
        let model = waits.map_or_else(|| &*Box::leak(Box::new(model)), |it| &it.model);
        Signs { model, waits, variables, is_aimed, flags, landmarks }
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

fn has_value(model: &mut Model, node: NodeId, value: Bv) -> NodeId {
    let value = model.constant(value);
    model.equal(node, value)
}

/// Each value of the nearest control registers together, and of each small register.
fn modes(model: &mut Model, shape: &Shape) -> Vec<NodeId> {
    let mode = control(model, shape, MODE).filter(|&mode| model.width(mode) > 1 && is_on("modes"));
    let registers = shape.control.iter().copied().chain(shape.counters.iter().map(|counter| counter.node));
    let words = mode.into_iter().chain(registers.filter(|&node| (2..=3).contains(&model.width(node))));
    let values = words.flat_map(|node| (0..1 << model.width(node)).map(move |value| (node, value)));
    let values: Vec<_> = values.take(FLAGS / 2).collect();
    values
        .into_iter()
        .map(|(node, value)| has_value(model, node, Bv::new(model.width(node), value)))
        .collect()
}

/// Flags for whether a setting that a counter is compared with is all zeros, or all ones. A setting may be chosen long
/// before any node of the design shows what that does.
fn corners(model: &mut Model, shape: &Shape) -> Vec<NodeId> {
    let is_setting = |&side: &NodeId| {
        let cone = cone::combinational(model, [side]);
        model.as_const(side).is_none() && shape.counters.iter().all(|counter| !cone.contains(&counter.node))
    };
    let settings: Vec<NodeId> =
        shape.comparisons.iter().flat_map(|&(a, b)| [a, b]).filter(is_setting).take(CORNERS / 2).collect();
    let corners = settings.into_iter().flat_map(|side| {
        // Part of a word that is all zeros says nothing new: reset does that.
        let whole = if let Op::Slice { arg, .. } = *model.op(side) { arg } else { side };
        let is_set = model.unary(UnaryOp::RedOr, whole);
        let [zeros, ones] =
            [Bv::zero, Bv::ones].map(|corner| has_value(model, side, corner(model.width(side))));
        [if whole == side { zeros } else { model.and(zeros, is_set) }, ones]
    });
    corners.collect()
}

/// Marks the nodes that are or depend on one of a decoder's outputs other than its first and last. They only repeat the
/// decoded word's value, and as flags they would crowd out the rest.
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
