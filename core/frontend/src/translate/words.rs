//! Between the netlist's single bits and the model's words.

use std::collections::HashMap;

use cairn_model::symbols::{Location, Unknown};
use cairn_model::{BinaryOp, Bv, Model, NodeId, Op};

use crate::Refusal;
use crate::netlist::Bit;
use crate::netlist::unmodelled::because_of;

/// How far [`Words::part`] looks into a node.
const PART_DEPTH: u32 = 64;

/// Where the model has the value of one bit.
#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Known(bool),
    /// An `x`. It gets an input only when it is used.
    Open,
    Of(NodeId, u32),
}

pub const ZERO: Value = Value::Known(false);

/// The model as it is being built, and the value of each net in it.
#[derive(Default)]
pub struct Words {
    pub model: Model,
    pub unknowns: Vec<Unknown>,
    pub refusals: Vec<Refusal>,
    /// The line that is being translated.
    pub at: Option<Location>,
    /// Whether Yosys's own reader applies: `===` is `==`, and an address loses the bits that its memory does not need.
    pub is_read_by_yosys: bool,
    nets: Vec<Value>,
    parts: HashMap<(NodeId, u32, u32), NodeId>,
}

impl Words {
    pub fn new(net_count: usize) -> Words {
        Words { nets: vec![Value::Open; net_count], ..Words::default() }
    }

    pub fn refuse(&mut self, what: impl Into<String>) {
        self.refusals.push(Refusal { at: self.at.clone(), what: what.into() });
    }

    pub fn unknown(&mut self, width: u32, what: impl Into<String>) -> NodeId {
        self.open_value(width, what.into(), false)
    }

    /// A new input that takes any value in each cycle, by intent or else as an `x` does.
    pub fn open_value(&mut self, width: u32, what: String, is_intended: bool) -> NodeId {
        let node = self.model.add_input(width);
        self.unknowns.push(Unknown { node, what, at: self.at.clone(), is_intended, is_unmodelled: false });
        node
    }

    /// A new input that stands for logic which is not modelled.
    pub fn unmodelled(&mut self, width: u32, cause: &Refusal) -> NodeId {
        self.unmodelled_as(width, format!("a value {}", because_of(cause)))
    }

    pub fn unmodelled_as(&mut self, width: u32, what: String) -> NodeId {
        let node = self.model.add_input(width);
        self.unknowns.push(Unknown {
            node,
            what,
            at: self.at.clone(),
            is_intended: false,
            is_unmodelled: true,
        });
        node
    }

    pub fn value(&self, bit: Bit) -> Value {
        bit.net().map_or(bit.value().map_or(Value::Open, Value::Known), |net| self.nets[net])
    }

    pub fn values(&self, bits: &[Bit]) -> Vec<Value> {
        bits.iter().map(|bit| self.value(*bit)).collect()
    }

    pub fn word(&mut self, bits: &[Bit]) -> NodeId {
        let values = self.values(bits);
        self.join(&values)
    }

    pub fn set(&mut self, bits: &[Bit], values: &[Value]) {
        for (bit, value) in bits.iter().zip(resized(values, bits.len(), false)) {
            if let Bit::Net(net) = bit {
                self.nets[*net] = value;
            }
        }
    }

    pub fn drive(&mut self, bits: &[Bit], node: NodeId) {
        let values = self.split(node);
        self.set(bits, &values);
    }

    /// A node's bits, with the constant ones as [`Value::Known`].
    pub fn split(&self, node: NodeId) -> Vec<Value> {
        match *self.model.op(node) {
            Op::Const(ref value) => value.bits().map(Value::Known).collect(),
            Op::Extend { arg, signed, .. } => {
                resized(&self.split(arg), self.model.width(node) as usize, signed)
            }
            Op::Binary(BinaryOp::Concat, high, low) => [self.split(low), self.split(high)].concat(),
            _ => (0..self.model.width(node)).map(|index| Value::Of(node, index)).collect(),
        }
    }

