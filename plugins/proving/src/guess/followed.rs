//! The word that a scoreboard follows: a register that equals a memory's word, some counter's value past a pointer.

use std::cmp::Reverse;

use cairn_model::semantics::mask;
use cairn_model::{BinaryOp, NodeId, Op, Substitution, cone};

use super::{Guesser, Observed};
use crate::sample::is_light;

/// How many words are looked at for a pointer, and how many of those with one are followed.
const PICKED: usize = 64;
const READS: usize = 4;
const POINTERS: usize = 2;
const COUNTERS: usize = 8;
/// What may be added to the counter, since some words have left the memory for the stages after it.
const OFFSETS: [i64; 5] = [0, -1, -2, -3, 1];
/// With a counter of at least this, the word is still in the memory.
const FAR: u64 = 3;
const MOST_GUESSES: usize = 4;
const POINTER_BITS: std::ops::RangeInclusive<u32> = 3..=24;

impl Guesser<'_> {
    pub(super) async fn followed_words(&mut self) {
        let (mut found, modes) = (Vec::new(), self.modes());
        for (read, pointer) in self.reads() {
            let pointer = self.observe(pointer);
            let is_kin = |it: &&Observed| {
                self.vocabulary.are_related(it.node, read) && self.model.as_state(it.node).is_some()
            };
            let copies = Vec::from_iter(self.words.iter().filter(is_kin).cloned());
            let others = self.counters.iter().filter(|it| it.values != pointer.values && !copies.is_empty());
            for (nearness, counter) in Vec::from_iter(others.take(COUNTERS).cloned()).into_iter().enumerate()
            {
                let mut words = Vec::new();
                for offset in OFFSETS {
                    let place = self.place(&pointer, counter.node, offset);
                    let word = Substitution::from_iter([(pointer.node, place)]).apply(self.model, read);
                    words.push(self.observe(word));
                    self.pace.spend(0).await;
                }
                for (nearness, copy) in (nearness..).zip(&copies) {
                    let width = self.model.width(copy.node).min(self.model.width(read));
                    for (word, offset) in words.iter().zip(OFFSETS) {
                        let is_hit = |it: usize| (word.values[it] ^ copy.values[it]) & mask(width) == 0;
                        let is_followed = |mode: &&Vec<usize>| {
                            let far = || mode.iter().copied().filter(|&it| counter.values[it] >= FAR);
                            far().all(is_hit) && counter.takes(3, far()) && copy.takes(2, far())
                        };
                        let samples: usize = modes.iter().filter(is_followed).map(Vec::len).sum();
                        // The stages may all be full whenever the word is far, but not when it is near.
                        let places =
                            words.iter().zip(OFFSETS).filter(|it| (offset..=offset.max(0)).contains(&it.1));
                        let places = Vec::from_iter(places.rev().map(|it| it.0.node));
                        let rank = (nearness, Reverse(samples));
                        found.extend((samples > 0).then_some((rank, counter.node, places, copy.node, width)));
                    }
                }
            }
        }
        found.sort();
        let mut nearer = Vec::new();
        for (_, counter, places, copy, width) in found.into_iter().take(MOST_GUESSES) {
            for near in 1..=FAR {
                let near = self.model.number(self.model.width(counter), near);
                self.conditions.push(self.model.binary(BinaryOp::Ult, counter, near));
            }
            for (number, word) in places.into_iter().enumerate() {
                let [word, copy] = [word, copy].map(|it| self.model.resize(it, width, false));
                let list = if number == 0 { &mut self.conditions } else { &mut nearer };
                list.push(self.model.equal(word, copy));
            }
        }
        self.conditions.extend(nearer);
    }

    /// The words that the design picks from a memory or from a row of registers, each with a counter that picks it.
    fn reads(&self) -> Vec<(NodeId, NodeId)> {
        let model = &*self.model;
        let picked = self.vocabulary.nodes.iter().flat_map(|&node| match *model.op(node) {
            Op::Read(_, index) if model.as_const(index).is_none() => vec![(node, index)],
            Op::Binary(BinaryOp::Eq, a, b) if model.as_state(a).is_some() != model.as_state(b).is_some() => {
                [a, b]
                    .into_iter()
                    .filter(|&it| !matches!(model.op(it), Op::Read(..) | Op::State(_)))
                    .map(|it| (it, it))
                    .collect()
            }
            _ => Vec::new(),
        });
        let pointers = |(read, choice): (NodeId, NodeId)| {
            let under = cone::combinational(model, [choice]);
            let is_pointer = |&word: &NodeId| {
                POINTER_BITS.contains(&model.width(word))
                    && model.as_state(word).is_some()
                    && self.vocabulary.is_number(word)
                    && !self.vocabulary.are_related(word, read)
            };
            Vec::from_iter(under.into_iter().filter(is_pointer).take(POINTERS).map(|pointer| (read, pointer)))
        };
        let is_word = |it: &(NodeId, NodeId)| matches!(model.sort(it.0), cairn_model::Sort::Bv(4..=64));
        picked
            .filter(is_word)
            .take(PICKED)
            .filter(|it| is_light(model, it.0))
            .flat_map(pointers)
            .take(READS)
            .collect()
    }

    /// The pointer after so many steps. It wraps where the samples show it to, if the design names that value.
    fn place(&mut self, pointer: &Observed, counter: NodeId, offset: i64) -> NodeId {
        let (wrap, model) = (self.early_wrap(pointer), &mut *self.model);
        let own = model.width(pointer.node);
        let width = own + u32::from(wrap.is_some());
        let [start, steps] = [pointer.node, counter].map(|it| model.resize(it, width, false));
        let (op, by) = (
            if offset < 0 { BinaryOp::Sub } else { BinaryOp::Add },
            model.number(width, offset.unsigned_abs()),
        );
        let steps = model.binary(op, steps, by);
        let end = model.binary(BinaryOp::Add, start, steps);
        let Some(last) = wrap else { return end };
        let size = model.number(width, last + 1);
        let (is_inside, wrapped) =
            (model.binary(BinaryOp::Ult, end, size), model.binary(BinaryOp::Sub, end, size));
        let place = model.ite(is_inside, end, wrapped);
        model.resize(place, own, false)
    }
}
