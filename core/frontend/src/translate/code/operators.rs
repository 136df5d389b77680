//! The cells that are one operator of the sources. They are noted as written, whatever the model makes of them.

use cairn_model::code::{Operator, Site};
use cairn_model::{BinaryOp, NodeId, UnaryOp};

use super::{Notes, Tap, ZERO};
use crate::netlist::Cell;
use crate::netlist::written::Chooses;
use crate::translate::words::{Value, Words};

impl<'c> Notes<'c> {
    /// Notes a cell that has just been translated. `unknowns` are those that were made for it, and `is_plain` says
    /// that it has the usual meaning of its kind.
    pub fn cell(&mut self, words: &mut Words, cell: &'c Cell, unknowns: &[NodeId], is_plain: bool) {
        if cell.in_loop.is_some() || cell.inputs().next().is_none() {
            return;
        }
        self.enter(&cell.kind, &cell.span, cell.chooses);
        let is_open = |port| cell.port(port).iter().any(|bit| words.value(*bit) == Value::Open);
        let result = match cell.kind.as_str() {
            _ if !is_plain || is_open("S") => None,
            "$mux" => self.choice(words, cell, unknowns),
            _ if is_open("A") || is_open("B") => None,
            "$bwmux" => self.blend(words, cell),
            _ => self.operator(words, cell),
        };
        let result = result.unwrap_or_else(|| self.expand_cell(words, cell));
        for (bit, tap) in cell.output().iter().zip(resized(&result, cell.output().len(), false)) {
            bit.net().into_iter().for_each(|net| self.drivers[net] = Some(tap));
        }
    }

    fn choice(&mut self, words: &Words, cell: &Cell, unknowns: &[NodeId]) -> Option<Vec<Tap>> {
        let [mut select, mut then, mut otherwise] = ["S", "B", "A"].map(|port| self.port(words, cell, port));
        // Each stretch of `x` has an unknown of its own.
        let mut open =
            unknowns.iter().flat_map(|&node| (0..words.model.width(node)).map(move |bit| (node, bit)));
        for (taps, port) in [(&mut then, "B"), (&mut otherwise, "A")] {
            for (tap, _) in
                taps.iter_mut().zip(cell.port(port)).filter(|it| words.value(*it.1) == Value::Open)
            {
                *tap = open.next().map(|(node, bit)| Tap::Node(node, bit))?;
            }
        }
        let is_tick = self.circuit.time.domains().iter().any(|domain| cell.port("S") == [domain.tick]);
        let operator = match (cell.chooses, select[0]) {
            (_, Tap::Known(is_set)) => return Some(if is_set { then } else { otherwise }),
            (chooses, _) if is_tick || matches!(chooses, Some(Chooses::Nothing)) => {
                self.at = None;
                Operator::Select
            }
            (chooses, _) => Operator::Choice(chooses.and_then(|it| self.chosen(it))),
        };
        if let Some(Chooses::Reset(_, false)) = cell.chooses {
            select = self.unary(UnaryOp::Not, &select);
            std::mem::swap(&mut then, &mut otherwise);
        }
        Some(self.add(operator, &[&select, &then, &otherwise], then.len()))
    }

    /// A choice for each stretch of bits that one bit of the mask decides.
    fn blend(&mut self, words: &mut Words, cell: &Cell) -> Option<Vec<Tap>> {
        let [mask, mut then, otherwise] = ["S", "B", "A"].map(|port| self.port(words, cell, port));
        let stretches = words.split_mask(&words.values(cell.port("S")));
        (stretches.len() < mask.len() || mask.len() == 1).then_some(())?;
        if let Some(target) = cell.chooses.and_then(|it| self.chosen(it)) {
            then = self.add(Operator::Assignment(target, Site::Here), &[&then], then.len());
        }
        let mut result = Vec::new();
        for (bits, _) in stretches {
            let (then, otherwise) = (&then[bits.clone()], &otherwise[bits.clone()]);
            result.extend(match mask[bits.start] {
                Tap::Known(is_set) => (if is_set { then } else { otherwise }).to_vec(),
                select => self.add(Operator::Select, &[&[select], then, otherwise], bits.len()),
            });
        }
        Some(result)
    }

