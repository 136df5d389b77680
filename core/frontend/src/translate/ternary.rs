//! Logic that tells which bits of a value are unknown, by the rules of a four-state simulator.
//!
//! An `if` or `case` on an unknown condition counts as `?:` does: only what its branches agree on is known.

use std::collections::HashMap;

use cairn_model::{BinaryOp, Model, NodeId, Op, UnaryOp};

/// The *mask* of each node so far: 1 in each unknown bit, or `None` if all are known. The mask of a memory is a memory,
/// or one word that stands for all. An input or a state that was given no mask is known.
pub struct Masks(HashMap<NodeId, Option<NodeId>>);

impl FromIterator<(NodeId, NodeId)> for Masks {
    fn from_iter<I: IntoIterator<Item = (NodeId, NodeId)>>(sources: I) -> Masks {
        Masks(sources.into_iter().map(|(node, mask)| (node, Some(mask))).collect())
    }
}

/// A word that has this bit in each place.
pub fn repeated(model: &mut Model, bit: NodeId, width: u32) -> NodeId {
    model.resize(bit, width, true)
}

impl Masks {
    /// Sets a state's mask. This must come before the mask of anything that reads the state is asked for.
    pub fn insert(&mut self, node: NodeId, mask: NodeId) {
        self.0.insert(node, Some(mask));
    }

    pub fn of(&mut self, model: &mut Model, root: NodeId) -> NodeId {
        let mut stack = vec![root];
        while let Some(&node) = stack.last() {
            if !self.0.contains_key(&node) {
                let op = model.op(node).clone();
                if let Some(operand) = op.operands().find(|operand| !self.0.contains_key(operand)) {
                    stack.push(operand);
                    continue;
                }
                let mask =
                    op.operands().any(|it| self.0[&it].is_some()).then(|| self.follow(model, node, &op));
                self.0
                    .insert(node, mask.filter(|&mask| !model.as_const(mask).is_some_and(|it| it.is_zero())));
            }
            stack.pop();
        }
        self.known(model, root)
    }

    /// The mask of a node that has been visited.
    fn known(&self, model: &mut Model, node: NodeId) -> NodeId {
        self.0[&node].unwrap_or_else(|| model.number(model.width(node), 0))
    }

    /// A mask that is all ones if any bit of `words` is unknown.
    fn wholly(&self, model: &mut Model, words: impl IntoIterator<Item = NodeId>, width: u32) -> NodeId {
        let masks = words.into_iter().filter_map(|word| self.0[&word]);
        let bits: Vec<_> = masks.map(|mask| model.unary(UnaryOp::RedOr, mask)).collect();
        let any = model.any(bits);
        repeated(model, any, width)
    }

    fn follow(&self, model: &mut Model, node: NodeId, op: &Op) -> NodeId {
        use BinaryOp::*;
        let width = model.width(node);
        let masks: Vec<NodeId> = op.operands().map(|operand| self.known(model, operand)).collect();
        let is_array = |model: &Model, at: usize| model.sort(masks[at]).is_array();
        // The bits of a word that are unknown, or have the level that lets another operand through.
        let passing = |model: &mut Model, word, mask, level: bool| {
            let word = if level { word } else { model.not(word) };
            model.or(word, mask)
        };
        match *op {
            _ if model.sort(node).is_array() => self.follow_memory(model, op, &masks),
            Op::Read(_, index) => {
                let word = if is_array(model, 0) { model.read(masks[0], index) } else { masks[0] };
                let lost = self.wholly(model, [index], width);
                model.or(word, lost)
            }
            Op::Unary(UnaryOp::Not, _) => masks[0],
            Op::Unary(op @ (UnaryOp::RedAnd | UnaryOp::RedOr), word) => {
                let open = passing(model, word, masks[0], op == UnaryOp::RedAnd);
                let (any, undecided) = (self.wholly(model, [word], 1), model.unary(UnaryOp::RedAnd, open));
                model.and(any, undecided)
            }
            Op::Binary(op @ (And | Or), a, b) => {
                let [a, b] =
                    [(a, masks[0]), (b, masks[1])].map(|(word, mask)| passing(model, word, mask, op == And));
                let (either, both) = (model.or(masks[0], masks[1]), model.and(a, b));
                model.and(either, both)
            }
            Op::Binary(Xor, ..) => model.or(masks[0], masks[1]),
            Op::Binary(Eq, a, b) => {
                let (either, differing) = (model.or(masks[0], masks[1]), model.binary(Xor, a, b));
                let open = passing(model, differing, either, false);
                let (any, undecided) =
                    (model.unary(UnaryOp::RedOr, either), model.unary(UnaryOp::RedAnd, open));
                model.and(any, undecided)
            }
            Op::Binary(op @ (Shl | Lshr | Ashr), _, amount) => {
                let (moved, lost) = (model.binary(op, masks[0], amount), self.wholly(model, [amount], width));
                model.or(moved, lost)
            }
            Op::Binary(Concat, ..) => model.concat(masks[0], masks[1]),
            Op::Slice { high, low, .. } => model.slice(masks[0], high, low),
            Op::Extend { signed, .. } => model.resize(masks[0], width, signed),
            Op::Ite(condition, then, otherwise) => {
                let chosen = model.ite(condition, masks[1], masks[2]);
                if self.0[&condition].is_none() {
                    return chosen;
                }
                let (either, differing) = (model.or(masks[1], masks[2]), model.binary(Xor, then, otherwise));
                let merged = model.or(either, differing);
                model.ite(masks[0], merged, chosen)
            }
            _ => self.wholly(model, op.operands(), width),
        }
    }

    /// The mask of an operation on a memory. A write with an unknown address or enable spoils the word it may hit.
    fn follow_memory(&self, model: &mut Model, op: &Op, masks: &[NodeId]) -> NodeId {
        let is_array = |model: &Model, at: usize| model.sort(masks[at]).is_array();
        match *op {
            Op::Write(_, index, word) => {
                let lost = self.wholly(model, [index], model.width(word));
                let mask = model.or(masks[2], lost);
                if is_array(model, 0) { model.write(masks[0], index, mask) } else { model.or(masks[0], mask) }
            }
            Op::Ite(condition, then, _) => {
                let chosen = model.ite(condition, masks[1], masks[2]);
                let (Some(is_open), &Op::Write(_, index, word)) = (self.0[&condition], model.op(then)) else {
                    return chosen;
                };
                let all = self.wholly(model, [condition], model.width(word));
                let spoilt = if is_array(model, 2) { model.write(masks[2], index, all) } else { all };
                model.ite(is_open, spoilt, chosen)
            }
            _ => unreachable!("no other operator gives a memory"),
        }
    }
}
