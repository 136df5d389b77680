//! Bit-vector values.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::semantics::mask;

/// A two-valued bit-vector at least one bit wide. Values of one width order as unsigned numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Bv {
    width: u32,
    bits: Bits,
}

/// A bit-vector's bits. They are `Narrow` exactly when the width is at most 64, so that derived equality is right.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Bits {
    Narrow(u64),
    Wide(Arc<BigUint>),
}

impl Bv {
    /// The low `width` bits of `value`.
    #[inline]
    pub fn new(width: u32, value: u64) -> Bv {
        assert!(width > 0, "a bit-vector has at least one bit");
        let bits = match width {
            ..=64 => Bits::Narrow(value & mask(width)),
            _ => Bits::Wide(Arc::new(value.into())),
        };
        Bv { width, bits }
    }

    /// The low `width` bits of `value`.
    pub fn from_big(width: u32, mut value: BigUint) -> Bv {
        if width <= 64 {
            return Bv::new(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        if value.bits() > u64::from(width) {
            value &= (BigUint::from(1u8) << width) - 1u8;
        }
        Bv { width, bits: Bits::Wide(Arc::new(value)) }
    }

    /// A bit-vector with these bits, the least significant first.
    pub fn from_bits(bits: impl ExactSizeIterator<Item = bool>) -> Bv {
        let width = bits.len() as u32;
        if width <= 64 {
            return Bv::new(width, bits.enumerate().fold(0, |word, (i, bit)| word | u64::from(bit) << i));
        }
        let mut value = BigUint::ZERO;
        bits.enumerate().for_each(|(i, bit)| value.set_bit(i as u64, bit));
        Bv::from_big(width, value)
    }

    /// Parses bare digits, or returns `None` if they are no number or do not fit.
    pub fn parse(width: u32, digits: &str, radix: u32) -> Option<Bv> {
        if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
            return None;
        }
        if width <= 64 {
            let value = u64::from_str_radix(digits, radix).ok()?;
            return (value <= mask(width)).then(|| Bv::new(width, value));
        }
        let value = BigUint::parse_bytes(digits.as_bytes(), radix)?;
        (value.bits() <= u64::from(width)).then(|| Bv::from_big(width, value))
    }

    pub fn zero(width: u32) -> Bv {
        Bv::new(width, 0)
    }

    pub fn ones(width: u32) -> Bv {
        match width {
            ..=64 => Bv::new(width, u64::MAX),
            _ => Bv::from_big(width, (BigUint::from(1u8) << width) - 1u8),
        }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Narrow(word) => Some(*word),
            Bits::Wide(big) => u64::try_from(&**big).ok(),
        }
    }

    /// The value, if the width is at most 64.
    #[inline]
    pub fn narrow(&self) -> Option<u64> {
        match self.bits {
            Bits::Narrow(word) => Some(word),
            Bits::Wide(_) => None,
        }
    }

    /// The value of a bit-vector of at most 64 bits, to overwrite with one that fits its width.
    #[inline]
    pub(crate) fn narrow_mut(&mut self) -> Option<&mut u64> {
        match &mut self.bits {
            Bits::Narrow(word) => Some(word),
            Bits::Wide(_) => None,
        }
    }

    pub fn to_big(&self) -> BigUint {
        match &self.bits {
            Bits::Narrow(word) => (*word).into(),
            Bits::Wide(big) => (**big).clone(),
        }
    }

    /// The 64 bits from `low` up.
    #[inline]
    pub fn window(&self, low: u32) -> u64 {
        match &self.bits {
            Bits::Narrow(word) => word.checked_shr(low).unwrap_or(0),
            Bits::Wide(big) => {
                let mut limbs = big.iter_u64_digits().skip(low as usize / 64);
                let [first, second] = [(); 2].map(|()| u128::from(limbs.next().unwrap_or(0)));
                ((second << 64 | first) >> (low % 64)) as u64
            }
        }
    }

    pub fn bit(&self, index: u32) -> bool {
        assert!(index < self.width, "bit {index} of {} bits", self.width);
        match &self.bits {
            Bits::Narrow(word) => word >> index & 1 == 1,
            Bits::Wide(big) => big.bit(index.into()),
        }
    }

    /// The bits, the least significant first.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = bool> + DoubleEndedIterator + '_ {
        (0..self.width).map(|index| self.bit(index))
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_ones(&self) -> bool {
        *self == Bv::ones(self.width)
    }
}

impl From<bool> for Bv {
    fn from(bit: bool) -> Bv {
        Bv::new(1, bit.into())
    }
}

/// Prints every bit, leading zeros included.
impl fmt::Binary for Bv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.width as usize;
        match &self.bits {
            Bits::Narrow(word) => write!(f, "{word:0width$b}"),
            // A format width stops at 65,535, and a bit-vector's does not.
            Bits::Wide(big) => write!(f, "{}{:b}", "0".repeat(width - big.bits().max(1) as usize), **big),
        }
    }
}

/// Prints bare digits, without leading zeros.
impl fmt::LowerHex for Bv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.bits {
            Bits::Narrow(word) => write!(f, "{word:x}"),
            Bits::Wide(big) => write!(f, "{:x}", **big),
        }
    }
}

/// A sized SystemVerilog literal such as `8'h3f`, which is also the form in JSON.
impl fmt::Display for Bv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}'h{self:x}", self.width)
    }
}

impl fmt::Debug for Bv {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Bv> for String {
    fn from(value: Bv) -> String {
        value.to_string()
    }
}

impl TryFrom<String> for Bv {
    type Error = String;

    fn try_from(text: String) -> Result<Bv, String> {
        let parsed = text.split_once("'h").and_then(|(width, digits)| {
            let width = width.parse().ok().filter(|width| (1..=crate::MAX_WIDTH).contains(width))?;
            Bv::parse(width, digits, 16)
        });
        parsed.ok_or_else(|| format!("`{text}` is not a bit-vector such as 8'h3f"))
    }
}
