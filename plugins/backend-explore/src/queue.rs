//! The novel states of one variable. Each queue gets its share of the effort, so that a wide counter
//! cannot drown the rest.

use fastrand::Rng;

use crate::archive::{Archive, EntryId};
use crate::novelty::Cause;
use crate::stimulus::Policy;

#[derive(Default)]
pub struct Queue {
    pub states: Vec<(EntryId, Option<Cause>)>,
    /// Its effort so far, weighted. The queue with the least goes next.
    pub spent: u64,
    /// The part of its effort that went to simulation, and the part that went to the solver.
    pub simulated: u64,
    pub solved: u64,
    /// Its turns since it last gained a state, and since its variable last gained a value.
    pub barren: u32,
    pub stuck: u32,
    /// What was still finding novelty when its turn ended.
    pub ongoing: Option<Ongoing>,
}

pub enum Ongoing {
    Episode(EntryId, Policy),
    Streak(EntryId, Cause),
}

impl Queue {
    /// A recent and seldom-picked state.
    pub fn pick(&self, rng: &mut Rng, archive: &mut Archive) -> (EntryId, Option<Cause>) {
        let states = &self.states;
        let mut recent = || {
            let window = (2usize << rng.u32(..=states.len().ilog2())).min(states.len());
            states[states.len() - 1 - rng.usize(..window)]
        };
        let picked = [recent(), recent()].into_iter().min_by_key(|&(entry, _)| *archive.picks(entry));
        let picked = picked.expect("there are two");
        *archive.picks(picked.0) += 1;
        picked
    }
}
