//! What each operator computes: on machine words where all is narrow, and on big numbers elsewhere.

use num_bigint::BigUint;

use crate::{BinaryOp, Bv, NodeId, Op, UnaryOp, Value};

/// The low `width` bits set, for a width of 1 to 64.
#[inline]
pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// `word` as a two's complement number of `width` bits.
#[inline]
pub fn signed(word: u64, width: u32) -> i64 {
    ((word << (64 - width)) as i64) >> (64 - width)
}

/// Applies a unary operator to an operand of `width` bits, at most 64.
#[inline]
pub fn narrow_unary(op: UnaryOp, a: u64, width: u32) -> u64 {
    match op {
        UnaryOp::Not => !a & mask(width),
        UnaryOp::RedAnd => (a == mask(width)).into(),
        UnaryOp::RedOr => (a != 0).into(),
        UnaryOp::RedXor => (a.count_ones() & 1).into(),
    }
}

/// Applies a binary operator whose second operand has `width` bits. The result must fit in 64 bits.
#[inline]
pub fn narrow_binary(op: BinaryOp, a: u64, b: u64, width: u32) -> u64 {
    match op {
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Eq => (a == b).into(),
        BinaryOp::Ult => (a < b).into(),
        BinaryOp::Slt => (signed(a, width) < signed(b, width)).into(),
        BinaryOp::Add => a.wrapping_add(b) & mask(width),
        BinaryOp::Sub => a.wrapping_sub(b) & mask(width),
        BinaryOp::Mul => a.wrapping_mul(b) & mask(width),
        BinaryOp::Udiv => a.checked_div(b).unwrap_or(mask(width)),
        BinaryOp::Urem => a.checked_rem(b).unwrap_or(a),
        BinaryOp::Shl | BinaryOp::Lshr if b >= width.into() => 0,
        BinaryOp::Shl => a << b & mask(width),
        BinaryOp::Lshr => a >> b,
        BinaryOp::Ashr => (signed(a, width) >> b.min(63)) as u64 & mask(width),
        BinaryOp::Concat => a << width | b,
    }
}

pub fn unary(op: UnaryOp, a: &Bv) -> Bv {
    if let Some(word) = a.narrow() {
        let width = if op == UnaryOp::Not { a.width() } else { 1 };
        return Bv::new(width, narrow_unary(op, word, a.width()));
    }
    match op {
        UnaryOp::Not => binary(BinaryOp::Xor, a, &Bv::ones(a.width())),
        UnaryOp::RedAnd => a.is_ones().into(),
        UnaryOp::RedOr => (!a.is_zero()).into(),
        UnaryOp::RedXor => (a.to_big().count_ones() & 1 == 1).into(),
    }
}

pub fn binary(op: BinaryOp, a: &Bv, b: &Bv) -> Bv {
    let width = match op {
        BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt => 1,
        BinaryOp::Concat => a.width() + b.width(),
        _ => a.width(),
    };
    if let (Some(x), Some(y), ..=64) = (a.narrow(), b.narrow(), width) {
        return Bv::new(width, narrow_binary(op, x, y, b.width()));
    }
    let (x, y) = (a.to_big(), b.to_big());
    let negative = |value: &Bv| value.bit(value.width() - 1);
    let shift = b.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
    let result = match op {
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Eq => (x == y).into(),
        BinaryOp::Ult => (x < y).into(),
        BinaryOp::Slt => ((!negative(a), x) < (!negative(b), y)).into(),
        BinaryOp::Add => x + y,
        BinaryOp::Sub => (BigUint::from(1u8) << width) + x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::Udiv if b.is_zero() => return Bv::ones(width),
        BinaryOp::Udiv => x / y,
        BinaryOp::Urem if b.is_zero() => x,
        BinaryOp::Urem => x % y,
        BinaryOp::Shl => x << shift,
        BinaryOp::Lshr => x >> shift,
        BinaryOp::Ashr => extend(a, width, true).to_big() >> shift,
        BinaryOp::Concat => x << b.width() | y,
    };
    Bv::from_big(width, result)
}

pub fn slice(a: &Bv, high: u32, low: u32) -> Bv {
    match a.narrow() {
        Some(word) => Bv::new(high - low + 1, word >> low),
        None if high - low < 64 => Bv::new(high - low + 1, a.window(low)),
        None => Bv::from_big(high - low + 1, a.to_big() >> low),
    }
}

pub fn extend(a: &Bv, by: u32, signed: bool) -> Bv {
    match by {
        0 => a.clone(),
        _ if signed && a.bit(a.width() - 1) => binary(BinaryOp::Concat, &Bv::ones(by), a),
        _ => binary(BinaryOp::Concat, &Bv::zero(by), a),
    }
}

/// The value of any operator but an input or a state, given the values of its operands.
#[inline]
pub fn apply<'v>(op: &Op, value: impl Fn(NodeId) -> &'v Value) -> Value {
    let bv = |node| value(node).bv();
    Value::Bv(match *op {
        Op::Const(ref constant) => constant.clone(),
        Op::Input(_) | Op::State(_) => unreachable!("inputs and states are given, not computed"),
        Op::Unary(op, a) => unary(op, bv(a)),
        Op::Binary(BinaryOp::Eq, a, b) => (value(a) == value(b)).into(),
        Op::Binary(op, a, b) => binary(op, bv(a), bv(b)),
        Op::Slice { arg, high, low } => slice(bv(arg), high, low),
        Op::Extend { arg, by, signed } => extend(bv(arg), by, signed),
        Op::Ite(c, t, e) => return value(if bv(c).is_zero() { e } else { t }).clone(),
        Op::Read(array, index) => value(array).array().read(bv(index)).clone(),
        Op::Write(array, index, word) => {
            let mut array = value(array).array().clone();
            array.write(bv(index).clone(), bv(word).clone());
            return Value::Array(array);
        }
    })
}
