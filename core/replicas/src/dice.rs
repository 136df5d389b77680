//! Random bits for all replicas at once.

use fastrand::Rng;

use crate::bits::{ALL, Bits, NONE};

/// Two generators of the xorshift128+ kind, side by side.
pub struct Dice([Bits; 2]);

impl Dice {
    pub fn new(rng: &mut Rng) -> Dice {
        Dice(std::array::from_fn(|_| Bits::from_array([rng.u64(1..), rng.u64(1..)])))
    }

    #[inline]
    pub fn half(&mut self) -> Bits {
        let [mut old, new] = self.0;
        let sum = old + new;
        old ^= old << 23;
        self.0 = [new, old ^ new ^ old >> 18 ^ new >> 5];
        sum
    }

    /// Random bits, each of which is 1 with a chance of one in two to this power.
    #[inline]
    pub fn rare(&mut self, power: u32) -> Bits {
        (0..power).fold(ALL, |bits, _| bits & self.half())
    }

    /// Shares replicas out, each part with a chance in proportion to its weight.
    pub fn share<const N: usize>(&mut self, replicas: Bits, weights: [u32; N]) -> [Bits; N] {
        let (mut rest, mut total) = (replicas, weights.iter().sum::<u32>());
        weights.map(|weight| {
            let part = if weight == total { rest } else { rest & self.chance(256 * weight / total) };
            (rest, total) = (rest & !part, total - weight);
            part
        })
    }

    /// Random bits, each of which is 1 with a chance of `chance` in 256.
    fn chance(&mut self, chance: u32) -> Bits {
        let digits = chance.trailing_zeros()..8;
        let is_one = |digit: u32| chance >> digit & 1 == 1;
        digits.fold(NONE, |bits, digit| if is_one(digit) { bits | self.half() } else { bits & self.half() })
    }
}
