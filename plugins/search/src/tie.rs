//! Inputs that the design compares with its own state, such as a sequence number, a checksum or an ID.
//!
//! A row notes which such comparisons it met. It can then be repeated in another state, where the same
//! inputs would be wrong, with no call to a solver.

use cairn_model::{BinaryOp, Model, NodeId, Op, Sort};

/// The bits of a row's note for one input.
const NOTE: usize = 4;

#[derive(Default)]
pub struct Ties(Vec<Tie>);

struct Tie {
    limb: usize,
    /// Places among the simulator's words.
    partners: Vec<usize>,
}

impl Ties {
    /// `limb` gives an input's place in a row, and `word` a node's among the words.
    pub fn new(
        model: &Model,
        nodes: &[NodeId],
        reads_inputs: &[bool],
        limb: impl Fn(usize) -> usize,
        word: impl Fn(NodeId) -> usize,
    ) -> Ties {
        let mut ties: Vec<Tie> = Vec::new();
        for &node in nodes {
            let Op::Binary(BinaryOp::Eq, a, b) = *model.op(node) else { continue };
            let (side, other) = if reads_inputs[a.index()] { (a, b) } else { (b, a) };
            let side = if let Op::Extend { arg, .. } = *model.op(side) { arg } else { side };
            let (&Op::Input(input), Sort::Bv(2..=64)) = (model.op(side), model.sort(other)) else { continue };
            if reads_inputs[other.index()] || model.as_const(other).is_some() {
                continue;
            }
            match ties.iter_mut().find(|tie| tie.limb == limb(input as usize)) {
                Some(tie) if tie.partners.len() + 1 < 1 << NOTE => tie.partners.push(word(other)),
                Some(_) => {}
                None => ties.push(Tie { limb: limb(input as usize), partners: vec![word(other)] }),
            }
        }
        ties.truncate(64 / NOTE);
        Ties(ties)
    }

    /// Writes the note in the row's last limb.
    pub fn note(&self, words: &[u64], row: &mut [u64]) {
        let met = |tie: &Tie| tie.partners.iter().position(|&partner| words[partner] == row[tie.limb]);
        row[row.len() - 1] =
            self.0.iter().rfold(0, |note, tie| note << NOTE | met(tie).map_or(0, |at| at as u64 + 1));
    }

    pub fn adapt(&self, words: &[u64], row: &mut [u64]) {
        let note = row[row.len() - 1];
        for (place, tie) in self.0.iter().enumerate() {
            let met = (note >> (NOTE * place)) as usize % (1 << NOTE);
            row[tie.limb] = met.checked_sub(1).map_or(row[tie.limb], |at| words[tie.partners[at]]);
        }
    }
}
