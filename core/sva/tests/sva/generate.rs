//! Random well-typed expressions that mix widths and signs, and in which no `x` arises.

use fastrand::Rng;

/// Each signal's name, its bounds as declared, and whether it is signed.
pub const SIGNALS: [(&str, i64, i64, bool); 10] = [
    ("u1", 0, 0, false),
    ("s1", 0, 0, true),
    ("u3", 2, 0, false),
    ("s4", 3, 0, true),
    ("u8", 0, 7, false),
    ("s8", 11, 4, true),
    ("u32", 31, 0, false),
    ("s33", 32, 0, true),
    ("s64", 63, 0, true),
    ("u70", 69, 0, false),
];

fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
}

fn sized_leaf(rng: &mut Rng) -> String {
    let (name, left, right, _) = rng.choice(SIGNALS).unwrap();
    let range = left.min(right)..=left.max(right);
    let (a, b) = (rng.i64(range.clone()), rng.i64(range));
    match rng.u8(..12) {
        0 => format!("{name}[{a}]"),
        1 if (a > b) == (left > right) => format!("{name}[{a}:{b}]"),
        2 => format!("{name}[{} +: {}]", a.min(b), a.abs_diff(b) + 1),
        3 => format!("{name}[{} -: {}]", a.max(b), a.abs_diff(b) + 1),
        4 | 5 => {
            let width = rng.choice([1, 2, 5, 8, 32, 40, 66]).unwrap();
            format!("{width}'{}h{:x}", pick(rng, "s "), rng.u128(..1 << width))
        }
        _ => name.into(),
    }
}

/// Operands are often left bare, so precedence decides the tree.
pub fn expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 || rng.u8(..8) == 0 {
        return if rng.u8(..6) == 0 {
            pick(rng, "0 1 2 7 300 'd5 'hff 'sd3").into()
        } else {
            sized_leaf(rng)
        };
    }
    let mut inner = || expression(rng, depth - 1);
    let (a, b, c) = (inner(), inner(), inner());
    let infix = "+ - * + - * & | ^ ~^ << >> <<< >>> >>> < <= > >= == != === !== && ||";
    match rng.u8(..28) {
        0..=2 => format!("{}({a})", pick(rng, "+ - - ~ ~ ! & ~& | ~| ^ ~^")),
        3 => format!("({a} ? {b} : {c})"),
        4 => format!("{{{}, $unsigned({a}), {}'({b})}}", sized_leaf(rng), rng.u8(1..40)),
        5 => format!("{{{}{{{}}}}}", rng.u8(1..4), sized_leaf(rng)),
        6 => format!("{}({a})", pick(rng, "$signed $unsigned")),
        7 => format!("{}'({a})", pick(rng, "1 3 8 33 65 byte shortint int longint")),
        8 => format!("(({a}) ** {})", rng.u8(..4)),
        9 if rng.bool() => format!("$bits({a})"),
        // The standard reads this operand as unsigned, but Icarus extends the sign of a constant.
        9 => format!("$clog2($unsigned({a}))"),
        10 => format!("{}[({a}) & 7{}]", pick(rng, "u32 u70 s33"), pick(rng, " +:3 +:9")),
        11 => pick(rng, "u8[u3] s8[u3+4] u32[s4+8] u70[u3]").into(),
        12 => format!("(({a}) {} {})", pick(rng, "==? !=?"), pick(rng, "4'b1x0z 3'b?1? 4'sbx1x0 8'hx1")),
        13 => format!("({} {} {})", sized_leaf(rng), pick(rng, "+ & == <"), pick(rng, "'0 '1")),
        14 | 15 => format!("({a} {} (({b}) | 2'sd1))", pick(rng, "/ %")),
        // Icarus counts stray bits above the result of some operators, so these get whole signals.
        16 => format!("{}({})", pick(rng, "$countones $onehot $onehot0"), rng.choice(SIGNALS).unwrap().0),
        17 => pick(rng, "u8[u3[1:0]+:3] u8[u3[1:0]+2-:3] s8[u3[1:0]+4+:3] s8[u3[1:0]+6-:3]").into(),
        18..=21 => format!("{a} {} {b}", pick(rng, infix)),
        _ => format!("({a} {} {b})", pick(rng, infix)),
    }
}
