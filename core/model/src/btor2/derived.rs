//! BTOR2's operators that are no [`Op`](crate::Op) of their own, in terms of those that are.

use crate::{BinaryOp::*, Bv, MAX_WIDTH, Model, NodeId, Op, Sort, UnaryOp};

pub const UNARY: [&str; 3] = ["inc", "dec", "neg"];

pub const BINARY: [&str; 25] = [
    "iff", "implies", "neq", "nand", "nor", "xnor", "sgt", "sgte", "slte", "ugt", "ugte", "ulte", "rol",
    "ror", "sdiv", "smod", "srem", "saddo", "uaddo", "sdivo", "udivo", "smulo", "umulo", "ssubo", "usubo",
];

pub fn unary(model: &mut Model, name: &str, a: NodeId) -> Result<NodeId, String> {
    let one = model.constant(Bv::new(model.width(a), 1));
    model.sort_of(&Op::Binary(Add, one, a))?;
    Ok(match name {
        "inc" => model.binary(Add, a, one),
        "dec" => model.binary(Sub, a, one),
        "neg" => model.negate(a),
        _ => unreachable!("`{name}` is not in UNARY"),
    })
}

pub fn binary(model: &mut Model, name: &str, a: NodeId, b: NodeId) -> Result<NodeId, String> {
    let width = model.width(a);
    model.sort_of(&Op::Binary(if name == "neq" { Eq } else { And }, a, b))?;
    if matches!(name, "iff" | "implies") && model.sort(a) != Sort::Bv(1) {
        return Err(format!("`{name}` takes one-bit operands"));
    }
    if name.ends_with('o') && width > MAX_WIDTH / 2 {
        return Err(format!("`{name}` takes at most {} bits", MAX_WIDTH / 2));
    }
    let mut negated = |op, a, b| {
        let node = model.binary(op, a, b);
        model.not(node)
    };
    Ok(match name {
        "neq" => negated(Eq, a, b),
        "nand" => negated(And, a, b),
        "nor" => negated(Or, a, b),
        "xnor" => negated(Xor, a, b),
        "sgte" => negated(Slt, a, b),
        "slte" => negated(Slt, b, a),
        "ugte" => negated(Ult, a, b),
        "ulte" | "implies" => negated(Ult, b, a),
        "iff" => model.equal(a, b),
        "sgt" => model.binary(Slt, b, a),
        "ugt" => model.binary(Ult, b, a),
        "usubo" => model.binary(Ult, a, b),
        "sdiv" => model.sdiv(a, b),
        "srem" => model.srem(a, b),
        "smod" => model.smod(a, b),
        "udivo" => model.boolean(false),
        "rol" | "ror" => {
            let (forth, back) = if name == "rol" { (Shl, Lshr) } else { (Lshr, Shl) };
            let width = model.constant(Bv::new(width, width.into()));
            let amount = model.binary(Urem, b, width);
            let rest = model.binary(Sub, width, amount);
            let (moved, wrapped) = (model.binary(forth, a, amount), model.binary(back, a, rest));
            model.or(moved, wrapped)
        }
        "sdivo" => {
            // The most negative number alone is negative both before and after its negation.
            let minus_a = model.negate(a);
            let both = model.and(a, minus_a);
            let (most_negative, minus_one) = (model.sign(both), model.unary(UnaryOp::RedAnd, b));
            model.and(most_negative, minus_one)
        }
        "saddo" | "uaddo" | "ssubo" | "smulo" | "umulo" => {
            let signed = name.starts_with('s');
            let (op, exact_width) = match &name[1..] {
                "addo" => (Add, width + 1),
                "subo" => (Sub, width + 1),
                _ => (Mul, 2 * width),
            };
            let (a, b) = (model.resize(a, exact_width, signed), model.resize(b, exact_width, signed));
            let exact = model.binary(op, a, b);
            let cut = model.slice(exact, width - 1, 0);
            let restored = model.resize(cut, exact_width, signed);
            let fits = model.equal(exact, restored);
            model.not(fits)
        }
        _ => unreachable!("`{name}` is not in BINARY"),
    })
}