    pub fn join(&mut self, values: &[Value]) -> NodeId {
        self.join_with(values, |words, node, high, low| words.model.slice(node, high, low))
    }

    /// Like [`Words::join`], but a part of a wide multiplexer becomes a narrow one.
    pub fn join_parts(&mut self, values: &[Value]) -> NodeId {
        self.join_with(values, |words, node, high, low| words.part(node, high, low, PART_DEPTH))
    }

    fn join_with(&mut self, values: &[Value], slice: fn(&mut Words, NodeId, u32, u32) -> NodeId) -> NodeId {
        let Some(top) = values.last() else { return self.model.boolean(false) };
        let repeats = values.iter().rev().take_while(|value| *value == top).count();
        let (kept, signed) = match top {
            Value::Known(false) if repeats < values.len() => (values.len() - repeats, false),
            Value::Of(..) => (values.len() - repeats + 1, true),
            _ => (values.len(), false),
        };
        let follows = |a: &Value, b: &Value| match (*a, *b) {
            (Value::Of(node, index), _) => *b == Value::Of(node, index + 1),
            (Value::Known(_), Value::Known(_)) | (Value::Open, Value::Open) => true,
            _ => false,
        };
        let piece = |run: &[Value]| match run[0] {
            Value::Of(node, low) => slice(self, node, low + run.len() as u32 - 1, low),
            Value::Known(_) => self.model.constant(Bv::from_bits(run.iter().map(|value| *value != ZERO))),
            Value::Open => self.unknown(run.len() as u32, "an `x` value"),
        };
        let pieces: Vec<_> = values[..kept].chunk_by(follows).map(piece).collect();
        let joined = self.concat(&pieces);
        self.model.resize(joined, values.len() as u32, signed)
    }

    /// Concatenates pieces, the least significant first.
    pub fn concat(&mut self, pieces: &[NodeId]) -> NodeId {
        if let [only] = pieces {
            return *only;
        }
        let (low, high) = pieces.split_at(pieces.len() / 2);
        let (low, high) = (self.concat(low), self.concat(high));
        self.model.concat(high, low)
    }

    /// A slice, moved in through multiplexers.
    fn part(&mut self, node: NodeId, high: u32, low: u32, depth: u32) -> NodeId {
        let sliced = self.model.slice(node, high, low);
        let (Op::Slice { arg, high, low }, 1..) = (self.model.op(sliced).clone(), depth) else {
            return sliced;
        };
        if let Some(known) = self.parts.get(&(arg, high, low)) {
            return *known;
        }
        let part = match *self.model.op(arg) {
            Op::Ite(condition, then, otherwise) => {
                let (then, otherwise) =
                    (self.part(then, high, low, depth - 1), self.part(otherwise, high, low, depth - 1));
                self.model.ite(condition, then, otherwise)
            }
            Op::Extend { arg, signed: false, .. } if low >= self.model.width(arg) => {
                self.model.number(high - low + 1, 0)
            }
            _ => sliced,
        };
        self.parts.insert((arg, high, low), part);
        part
    }

    /// Splits a mask into runs of bits that are always equal, each with its one-bit value.
    pub fn split_mask(&mut self, mask: &[Value]) -> Vec<(std::ops::Range<usize>, NodeId)> {
        let bits: Vec<_> =
            (0..mask.len()).map(|index| (index, self.join_parts(&mask[index..=index]))).collect();
        bits.chunk_by(|a, b| a.1 == b.1).map(|run| (run[0].0..run[0].0 + run.len(), run[0].1)).collect()
    }
}

pub fn resized(values: &[Value], width: usize, signed: bool) -> Vec<Value> {
    let fill = values.last().copied().filter(|_| signed).unwrap_or(ZERO);
    values.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

/// The bits of a number, in two's complement.
pub fn constant(number: i64) -> Vec<Value> {
    let width = 65 - if number < 0 { number.leading_ones() } else { number.leading_zeros() };
    (0..width).map(|index| Value::Known(number >> index & 1 == 1)).collect()
}
