//! The operators that need more than one node, or whose constant bits are worth folding.

use cairn_model::{BinaryOp, NodeId, UnaryOp};

use super::words::{Value, Words, ZERO, constant, resized};

impl Words {
    /// Inverts bits, and keeps constant ones constant, since Yosys inverts an index into an ascending range.
    pub fn invert(&mut self, a: &[Value]) -> Vec<Value> {
        let varying = a.iter().rposition(|value| !matches!(value, Value::Known(_))).map_or(0, |top| top + 1);
        let word = self.join(&a[..varying]);
        let inverted = self.model.not(word);
        let above = a[varying..].iter().map(|value| Value::Known(*value == ZERO));
        self.split(inverted).into_iter().take(varying).chain(above).collect()
    }

    /// Both operands at one width, without the leading zeros that they share, and whether they can
    /// still be negative.
    fn pair(&mut self, a: &[Value], b: &[Value], signed: bool) -> (Vec<Value>, Vec<Value>, bool) {
        let width = a.len().max(b.len()).max(1);
        let (mut a, mut b) = (resized(a, width, signed), resized(b, width, signed));
        let needed = a.iter().zip(&b).rposition(|pair| pair != (&ZERO, &ZERO)).map_or(0, |top| top + 1);
        a.truncate(needed.max(1));
        b.truncate(needed.max(1));
        (a, b, signed && needed == width)
    }

    pub fn equal(&mut self, a: &[Value], b: &[Value], signed: bool) -> NodeId {
        let (a, b, _) = self.pair(a, b, signed);
        let (a, b) = (self.join(&a), self.join(&b));
        self.model.equal(a, b)
    }

    /// Whether `a` is less than `b`. The result is constant if their constant bits decide it, as in most index checks.
    pub fn less(&mut self, a: &[Value], b: &[Value], signed: bool) -> NodeId {
        let (a, b, signed) = self.pair(a, b, signed);
        // With the sign bit inverted and first, these compare as the numbers do.
        let extreme = |values: &[Value], greatest: bool| {
            let bit = |(place, value): (usize, &Value)| match value {
                Value::Known(bit) => *bit != (signed && place == 0),
                _ => greatest,
            };
            values.iter().rev().enumerate().map(bit).collect::<Vec<_>>()
        };
        let always = extreme(&a, true) < extreme(&b, false);
        if always || extreme(&a, false) >= extreme(&b, true) {
            return self.model.boolean(always);
        }
        let (a, b) = (self.join(&a), self.join(&b));
        self.model.binary(if signed { BinaryOp::Slt } else { BinaryOp::Ult }, a, b)
    }

    /// Whether a signed number is at least `low` and below `end`.
    pub fn within(&mut self, number: &[Value], low: i64, end: i64) -> NodeId {
        let (below, before_end) =
            (self.less(number, &constant(low), true), self.less(number, &constant(end), true));
        let from_low = self.model.not(below);
        self.model.and(from_low, before_end)
    }

    pub fn any(&mut self, a: &[Value]) -> NodeId {
        let word = self.join(significant(a));
        self.model.unary(UnaryOp::RedOr, word)
    }

    pub fn choose(&mut self, condition: NodeId, then: &[Value], otherwise: &[Value]) -> NodeId {
        let width = then.len() as u32;
        let (then, otherwise, _) = self.pair(then, otherwise, false);
        let (then, otherwise) = (self.join(&then), self.join(&otherwise));
        let chosen = self.model.ite(condition, then, otherwise);
        self.model.resize(chosen, width, false)
    }

    /// Takes each bit from `then` where the mask is 1.
    pub fn blend(&mut self, mask: &[Value], then: &[Value], otherwise: &[Value]) -> NodeId {
        let parts = self.split_mask(mask);
        if parts.len() < mask.len() || mask.len() == 1 {
            let part = |(bits, on): (std::ops::Range<usize>, NodeId)| {
                self.choose(on, &then[bits.clone()], &otherwise[bits])
            };
            let pieces: Vec<_> = parts.into_iter().map(part).collect();
            return self.concat(&pieces);
        }
        let (mask, then, otherwise) = (self.join(mask), self.join(then), self.join(otherwise));
        let unmasked = self.model.not(mask);
        let (taken, kept) = (self.model.and(then, mask), self.model.and(otherwise, unmasked));
        self.model.or(taken, kept)
    }

    /// The word of `width` bits at an index. An index past the end gives any of the words.
    pub fn select(&mut self, words: &[Value], width: usize, index: &[Value]) -> NodeId {
        let is_open = |word: &[Value]| word.iter().all(|value| *value == Value::Open);
        let open = self.unknown(width as u32, "a selection past the end of an array");
        let mut row: Vec<_> =
            words.chunks(width).map(|word| if is_open(word) { open } else { self.join(word) }).collect();
        for bit in index {
            let bit = self.join(&[*bit]);
            row = row.chunks(2).map(|pair| self.model.ite(bit, pair[pair.len() - 1], pair[0])).collect();
        }
        row[0]
    }

