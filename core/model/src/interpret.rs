//! The plain interpreter: every node, in every cycle, with no shortcuts. The kernel trusts it.

use std::collections::BTreeMap;

use crate::{Bv, Model, NodeId, Op, Value, cone, semantics};

pub struct Interpreter<'m> {
    model: &'m Model,
    values: Vec<Value>,
}

impl<'m> Interpreter<'m> {
    /// An interpreter in cycle 0. A state with no `init` takes its value from `initial`, or else zero.
    pub fn new(model: &'m Model, initial: &BTreeMap<usize, Value>) -> Interpreter<'m> {
        let mut this = Interpreter::blank(model);
        let inits = model.states().iter().filter_map(|state| state.init);
        for node in cone::at_start(model, inits.chain(model.states().iter().map(|state| state.node))) {
            this.values[node.index()] = match *model.op(node) {
                Op::State(index) => match model.states()[index as usize].init.map(|init| this.value(init)) {
                    Some(Value::Bv(word)) => Value::filled(model.sort(node), word.clone()),
                    Some(array) => array.clone(),
                    None => initial.get(&(index as usize)).unwrap_or(this.value(node)).clone(),
                },
                ref op => semantics::apply(op, |operand| this.value(operand)),
            };
        }
        this
    }

    /// An interpreter in the given state, which has a value for each of the model's states.
    pub fn at(model: &'m Model, state: &[Value]) -> Interpreter<'m> {
        let mut this = Interpreter::blank(model);
        this.load(state.to_vec());
        this
    }

    /// Computes this cycle's values.
    pub fn evaluate(&mut self, inputs: &[Bv]) {
        for node in self.model.nodes() {
            self.values[node.index()] = match *self.model.op(node) {
                Op::State(_) => continue,
                Op::Input(index) => Value::Bv(inputs[index as usize].clone()),
                ref op => semantics::apply(op, |operand| self.value(operand)),
            };
        }
    }

    /// Moves to the state that follows the cycle last evaluated.
    pub fn advance(&mut self) {
        self.load(self.model.states().iter().map(|state| self.value(state.next).clone()).collect());
    }

    #[inline]
    pub fn value(&self, node: NodeId) -> &Value {
        &self.values[node.index()]
    }

    pub fn holds(&self, node: NodeId) -> bool {
        !self.value(node).bv().is_zero()
    }

    pub fn state(&self) -> Vec<Value> {
        self.model.states().iter().map(|state| self.value(state.node).clone()).collect()
    }

    fn blank(model: &'m Model) -> Interpreter<'m> {
        Interpreter { model, values: model.nodes().map(|node| Value::zero(model.sort(node))).collect() }
    }

    fn load(&mut self, values: Vec<Value>) {
        assert_eq!(values.len(), self.model.states().len(), "a value for each state");
        for (state, value) in self.model.states().iter().zip(values) {
            self.values[state.node.index()] = value;
        }
    }
}
