//! The origins of unknown values, in bit sets because a trace may join a million of them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::{Bv, NodeId};
use num_bigint::BigUint;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A register, or a whole memory.
    Evidence(NodeId),
    Word(NodeId, Bv),
    /// An `x`, an undriven net or a cut signal, by its index in the design's unknowns.
    Unknown(usize),
}

#[derive(Clone, Default)]
pub struct Origins(Rc<BigUint>);

/// Gives each origin its bit when it is first met.
#[derive(Default)]
pub struct Numbering(RefCell<BTreeMap<Origin, u64>>);

impl Origins {
    pub fn is_empty(&self) -> bool {
        *self.0 == BigUint::ZERO
    }

    pub fn union(&self, other: &Origins) -> Origins {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Origins(Rc::new(&*self.0 | &*other.0)),
        }
    }
}

impl Numbering {
    pub fn one(&self, origin: Origin) -> Origins {
        let mut bits = self.0.borrow_mut();
        let next = bits.len() as u64;
        Origins(Rc::new(BigUint::from(1u8) << *bits.entry(origin).or_insert(next)))
    }

    pub fn list(&self, origins: &Origins) -> BTreeSet<Origin> {
        let bits = self.0.borrow();
        bits.iter().filter(|&(_, &bit)| origins.0.bit(bit)).map(|(origin, _)| origin.clone()).collect()
    }
}
