//! The arena of interned nodes, and the transition system over it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{BinaryOp, Bv, NodeId, Op, Sort, UnaryOp, Value};

/// The widest bit-vector of a model.
pub const MAX_WIDTH: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub node: NodeId,
    /// The value in cycle 0; any value if `None`. It depends on constants and earlier states
    /// alone. A bit-vector fills every word of an array.
    pub init: Option<NodeId>,
    pub next: NodeId,
}

/// A transition system. A run is legal while every constraint is 1, and fails where a bad is 1.
#[derive(Clone, Debug, Default)]
pub struct Model {
    nodes: Vec<(Op, Sort)>,
    interned: Interned,
    inputs: Vec<NodeId>,
    states: Vec<State>,
    pub constraints: Vec<NodeId>,
    pub bads: Vec<NodeId>,
}

/// The node of each operator. Each job copies the model to add a little logic, so copies share what they had before.
#[derive(Clone, Debug, Default)]
struct Interned {
    shared: Arc<FxHashMap<Op, NodeId>>,
    own: FxHashMap<Op, NodeId>,
}

impl Interned {
    fn get(&self, op: &Op) -> Option<&NodeId> {
        self.shared.get(op).or_else(|| self.own.get(op))
    }

    fn insert(&mut self, op: Op, node: NodeId) {
        Arc::get_mut(&mut self.shared).unwrap_or(&mut self.own).insert(op, node);
    }
}

impl Model {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node, operands first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub fn op(&self, node: NodeId) -> &Op {
        &self.nodes[node.index()].0
    }

    #[inline]
    pub fn sort(&self, node: NodeId) -> Sort {
        self.nodes[node.index()].1
    }

    /// The width of a bit-vector, or of one word of an array.
    #[inline]
    pub fn width(&self, node: NodeId) -> u32 {
        self.sort(node).word_width()
    }

    pub fn as_const(&self, node: NodeId) -> Option<&Bv> {
        match self.op(node) {
            Op::Const(value) => Some(value),
            _ => None,
        }
    }

    /// The node's index in [`Model::states`], if it is a state.
    pub fn as_state(&self, node: NodeId) -> Option<usize> {
        match *self.op(node) {
            Op::State(index) => Some(index as usize),
            _ => None,
        }
    }

