//! Traces that take a bit for each bit, and next to nothing for a cycle that repeats the one before it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use num_bigint::BigUint;

use crate::{Bv, Trace, Value};

/// A trace with more cycles than this is *long*: nothing holds a value for each of its cycles.
pub const LONG: usize = 1 << 20;

/// A [`Trace`] in the form in which the kernel and the ledger keep it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackedTrace {
    pub initial: BTreeMap<usize, Value>,
    pub inputs: Rows,
}

/// A row of input values for each cycle. A *stretch* is all the cycles in a row that have the same inputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    widths: Vec<u32>,
    /// The bits of each stretch, which begin in a word of their own.
    words: Vec<u64>,
    /// The cycle after each stretch.
    ends: Vec<u32>,
}

impl Rows {
    /// The number of cycles.
    pub fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn is_long(&self) -> bool {
        self.len() > LONG
    }

    /// The width of each value in a row, if there is a row.
    pub fn widths(&self) -> &[u32] {
        &self.widths
    }

    /// Adds `cycles` with these inputs. It panics if their widths are not those of the rows before.
    pub fn push(&mut self, row: &[Bv], cycles: usize) {
        if cycles == 0 {
            return;
        } else if self.is_empty() {
            self.widths = row.iter().map(Bv::width).collect();
        }
        assert!(row.iter().map(Bv::width).eq(self.widths.iter().copied()), "rows have one shape");
        let (mut words, mut at) = (vec![0; self.stride() + 1], 0);
        for value in row {
            for low in (0..value.width()).step_by(64) {
                let (place, bits) = (at + low as usize, u128::from(value.window(low)));
                let bits = bits << (place % 64);
                words[place / 64] |= bits as u64;
                words[place / 64 + 1] |= (bits >> 64) as u64;
            }
            at += value.width() as usize;
        }
        self.push_words(&words[..words.len() - 1], cycles);
    }

    /// Adds these cycles of `other`, whose rows have the same shape.
    pub fn append(&mut self, other: &Rows, cycles: Range<usize>) {
        if cycles.is_empty() {
            return;
        } else if self.is_empty() {
            self.widths = other.widths.clone();
        }
        assert_eq!(self.widths, other.widths, "rows have one shape");
        let (mut from, mut stretch) = (cycles.start, other.stretch_of(cycles.start));
        while from < cycles.end {
            let to = cycles.end.min(other.ends[stretch] as usize);
            self.push_words(other.words_of(stretch), to - from);
            (from, stretch) = (to, stretch + 1);
        }
    }

    pub fn slice(&self, cycles: Range<usize>) -> Rows {
        let mut slice = Rows::default();
        slice.append(self, cycles);
        slice
    }

    pub fn truncate(&mut self, cycles: usize) {
        if cycles < self.len() {
            *self = self.slice(0..cycles);
        }
    }

    pub fn row(&self, cycle: usize) -> Vec<Bv> {
        self.unpack(self.stretch_of(cycle))
    }

    /// Each stretch's inputs and number of cycles.
    pub fn stretches(&self) -> impl Iterator<Item = (Vec<Bv>, usize)> + '_ {
        let start = |stretch: usize| stretch.checked_sub(1).map_or(0, |before| self.ends[before]);
        (0..self.ends.len()).map(move |at| (self.unpack(at), (self.ends[at] - start(at)) as usize))
    }

    /// Each cycle's inputs.
    pub fn iter(&self) -> impl Iterator<Item = Rc<[Bv]>> + '_ {
        self.stretches().flat_map(|(row, cycles)| std::iter::repeat_n(row.into(), cycles))
    }

    /// These rows, with the inputs of each stretch changed.
    pub fn map(&self, mut change: impl FnMut(Vec<Bv>) -> Vec<Bv>) -> Rows {
        self.stretches().map(|(row, cycles)| (change(row), cycles)).collect()
    }

    fn stride(&self) -> usize {
        self.widths.iter().map(|&width| width as usize).sum::<usize>().div_ceil(64)
    }

    fn stretch_of(&self, cycle: usize) -> usize {
        assert!(cycle < self.len(), "cycle {cycle} of {}", self.len());
        self.ends.partition_point(|&end| end as usize <= cycle)
    }

    fn words_of(&self, stretch: usize) -> &[u64] {
        let stride = self.words.len() / self.ends.len();
        &self.words[stretch * stride..][..stride]
    }

    fn push_words(&mut self, words: &[u64], cycles: usize) {
        let end = u32::try_from(self.len() + cycles).expect("every reader has a lower limit");
        match self.ends.last_mut() {
            Some(last) if self.words.ends_with(words) => *last = end,
            _ => {
                self.words.extend(words);
                self.ends.push(end);
            }
        }
    }

    fn unpack(&self, stretch: usize) -> Vec<Bv> {
        let (words, mut next) = (self.words_of(stretch), 0);
        let window = |low: usize| {
            let word = |place: usize| u128::from(words.get(place).copied().unwrap_or(0));
            ((word(low / 64 + 1) << 64 | word(low / 64)) >> (low % 64)) as u64
        };
        let value = |&width: &u32| {
            let low = next;
            next += width as usize;
            if width <= 64 {
                return Bv::new(width, window(low));
            }
            Bv::from_big(width, BigUint::new((low..next).step_by(32).map(|at| window(at) as u32).collect()))
        };
        self.widths.iter().map(value).collect()
    }
}

impl<Row: AsRef<[Bv]>> FromIterator<(Row, usize)> for Rows {
    fn from_iter<I: IntoIterator<Item = (Row, usize)>>(stretches: I) -> Rows {
        let mut rows = Rows::default();
        stretches.into_iter().for_each(|(row, cycles)| rows.push(row.as_ref(), cycles));
        rows
    }
}

impl PackedTrace {
    /// The trace with a row for each cycle. `None` if it is long.
    pub fn unpacked(&self) -> Option<Trace> {
        (!self.inputs.is_long()).then(|| Trace {
            initial: self.initial.clone(),
            inputs: self.inputs.iter().map(|row| row.to_vec()).collect(),
        })
    }
}

impl From<&Trace> for PackedTrace {
    fn from(trace: &Trace) -> PackedTrace {
        let inputs = trace.inputs.iter().map(|row| (row, 1)).collect();
        PackedTrace { initial: trace.initial.clone(), inputs }
    }
}

impl From<Trace> for PackedTrace {
    fn from(trace: Trace) -> PackedTrace {
        PackedTrace::from(&trace)
    }
}
