//! Waypoints from the conditions that random runs never meet, and the runs that go on from them.

use std::collections::BTreeSet;

use crate::bench::{Bench, Hunt};
use crate::icarus;
use crate::plans::NO_EXPLORATION;
use crate::small::{register, rtl};

const EXPLORER: [&str; 6] = ["--backend", "explore", "--proposer", "none", "--analyser", "none"];

/// A queue that takes a word when it is full, and has no flag for that. The loss shows once it has drained.
const QUEUE: &str = "\
module top #(parameter int BITS = 11) (input logic clk, rst, push, pop, input logic [7:0] data);
  logic [7:0] words [1 << BITS];
  logic [BITS:0] written, read;
  logic [15:0] pushed, popped;
  wire takes = push && written - read <= (BITS + 1)'(1 << BITS), gives = pop && written != read;
  always_ff @(posedge clk) begin
    if (takes) words[written[BITS-1:0]] <= {pushed[BITS], data[6:0]};
    written <= rst ? '0 : written + takes;
    read <= rst ? '0 : read + gives;
    pushed <= rst ? '0 : pushed + takes;
    popped <= rst ? '0 : popped + gives;
  end
  always @(posedge clk) if (!rst) a_intact : assert (!gives || words[read[BITS-1:0]][7] == popped[BITS]);
endmodule
";

fn guide(hunt: &Hunt) -> &str {
    let guide = hunt.waypoints().iter().find(|it| it["role"] == "guided");
    guide.unwrap_or_else(|| panic!("{:?}", hunt.waypoints()))["predicate"].as_str().unwrap()
}

#[test]
fn a_memory_is_filled_though_no_signal_says_that_it_is_full() {
    let bench = Bench::with_file("top.sv", QUEUE);
    let hunt = bench.hunt(&rtl(&[&NO_EXPLORATION[..], &["--analyser", "rarity"]].concat())).confirmed();
    icarus::fails_on_last_row(&bench, &hunt);
    assert_eq!(guide(&hunt), "12'(written - read) == 12'd2048");
}

#[test]
fn a_set_is_filled() {
    let bench = Bench::with_fixture("reassembly");
    let hunt = bench.hunt(&["cairn.toml", "--budget", "240"]).confirmed();
    icarus::fails_on_last_row(&bench, &hunt);
    let set = hunt.waypoints().iter().find(|it| it["predicate"] == "&dut.have").unwrap();
    assert_eq!(set["measure"][0], "~dut.have");
}

#[test]
fn a_cover_that_the_engineer_wrote_becomes_a_waypoint_under_its_own_name() {
    let checks = "c_nearly : cover (r == 4000);\n    a_below : assert (r * r != 4003 * 4003);";
    let bench = Bench::with_file("top.sv", &register("r + in[0]", checks));
    let flags = [&NO_EXPLORATION[..], &["--analyser", "rarity", "--assertion", "a_below"]].concat();
    let hunt = bench.hunt(&rtl(&flags)).confirmed();
    assert_eq!(hunt.waypoint("c_nearly")["role"], "guided");
}

#[test]
fn the_summary_has_one_mark_for_a_cycle_and_counts_the_others() {
    let bench = Bench::with_file("top.sv", QUEUE);
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    let summary = bench.cairn(&["status", hunt.dir()]).stdout;
    let shown = Vec::from_iter(summary.lines().filter_map(|it| it.strip_prefix("  cycle ")));
    let cycles = hunt.waypoints().iter().filter_map(|it| it["cycle"].as_u64());
    assert_eq!(shown.len(), BTreeSet::from_iter(cycles.clone()).len(), "{summary}");
    assert!(
        summary.contains(&format!("and {} more in the report", cycles.count() - shown.len())),
        "{summary}"
    );
}

#[test]
fn an_assumption_that_holds_random_runs_up_is_named() {
    let checks = "m_cube : assume (in * in * in == (r | 1));\n    m_mild : assume (in != 0);\n    \
                  a_never : assert (r != 32'h4000_0001);";
    let bench = Bench::with_file("top.sv", &register("r + 2 + 2 * in[9]", checks));
    let hunt = bench.hunt(&rtl(&[&NO_EXPLORATION[..], &["--budget", "3"]].concat()));
    let report = hunt.ended("inconclusive", "budget-spent").file("report.md");
    assert_eq!(report.matches("Random runs were held up by").count(), 1, "{report}");
    assert!(report.contains("held up by the assumption `m_cube`"), "{report}");
}

