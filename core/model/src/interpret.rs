//! The plain interpreter: every node, in every cycle, with no shortcuts. The kernel trusts it.

use std::collections::BTreeMap;

use crate::semantics::{self, mask, narrow_binary, narrow_unary};
use crate::{BinaryOp, Bv, Model, NodeId, Op, Value, cone};

pub struct Interpreter<'m> {
    model: &'m Model,
    values: Vec<Value>,
    /// The nodes that are neither constants nor states.
    computed: Vec<NodeId>,
    /// Room for the next state.
    next: Vec<Value>,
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
        assert_eq!(state.len(), model.states().len(), "a value for each state");
        for (state, value) in model.states().iter().zip(state) {
            this.values[state.node.index()] = value.clone();
        }
        this
    }

    /// Computes this cycle's values.
    pub fn evaluate(&mut self, inputs: &[Bv]) {
        for &node in &self.computed {
            let (values, op) = (&mut self.values, self.model.op(node));
            if let Some(word) = on_words(op, values)
                && let Some(own) = word_mut(&mut values[node.index()])
            {
                *own = word;
                continue;
            }
            values[node.index()] = match *op {
                Op::Input(index) => Value::Bv(inputs[index as usize].clone()),
                _ => semantics::apply(op, |operand| &values[operand.index()]),
            };
        }
    }

    /// Moves to the state that follows the cycle last evaluated.
    pub fn advance(&mut self) {
        for (state, next) in self.model.states().iter().zip(&mut self.next) {
            assign(next, &self.values[state.next.index()]);
        }
        for (state, next) in self.model.states().iter().zip(&self.next) {
            assign(&mut self.values[state.node.index()], next);
        }
    }

    #[inline]
    pub fn value(&self, node: NodeId) -> &Value {
        &self.values[node.index()]
    }

    #[inline]
    pub fn holds(&self, node: NodeId) -> bool {
        !self.value(node).bv().is_zero()
    }

    pub fn state(&self) -> Vec<Value> {
        self.model.states().iter().map(|state| self.value(state.node).clone()).collect()
    }

    fn blank(model: &'m Model) -> Interpreter<'m> {
        let first = |node| match model.as_const(node) {
            Some(value) => Value::Bv(value.clone()),
            None => Value::zero(model.sort(node)),
        };
        Interpreter {
            model,
            values: model.nodes().map(first).collect(),
            computed: model
                .nodes()
                .filter(|&it| !matches!(model.op(it), Op::Const(_) | Op::State(_)))
                .collect(),
            next: model.states().iter().map(|state| first(state.node)).collect(),
        }
    }
}

/// An operator's value where its operands are machine words. It means nothing unless the result is one too.
#[inline]
fn on_words(op: &Op, values: &[Value]) -> Option<u64> {
    let word = |node: NodeId| match &values[node.index()] {
        Value::Bv(value) => Some((value.narrow()?, value.width())),
        Value::Array(_) => None,
    };
    Some(match *op {
        Op::Unary(op, a) => word(a).map(|(a, width)| narrow_unary(op, a, width))?,
        Op::Binary(op, a, b) => match (word(a)?.0, word(b)?) {
            (_, (_, 64)) if op == BinaryOp::Concat => return None,
            (a, (b, width)) => narrow_binary(op, a, b, width),
        },
        Op::Slice { arg, high, low } => word(arg)?.0 >> low & mask(high - low + 1),
        Op::Extend { arg, signed: false, .. } => word(arg)?.0,
        Op::Ite(c, t, e) => word(if word(c)?.0 == 0 { e } else { t })?.0,
        _ => return None,
    })
}

#[inline]
fn word_mut(value: &mut Value) -> Option<&mut u64> {
    if let Value::Bv(value) = value { value.narrow_mut() } else { None }
}

/// Overwrites a value with one of the same sort.
#[inline]
fn assign(to: &mut Value, from: &Value) {
    match (word_mut(to), from) {
        (Some(word), Value::Bv(value)) => *word = value.window(0),
        _ => *to = from.clone(),
    }
}
