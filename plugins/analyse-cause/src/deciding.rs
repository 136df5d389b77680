//! Which operands decided a gate's value in one cycle.

use cairn_sdk::model::BinaryOp::*;
use cairn_sdk::model::UnaryOp;
use cairn_sdk::model::semantics::mask;

use crate::circuit::Kind;
use crate::machine::{Frame, Machine};

/// A mask of the bits of a word. In anything wider, all bits count if any does.
pub type Bits = u64;
pub const ALL: Bits = Bits::MAX;

impl Machine {
    /// Calls `each` with every operand that decided these bits of a gate, its bits that did, and whether a change to
    /// them alone could change the gate's. Of two operands that each suffice, only one is given.
    #[inline]
    pub fn deciding(&self, frame: &Frame, place: usize, bits: Bits, mut each: impl FnMut(usize, Bits, bool)) {
        let gate = &self.circuit[place];
        let is_narrow = gate.is_word() && gate.operands.first().is_none_or(|&a| self.circuit[a].is_word());
        let mut tell = |operand, bits, is_critical| {
            if bits != 0 {
                each(operand, bits, is_critical);
            }
        };
        let (word, bits) =
            (|gate: usize| frame.words[gate], if is_narrow { bits & mask(gate.width()) } else { ALL });
        match (&gate.kind, &gate.operands[..]) {
            (Kind::Choice, &[condition, then, otherwise]) => {
                let differ = match gate.is_word() {
                    true => (word(then) ^ word(otherwise)) & bits != 0,
                    false => gate.sort.is_array() || self.bv(frame, then) != self.bv(frame, otherwise),
                };
                tell(condition, differ.into(), true);
                tell(self.arms(frame, place).0, bits, true);
            }
            _ if !is_narrow => gate.operands.iter().for_each(|&operand| tell(operand, ALL, true)),
            (Kind::Binary(op @ (And | Or)), &[a, b]) => {
                let forces = |gate| bits & if *op == And { !word(gate) } else { word(gate) };
                tell(a, bits & !forces(b), true);
                tell(b, bits & !forces(a), true);
                // The earlier gate has the shorter way back, as a rule.
                tell(a.min(b), forces(a) & forces(b), false);
            }
            (Kind::Binary(Concat), &[high, low]) => {
                let width = self.circuit[low].width();
                tell(high, bits >> width, true);
                tell(low, bits & mask(width), true);
            }
            (Kind::Slice { low }, &[whole]) => tell(whole, bits << low, true),
            (Kind::Extend { signed: false }, &[part]) => {
                tell(part, bits & mask(self.circuit[part].width()), true)
            }
            (
                Kind::Unary(UnaryOp::Not) | Kind::Binary(Xor) | Kind::Condition | Kind::Assignment,
                operands,
            ) => {
                operands.iter().for_each(|&operand| tell(operand, bits, true));
            }
            (_, operands) => {
                operands.iter().for_each(|&operand| tell(operand, if bits == 0 { 0 } else { ALL }, true))
            }
        }
    }

    /// The way from a register's next value to the statement that gave a bit of it: the choices, and
    /// last the assignment or whatever else it came from.
    pub fn way(&self, frame: &Frame, mut place: usize, mut bit: u32, mut choice: impl FnMut(usize)) -> usize {
        loop {
            place = match (&self.circuit[place].kind, &self.circuit[place].operands[..]) {
                (Kind::Choice, _) => {
                    choice(place);
                    self.arms(frame, place).0
                }
                (Kind::Extend { .. }, &[part]) => part,
                (Kind::Binary(Concat), &[_, low]) if bit < self.circuit[low].width() => low,
                (Kind::Binary(Concat), &[high, low]) => {
                    bit -= self.circuit[low].width();
                    high
                }
                _ => return place,
            };
        }
    }
}
