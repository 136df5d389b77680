//! Every operator against Icarus Verilog, signed and unsigned, at widths on both sides of 64.

use std::fmt::Write;

use cairn_frontend::Request;

use crate::icarus::compare;
use crate::seeded;
use crate::sources::{attempt, built};

const WIDTHS: [u32; 12] = [1, 2, 5, 8, 31, 32, 33, 63, 64, 65, 100, 129];
const UNARY: [&str; 11] = ["+", "-", "~", "!", "&", "|", "^", "~&", "~|", "~^", "^~"];
const BINARY: [&str; 24] = [
    "+", "-", "*", "/", "%", "&", "|", "^", "~^", "&&", "||", "<", "<=", ">", ">=", "==", "!=", "===", "!==",
    "<<", ">>", "<<<", ">>>", "<->",
];
const COMPOUND: [&str; 12] = ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>="];
/// `n` is a small unsigned number, and `k` a small signed one.
const OTHERS: [&str; 29] = [
    "n[0] ? a : b",
    "b ? a : k",
    "{a, b}",
    "{3{a}}",
    "$signed(a)",
    "$unsigned(a)",
    "70'(a)",
    "3'(a)",
    "$signed({1'b0, a}) < b",
    "(a + b) >> 1",
    "(a - b) >>> n",
    "a << k",
    "a >>> k",
    "a ** n[2:0]",
    "a ** 3",
    "2 ** n",
    "$signed({k ** $signed(n[2:0])})",
    "a / 3",
    "a % -3",
    "a < -1",
    "a >= 0",
    "a ==? 4'b1x0z",
    "a !=? 4'sb1?01",
    "wide[n]",
    "wide[k]",
    "wide[n +: 5]",
    "wide[k -: 5]",
    "$countones(a)",
    "{$onehot(a), $onehot0(b)}",
];

fn source([a, b, y]: [u32; 3], [a_sign, b_sign]: [&str; 2], divides: bool) -> String {
    let mut text = format!(
        "module top(input {a_sign} [{}:0] a, input {b_sign} [{}:0] b, input [6:0] n, input signed [4:0] k);\n\
         wire [{}:0] wide = {{a, b}};\nalways_comb assert (1);\n",
        a - 1,
        b - 1,
        (a + b).max(5) - 1
    );
    let unary = UNARY.iter().map(|op| format!("{op}a"));
    let binary = BINARY.iter().map(|op| format!("a {op} b"));
    let values = unary.chain(binary).chain(OTHERS.map(String::from)).map(|value| format!("@ = {value};"));
    // Icarus cuts a wider operand before it divides by it.
    let compound = COMPOUND.iter().map(|op| format!("begin @ = a; @ {op} {y}'(b); end"));
    let steps = ["@++", "@--", "++@", "--@"].iter().map(|step| format!("begin @ = a; {step}; end"));
    let statements = values.chain(compound).chain(steps).filter(|text| divides || !text.contains(['/', '%']));
    for (index, statement) in statements.enumerate() {
        let statement = statement.replace('@', &format!("y{index}"));
        writeln!(text, "logic {a_sign} [{}:0] y{index}; always @* {statement}", y - 1).unwrap();
    }
    text + "endmodule\n"
}

#[test]
fn every_operator_agrees_with_icarus() {
    let fixed = [[8, 5, 8], [64, 64, 64], [65, 63, 100], [33, 129, 31]];
    for (seed, mut rng) in seeded(7) {
        let widths = fixed.get(seed as usize).copied();
        let widths = widths.unwrap_or_else(|| [(); 3].map(|()| rng.choice(WIDTHS).unwrap()));
        // Icarus's division of several words never ends for some values, so it gets the fixed cases alone.
        let divides = seed < fixed.len() as u64 || widths.iter().all(|&width| width <= 64);
        for signs in [["", ""], ["signed", ""], ["", "signed"], ["signed", "signed"]] {
            let text = source(widths, signs, divides);
            let elaborated = built(attempt(&text, Request::default()));
            compare(&elaborated, seed, 100).unwrap_or_else(|fault| panic!("{text}{fault}"));
        }
    }
}
