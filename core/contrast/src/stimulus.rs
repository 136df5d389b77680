//! The inputs of a run as rows of bits, and those of 128 runs side by side.

use std::hash::BuildHasher;
use std::ops::Range;

use cairn_model::Bv;
use cairn_replicas::Input;
use cairn_replicas::bits::{Bits, NONE, Numbers, REPLICAS, members, span};
use rustc_hash::FxBuildHasher;

#[derive(Clone, Hash)]
pub struct Stimulus {
    /// The words of 64 bits in a row. There is at least one.
    stride: usize,
    words: Vec<u64>,
}

impl Stimulus {
    pub fn new(layout: &[Input], inputs: &[Vec<Bv>]) -> Stimulus {
        let stride = layout.last().map_or(1, |it| it.places.end.div_ceil(64));
        let mut stimulus = Stimulus { stride, words: vec![0; stride * inputs.len()] };
        for (cycle, values) in inputs.iter().enumerate() {
            for Input { index, low, places } in layout {
                places
                    .clone()
                    .zip(values[*index].bits().skip(*low))
                    .for_each(|(at, bit)| stimulus.set(cycle, at, bit));
            }
        }
        stimulus
    }

    /// Tells runs apart far sooner than their words do, since most begin alike.
    pub fn digest(&self) -> u64 {
        FxBuildHasher.hash_one(self)
    }

    pub fn cycles(&self) -> usize {
        self.words.len() / self.stride
    }

    pub fn bit(&self, cycle: usize, place: usize) -> bool {
        self.words[cycle * self.stride + place / 64] >> (place % 64) & 1 == 1
    }

    pub fn set(&mut self, cycle: usize, place: usize, bit: bool) {
        let word = &mut self.words[cycle * self.stride + place / 64];
        *word = *word & !(1 << (place % 64)) | u64::from(bit) << (place % 64);
    }

    /// Sets an input in one cycle, from a source of its bits, 64 at a time.
    pub fn write(
        &mut self,
        cycle: usize,
        places: &Range<usize>,
        mut bits: impl FnMut(&Stimulus, usize) -> u64,
    ) {
        for index in places.start / 64..places.end.div_ceil(64) {
            let (low, high) = (places.start.saturating_sub(64 * index), (places.end - 64 * index).min(64));
            let (mask, new) = (u64::MAX >> (64 - (high - low)) << low, bits(self, index));
            let word = &mut self.words[cycle * self.stride + index];
            *word = *word & !mask | new & mask;
        }
    }

    pub fn word(&self, cycle: usize, index: usize) -> u64 {
        self.words[cycle * self.stride + index]
    }

    /// Puts a copy of some rows in place of others.
    pub fn splice(&mut self, old: Range<usize>, new: Range<usize>) {
        let rows = self.words[new.start * self.stride..new.end * self.stride].to_vec();
        self.words.splice(old.start * self.stride..old.end * self.stride, rows);
    }

    pub fn truncate(&mut self, cycles: usize) {
        self.words.truncate(cycles * self.stride);
    }

    /// Goes on to a length by repeating the last `period` rows.
    pub fn repeat_to(&mut self, cycles: usize, period: usize) {
        while self.cycles() < cycles {
            self.words.extend_from_within(self.words.len() - period.min(self.cycles()) * self.stride..);
        }
        self.truncate(cycles);
    }
}

/// The stimulus of up to 128 runs, one in each replica.
pub struct Panel {
    row_length: usize,
    rows: Vec<Bits>,
    /// The runs that have each cycle.
    pub alive: Vec<Bits>,
}

impl Panel {
    pub fn new(runs: &[&Stimulus], row_length: usize) -> Panel {
        let cycles = runs.iter().map(|run| run.cycles()).max().unwrap_or(0);
        let mut panel = Panel { row_length, rows: Vec::new(), alive: vec![span(0..runs.len()); cycles] };
        for (replica, run) in runs.iter().enumerate() {
            let others = !span(replica..replica + 1);
            panel.alive[run.cycles()..].iter_mut().for_each(|alive| *alive &= others);
        }
        for cycle in 0..cycles {
            for index in 0..row_length.div_ceil(64) {
                let mut words = Numbers::ZERO;
                members(panel.alive[cycle]).for_each(|run| words.set(run, runs[run].word(cycle, index)));
                panel.rows.extend(words.scatter().into_iter().take(row_length - 64 * index));
            }
        }
        panel
    }

    pub fn row(&self, cycle: usize) -> &[Bits] {
        &self.rows[cycle * self.row_length..][..self.row_length]
    }
}

/// Takes down the rows that each replica was given in the end.
pub struct Recorder(pub Vec<Stimulus>);

impl Recorder {
    pub fn new(like: &Stimulus) -> Recorder {
        Recorder(vec![Stimulus { stride: like.stride, words: Vec::new() }; REPLICAS])
    }

    pub fn record(&mut self, row: &[Bits], replicas: Bits) {
        for chunk in if row.is_empty() { &[NONE] } else { row }.chunks(64) {
            let words = Numbers::gather(chunk.iter().copied());
            members(replicas).for_each(|replica| self.0[replica].words.push(words.get(replica)));
        }
    }
}
