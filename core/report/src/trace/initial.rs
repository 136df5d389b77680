//! Names the uninitialised state that a trace relies on.

use std::collections::BTreeSet;

use cairn_model::symbols::{Kind, Type};
use cairn_model::{Bv, Design, Interpreter, NodeId, Op, Value};

use super::Source;

/// Each register and memory word with its value in hexadecimal. `first` is in cycle 0.
pub fn values(design: &Design, first: &Interpreter, relied: &BTreeSet<Source>) -> Vec<(String, String)> {
    let (mut values, mut named) = (Vec::new(), BTreeSet::new());
    let registers = design.symbols.signals.iter().filter(|(_, signal)| signal.kind == Kind::Register);
    for (name, signal) in registers {
        let parts = parts(design, signal.node);
        let within = |source: &&Source| matches!(source, Source::State(node) | Source::Word(node, _) if parts.contains(node));
        for source in relied.iter().filter(within).filter(|&source| named.insert(source)) {
            let value = match (source, first.value(signal.node)) {
                (Source::Word(_, address), Value::Array(array)) => (
                    name.clone() + &subscripts(&signal.ty, array.fill().width(), address),
                    format!("{:x}", array.read(address)),
                ),
                (_, Value::Array(array)) => (format!("{name}[*]"), format!("{:x}", array.fill())),
                (_, Value::Bv(value)) => (name.clone(), format!("{value:x}")),
            };
            if values.last() != Some(&value) {
                values.push(value);
            }
        }
    }
    for source in relied.iter().filter(|source| !named.contains(source)) {
        let (node, word) = match source {
            Source::State(node) => (*node, None),
            Source::Word(node, address) => (*node, Some(address)),
            Source::Unknown(_) => continue,
        };
        let value = match first.value(node) {
            Value::Bv(value) => value,
            Value::Array(array) => word.map_or(array.fill(), |address| array.read(address)),
        };
        values.push((format!("(unnamed state {})", node.index()), format!("{value:x}")));
    }
    values
}

/// The nodes that a register's value is put together from.
fn parts(design: &Design, register: NodeId) -> BTreeSet<NodeId> {
    let (mut parts, mut stack) = (BTreeSet::new(), vec![register]);
    while let Some(node) = stack.pop() {
        match design.model.op(node) {
            _ if !parts.insert(node) => {}
            // An asynchronous reset.
            &Op::Ite(_, then, otherwise) => stack.extend([then, otherwise]),
            op => stack.extend(op.operands()),
        }
    }
    parts
}

/// The indices of a memory's word, as the source counts them.
fn subscripts(mut ty: &Type, word_width: u32, address: &Bv) -> String {
    let Some(mut rest) = address.to_u64().filter(|&address| address < 1 << 62) else {
        return format!("[{address}]");
    };
    let mut text = String::new();
    while let Type::Array { range, element, .. } = ty
        && (text.is_empty() || ty.width() > word_width.into())
    {
        let words = (element.width() / u64::from(word_width)).max(1);
        text += &format!("[{}]", range.low() + (rest / words) as i64);
        (ty, rest) = (element, rest % words);
    }
    text
}
