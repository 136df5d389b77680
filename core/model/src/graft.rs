//! Copies logic from one model into another.

use crate::{Model, NodeId, Op};

impl Model {
    /// Copies `roots` into this model, which has the same inputs. `shared` maps the index of a state of `from` to the state that stands for it
    /// here. Any other state that the roots depend on is copied too, and must start at a constant. So every run of this
    /// model stays as it is, and fixes all that is added.
    pub fn graft(
        &mut self,
        from: &Model,
        shared: impl Fn(usize) -> Option<NodeId>,
        roots: &[NodeId],
    ) -> Result<Vec<NodeId>, &'static str> {
        let inputs = self.inputs().to_vec();
        self.graft_onto(from, &inputs, shared, roots)
    }

    /// Like [`Model::graft`], for a model whose inputs stand for these nodes.
    pub fn graft_onto(
        &mut self,
        from: &Model,
        inputs: &[NodeId],
        shared: impl Fn(usize) -> Option<NodeId>,
        roots: &[NodeId],
    ) -> Result<Vec<NodeId>, &'static str> {
        let own = |node| from.as_state(node).filter(|&at| shared(at).is_none()).map(|at| from.states()[at]);
        let (mut is_needed, mut stack) = (vec![false; from.node_count()], roots.to_vec());
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_needed[node.index()], true) {
                stack.extend(from.op(node).operands().chain(own(node).map(|state| state.next)));
            }
        }
        let needed = || from.nodes().filter(|node| is_needed[node.index()]);
        let mut copies = vec![NodeId(0); from.node_count()];
        for node in needed() {
            let copy = match from.op(node).map(|operand| copies[operand.index()]) {
                Op::Input(at) => inputs.get(at as usize).copied(),
                Op::State(at) => shared(at as usize).or_else(|| Some(self.add_state(from.sort(node)))),
                op => self.add(op).ok(),
            };
            let copy = copy.filter(|&copy| self.sort(copy) == from.sort(node));
            copies[node.index()] = copy.ok_or("it is for another model")?;
        }
        for state in needed().filter_map(own) {
            let first = state.init.and_then(|init| from.as_const(init));
            let first = self.constant(first.ok_or("it has a state with no constant start")?.clone());
            self.set_init(copies[state.node.index()], first);
            self.set_next(copies[state.node.index()], copies[state.next.index()]);
        }
        Ok(roots.iter().map(|root| copies[root.index()]).collect())
    }

    /// Like [`Model::graft`], for a model whose first `states` are those of this one.
    pub fn graft_in_order(
        &mut self,
        from: &Model,
        states: usize,
        roots: &[NodeId],
    ) -> Result<Vec<NodeId>, &'static str> {
        let shared = self.states()[..states].to_vec();
        self.graft(from, |at| Some(shared.get(at)?.node), roots)
    }
}
