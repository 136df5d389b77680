//! The state before reset fails no right design, meets no antecedent, and hides no fault.

use crate::bench::Bench;

/// `s` counts from 0 to 4 and reset clears it. Reset sets `on`, and forgets `lost` and `flips`.
const DESIGN: &str = "module top(input logic clk, rst, go);
  logic [2:0] s, lost; logic on, flips;
  always_ff @(posedge clk) if (rst) s <= 0; else if (go) s <= s == 4 ? 0 : s + 1;
  always_ff @(posedge clk) on <= rst || go;
  always_ff @(posedge clk) if (!rst && go) lost <= 0;
  always_ff @(posedge clk) flips <= !flips;
  default clocking @(posedge clk); endclocking
  CHECK
endmodule
";

fn answer(bench: &Bench, text: &str, flags: &[&str]) -> String {
    bench.write("top.sv", text);
    let result = bench.hunt(&[&["top.sv", "--budget", "60"], flags].concat()).result;
    result[if result["verdict"] == "inconclusive" { "reason" } else { "verdict" }].as_str().unwrap().into()
}

fn each_gives(wanted: &str, resets: &[&str], checks: &[&str]) {
    let bench = Bench::new();
    for (check, reset) in checks.iter().flat_map(|check| resets.iter().map(move |reset| (check, reset))) {
        let covers = check.starts_with("cover").then_some("--covers");
        let flags = Vec::from_iter(["--reset", reset].into_iter().chain(covers));
        assert_eq!(answer(&bench, &DESIGN.replace("CHECK", check), &flags), wanted, "{check} {reset}");
    }
}

#[test]
fn a_right_design_does_not_fail_on_a_sample_from_before_reset() {
    let checks = [
        "assert property (disable iff (rst) !$past(go) |-> $stable(s));",
        "assert property (disable iff (rst) $fell(on) |-> !$past(go));",
        "assert property ($past(s, 3) < 5);",
        "assert property (s == 1 && go && !rst |=> s == 2);",
        "assert property (s > 4 |=> 0);",
        "assert property (rst |-> s == 0);",
        "assert property ($past(rst, 2) |-> s < 2);",
        "assume property (rst |-> !go); assert property ($past(go, 2) && $past(!go) |-> $past(on) && !rst);",
        "assert property (disable iff (rst) !$isunknown($past(s)));",
        "always @(posedge clk) if (!rst) assert ($past(s) < 5);",
    ];
    each_gives("proved", &["rst", "rst:2"], &checks);
}

#[test]
fn what_reset_forgets_or_sets_wrongly_is_not_hidden() {
    let checks = [
        "assert property (!rst || lost == 0);",
        "assert property (rst |-> !(on && go));",
        "assert property (rst |-> !flips);",
        "assert property (disable iff (rst) $past(rst) && lost == 1 |-> $past(go && !rst, 3));",
        "assert property (rst && lost == 1 |=> go);",
        "assert property ($past(rst) && !rst |-> $past(lost) == 0);",
        "assert property ($past(rst) && !rst |-> $past(go, 3));",
        "always @(posedge clk) if (rst) assert (!$isunknown(lost));",
    ];
    each_gives("failure-confirmed", &["rst", "rst:2"], &checks);
}

#[test]
fn the_state_before_reset_meets_no_antecedent_and_no_cover() {
    let checks = [
        "assert property (s == 6 |=> s == 0);",
        "assert property (s == 6 ##1 go |-> s == 0);",
        "assert property (disable iff (rst) $past(s) == 6 |-> s == 0);",
        "always @(posedge clk) if (!rst && $past(s) == 6) assert (s == 0);",
    ];
    each_gives("vacuous", &["rst"], &checks);
    each_gives("uncoverable", &["rst"], &["cover property (s == 6 ##1 1);"]);
    each_gives("covered", &["rst"], &["cover property (lost == 6 ##1 1);"]);
}

