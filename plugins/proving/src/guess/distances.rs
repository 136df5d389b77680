//! How far one pointer is ahead of another, where both wrap with their range and the design compares them.

use cairn_model::semantics::mask;
use cairn_model::{BinaryOp, NodeId, Op, Sort};

use super::{Guesser, Observed};

const MOST_PAIRS: usize = 8;
const DEEPEST: usize = 4;

impl Guesser<'_> {
    /// A queue's pointers have a bit more than its addresses, so their distance is at most half their range. The samples
    /// seldom show that limit, since it takes a full queue.
    pub(super) async fn pointer_distances(&mut self) {
        let mut distances: Vec<(NodeId, Observed)> = Vec::new();
        for (one, other) in self.compared_pointers() {
            for (leader, follower) in [(one, other), (other, one)] {
                let distance = self.model.binary(BinaryOp::Sub, leader, follower);
                let (distance, width) = (self.observe(distance), self.model.width(leader));
                let half = mask(width - 1) + 1;
                if distance.takes(3, 0..self.samples.len()) && distance.greatest() <= half {
                    let half = self.model.number(width, half);
                    self.conditions.push(self.model.binary(BinaryOp::Ult, half, distance.node));
                    distances.push((follower, distance));
                }
            }
            self.pace.spend(4 * self.samples.len()).await;
        }
        // Of two pointers ahead of a third, one may never pass the other.
        for (base, near) in &distances {
            for (_, far) in distances.iter().filter(|it| it.0 == *base && it.1.node != near.node) {
                if near.values.iter().zip(&*far.values).all(|(near, far)| near <= far) {
                    self.conditions.push(self.model.binary(BinaryOp::Ult, far.node, near.node));
                }
            }
        }
    }

    /// The pairs of counters of one width that the design compares or subtracts, in whole or in part.
    fn compared_pointers(&self) -> Vec<(NodeId, NodeId)> {
        let (model, mut pairs) = (&*self.model, Vec::new());
        let is_counter = |node: NodeId| self.counters.iter().any(|it| it.node == node);
        // A pointer may be compared in part, or with a bit flipped.
        let pointer = |node: NodeId| {
            let only_operand = |&node: &NodeId| {
                let mut operands = model.op(node).operands().filter(|&it| model.as_const(it).is_none());
                operands.next().filter(|_| operands.next().is_none())
            };
            std::iter::successors(Some(node), only_operand).take(DEEPEST).find(|&it| is_counter(it))
        };
        for &node in &self.vocabulary.nodes {
            if let Op::Binary(BinaryOp::Eq | BinaryOp::Sub, a, b) = *model.op(node)
                && let (Some(a), Some(b)) = (pointer(a), pointer(b))
                && a != b
                && model.sort(a) == model.sort(b)
                && matches!(model.sort(a), Sort::Bv(3..))
                && !pairs.contains(&(a.min(b), a.max(b)))
            {
                pairs.push((a.min(b), a.max(b)));
            }
        }
        pairs.truncate(MOST_PAIRS);
        pairs
    }
}
