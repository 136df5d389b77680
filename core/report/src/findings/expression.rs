//! A model's logic as a SystemVerilog expression over the design's names.

use std::collections::{BTreeMap, BTreeSet};

use cairn_hunt::Obligation;
use cairn_model::symbols::{Range, Type};
use cairn_model::{BinaryOp, Bv, Design, Model, NodeId, Op, UnaryOp};
use cairn_sva::spell;

/// The most operands in one expression.
const MOST_OPERANDS: usize = 300;

/// The bits that must all be 1 for each of `roots` to be, each once.
pub fn conjuncts(model: &Model, roots: &[NodeId]) -> Vec<NodeId> {
    let (mut open, mut seen, mut parts) =
        (Vec::from_iter(roots.iter().rev().copied()), BTreeSet::new(), Vec::new());
    while let Some(node) = open.pop() {
        match *model.op(node) {
            _ if !seen.insert(node) => {}
            Op::Binary(BinaryOp::And, a, b) => open.extend([b, a]),
            _ => parts.push(node),
        }
    }
    parts
}

pub struct Speller<'d> {
    design: &'d Design,
    names: BTreeMap<NodeId, &'d str>,
}

impl<'d> Speller<'d> {
    pub fn new(design: &'d Design) -> Speller<'d> {
        Speller { design, names: design.symbols.names() }
    }

    /// A bit of an obligation's model. `None` if it is too long.
    pub fn condition(
        &self,
        Obligation { model, originals, .. }: &Obligation,
        node: NodeId,
    ) -> Option<String> {
        Some(Writer { speller: self, model, originals, room: MOST_OPERANDS }.term(node)?.text)
    }
}

/// An expression, with its outermost operator if that needs brackets within another.
struct Term {
    text: String,
    operator: Option<&'static str>,
}

impl Term {
    fn primary(text: String) -> Term {
        Term { text, operator: None }
    }

    /// The text as an operand of `outer`.
    fn within(self, outer: &str) -> String {
        let is_logical = |operator: &str| ["&&", "||"].contains(&operator);
        match self.operator {
            None => self.text,
            Some(inner)
                if is_logical(outer) && (inner == outer || ["==", "!=", "<", ">="].contains(&inner)) =>
            {
                self.text
            }
            Some(_) => format!("({})", self.text),
        }
    }

    fn join(self, operator: &'static str, other: Term) -> Term {
        let text = format!("{} {operator} {}", self.within(operator), other.within(operator));
        Term { text, operator: Some(operator) }
    }

    fn after(self, prefix: &str) -> Term {
        Term::primary(format!("{prefix}{}", self.within("")))
    }

    fn call(self, function: &str) -> Term {
        Term::primary(format!("{function}({})", self.text))
    }
}

struct Writer<'w> {
    speller: &'w Speller<'w>,
    model: &'w Model,
    originals: &'w BTreeMap<NodeId, NodeId>,
    room: usize,
}

impl<'w> Writer<'w> {
    /// The name and type of a register or an input. Other logic is written out, since many lines may share it.
    fn signal(&self, node: NodeId) -> Option<(&'w str, &'w Type)> {
        let name = *self.speller.names.get(self.originals.get(&node)?)?;
        Some((name, &self.speller.design.symbols.signals[name].ty))
    }

    fn term(&mut self, node: NodeId) -> Option<Term> {
        self.room = self.room.checked_sub(1)?;
        let width = self.model.width(node);
        Some(match *self.model.op(node) {
            _ if let Some((name, ty)) = self.signal(node) => match ty.is_signed() {
                true => Term::primary(spell(name)).call("$unsigned"),
                false => Term::primary(spell(name)),
            },
            Op::Const(ref value) => Term::primary(literal(value)),
            Op::Input(index) => Term::primary(format!("(unnamed input {index})")),
            Op::State(index) => Term::primary(format!("(unnamed state {index})")),
            Op::Unary(UnaryOp::Not, a) if width == 1 => self.negation(a)?,
            Op::Unary(UnaryOp::Not, a) => self.term(a)?.after("~"),
            Op::Unary(UnaryOp::RedAnd, a) => self.term(a)?.after("&").call(""),
            Op::Unary(UnaryOp::RedOr, a) => self.term(a)?.after("|").call(""),
            Op::Unary(UnaryOp::RedXor, a) => self.term(a)?.after("^").call(""),
            Op::Binary(BinaryOp::Eq, a, b) => self.equation(a, "==", b)?,
            Op::Binary(op, a, b) => self.binary(op, a, b)?,
            Op::Slice { arg, high, low } => self.slice(arg, high, low)?,
            Op::Extend { arg, by, signed: false } => {
                Term::primary(format!("{{{by}'d0, {}}}", self.term(arg)?.text))
            }
            Op::Extend { arg, .. } => {
                self.term(arg)?.call("$signed").call(&format!("{width}'")).call("$unsigned")
            }
            Op::Ite(c, t, e) => {
                let (c, t, e) =
                    (self.term(c)?.within(""), self.term(t)?.within(""), self.term(e)?.within(""));
                Term { text: format!("{c} ? {t} : {e}"), operator: Some("?") }
            }
            Op::Read(memory, index) => {
                let first = match self.signal(memory) {
                    Some((_, Type::Array { range, element, .. })) if element.width() == u64::from(width) => {
                        range.low()
                    }
                    _ => return None,
                };
                let offset = if first == 0 { String::new() } else { format!(" + {first}") };
                Term::primary(format!(
                    "{}[{}{offset}]",
                    self.term(memory)?.text,
                    self.term(index)?.within("")
                ))
            }
            Op::Write(..) => return None,
        })
    }

