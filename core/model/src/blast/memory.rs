//! Arrays stay histories of writes, and only the words that are read become gates.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assignment, Circuit, Lit, Word};
use crate::{Array, Bv};

/// The widest index of arrays that are compared word by word.
const ENUMERATED_INDEX: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Memory(usize);

#[derive(Clone)]
enum Term {
    /// An array that holds `fill`, except at the indices listed in order.
    Known {
        fill: Word,
        words: Rc<[(Bv, Bv)]>,
    },
    /// An array with any contents. It remembers each index read and the word that it gave.
    Free {
        width: u32,
        reads: Vec<(Word, Word)>,
    },
    Write {
        before: Memory,
        enable: Lit,
        index: Word,
        word: Word,
    },
    Ite(Lit, Memory, Memory),
}

/// Decides equality of large arrays by instantiation (Bradley, Manna and Sipma, VMCAI 2006): equal
/// arrays agree at every index in use and at one `elsewhere`, which stands for all the others.
#[derive(Default)]
struct Indices {
    used: Vec<Word>,
    /// The indices of `used`, as a set. Only so many can differ from `elsewhere`, so none may count twice.
    seen: FxHashSet<Word>,
    elsewhere: Option<Word>,
    /// How many of `used` are known to differ from `elsewhere`.
    apart: usize,
    /// Each equality, with how many indices of `used` it is instantiated at.
    equalities: Vec<(Lit, Memory, Memory, usize)>,
}

#[derive(Default)]
pub struct Memories {
    terms: Vec<Term>,
    reads: FxHashMap<(Memory, Word), Word>,
    /// The indices in use, by their width.
    indices: std::collections::BTreeMap<usize, Indices>,
}

impl Memories {
    pub fn filled(&mut self, fill: Word) -> Memory {
        self.push(Term::Known { fill, words: Rc::new([]) })
    }

    pub fn known(&mut self, array: &Array) -> Memory {
        let words = array.words().map(|(index, word)| (index.clone(), word.clone())).collect();
        array.words().filter(|(at, _)| at.width() > ENUMERATED_INDEX).for_each(|(at, _)| {
            self.uses(&Circuit::constant(at));
        });
        self.push(Term::Known { fill: Circuit::constant(array.fill()), words })
    }

    pub fn free(&mut self, width: u32) -> Memory {
        self.push(Term::Free { width, reads: Vec::new() })
    }

    pub fn write(&mut self, before: Memory, index: Word, word: Word) -> Memory {
        self.uses(&index);
        self.push(Term::Write { before, enable: Lit::TRUE, index, word })
    }

    pub fn select(
        &mut self,
        circuit: &mut Circuit,
        condition: Lit,
        then: Memory,
        otherwise: Memory,
    ) -> Memory {
        for (condition, taken, other) in [(condition, then, otherwise), (!condition, otherwise, then)] {
            if let Term::Write { before, enable, ref index, ref word } = self.terms[taken.0]
                && before == other
            {
                let enable = circuit.and(condition, enable);
                return self.push(Term::Write { before, enable, index: index.clone(), word: word.clone() });
            }
        }
        self.push(Term::Ite(condition, then, otherwise))
    }

    pub fn read(&mut self, circuit: &mut Circuit, memory: Memory, index: &Word) -> Word {
        self.uses(index);
        self.look_up(circuit, memory, index)
    }

    pub fn equal(&mut self, circuit: &mut Circuit, a: Memory, b: Memory, index_width: u32) -> Lit {
        if index_width <= ENUMERATED_INDEX {
            return (0..1 << index_width).fold(Lit::TRUE, |equal, index| {
                let here = self.agree(circuit, a, b, &Circuit::constant(&Bv::new(index_width, index)));
                circuit.and(equal, here)
            });
        }
        let (equal, witness) = (circuit.free(), circuit.free_word(index_width));
        let indices = self.indices.entry(witness.len()).or_default();
        indices.used.push(witness.clone());
        indices.equalities.push((equal, a, b, 0));
        let elsewhere = indices.elsewhere.get_or_insert_with(|| circuit.free_word(index_width)).clone();
        let agree_at_witness = self.agree(circuit, a, b, &witness);
        let agree_elsewhere = self.agree(circuit, a, b, &elsewhere);
        for (if_, then) in [(agree_at_witness, equal), (equal, agree_elsewhere)] {
            let lemma = circuit.implies(if_, then);
            circuit.require(lemma);
        }
        equal
    }

