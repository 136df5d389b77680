//! States that random legal runs reach, and the value of any term in each of them.

mod novelty;
mod runs;
mod stimulus;
mod table;

use std::rc::Rc;

use cairn_model::{BinaryOp, Bv, Model, NodeId, Op, Sort, Value, cone, semantics};
pub use runs::Sampler;
use rustc_hash::FxHashMap;
pub use table::Table;

use crate::Pace;

/// The most weight of the columns that are kept for later, and of those that one node needs.
const MOST_WEIGHT: u64 = 4000;

/// A node's value in each sample.
pub enum Column {
    Numbers(Vec<u64>),
    /// Memories, or words of over 64 bits.
    Values(Vec<Value>),
}

impl Column {
    fn new(sort: Sort, values: impl Iterator<Item = Value>) -> Column {
        match sort {
            Sort::Bv(..=64) => Column::Numbers(values.map(|it| it.bv().window(0)).collect()),
            _ => Column::Values(values.collect()),
        }
    }

    pub fn numbers(&self) -> &[u64] {
        match self {
            Column::Numbers(numbers) => numbers,
            Column::Values(_) => panic!("the node has over 64 bits"),
        }
    }

    /// A bit for each sample.
    pub fn bit(&self, bit: u32) -> Vec<u64> {
        match self {
            Column::Numbers(all) => bits(all.len(), |it| all[it] >> bit & 1 == 1),
            Column::Values(all) => bits(all.len(), |it| all[it].bv().bit(bit)),
        }
    }

    fn value(&self, sample: usize, width: u32) -> Value {
        match self {
            Column::Numbers(all) => Value::Bv(Bv::new(width, all[sample])),
            Column::Values(all) => all[sample].clone(),
        }
    }
}

pub fn bits(count: usize, bit: impl Fn(usize) -> bool) -> Vec<u64> {
    let block = |first: usize| {
        (first..count.min(first + 64)).fold(0, |all, it| all | u64::from(bit(it)) << (it - first))
    };
    (0..count).step_by(64).map(block).collect()
}

/// About the memory that a node's column takes, in columns of numbers.
fn weight(model: &Model, node: NodeId) -> u64 {
    match model.sort(node) {
        Sort::Bv(..=64) => 1,
        sort => 12 + u64::from(sort.word_width() / 64),
    }
}

/// Whether there is room to compute a node's column.
pub fn is_light(model: &Model, node: NodeId) -> bool {
    cone::combinational(model, [node]).into_iter().map(|it| weight(model, it)).sum::<u64>() <= MOST_WEIGHT
}

pub struct Samples {
    count: usize,
    /// That of the columns which were computed on the way to others.
    weight: u64,
    columns: FxHashMap<NodeId, Rc<Column>>,
}

impl Samples {
    /// Each of `states` has a value for each of the model's.
    pub fn new(model: &Model, states: &[&[Value]]) -> Samples {
        let column = |(place, state): (usize, &cairn_model::State)| {
            (
                state.node,
                Column::new(model.sort(state.node), states.iter().map(|it| it[place].clone())).into(),
            )
        };
        Samples {
            count: states.len(),
            weight: 0,
            columns: model.states().iter().enumerate().map(column).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The samples in which a one-bit node is 0.
    pub fn without(&mut self, model: &Model, node: NodeId, pace: &Pace) -> Samples {
        let flags = self.column(model, node, pace);
        let kept = Vec::from_iter((0..self.count).filter(|&it| flags.numbers()[it] == 0));
        let column = |node: NodeId| match &*self.columns[&node] {
            Column::Numbers(all) => Column::Numbers(kept.iter().map(|&it| all[it]).collect()),
            Column::Values(all) => Column::Values(kept.iter().map(|&it| all[it].clone()).collect()),
        };
        let columns = model.states().iter().map(|state| (state.node, column(state.node).into())).collect();
        Samples { count: kept.len(), weight: 0, columns }
    }

    /// The values of a node that reads no input.
    pub fn column(&mut self, model: &Model, node: NodeId, pace: &Pace) -> Rc<Column> {
        let (mut stack, mut inner) = (vec![node], Vec::new());
        while let Some(&top) = stack.last() {
            if self.columns.contains_key(&top) {
                stack.pop();
            } else if let Some(operand) = model.op(top).operands().find(|it| !self.columns.contains_key(it)) {
                stack.push(operand);
            } else {
                self.columns.insert(top, self.compute(model, top, pace).into());
                inner.extend((top != node).then_some(top));
            }
        }
        // There may be far more nodes on the way than room for their values.
        self.weight += inner.iter().map(|&it| weight(model, it)).sum::<u64>();
        if self.weight > MOST_WEIGHT {
            inner.iter().for_each(|it| _ = self.columns.remove(it));
        }
        self.columns[&node].clone()
    }

    fn compute(&self, model: &Model, node: NodeId, pace: &Pace) -> Column {
        let (op, all) = (model.op(node), 0..self.count);
        let is_narrow = |it: NodeId| matches!(model.sort(it), Sort::Bv(..=64));
        let of = |it: NodeId| self.columns[&it].numbers().iter().copied();
        pace.charge(self.count / 2);
        Column::Numbers(match *op {
            _ if !is_narrow(node) || !op.operands().all(is_narrow) => {
                return self.compute_widely(model, node, pace);
            }
            Op::Const(ref value) => vec![value.window(0); all.len()],
            Op::Unary(op, a) => of(a).map(|it| semantics::narrow_unary(op, it, model.width(a))).collect(),
            Op::Binary(BinaryOp::Concat, a, b) => {
                of(a).zip(of(b)).map(|(x, y)| x << model.width(b) | y).collect()
            }
            Op::Binary(op, a, b) => {
                let width = model.width(b);
                of(a).zip(of(b)).map(|(a, b)| semantics::narrow_binary(op, a, b, width)).collect()
            }
            Op::Slice { arg, high, low } => {
                of(arg).map(|it| it >> low & semantics::mask(high - low + 1)).collect()
            }
            Op::Extend { arg, signed: false, .. } => of(arg).collect(),
            Op::Ite(c, t, e) => {
                of(c).zip(of(t).zip(of(e))).map(|(c, (t, e))| if c == 0 { e } else { t }).collect()
            }
            _ => return self.compute_widely(model, node, pace),
        })
    }

    fn compute_widely(&self, model: &Model, node: NodeId, pace: &Pace) -> Column {
        let op = model.op(node);
        let value = |sample| {
            let operand = |it: NodeId| (it, self.columns[&it].value(sample, model.width(it)));
            let operands = Vec::from_iter(op.operands().map(operand));
            semantics::apply(op, |node| &operands.iter().find(|it| it.0 == node).expect("it is an operand").1)
        };
        pace.charge(20 * self.count);
        Column::new(model.sort(node), (0..self.count).map(value))
    }
}
