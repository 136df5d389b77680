//! A change in the words of its own line.

use std::collections::BTreeSet;

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::symbols::Type;
use cairn_sdk::model::{BinaryOp, Bv, UnaryOp, semantics};

use super::Study;
use super::change::{Action, Change, Mistake, Use};
use super::sites::{Found, Shape};
use super::terms::{Form, TermId};
use crate::circuit::{Gate, Kind, Piece};
use crate::sources::scope_of;
use crate::words::{Words, listed};

pub struct Phrases<'p> {
    pub study: &'p Study,
    pub words: &'p Words,
    pub change: &'p Change,
    /// The copy of the site that is told of.
    pub at: Use,
}

impl Phrases<'_> {
    /// Words such as `full in place of empty`.
    pub fn change(&self) -> String {
        let text = match self.change.guard {
            Some(_) if self.change.mistake == Mistake::MissingAssignment => {
                self.assignment() + " in this branch"
            }
            Some((term, true)) => format!("{} when {}", self.action(), self.term(term)),
            Some((term, false)) => format!("{} unless {}", self.action(), self.term(term)),
            None => self.action(),
        };
        let scopes = super::scopes::outwards(self.at.place.scope).filter(|it| !it.is_empty());
        scopes.fold(text, |text, scope| without_scope(&text, scope))
    }

    fn found(&self) -> &Found {
        &self.study.found[self.change.site]
    }

    fn gate(&self) -> &Gate {
        &self.study.logic.circuit[self.at.gate]
    }

    /// The gate whose value is changed.
    fn own(&self) -> usize {
        self.at.operand.map_or(self.at.gate, |operand| self.gate().operands[operand])
    }

    fn spelt(&self, gate: usize) -> Option<String> {
        let (circuit, words) = (&self.study.logic.circuit, self.words);
        let constant = self.study.logic.model.as_const(self.study.logic.values[gate]);
        let name = words.name(circuit, circuit.bare(gate), self.gate().line).filter(|_| gate != self.at.gate);
        name.map(|it| it.text)
            .or(constant.map(|it| words.value(self.ty(), it)))
            .or_else(|| words.expression(circuit, gate))
    }

    /// The enum that the gate assigns or compares, whose members name its constants.
    fn ty(&self) -> Option<&'static Type> {
        let (circuit, gate) = (&self.study.logic.circuit, self.gate());
        let ty = match gate.kind {
            Kind::Binary(BinaryOp::Eq) => {
                gate.operands.iter().find_map(|&it| self.words.name(circuit, circuit.bare(it), gate.line)?.ty)
            }
            Kind::Assignment | Kind::Choice => self.words.part(gate.target?, gate.width())?.ty,
            _ => None,
        };
        ty.filter(|it| matches!(it, Type::Enum { signed: false, .. }))
    }

    fn part(&self) -> String {
        self.spelt(self.own()).unwrap_or_else(|| match self.gate().kind {
            Kind::Condition => "the condition".into(),
            Kind::Assignment => "the assigned value".into(),
            _ => "a part of the line".into(),
        })
    }

    /// The part, in parentheses if it is an operation.
    fn enclosed(&self) -> String {
        self.spelt(self.own()).map_or_else(|| self.part(), bracketed)
    }

    /// The names on a line of declarations that a change of width is made to.
    fn declared(&self) -> String {
        let gates =
            self.study.sites[self.change.site].uses.iter().map(|it| &self.study.logic.circuit[it.gate]);
        let names: BTreeSet<_> =
            gates.filter_map(|it| it.signal.or(it.target)).map(|it| bare_name(it.name).to_string()).collect();
        listed(&Vec::from_iter(names))
    }

    fn number(&self, value: u64) -> String {
        let width = self.found().width;
        self.words.value(self.ty(), &if value == u64::MAX { Bv::ones(width) } else { Bv::new(width, value) })
    }

    fn assignment(&self) -> String {
        let variable = if let Shape::Variable(name) = self.found().shape { name } else { "the variable" };
        match self.change.action {
            Action::Set(value) => format!("{variable} set to {}", self.number(value)),
            Action::Take(term) => format!("{variable} set to {}", self.term(term)),
            Action::Step(by) => format!("{variable} {} by 1", if by > 0 { "raised" } else { "lowered" }),
            _ => format!("{variable} inverted"),
        }
    }

    /// The constant that a change makes of a constant.
    fn new_constant(&self) -> Option<Bv> {
        let old = self.study.logic.model.as_const(self.study.logic.values[self.own()])?;
        let bit = |at| Bv::from_bits((0..old.width()).map(|it| it == at));
        Some(match self.change.action {
            Action::Invert => semantics::unary(UnaryOp::Not, old),
            Action::Step(by) => semantics::binary(
                if by > 0 { BinaryOp::Add } else { BinaryOp::Sub },
                old,
                &Bv::new(old.width(), by.unsigned_abs()),
            ),
            Action::FlipBit(at) => semantics::binary(BinaryOp::Xor, old, &bit(at)),
            _ => return None,
        })
    }

    fn action(&self) -> String {
        let (part, gate) = (self.part(), self.gate());
        let instead = |new: String| format!("{new} in place of {part}");
        match self.change.action {
            _ if let Some(value) = self.new_constant() => instead(self.words.value(self.ty(), &value)),
            Action::Set(value) if self.found().shape == Shape::Guard => {
                format!(
                    "the condition for {} taken as {}",
                    gate.variable.unwrap_or("one variable"),
                    value != 0
                )
            }
            Action::Set(value) if self.found().width == 1 => format!("{part} taken as {}", value != 0),
            Action::Set(value) => instead(self.number(value)),
            Action::Take(term) => instead(self.term(term)),
            Action::Bits(term, by) => {
                let piece =
                    Piece { name: self.study.terms[term].path, low: self.at.low.saturating_add_signed(by) };
                let bits = self
                    .words
                    .part(piece, self.found().width)
                    .map(|it| without_scope(&it.text, scope_of(piece.name)));
                instead(bits.unwrap_or(format!("other bits of {}", self.study.terms[term].name)))
            }
            Action::Only(kept) => instead(self.spelt(gate.operands[kept]).unwrap_or("one operand".into())),
            Action::Invert => format!("{} inverted", self.enclosed()),
            Action::FlipBit(bit) => format!("bit {bit} of {part} inverted"),
            Action::Step(by) => {
                format!("{} {} by {}", self.enclosed(), if by > 0 { "raised" } else { "lowered" }, by.abs())
            }
            Action::Summand(op, term) => {
                let way = if op == BinaryOp::Add { "raised" } else { "lowered" };
                format!("{} {way} by {}", self.enclosed(), self.term(term))
            }
            Action::Shift(is_left) => {
                format!("{part} shifted {} by 1", if is_left { "left" } else { "right" })
            }
            Action::Reselect(by) => {
                format!("{part} selected from {} bits", if by > 0 { "higher" } else { "lower" })
            }
            Action::Widen => format!("one more bit in {}, and in what it is assigned", self.declared()),
            Action::ClearTop => format!("one bit less in {}", self.declared()),
            Action::Binary { op, is_swapped, is_negated } => self.operator(op, is_swapped, is_negated),
            Action::Unary(op) => {
                let sign = [(UnaryOp::RedAnd, "&"), (UnaryOp::RedOr, "|")].into_iter().find(|it| it.0 == op);
                instead(format!(
                    "{}{}",
                    sign.map_or("^", |it| it.1),
                    self.spelt(gate.operands[0]).map_or("…".into(), bracketed)
                ))
            }
            Action::Behind(_) => {
                format!("{part} decided by the sign of the difference, as for numbers that wrap")
            }
            Action::Extend { signed } => {
                format!("an operand taken as {}", if signed { "signed" } else { "unsigned" })
            }
        }
    }

    /// The circuit has `a <= 8` as `!(8 < a)`, which is turned back.
    fn operator(&self, op: BinaryOp, is_swapped: bool, is_negated: bool) -> String {
        let (circuit, gate) = (&self.study.logic.circuit, self.gate());
        let is_comparison = matches!(op, BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt);
        let is_inverse =
            |&it: &usize| circuit[it].kind == Kind::Unary(UnaryOp::Not) && circuit[it].item == gate.item;
        let inverse =
            self.study.logic.readers[self.at.gate].iter().copied().find(is_inverse).filter(|_| is_comparison);
        let is_turned = is_comparison && matches!(circuit[gate.operands[0]].kind, Kind::Constant(_));
        let operand =
            |at: bool| self.spelt(gate.operands[usize::from(at != is_turned)]).map_or("…".into(), bracketed);
        let text = |op, is_swapped: bool, is_negated: bool| {
            let sign = sign(op, gate.width(), is_swapped != is_turned, is_negated != inverse.is_some());
            format!("{} {sign} {}", operand(false), operand(true))
        };
        let Kind::Binary(own) = gate.kind else { unreachable!("only an operator gets another") };
        let signing = match (own, op) {
            (BinaryOp::Ult, BinaryOp::Slt) => "a signed ",
            (BinaryOp::Slt, BinaryOp::Ult) => "an unsigned ",
            _ => "",
        };
        format!("{signing}{} in place of {}", text(op, is_swapped, is_negated), text(own, false, false))
    }

    fn term(&self, term: TermId) -> String {
        let term = &self.study.terms[term];
        let (name, line) = (term.name, term.line.number);
        match term.form {
            Form::Signal => name.into(),
            Form::Field(field) => format!("{name}.{field}"),
            Form::Element => format!("{name}[{}]", self.at.place.index.unwrap_or(0)),
            Form::Any => format!("{name} != 0"),
            Form::All => format!("&{name}"),
            Form::Is(value) => {
                format!(
                    "{name} == {}",
                    self.words.value(
                        self.words.whole(term.path).ty.filter(|it| !it.is_signed()),
                        &Bv::new(u64::BITS - (value | 8).leading_zeros(), value)
                    )
                )
            }
            Form::Assigned => format!("the value of line {line}"),
            Form::Test(_) | Form::Branch => {
                let spelt = term.gate.and_then(|gate| self.words.expression(&self.study.logic.circuit, gate));
                spelt.unwrap_or(format!("the test of line {line} holds"))
            }
        }
    }
}

