//! Checks for `x` see the unknown bits that Icarus has, and cost other designs nothing.

use cairn_frontend::Request;
use fastrand::Rng;

use crate::icarus::compare;
use crate::seeded;
use crate::sources::attempt;

const REGISTERS: usize = 6;

/// Of four bits. Each leaf is another signal, since the model knows that `a ^ a` is 0 and a simulator does not.
fn expression(rng: &mut Rng, leaves: &mut Vec<String>, depth: u32) -> String {
    let form = match depth {
        0 => return leaves.pop().unwrap(),
        _ => rng.choice([
            "% & %",
            "% | %",
            "% ^ %",
            "~%",
            "% + %",
            "% - %",
            "% * %",
            "% << 1",
            "% >> c[1:0]",
            "|% ? % : c",
            "c[0] ? % : %",
            "{4{% == %}}",
            "{4{% < %}}",
            "{2{&%, ^%}}",
            "{4{% && %}}",
        ]),
    };
    let parts: Vec<&str> = form.unwrap().split('%').collect();
    let operands = parts[1..].iter().map(|part| expression(rng, leaves, depth - 1) + part);
    format!("({}{})", parts[0], operands.collect::<String>())
}

#[test]
fn random_logic_has_the_unknown_bits_that_it_has_in_icarus() {
    for (seed, mut rng) in seeded(12) {
        let mut text = String::from("module top(input clk, input [3:0] a, b, c, input [11:0] load);\n");
        (0..REGISTERS).for_each(|at| text += &format!("reg [3:0] r{at};\n"));
        text += "wire [3:0] some = {a[3:2], 1'bx, a[0]};\nreg [3:0] m [0:3];\nwire [3:0] word = m[b[1:0]];\n";
        text += "always @(posedge clk) if (load[0]) m[c[3:2]] <= r0;\n";
        for at in 0..REGISTERS {
            let registers = (0..REGISTERS).map(|other| format!("r{other}"));
            let mut leaves: Vec<_> = registers.chain(["b", "some", "word"].map(String::from)).collect();
            rng.shuffle(&mut leaves);
            let next = expression(&mut rng, &mut leaves, 2);
            let bits = (0..4).map(|bit| format!("r{at}[{bit}] === 1'bx")).collect::<Vec<_>>().join(", ");
            text += &format!("always @(posedge clk) r{at} <= &load[{at} * 2 +: 2] ? a : {next};\n");
            text += &format!("wire [5:0] x{at} = {{{bits}, $isunknown(r{at}), ^r{at} !== 1'bx}};\n");
        }
        let elaborated =
            attempt(&(text.clone() + "always_comb assert (1);\nendmodule\n"), Request::default()).unwrap();
        compare(&elaborated, seed, 40).unwrap_or_else(|fault| panic!("{text}{fault}"));
    }
}

#[test]
fn only_what_can_carry_an_unknown_to_a_check_has_a_twin() {
    let twins = |check: &str| {
        let text = format!(
            "module top(input clk, d); reg open, later = 0, set = 0, apart;
             always @(posedge clk) begin if (d) open <= d; later <= open; set <= d; apart <= !apart; end
             always_comb assert ({check}); endmodule"
        );
        let names = attempt(&text, Request::default()).unwrap().design.symbols.signals.into_keys();
        names.filter(|name| name.ends_with("$x")).collect::<Vec<_>>()
    };
    assert_eq!(twins("!$isunknown({later, set, d})"), ["later$x", "open$x"]);
    assert!(twins("later === set").is_empty());
}
