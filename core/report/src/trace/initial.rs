//! Names the uninitialised state that a trace relies on.

use std::collections::BTreeSet;

use cairn_model::symbols::{Interface, Kind, Signal, Type};
use cairn_model::{Bv, Design, Interpreter, NodeId, Op, Value, cone, semantics};

use super::Origin;

/// Each register and memory word with its value in hexadecimal. `first` is the run in cycle 0.
pub fn values(design: &Design, first: &Interpreter, relied: &BTreeSet<Origin>) -> Vec<(String, String)> {
    let (mut values, mut named) = (Vec::new(), BTreeSet::new());
    let registers = design.symbols.signals.iter().filter(|(_, signal)| signal.kind == Kind::Register);
    for (name, signal) in registers {
        // The elements of an array that became registers have names of their own.
        if is_unpacked(&signal.ty) && design.model.as_state(signal.node).is_none() {
            continue;
        }
        let (name, parts) = (source_name(name, signal), parts(design, signal.node));
        let within = |origin: &&Origin| matches!(origin, Origin::Evidence(node) | Origin::Word(node, _) if parts.contains(node));
        for origin in relied.iter().filter(within).filter(|&origin| named.insert(origin)) {
            let rows = match (origin, first.value(signal.node)) {
                (Origin::Word(_, address), Value::Array(array)) => {
                    let (subscripts, ty) = word(&signal.ty, array.fill().width(), address);
                    elements(name.clone() + &subscripts, ty, array.read(address))
                }
                (_, Value::Array(array)) => vec![(format!("{name}[*]"), format!("{:x}", array.fill()))],
                (_, Value::Bv(value)) => elements(name.clone(), &signal.ty, value),
            };
            if !values.ends_with(&rows) {
                values.extend(rows);
            }
        }
    }
    for origin in relied.iter().filter(|origin| !named.contains(origin)) {
        let (node, word) = match origin {
            Origin::Evidence(node) => (*node, None),
            Origin::Word(node, address) => (*node, Some(address)),
            Origin::Unknown(_) => continue,
        };
        let value = match first.value(node) {
            Value::Bv(value) => value,
            Value::Array(array) => word.map_or(array.fill(), |address| array.read(address)),
        };
        values.push((format!("(unnamed state {})", node.index()), format!("{value:x}")));
    }
    values
}

/// The states that hold or time a port's value, which the stimulus gives.
pub fn given(Design { model, symbols }: &Design) -> BTreeSet<NodeId> {
    let ports =
        if let Interface::Rtl { ports, .. } = &symbols.interface { ports } else { return BTreeSet::new() };
    let nodes = cone::influence(model, ports.iter().map(|port| port.node)).into_iter().map(|it| it.0);
    nodes.filter(|&node| model.as_state(node).is_some()).collect()
}

/// A signal's name in the sources, without the suffixes that the front end adds.
pub fn source_name(name: &str, signal: &Signal) -> String {
    match &signal.at {
        Some(at) if name.starts_with("$past") => format!("({name} at {at})"),
        _ => name.replace("$start", "").replace("$stored", ""),
    }
}

fn is_unpacked(ty: &Type) -> bool {
    matches!(ty, Type::Array { packed: false, .. })
}

/// One row for each element of an unpacked array, and else just one.
fn elements(name: String, ty: &Type, value: &Bv) -> Vec<(String, String)> {
    let Type::Array { range, element, packed: false, .. } = ty else {
        return vec![(name, format!("{value:x}"))];
    };
    let width = element.width() as u32;
    let indices = (0..).map(|place| range.left + place * (range.right - range.left).signum());
    let lows = (0..value.width() / width).rev().map(|place| place * width);
    let parts = lows.map(|low| semantics::slice(value, low + width - 1, low));
    let parts = indices.zip(parts);
    parts.flat_map(|(index, part)| elements(format!("{name}[{index}]"), element, &part)).collect()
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

/// The indices of a memory's word, as the source counts them, and its type.
fn word<'t>(mut ty: &'t Type, word_width: u32, address: &Bv) -> (String, &'t Type) {
    let Some(mut rest) = address.to_u64().filter(|&address| address < 1 << 62) else {
        return (format!("[{address}]"), if let Type::Array { element, .. } = ty { element } else { ty });
    };
    let mut text = String::new();
    while let Type::Array { range, element, .. } = ty
        && (text.is_empty() || ty.width() > word_width.into())
    {
        let words = (element.width() / u64::from(word_width)).max(1);
        text += &format!("[{}]", range.low() + (rest / words) as i64);
        (ty, rest) = (element, rest % words);
    }
    (text, ty)
}
