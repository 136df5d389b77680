//! Questions that need no change to the sources: typed properties, wildcards, and assertions that are assumed.

use serde_json::json;

use crate::bench::{Bench, is_long};

const PLAIN: &str = "module top(input logic clk, rst_n, req, output logic ack, output logic [3:0] n);
  always_ff @(posedge clk) if (!rst_n) {ack, n} <= 0; else begin ack <= req; n <= n == 9 ? 0 : n + 4'(req); end
endmodule
";

const LABELLED: &str = "module leaf(input logic x);
  always_comb ok: assert (x || !x);
endmodule
module top(input logic clk, req);
  logic ack = 0;
  always_ff @(posedge clk) ack <= req;
  leaf a_unit(req);
  a_req_rests: assert property (@(posedge clk) req |=> !req);
  a_ack_rests: assert property (@(posedge clk) ack |=> !ack);
endmodule
";

#[test]
fn a_typed_property_is_judged_in_reset_and_by_what_the_design_saw_there() {
    let text = "module top(input clk, rst, a); reg [3:0] q, u;
        always @(posedge clk) begin q <= rst ? 0 : q + 1; u <= q; end endmodule";
    let bench = Bench::with_file("top.sv", text);
    let hunt = |text| bench.hunt(&["top.sv", "--reset", "rst", "--assert", text]);
    hunt("rst |-> a").confirmed();
    hunt("u == $past(q)").ended("proved", "certificate-checked");
}

#[test]
fn a_design_with_no_checks_takes_typed_ones() {
    let bench = Bench::with_file("top.sv", PLAIN);
    assert!(bench.ok(&["targets", "top.sv"]).contains("Assertions: none"));
    let hunt = |flags: &[&str]| bench.hunt(&[&["top.sv"], flags].concat());
    let true_ones = ["n <= 9", "req |=> ack", "!rst_n |=> n == 0", "$past(n) <= 9"];
    let flags: Vec<&str> = true_ones.into_iter().flat_map(|text| ["--assert", text]).collect();
    let proved = hunt(&[&flags[..], &["--all"]].concat()).ended("proved", "certificate-checked");
    assert_eq!(proved.result["targets"].as_array().unwrap().len(), 4);
    hunt(&["--assert", "n == 12 |=> ack"]).ended("inconclusive", "vacuous");
    assert_eq!(
        hunt(&["--cover", "n == 2 ##1 n == 3"]).ended("covered", "trace-replayed").result["cycles"],
        5
    );
    hunt(&["--cover", "ack"]).ended("covered", "trace-replayed");
    bench.cairn(&["hunt", "top.sv", "--assert", "nn < 3"]).says(2, "in --assert");
    bench.cairn(&["hunt", "top.sv", "--cover", "c_full"]).says(2, "no cover `c_full`");

    bench.write("cairn.toml", "[design]\nfiles = ['top.sv']\n[target]\nassert = ['n != 4']\n");
    let failed = bench.hunt(&["cairn.toml"]).confirmed();
    failed.tells("--assert #1 fails in cycle 5");
    bench.replays(&failed);
    assert_eq!(bench.hunt(&["--like", failed.dir()]).confirmed().result["target"], json!(["--assert #1"]));
    if is_long() {
        bench.reproduce(&failed, &[]).says(1, "Verilator: --assert #1 (properties.sv:");
    }
    assert!(failed.file("reproduce/properties.sv").contains("disable iff (!rst_n) (n != 4)"));
}

#[test]
fn a_typed_property_keeps_the_clocks_that_it_reads() {
    let counter = |clock: &str, name: &str| {
        format!("logic [1:0] {name} = 0; always_ff @(posedge {clock}) {name} <= {name} + 1;")
    };
    let text = format!("module top(input logic a, b); {} {} endmodule", counter("a", "x"), counter("b", "y"));
    let bench = Bench::with_file("top.sv", &text);
    assert_eq!(bench.hunt(&["top.sv", "--assert", "x == y"]).confirmed().result["global_steps"], true);
    assert_eq!(
        bench.hunt(&["top.sv", "--cover", "y == 3"]).ended("covered", "trace-replayed").result["cycles"],
        4
    );
}

#[test]
fn labels_take_wildcards_and_an_assertion_can_be_assumed() {
    let bench = Bench::with_file("top.sv", LABELLED);
    let hunt = |flags: &[&str]| bench.hunt(&[&["top.sv"], flags].concat());
    assert_eq!(
        hunt(&["--assertion", "a_*"]).confirmed().result["target"],
        json!(["a_req_rests", "a_ack_rests"])
    );
    assert_eq!(hunt(&["--assertion", "a_unit.*"]).result["target"], json!(["a_unit.ok"]));
    hunt(&["--waive", "a_???_rests"]).ended("proved", "certificate-checked");
    bench.cairn(&["hunt", "top.sv", "--waive", "b_*"]).says(2, "no assertion or cover `b_*`");

    let assumed = hunt(&["--assume", "a_req_*"]).ended("proved", "certificate-checked");
    assumed.tells("Assumed, and so not checked: a_req_rests.");
    assert_eq!(assumed.result["assumed_assertions"], json!(["a_req_rests"]));
    assert_eq!(assumed.result["target"], json!(["a_unit.ok", "a_ack_rests"]));
    bench.replays(&assumed);
}

#[test]
fn a_change_request_takes_wildcards() {
    let bench = Bench::with_file("top.sv", LABELLED);
    bench.ok(&["key", "new", "approver"]);
    let hunt = bench.hunt(&["top.sv", "--assume", "a_*", "--approver", "approver"]);
    let diff = bench.ok(&["propose", hunt.dir(), "--drop", "a_*_rests"]);
    assert!(
        ["req", "ack"].iter().all(|name| diff.contains(&format!("- assumption a_{name}_rests"))),
        "{diff}"
    );
}

#[test]
fn a_latch_of_aiger_may_start_as_a_function_of_an_input() {
    // The latch starts as the input, and keeps that value. One bad is that they differ, and the other that it is 1.
    let bench = Bench::with_file("m.aag", "aag 3 1 1 0 1 2\n2\n4 4 2\n6\n4\n6 4 3\n");
    let all = bench.hunt(&["m.aag", "--all"]).confirmed();
    assert_eq!([&all.target("b0")["cycles"], &all.target("b1")["cycles"]], [2, 1]);
    assert_eq!(all.file("targets/b0/trace.aiw"), "1\nb0\n1\n1\n0\n.\n");
    bench.hunt(&["m.aag", "--assume", "b1"]).ended("proved", "certificate-checked");
    bench.cairn(&["hunt", "m.aag", "--auto-checks", "case,enum"]).says(2, "--auto-checks applies to RTL");
}
