//! Sets of open values, as bit sets, because a trace may join a million of them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::{Bv, NodeId};
use num_bigint::BigUint;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// A register, or a whole memory.
    State(NodeId),
    Word(NodeId, Bv),
    /// By its place in the design's unknowns.
    Unknown(usize),
}

#[derive(Clone, Default)]
pub struct Sources(Rc<BigUint>);

/// Gives each source its bit when it is first met.
#[derive(Default)]
pub struct Register(RefCell<BTreeMap<Source, u64>>);

impl Sources {
    pub fn is_empty(&self) -> bool {
        *self.0 == BigUint::ZERO
    }

    pub fn union(&self, other: &Sources) -> Sources {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Sources(Rc::new(&*self.0 | &*other.0)),
        }
    }
}

impl Register {
    pub fn one(&self, source: Source) -> Sources {
        let mut bits = self.0.borrow_mut();
        let next = bits.len() as u64;
        Sources(Rc::new(BigUint::from(1u8) << *bits.entry(source).or_insert(next)))
    }

    pub fn list(&self, sources: &Sources) -> BTreeSet<Source> {
        self.0
            .borrow()
            .iter()
            .filter(|&(_, &bit)| sources.0.bit(bit))
            .map(|(source, _)| source.clone())
            .collect()
    }
}
