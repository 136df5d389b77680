//! The dependency graph: what a node depends on, within a cycle and across cycles.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::{BinaryOp, Model, NodeId, Op, UnaryOp};

/// The nodes that `roots` depend on within one cycle, themselves included, operands first.
pub fn combinational(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    post_order(roots, |node| model.op(node).operands())
}

/// The nodes that `roots` depend on in cycle 0, where a state depends on its `init`. Each comes
/// after those that it depends on.
pub fn at_start(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    let init = |node| model.as_state(node).and_then(|index| model.states()[index].init);
    post_order(roots, |node| model.op(node).operands().chain(init(node)))
}

/// Whether each node depends on an input within the cycle.
pub fn reads_inputs(model: &Model) -> Vec<bool> {
    let mut reads = Vec::with_capacity(model.node_count());
    for node in model.nodes() {
        let op = model.op(node);
        reads.push(matches!(op, Op::Input(_)) || op.operands().any(|operand| reads[operand.index()]));
    }
    reads
}

/// The cone of influence of `roots`: each node in it with the fewest cycles that its value needs to
/// reach a root, the nearest first.
pub fn influence(model: &Model, roots: impl IntoIterator<Item = NodeId>) -> Vec<(NodeId, u32)> {
    let mut seen = vec![false; model.node_count()];
    let mut cone = Vec::new();
    let mut this_cycle: VecDeque<NodeId> = roots.into_iter().collect();
    let mut cycles = 0;
    while !this_cycle.is_empty() {
        let mut cycle_before = VecDeque::new();
        while let Some(node) = this_cycle.pop_front() {
            if std::mem::replace(&mut seen[node.index()], true) {
                continue;
            }
            cone.push((node, cycles));
            this_cycle.extend(model.op(node).operands());
            if let Some(state) = model.as_state(node).map(|index| model.states()[index]) {
                cycle_before.extend([state.next].into_iter().chain(state.init));
            }
        }
        (this_cycle, cycles) = (cycle_before, cycles + 1);
    }
    cone
}

/// A one-bit node with a value.
pub type Literal = (NodeId, bool);

/// The parts of a conjunction, or else of a disjunction, as far as its outermost gates go.
pub fn parts(model: &Model, mut stack: Vec<Literal>, is_conjunction: bool) -> Vec<Literal> {
    let (mut seen, mut parts) = (FxHashSet::default(), Vec::new());
    while let Some((node, value)) = stack.pop() {
        let joint = if value == is_conjunction { BinaryOp::And } else { BinaryOp::Or };
        match *model.op(node) {
            _ if !seen.insert((node, value)) => {}
            Op::Unary(UnaryOp::Not, arg) => stack.push((arg, !value)),
            Op::Binary(op, a, b) if op == joint => stack.extend([(a, value), (b, value)]),
            _ => parts.push((node, value)),
        }
    }
    parts
}

fn post_order<I: DoubleEndedIterator<Item = NodeId>>(
    roots: impl IntoIterator<Item = NodeId>,
    needs: impl Fn(NodeId) -> I,
) -> Vec<NodeId> {
    let mut seen = FxHashSet::default();
    let mut order = Vec::new();
    let mut stack = Vec::new();
    for root in roots {
        stack.push((root, false));
        while let Some((node, ready)) = stack.pop() {
            if ready {
                order.push(node);
            } else if seen.insert(node) {
                stack.push((node, true));
                stack.extend(needs(node).rev().map(|need| (need, false)));
            }
        }
    }
    order
}
