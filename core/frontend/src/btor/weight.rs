//! Refuses a BTOR2 file whose few lines stand for a huge model, before any of that is built.

use std::collections::HashMap;

use cairn_model::MAX_WIDTH;
use cairn_model::btor2::Error;

use crate::limits::{MAX_BTOR2_BITS, MAX_BTOR2_FREE_WORDS};

/// The length of the longest line, which has room for the widest constant in binary.
const LONGEST_LINE: usize = MAX_WIDTH as usize + 4096;
/// The widest index of a free array. The parser refuses a wider one, and says so itself.
const WIDEST_FREE_INDEX: u64 = 12;

/// Checks the size of the model against the limits. A malformed line counts for nothing, and is left to the parser.
pub fn check(text: &str) -> Result<(), Error> {
    // By id: a sort's bits and words, and the line and words of an array that nothing has driven yet.
    let mut sorts: HashMap<u64, (u64, u64)> = HashMap::new();
    let mut free: HashMap<u64, (usize, u64)> = HashMap::new();
    let mut bits = 0;
    for (line, text) in (1..).zip(text.lines()) {
        let text = text.split(';').next().unwrap_or_default();
        if text.len() > LONGEST_LINE {
            let message = format!("this line is over the limit of {LONGEST_LINE} bytes");
            return Err(Error { line, message });
        }
        let mut words = text.split_ascii_whitespace();
        let [id, keyword, first, second, third] = [(); 5].map(|()| words.next().unwrap_or_default());
        let number = |word: &str| word.parse::<u64>().ok();
        let sort = |word: &str| number(word).and_then(|id| sorts.get(&id).copied()).unwrap_or_default();
        let Some(id) = number(id) else { continue };
        match (keyword, first) {
            ("sort", "bitvec") => {
                sorts.insert(id, (number(second).unwrap_or(0).min(MAX_WIDTH.into()), 0));
            }
            ("sort", "array") => {
                let (index, word) = (sort(second).0, sort(third).0);
                sorts.insert(id, (word, if index <= WIDEST_FREE_INDEX { 1 << index } else { 0 }));
            }
            ("next", _) => drop(number(second).and_then(|state| free.remove(&state))),
            ("init" | "bad" | "constraint" | "output", _) => {}
            _ => {
                let (width, words) = sort(first);
                bits += width;
                if words > 0 && matches!(keyword, "input" | "state") {
                    free.insert(id, (line, words));
                }
            }
        }
        if bits > MAX_BTOR2_BITS {
            let message = format!("the nodes up to here are over the limit of {MAX_BTOR2_BITS} bits in all");
            return Err(Error { line, message });
        } else if 2 * free.len() as u64 > MAX_BTOR2_FREE_WORDS {
            // Each has two words or more, and no real model has so many that wait for their `next`.
            break;
        }
    }
    let words: u64 = free.values().map(|(_, words)| words).sum();
    match free.values().max() {
        Some(&(line, _)) if words > MAX_BTOR2_FREE_WORDS => Err(Error {
            line,
            message: format!(
                "the arrays that are inputs or have no `next` are over the limit of {MAX_BTOR2_FREE_WORDS} words"
            ),
        }),
        _ => Ok(()),
    }
}