    fn operator(&mut self, words: &Words, cell: &Cell) -> Option<Vec<Tap>> {
        let (kind, width) = (cell.kind.as_str(), cell.output().len());
        let [a, b] = ["A", "B"].map(|port| self.port(words, cell, port));
        let (a_signed, signed) = (cell.flag("A_SIGNED"), cell.flag("A_SIGNED") && cell.flag("B_SIGNED"));
        // What a parameter switches off is left out.
        let is_known = |taps: &[Tap]| taps.iter().all(|tap| matches!(tap, Tap::Known(_)));
        let is_logic = matches!(kind, "$and" | "$or" | "$logic_and" | "$logic_or");
        let result = words.values(cell.output());
        if result.iter().all(|value| matches!(value, Value::Known(_)))
            && (is_known(&a) && is_known(&b) || is_logic && (is_known(&a) || is_known(&b)))
        {
            return Some(result.iter().map(|value| Tap::Known(*value == Value::Known(true))).collect());
        }
        let mut both = |op| self.binary(op, &resized(&a, width, signed), &resized(&b, width, signed));
        let result = match kind {
            "$pos" => resized(&a, width, a_signed),
            "$and" => both(BinaryOp::And),
            "$or" => both(BinaryOp::Or),
            "$xor" | "$xnor" => both(BinaryOp::Xor),
            "$add" => both(BinaryOp::Add),
            "$sub" => both(BinaryOp::Sub),
            "$mul" => both(BinaryOp::Mul),
            "$not" => self.unary(UnaryOp::Not, &resized(&a, width, a_signed)),
            "$reduce_and" if !a.is_empty() => self.unary(UnaryOp::RedAnd, &a),
            "$reduce_xor" | "$reduce_xnor" if !a.is_empty() => self.unary(UnaryOp::RedXor, &a),
            "$reduce_or" | "$reduce_bool" | "$logic_not" => self.any(&a),
            "$logic_and" | "$logic_or" => {
                let (a, b) = (self.any(&a), self.any(&b));
                self.binary(if kind == "$logic_and" { BinaryOp::And } else { BinaryOp::Or }, &a, &b)
            }
            "$eq" | "$eqx" | "$ne" | "$nex" => self.compare(BinaryOp::Eq, &a, &b, signed),
            "$lt" | "$ge" => self.compare(BinaryOp::Ult, &a, &b, signed),
            "$gt" | "$le" => self.compare(BinaryOp::Ult, &b, &a, signed),
            _ => return None,
        };
        Some(if cell.is_inverted() { self.unary(UnaryOp::Not, &result) } else { result })
    }

    fn unary(&mut self, op: UnaryOp, a: &[Tap]) -> Vec<Tap> {
        self.add(Operator::Unary(op), &[a], if op == UnaryOp::Not { a.len() } else { 1 })
    }

    fn binary(&mut self, op: BinaryOp, a: &[Tap], b: &[Tap]) -> Vec<Tap> {
        self.add(Operator::Binary(op), &[a, b], a.len())
    }

    fn any(&mut self, a: &[Tap]) -> Vec<Tap> {
        match a.iter().rposition(|tap| *tap != ZERO) {
            None => vec![ZERO],
            Some(0) => vec![a[0]],
            Some(top) => self.unary(UnaryOp::RedOr, &a[..=top]),
        }
    }

    /// Compares two operands, without the leading zeros that they share.
    fn compare(&mut self, op: BinaryOp, a: &[Tap], b: &[Tap], signed: bool) -> Vec<Tap> {
        let width = a.len().max(b.len()).max(1);
        let (a, b) = (resized(a, width, signed), resized(b, width, signed));
        let needed = a.iter().zip(&b).rposition(|pair| pair != (&ZERO, &ZERO)).map_or(0, |top| top + 1);
        let op = if op == BinaryOp::Ult && signed && needed == width { BinaryOp::Slt } else { op };
        self.add(Operator::Binary(op), &[&a[..needed.max(1)], &b[..needed.max(1)]], 1)
    }
}

fn resized(taps: &[Tap], width: usize, signed: bool) -> Vec<Tap> {
    let fill = taps.last().copied().filter(|_| signed).unwrap_or(ZERO);
    taps.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}
