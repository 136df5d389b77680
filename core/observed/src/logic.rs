//! Bit-vectors as files show them: each bit is 0, 1 or not known.

use std::fmt;

use cairn_model::semantics::{binary, extend, slice, unary};
use cairn_model::{BinaryOp, Bv, UnaryOp};

#[derive(Clone, PartialEq)]
pub struct Logic {
    /// The bits, with 0 for each that is not known.
    value: Bv,
    known: Bv,
}

fn and_not(a: &Bv, b: &Bv) -> Bv {
    binary(BinaryOp::And, a, &unary(UnaryOp::Not, b))
}

impl From<Bv> for Logic {
    fn from(value: Bv) -> Logic {
        Logic { known: Bv::ones(value.width()), value }
    }
}

impl Logic {
    pub fn blank(width: u32) -> Logic {
        Logic { value: Bv::zero(width), known: Bv::zero(width) }
    }

    /// A value with these bits, the least significant first.
    pub fn from_bits(bits: impl ExactSizeIterator<Item = Option<bool>> + Clone) -> Logic {
        Logic {
            value: Bv::from_bits(bits.clone().map(|bit| bit == Some(true))),
            known: Bv::from_bits(bits.map(|bit| bit.is_some())),
        }
    }

    pub fn width(&self) -> u32 {
        self.value.width()
    }

    pub fn or_zero(&self) -> &Bv {
        &self.value
    }

    /// This value, with the bits of `other` in place of its unknown ones.
    pub fn or(&self, other: &Bv) -> Bv {
        binary(BinaryOp::Or, &self.value, &and_not(other, &self.known))
    }

    pub fn is_blank(&self) -> bool {
        self.known.is_zero()
    }

    pub fn is_known(&self) -> bool {
        self.known.is_ones()
    }

    /// The lowest bit, if it is known.
    pub fn level(&self) -> Option<bool> {
        self.known.bit(0).then(|| self.value.bit(0))
    }

    pub fn part(&self, low: u32, width: u32) -> Logic {
        if width == self.width() {
            return self.clone();
        }
        let part = |bits| slice(bits, low + width - 1, low);
        Logic { value: part(&self.value), known: part(&self.known) }
    }

    pub fn inverted(&self) -> Logic {
        Logic { value: and_not(&self.known, &self.value), known: self.known.clone() }
    }

    pub fn allows(&self, value: &Bv) -> bool {
        binary(BinaryOp::And, value, &self.known) == self.value
    }

    /// Fills in unknown bits from `part`, which starts at bit `low`. Says whether any new bit is 1.
    pub fn learn(&mut self, low: u32, part: &Logic) -> bool {
        let width = self.width();
        let new = |bits: &Bv| {
            let wide = extend(bits, width - bits.width(), false);
            and_not(&binary(BinaryOp::Shl, &wide, &Bv::new(width, low.into())), &self.known)
        };
        let (value, known) = (new(&part.value), new(&part.known));
        self.value = binary(BinaryOp::Or, &self.value, &value);
        self.known = binary(BinaryOp::Or, &self.known, &known);
        !value.is_zero()
    }
}

impl fmt::Display for Logic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_known() {
            return self.value.fmt(f);
        }
        let digit = |(one, known)| match (known, one) {
            (false, _) => 'x',
            (true, one) => char::from(b'0' + u8::from(one)),
        };
        let digits: String = self.value.bits().rev().zip(self.known.bits().rev()).map(digit).collect();
        write!(f, "{}'b{digits}", self.width())
    }
}
