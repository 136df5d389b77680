//! Inputs that the design compares with what it computes, such as a sequence number, a checksum or an ID.
//!
//! A row notes which such comparisons it met. It can then be repeated in another state, where the same
//! inputs would be wrong, with no call to a solver.

use cairn_model::{BinaryOp, Model, NodeId, Op, Sort, cone};

/// The bits of a row's note for one input.
const NOTE: usize = 4;

#[derive(Default)]
pub struct Ties {
    ties: Vec<Tie>,
    /// The bits of a note that are about an input with a partner that depends on other inputs.
    late: u64,
}

struct Tie {
    limb: usize,
    is_late: bool,
    /// The values that the input is compared with, by their indices among the simulator's words.
    partners: Vec<usize>,
}

impl Ties {
    /// Finds the ties. `limb` gives an input's index in a row, and `word` a node's among the words.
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
            for (side, other) in [(a, b), (b, a)] {
                let side = if let Op::Extend { arg, .. } = *model.op(side) { arg } else { side };
                let (&Op::Input(input), Sort::Bv(2..=64)) = (model.op(side), model.sort(other)) else {
                    continue;
                };
                let is_given = matches!(model.op(other), Op::Const(_) | Op::Input(_));
                if is_given
                    || reads_inputs[other.index()] && cone::combinational(model, [other]).contains(&side)
                {
                    continue;
                }
                let limb = limb(input as usize);
                let place = ties.iter().position(|tie| tie.limb == limb).unwrap_or(ties.len());
                if place == ties.len() {
                    ties.push(Tie { limb, is_late: false, partners: Vec::new() });
                }
                ties[place].is_late |= reads_inputs[other.index()];
                ties[place].partners.push(word(other));
            }
        }
        ties.truncate(64 / NOTE);
        ties.iter_mut().for_each(|tie| tie.partners.truncate((1 << NOTE) - 1));
        let late_bits = |tie: &Tie| if tie.is_late { (1 << NOTE) - 1 } else { 0 };
        Ties { late: ties.iter().rfold(0, |late, tie| late << NOTE | late_bits(tie)), ties }
    }

    /// Whether the cycle must be computed before the row can be adapted.
    pub fn is_late(&self, row: &[u64]) -> bool {
        row[row.len() - 1] & self.late != 0
    }

    /// Writes the note in the row's last limb.
    pub fn note(&self, words: &[u64], row: &mut [u64]) {
        let met = |tie: &Tie| tie.partners.iter().position(|&partner| words[partner] == row[tie.limb]);
        row[row.len() - 1] =
            self.ties.iter().rfold(0, |note, tie| note << NOTE | met(tie).map_or(0, |at| at as u64 + 1));
    }

    pub fn adapt(&self, words: &[u64], row: &mut [u64]) {
        let note = row[row.len() - 1];
        for (place, tie) in self.ties.iter().enumerate() {
            let met = (note >> (NOTE * place)) as usize % (1 << NOTE);
            row[tie.limb] = met.checked_sub(1).map_or(row[tie.limb], |at| words[tie.partners[at]]);
        }
    }
}
