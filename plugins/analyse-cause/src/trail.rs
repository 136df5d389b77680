//! Follows one bit that a check compares back to where it was made, however long ago that is.

use cairn_sdk::model::{BinaryOp, Bv, UnaryOp, semantics, syntax};

use crate::circuit::Kind;
use crate::deciding::{ALL, Bits};
use crate::machine::{Frame, Machine};
use crate::walk::Update;

/// The most cycles in which an entry is tested for being read. After that it counts as read.
const TESTS: u32 = 2000;

/// One bit of a gate or of a memory's word, and how many bits below and above it have come the same way.
#[derive(Clone)]
struct Cursor {
    gate: usize,
    index: Option<Bv>,
    bit: u32,
    below: u32,
    above: u32,
}

pub struct Trail {
    /// Where the bit is, until its origin is found, and whether that is a register in the cycle after.
    cursor: Option<Cursor>,
    is_stored: bool,
    /// The other side of a comparison that has failed, and the place there of the bit.
    expected: Option<(Bv, u32)>,
    /// The registers that the bit has gone through, each with the update that brought it there. The latest is first.
    pub moves: Vec<(usize, Update)>,
    /// The cycle and the gate of an assignment that has cut bits off the value.
    pub cut: Option<(u32, usize)>,
    /// The last entry of a memory or of a row of registers that the bit was in.
    pub entry: Option<Entry>,
}

pub struct Entry {
    pub register: usize,
    place: Cursor,
    /// The lowest of the bits that the check compares, and the value that it expects of them.
    expected: Option<(u32, Bv)>,
    /// The change that brought the bit, and the one before that.
    pub changes: Vec<Update>,
    /// Whether anything has used the entry between the two.
    pub is_read: bool,
    tests: u32,
}

impl Trail {
    /// Starts at one side of a comparison, or at a value that is asked about.
    pub fn new(machine: &Machine, frame: &Frame, gate: usize, other: Option<usize>) -> Trail {
        let bit = other.and_then(|other| machine.first_difference(frame, gate, other, ALL));
        let expected = other.zip(bit).map(|(other, bit)| (machine.bv(frame, other), bit));
        let bit = bit.unwrap_or(0);
        let cursor =
            Cursor { gate, index: None, bit, below: bit, above: machine.circuit[gate].width() - 1 - bit };
        Trail { cursor: Some(cursor), is_stored: false, expected, moves: Vec::new(), cut: None, entry: None }
    }

    /// Goes through one cycle. The cycles come in falling order.
    pub fn step(&mut self, machine: &Machine, frame: &Frame) {
        self.cursor = self.cursor.take().and_then(|cursor| self.follow(machine, frame, cursor));
        self.entry.iter_mut().for_each(|entry| entry.step(machine, frame));
    }

    fn follow(&mut self, machine: &Machine, frame: &Frame, start: Cursor) -> Option<Cursor> {
        let (circuit, mut cursor) = (&machine.circuit, start.clone());
        let was_stored = std::mem::replace(&mut self.is_stored, true);
        let register = match circuit[start.gate].kind {
            Kind::Register(register) if was_stored => Some(register),
            _ => None,
        };
        register.into_iter().for_each(|register| cursor.gate = circuit.registers[register].next);
        while let Some((gate, bit)) = back(machine, frame, &mut cursor) {
            if self.cut.is_none() && self.cuts_off(machine, frame, cursor.gate) {
                self.cut = Some((frame.cycle as u32, cursor.gate));
            }
            (cursor.gate, cursor.bit) = (gate, bit);
            (cursor.below, cursor.above) =
                (cursor.below.min(bit), cursor.above.min(circuit[gate].width() - 1 - bit));
        }
        let is_kept = (cursor.gate, cursor.bit, &cursor.index) == (start.gate, start.bit, &start.index);
        if let Some(register) = register.filter(|_| !is_kept) {
            self.note_move(machine, frame, register, start);
        }
        matches!(circuit[cursor.gate].kind, Kind::Register(_)).then_some(cursor)
    }

    fn note_move(&mut self, machine: &Machine, frame: &Frame, register: usize, place: Cursor) {
        // Of a shift through one register, only the way in is kept.
        self.moves.pop_if(|(last, update)| *last == register && update.index == place.index);
        self.moves.push((register, Update::new(machine, frame, register, place.index.clone(), place.bit)));
        if self.entry.is_none() && machine.circuit.registers[register].is_entry {
            let expected =
                self.expected.as_ref().filter(|_| place.below + place.above > 0).map(|(value, bit)| {
                    (place.bit - place.below, semantics::slice(value, bit + place.above, bit - place.below))
                });
            self.entry =
                Some(Entry { register, place, expected, changes: Vec::new(), is_read: false, tests: 0 });
        }
    }

    /// Whether an assignment drops set bits, either without a word or from just the value that the check expects.
    fn cuts_off(&self, machine: &Machine, frame: &Frame, place: usize) -> bool {
        let (circuit, gate) = (&machine.circuit, &machine.circuit[place]);
        let (Kind::Assignment, Some(item), Some(_)) = (&gate.kind, gate.item, gate.target) else {
            return false;
        };
        let (Kind::Slice { low: 0 }, &[whole]) =
            (&circuit[gate.operands[0]].kind, &circuit[gate.operands[0]].operands[..])
        else {
            return false;
        };
        let is_silent =
            item.targets().len() <= 1 && item.value().is_some_and(|it| it.kind == syntax::Kind::Name);
        let is_expected =
            self.expected.as_ref().is_some_and(|(it, _)| it.to_u64() == Some(frame.words[whole]));
        circuit[whole].is_word() && frame.words[whole] != frame.words[place] && (is_silent || is_expected)
    }
}

