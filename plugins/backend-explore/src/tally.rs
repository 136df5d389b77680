//! Counts of bits: how near a wide conjunction is to being true, and how full a set is.

use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, Op, Sort, UnaryOp};
use cairn_search::shape::{Shape, loads};
use rustc_hash::FxHashSet;

const TALLIES: usize = 2;
const FEWEST_BITS: usize = 8;
const MOST_BITS: usize = 1024;

/// The nearest wide conjunctions, each with a node that counts its true bits.
pub fn conjunctions(model: &mut Model, shape: &Shape) -> Vec<(NodeId, NodeId)> {
    let (mut tallies, mut inner) = (Vec::new(), FxHashSet::default());
    for &root in shape.nodes.iter().filter(|node| !shape.reads_inputs[node.index()]) {
        if tallies.len() == TALLIES || model.sort(root) != Sort::Bv(1) {
            continue;
        }
        let (mut stack, mut bits) = (vec![root], Vec::new());
        while let Some(node) = stack.pop() {
            match *model.op(node) {
                Op::Binary(BinaryOp::And | BinaryOp::Concat, a, b) => {
                    stack.extend([a, b].into_iter().filter(|_| !inner.contains(&node)))
                }
                Op::Unary(UnaryOp::RedAnd, a) => stack.push(a),
                Op::Binary(BinaryOp::Eq, a, b) if model.as_const(b).is_some_and(Bv::is_ones) => stack.push(a),
                _ if shape.counters.iter().any(|counter| counter.node == node) => {}
                _ => bits.extend((0..model.width(node)).map(|bit| model.slice(node, bit, bit))),
            }
            inner.insert(node);
        }
        if (FEWEST_BITS..=MOST_BITS).contains(&bits.len()) {
            let bits = unbroken(model, &bits).unwrap_or(bits);
            tallies.push((root, count(model, &bits)));
        }
    }
    tallies
}

/// The nearest sets, each with a node that counts its members.
pub fn sets(model: &mut Model, shape: &Shape) -> Vec<(NodeId, NodeId)> {
    let members = |set: NodeId| {
        let bits: Vec<NodeId> = (0..model.width(set)).map(|bit| model.slice(set, bit, bit)).collect();
        (set, count(model, &bits))
    };
    shape.sets.iter().copied().take(TALLIES).map(members).collect()
}

/// The bits of a shift register's run of ones since the last gap. A gap never closes, so only those count.
fn unbroken(model: &mut Model, bits: &[NodeId]) -> Option<Vec<NodeId>> {
    let source = |&bit: &NodeId| {
        if let Op::Slice { arg, low, .. } = *model.op(bit) { Some((arg, low, bit)) } else { None }
    };
    let mut sources: Vec<_> = bits.iter().map(source).collect::<Option<_>>()?;
    sources.sort();
    let register = Some(sources[0].0).filter(|&first| first == sources[sources.len() - 1].0)?;
    let is_part = |node| matches!(*model.op(node), Op::Slice { arg, .. } if arg == register);
    let upwards = loads(model, register, model.states()[model.as_state(register)?].next)
        .into_iter()
        .find_map(|load| match *model.op(load) {
            Op::Binary(BinaryOp::Concat, high, low) if is_part(high) != is_part(low) => Some(is_part(high)),
            _ => None,
        })?;
    if !upwards {
        sources.reverse();
    }
    let mut all = model.boolean(true);
    let prefixes = sources.into_iter().map(|(.., bit)| {
        all = model.and(all, bit);
        all
    });
    Some(prefixes.collect())
}

fn count(model: &mut Model, bits: &[NodeId]) -> NodeId {
    if let [bit] = *bits {
        return bit;
    }
    let [low, high] = <[_; 2]>::from(bits.split_at(bits.len() / 2)).map(|half| {
        let part = count(model, half);
        model.resize(part, bits.len().ilog2() + 1, false)
    });
    model.binary(BinaryOp::Add, low, high)
}