    /// Instantiates each equality at the indices that came into use since the last call.
    pub fn instantiate(&mut self, circuit: &mut Circuit) {
        let mut all = std::mem::take(&mut self.indices);
        for (&width, indices) in &mut all {
            let Some(elsewhere) = &indices.elsewhere else { continue };
            // One index must remain for `elsewhere`, or this would rule out real runs.
            let most = (1usize << width.min(30)) - 1;
            for index in indices.used.iter().take(most).skip(indices.apart) {
                let same = circuit.equal(index, elsewhere);
                circuit.require(!same);
            }
            indices.apart = indices.used.len();
            for (equal, a, b, told) in &mut indices.equalities {
                for index in &indices.used[std::mem::replace(told, indices.used.len())..] {
                    let agree = self.agree(circuit, *a, *b, index);
                    let lemma = circuit.implies(*equal, agree);
                    circuit.require(lemma);
                }
            }
        }
        self.indices = all;
    }

    /// Contents of a free memory that give the words read from it.
    pub fn contents(&self, memory: Memory, index_width: u32, assignment: &Assignment) -> Array {
        let Term::Free { width, reads } = &self.terms[memory.0] else { unreachable!("not a free memory") };
        let elsewhere =
            self.indices.get(&(index_width as usize)).and_then(|indices| indices.elsewhere.as_ref());
        let fill = reads.iter().find(|(index, _)| Some(index) == elsewhere);
        let mut array =
            Array::filled(index_width, fill.map_or(Bv::zero(*width), |(_, word)| assignment.word(word)));
        reads.iter().for_each(|(index, word)| array.write(assignment.word(index), assignment.word(word)));
        array
    }

    fn uses(&mut self, index: &Word) {
        if index.len() > ENUMERATED_INDEX as usize {
            let indices = self.indices.entry(index.len()).or_default();
            if indices.seen.insert(index.clone()) {
                indices.used.push(index.clone());
            }
        }
    }

    fn agree(&mut self, circuit: &mut Circuit, a: Memory, b: Memory, index: &Word) -> Lit {
        let (a, b) = (self.look_up(circuit, a, index), self.look_up(circuit, b, index));
        circuit.equal(&a, &b)
    }

    fn look_up(&mut self, circuit: &mut Circuit, memory: Memory, at: &Word) -> Word {
        let mut stack = vec![memory];
        while let Some(&top) = stack.last() {
            let reads = &self.reads;
            let read = |memory| reads.get(&(memory, at.clone())).ok_or(memory);
            let word = match &mut self.terms[top.0] {
                _ if let Ok(word) = read(top) => Ok(word.clone()),
                Term::Known { fill, words } => Ok(table(circuit, words, fill, at)),
                Term::Free { width, reads } => {
                    let fresh = circuit.free_word(*width);
                    let word = reads.iter().fold(fresh, |word, (index, earlier)| {
                        let same = circuit.equal(index, at);
                        circuit.select(same, earlier, &word)
                    });
                    reads.push((at.clone(), word.clone()));
                    Ok(word)
                }
                Term::Write { before, enable, index, word } => {
                    let same = circuit.equal(index, at);
                    match circuit.and(*enable, same) {
                        Lit::TRUE => Ok(word.clone()),
                        hit => read(*before).map(|old| circuit.select(hit, word, old)),
                    }
                }
                Term::Ite(c, t, e) => read(*t).and_then(|t| read(*e).map(|e| circuit.select(*c, t, e))),
            };
            match word {
                Ok(word) => {
                    self.reads.insert((top, at.clone()), word);
                    stack.pop();
                }
                Err(first) => stack.push(first),
            }
        }
        self.reads[&(memory, at.clone())].clone()
    }

    fn push(&mut self, term: Term) -> Memory {
        self.terms.push(term);
        Memory(self.terms.len() - 1)
    }
}

/// A tree of multiplexers over sorted `words` whose indices agree above the bits in `at`.
fn table(circuit: &mut Circuit, words: &[(Bv, Bv)], fill: &Word, at: &[Lit]) -> Word {
    if words.len() < 2 || at.len() > 64 {
        return words.iter().fold(fill.clone(), |others, (index, word)| {
            let here = circuit.equal(&Circuit::constant(index)[..at.len()], at);
            circuit.select(here, &Circuit::constant(word), &others)
        });
    }
    let (&top, rest) = at.split_last().expect("two indices differ in some bit");
    let (low, high) = words.split_at(words.partition_point(|(index, _)| !index.bit(rest.len() as u32)));
    match top.known() {
        Some(bit) => table(circuit, if bit { high } else { low }, fill, rest),
        None => {
            let (high, low) = (table(circuit, high, fill, rest), table(circuit, low, fill, rest));
            circuit.select(top, &high, &low)
        }
    }
}
