//! The operators of a model. BTOR2's other operators are rewritten to these when it is read.

use serde::{Deserialize, Serialize};

use crate::Bv;

/// A node of one [`Model`](crate::Model). Its operands have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bv(u32),
    /// The widths of the index and of a word. Every index is in range.
    Array {
        index: u32,
        word: u32,
    },
}

impl Sort {
    /// The width of the bit-vector, or of one word of the array.
    pub fn word_width(self) -> u32 {
        match self {
            Sort::Bv(word) | Sort::Array { word, .. } => word,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Sort::Array { .. })
    }
}

impl std::fmt::Display for Sort {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Sort::Bv(width) => write!(f, "bitvec {width}"),
            Sort::Array { index, word } => write!(f, "array of bitvec {word} indexed by bitvec {index}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Not,
    RedAnd,
    RedOr,
    RedXor,
}

/// An operator on two operands of one sort, except for `Concat`, whose first operand is the high part. The meanings are
/// SMT-LIB's: `x / 0` is all ones, `x % 0` is `x`, and a long shift moves every bit out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    And,
    Or,
    Xor,
    /// Equality, of bit-vectors or of arrays.
    Eq,
    Ult,
    Slt,
    Add,
    Sub,
    Mul,
    Udiv,
    Urem,
    Shl,
    Lshr,
    Ashr,
    Concat,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(Bv),
    /// An input, by its index in [`Model::inputs`](crate::Model::inputs).
    Input(u32),
    /// A state, by its index in [`Model::states`](crate::Model::states).
    State(u32),
    Unary(UnaryOp, NodeId),
    Binary(BinaryOp, NodeId, NodeId),
    Slice {
        arg: NodeId,
        high: u32,
        low: u32,
    },
    Extend {
        arg: NodeId,
        by: u32,
        signed: bool,
    },
    /// Condition, then, else. The branches may be arrays.
    Ite(NodeId, NodeId, NodeId),
    /// Array, index.
    Read(NodeId, NodeId),
    /// Array, index, word.
    Write(NodeId, NodeId, NodeId),
}

impl Op {
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        let operands = match *self {
            Op::Const(_) | Op::Input(_) | Op::State(_) => [None; 3],
            Op::Unary(_, arg) | Op::Slice { arg, .. } | Op::Extend { arg, .. } => [Some(arg), None, None],
            Op::Binary(_, a, b) | Op::Read(a, b) => [Some(a), Some(b), None],
            Op::Ite(a, b, c) | Op::Write(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }

    /// This operator with each operand replaced by what `f` gives for it.
    pub fn map(&self, mut f: impl FnMut(NodeId) -> NodeId) -> Op {
        match *self {
            Op::Const(_) | Op::Input(_) | Op::State(_) => self.clone(),
            Op::Unary(op, arg) => Op::Unary(op, f(arg)),
            Op::Binary(op, a, b) => Op::Binary(op, f(a), f(b)),
            Op::Slice { arg, high, low } => Op::Slice { arg: f(arg), high, low },
            Op::Extend { arg, by, signed } => Op::Extend { arg: f(arg), by, signed },
            Op::Ite(c, t, e) => Op::Ite(f(c), f(t), f(e)),
            Op::Read(array, index) => Op::Read(f(array), f(index)),
            Op::Write(array, index, word) => Op::Write(f(array), f(index), f(word)),
        }
    }
}
