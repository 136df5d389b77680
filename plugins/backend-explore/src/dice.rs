//! Random bits for all lanes at once.

use cairn_search::lanes::bits::{ALL, Bits, NONE};
use fastrand::Rng;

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

    /// Each lane has a chance of one in two to this power.
    #[inline]
    pub fn rare(&mut self, power: u32) -> Bits {
        (0..power).fold(ALL, |bits, _| bits & self.half())
    }

    /// Shares lanes out, each part with a chance in proportion to its weight.
    pub fn share<const N: usize>(&mut self, lanes: Bits, weights: [u32; N]) -> [Bits; N] {
        let (mut rest, mut total) = (lanes, weights.iter().sum::<u32>());
        weights.map(|weight| {
            let part = if weight == total { rest } else { rest & self.chance(256 * weight / total) };
            (rest, total) = (rest & !part, total - weight);
            part
        })
    }

    /// In 256ths.
    fn chance(&mut self, chance: u32) -> Bits {
        let digits = chance.trailing_zeros()..8;
        digits.fold(
            NONE,
            |bits, digit| if chance >> digit & 1 == 1 { bits | self.half() } else { bits & self.half() },
        )
    }
}
