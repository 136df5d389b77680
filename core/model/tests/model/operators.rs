//! Every BTOR2 operator against arithmetic on unbounded integers.

use cairn_model::blast::{Circuit, Start, Unrolling};
use cairn_model::{Bv, Interpreter, btor2};
use num_bigint::{BigInt, Sign};

use crate::random::{Random, seeds};

const UNARY: &str = "not inc dec neg redand redor redxor";
const BINARY: &str = "iff implies eq neq sgt sgte slt slte ugt ugte ult ulte and nand nor or xnor xor rol ror \
    sll sra srl add mul sdiv udiv smod srem urem sub saddo uaddo sdivo udivo smulo umulo ssubo usubo concat";

fn unsigned(value: &Bv) -> BigInt {
    value.to_big().into()
}

fn signed(value: &Bv) -> BigInt {
    unsigned(value) - (BigInt::from(value.bit(value.width() - 1)) << value.width())
}

/// The remainder of a division that rounds down.
fn modulo(a: BigInt, b: &BigInt) -> BigInt {
    (a % b + b) % b
}

fn wrap(width: u32, value: BigInt) -> Bv {
    Bv::from_big(width, modulo(value, &(BigInt::from(1) << width)).try_into().unwrap())
}

fn reference(name: &str, a: &Bv, b: &Bv) -> Bv {
    let (width, x, y, s, t) = (a.width(), unsigned(a), unsigned(b), signed(a), signed(b));
    let word = |value| wrap(width, value);
    let unsigned_overflow = |exact: BigInt| Bv::from(unsigned(&word(exact.clone())) != exact);
    let signed_overflow = |exact: BigInt| Bv::from(signed(&word(exact.clone())) != exact);
    let shift = u32::try_from(&y).unwrap_or(u32::MAX).min(2 * width);
    let turn = u32::try_from(&y % width).unwrap();
    let by_zero = y.sign() == Sign::NoSign;
    match name {
        "not" => word(-x - 1),
        "inc" => word(x + 1),
        "dec" => word(x - 1),
        "neg" => word(-x),
        "redand" => a.bits().all(|bit| bit).into(),
        "redor" => a.bits().any(|bit| bit).into(),
        "redxor" => (a.bits().filter(|&bit| bit).count() % 2 == 1).into(),
        "iff" | "eq" => (x == y).into(),
        "implies" => (!a.bit(0) || b.bit(0)).into(),
        "neq" => (x != y).into(),
        "sgt" => (s > t).into(),
        "sgte" => (s >= t).into(),
        "slt" => (s < t).into(),
        "slte" => (s <= t).into(),
        "ugt" => (x > y).into(),
        "ugte" => (x >= y).into(),
        "ult" => (x < y).into(),
        "ulte" => (x <= y).into(),
        "and" => word(x & y),
        "nand" => word(!(x & y)),
        "or" => word(x | y),
        "nor" => word(!(x | y)),
        "xor" => word(x ^ y),
        "xnor" => word(!(x ^ y)),
        "rol" => Bv::from_bits((0..width).map(|bit| a.bit((bit + width - turn) % width))),
        "ror" => Bv::from_bits((0..width).map(|bit| a.bit((bit + turn) % width))),
        "sll" => word(x << shift),
        "srl" => word(x >> shift),
        "sra" => word(s >> shift),
        "add" => word(x + y),
        "sub" => word(x - y),
        "mul" => word(x * y),
        "sdiv" if by_zero && s.sign() == Sign::Minus => word(1.into()),
        "udiv" | "sdiv" if by_zero => word((-1).into()),
        "urem" | "srem" | "smod" if by_zero => a.clone(),
        "udiv" => word(x / y),
        "sdiv" => word(s / t),
        "urem" => word(x % y),
        "srem" => word(s % t),
        "smod" => word(modulo(s, &t)),
        "uaddo" => unsigned_overflow(x + y),
        "saddo" => signed_overflow(s + t),
        "usubo" => unsigned_overflow(x - y),
        "ssubo" => signed_overflow(s - t),
        "umulo" => unsigned_overflow(x * y),
        "smulo" => signed_overflow(s * t),
        "udivo" | "sdivo" if by_zero => false.into(),
        "udivo" => unsigned_overflow(x / y),
        "sdivo" => signed_overflow(s / t),
        "concat" => wrap(2 * width, (x << width) + y),
        _ => panic!("no reference for {name}"),
    }
}

/// Node 9 is `line`, over the inputs 3 and 4 or over constants in their place, and is computed by
/// the interpreter and by the gates.
fn check(line: &str, operands: [&Bv; 2], expected: &Bv) {
    let sorts = format!("1 sort bitvec {}\n2 sort bitvec {}\n", operands[0].width(), expected.width());
    let constants = format!("3 const 1 {:b}\n4 consth 1 {:x}\n", operands[0], operands[1]);
    for leaves in ["3 input 1\n4 input 1\n", &constants] {
        let parsed = btor2::parse(&format!("{sorts}{leaves}5 sort bitvec 1\n6 redor 5 3\n9 {line}\n"));
        let parsed = parsed.unwrap_or_else(|error| panic!("{line}: {error}"));
        let (model, node) = (&parsed.model, parsed.node(9).unwrap());
        let mut run = Interpreter::at(model, &[]);
        run.evaluate(&operands.map(Bv::clone));
        assert_eq!(run.value(node).bv(), expected, "{line} of {operands:?}");
        let mut unrolling = Unrolling::new(model, Start::Initial, 0);
        for (&input, value) in model.inputs().iter().zip(operands) {
            unrolling.replace(0, input, Circuit::constant(value));
        }
        assert!(unrolling.word(0, node) == Circuit::constant(expected), "gates: {line} of {operands:?}");
    }
}

fn check_all(a: &Bv, b: &Bv) {
    let width = a.width();
    for name in UNARY.split(' ') {
        check(&format!("{name} 2 3"), [a, b], &reference(name, a, b));
    }
    for name in BINARY.split(' ').filter(|name| width == 1 || !matches!(*name, "iff" | "implies")) {
        check(&format!("{name} 2 3 4"), [a, b], &reference(name, a, b));
    }
    for by in [0, 1, 64] {
        check(&format!("uext 2 3 {by}"), [a, b], &wrap(width + by, unsigned(a)));
        check(&format!("sext 2 3 {by}"), [a, b], &wrap(width + by, signed(a)));
    }
    for (high, low) in [(width - 1, 0), (width - 1, width / 2), (width / 2, width / 3)] {
        check(&format!("slice 2 3 {high} {low}"), [a, b], &wrap(high - low + 1, unsigned(a) >> low));
    }
    check("ite 2 6 4 -4", [a, b], &if a.is_zero() { reference("not", b, b) } else { b.clone() });
    check(&format!("constd 2 {}", signed(a)), [a, b], a);
    check(&format!("constd 2 {}", unsigned(a)), [a, b], a);
    for (name, value) in [("zero", 0), ("one", 1), ("ones", -1)] {
        check(&format!("{name} 2"), [a, b], &wrap(width, value.into()));
    }
}

#[test]
fn every_pair_of_narrow_values() {
    for width in 1..=4 {
        for pair in 0..1 << (2 * width) {
            check_all(&Bv::new(width, pair >> width), &Bv::new(width, pair));
        }
    }
}

#[test]
fn random_values_on_both_sides_of_a_machine_word() {
    for seed in seeds(40) {
        let random = &mut Random(seed);
        for width in [7, 31, 32, 33, 63, 64, 65, 128, 129] {
            check_all(&random.bv(width), &random.bv(width));
        }
    }
}
