//! The words that may measure progress.

use std::collections::BTreeSet;

use cairn_sdk::is_on;
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, Op, cone};
use cairn_search::shape::Shape;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tally;

const REGISTERS: usize = 20;
const DIFFERENCES: usize = 6;
/// The bits that are kept of a sum's size.
const PRECISION: u32 = 7;

#[derive(Clone, Copy)]
pub struct Variable {
    /// The variable's node, which has at most 64 bits and depends on the state alone.
    pub node: NodeId,
    /// The design's own node that the variable stands for.
    source: NodeId,
    /// Whether the variable tells how near a condition is to being true.
    pub is_distance: bool,
}

/// All the variables, the nearest to the goal first.
pub fn all(model: &mut Model, shape: &Shape) -> Vec<Variable> {
    let plain = |source, node| Variable { node, source, is_distance: false };
    let registers =
        shape.progress().take(REGISTERS).map(|register| plain(register, coarse(model, shape, register)));
    let mut variables: Vec<Variable> = registers.collect();
    if is_on("tallies") {
        let distance = |(source, node)| Variable { node, source, is_distance: true };
        variables.extend(tally::conjunctions(model, shape).into_iter().map(distance));
        variables.extend(tally::sets(model, shape).into_iter().map(|(source, node)| plain(source, node)));
    }
    let nearness: FxHashMap<NodeId, usize> = shape.nodes.iter().copied().zip(0..).collect();
    if is_on("differences") {
        let mut seen = FxHashSet::default();
        let pairs = shape.comparisons.iter().filter(|&&(a, b)| {
            let cone = cone::combinational(model, [a, b]);
            let registers: BTreeSet<usize> =
                cone.into_iter().filter_map(|node| model.as_state(node)).collect();
            model.width(a) <= 64 && registers.len() > 1 && seen.insert(registers)
        });
        for (a, b) in pairs.take(DIFFERENCES).copied().collect::<Vec<_>>() {
            let (source, difference) = match (model.as_const(a), model.as_const(b)) {
                (Some(_), _) => (b, narrowest(model, b)),
                (_, Some(_)) => (a, narrowest(model, a)),
                _ => (std::cmp::max_by_key(a, b, |side| nearness[side]), model.binary(BinaryOp::Sub, a, b)),
            };
            variables.push(plain(source, coarse(model, shape, difference)));
        }
    }
    variables.sort_by_key(|variable| nearness[&variable.source]);
    variables
}

fn narrowest(model: &Model, node: NodeId) -> NodeId {
    if let Op::Extend { arg, .. } = *model.op(node) { arg } else { node }
}

/// A wide sum as its sign and its size, as in floating point, since nearly every exact value would be new.
pub fn coarse(model: &mut Model, shape: &Shape, sum: NodeId) -> NodeId {
    let cone = cone::combinational(model, [sum]);
    let is_sum = shape.counters.iter().any(|counter| counter.sums && cone.contains(&counter.node));
    if !is_sum || model.width(sum) <= 2 * PRECISION || !is_on("sums") {
        return sum;
    }
    let (width, sign) = (model.width(sum), model.sign(sum));
    let flipped = model.not(sum);
    let size = model.ite(sign, flipped, sum);
    let float = |model: &mut Model, exponent: u32, low: u32| {
        let (exponent, digits) =
            (model.constant(Bv::new(6, exponent.into())), model.slice(size, low + PRECISION - 1, low));
        model.concat(exponent, digits)
    };
    let small = float(model, 0, 0);
    let size = (0..width - PRECISION - 1).fold(small, |smaller, low| {
        let (leads, larger) =
            (model.slice(size, low + PRECISION, low + PRECISION), float(model, low + 1, low));
        model.ite(leads, larger, smaller)
    });
    model.concat(size, sign)
}
