//! Simple facts about the registers nearest the goal, of which a few may be invariants.

use cairn_sdk::model::{BinaryOp, Model, NodeId, Op, Sort, UnaryOp, cone};

/// How many conditions are guessed to be constant, and how many of those to imply each other.
const FLAGS: usize = 256;
const PAIRED_FLAGS: usize = 32;
/// How many words get bounds and constant bits, and how many of those are compared with each other.
const WORDS: usize = 48;
const PAIRED_WORDS: usize = 16;
const BOUNDS: usize = 6;
/// How many of a word's lowest and highest bits are guessed to stay zero.
const END_BITS: u32 = 2;
/// The widest register of which each value is a condition.
const NARROW: u32 = 3;

/// Adds the guesses to the model. Each holds during reset, whatever the state is then.
pub fn guesses(model: &mut Model, goal: NodeId, reset: Option<NodeId>) -> Vec<NodeId> {
    let roots = [goal].into_iter().chain(model.constraints.iter().copied());
    let (near, reads_inputs) = (cone::influence(model, roots), cone::reads_inputs(model));
    let near: Vec<NodeId> =
        near.into_iter().map(|(node, _)| node).filter(|it| !reads_inputs[it.index()]).collect();
    let is_word =
        |&node: &NodeId| model.as_state(node).is_some() && matches!(model.sort(node), Sort::Bv(2..));
    let words: Vec<NodeId> = near.iter().copied().filter(is_word).take(WORDS).collect();

    let mut facts = Vec::new();
    let flags = flags(model, &near, reset);
    for (place, &flag) in flags.iter().enumerate() {
        let both = [flag, model.not(flag)];
        facts.extend(both);
        for &other in flags[..place].iter().filter(|_| place < PAIRED_FLAGS) {
            let others = [other, model.not(other)];
            facts.extend(both.into_iter().flat_map(|one| others.map(|other| model.or(one, other))));
        }
    }
    for (place, &word) in words.iter().enumerate() {
        let (sort, width) = (model.sort(word), model.width(word));
        let bounds =
            near.iter().copied().filter(|&it| model.as_const(it).is_some() && model.sort(it) == sort);
        let peers =
            words[..place].iter().copied().filter(|&it| place < PAIRED_WORDS && model.sort(it) == sort);
        for other in bounds.take(BOUNDS).chain(peers).collect::<Vec<_>>() {
            let (below, above) =
                (model.binary(BinaryOp::Ult, word, other), model.binary(BinaryOp::Ult, other, word));
            facts.extend([below, model.not(below), model.not(above)]);
        }
        for bit in (0..width).filter(|&bit| bit < END_BITS || bit + END_BITS >= width) {
            let bit = model.slice(word, bit, bit);
            facts.push(model.not(bit));
        }
    }
    facts.retain(|&fact| model.as_const(fact).is_none());
    facts.sort();
    facts.dedup();
    facts.into_iter().map(|fact| reset.map_or(fact, |reset| model.or(reset, fact))).collect()
}

/// One-bit registers, the design's own comparisons, and the values of narrow registers.
fn flags(model: &mut Model, near: &[NodeId], reset: Option<NodeId>) -> Vec<NodeId> {
    use {BinaryOp::*, UnaryOp::*};
    let mut flags = Vec::new();
    for &node in near.iter().filter(|&&node| Some(node) != reset) {
        let found = match (model.op(node), model.sort(node)) {
            _ if flags.len() >= FLAGS => break,
            (Op::State(_) | Op::Binary(Eq | Ult | Slt, ..) | Op::Unary(RedAnd | RedOr, _), Sort::Bv(1)) => {
                vec![node]
            }
            (Op::State(_), Sort::Bv(width @ ..=NARROW)) => (0..1 << width)
                .map(|value| {
                    let value = model.number(width, value);
                    model.equal(node, value)
                })
                .collect(),
            _ => continue,
        };
        for flag in found {
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
    }
    flags
}
