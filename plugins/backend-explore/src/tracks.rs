//! What a group of replicas has done on a trip, so that the run can replay any one of them.

use std::collections::BTreeMap;

use cairn_replicas::bits::{Bits, has, span};
use cairn_sdk::model::{Bv, NodeId, Value};

use crate::archive::EntryId;
use crate::run::Run;

/// How the replicas' rows and registers lie in those of the run.
pub struct Layout {
    /// The position in a row of the run of each bit in a row of the replicas.
    pub places: Vec<usize>,
    /// The registers with no initial value, by their indices in the model's states.
    pub open: Vec<(usize, NodeId)>,
}

pub struct Tracks {
    /// The replicas that took each cycle, and their row.
    pub cycles: Vec<(Bits, Vec<Bits>)>,
    /// The last state that the run kept of each replica, and after how many of the cycles.
    pub kept: Vec<(EntryId, usize)>,
    /// The replicas with an initial state of their own that the run has not seen, and the bits of each open register.
    pub strangers: Bits,
    pub initial: Vec<Vec<Bits>>,
    pub alive: Bits,
}

impl Tracks {
    /// Has the run replay a replica. If it does not end in a state worth keeping, the replica is given up.
    pub fn report(&mut self, replica: usize, layout: &Layout, run: &mut Run) {
        let ((entry, first), this, width) =
            (self.kept[replica], span(replica..replica + 1), run.sim.row_length());
        if has(self.strangers, replica) {
            let mut initial: BTreeMap<usize, Value> = run.archive.initial(entry).clone();
            for (&(state, _), bits) in layout.open.iter().zip(&self.initial) {
                initial.insert(state, Value::Bv(Bv::from_bits(bits.iter().map(|&bits| has(bits, replica)))));
            }
            self.strangers &= !this;
            run.begin(initial);
        } else {
            run.go_to(entry);
        }
        let mut rows = Vec::new();
        for (_, row) in self.cycles[first..].iter().filter(|(took, _)| has(*took, replica)) {
            let start = rows.len();
            rows.resize(start + width, 0);
            for (&bits, place) in row.iter().zip(&layout.places) {
                rows[start + place / 64] |= u64::from(has(bits, replica)) << (place % 64);
            }
        }
        if run.follow(&rows) && run.is_kept() {
            self.kept[replica] = (run.at(), self.cycles.len());
        } else {
            self.alive &= !this;
        }
    }
}
