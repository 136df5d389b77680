//! The size of a circuit, before it is built.

use crate::{BinaryOp, Model, NodeId, Op};

/// About the gates and bits that a node adds to those of its operands.
pub fn estimate(model: &Model, node: NodeId) -> u64 {
    let width = u64::from(model.width(node));
    match *model.op(node) {
        Op::Binary(BinaryOp::Mul | BinaryOp::Udiv | BinaryOp::Urem, ..) => 4 * width * width,
        Op::Binary(BinaryOp::Eq, a, _) if model.sort(a).is_array() => 256 * u64::from(model.width(a)),
        _ => width,
    }
}