fn bracketed(text: String) -> String {
    if text.contains(' ') { format!("({text})") } else { text }
}

/// A text whose names no longer begin with a scope.
fn without_scope(text: &str, scope: &str) -> String {
    let (prefix, is_boundary) = (format!("{scope}."), |it: char| " (![~&|^".contains(it));
    text.split_inclusive(' ')
        .map(|word| {
            let start = word.len() - word.trim_start_matches(is_boundary).len();
            word[start..]
                .strip_prefix(&prefix)
                .map_or(word.into(), |rest| format!("{}{rest}", &word[..start]))
        })
        .collect()
}

fn sign(op: BinaryOp, width: u32, is_swapped: bool, is_negated: bool) -> &'static str {
    use BinaryOp::*;
    match (op, is_swapped, is_negated) {
        (And, ..) if width == 1 => "&&",
        (Or, ..) if width == 1 => "||",
        (And, ..) => "&",
        (Or, ..) => "|",
        (Xor, ..) => "^",
        (Add, ..) => "+",
        (Sub, ..) => "-",
        (Mul, ..) => "*",
        (Shl, ..) => "<<",
        (Lshr, ..) => ">>",
        (Ashr, ..) => ">>>",
        (Eq, _, false) => "==",
        (Eq, _, true) => "!=",
        (_, false, false) => "<",
        (_, false, true) => ">=",
        (_, true, false) => ">",
        (_, true, true) => "<=",
    }
}
