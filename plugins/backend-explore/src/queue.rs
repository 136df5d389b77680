//! The novel states of one variable.

use fastrand::Rng;

use crate::archive::{Archive, EntryId};
use crate::novelty::{Cause, Novelty};

/// What a landmark or a new edge is worth, where another novel state is worth 1.
pub const EDGE: usize = 8;

#[derive(Default)]
pub struct Queue {
    pub states: Vec<(EntryId, Option<Cause>)>,
    /// The variable's least and greatest value under each value of each flag, each with the index of the first state
    /// that had it. Bugs keep to such edges.
    edges: Vec<Option<[(u64, usize); 2]>>,
    pub worth: usize,
    /// The queue's turns since its variable last gained a value.
    pub stuck: u32,
}

impl Queue {
    /// Adds the state that was last judged.
    pub fn add(&mut self, entry: EntryId, cause: Option<Cause>, novelty: &Novelty) {
        let place = self.states.len();
        self.states.push((entry, cause));
        let Some((value, flags)) = cause.map(|cause| novelty.last_judged(cause)) else {
            return self.worth += EDGE;
        };
        let mut worth = 1;
        self.edges.resize(2 * flags.len(), None);
        for (flag, is) in flags.enumerate() {
            let [least, greatest] = self.edges[2 * flag + usize::from(is)].get_or_insert([(value, place); 2]);
            if value < least.0 {
                (*least, worth) = ((value, place), EDGE);
            } else if value > greatest.0 {
                (*greatest, worth) = ((value, place), EDGE);
            }
        }
        self.worth += worth;
    }

    /// A recent and seldom-picked state or, if `edges`, perhaps one at an edge of a flag near the goal.
    pub fn pick(&self, edges: bool, rng: &mut Rng, archive: &mut Archive) -> (EntryId, Option<Cause>) {
        let within = |rng: &mut Rng, length: usize, least: usize| {
            let window = least << rng.u32(..=(length / least).max(1).ilog2() + 1);
            rng.usize(..window.min(length))
        };
        let edge = (edges && !self.edges.is_empty() && rng.bool())
            .then(|| self.edges[within(rng, self.edges.len(), 16)]);
        let picked = match edge.flatten() {
            Some(ends) => self.states[ends[usize::from(rng.u8(..3) > 0)].1],
            None => {
                let [a, b] =
                    [(); 2].map(|()| self.states[self.states.len() - 1 - within(rng, self.states.len(), 2)]);
                if *archive.picks(b.0) < *archive.picks(a.0) { b } else { a }
            }
        };
        *archive.picks(picked.0) += 1;
        picked
    }
}
