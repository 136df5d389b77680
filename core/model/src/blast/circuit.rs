//! Gates, with constants folded and equal gates shared.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Lit = Lit(0);
    pub const TRUE: Lit = Lit(1);

    pub fn known(self) -> Option<bool> {
        (self.gate() == 0).then_some(self.negated())
    }

    /// This literal if `value` is true, and its negation otherwise.
    pub fn is(self, value: bool) -> Lit {
        Lit(self.0 ^ u32::from(!value))
    }

    /// The literal's AIGER code: twice its gate's index, and one more if it is negated.
    #[inline]
    pub fn code(self) -> usize {
        self.0 as usize
    }

    pub(super) fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl From<bool> for Lit {
    fn from(value: bool) -> Lit {
        Lit::TRUE.is(value)
    }
}

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        self.is(false)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Free,
    And(Lit, Lit),
    Xor(Lit, Lit),
    Ite(Lit, Lit, Lit),
}

pub struct Circuit {
    pub(super) gates: Vec<Gate>,
    shared: FxHashMap<Gate, Lit>,
    /// Literals that must be true for the circuit to mean what it should.
    pub(super) required: Vec<Lit>,
    /// The state of an xorshift generator, which stays zero if it starts so.
    noise: u64,
}

impl Circuit {
    /// An empty circuit. Free bits that nothing decides are zero if `seed` is zero, and random otherwise.
    pub fn new(seed: u64) -> Circuit {
        let noise = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Circuit { gates: vec![Gate::False], shared: FxHashMap::default(), required: Vec::new(), noise }
    }

    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    /// The gates, each with its output, operands first.
    pub fn gates(&self) -> impl DoubleEndedIterator<Item = (Lit, Gate)> {
        self.gates.iter().enumerate().map(|(place, &gate)| (Lit(2 * place as u32), gate))
    }

    pub fn free(&mut self) -> Lit {
        self.noise ^= self.noise << 13;
        self.noise ^= self.noise >> 7;
        self.noise ^= self.noise << 17;
        self.push(Gate::Free).is(self.noise >> 63 == 0)
    }

    /// Makes `lit` true in every later solution.
    pub fn require(&mut self, lit: Lit) {
        if lit != Lit::TRUE {
            self.required.push(lit);
        }
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            Lit::FALSE => Lit::FALSE,
            _ if a == Lit::TRUE || a == b => b,
            _ if a == !b => Lit::FALSE,
            _ => self.share(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Lit, b: Lit) -> Lit {
        self.or(!a, b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let same_sign = a.negated() == b.negated();
        let (a, b) = (Lit(a.0.min(b.0) & !1), Lit(a.0.max(b.0) & !1));
        let positive = match a {
            Lit::FALSE => b,
            _ if a == b => Lit::FALSE,
            _ => self.share(Gate::Xor(a, b)),
        };
        positive.is(same_sign)
    }

    pub fn ite(&mut self, c: Lit, t: Lit, e: Lit) -> Lit {
        let (c, t, e) = if c.negated() { (!c, e, t) } else { (c, t, e) };
        match c {
            _ if c == Lit::FALSE || t == e => e,
            _ if t == Lit::TRUE || t == c => self.or(c, e),
            _ if t == Lit::FALSE || t == !c => self.and(!c, e),
            _ if e == Lit::TRUE || e == !c => self.or(!c, t),
            _ if e == Lit::FALSE || e == c => self.and(c, t),
            _ if t == !e => self.xor(c, e),
            _ if t.negated() => !self.share(Gate::Ite(c, !t, !e)),
            _ => self.share(Gate::Ite(c, t, e)),
        }
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |all, lit| self.and(all, lit))
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Lit::not))
    }

    fn share(&mut self, gate: Gate) -> Lit {
        let fresh = Lit(self.gates.len() as u32 * 2);
        match *self.shared.entry(gate).or_insert(fresh) {
            lit if lit == fresh => self.push(gate),
            lit => lit,
        }
    }

    fn push(&mut self, gate: Gate) -> Lit {
        self.gates.push(gate);
        Lit((self.gates.len() as u32 - 1) * 2)
    }
}
