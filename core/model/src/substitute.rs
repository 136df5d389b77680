//! Copies of logic in which some nodes stand for others.

use rustc_hash::FxHashMap;

use crate::{Design, Model, NodeId};

/// A map from nodes to their replacements, with every copy made so far. A replacement is not looked into.
#[derive(Clone, Default)]
pub struct Substitution(FxHashMap<NodeId, NodeId>);

impl FromIterator<(NodeId, NodeId)> for Substitution {
    fn from_iter<I: IntoIterator<Item = (NodeId, NodeId)>>(pairs: I) -> Substitution {
        Substitution(pairs.into_iter().collect())
    }
}

impl Substitution {
    /// Adds a replacement. Copies that have been made stay as they are.
    pub fn insert(&mut self, node: NodeId, replacement: NodeId) {
        self.0.insert(node, replacement);
    }

    /// A copy of the logic that `root` computes within one cycle, with the replacements made.
    pub fn apply(&mut self, model: &mut Model, root: NodeId) -> NodeId {
        if self.0.is_empty() {
            return root;
        }
        let mut stack = vec![root];
        while let Some(&node) = stack.last() {
            if !self.0.contains_key(&node) {
                let op = model.op(node);
                if let Some(operand) = op.operands().find(|operand| !self.0.contains_key(operand)) {
                    stack.push(operand);
                    continue;
                }
                let copy = op.map(|operand| self.0[&operand]);
                self.0.insert(node, if copy == *op { node } else { model.build(copy) });
            }
            stack.pop();
        }
        self.0[&root]
    }

    /// Applies the replacements to every next value, check and symbol of a design.
    pub fn apply_to(&mut self, Design { model, symbols }: &mut Design) {
        for state in model.states().to_vec() {
            let next = self.apply(model, state.next);
            model.set_next(state.node, next);
        }
        let (mut bads, mut constraints) = (model.bads.clone(), model.constraints.clone());
        for node in symbols.nodes_mut().into_iter().chain(&mut bads).chain(&mut constraints) {
            *node = self.apply(model, *node);
        }
        (model.bads, model.constraints) = (bads, constraints);
    }
}