#[test]
fn exploration_waits_out_a_long_timer_in_one_step() {
    let design = "\
module top (input logic clk, rst, input logic [1:0] key);
  logic [19:0] left;
  logic [2:0] stage;
  always_ff @(posedge clk)
    if (rst) {left, stage} <= '0;
    else if (left != 0) left <= left - 1;
    else begin
      left <= 20'd40_000;
      stage <= key == stage[1:0] ? stage + 1 : '0;
    end
  always @(posedge clk) if (!rst) a_never : assert (stage != 5);
endmodule
";
    let bench = Bench::with_file("top.sv", design);
    let hunt = bench.hunt(&rtl(&[&EXPLORER[..], &["--budget", "20"]].concat())).confirmed();
    icarus::fails_on_last_row(&bench, &hunt);
    let task = bench.events(&hunt, "job-ended").into_iter().find(|it| it["outcome"] == "reached").unwrap();
    assert!(hunt.result["cycles"].as_u64() > Some(160_000) && task["turn"]["reach"].as_u64() < Some(4000));
}

#[test]
fn a_soak_alone_finds_what_only_a_long_random_run_shows() {
    let bench = Bench::with_file("top.sv", &register("r + in[0]", "a_below : assert (r != 3000);"));
    let others = ["scouts", "retrace", "pump", "streaks", "probes", "waits"]
        .map(|it| format!("--set=explore.{it}=off"));
    let flags = Vec::from_iter(EXPLORER.into_iter().chain(others.iter().map(String::as_str)));
    icarus::fails_on_last_row(&bench, &bench.hunt(&rtl(&flags)).confirmed());
}

#[test]
fn an_assumption_on_a_value_at_power_up_is_not_blamed() {
    let limit = "  logic [7:0] limit;\n  always @(posedge clk) begin limit <= limit; m_set : assume (limit != 0); end\n";
    let design = register("r + in[0]", "a_never : assert (r != {limit, 24'd0});")
        .replace("  always_ff", &format!("{limit}  always_ff"));
    let bench = Bench::with_file("top.sv", &design);
    let hunt = bench.hunt(&rtl(&[&NO_EXPLORATION[..], &["--budget", "1"]].concat()));
    let analyses = bench.events(&hunt, "analysis-ended");
    let mut kinds = analyses.iter().flat_map(|it| it["findings"].as_array().unwrap()).map(|it| &it["kind"]);
    assert!(!analyses.is_empty() && kinds.all(|it| it != "stall"), "{analyses:?}");
}

#[test]
fn a_flag_that_is_rare_from_every_state_is_proposed_once() {
    let hunt = Bench::with_fixture("rolling_code")
        .hunt(&[&["cairn.toml", "--budget", "3"], &NO_EXPLORATION[..]].concat());
    assert_eq!(hunt.count("predicate", "accept"), 1, "{}", hunt.run.stdout);
}

#[test]
fn jumps_keep_a_run_within_the_longest_trace_that_the_input_can_have() {
    let timer = "1 sort bitvec 1\n2 sort bitvec 20\n3 sort bitvec 3\n4 state 2 left\n5 state 3 stage\n6 zero 2\n7 zero 3\n\
                 8 init 2 4 6\n9 init 3 5 7\n10 eq 1 4 6\n11 constd 2 400000\n12 dec 2 4\n13 ite 2 10 11 12\n\
                 14 next 2 4 13\n15 uext 3 10 2\n16 add 3 5 15\n17 next 3 5 16\n18 redand 1 5\n19 bad 18\n";
    let bench = Bench::with_file("timer.btor2", timer);
    let hunt = bench.hunt(&[&["timer.btor2", "--budget", "1"], &EXPLORER[..]].concat());
    let ends = bench.events(&hunt, "job-ended");
    assert!(!ends.is_empty() && ends.iter().all(|it| it["outcome"] != "error"), "{ends:?}");
}
