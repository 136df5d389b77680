//! One bit of each replica, in a SIMD register.

use std::ops::Range;

use wide::u64x2;

pub const REPLICAS: usize = 128;

pub type Bits = u64x2;

pub const NONE: Bits = Bits::ZERO;
pub const ALL: Bits = Bits::MAX;

/// A number for each replica.
pub struct Numbers([Bits; 64]);

/// `then` in the replicas of `mask`, and `otherwise` in the rest.
#[inline]
pub fn select(mask: Bits, then: Bits, otherwise: Bits) -> Bits {
    (then ^ otherwise) & mask ^ otherwise
}

#[inline]
pub fn has(bits: Bits, replica: usize) -> bool {
    bits.as_array()[replica / 64] >> (replica % 64) & 1 == 1
}

pub fn count(bits: Bits) -> u32 {
    bits.as_array().iter().map(|half| half.count_ones()).sum()
}

pub fn span(replicas: Range<usize>) -> Bits {
    let mask = u128::MAX >> (REPLICAS - replicas.len()) << replicas.start;
    Bits::from_array([mask as u64, (mask >> 64) as u64])
}

/// The replicas whose bit is set.
pub fn members(bits: Bits) -> impl Iterator<Item = usize> {
    let [low, high] = bits.to_array();
    let mut rest = u128::from(high) << 64 | u128::from(low);
    std::iter::from_fn(move || {
        let replica = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(replica)
    })
}

impl Numbers {
    pub const ZERO: Numbers = Numbers([NONE; 64]);

    /// Each replica's number from the first 64 of `bits`, the least significant first.
    pub fn gather(bits: impl IntoIterator<Item = Bits>) -> Numbers {
        let mut numbers = Numbers::ZERO;
        numbers.0.iter_mut().zip(bits).for_each(|(place, bit)| *place = bit);
        transpose(&mut numbers.0);
        numbers
    }

    pub fn scatter(mut self) -> [Bits; 64] {
        transpose(&mut self.0);
        self.0
    }

    #[inline]
    pub fn get(&self, replica: usize) -> u64 {
        self.0[replica % 64].as_array()[replica / 64]
    }

    #[inline]
    pub fn set(&mut self, replica: usize, number: u64) {
        self.0[replica % 64].as_mut_array()[replica / 64] = number;
    }
}

/// Transposes squares of `ROWS` by `ROWS` bits that lie side by side, by swapping ever smaller blocks across the diagonal.
#[inline]
pub(crate) fn transpose<const ROWS: usize>(rows: &mut [Bits; ROWS]) {
    fn swap<const SIZE: usize, const ROWS: usize>(rows: &mut [Bits; ROWS]) {
        let low = Bits::splat(u64::MAX / ((1 << SIZE) + 1));
        for pair in 0..if SIZE < ROWS { ROWS / 2 } else { 0 } {
            let row = pair / SIZE * 2 * SIZE + pair % SIZE;
            let differ = (rows[row] >> SIZE as u32 ^ rows[row + SIZE]) & low;
            rows[row] ^= differ << SIZE as u32;
            rows[row + SIZE] ^= differ;
        }
    }
    swap::<32, _>(rows);
    swap::<16, _>(rows);
    swap::<8, _>(rows);
    swap::<4, _>(rows);
    swap::<2, _>(rows);
    swap::<1, _>(rows);
}
