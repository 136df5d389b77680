//! The states worth returning to, as a tree of the inputs that led to them.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_sdk::model::{Trace, Value};
use cairn_search::sim::{Sim, Snapshot};

/// The largest archive, which is well under a plugin's memory limit.
const MOST_BYTES: usize = 300 << 20;
/// The bytes that one register of an initial state is counted as.
const INITIAL_BYTES: usize = 100;

#[derive(Clone, Copy)]
pub struct EntryId(u32);

struct Entry {
    origin: Origin,
    cycles: u32,
    picks: u32,
    state: Snapshot,
}

enum Origin {
    Initial(BTreeMap<usize, Value>),
    /// An entry, and the part of `rows` that follows it.
    After(EntryId, Range<usize>),
}

pub struct Archive {
    entries: Vec<Entry>,
    rows: Vec<u64>,
    novel: usize,
    reach: u32,
    row_length: usize,
    entry_bytes: usize,
    initial_bytes: usize,
}

impl Archive {
    pub fn new(sim: &Sim) -> Archive {
        let (row_length, entry_bytes) = (sim.row_length(), size_of::<Entry>() + sim.snapshot_bytes());
        Archive {
            entries: Vec::new(),
            rows: Vec::new(),
            novel: 0,
            reach: 0,
            row_length,
            entry_bytes,
            initial_bytes: 0,
        }
    }

    /// The number of novel states in the archive.
    pub fn len(&self) -> usize {
        self.novel
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() * self.entry_bytes + self.rows.len() * 8 + self.initial_bytes > MOST_BYTES
    }

    /// The most cycles to any state in the archive.
    pub fn reach(&self) -> u32 {
        self.reach
    }

    pub fn state(&self, entry: EntryId) -> &Snapshot {
        &self.entry(entry).state
    }

    pub fn cycles(&self, entry: EntryId) -> usize {
        self.entry(entry).cycles as usize
    }

    pub fn add_root(&mut self, initial: BTreeMap<usize, Value>, state: Snapshot) -> EntryId {
        self.initial_bytes += INITIAL_BYTES * initial.len();
        self.entries.push(Entry { origin: Origin::Initial(initial), cycles: 0, picks: 0, state });
        EntryId(self.entries.len() as u32 - 1)
    }

    pub fn add(&mut self, after: EntryId, rows: &[u64], state: Snapshot) -> EntryId {
        let origin = Origin::After(after, self.rows.len()..self.rows.len() + rows.len());
        let cycles = self.entry(after).cycles + (rows.len() / self.row_length) as u32;
        let id = EntryId(self.entries.len() as u32);
        self.rows.extend(rows);
        self.entries.push(Entry { origin, cycles, picks: 0, state });
        (self.novel, self.reach) = (self.novel + 1, self.reach.max(cycles));
        id
    }

    /// How often the search has returned to an entry.
    pub fn picks(&mut self, entry: EntryId) -> &mut u32 {
        &mut self.entries[entry.0 as usize].picks
    }

    /// Up to `cycles` rows that lead to an entry.
    pub fn last_rows(&self, entry: EntryId, cycles: usize) -> Vec<u64> {
        self.way(entry, cycles * self.row_length).1
    }

    /// The latest entry that is at least `cycles` before this one, or else its root, and the rows from there.
    pub fn ancestor(&self, entry: EntryId, cycles: usize) -> (EntryId, Vec<u64>) {
        let (ancestor, _) = self.way(entry, cycles * self.row_length);
        (ancestor, self.last_rows(entry, self.cycles(entry) - self.cycles(ancestor)))
    }

    /// The initial state of the run to an entry.
    pub fn initial(&self, mut entry: EntryId) -> &BTreeMap<usize, Value> {
        loop {
            match &self.entry(entry).origin {
                Origin::Initial(initial) => return initial,
                Origin::After(before, _) => entry = *before,
            }
        }
    }

    /// The run to an entry, and `more` rows.
    pub fn trace(&self, sim: &Sim, entry: EntryId, more: &[u64]) -> Trace {
        let (root, mut rows) = self.way(entry, usize::MAX);
        rows.extend(more);
        sim.trace(self.initial(root), &rows)
    }

    /// The last `words` of the rows to an entry, and the entry where the walk back ended.
    fn way(&self, mut entry: EntryId, mut words: usize) -> (EntryId, Vec<u64>) {
        let mut parts = Vec::new();
        while let (Origin::After(before, part), 1..) = (&self.entry(entry).origin, words) {
            let taken = part.len().min(words);
            parts.push(&self.rows[part.end - taken..part.end]);
            (entry, words) = (*before, words - taken);
        }
        parts.reverse();
        (entry, parts.concat())
    }

    fn entry(&self, entry: EntryId) -> &Entry {
        &self.entries[entry.0 as usize]
    }
}
