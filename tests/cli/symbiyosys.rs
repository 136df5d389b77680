//! Random small projects mean to cairn what they mean to SymbiYosys.

use std::process::Command;

use crate::bench::{Bench, Run, is_long};
use crate::random::Random;

const DEPTH: u64 = 8;

/// Some RTL, and a condition on it that some choices make true for good and others do not.
type Piece = (String, String);
type Construct = fn(&mut Random) -> Piece;

const CONSTRUCTS: [Construct; 10] = [
    translate_off,
    full_case,
    two_state,
    memory,
    vector,
    unused_clock,
    pasts,
    second_clock,
    port,
    dead_branch,
];

fn translate_off(random: &mut Random) -> Piece {
    let tool = random.pick(&["synthesis", "synopsys", "pragma", "cadence"]);
    let (open, close) = random.pick(&[("//", "\n"), ("/*", " */")]);
    let (inside, limit) = (random.one_in(2), 2 + random.below(3));
    let assumption = "always @* assume (n% < 2 || !en);\n";
    let (off, on) =
        (format!("{open} {tool} translate_off{close}"), format!("{open} {tool} translate_on{close}"));
    let rest = if inside { format!("{off}\n{assumption}{on}") } else { format!("{off}\n{on}\n{assumption}") };
    (
        format!("reg [3:0] n% = 0;\nalways @(posedge clk) if (en) n% <= n% + 1;\n{rest}"),
        format!("n% < {limit} + 1"),
    )
}

fn full_case(random: &mut Random) -> Piece {
    let head = random.pick(&[
        "case (d[1:0])",
        "case (d[1:0]) // synopsys full_case",
        "case (d[1:0]) /* synthesis parallel_case full_case */",
        "(* full_case *) case (d[1:0])",
        "priority case (d[1:0])",
        "unique case (d[1:0])",
        "unique0 case (d[1:0])",
    ]);
    let rest = random.pick(&["", "", "default: y% = 0;", "2, 3: y% = 1;"]);
    let second =
        random.pick(&["y% = 2;", "y%[0] = 0;", "for (int i = 0; i < 1; i++) y%[i] = 1;", "if (en) y%++;"]);
    let choice = match random.below(4) {
        0 => format!(
            "{} if (d == 0) y% = 1; else if (d == 1) {second}",
            random.pick(&["unique", "priority", ""])
        ),
        _ => format!("{head}\n0: y% = 1;\n1: {second}\n{rest}\nendcase"),
    };
    let block = random.pick(&["@*", "@(posedge clk)"]);
    let start = if block == "@*" { "" } else { " = 0" };
    let rtl = format!("reg [1:0] y%{start};\nalways {block} begin\ny% = 0;\n{choice}\nend");
    (rtl, "y% != 3".into())
}

fn two_state(random: &mut Random) -> Piece {
    let kind = random.pick(&["bit [3:0]", "logic [3:0]", "byte", "int"]);
    let start = random.pick(&[";", " = 0;", "; initial n% = 0;"]);
    (format!("{kind} n%{start}\nalways @(posedge clk) if (en) n% <= n% == 3 ? 0 : n% + 1;"), "n% <= 3".into())
}

fn memory(random: &mut Random) -> Piece {
    let (words, write) = (random.pick(&[3, 4, 4, 8]), random.pick(&["p%[1:0]", "p%"]));
    let read = random.pick(&["back%", "back%", "back%[1:0]"]);
    let rtl = format!(
        "reg [3:0] m% [0:{words}-1];\nreg [2:0] p% = 0;\nreg [3:0] last%;\nreg any% = 0;
always @(posedge clk) begin m%[{write}] <= d; last% <= d; p% <= p% + 1; any% <= 1; end
wire [2:0] back% = p% - 1;"
    );
    (rtl, format!("!any% || m%[{read}] == last%"))
}

