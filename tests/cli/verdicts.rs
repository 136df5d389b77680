//! Each verdict, and what must never lead to it.

use crate::bench::Bench;
use crate::icarus;
use crate::small::{COUNTER, btor2, register, rtl};

#[test]
fn the_baseline_finds_a_shortest_trace() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&rtl(&["-P", "LIMIT=7", "--baseline"])).confirmed();
    assert_eq!((&hunt.result["cycles"], &hunt.result["exhaustive_depth"]), (&9.into(), &8.into()));
    assert!(hunt.file("stimulus.csv").starts_with("rst,up,clear\n1,"));
    assert!(hunt.waypoints().is_empty());
}

#[test]
fn an_inductive_assertion_is_proved() {
    let bench = Bench::with_file("top.sv", &register("r + {in[3:0], 1'b0}", "a_even : assert (!r[0]);"));
    bench.hunt(&rtl(&[])).ended("proved", "certificate-checked");
}

#[test]
fn a_bound_is_no_proof() {
    let bench = Bench::with_file("top.sv", &register("r + 1", "a_not_full : assert (r != '1);"));
    for flags in [&["--budget", "1"][..], &["--budget", "1", "--baseline"]] {
        let hunt = bench.hunt(&rtl(flags)).ended("inconclusive", "budget-spent");
        assert!(hunt.result["exhaustive_depth"].as_u64().unwrap() > 0);
    }
}

#[test]
fn assumptions_that_end_every_run_are_vacuous_and_never_a_pass() {
    for assumption in ["0", "r < 5"] {
        for assertion in ["r != 100", "1"] {
            let checks = format!("assume ({assumption}); a : assert ({assertion});");
            let bench = Bench::with_file("top.sv", &register("r + 1", &checks));
            bench.hunt(&rtl(&[])).ended("inconclusive", "vacuous");
            bench.hunt(&rtl(&["--baseline"])).ended("inconclusive", "vacuous");
        }
    }
}

#[test]
fn an_assumption_on_the_command_line_changes_the_problem_and_is_listed() {
    let bench = Bench::with_file("top.sv", &register("in", "a : assert (r != 5);"));
    let free = bench.hunt(&rtl(&[])).confirmed();
    let bound = bench.hunt(&rtl(&["--assume", "in != 5"])).ended("proved", "certificate-checked");
    assert_ne!(free.result["revision"], bound.result["revision"]);
    assert!(bound.file("report.md").contains("in != 5"));
}

#[test]
fn other_assertions_are_never_assumed() {
    let bench =
        Bench::with_file("top.sv", &register("r + 1", "early : assert (r != 2); late : assert (r != 6);"));
    assert_eq!(bench.hunt(&rtl(&[])).confirmed().result["cycles"], 4);
    assert_eq!(bench.hunt(&rtl(&["--assertion", "late"])).confirmed().result["cycles"], 8);
}

#[test]
fn uninitialised_state_that_the_trace_relies_on_is_named() {
    let source = "module top (input logic clk, input logic rst, input logic [1:0] at);
  logic [7:0] key, spare, words[4];
  logic [3:0] age;
  always_ff @(posedge clk) begin
    age <= rst ? '0 : age + 1'b1;
    key <= key;
    spare <= spare + key;
    if (!rst && age == 15) words[at] <= spare;
  end
  always @(posedge clk) if (!rst) a_locked : assert (!(age == 3 && key == 8'h5a && at == 2 && words[at] == 8'hc3));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&rtl(&["--baseline"])).confirmed();
    let initial = hunt.file("initial.csv");
    assert!(initial.contains("key,5a\n") && initial.contains("words[2],c3\n"), "{initial}");
    icarus::fails_on_last_row(&bench, &hunt);
}

#[test]
fn a_btor2_witness_is_numbered_as_in_the_file() {
    let bench = Bench::with_file("count.btor2", &btor2(3));
    let hunt = bench.hunt(&["count.btor2", "--baseline"]).confirmed();
    let witness = hunt.file("trace.wit");
    assert!(witness.starts_with("sat\nb0\n") && witness.ends_with(".\n"), "{witness}");
    for cycle in 0..15 {
        assert!(witness.contains(&format!("1 1 step@{cycle}\n2 0 poison@{cycle}\n")), "{witness}");
    }
    assert_eq!(hunt.result["cycles"], 16);
}

#[test]
fn an_assertion_that_is_never_run_is_vacuous_and_never_a_pass() {
    // With no reset declared, a run can stay in reset for ever.
    let bench = Bench::with_file("top.sv", &register("r + 1", "assume (0); a : assert (r != 5);"));
    bench.hunt(&["top.sv"]).ended("inconclusive", "vacuous");
    // So does every run, if the reset has the wrong level.
    bench.write("top.sv", &register("r + 1", "a : assert (r != 5);").replace("] r;", "] r = 0;"));
    bench.hunt(&["top.sv", "--reset", "!rst"]).ended("inconclusive", "vacuous");
    bench.write("top.sv", &register("r + 2", "if (r[0]) idle : assert (in == 0); even : assert (!r[0]);"));
    bench.hunt(&rtl(&["--assertion", "idle"])).ended("inconclusive", "vacuous");
    bench.hunt(&rtl(&[])).ended("inconclusive", "vacuous");
}

#[test]
fn a_label_means_every_assertion_that_has_it() {
    let source = "module leaf (input clk, input a);
  always @(posedge clk) nested : assert (a);
endmodule
module top (input clk, input a);
  leaf u (clk, a);
  always @(posedge clk) nested : assert (a || !a);
  always @(posedge clk) begin automatic logic t = a; twice : assert (t || !a); end
  always @(posedge clk) begin automatic logic t = a; twice : assert (t); end
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    bench.write("two.btor2", "1 sort bitvec 1\n2 input 1\n3 zero 1\n4 bad 3 same\n5 bad 2 same\n");
    for (file, label, fails) in
        [("top.sv", "nested", "u.nested"), ("top.sv", "twice", "twice#2"), ("two.btor2", "same", "same#2")]
    {
        assert_eq!(bench.hunt(&[file, "--assertion", label]).confirmed().result["assertion"]["name"], fails);
    }
    bench.hunt(&["top.sv", "--assertion", "top.nested"]).ended("proved", "certificate-checked");
}

#[test]
fn the_report_names_the_configuration() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&rtl(&["-P", "LIMIT=7", "-D", "FAST"])).confirmed();
    assert!(hunt.file("report.md").contains("read with `LIMIT=7`, and with `FORMAL`, `FAST=1` defined"));
    assert_eq!((&hunt.result["top"], &hunt.result["parameters"]["LIMIT"]), (&"top".into(), &"7".into()));
}

#[test]
fn initial_values_are_named_as_a_simulator_names_them() {
    let source = "module top (input logic clk, input logic rst, input logic [1:0] at);
  logic [7:0] partly[4], pair[2], rows[2][3];
  initial partly[1] = 0;
  always @(posedge clk) begin
    if (at == 3) {partly[at], rows[at[0]][2]} <= '0;
    {pair[0], pair[1]} <= {pair[0], pair[1]};
  end
  always @(posedge clk) if (!rst) a : assert (!(at == 0 && partly[at] == 7 && pair[1] == 8 && rows[at[0]][1] == 9));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&rtl(&["--baseline"])).confirmed();
    let initial = hunt.file("initial.csv");
    assert!(
        ["partly[0],7\n", "pair[1],8\n", "rows[0][1],9\n"].iter().all(|row| initial.contains(row)),
        "{initial}"
    );
    icarus::fails_on_last_row(&bench, &hunt);
}
