//! Memories stay memories: each replica keeps the words that it has touched, over contents that it shares.

use std::collections::BTreeMap;

use cairn_model::blast::{Lit, Unrolling, Word};
use cairn_model::{Array, Bv, NodeId, Op};
use rustc_hash::FxHashMap;

use crate::bits::{Bits, Numbers, REPLICAS, has, members};
use crate::dense::Dense;

/// Roughly the gates that one access of all replicas is worth.
pub const ACCESS_COST: usize = 20 * REPLICAS;
const PAGE: u64 = 16;

pub struct Memory {
    /// Each replica's contents when it was loaded, with the first replica that got the same.
    loaded: Vec<Option<(usize, Array)>>,
    /// The words of those contents that have been read, by that first replica, and the words that have been written.
    read: Words,
    written: Words,
    /// All the words, in place of the fields above.
    pub dense: Option<Dense>,
}

/// Words by replica, column of 64 bits and index. Neighbours share a page, so that a long queue stays small.
#[derive(Default)]
struct Words {
    places: FxHashMap<(u16, u16, u64), u32>,
    /// Which words each page has, and those words.
    pages: Vec<(u16, [u64; PAGE as usize])>,
}

impl Words {
    fn get(&self, replica: usize, column: usize, index: u64) -> Option<u64> {
        let (has, words) =
            &self.pages[*self.places.get(&(replica as u16, column as u16, index / PAGE))? as usize];
        (has >> (index % PAGE) & 1 == 1).then(|| words[(index % PAGE) as usize])
    }

    fn set(&mut self, replica: usize, column: usize, index: u64, word: u64) {
        let place = *self.places.entry((replica as u16, column as u16, index / PAGE)).or_insert_with(|| {
            self.pages.push(Default::default());
            self.pages.len() as u32 - 1
        });
        let (has, words) = &mut self.pages[place as usize];
        (*has, words[(index % PAGE) as usize]) = (*has | 1 << (index % PAGE), word);
    }
}

pub struct Write {
    pub enable: Lit,
    pub index: Word,
    pub word: Word,
}

/// An array node, as writes on top of stored memories.
pub struct Layers {
    /// The stored memories by their indices in the model's states, each with the condition that selects it.
    pub stored: Vec<(usize, Lit)>,
    /// The writes, the earliest first.
    pub writes: Vec<Write>,
}

impl Layers {
    pub fn of(unrolling: &mut Unrolling, array: NodeId) -> Layers {
        let mut layers = Layers { stored: Vec::new(), writes: Vec::new() };
        let mut chosen = BTreeMap::from([(array, Lit::TRUE)]);
        while let Some((node, enable)) = chosen.pop_last() {
            let below = match *unrolling.model().op(node) {
                Op::Ite(c, t, e) => {
                    let c = unrolling.bit(0, c);
                    vec![(t, c), (e, !c)]
                }
                Op::Write(before, index, word) => {
                    let (index, word) = (unrolling.word(0, index), unrolling.word(0, word));
                    layers.writes.push(Write { enable, index, word });
                    vec![(before, Lit::TRUE)]
                }
                _ => {
                    layers.stored.extend(unrolling.model().as_state(node).map(|state| (state, enable)));
                    continue;
                }
            };
            for (node, condition) in below {
                let here = unrolling.circuit.and(enable, condition);
                let any = chosen.entry(node).or_insert(Lit::FALSE);
                *any = unrolling.circuit.or(*any, here);
            }
        }
        layers.writes.reverse();
        layers
    }
}

impl Memory {
    pub fn new() -> Memory {
        Memory {
            loaded: vec![None; REPLICAS],
            read: Words::default(),
            written: Words::default(),
            dense: None,
        }
    }

    /// Gives some replicas these contents. The others go back to those that they were given.
    pub fn load(&mut self, replicas: Bits, contents: &Array) {
        // A replica that keeps its contents no longer shares them with one that gets others.
        let first = members(replicas).next().unwrap_or(0);
        for (replica, loaded) in self.loaded.iter_mut().enumerate() {
            match loaded {
                _ if has(replicas, replica) => *loaded = Some((first, contents.clone())),
                Some((shared, _)) if has(replicas, *shared) => *shared = replica,
                _ => {}
            }
        }
        (self.read, self.written, self.dense) = Default::default();
    }

    /// About how much memory the words that were touched take.
    pub fn bytes(&self) -> usize {
        (self.read.pages.len() + self.written.pages.len()) * (8 * PAGE as usize + 40)
    }

    pub fn read(&mut self, column: usize, index: impl Fn(usize) -> u64, index_width: u32) -> Numbers {
        let mut words = Numbers::ZERO;
        for (replica, loaded) in self.loaded.iter().enumerate().take(REPLICAS) {
            let at = index(replica);
            let Some((first, contents)) = loaded else { continue };
            let word = self.written.get(replica, column, at).or_else(|| self.read.get(*first, column, at));
            let word = word.unwrap_or_else(|| {
                let word = contents.read(&Bv::new(index_width, at)).window(64 * column as u32);
                self.read.set(*first, column, at, word);
                word
            });
            words.set(replica, word);
        }
        words
    }

    /// `written` gives a replica's index and word.
    pub fn write(&mut self, replicas: Bits, column: usize, written: impl Fn(usize) -> (u64, u64)) {
        for replica in members(replicas) {
            let (index, word) = written(replica);
            self.written.set(replica, column, index, word);
        }
    }
}
