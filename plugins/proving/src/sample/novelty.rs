//! Tells what is new about a simulated state.

use std::hash::{Hash, Hasher};

use cairn_model::{BinaryOp, Interpreter, Model, NodeId, Op, Sort, UnaryOp, cone};
use rustc_hash::FxHasher;

/// The widest register of which each value is a condition, and how many conditions and words are watched.
const NARROW: u32 = 4;
const WATCHED: usize = 192;
/// A word counts, as opposed to being loaded, if it moves by at most this much.
const STEP: u64 = 4;
/// A value is new again in each *mode*: each combination of so many one-bit registers.
const MODE_BITS: usize = 6;
const COUNTED_BITS: u32 = 22;

pub struct Novelty {
    /// Each with a bit for each value that it has had.
    conditions: Vec<(NodeId, u16)>,
    words: Vec<Word>,
    modes: Vec<NodeId>,
    /// A bit for the digest of each word with a value that it has counted to, and a mode.
    counted: Vec<u64>,
    /// Digests of the latest states.
    recent: [u64; 61],
}

struct Word {
    node: NodeId,
    last: u64,
    greatest: u64,
}

#[derive(Default)]
pub struct News {
    /// A condition has a value for the first time.
    pub is_first: bool,
    /// A digest of the values of all conditions.
    pub situation: u64,
    /// The state is none of the latest.
    pub has_moved: bool,
    /// The words that have counted to a new value, and those that are greater than ever, by their numbers.
    pub counts: Vec<usize>,
    pub records: Vec<usize>,
}

impl Novelty {
    /// Watches the first nodes of `near` that are fit.
    pub fn new(model: &Model, near: &[NodeId]) -> Novelty {
        use {BinaryOp::*, UnaryOp::*};
        let (reads_inputs, mut conditions, mut words) = (cone::reads_inputs(model), Vec::new(), Vec::new());
        for &node in near.iter().filter(|it| !reads_inputs[it.index()]) {
            match (model.op(node), model.sort(node)) {
                (Op::State(_), Sort::Bv(..=NARROW))
                | (Op::Binary(Eq | Ult | Slt, ..) | Op::Unary(RedAnd | RedOr, _), _) => {
                    conditions.push((node, 0))
                }
                (Op::Binary(Add | Sub, a, b), _)
                    if [a, b].iter().any(|&&it| model.as_const(it).is_some()) => {}
                (Op::State(_) | Op::Binary(Add | Sub, ..), Sort::Bv(..=64)) if words.len() < WATCHED => {
                    words.push(Word { node, last: 0, greatest: 0 })
                }
                _ => {}
            }
        }
        conditions.truncate(WATCHED);
        let is_flag = |&node: &NodeId| model.as_state(node).is_some() && model.width(node) == 1;
        let modes = conditions.iter().map(|it| it.0).filter(is_flag).take(MODE_BITS).collect();
        let counted = vec![0; 1 << COUNTED_BITS >> 6];
        Novelty { conditions, words, modes, counted, recent: [0; 61] }
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = NodeId> {
        self.words.iter().map(|word| word.node)
    }

    pub fn of(&mut self, run: &Interpreter) -> News {
        let (mut news, mut digest) = (News::default(), FxHasher::default());
        for (node, seen) in &mut self.conditions {
            let value = run.value(*node).bv().window(0);
            news.is_first |= *seen >> value & 1 == 0;
            *seen |= 1 << value;
            value.hash(&mut digest);
        }
        news.situation = digest.finish();
        let mode = self.modes.iter().fold(0, |all, &flag| 2 * all + u64::from(run.holds(flag)));
        for (number, word) in self.words.iter_mut().enumerate() {
            let value = run.value(word.node).bv().window(0);
            if value > word.greatest {
                word.greatest = value;
                news.records.push(number);
            }
            if (1..=STEP).contains(&std::mem::replace(&mut word.last, value).abs_diff(value)) {
                let key = value << 16 ^ (number as u64) << 8 ^ mode;
                let bit = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - COUNTED_BITS)) as usize;
                news.counts.extend((self.counted[bit / 64] >> (bit % 64) & 1 == 0).then_some(number));
                self.counted[bit / 64] |= 1 << (bit % 64);
            }
            value.hash(&mut digest);
        }
        let (digest, slots) = (digest.finish(), self.recent.len() as u64);
        news.has_moved = std::mem::replace(&mut self.recent[(digest % slots) as usize], digest) != digest;
        news
    }
}
