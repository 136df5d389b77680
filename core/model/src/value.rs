//! The values that a node takes.

use rpds::RedBlackTreeMapSync;

use crate::{Bv, Sort};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bv(Bv),
    Array(Array),
}

impl Value {
    pub fn zero(sort: Sort) -> Value {
        Value::filled(sort, Bv::zero(sort.word_width()))
    }

    /// A value of this sort: `word` itself, or an array that holds it everywhere.
    pub fn filled(sort: Sort, word: Bv) -> Value {
        match sort {
            Sort::Bv(_) => Value::Bv(word),
            Sort::Array { index, .. } => Value::Array(Array::filled(index, word)),
        }
    }

    pub fn sort(&self) -> Sort {
        match self {
            Value::Bv(bv) => Sort::Bv(bv.width()),
            Value::Array(array) => Sort::Array { index: array.index_width, word: array.fill.width() },
        }
    }

    #[inline]
    pub fn bv(&self) -> &Bv {
        match self {
            Value::Bv(bv) => bv,
            Value::Array(_) => panic!("an array where the sort says bit-vector"),
        }
    }

    pub fn array(&self) -> &Array {
        match self {
            Value::Array(array) => array,
            Value::Bv(_) => panic!("a bit-vector where the sort says array"),
        }
    }
}

/// A memory's contents. It is persistent: a copy costs nothing and a write costs a logarithm.
#[derive(Clone, Debug)]
pub struct Array {
    index_width: u32,
    fill: Bv,
    /// The words that differ from `fill`.
    words: RedBlackTreeMapSync<Bv, Bv>,
}

impl Array {
    pub fn filled(index_width: u32, fill: Bv) -> Array {
        Array { index_width, fill, words: RedBlackTreeMapSync::new_sync() }
    }

    /// The value of every word that [`Array::words`] does not list.
    pub fn fill(&self) -> &Bv {
        &self.fill
    }

    /// Indices and words, in order of index.
    pub fn words(&self) -> impl Iterator<Item = (&Bv, &Bv)> {
        self.words.iter()
    }

    pub fn read(&self, index: &Bv) -> &Bv {
        self.words.get(index).unwrap_or(&self.fill)
    }

    pub fn write(&mut self, index: Bv, word: Bv) {
        if *self.read(&index) == word {
            return;
        }
        if word == self.fill {
            self.words.remove_mut(&index);
        } else {
            self.words.insert_mut(index, word);
        }
    }
}

/// Arrays are equal when all their words are, however they are stored.
impl PartialEq for Array {
    fn eq(&self, other: &Array) -> bool {
        if self.fill == other.fill {
            return self.words == other.words;
        }
        let only_other = other.words.keys().filter(|index| !self.words.contains_key(*index));
        let listed: Vec<&Bv> = self.words.keys().chain(only_other).collect();
        1u64.checked_shl(self.index_width) == Some(listed.len() as u64)
            && listed.into_iter().all(|index| self.read(index) == other.read(index))
    }
}
