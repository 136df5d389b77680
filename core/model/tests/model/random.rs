//! Seeded choices and values. The tests of the kernel and of the fast simulator include this file.

use cairn_model::{Array, Bv, Sort, Value};

/// `quick` seeds, or fifty times as many if `CAIRN_LONG` is set.
pub fn seeds(quick: u64) -> std::ops::Range<u64> {
    0..if std::env::var_os("CAIRN_LONG").is_some() { 50 * quick } else { quick }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % u64::from(limit)) as u32
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// Often a corner: zero, all ones, the ends of the signed range, or a shift by about the width.
    pub fn bv(&mut self, width: u32) -> Bv {
        match self.below(10) {
            0 => Bv::zero(width),
            1 => Bv::ones(width),
            2 => Bv::from_bits((0..width).map(|bit| bit == width - 1)),
            3 => Bv::from_bits((0..width).map(|bit| bit != width - 1)),
            4 => Bv::new(width, self.below(3).into()),
            5 => Bv::new(width, self.below(width + 2).into()),
            _ => Bv::from_bits((0..width).map(|_| self.one_in(2))),
        }
    }

    pub fn value(&mut self, sort: Sort) -> Value {
        match sort {
            Sort::Bv(width) => Value::Bv(self.bv(width)),
            Sort::Array { index, word } => {
                let mut array = Array::filled(index, self.bv(word));
                (0..self.below(5)).for_each(|_| array.write(self.bv(index), self.bv(word)));
                Value::Array(array)
            }
        }
    }
}
