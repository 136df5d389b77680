//! Which operands decided a gate's value in one cycle.

use std::ops::Range;

use cairn_sdk::model::BinaryOp::*;
use cairn_sdk::model::semantics::mask;
use cairn_sdk::model::{UnaryOp, syntax};

use crate::circuit::Kind;
use crate::machine::{Frame, Machine};

/// A mask of the bits of a word. In anything wider, each bit of the mask stands for several.
pub type Bits = u64;
pub const ALL: Bits = Bits::MAX;

/// How many bits of a value each bit of its mask stands for.
fn grain(width: u32) -> u32 {
    width.div_ceil(Bits::BITS)
}

/// The mask of `count` bits from `low` on, in a value of some width.
pub fn span(low: u32, count: u32, width: u32) -> Bits {
    let (first, end) = (low / grain(width), (low + count).min(width).div_ceil(grain(width)));
    if count > 0 && low < width { mask(end - first) << first } else { 0 }
}

/// The shortest stretch of a value that has all the bits of a mask.
pub fn covered(bits: Bits, width: u32) -> Range<u32> {
    let bits = Some(bits & span(0, width, width)).filter(|&bits| bits != 0).unwrap_or(ALL);
    bits.trailing_zeros() * grain(width)..((Bits::BITS - bits.leading_zeros()) * grain(width)).min(width)
}

/// The mask of the same bits in another value, where they lie `shift` higher.
fn moved(mut bits: Bits, from: u32, shift: i64, to: u32) -> Bits {
    let mut result = 0;
    while bits != 0 {
        let (first, count) = (bits.trailing_zeros(), (bits >> bits.trailing_zeros()).trailing_ones());
        let [low, end] =
            [first, first + count].map(|it| (i64::from((it * grain(from)).min(from)) + shift).max(0) as u32);
        result |= span(low, end - low, to);
        bits &= !(mask(count) << first);
    }
    result
}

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
            (|gate: usize| frame.words[gate], if is_narrow { bits & mask(gate.width()) } else { bits });
        let width = |gate: usize| self.circuit[gate].width();
        match (&gate.kind, &gate.operands[..]) {
            (Kind::Choice, &[condition, then, otherwise]) => {
                let differ = gate.sort.is_array()
                    || self.differing(frame, then, otherwise) & bits != 0
                    || self.circuit.overrules_itself(place);
                tell(condition, differ.into(), true);
                tell(self.arms(frame, place).0, bits, true);
            }
            (Kind::Slice { low }, &[whole]) if !is_narrow => {
                tell(whole, moved(bits, gate.width(), (*low).into(), width(whole)), true)
            }
            (Kind::Binary(Concat), &[high, low]) if !is_narrow => {
                tell(high, moved(bits, gate.width(), -i64::from(width(low)), width(high)), true);
                tell(low, moved(bits, gate.width(), 0, width(low)), true);
            }
            (Kind::Assignment, &[value]) => tell(value, bits, true),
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
            (Kind::Unary(UnaryOp::Not) | Kind::Binary(Xor) | Kind::Condition, operands) => {
                operands.iter().for_each(|&operand| tell(operand, bits, true));
            }
            (_, operands) => {
                operands.iter().for_each(|&operand| tell(operand, if bits == 0 { 0 } else { ALL }, true))
            }
        }
    }

    /// The mask of the bits in which two gates differ.
    #[inline]
    pub fn differing(&self, frame: &Frame, a: usize, b: usize) -> Bits {
        match self.circuit[a].is_word() {
            true => frame.words[a] ^ frame.words[b],
            false => self
                .differences(frame, a, b)
                .fold(0, |all, bit| all | 1 << (bit / grain(self.circuit[a].width()))),
        }
    }

    /// The lowest bit within a mask in which two gates differ.
    pub fn first_difference(&self, frame: &Frame, a: usize, b: usize, bits: Bits) -> Option<u32> {
        self.differences(frame, a, b).find(|bit| bits >> (bit / grain(self.circuit[a].width())) & 1 == 1)
    }

    fn differences(&self, frame: &Frame, a: usize, b: usize) -> impl Iterator<Item = u32> + use<> {
        let (a, b) = (self.bv(frame, a), self.bv(frame, b));
        let windows = (0..if a == b { 0 } else { a.width() }).step_by(64);
        windows.flat_map(move |low| {
            let rests = std::iter::successors(Some(a.window(low) ^ b.window(low)), |it| {
                Some(it & it.wrapping_sub(1))
            });
            rests.take_while(|&it| it != 0).map(move |it| low + it.trailing_zeros())
        })
    }

    /// The way from a value to the statement that gave a bit of it: the choices, and last the assignment or whatever
    /// else it came from. A statement such as `q <= d` leads on to the block that works `d` out.
    pub fn way(&self, frame: &Frame, place: usize, bit: u32, choice: impl FnMut(usize)) -> usize {
        let (circuit, mut choices) = (&self.circuit, Vec::new());
        let (mut source, mut bit) = self.next_statement(frame, place, bit, &mut choices);
        let is_in_block = |gate: usize| {
            let block = circuit[gate].item.and_then(|it| it.within(syntax::Kind::Process));
            circuit[gate].kind == Kind::Assignment && block.is_some_and(|it| it.text != "assign")
        };
        while is_in_block(source) {
            let known = choices.len();
            let (inner, own) = self.next_statement(frame, circuit[source].operands[0], bit, &mut choices);
            let is_copy = choices[known..].iter().all(|&it| circuit[it].target.is_some());
            if !is_copy || !is_in_block(inner) || circuit[inner].target.is_none() {
                choices.truncate(known);
                break;
            }
            (source, bit) = (inner, own);
        }
        choices.into_iter().for_each(choice);
        source
    }

    fn next_statement(
        &self,
        frame: &Frame,
        mut place: usize,
        mut bit: u32,
        choices: &mut Vec<usize>,
    ) -> (usize, u32) {
        let width = |gate: usize| self.circuit[gate].width();
        loop {
            (place, bit) = match (&self.circuit[place].kind, &self.circuit[place].operands[..]) {
                (Kind::Choice, _) => {
                    choices.push(place);
                    (self.arms(frame, place).0, bit)
                }
                (Kind::Assignment, &[value]) if self.circuit[place].line.is_none() => (value, bit),
                (Kind::Slice { low }, &[whole]) => (whole, bit + low),
                (Kind::Extend { .. }, &[part]) => (part, bit.min(width(part) - 1)),
                (Kind::Binary(Concat), &[_, low]) if bit < width(low) => (low, bit),
                (Kind::Binary(Concat), &[high, low]) => (high, bit - width(low)),
                _ => return (place, bit),
            };
        }
    }
}
