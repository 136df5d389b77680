//! The meaning of each of Yosys's combinational cells.

use cairn_model::{BinaryOp, NodeId, UnaryOp};

use super::words::{Value, Words, ZERO, resized};
use crate::netlist::Cell;

/// Sets the cell's output, and gives its node. `None` for a kind that is not known.
pub fn translate(words: &mut Words, cell: &Cell) -> Option<NodeId> {
    let kind = cell.kind.as_str();
    let width = cell.output().len();
    let [a, b, s] = ["A", "B", "S"].map(|port| words.values(cell.port(port)));
    let (a_signed, b_signed) = (cell.flag("A_SIGNED"), cell.flag("B_SIGNED"));
    let signed = a_signed && b_signed;
    let widest = width.max(a.len());
    let signed_b = || b.iter().copied().chain((!b_signed).then_some(ZERO)).collect::<Vec<Value>>();
    let both = |words: &mut Words, op| {
        let (a, b) = (words.join(&resized(&a, width, signed)), words.join(&resized(&b, width, signed)));
        words.model.binary(op, a, b)
    };
    let reduced = |words: &mut Words, op| {
        let a = words.join(&a);
        words.model.unary(op, a)
    };
    let node = match kind {
        "$pos" => words.join(&resized(&a, width, a_signed)),
        "$not" => {
            let inverted = words.invert(&resized(&a, width, a_signed));
            words.join(&inverted)
        }
        "$neg" => {
            let a = words.join(&resized(&a, width, a_signed));
            words.model.negate(a)
        }
        "$and" => both(words, BinaryOp::And),
        "$or" => both(words, BinaryOp::Or),
        "$xor" | "$xnor" => both(words, BinaryOp::Xor),
        "$add" => both(words, BinaryOp::Add),
        "$sub" => both(words, BinaryOp::Sub),
        "$mul" => both(words, BinaryOp::Mul),
        "$div" | "$mod" => {
            let widest = widest.max(b.len());
            words.divide(kind == "$mod", &resized(&a, widest, signed), &resized(&b, widest, signed), signed)
        }
        "$pow" => words.power(&resized(&a, widest, a_signed), a_signed, &signed_b()),
        "$reduce_and" => reduced(words, UnaryOp::RedAnd),
        "$reduce_xor" | "$reduce_xnor" => reduced(words, UnaryOp::RedXor),
        "$reduce_or" | "$reduce_bool" | "$logic_not" => words.any(&a),
        "$logic_and" | "$logic_or" => {
            let (a, b) = (words.any(&a), words.any(&b));
            words.model.binary(if kind == "$logic_and" { BinaryOp::And } else { BinaryOp::Or }, a, b)
        }
        "$eq" | "$eqx" | "$ne" | "$nex" => words.equal(&a, &b, signed),
        "$lt" | "$ge" => words.less(&a, &b, signed),
        "$gt" | "$le" => words.less(&b, &a, signed),
        "$shl" | "$sshl" => words.shift(BinaryOp::Shl, &resized(&a, width, a_signed), &b),
        "$sshr" if a_signed => words.shift(BinaryOp::Ashr, &resized(&a, widest, true), &b),
        "$shr" | "$sshr" => words.shift(BinaryOp::Lshr, &resized(&a, widest, a_signed), &b),
        "$shift" => words.window(&resized(&a, widest, a_signed), &signed_b(), width),
        "$shiftx" => words.open_window(&a, &signed_b(), width),
        "$mux" => {
            let select = words.join(&s);
            words.choose(select, &b, &a)
        }
        "$bwmux" => words.blend(&s, &b, &a),
        "$bmux" => words.select(&a, width, &s),
        "$demux" => words.place(&a, &s),
        _ => return None,
    };
    let node = if cell.is_inverted() { words.model.not(node) } else { node };
    words.drive(cell.output(), node);
    Some(node)
}
