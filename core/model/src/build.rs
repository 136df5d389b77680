//! Constructors that simplify as they go, for code that has already checked its operands' sorts.
//!
//! They panic on operands that do not fit. [`Model::add`] is the checked, unsimplified form.

use crate::{BinaryOp, Bv, Model, NodeId, Op, Sort, UnaryOp, Value, semantics};

impl Model {
    pub fn constant(&mut self, value: Bv) -> NodeId {
        self.intern(Op::Const(value))
    }

    pub fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(value.into())
    }

    pub fn number(&mut self, width: u32, value: u64) -> NodeId {
        self.constant(Bv::new(width, value))
    }

    /// A state that starts at zero in every bit.
    pub fn add_cleared_state(&mut self, sort: Sort) -> NodeId {
        let (zero, state) = (self.number(sort.word_width(), 0), self.add_state(sort));
        self.set_init(state, zero);
        state
    }

    /// The conjunction of `a` and the negation of `b`.
    pub fn and_not(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    pub fn unary(&mut self, op: UnaryOp, arg: NodeId) -> NodeId {
        self.build(Op::Unary(op, arg))
    }

    pub fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        self.build(Op::Binary(op, a, b))
    }

    pub fn not(&mut self, arg: NodeId) -> NodeId {
        self.unary(UnaryOp::Not, arg)
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(BinaryOp::And, a, b)
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(BinaryOp::Or, a, b)
    }

    pub fn equal(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(BinaryOp::Eq, a, b)
    }

    pub fn concat(&mut self, high: NodeId, low: NodeId) -> NodeId {
        self.binary(BinaryOp::Concat, high, low)
    }

    pub fn slice(&mut self, arg: NodeId, high: u32, low: u32) -> NodeId {
        self.build(Op::Slice { arg, high, low })
    }

    pub fn ite(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        self.build(Op::Ite(condition, then, otherwise))
    }

    pub fn read(&mut self, array: NodeId, index: NodeId) -> NodeId {
        self.build(Op::Read(array, index))
    }

    pub fn write(&mut self, array: NodeId, index: NodeId, word: NodeId) -> NodeId {
        self.build(Op::Write(array, index, word))
    }

    /// Extends or truncates `arg` to `width` bits.
    pub fn resize(&mut self, arg: NodeId, width: u32, signed: bool) -> NodeId {
        match width.checked_sub(self.width(arg)) {
            Some(by) => self.build(Op::Extend { arg, by, signed }),
            None => self.slice(arg, width - 1, 0),
        }
    }

    /// The conjunction of one-bit nodes.
    pub fn all(&mut self, bits: impl IntoIterator<Item = NodeId>) -> NodeId {
        let start = self.boolean(true);
        bits.into_iter().fold(start, |all, bit| self.and(all, bit))
    }

    /// The disjunction of one-bit nodes.
    pub fn any(&mut self, bits: impl IntoIterator<Item = NodeId>) -> NodeId {
        let start = self.boolean(false);
        bits.into_iter().fold(start, |any, bit| self.or(any, bit))
    }

    pub fn negate(&mut self, arg: NodeId) -> NodeId {
        let zero = self.constant(Bv::zero(self.width(arg)));
        self.binary(BinaryOp::Sub, zero, arg)
    }

    /// The most significant bit.
    pub fn sign(&mut self, arg: NodeId) -> NodeId {
        let top = self.width(arg) - 1;
        self.slice(arg, top, top)
    }

    /// Signed division, rounded towards zero.
    pub fn sdiv(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (a_sign, b_sign) = (self.sign(a), self.sign(b));
        let (a, b) = (self.negate_if(a_sign, a), self.negate_if(b_sign, b));
        let quotient = self.binary(BinaryOp::Udiv, a, b);
        let negative = self.binary(BinaryOp::Xor, a_sign, b_sign);
        self.negate_if(negative, quotient)
    }

    /// The signed remainder with the sign of `a`.
    pub fn srem(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (a_sign, b_sign) = (self.sign(a), self.sign(b));
        let (a, b) = (self.negate_if(a_sign, a), self.negate_if(b_sign, b));
        let remainder = self.binary(BinaryOp::Urem, a, b);
        self.negate_if(a_sign, remainder)
    }

    /// The signed remainder with the sign of `b`.
    pub fn smod(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let remainder = self.srem(a, b);
        let (a_sign, b_sign) = (self.sign(a), self.sign(b));
        let signs_differ = self.binary(BinaryOp::Xor, a_sign, b_sign);
        let inexact = self.unary(UnaryOp::RedOr, remainder);
        let adjust = self.and(signs_differ, inexact);
        let adjusted = self.binary(BinaryOp::Add, remainder, b);
        self.ite(adjust, adjusted, remainder)
    }

    /// A node that always has this value. An array needs a state of its own to hold its fill.
    pub fn literal(&mut self, value: &Value) -> NodeId {
        match value {
            Value::Bv(bv) => self.constant(bv.clone()),
            Value::Array(array) => {
                let fill = self.constant(array.fill().clone());
                let base = self.add_state(value.sort());
                self.set_init(base, fill);
                array.words().fold(base, |memory, (index, word)| {
                    let (index, word) = (self.constant(index.clone()), self.constant(word.clone()));
                    self.write(memory, index, word)
                })
            }
        }
    }

    /// A node with the value of `op`, simpler where a local rule applies.
    pub fn build(&mut self, op: Op) -> NodeId {
        if let Err(misfit) = self.sort_of(&op) {
            panic!("{op:?}: {misfit}");
        }
        let constant = |node| Some((node, Value::Bv(self.as_const(node)?.clone())));
        if op.operands().all(|node| self.as_const(node).is_some()) {
            let values: Vec<_> = op.operands().filter_map(constant).collect();
            let value = |node| &values.iter().find(|(operand, _)| *operand == node).expect("an operand").1;
            return self.constant(semantics::apply(&op, value).bv().clone());
        }
        match op {
            Op::Unary(UnaryOp::Not, arg) => match *self.op(arg) {
                Op::Unary(UnaryOp::Not, inner) => inner,
                _ => self.intern(op),
            },
            Op::Unary(_, arg) if self.width(arg) == 1 => arg,
            Op::Binary(op, a, b) => self.simplify_binary(op, a, b),
            Op::Slice { arg, high, low } => self.simplify_slice(arg, high, low),
            Op::Extend { arg, by: 0, .. } => arg,
            Op::Ite(c, t, e) => self.simplify_ite(c, t, e),
            _ => self.intern(op),
        }
    }

    fn negate_if(&mut self, condition: NodeId, arg: NodeId) -> NodeId {
        let negated = self.negate(arg);
        self.ite(condition, negated, arg)
    }

    fn intern(&mut self, op: Op) -> NodeId {
        self.add(op).unwrap_or_else(|misfit| panic!("{misfit}"))
    }

    fn simplify_binary(&mut self, op: BinaryOp, mut a: NodeId, mut b: NodeId) -> NodeId {
        use BinaryOp::*;
        // A constant goes last; otherwise the older operand goes first.
        let order = |node| (self.as_const(node).is_some(), node);
        if matches!(op, And | Or | Xor | Eq | Add | Mul) && order(a) > order(b) {
            std::mem::swap(&mut a, &mut b);
        }
        let zero = self.as_const(b).is_some_and(Bv::is_zero);
        let ones = self.as_const(b).is_some_and(Bv::is_ones);
        let one_bit = self.sort(a) == Sort::Bv(1);
        match (op, self.op(a).clone(), self.op(b).clone()) {
            (And | Or, ..) if a == b => a,
            (Eq | Ult | Slt, ..) if a == b => self.boolean(op == Eq),
            (Or | Xor | Add | Sub | Shl | Lshr | Ashr, ..) if zero => a,
            (And | Mul, ..) if zero => b,
            (And, ..) if ones => a,
            (Or, ..) if ones => b,
            (Eq, ..) if one_bit && ones => a,
            (Eq, ..) if one_bit && zero => self.not(a),
            (Eq, Op::Extend { arg, by: 1.., signed: false }, Op::Const(value)) => {
                let width = self.width(arg);
                if !semantics::slice(&value, value.width() - 1, width).is_zero() {
                    return self.boolean(false);
                }
                let low = self.constant(semantics::slice(&value, width - 1, 0));
                self.intern(Op::Binary(Eq, arg, low))
            }
            (Concat, Op::Const(high), _) if high.is_zero() => {
                self.intern(Op::Extend { arg: b, by: high.width(), signed: false })
            }
            (Concat, Op::Slice { arg, high, low: cut }, Op::Slice { arg: other, high: below, low })
                if arg == other && cut == below + 1 =>
            {
                self.slice(arg, high, low)
            }
            _ => self.intern(Op::Binary(op, a, b)),
        }
    }

    fn simplify_slice(&mut self, mut arg: NodeId, mut high: u32, mut low: u32) -> NodeId {
        loop {
            if low == 0 && high + 1 == self.width(arg) {
                return arg;
            }
            (arg, high, low) = match *self.op(arg) {
                Op::Const(ref value) => return self.constant(semantics::slice(value, high, low)),
                Op::Slice { arg, low: offset, .. } => (arg, high + offset, low + offset),
                Op::Extend { arg: part, .. } | Op::Binary(BinaryOp::Concat, _, part)
                    if high < self.width(part) =>
                {
                    (part, high, low)
                }
                Op::Binary(BinaryOp::Concat, upper, lower) if low >= self.width(lower) => {
                    (upper, high - self.width(lower), low - self.width(lower))
                }
                _ => return self.intern(Op::Slice { arg, high, low }),
            };
        }
    }

    fn simplify_ite(&mut self, c: NodeId, t: NodeId, e: NodeId) -> NodeId {
        let truth = |node| self.as_const(node).filter(|value| value.width() == 1).map(|value| value.bit(0));
        match (truth(c), truth(t), truth(e)) {
            _ if t == e => t,
            (Some(true), ..) => t,
            (Some(false), ..) => e,
            (_, Some(true), _) => self.or(c, e),
            (_, _, Some(false)) => self.and(c, t),
            (_, Some(false), _) => {
                let otherwise = self.not(c);
                self.and(otherwise, e)
            }
            (_, _, Some(true)) => {
                let otherwise = self.not(c);
                self.or(otherwise, t)
            }
            _ => self.intern(Op::Ite(c, t, e)),
        }
    }
}
