//! A small memory that is held whole for each replica. That takes time to fill, and makes each access quick.

use cairn_model::blast::Lit;
use cairn_model::{Array, Bv};

use crate::bits::{self, Bits, NONE, REPLICAS};
use crate::replicas::put;

/// The most parts of 16 bits that such a memory has.
const MOST_PARTS: u64 = 1 << 15;

/// The parts by their place in a word and then by index. The replicas are in the order that [`numbers`] gives.
pub struct Dense {
    parts: Vec<[u16; REPLICAS]>,
    index_width: u32,
}

/// Turns 16 bits of all replicas into 16 rows of eight numbers, or those back.
fn transpose(mut rows: [Bits; 16]) -> [Bits; 16] {
    bits::transpose(&mut rows);
    rows
}

fn rows(wires: &[Lit], values: &[Bits]) -> [Bits; 16] {
    std::array::from_fn(|bit| wires.get(bit).map_or(NONE, |wire| values[wire.code()]))
}

fn numbers(rows: [Bits; 16]) -> [u16; REPLICAS] {
    let mut numbers = [0; REPLICAS];
    for (eight, row) in numbers.as_chunks_mut::<8>().0.iter_mut().zip(transpose(rows)) {
        let halves = row.to_array();
        *eight = std::array::from_fn(|at| (halves[at / 4] >> (16 * (at % 4))) as u16);
    }
    numbers
}

impl Dense {
    /// The same contents in each replica, or `None` if the memory is not small.
    pub fn new(contents: &Array, index_width: u32) -> Option<Dense> {
        let columns = contents.fill().width().div_ceil(16);
        if index_width > MOST_PARTS.ilog2() || u64::from(columns) << index_width > MOST_PARTS {
            return None;
        }
        let part = |low, at| [contents.read(&Bv::new(index_width, at)).window(low) as u16; REPLICAS];
        let column = |column| (0..1 << index_width).map(move |at| part(16 * column, at));
        Some(Dense { parts: (0..columns).flat_map(column).collect(), index_width })
    }

    /// Roughly the gates that one access is worth.
    pub fn cost(&self) -> usize {
        REPLICAS * (1 + (self.parts.len() >> self.index_width))
    }

    pub fn read(&self, index: &[Lit], word: &[Lit], values: &mut [Bits]) {
        let index = numbers(rows(index, values));
        for (column, wires) in self.parts.chunks(1 << self.index_width).zip(word.chunks(16)) {
            let part = |replica: usize| u64::from(column[usize::from(index[replica])][replica]);
            let four =
                |first| part(first) | part(first + 1) << 16 | part(first + 2) << 32 | part(first + 3) << 48;
            let bits =
                transpose(std::array::from_fn(|row| Bits::from_array([four(8 * row), four(8 * row + 4)])));
            wires.iter().zip(bits).for_each(|(&wire, bits)| put(values, wire, bits));
        }
    }

    pub fn write(&mut self, replicas: Bits, index: &[Lit], word: &[Lit], values: &[Bits]) {
        // The index leaves its top bit free, to mark the replicas that write nothing.
        let mut index = rows(index, values);
        index[15] = !replicas;
        let index = numbers(index);
        for (column, wires) in self.parts.chunks_mut(1 << self.index_width).zip(word.chunks(16)) {
            for (replica, (&at, part)) in index.iter().zip(numbers(rows(wires, values))).enumerate() {
                if let Some(parts) = column.get_mut(usize::from(at)) {
                    parts[replica] = part;
                }
            }
        }
    }
}
