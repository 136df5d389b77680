//! What the replicas of one play have done.

use cairn_model::NodeId;
use cairn_model::blast::Lit;
use cairn_replicas::Replicas;
use cairn_replicas::bits::{Bits, NONE, count};

use crate::Cycle;

/// A hash of the outputs in one cycle, for each replica.
pub type Digest = [Bits; 7];

/// A count for each replica, as its binary digits.
#[derive(Clone, Default)]
pub struct Counter(Vec<Bits>);

impl Counter {
    #[inline]
    pub fn add(&mut self, mut carry: Bits) {
        for digit in &mut self.0 {
            if carry == NONE {
                return;
            }
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
        self.0.extend((carry != NONE).then_some(carry));
    }

    /// The sum over some replicas.
    pub fn sum(&self, replicas: Bits) -> u64 {
        self.0.iter().enumerate().map(|(power, &digit)| u64::from(count(digit & replicas)) << power).sum()
    }
}

/// The wires of the outputs, from which digests are made.
pub struct Outputs(Vec<(Lit, u8)>);

impl Outputs {
    pub fn new(replicas: &Replicas, outputs: &[NodeId]) -> Outputs {
        let slots = size_of::<Digest>() / size_of::<Bits>();
        let placed = outputs.iter().enumerate().flat_map(|(output, &node)| {
            let wires = replicas.wires(node).iter().enumerate().filter(|(_, wire)| **wire != Lit::FALSE);
            wires.map(move |(bit, &wire)| (wire, ((3 * output + bit) % slots) as u8))
        });
        Outputs(placed.collect())
    }

    pub fn cost(&self) -> usize {
        2 * self.0.len()
    }

    pub fn digest(&self, replicas: &Replicas) -> Digest {
        let mut digest = Digest::default();
        self.0.iter().for_each(|&(wire, slot)| digest[slot as usize] ^= replicas.bit(wire));
        digest
    }
}

/// How often a value has changed.
#[derive(Clone, Default)]
pub struct Activity {
    /// The changes before the run failed in the design as it is, and all changes.
    pub early: Counter,
    pub all: Counter,
}

pub struct Movement {
    /// The wires of each value, with their bits in the cycle before.
    wires: Vec<Vec<(Lit, Bits)>>,
    pub activity: Vec<Activity>,
}

impl Movement {
    pub fn new(replicas: &Replicas, moving: &[NodeId]) -> Movement {
        let wires = |&node: &NodeId| replicas.wires(node).iter().map(|&wire| (wire, NONE)).collect();
        Movement {
            wires: moving.iter().map(wires).collect(),
            activity: vec![Activity::default(); moving.len()],
        }
    }

    pub fn cost(&self) -> usize {
        self.wires.iter().map(|wires| wires.len() + 10).sum()
    }

    /// Counts a cycle's changes in the replicas of `counted`. Those of `early` have not failed yet.
    pub fn note(&mut self, cycle: &Cycle, counted: Bits, early: Bits) {
        for (wires, activity) in self.wires.iter_mut().zip(&mut self.activity) {
            let mut changed = NONE;
            for (wire, before) in wires {
                let now = cycle.replicas.bit(*wire);
                changed |= now ^ std::mem::replace(before, now);
            }
            if changed & counted != NONE {
                activity.all.add(changed & counted);
                activity.early.add(changed & counted & early);
            }
        }
    }
}