fn vector(random: &mut Random) -> Piece {
    let (index, bit) = (random.pick(&["d", "d | 4'd8", "{1'b1, d[1:0]}"]), random.below(2));
    let rtl = format!("reg [3:0] v% = 0;\nwire [3:0] at% = {index};\nalways @(posedge clk) v%[at%] <= 1;");
    (rtl, format!("v%[{bit}] == 0"))
}

fn unused_clock(random: &mut Random) -> Piece {
    let rtl = format!(
        "wire unused% = &{{1'b0, clk}};\nreg seen% = 0, was% = 0;
always @(posedge clk) begin seen% <= 1; was% <= d[3]; if (seen%) assume (d[3] {} was%); end",
        random.pick(&["==", "==", ">="])
    );
    (rtl, "!seen% || d[3] == was%".into())
}

fn pasts(random: &mut Random) -> Piece {
    let guard = random.pick(&["seen%", "seen%", "1"]);
    let claim =
        random.pick(&["q% == $past(d[2])", "$stable(q%) || $changed(q%)", "!$rose(q%) || $past(d[2])"]);
    let rtl = format!(
        "reg seen% = 0, q% = 0, ok% = 1;
always @(posedge clk) begin seen% <= 1; q% <= d[2]; if ({guard}) ok% <= {claim}; end"
    );
    (rtl, "ok%".into())
}

fn second_clock(random: &mut Random) -> Piece {
    let rtl = format!(
        "reg x% = 0, y% = 0;\nalways @(posedge clk) x% <= !x%;\nalways @(posedge other) y% <= {};",
        random.pick(&["!y%", "!x%", "x%"])
    );
    (rtl, "x% == y%".into())
}

fn port(random: &mut Random) -> Piece {
    let rtl =
        format!("logic held%{};\nflop u%(clk, 1'b0, held%);", random.pick(&[" = 0", " = 0", " = 1", ""]));
    (rtl, "!held%".into())
}

fn dead_branch(random: &mut Random) -> Piece {
    let rtl = format!(
        "reg [1:0] s% = 0;\nalways @(posedge clk) s% <= s% == {} ? 0 : s% + en;\nalways @* if (s% == 3) assert (0);",
        random.pick(&[1, 2, 3])
    );
    (rtl, "s% != 3".into())
}

/// The `.sby` file. The first construct goes round with the seed, so that a few seeds have them all.
fn project(seed: u64) -> String {
    let random = &mut Random(seed);
    let mut body = String::new();
    for place in 0..1 + random.below(2) {
        let first = CONSTRUCTS[seed as usize % CONSTRUCTS.len()];
        let (rtl, claim) = if place == 0 { first } else { random.pick(&CONSTRUCTS) }(random);
        let guard = random.pick(&["", "", "if (time_ > 2) ", "if (time_ < 2) "]);
        body += &format!("{rtl}\nalways @* {guard}assert ({claim});\n").replace('%', &place.to_string());
    }
    let options = match random.below(5) {
        0 => format!("mode bmc\nskip {}", 1 + random.below(3)),
        // No input bears on this cover or this assertion, so it does not matter which trace a tool finds.
        1 => {
            let (bad, goal) = (random.below(6), random.below(6));
            body = format!("always @* begin assert (time_ != {bad}); cover (time_ == {goal}); end\n");
            format!("mode cover\ncover_assert {}", random.pick(&["on", "on", "off"]))
        }
        _ => "mode bmc".into(),
    };
    format!(
        "[options]\n{options}\ndepth {DEPTH}\n[engines]\nsmtbmc z3\n[script]\nread -formal t.sv\nprep -top t\n[file t.sv]
module flop(input clk, d, output logic q);\nalways @(posedge clk) q <= d;\nendmodule
module t(input clk, other, en, input [3:0] d);
reg [3:0] time_ = 0;\nalways @(posedge clk) if (time_ < 9) time_ <= time_ + 1;\n{body}endmodule\n"
    )
}