#[test]
fn a_comparison_with_0_and_1_is_a_check_for_x() {
    let check = |bit: &str| format!("assert property (disable iff (rst) {bit} === 1'b0 || {bit} === 1'b1);");
    each_gives("proved", &["rst"], &[&check("s[0]")]);
    let one_level = "assert property (disable iff (rst) lost[0] !== 1'b1);";
    each_gives("failure-confirmed", &["rst"], &[&check("lost[0]"), one_level]);
}

#[test]
fn each_domain_has_an_edge_in_reset_unless_the_design_stops_its_clock() {
    let bench = Bench::new();
    let two = |event: &str| {
        format!(
            "module top(input logic a, b, rst, go); logic s, t; wire gated = b & !rst;
               always_ff @(posedge a) s <= !rst && go;
               always_ff @({event}) t <= !rst && t;
               assert property (@(posedge a) rst[*3] |-> !s && !t);
               assert property (@({event}) disable iff (rst) !t);
             endmodule"
        )
    };
    let flags = |more: &[&'static str]| [&["--clock", "a=2", "--clock", "b=2"], more].concat();
    let falling = flags(&["--reset", "rst", "--assertion", "assert_5"]);
    assert_eq!(answer(&bench, &two("negedge b"), &falling), "proved");
    let in_reset = flags(&["--reset", "rst:4", "--assertion", "assert_4"]);
    assert_eq!(answer(&bench, &two("posedge b"), &in_reset), "proved");
    assert_eq!(answer(&bench, &two("posedge gated"), &in_reset), "failure-confirmed");

    bench.write("top.sv", &two("posedge b"));
    let free = bench
        .hunt(&["top.sv", "--reset", "rst", "--waive", "assert_4"])
        .ended("proved", "certificate-checked");
    free.tells("Every clock is taken to run during the first reset.");
}

#[test]
fn the_registers_that_a_check_depends_on_decide_which_input_is_a_reset() {
    let bench = Bench::new();
    let debug = "logic [7:0] n; always @(posedge clk) n <= dbg_rst ? 0 : n + 1;";
    let text =
        DESIGN.replace("rst, go", "rst, dbg_rst, go").replace("CHECK", "assert property (s < 5);\nCHECK");
    assert_eq!(answer(&bench, &text.replace("CHECK", debug), &[]), "proved");
    let forgotten =
        "logic seen = 0; always @(posedge clk) if (!rst) seen <= 1; assert property (rst |=> !seen);";
    bench.write("top.sv", &DESIGN.replace("CHECK", forgotten));
    bench.hunt(&["top.sv"]).confirmed().tells("needs a second reset");
    let loaded = "logic [2:0] q; always @(posedge clk) if (rst) q <= go; assert property (q < 2);";
    assert_eq!(answer(&bench, &DESIGN.replace("CHECK", loaded), &[]), "proved");
}

#[test]
fn an_added_assumption_does_not_take_the_past_to_be_zero() {
    let bench = Bench::new();
    let text = |check: &str| {
        format!(
            "module top(input logic clk, input logic [3:0] cfg); logic [3:0] was; logic ran = 0;
               always @(posedge clk) begin was <= cfg; ran <= 1; assert ({check}); end
             endmodule"
        )
    };
    for assumption in ["$stable(cfg)", "1 |-> cfg == $past(cfg)", "1 |=> $stable(cfg)"] {
        let flags = ["--assume", assumption];
        assert_eq!(answer(&bench, &text("cfg != 5"), &flags), "failure-confirmed", "{assumption}");
        assert_eq!(answer(&bench, &text("!ran || cfg == was"), &flags), "proved", "{assumption}");
    }
    assert_eq!(answer(&bench, &text("cfg < 4"), &["--assume", "$stable(cfg) && cfg < 4"]), "proved");
    let flags = ["--assume", "cfg[0]", "--assume", "!$past(cfg[0]) |=> 0"];
    assert_eq!(answer(&bench, &text("!ran"), &flags), "failure-confirmed");
}
