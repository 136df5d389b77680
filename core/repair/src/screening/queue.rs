//! The candidates that are left, and batches of them that make no combinational loop together.

use std::collections::BTreeSet;

use crate::templates::{Candidate, Change, Reads, Switch, Wrap};

/// The bytes that the first schema may add to the sources, and the most of any later one.
const BATCH_BYTES: (usize, usize) = (40_000, 200_000);
/// What a switch adds to the text of its candidate.
const SWITCH_BYTES: usize = 20;
/// What a candidate costs more that cannot be switched after all, most often since it makes a loop.
const UNSWITCHED: f64 = 3.0;

pub struct Queue {
    /// The candidates with switches and those without. The likeliest come last.
    fast: Vec<Candidate>,
    slow: Vec<Candidate>,
    /// What each name reads within the cycle.
    reads: Vec<BTreeSet<usize>>,
    batch_bytes: usize,
}

pub fn unswitched(mut candidate: Candidate) -> Candidate {
    candidate.changes[0].switch = None;
    Candidate { prior: candidate.prior + UNSWITCHED, ..candidate }
}

impl Queue {
    pub fn new(candidates: Vec<Candidate>, reads: Vec<BTreeSet<usize>>) -> Queue {
        let mut queue = Queue { fast: Vec::new(), slow: Vec::new(), reads, batch_bytes: BATCH_BYTES.0 };
        queue.add(candidates.into_iter().rev());
        queue
    }

    pub fn add(&mut self, candidates: impl IntoIterator<Item = Candidate>) {
        for candidate in candidates.into_iter().filter(|it| it.is_switched() || it.hole.is_none()) {
            if candidate.is_switched() { &mut self.fast } else { &mut self.slow }.push(candidate);
        }
        [&mut self.fast, &mut self.slow]
            .into_iter()
            .for_each(|it| it.sort_by(|a, b| b.prior.total_cmp(&a.prior)));
    }

    /// The priors of the next candidate with switches, and of the next without.
    pub fn next_priors(&self) -> [f64; 2] {
        [&self.fast, &self.slow].map(|it| it.last().map_or(f64::INFINITY, |it| it.prior))
    }

    pub fn slow(&mut self) -> Option<Candidate> {
        self.slow.pop()
    }

    /// The likeliest candidates with switches. One that would close a loop with the others waits for the next batch.
    pub fn batch(&mut self) -> Vec<Candidate> {
        let (mut batch, mut waiting, mut reads, mut bytes) = (Vec::new(), Vec::new(), self.reads.clone(), 0);
        let mut added = vec![BTreeSet::new(); reads.len()];
        while bytes < self.batch_bytes
            && let Some(candidate) = self.fast.pop()
        {
            if candidate.changes.iter().any(|it| reaches(&self.reads, it.reads.settled.clone(), &it.targets))
            {
                waiting.push(unswitched(candidate));
            } else if !candidate.changes.iter().all(|it| link(&mut reads, &mut added, it)) {
                waiting.push(candidate);
            } else {
                bytes += candidate.changes.iter().flat_map(|it| &it.switch).map(size).sum::<usize>();
                batch.push(candidate);
            }
        }
        self.add(waiting);
        self.batch_bytes = BATCH_BYTES.1.min(2 * self.batch_bytes);
        batch
    }
}

/// The bytes that a switch adds to a schema. The text of a term serves several candidates.
fn size(switch: &Switch) -> usize {
    match switch.host.wrap {
        Wrap::Term | Wrap::Guard => switch.text.len() / 3 + 1,
        _ => switch.text.len() + SWITCH_BYTES,
    }
}

/// Notes what a change reads, unless that makes a loop. `added` has what the names read by changes alone.
fn link(reads: &mut [BTreeSet<usize>], added: &mut [BTreeSet<usize>], change: &Change) -> bool {
    let Reads { settled, earlier } = &change.reads;
    let needed = settled.iter().chain(earlier.iter().flat_map(|&it| &added[it]));
    let is_free = !reaches(reads, needed.copied().collect(), &change.targets);
    for &target in change.targets.iter().filter(|_| is_free) {
        reads[target].extend(settled.iter().chain(earlier));
        added[target].extend(settled.iter().chain(earlier).filter(|&&it| it != target));
    }
    is_free
}

/// Whether any of some names is one of the targets, or is computed from one within the cycle.
fn reaches(reads: &[BTreeSet<usize>], mut open: Vec<usize>, targets: &[usize]) -> bool {
    let mut seen = BTreeSet::new();
    while let Some(name) = open.pop() {
        if targets.contains(&name) {
            return true;
        }
        open.extend(reads[name].iter().filter(|&&it| seen.insert(it)));
    }
    false
}