    /// The opposite of a bit, with the negation moved inwards.
    fn negation(&mut self, node: NodeId) -> Option<Term> {
        self.room = self.room.checked_sub(1)?;
        Some(match *self.model.op(node) {
            Op::Unary(UnaryOp::Not, a) => self.term(a)?,
            Op::Binary(BinaryOp::And, a, b) => self.negation(a)?.join("||", self.negation(b)?),
            Op::Binary(BinaryOp::Or, a, b) => self.negation(a)?.join("&&", self.negation(b)?),
            Op::Binary(BinaryOp::Eq, a, b) => self.equation(a, "!=", b)?,
            Op::Binary(BinaryOp::Ult, a, b) => self.term(a)?.join(">=", self.term(b)?),
            _ => self.term(node)?.after("!"),
        })
    }

    /// A comparison, with a constant on the right and by its name if it is a member of an enum.
    fn equation(&mut self, a: NodeId, operator: &'static str, b: NodeId) -> Option<Term> {
        let (a, b) = if self.model.as_const(a).is_some() { (b, a) } else { (a, b) };
        let constants = &self.speller.design.symbols.constants;
        let member = match self.signal(a) {
            Some((_, Type::Enum { members, .. })) => members
                .iter()
                .find(|key| constants.get(*key).is_some_and(|it| Some(&it.value) == self.model.as_const(b))),
            _ => None,
        };
        let right = member.map(|key| Term::primary(spell(key))).or_else(|| self.term(b))?;
        Some(self.term(a)?.join(operator, right))
    }

    fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> Option<Term> {
        use BinaryOp::*;
        let (is_bit, a, b) = (self.model.width(a) == 1, self.term(a)?, self.term(b)?);
        let operator = match op {
            Concat => return Some(Term::primary(format!("{{{}, {}}}", a.text, b.text))),
            Slt => return Some(a.call("$signed").join("<", b.call("$signed"))),
            Ashr => return Some(a.call("$signed").join(">>>", b).call("$unsigned")),
            And if is_bit => "&&",
            Or if is_bit => "||",
            And => "&",
            Or => "|",
            Xor => "^",
            Eq => "==",
            Ult => "<",
            Add => "+",
            Sub => "-",
            Mul => "*",
            Udiv => "/",
            Urem => "%",
            Shl => "<<",
            Lshr => ">>",
        };
        Some(a.join(operator, b))
    }

    /// Bits of a vector by their declared indices, and of anything else by their places in a concatenation.
    fn slice(&mut self, whole: NodeId, high: u32, low: u32) -> Option<Term> {
        let (text, range) = match self.signal(whole) {
            Some((name, Type::Vector { range, .. } | Type::Enum { range, .. })) => (spell(name), *range),
            _ => (format!("{{{}}}", self.term(whole)?.text), Range { left: 1, right: 0 }),
        };
        let index = |bit: u32| range.right + i64::from(bit) * (range.left - range.right).signum();
        Some(Term::primary(match high == low {
            true => format!("{text}[{}]", index(low)),
            false => format!("{text}[{}:{}]", index(high), index(low)),
        }))
    }
}

/// A sized literal, in decimal if it is small.
pub fn literal(value: &Bv) -> String {
    match value.to_u64() {
        Some(number @ ..0x100_0000) => format!("{}'d{number}", value.width()),
        _ => value.to_string(),
    }
}
