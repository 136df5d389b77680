//! Runs only the part of a model that drives itself, as the clocks with a period do.

use std::collections::BTreeMap;

use cairn_model::{Bv, Model, NodeId, Op, Value, cone, semantics};

pub struct ClockSim<'m> {
    model: &'m Model,
    /// The value of each node, ordered by node and so operands first. Inputs stay 0.
    values: BTreeMap<NodeId, Value>,
}

impl<'m> ClockSim<'m> {
    /// Starts all that `roots` depend on, in cycle 0. `open` has the first values of states with no constant one.
    pub fn new(
        model: &'m Model,
        roots: impl IntoIterator<Item = NodeId>,
        open: &BTreeMap<usize, Bv>,
    ) -> ClockSim<'m> {
        let first = |node| {
            let at = model.as_state(node)?;
            open.get(&at).or_else(|| model.as_const(model.states()[at].init?)).cloned()
        };
        let value = |node| {
            first(node).map_or(Value::zero(model.sort(node)), |it| Value::filled(model.sort(node), it))
        };
        let values = cone::influence(model, roots).into_iter().map(|(node, _)| (node, value(node)));
        let mut clock_sim = ClockSim { model, values: values.collect() };
        clock_sim.evaluate();
        clock_sim
    }

    pub fn holds(&self, node: NodeId) -> bool {
        !self.values[&node].bv().is_zero()
    }

    pub fn advance(&mut self) {
        let states =
            self.values.keys().filter_map(|&node| Some(self.model.states()[self.model.as_state(node)?]));
        let next: Vec<_> = states.map(|state| (state.node, self.values[&state.next].clone())).collect();
        self.values.extend(next);
        self.evaluate();
    }

    fn evaluate(&mut self) {
        for node in self.values.keys().copied().collect::<Vec<_>>() {
            let value = match self.model.op(node) {
                Op::State(_) | Op::Input(_) => continue,
                op => semantics::apply(op, |operand| &self.values[&operand]),
            };
            self.values.insert(node, value);
        }
    }
}