    /// A vector of zeros with `word` at an index.
    pub fn place(&mut self, word: &[Value], index: &[Value]) -> NodeId {
        let count = 1 << index.len();
        if word.len() == 1 {
            return self.shift(BinaryOp::Shl, &resized(word, count, false), index);
        }
        let (word, index) = (self.join(word), self.join(index));
        let zero = self.model.number(self.model.width(word), 0);
        let slot = |place: usize| {
            let place = self.model.number(self.model.width(index), place as u64);
            let is_here = self.model.equal(index, place);
            self.model.ite(is_here, word, zero)
        };
        let slots: Vec<_> = (0..count).map(slot).collect();
        self.concat(&slots)
    }

    /// Shifts `a` by an unsigned amount of any width.
    pub fn shift(&mut self, op: BinaryOp, a: &[Value], amount: &[Value]) -> NodeId {
        let amount = significant(amount);
        let width = a.len().max(amount.len());
        let word = self.join(&resized(a, width, op == BinaryOp::Ashr));
        let amount = self.join(&resized(amount, width, false));
        let shifted = self.model.binary(op, word, amount);
        self.model.resize(shifted, a.len() as u32, false)
    }

    /// `width` bits of `a` from a signed offset on, with zeros beyond both its ends.
    pub fn window(&mut self, a: &[Value], offset: &[Value], width: usize) -> NodeId {
        let a = resized(a, a.len().max(width), false);
        let (sign, magnitude) = offset.split_last().unwrap_or((&ZERO, &[]));
        let (sign, offset) = (self.join(&[*sign]), self.join(offset));
        let back = self.model.negate(offset);
        let back = self.split(back);
        let (up, down) = (self.shift(BinaryOp::Shl, &a, &back), self.shift(BinaryOp::Lshr, &a, magnitude));
        let moved = self.model.ite(sign, up, down);
        self.model.resize(moved, width as u32, false)
    }

    /// Like [`Words::window`], with unknown bits beyond the ends.
    pub fn open_window(&mut self, a: &[Value], offset: &[Value], width: usize) -> NodeId {
        let inside = self.window(a, offset, width);
        let fits = self.within(offset, 0, a.len() as i64 - width as i64 + 1);
        let present = self.window(&vec![Value::Known(true); a.len()], offset, width);
        let (absent, open) =
            (self.model.not(present), self.unknown(width as u32, "a selection past the end of a vector"));
        let outside = self.model.and(absent, open);
        let mixed = self.model.or(inside, outside);
        self.model.ite(fits, inside, mixed)
    }

    /// The quotient or the remainder, which is unknown for a divisor of zero.
    pub fn divide(&mut self, remainder: bool, a: &[Value], b: &[Value], signed: bool) -> NodeId {
        let width = a.len() as u32;
        let (a, b, signed) = self.pair(a, b, signed);
        let (is_defined, a, b) = (self.any(&b), self.join(&a), self.join(&b));
        let result = match (remainder, signed) {
            (false, false) => self.model.binary(BinaryOp::Udiv, a, b),
            (true, false) => self.model.binary(BinaryOp::Urem, a, b),
            (false, true) => self.model.sdiv(a, b),
            (true, true) => self.model.srem(a, b),
        };
        let (result, open) =
            (self.model.resize(result, width, false), self.unknown(width, "a division by zero"));
        self.model.ite(is_defined, result, open)
    }

    /// Raises `base` to a signed `exponent`.
    pub fn power(&mut self, base: &[Value], base_is_signed: bool, exponent: &[Value]) -> NodeId {
        let width = base.len() as u32;
        let (sign, magnitude) = exponent.split_last().unwrap_or((&ZERO, &[]));
        let (zero, one, word) = (self.model.number(width, 0), self.model.number(width, 1), self.join(base));
        let mut result = one;
        if significant(base) == [ZERO, Value::Known(true)] {
            result = self.shift(BinaryOp::Shl, &self.split(one), magnitude);
        } else {
            let mut square = word;
            for bit in significant(magnitude) {
                let product =
                    if result == one { square } else { self.model.binary(BinaryOp::Mul, result, square) };
                let bit = self.join(&[*bit]);
                result = self.model.ite(bit, product, result);
                square = self.model.binary(BinaryOp::Mul, square, square);
            }
        }
        // A negative power of 0 is unknown, and that of anything but 1 and -1 is 0.
        let (is_zero, is_one) = (self.model.equal(word, zero), self.model.equal(word, one));
        let (all_ones, is_signed) =
            (self.model.unary(UnaryOp::RedAnd, word), self.model.boolean(base_is_signed));
        let (is_minus_one, is_odd) = (self.model.and(all_ones, is_signed), self.join(&exponent[..1]));
        let (is_unit, of_unit) = (self.model.or(is_one, is_minus_one), self.model.ite(is_odd, word, one));
        let (open, of_others) =
            (self.unknown(width, "a negative power of zero"), self.model.ite(is_unit, of_unit, zero));
        let (is_negative, reciprocal) = (self.join(&[*sign]), self.model.ite(is_zero, open, of_others));
        self.model.ite(is_negative, reciprocal, result)
    }
}

/// The bits of a value without its leading zeros.
fn significant(values: &[Value]) -> &[Value] {
    &values[..values.iter().rposition(|value| *value != ZERO).map_or(0, |top| top + 1)]
}
