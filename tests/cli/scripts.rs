//! A script's changes to checks, and `--depth file`, mean to cairn what they mean to SymbiYosys.

use std::process::Command;

use crate::bench::{Bench, Run, is_long};

/// A design in which `n` is the number of the cycle, and its script after `prep`.
fn project(checks: &str, commands: &str) -> String {
    format!(
        "[options]\nmode bmc\ndepth 6\n[engines]\nsmtbmc z3\n[script]\nread -formal t.sv\nprep -top t\n{commands}\n[file t.sv]
module leaf(input [3:0] n); always @* a_leaf: assert (n != 2); endmodule
module t(input clk, x);\nreg [3:0] n = 0;\nalways @(posedge clk) n <= n + 1;\n{checks}\nendmodule\n"
    )
}

const PAIR: &str = "always @* begin a_one: assert (x); a_two: assert (x || n == 0); end";

/// The checks, the commands, and whether the task passes. Each pair of rows has both answers.
const CASES: [(&str, &str, bool); 22] = [
    ("always @(posedge clk) assert (n != 5);", "", true),
    ("always @(posedge clk) assert (n != 4);", "", false),
    ("always @(posedge clk) assert (n > 1);", "chformal -assert -skip 2", true),
    ("always @(posedge clk) assert (n > 1);", "async2sync; chformal -assert -skip 2", false),
    (PAIR, "chformal -assert2assume t/a_one", true),
    (PAIR, "chformal -assert2assume c:a_t*", false),
    ("leaf u(n); always @* assert (n < 9);", "select */c:a_* */c:a_one %d; delete; select -clear", true),
    ("leaf u(n); always @* assert (n < 9);", "delete t:$assert", false),
    ("always @* assert (n != 4);", "chformal -assert -delay 2", true),
    ("always @* assert (n != 3);", "chformal -assert -delay 2", false),
    ("always @* assert (n != 6);", "dump; setattr -unset src; rename -witness", true),
    ("always @* assert (n != 5);", "", false),
    ("always @(posedge clk) assert (n != 6);", "chformal -early", true),
    ("always @(posedge clk) assert (n != 5);", "chformal -early", false),
    ("always @* begin assume (x); assert (x || n < 2); end", "chformal -assume -skip 2", true),
    ("always @* begin assume (x); assert (x || n < 2); end", "chformal -assume -skip 3", false),
    ("always @* begin assume (n < 9); assert (x); end", "chformal -assert2assume -assume2assert", true),
    ("always @* begin assume (x); assert (x); end", "chformal -assume2assert", false),
    ("leaf u(n); always @* assert (n < 9);", "chformal -remove leaf", true),
    ("leaf u(n); always @* assert (n < 9);", "chformal -remove t", false),
    ("leaf u(n); always @* a_top: assert (n < 9);", "flatten; chformal -remove t/u.a_leaf", true),
    ("leaf u(n); always @* a_top: assert (n < 9);", "flatten; chformal -remove t/a_*", false),
];

#[test]
fn edits_and_depths_have_the_verdict_of_symbiyosys() {
    let bench = Bench::new();
    for (place, (checks, commands, passes)) in CASES.into_iter().enumerate() {
        bench.write("t.sby", &project(checks, commands));
        let verdict = if passes { "Bounded pass" } else { "Failure confirmed" };
        let run = bench.cairn(&["hunt", "t.sby", "--depth", "file", "--analyser", "none"]);
        assert!(run.stdout.starts_with(verdict), "{checks} {commands}: {}{}", run.stdout, run.stderr);
        if is_long() || place < 10 {
            let sby = Command::new("sby").args(["-f", "t.sby"]).current_dir(bench.path("")).output();
            let sby = Run::from(sby.expect("this test needs `sby` on PATH")).stdout;
            assert!(
                sby.contains(if passes { "DONE (PASS" } else { "DONE (FAIL" }),
                "{checks} {commands}: {sby}"
            );
        }
    }
}

#[test]
fn a_command_that_selects_nothing_or_too_much_is_named() {
    let bench = Bench::with_file("t.sby", &project("leaf u(n);", "chformal -remove t/a_gone"));
    bench.cairn(&["targets", "t.sby"]).says(0, "t.sby:9: `chformal -remove t/a_gone` selects no check");
    bench.write("t.sby", &project("leaf u(n);", "delete t/c:u"));
    bench.cairn(&["targets", "t.sby"]).says(2, "t.sby:9: `delete t/c:u` selects the instance `u`");
}
