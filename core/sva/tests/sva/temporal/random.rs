//! Random properties that the standard allows.

use fastrand::Rng;

use super::property::{Bool, Logic, Pairing, Prop, Range, Seq, Value};
use super::reference::Word;

pub struct Generator<'r> {
    pub rng: &'r mut Rng,
    /// How many of the local variables it uses, not always where they have a value.
    pub variables: usize,
    /// The next so many ranges may be long enough for a counter or a ring.
    pub long_ranges: usize,
}

impl Generator<'_> {
    pub fn new(rng: &mut Rng) -> Generator<'_> {
        Generator { rng, variables: 0, long_ranges: 0 }
    }

    /// One whose negation is another.
    fn literal(&mut self) -> Bool {
        match self.rng.usize(..24) {
            0 => Bool::Constant(false),
            1 | 2 => Bool::Constant(true),
            3..10 if self.variables > 0 => Bool::Saved(self.rng.usize(..self.variables), self.rng.bool()),
            _ => self.signal(),
        }
    }

    fn signal(&mut self) -> Bool {
        Bool::Is(self.rng.usize(..3), self.rng.usize(..3) > 0)
    }

    pub fn condition(&mut self) -> Bool {
        if self.rng.usize(..8) == 0 {
            Bool::Either(self.rng.usize(..3), self.rng.usize(..3))
        } else {
            self.literal()
        }
    }

    pub fn range(&mut self) -> Range {
        let mut min = self.rng.usize(..3);
        let mut more = self.rng.usize(1..3);
        if self.long_ranges > 0 && self.rng.bool() {
            self.long_ranges -= 1;
            let long = if self.rng.bool() { self.rng.usize(9..16) } else { self.rng.usize(64..72) };
            match self.rng.usize(..5) {
                0 | 1 => return Range(min, Some(long)),
                2 => (min, more) = (long, self.rng.usize(9..14)),
                _ => min = long,
            }
        }
        match self.rng.usize(..5) {
            0 | 1 => Range(min, Some(min)),
            2 | 3 => Range(min, Some(min + more)),
            _ => Range(min, None),
        }
    }

    fn assign(&mut self, inner: Seq, name: usize, reads: usize) -> Seq {
        let value =
            if reads > 0 && self.rng.bool() { Value::Next(self.rng.usize(..reads)) } else { Value::Data };
        Seq::Assign(inner.into(), name, value)
    }

    fn sequence(&mut self, depth: usize) -> Seq {
        if depth == 0 {
            return Seq::Bool(self.condition());
        }
        let inner = |this: &mut Self| {
            let depth = if this.rng.usize(..3) == 0 { this.rng.usize(..depth) } else { depth - 1 };
            Box::new(this.sequence(depth))
        };
        match self.rng.usize(..if self.variables > 0 { 20 } else { 16 }) {
            0..4 => Seq::Delay(Some(inner(self)), self.range(), inner(self)),
            4 => Seq::Delay(None, self.range(), inner(self)),
            5..8 => Seq::Repeat(inner(self), self.range()),
            8 => Seq::Goto(self.literal(), self.range()),
            9 => Seq::Scatter(self.literal(), self.range()),
            10 => Seq::Throughout(self.condition(), inner(self)),
            11 => Seq::FirstMatch(inner(self)),
            pick @ 12..16 => {
                let pairing = [Pairing::Or, Pairing::And, Pairing::Intersect, Pairing::Within][pick - 12];
                Seq::Pair(inner(self), pairing, inner(self))
            }
            _ => {
                let (inner, name) =
                    (self.admitting(depth - 1, |empty, _| !empty), self.rng.usize(..self.variables));
                self.assign(inner, name, self.variables)
            }
        }
    }

    /// By whether it may match no cycles, and some. 16.12.22 says which may stand where.
    pub fn admitting(&mut self, depth: usize, is_allowed: fn(bool, bool) -> bool) -> Seq {
        loop {
            let seq = self.sequence(depth);
            let (empty, some) = Word::admits(&seq);
            if is_allowed(empty, some) {
                return seq;
            }
        }
    }

    /// Its sequences are `size` deep at most.
    pub fn property(&mut self, depth: usize, size: usize) -> Prop {
        let own = self.rng.usize(..=size).max(self.rng.usize(..=size));
        if depth == 0 {
            let word = self.rng.choice(["", "", "", "", "weak", "strong"]).unwrap();
            return Prop::Seq(word, self.admitting(own, |empty, some| some && !empty));
        }
        let inner = |this: &mut Self| {
            let depth = this.rng.usize(..depth).max(this.rng.usize(..depth));
            Box::new(this.property(depth, size))
        };
        match self.rng.usize(..25) {
            0..8 => {
                let (for_all, is_next) = (self.rng.usize(..8) > 0, self.rng.bool());
                let first =
                    self.admitting(own, if is_next { |empty, some| empty || some } else { |_, some| some });
                Prop::Suffix { first, for_all, is_next, then: inner(self) }
            }
            8 | 9 => Prop::Not(inner(self)),
            10..15 => {
                let logic = [Logic::And, Logic::And, Logic::Or, Logic::Or, Logic::Implies, Logic::Iff];
                Prop::Logic(inner(self), self.rng.choice(logic).unwrap(), inner(self))
            }
            15 | 16 => Prop::If(self.condition(), inner(self), self.rng.bool().then(|| inner(self))),
            17 | 18 => {
                let (is_strong, overlaps) = (self.rng.usize(..4) == 0, self.rng.bool());
                Prop::Until { holds: inner(self), is_strong, overlaps, end: inner(self) }
            }
            19 => Prop::Next(self.range().0, inner(self)),
            20 => Prop::Always(self.range(), inner(self)),
            21 | 22 => Prop::Abort { accepts: self.rng.bool(), condition: self.signal(), inner: inner(self) },
            23 => {
                let arm = |this: &mut Self| {
                    let labels = Vec::from_iter((0..this.rng.usize(1..3)).map(|_| this.rng.u8(..5)));
                    (labels, *inner(this))
                };
                Prop::Case(vec![arm(self), arm(self)], self.rng.bool().then(|| inner(self)))
            }
            _ => Prop::Eventually(self.range(), inner(self)),
        }
    }

    /// It begins by giving a value to the first so many variables.
    pub fn with_variables(&mut self, given: usize, variables: usize, depth: usize, size: usize) -> Prop {
        self.variables = 0;
        let first = self.admitting(size.min(1), |empty, some| some && !empty);
        let first = (0..given).fold(first, |first, name| self.assign(first, name, name));
        self.variables = variables;
        Prop::Suffix {
            first,
            for_all: true,
            is_next: self.rng.bool(),
            then: self.property(depth, size).into(),
        }
    }
}