/// The operand and its bit that a cursor's bit is a copy of. This sets the cursor's index where it enters a memory.
fn back(machine: &Machine, frame: &Frame, cursor: &mut Cursor) -> Option<(usize, u32)> {
    let (circuit, bit) = (&machine.circuit, cursor.bit);
    let (gate, width) = (&circuit[cursor.gate], |gate: usize| circuit[gate].width());
    Some(match (&gate.kind, &gate.operands[..]) {
        (Kind::Assignment, &[value]) => (value, bit),
        (Kind::Choice, _) => (machine.arms(frame, cursor.gate).0, bit),
        (Kind::Slice { low }, &[whole]) => (whole, bit + low),
        (Kind::Extend { signed }, &[part]) if *signed || bit < width(part) => {
            (part, bit.min(width(part) - 1))
        }
        // A bit that an extension has added was lost with the rest of a wider value.
        (Kind::Extend { .. }, &[part]) => {
            (cursor.below, cursor.above) = (0, 0);
            (part, width(part) - 1)
        }
        (Kind::Binary(BinaryOp::Concat), &[_, low]) if bit < width(low) => (low, bit),
        (Kind::Binary(BinaryOp::Concat), &[high, low]) => (high, bit - width(low)),
        (Kind::Binary(op @ (BinaryOp::Lshr | BinaryOp::Shl)), &[value, amount]) => {
            let amount = u32::try_from(machine.bv(frame, amount).to_u64()?).ok()?;
            let from = if *op == BinaryOp::Shl { bit.checked_sub(amount) } else { bit.checked_add(amount) };
            (value, from.filter(|&from| from < width(value))?)
        }
        (Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b]) => {
            let is_neutral = |it| {
                let value = machine.bv(frame, it);
                if *op == BinaryOp::And { value.is_ones() } else { value.is_zero() }
            };
            // A mask is a constant, an inverse or a repeated bit.
            let is_mask = |it: usize| {
                matches!(
                    circuit[it].kind,
                    Kind::Constant(_) | Kind::Extend { signed: true } | Kind::Unary(UnaryOp::Not)
                )
            };
            match (is_neutral(a), is_neutral(b)) {
                (true, false) => (b, bit),
                (false, true) => (a, bit),
                (true, true) if is_mask(a) != is_mask(b) => (if is_mask(a) { b } else { a }, bit),
                _ => return None,
            }
        }
        (Kind::Read, &[memory, index]) => {
            cursor.index = Some(machine.bv(frame, index));
            (memory, bit)
        }
        (Kind::Write, &[before, index, word]) => {
            match cursor.index.take_if(|it| *it == machine.bv(frame, index)) {
                Some(_) => (word, bit),
                None => (before, bit),
            }
        }
        _ => return None,
    })
}

impl Entry {
    /// Whether the value that was overwritten is the one that the check expects.
    pub fn was_expected(&self) -> bool {
        self.expected.as_ref().zip(self.changes.first()).is_some_and(|((low, value), change)| {
            semantics::slice(&change.old, low + value.width() - 1, *low) == *value
        })
    }

    fn step(&mut self, machine: &Machine, frame: &Frame) {
        if self.changes.len() == 2 {
            return;
        }
        let (old, new) = machine.change(frame, self.register, self.place.index.as_ref());
        if old != new {
            self.changes.push(Update::new(
                machine,
                frame,
                self.register,
                self.place.index.clone(),
                self.place.bit,
            ));
        }
        if self.changes.len() == 1 && !self.is_read {
            self.is_read = self.is_used(machine, frame);
        }
    }

    /// Whether the entry has an effect on the subject or on another register in this cycle.
    fn is_used(&mut self, machine: &Machine, frame: &Frame) -> bool {
        let (circuit, own) = (&machine.circuit, machine.circuit.registers[self.register].gate);
        let is_entry = |place: usize| match (&self.place.index, &circuit[place].operands[..]) {
            (None, _) => place == own,
            (Some(index), &[memory, at]) => {
                memory == own && circuit[place].kind == Kind::Read && machine.bv(frame, at) == *index
            }
            _ => false,
        };
        if !(0..circuit.gates.len()).any(is_entry) {
            return false;
        }
        let mut live: Vec<Bits> = vec![0; circuit.gates.len()];
        let others = circuit.registers.iter().filter(|it| it.gate != own).map(|it| it.next);
        others.chain([circuit.subject]).for_each(|gate| live[gate] = ALL);
        self.tests += 1;
        self.tests > TESTS
            || (0..live.len()).rev().any(|place| {
                let bits = live[place];
                if bits != 0 {
                    machine.deciding(frame, place, bits, |operand, bits, is_critical| {
                        live[operand] |= if is_critical { bits } else { 0 }
                    });
                }
                bits != 0 && is_entry(place)
            })
    }
}
