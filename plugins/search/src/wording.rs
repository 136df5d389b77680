//! Logic as a predicate over the design's own names.

use cairn_model::symbols::{Kind, Signal, Type};
use cairn_model::{BinaryOp, Design, NodeId, Op, Sort, UnaryOp};
use rustc_hash::FxHashMap;

use crate::names::Names;

/// The most names and numbers in one text.
const MOST_TERMS: u32 = 12;

/// Every text is unsigned and exactly as wide as its node, so no operator around it changes its value.
pub struct Wording<'d> {
    design: &'d Design,
    pub names: Names<'d>,
    signals: FxHashMap<NodeId, (&'d str, &'d Signal)>,
}

impl<'d> Wording<'d> {
    pub fn new(design: &'d Design) -> Wording<'d> {
        let has_value =
            |it: &Signal| it.kind != Kind::Clock && !matches!(it.ty, Type::Array { packed: false, .. });
        let mut signals = Vec::from_iter(design.symbols.signals.iter().filter(|(_, it)| has_value(it)));
        signals.sort_by_key(|(name, it)| std::cmp::Reverse((it.kind, name.contains('$'), name.len())));
        let signals = signals.into_iter().map(|(name, it)| (it.node, (name.as_str(), it))).collect();
        Wording { design, names: Names::new(design), signals }
    }

    /// The signal that the sources declare for a node, with its name.
    pub fn signal(&self, node: NodeId) -> Option<(&'d str, &'d Signal)> {
        self.signals.get(&node).copied().filter(|(name, _)| !name.contains('$'))
    }

    /// That a one-bit node has a value. `None` if that takes too many words, or a value that has no name.
    pub fn condition(&self, node: NodeId, value: bool) -> Option<String> {
        self.truth(node, value, &mut { MOST_TERMS }).map(|text| match text.strip_prefix('(') {
            Some(inner) => inner[..inner.len() - 1].into(),
            None => text,
        })
    }

    pub fn word(&self, node: NodeId) -> Option<String> {
        self.text(node, &mut { MOST_TERMS })
    }

    fn name(&self, node: NodeId) -> Option<String> {
        let (text, ty) = match self.signals.get(&node) {
            Some((name, signal)) => (cairn_sva::spell(name), &signal.ty),
            None => self.names.of(node).map(|name| (name.text.clone(), name.ty))?,
        };
        Some(if ty.is_signed() { format!("$unsigned({text})") } else { text })
    }

    fn truth(&self, node: NodeId, value: bool, left: &mut u32) -> Option<String> {
        let model = &self.design.model;
        let sign = |yes: &'static str, no: &'static str| if value { yes } else { no };
        Some(match *model.op(node) {
            _ if let Some(name) = self.name(node) => {
                *left = left.checked_sub(1)?;
                format!("{}{name}", sign("", "!"))
            }
            Op::Unary(UnaryOp::Not, arg) => self.truth(arg, !value, left)?,
            Op::Unary(UnaryOp::RedOr, arg) => format!("({} {} 0)", self.text(arg, left)?, sign("!=", "==")),
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let joint = if (op == BinaryOp::And) == value { "&&" } else { "||" };
                format!("({} {joint} {})", self.truth(a, value, left)?, self.truth(b, value, left)?)
            }
            Op::Binary(op @ (BinaryOp::Eq | BinaryOp::Ult), a, b) => {
                let relation = if op == BinaryOp::Eq { sign("==", "!=") } else { sign("<", ">=") };
                let member = model.as_const(b).and_then(|it| it.narrow()).map(|it| self.names.value(a, it));
                format!("({} {relation} {})", self.text(a, left)?, member.or_else(|| self.text(b, left))?)
            }
            _ => format!("{}{}", sign("", "!"), self.operation(node, left)?),
        })
    }

    fn text(&self, node: NodeId, left: &mut u32) -> Option<String> {
        match self.design.model.sort(node) {
            Sort::Array { .. } => None,
            Sort::Bv(1) => self.truth(node, true, left),
            Sort::Bv(_) => {
                *left = left.checked_sub(1)?;
                let name = self.name(node).filter(|_| self.design.model.as_const(node).is_none());
                name.or_else(|| self.operation(node, left))
            }
        }
    }

    fn operation(&self, node: NodeId, left: &mut u32) -> Option<String> {
        use BinaryOp::*;
        let model = &self.design.model;
        *left = left.checked_sub(u32::from(model.width(node) == 1))?;
        let mut text = |node| self.text(node, left);
        Some(match *model.op(node) {
            Op::Const(ref value) => format!("{}'d{}", value.width(), value.to_big()),
            Op::Unary(UnaryOp::Not, arg) => format!("{{~{}}}", text(arg)?),
            Op::Unary(UnaryOp::RedAnd, arg) => format!("(&{})", text(arg)?),
            Op::Binary(Concat, high, low) => format!("{{{}, {}}}", text(high)?, text(low)?),
            Op::Binary(op, a, b) => {
                let signs = [(Add, "+"), (Sub, "-"), (And, "&"), (Or, "|"), (Xor, "^")];
                // A cast keeps the result from growing beside an unsized number.
                let (_, sign) = signs.into_iter().find(|it| it.0 == op)?;
                format!("{}'({} {sign} {})", model.width(node), text(a)?, text(b)?)
            }
            Op::Extend { arg, by: 0, .. } => text(arg)?,
            Op::Extend { arg, by, signed: false } => format!("{{{by}'d0, {}}}", text(arg)?),
            Op::Slice { arg, high, low } => {
                let part = |(name, signal): (&str, &Signal)| {
                    let (select, ty) = signal.ty.part(low.into(), (high - low + 1).into())?;
                    ty.is_none_or(|ty| !ty.is_signed()).then(|| cairn_sva::spell(name) + &select)
                };
                let whole = || Some(format!("{{{}}}[{high}:{low}]", text(arg)?));
                self.signals.get(&arg).copied().and_then(part).or_else(whole)?
            }
            Op::Ite(c, t, e) => format!("({} ? {} : {})", text(c)?, text(t)?, text(e)?),
            _ => return None,
        })
    }
}
