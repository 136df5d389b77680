//! Memories stay memories: each replica keeps the words that it has touched, over contents that it shares.

use std::collections::BTreeMap;

use cairn_model::blast::{Lit, Unrolling, Word};
use cairn_model::{Array, Bv, NodeId, Op};
use rustc_hash::FxHashMap;

use crate::bits::{Bits, Numbers, REPLICAS, members};
use crate::dense::Dense;

/// Roughly the gates that one access of all replicas is worth.
pub const ACCESS_COST: usize = 20 * REPLICAS;

pub struct Memory {
    /// Each replica's contents when it was loaded.
    loaded: Vec<Option<Array>>,
    /// The words that have been touched, by replica, column of 64 bits, and index.
    touched: FxHashMap<(u16, u16, u64), u64>,
    /// All the words, in place of the two fields above.
    pub dense: Option<Dense>,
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
        Memory { loaded: vec![None; REPLICAS], touched: FxHashMap::default(), dense: None }
    }

    /// Gives some replicas these contents. The others go back to those that they were given.
    pub fn load(&mut self, replicas: Bits, contents: &Array) {
        members(replicas).for_each(|replica| self.loaded[replica] = Some(contents.clone()));
        self.touched.clear();
        self.dense = None;
    }

    pub fn read(&mut self, column: usize, index: impl Fn(usize) -> u64, index_width: u32) -> Numbers {
        let mut words = Numbers::ZERO;
        for (replica, loaded) in self.loaded.iter().enumerate().take(REPLICAS) {
            let at = index(replica);
            let read = |array: &Array| array.read(&Bv::new(index_width, at)).window(64 * column as u32);
            let word = self.touched.entry((replica as u16, column as u16, at));
            words.set(replica, *word.or_insert_with(|| loaded.as_ref().map_or(0, read)));
        }
        words
    }

    /// `written` gives a replica's index and word.
    pub fn write(&mut self, replicas: Bits, column: usize, written: impl Fn(usize) -> (u64, u64)) {
        for replica in members(replicas) {
            let (index, word) = written(replica);
            self.touched.insert((replica as u16, column as u16, index), word);
        }
    }
}
