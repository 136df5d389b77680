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

impl Layout {
    /// Adds one replica's row to rows of the run, each of which is `width` limbs long.
    pub fn push_row(&self, rows: &mut Vec<u64>, width: usize, row: &[Bits], replica: usize) {
        let start = rows.len();
        rows.resize(start + width, 0);
        for (&bits, place) in row.iter().zip(&self.places) {
            rows[start + place / 64] |= u64::from(has(bits, replica)) << (place % 64);
        }
    }
}

impl Tracks {
    /// Has the run replay a replica. If it does not end in a state worth keeping, the replica is given up.
    pub fn report(&mut self, replica: usize, layout: &Layout, run: &mut Run) {
        self.go_back(replica, layout, run);
        let mut rows = Vec::new();
        for (_, row) in self.cycles[self.kept[replica].1..].iter().filter(|(took, _)| has(*took, replica)) {
            layout.push_row(&mut rows, run.sim.row_length(), row, replica);
        }
        if run.follow(&rows) && run.is_kept() {
            self.kept[replica] = (run.at(), self.cycles.len());
        } else {
            self.alive &= !span(replica..replica + 1);
        }
    }

    /// Takes the run to the last state that it kept of a replica, or to the replica's own initial state.
    pub fn go_back(&mut self, replica: usize, layout: &Layout, run: &mut Run) {
        let (entry, _) = self.kept[replica];
        if !has(self.strangers, replica) {
            return run.go_to(entry);
        }
        let mut initial: BTreeMap<usize, Value> = run.archive.initial(entry).clone();
        for (&(state, _), bits) in layout.open.iter().zip(&self.initial) {
            initial.insert(state, Value::Bv(Bv::from_bits(bits.iter().map(|&bits| has(bits, replica)))));
        }
        self.strangers &= !span(replica..replica + 1);
        run.begin(initial);
    }
}
