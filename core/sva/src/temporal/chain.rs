//! A long run of like states, such as those of a delay, in a counter or a ring in place of a bit for each.

use cairn_model::{BinaryOp, Model, NodeId, Sort, UnaryOp};

/// The length of the longest chain whose attempts are all kept in a shift register.
const LONGEST_SHIFT: u32 = 64;

/// Which attempts must be told apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeps {
    /// Only the oldest, since no other attempt can fail before it.
    Oldest,
    Youngest,
    /// A run of attempts: one enters whenever the others advance, so they fill the first places.
    Run,
    All,
}

pub struct Chain {
    keeps: Keeps,
    length: u32,
    /// A place from 1, or 0 for none. For a shift register, a bit for each place.
    count: NodeId,
    ring: Option<Ring>,
    /// Two bits: an attempt is in some place of the chain, and one is in the last.
    pub any: NodeId,
    pub last: NodeId,
}

/// A memory that holds a chain's attempts. The chain's `count` is then that of the youngest attempt.
struct Ring {
    words: NodeId,
    /// Where the next attempt is written, over the one in the last place.
    pointer: NodeId,
    /// One bit that is 1 once every word has been written since the ring was last cleared.
    is_full: NodeId,
}

impl Chain {
    pub fn new(model: &mut Model, keeps: Keeps, length: u32) -> Chain {
        let (is_shift, width) = (keeps == Keeps::All && length <= LONGEST_SHIFT, length.ilog2() + 1);
        let count = model.add_cleared_state(Sort::Bv(if is_shift { length } else { width }));
        let ring = (keeps == Keeps::All && !is_shift).then(|| Ring {
            words: model.add_cleared_state(Sort::Array { index: width, word: 1 }),
            pointer: model.add_cleared_state(Sort::Bv(width)),
            is_full: model.add_cleared_state(Sort::Bv(1)),
        });
        let last = match &ring {
            Some(ring) => {
                let word = model.read(ring.words, ring.pointer);
                model.and(ring.is_full, word)
            }
            None if is_shift => model.sign(count),
            None => is(model, count, length),
        };
        Chain { keeps, length, count, ring, any: model.unary(UnaryOp::RedOr, count), last }
    }

    pub fn states(&self) -> Vec<(&'static str, NodeId)> {
        let mut states = vec![("count", self.count)];
        if let Some(Ring { words, pointer, is_full }) = self.ring {
            states.extend([("ring", words), ("pointer", pointer), ("full", is_full)]);
        }
        states
    }

    /// Sets the next state. An attempt enters only as the others advance. If they neither advance nor stay, they end.
    pub fn connect(&self, model: &mut Model, enters: NodeId, advances: NodeId, stays: NodeId) {
        let (count, width) = (self.count, model.width(self.count));
        let set = |model: &mut Model, state, advanced| {
            let zero = model.number(model.width(state), 0);
            let otherwise = model.ite(stays, state, zero);
            let next = model.ite(advances, advanced, otherwise);
            model.set_next(state, next);
        };
        let (zero, one) = (model.number(width, 0), model.number(width, 1));
        let (more, is_last) = (model.binary(BinaryOp::Add, count, one), is(model, count, self.length));
        let goes_on = model.and_not(self.any, is_last);
        let advanced = match self.keeps {
            Keeps::Oldest => {
                let first = model.ite(enters, one, zero);
                model.ite(goes_on, more, first)
            }
            Keeps::Run => {
                let longer = model.ite(is_last, count, more);
                model.ite(enters, longer, zero)
            }
            Keeps::All if self.ring.is_none() => {
                let kept = model.slice(count, width - 2, 0);
                model.concat(kept, enters)
            }
            Keeps::Youngest | Keeps::All => {
                let older = model.ite(goes_on, more, zero);
                model.ite(enters, one, older)
            }
        };
        set(model, count, advanced);

        // The ring turns only from the first attempt on, so that its pointer tells how far that one is.
        let Some(Ring { words, pointer, is_full }) = self.ring else { return };
        let (turns, wraps) = (model.or(self.any, enters), is(model, pointer, self.length - 1));
        let (further, written) =
            (model.binary(BinaryOp::Add, pointer, one), model.write(words, pointer, enters));
        let (goes_on, fills) = (model.and_not(turns, wraps), model.or(is_full, wraps));
        let (further, fills) = (model.ite(goes_on, further, zero), model.and(turns, fills));
        set(model, pointer, further);
        set(model, is_full, fills);
        let next = model.ite(advances, written, words);
        model.set_next(words, next);
    }
}

fn is(model: &mut Model, word: NodeId, number: u32) -> NodeId {
    let number = model.number(model.width(word), number.into());
    model.equal(word, number)
}
