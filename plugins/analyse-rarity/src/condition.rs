//! The conditions that mean something in a design.

use std::collections::{BTreeMap, BTreeSet};

use cairn_sdk::model::semantics::mask;
use cairn_sdk::model::{BinaryOp, Design, Model, NodeId, Op, Sort, UnaryOp, cone};
use cairn_search::shape::{Shape, loads, register_behind};
use cairn_search::wording::Wording;

/// How many of the nearest conditions are watched.
const MOST: usize = 1024;
/// How many of the engineer's covers and antecedents are looked at.
const MOST_WRITTEN: usize = 64;

/// The kinds of condition, those that say most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A cover, or the antecedent of an assertion.
    Written,
    /// A memory whose writes are a whole lap ahead of its reads. A design that overflows may have no flag for that.
    Filled,
    /// A one-bit signal, a state of a state machine, or a full set.
    Named,
    /// A test of a long counter that has no name.
    Comparison,
}

pub struct Condition {
    pub kind: Kind,
    pub node: NodeId,
    pub value: bool,
    pub text: String,
    pub at: Option<String>,
    /// The check that the condition is part of.
    pub written_as: Option<String>,
    /// The set that the condition wants full.
    pub set: Option<NodeId>,
}

/// The conditions that bear on the goal, by kind and then the nearest first, and the model with their logic.
pub fn all(design: &Design, wording: &Wording, shape: &Shape, goal: NodeId) -> (Model, Vec<Condition>) {
    let (given, mut model, mut all) = (&design.model, design.model.clone(), Vec::new());
    let nearness: BTreeMap<NodeId, usize> = shape.nodes.iter().copied().zip(0..).collect();
    let of_reset = design.symbols.resets().iter().map(|reset| reset.phase);
    let of_reset = BTreeSet::from_iter(cone::combinational(given, of_reset));
    let long = BTreeSet::from_iter(shape.counters.iter().filter(|it| it.is_long()).map(|it| it.node));
    // For each node: how near the nearest register is that it reads, and whether it reads a long counter.
    let mut reads: Vec<(Option<usize>, bool)> = Vec::with_capacity(given.node_count());
    for node in given.nodes() {
        let is_register = given.as_state(node).is_some() && !of_reset.contains(&node);
        let own = (nearness.get(&node).copied().filter(|_| is_register), long.contains(&node));
        let operands = given.op(node).operands().map(|it| reads[it.index()]);
        reads.push(operands.fold(own, |a, b| (a.0.into_iter().chain(b.0).min(), a.1 || b.1)));
    }
    let near = |node: NodeId| reads[node.index()].0;
    let plain =
        |kind, node, value, text, at| Condition { kind, node, value, text, at, written_as: None, set: None };

    for event in design.symbols.events.iter().take(MOST_WRITTEN).filter(|it| it.node != goal) {
        let (at, written_as) = (event.at.as_ref().map(ToString::to_string), Some(event.check.clone()));
        let condition = |text| Condition { written_as, ..plain(Kind::Written, event.node, true, text, at) };
        all.extend(near(event.node).zip(wording.condition(event.node, true).map(condition)));
    }
    for (place, written, read, words) in queues(given, shape) {
        let (ahead, width) = (model.binary(BinaryOp::Sub, written, read), given.width(written));
        let Some((a, b)) = wording.word(written).zip(wording.word(read)) else { continue };
        let (limit, text) = (model.number(width, words), format!("{width}'({a} - {b}) == {width}'d{words}"));
        let at = wording.names.of(written).and_then(|it| it.at).map(ToString::to_string);
        all.push((place, plain(Kind::Filled, model.equal(ahead, limit), true, text, at)));
    }
    for (place, &node) in shape.nodes.iter().enumerate().filter(|(_, node)| !of_reset.contains(node)) {
        let register = wording.names.of(node).filter(|it| !it.text.contains('$'));
        let at = wording.signal(node).map_or(register.and_then(|it| it.at), |(_, it)| it.at.as_ref());
        let at = at.map(ToString::to_string);
        if all.len() >= MOST {
            break;
        } else if let Some(name) = register.filter(|_| shape.sets.contains(&node)) {
            let (full, text) = (model.unary(UnaryOp::RedAnd, node), format!("&{}", name.text));
            all.push((place, Condition { set: Some(node), ..plain(Kind::Named, full, true, text, at) }));
        } else if let Some(name) = register.filter(|_| given.width(node) > 1 && shape.control.contains(&node))
        {
            let next = given.states()[given.as_state(node).expect("a register")].next;
            for state in loads(given, node, next) {
                let Some(value) = given.as_const(state).and_then(|it| it.narrow()) else { continue };
                let text = format!("{} == {}", name.text, wording.names.value(node, value));
                all.push((place, plain(Kind::Named, model.equal(node, state), true, text, at.clone())));
            }
        } else if given.sort(node) == Sort::Bv(1) && node != goal {
            let is_test = matches!(
                given.op(node),
                Op::Binary(BinaryOp::Eq | BinaryOp::Ult, ..)
                    | Op::Unary(UnaryOp::RedOr | UnaryOp::RedAnd, _)
                    | Op::Slice { .. }
            );
            let kind = match register.is_some() || wording.signal(node).is_some() {
                true if near(node).is_some() => Kind::Named,
                false if is_test && !shape.reads_inputs[node.index()] && reads[node.index()].1 => {
                    Kind::Comparison
                }
                _ => continue,
            };
            let condition =
                |value| Some(plain(kind, node, value, wording.condition(node, value)?, at.clone()));
            all.extend([true, false].into_iter().filter_map(condition).map(|it| (place, it)));
        }
    }
    all.sort_by_key(|(place, condition)| (condition.kind, *place));
    let mut seen = BTreeSet::new();
    (model, all.into_iter().map(|it| it.1).filter(|it| seen.insert(it.text.clone())).collect())
}

/// The memories that one register addresses for writes and another for reads: how near each is, those registers, and how
/// far the first can be ahead.
fn queues(model: &Model, shape: &Shape) -> Vec<(usize, NodeId, NodeId, u64)> {
    let pointer = |index| {
        let whole = if let Op::Slice { arg, low: 0, .. } = *model.op(index) { arg } else { index };
        Some(register_behind(model, whole)).filter(|&it| model.as_state(it).is_some() && model.width(it) < 64)
    };
    let memory = |mut array| loop {
        match *model.op(array) {
            Op::Write(before, ..) | Op::Ite(_, _, before) => array = before,
            _ => return array,
        }
    };
    let writes = shape.nodes.iter().filter_map(|&node| match *model.op(node) {
        Op::Write(array, index, _) => pointer(index).map(|pointer| (memory(array), pointer)),
        _ => None,
    });
    let writes = BTreeMap::from_iter(writes);
    let queue = |(place, &node): (usize, &NodeId)| {
        let Op::Read(array, index) = *model.op(node) else { return None };
        let (written, read) = (*writes.get(&memory(array))?, pointer(index)?);
        let words = (1u64 << model.width(index).min(63)).min(mask(model.width(read)));
        (written != read && model.width(written) == model.width(read))
            .then_some((place, written, read, words))
    };
    shape.nodes.iter().enumerate().filter_map(queue).collect()
}
