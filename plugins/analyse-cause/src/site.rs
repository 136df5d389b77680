//! The gates at which a line can be wrong, the cases that each tells apart, and what it might do instead.
//!
//! A fix makes a line act otherwise in some case, such as when two operands are equal or a sum overflows.

use cairn_sdk::model::BinaryOp::*;
use cairn_sdk::model::semantics::{self, mask, signed};
use cairn_sdk::model::{Bv, UnaryOp};
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Kind};
use crate::machine::{Frame, Machine};
use crate::words::Names;

pub const CASES: usize = 6;
/// The case of an ordering whose operands are half their range apart, as when one has wrapped.
const APART: usize = 5;
/// The cases of arithmetic.
const FITS: usize = 0;
const TOO_GREAT: usize = 1;
const TOO_SMALL: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    /// One bit, whose value is its case.
    Bit,
    /// One bit, with a case for each pair of operands.
    Logic,
    /// A comparison, whose cases are by how much the operands differ: by 0, 1 or more, either way, or by very much.
    Comparison,
    Arithmetic {
        is_signed: bool,
    },
    /// Any other word, with one case.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Invert,
    Raise,
    Lower,
    Clear,
    Fill,
    /// Stop at the end of the range, and do not wrap.
    Saturate,
}

/// The copies of one operator of the sources, such as in each round of a loop. A fix changes them all.
pub struct Family {
    pub site: Site,
    pub gates: Vec<usize>,
}

pub fn families(circuit: &Circuit, names: &Names) -> Vec<Family> {
    let (mut families, mut places) = (Vec::new(), FxHashMap::default());
    for (place, gate) in circuit.gates.iter().enumerate() {
        let Some(site) = Site::of(circuit, names, place) else { continue };
        let alone = (gate.original.is_none() && gate.kind != Kind::Assignment).then_some(place);
        let key = (site, &gate.kind, gate.line, gate.original, gate.variable, alone);
        let family = *places.entry(key).or_insert(families.len());
        families.extend((family == families.len()).then(|| Family { site, gates: Vec::new() }));
        families[family].gates.push(place);
    }
    families
}

/// A gate's width before it was extended. A constant has none.
fn own_width(circuit: &Circuit, place: usize) -> Option<u32> {
    match (&circuit[place].kind, &circuit[place].operands[..]) {
        (Kind::Constant(_), _) => None,
        (Kind::Extend { .. }, &[part]) => own_width(circuit, part),
        (Kind::Binary(Concat), &[high, low]) if own_width(circuit, high).is_none() => own_width(circuit, low),
        _ => Some(circuit[place].width()),
    }
}

impl Site {
    fn of(circuit: &Circuit, names: &Names, place: usize) -> Option<Site> {
        let gate = &circuit[place];
        let is_narrow = gate.is_word() && gate.operands.iter().all(|&operand| circuit[operand].is_word());
        let is_signed = |&gate: &usize| {
            let named = circuit[gate].node.map_or(&[][..], |node| names.of(node));
            circuit[gate].kind == Kind::Extend { signed: true } || named.iter().any(|it| it.1.ty.is_signed())
        };
        let (line, first) = (gate.line?, &circuit[*gate.operands.first()?]);
        Some(match gate.kind {
            _ if gate.sort.is_array() => return None,
            Kind::Unary(UnaryOp::Not) if first.line == Some(line) => return None,
            Kind::Binary(Eq | Ult | Slt) if is_narrow => Site::Comparison,
            Kind::Binary(And | Or | Xor) if gate.width() == 1 => Site::Logic,
            Kind::Binary(Add | Sub | Mul | Shl) if is_narrow => {
                Site::Arithmetic { is_signed: gate.operands.iter().chain([&place]).any(is_signed) }
            }
            Kind::Assignment if matches!(first.kind, Kind::Slice { low: 0 }) && gate.width() > 1 => {
                let whole = first.operands[0];
                if circuit[whole].is_word() && !circuit[whole].is_leaf() {
                    Site::Arithmetic { is_signed: is_signed(&whole) }
                } else {
                    Site::Word
                }
            }
            Kind::Choice if gate.variable.is_some() => return None,
            Kind::Extend { .. } | Kind::Slice { .. } | Kind::Binary(Concat) => return None,
            _ if gate.width() == 1 => Site::Bit,
            _ => Site::Word,
        })
    }

    #[inline]
    pub fn case(self, circuit: &Circuit, frame: &Frame, place: usize) -> usize {
        let gate = &circuit[place];
        let number = |gate: usize, is_signed| match is_signed {
            true => i128::from(signed(frame.words[gate], circuit[gate].width())),
            false => frame.words[gate].into(),
        };
        let operand = |at: usize, is_signed| number(gate.operands[at], is_signed);
        match self {
            Site::Bit => frame.words[place] as usize,
            Site::Logic => (2 * operand(0, false) + operand(1, false)) as usize,
            Site::Comparison => {
                let is_signed = gate.kind == Kind::Binary(Slt);
                let difference = operand(0, is_signed) - operand(1, is_signed);
                let widths = [0, 1].map(|at| own_width(circuit, gate.operands[at]));
                let width = widths[0].min(widths[1]).filter(|&it| it > 2 && gate.kind != Kind::Binary(Eq));
                match width.is_some_and(|width| difference.abs() >> (width - 1) != 0) {
                    true => APART,
                    false => (difference.clamp(-2, 2) + 2) as usize,
                }
            }
            Site::Arithmetic { is_signed } => {
                let a = operand(0, is_signed);
                let exact = match gate.kind {
                    Kind::Binary(Add) => a + operand(1, is_signed),
                    Kind::Binary(Sub) => a - operand(1, is_signed),
                    Kind::Binary(Mul) => a.saturating_mul(operand(1, is_signed)),
                    Kind::Binary(_) => a.saturating_mul(1 << operand(1, false).min(64)),
                    _ => number(circuit[gate.operands[0]].operands[0], is_signed),
                };
                [TOO_SMALL, FITS, TOO_GREAT][(exact.cmp(&number(place, is_signed)) as i8 + 1) as usize]
            }
            Site::Word => 0,
        }
    }

    pub fn actions(self, case: usize) -> &'static [Action] {
        match self {
            Site::Bit | Site::Logic | Site::Comparison => &[Action::Invert],
            Site::Arithmetic { .. } if case != FITS => &[Action::Saturate],
            Site::Arithmetic { .. } | Site::Word => {
                &[Action::Lower, Action::Raise, Action::Clear, Action::Fill]
            }
        }
    }

    /// The value that the gate gives under `action`, in place of its own.
    pub fn changed(self, machine: &Machine, frame: &Frame, place: usize, action: Action) -> Bv {
        let value = machine.bv(frame, place);
        let (width, one) = (value.width(), Bv::new(value.width(), 1));
        match action {
            Action::Invert => semantics::unary(UnaryOp::Not, &value),
            Action::Raise => semantics::binary(Add, &value, &one),
            Action::Lower => semantics::binary(Sub, &value, &one),
            Action::Clear => Bv::zero(width),
            Action::Fill => Bv::ones(width),
            Action::Saturate => {
                let most = mask(width) >> u32::from(self == Site::Arithmetic { is_signed: true });
                let is_too_great = self.case(&machine.circuit, frame, place) == TOO_GREAT;
                Bv::new(width, if is_too_great { most } else { !most })
            }
        }
    }
}