    /// The inputs, which are bit-vectors that take any value in each cycle.
    pub fn inputs(&self) -> &[NodeId] {
        &self.inputs
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// Whether this is `base` with more combinational nodes, and so has exactly its runs.
    pub fn only_adds_logic_to(&self, base: &Model) -> bool {
        self.nodes.starts_with(&base.nodes)
            && (&self.inputs, &self.states) == (&base.inputs, &base.states)
            && (&self.constraints, &self.bads) == (&base.constraints, &base.bads)
    }

    /// Whether this is `base` with more nodes, and more states whose values every run of `base` fixes.
    pub fn only_observes(&self, base: &Model) -> bool {
        let is_fixed = |state: &State| state.init.is_some_and(|init| self.as_const(init).is_some());
        self.nodes.starts_with(&base.nodes)
            && self.inputs == base.inputs
            && self.states.starts_with(&base.states)
            && self.states[base.states.len()..].iter().all(is_fixed)
            && (&self.constraints, &self.bads) == (&base.constraints, &base.bads)
    }

    pub fn add_input(&mut self, width: u32) -> NodeId {
        let node = self.push(Op::Input(self.inputs.len() as u32), Sort::Bv(width));
        self.inputs.push(node);
        node
    }

    /// A state that starts at any value and keeps it, until its `init` and `next` are set.
    pub fn add_state(&mut self, sort: Sort) -> NodeId {
        let node = self.push(Op::State(self.states.len() as u32), sort);
        self.states.push(State { node, init: None, next: node });
        node
    }

    pub fn set_init(&mut self, state: NodeId, init: NodeId) {
        let sort = self.sort(state);
        assert!([sort, Sort::Bv(sort.word_width())].contains(&self.sort(init)), "init of another sort");
        let index = self.as_state(state).expect("only a state has an init");
        self.states[index].init = Some(init);
    }

    /// Makes these values the initial ones of the first states.
    pub fn start_in(&mut self, values: &[Value]) {
        for (place, value) in values.iter().enumerate() {
            let init = self.literal(value);
            self.set_init(self.states[place].node, init);
        }
    }

    pub fn clear_init(&mut self, state: NodeId) {
        let index = self.as_state(state).expect("only a state has an init");
        self.states[index].init = None;
    }

    pub fn set_next(&mut self, state: NodeId, next: NodeId) {
        assert_eq!(self.sort(state), self.sort(next), "next of another sort");
        let index = self.as_state(state).expect("only a state has a next");
        self.states[index].next = next;
    }

    /// Interns an operator exactly as given, or says why its operands do not fit.
    pub fn add(&mut self, op: Op) -> Result<NodeId, String> {
        if let Some(&node) = self.interned.get(&op) {
            return Ok(node);
        }
        let sort = self.sort_of(&op)?;
        if sort.word_width() > MAX_WIDTH {
            return Err(format!("{} bits is over the limit of {MAX_WIDTH}", sort.word_width()));
        }
        let node = self.push(op.clone(), sort);
        self.interned.insert(op, node);
        Ok(node)
    }

    fn push(&mut self, op: Op, sort: Sort) -> NodeId {
        assert!(sort.word_width() > 0, "a bit-vector has at least one bit");
        self.nodes.push((op, sort));
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn sort_of(&self, op: &Op) -> Result<Sort, String> {
        let bv = |node| match self.sort(node) {
            Sort::Bv(width) => Ok(width),
            Sort::Array { .. } => Err("an array where a bit-vector is needed".to_string()),
        };
        let fits = |node, sort| match self.sort(node) {
            found if found == sort => Ok(sort),
            found => Err(format!("an operand is {found} where {sort} is needed")),
        };
        let array = |node| match self.sort(node) {
            Sort::Array { index, word } => Ok((Sort::Bv(index), Sort::Bv(word))),
            Sort::Bv(_) => Err("a bit-vector where an array is needed".to_string()),
        };
        match *op {
            Op::Const(ref value) => Ok(Sort::Bv(value.width())),
            Op::Input(_) | Op::State(_) => Err("inputs and states are declared, not computed".into()),
            Op::Unary(UnaryOp::Not, arg) => bv(arg).map(Sort::Bv),
            Op::Unary(_, arg) => bv(arg).map(|_| Sort::Bv(1)),
            Op::Binary(BinaryOp::Concat, a, b) => Ok(Sort::Bv(bv(a)? + bv(b)?)),
            Op::Binary(BinaryOp::Eq, a, b) => fits(b, self.sort(a)).map(|_| Sort::Bv(1)),
            Op::Binary(BinaryOp::Ult | BinaryOp::Slt, a, b) => fits(b, Sort::Bv(bv(a)?)).map(|_| Sort::Bv(1)),
            Op::Binary(_, a, b) => fits(b, Sort::Bv(bv(a)?)),
            Op::Slice { arg, high, low } => match bv(arg)? {
                width if low <= high && high < width => Ok(Sort::Bv(high - low + 1)),
                width => Err(format!("bits {high} to {low} are not a slice of {width} bits")),
            },
            Op::Extend { arg, by, .. } => Ok(Sort::Bv(bv(arg)?.saturating_add(by))),
            Op::Ite(c, t, e) => fits(c, Sort::Bv(1)).and(fits(e, self.sort(t))),
            Op::Read(memory, at) => array(memory).and_then(|(index, word)| fits(at, index).and(Ok(word))),
            Op::Write(memory, at, data) => {
                let (index, word) = array(memory)?;
                fits(at, index).and(fits(data, word)).and(Ok(self.sort(memory)))
            }
        }
    }
}
