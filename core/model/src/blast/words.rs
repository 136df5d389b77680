//! The word-level operators as gates.

use std::rc::Rc;

use super::{Circuit, Lit};
use crate::{BinaryOp, Bv, UnaryOp};

/// Bits, the least significant first.
pub type Word = Rc<[Lit]>;

impl Circuit {
    pub fn constant(value: &Bv) -> Word {
        value.bits().map(Lit::from).collect()
    }

    pub fn free_word(&mut self, width: u32) -> Word {
        (0..width).map(|_| self.free()).collect()
    }

    pub fn select(&mut self, condition: Lit, then: &Word, otherwise: &Word) -> Word {
        match condition.known() {
            Some(true) => then.clone(),
            Some(false) => otherwise.clone(),
            None => self.bitwise(then, otherwise, |circuit, t, e| circuit.ite(condition, t, e)),
        }
    }

    /// Whether two words are equal. High bits come first, so that comparisons with nearby constants share their gates.
    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        if a.iter().zip(b).any(|(&a, &b)| a == !b) {
            return Lit::FALSE;
        }
        a.iter().zip(b).rev().fold(Lit::TRUE, |equal, (&a, &b)| {
            let differ = self.xor(a, b);
            self.and(equal, !differ)
        })
    }

    /// Whether `a` is less than `b`, as unsigned numbers.
    pub fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(Lit::FALSE, |less, (&a, &b)| {
            let differ = self.xor(a, b);
            self.ite(differ, b, less)
        })
    }

    pub fn unary(&mut self, op: UnaryOp, a: &[Lit]) -> Word {
        let bits = a.iter().copied();
        Rc::new([match op {
            UnaryOp::Not => return bits.map(|bit| !bit).collect(),
            UnaryOp::RedAnd => self.all(bits),
            UnaryOp::RedOr => self.any(bits),
            UnaryOp::RedXor => bits.fold(Lit::FALSE, |parity, bit| self.xor(parity, bit)),
        }])
    }

    pub fn binary(&mut self, op: BinaryOp, a: &Word, b: &Word) -> Word {
        let top = a.len() - 1;
        match op {
            BinaryOp::And => self.bitwise(a, b, Circuit::and),
            BinaryOp::Or => self.bitwise(a, b, Circuit::or),
            BinaryOp::Xor => self.bitwise(a, b, Circuit::xor),
            BinaryOp::Eq => Rc::new([self.equal(a, b)]),
            BinaryOp::Ult => Rc::new([self.less(a, b)]),
            BinaryOp::Slt => {
                let biased = |word: &Word| [&word[..top], &[!word[top]]].concat();
                Rc::new([self.less(&biased(a), &biased(b))])
            }
            BinaryOp::Add => self.add(a, b, false).0,
            BinaryOp::Sub => self.add(a, b, true).0,
            BinaryOp::Mul => self.multiply(a, b),
            BinaryOp::Udiv => self.divide(a, b).0,
            BinaryOp::Urem => self.divide(a, b).1,
            BinaryOp::Shl => self.shift(a, b, Lit::FALSE, usize::checked_sub),
            BinaryOp::Lshr => self.shift(a, b, Lit::FALSE, usize::checked_add),
            BinaryOp::Ashr => self.shift(a, b, a[top], usize::checked_add),
            BinaryOp::Concat => b.iter().chain(a.iter()).copied().collect(),
        }
    }

    fn bitwise(&mut self, a: &[Lit], b: &[Lit], mut gate: impl FnMut(&mut Circuit, Lit, Lit) -> Lit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    /// The sum or the difference, and the carry out.
    fn add(&mut self, a: &[Lit], b: &[Lit], subtract: bool) -> (Word, Lit) {
        let mut carry = Lit::from(subtract);
        let sum = self.bitwise(a, b, |circuit, a, b| {
            let differ = circuit.xor(a, b.is(!subtract));
            let sum = circuit.xor(differ, carry);
            carry = circuit.ite(differ, carry, a);
            sum
        });
        (sum, carry)
    }

    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let mut product = vec![Lit::FALSE; a.len()];
        for (place, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != Lit::FALSE) {
            let row: Vec<Lit> = a[..a.len() - place].iter().map(|&a| self.and(a, bit)).collect();
            let (sum, _) = self.add(&product[place..], &row, false);
            product[place..].copy_from_slice(&sum);
        }
        product.into()
    }

    /// Restoring division, which by itself gives all ones and the dividend when `b` is zero.
    fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Word, Word) {
        let divisor = [b, &[Lit::FALSE]].concat();
        let mut quotient = vec![Lit::FALSE; a.len()];
        let mut remainder = quotient.clone();
        for place in (0..a.len()).rev() {
            let shifted: Word = [&a[place..=place], &remainder].concat().into();
            let (difference, fits) = self.add(&shifted, &divisor, true);
            quotient[place] = fits;
            remainder = self.select(fits, &difference, &shifted)[..a.len()].to_vec();
        }
        (quotient.into(), remainder.into())
    }

    /// A barrel shifter. `source` gives the position that a bit comes from, in a shift by some distance.
    fn shift(
        &mut self,
        a: &Word,
        amount: &[Lit],
        fill: Lit,
        source: fn(usize, usize) -> Option<usize>,
    ) -> Word {
        let (stages, beyond) = amount.split_at(a.len().next_power_of_two().ilog2() as usize);
        let mut word = a.clone();
        for (stage, &bit) in stages.iter().enumerate() {
            let moved =
                |place| source(place, 1 << stage).and_then(|from| word.get(from)).map_or(fill, |&bit| bit);
            let shifted = (0..a.len()).map(moved).collect();
            word = self.select(bit, &shifted, &word);
        }
        let all_out = self.any(beyond.iter().copied());
        self.select(all_out, &vec![fill; a.len()].into(), &word)
    }
}