#[test]
fn random_projects_have_the_verdict_of_symbiyosys() {
    let (bench, mut passes) = (Bench::new(), 0);
    let given = std::env::var("CAIRN_PROJECTS").ok().map(|count| count.parse().unwrap());
    let seeds = given.unwrap_or(if is_long() { 100 } else { 20 });
    for seed in 0..seeds {
        let text = project(seed);
        bench.write("t.sby", &text);
        let sby = Command::new("sby").args(["-f", "t.sby"]).current_dir(bench.path("")).output();
        let sby = Run::from(sby.expect("this test needs `sby` on PATH"));
        let is_pass = sby.stdout.contains("DONE (PASS");
        assert!(
            is_pass || sby.stdout.contains("DONE (FAIL"),
            "seed {seed}: {text}{}{}",
            sby.stdout,
            sby.stderr
        );
        let hunt = bench.hunt(&["t.sby", "--budget", "30"]);
        let is_beyond = hunt.run.code == 1 && hunt.result["cycles"].as_u64().unwrap() > DEPTH;
        let code = if is_beyond { 0 } else { hunt.run.code };
        assert_eq!(code, i32::from(!is_pass), "seed {seed}: {text}{}", hunt.result["summary"]);
        passes += u64::from(is_pass);
    }
    assert!((seeds / 5..=seeds * 4 / 5).contains(&passes), "{passes} of {seeds} pass");
}

#[test]
fn what_may_mean_something_else_to_yosys_is_named_in_the_verdict() {
    let bench = Bench::with_file(
        "t.sby",
        "[options]\nmode prove\n[engines]\nsmtbmc\n[script]\nread -formal top.sv\nprep -top top\n[files]\ntop.sv\n",
    );
    for (body, words) in [
        ("", None),
        ("always @* (* full_case *) case (a) 0: q = 0; endcase", None),
        ("always @* (* full_case *) case (a) 0: q <= 0; endcase", Some("the full case at top.sv:2")),
        ("always @* begin q = 0; (* full_case *) if (a) q = 1; end", Some("the full case at top.sv:2")),
        (
            "task t; q = 1; endtask always @* begin q = 0; unique case (a) 0: t; endcase end",
            Some("the full case"),
        ),
        ("(* nosync *) reg r; always @(posedge clk) r = a;", Some("`nosync` at top.sv:2")),
        ("(* anyconst *) reg r = 0;", Some("the initial value of the free variable at top.sv:2")),
        ("reg m[0:1][0:1]; always @(posedge clk) m[0][a] <= 1;", Some("an index past the end of `m`")),
        ("reg m[0:1]; always @(posedge clk) m[2] <= 1;", Some("an index past the end of `m`")),
    ] {
        let check = "reg p = 0; always @(posedge clk) begin p <= p & a[0]; assert (!p); end";
        bench.write(
            "top.sv",
            &format!("module top(input clk, input [3:0] a); reg q;\n{body}\n{check} endmodule\n"),
        );
        let run = bench.cairn(&["hunt", "t.sby"]);
        run.says(0, words.unwrap_or("Proved"));
        assert_eq!(run.stdout.contains("SymbiYosys may answer otherwise"), words.is_some(), "{body}");
    }
    let script = std::fs::read_to_string(bench.path("t.sby")).unwrap();
    bench.write("t.sby", &script.replace("mode prove", "mode cover\ncover_assert on"));
    for (event, is_named) in [("*", true), ("(posedge clk)", false)] {
        let checks = format!("always @(posedge clk) cover (n == 4); always @{event} assert (n != 5);");
        let counter = "reg [3:0] n = 0; always @(posedge clk) n <= n + 1;";
        bench.write("top.sv", &format!("module top(input clk); {counter} {checks} endmodule\n"));
        assert_eq!(bench.ok(&["hunt", "t.sby"]).contains("counts a step after"), is_named);
    }
}
