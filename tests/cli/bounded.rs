//! `--depth`: a bounded question gets a bounded answer.

use serde_json::json;

use crate::bench::{Bench, Hunt};
use crate::forger::Forger;

/// `n` is the number of the cycle.
const DESIGN: &str = "module top(input clk, input go);
  reg [7:0] n = 0;
  always @(posedge clk) n <= n + 1;
  always @* begin
    a_soon: assert (n != 5 || !go);
    a_late: assert (n != 40);
    a_true: assert (n != 1 || n != 2);
    if (n == 30) a_guarded: assert (go || !go);
    c_late: cover (n == 20);
  end
endmodule
";

fn hunt(bench: &Bench, flags: &[&str]) -> Hunt {
    bench.hunt(&[&["top.sv"], flags].concat())
}

#[test]
fn a_hunt_stops_at_its_depth_and_is_never_called_proved() {
    let bench = Bench::with_file("top.sv", DESIGN);
    let short = hunt(&bench, &["--depth", "5"]).ended("bounded-pass", "depth-checked");
    short.tells("in the first 5 cycles");
    short.tells("Never put to the test within that depth: a_guarded.");
    assert_eq!([&short.result["depth"], &short.result["proof"]], [&json!(5), &json!(null)]);
    assert_eq!(bench.junit(&short), "any assertion\n");
    bench.replays(&short);
    bench.resume(short.dir(), &[]).ended("bounded-pass", "depth-checked");
    assert_eq!(hunt(&bench, &["--depth", "6"]).confirmed().result["cycles"], 6);
    let easy =
        hunt(&bench, &["--depth", "50", "--assertion", "a_true"]).ended("bounded-pass", "depth-checked");
    assert!(!easy.result["summary"].as_str().unwrap().to_lowercase().contains("proved"));
    bench.cairn(&["hunt", "top.sv", "--depth", "0"]).says(2, "a depth is from 1");
    bench.cairn(&["hunt", "top.sv", "--depth", "file"]).says(2, "needs a SymbiYosys file");
}

#[test]
fn each_target_has_its_own_bounded_verdict() {
    let bench = Bench::with_file("top.sv", DESIGN);
    let all = hunt(&bench, &["--depth", "10", "--all"]).confirmed();
    let verdicts = ["a_soon", "a_late", "a_true"].map(|name| all.target(name)["verdict"].clone());
    assert_eq!(verdicts, ["failure-confirmed", "bounded-pass", "bounded-pass"]);
    hunt(&bench, &["--depth", "20", "--covers"]).ended("inconclusive", "not-within-depth");
    hunt(&bench, &["--depth", "21", "--cover", "c_late"]).ended("covered", "trace-replayed");
    let early = hunt(&bench, &["--depth", "40", "--assertion", "a_late", "--budget", "0.001"]);
    bench.resume(early.dir(), &["--budget", "30"]).ended("bounded-pass", "depth-checked");
}

#[test]
fn assumptions_that_leave_no_run_of_that_length_are_no_pass() {
    let bench = Bench::with_file("top.sv", DESIGN);
    hunt(&bench, &["--depth", "3", "--assume", "n < 3"]).ended("bounded-pass", "depth-checked");
    let dead = hunt(&bench, &["--depth", "4", "--assume", "n < 3"]).ended("inconclusive", "vacuous");
    assert_eq!(dead.result["conflicts"][0]["assumptions"], json!(["--assume #1"]));
}

#[test]
fn a_forged_bounded_pass_is_caught() {
    let bench = Bench::with_file("top.sv", DESIGN);
    let forger = Forger::of(&hunt(&bench, &["--depth", "5"]));
    let ask = |it: &mut Forger, depth: u32| {
        it.last("design-elaborated", |_| true).payload["aim"]["depth"] = depth.into()
    };
    forger.is_caught(&bench, "verify", "another depth", |it| ask(it, 6));
    forger.is_caught(&bench, "verify", "a run reaches the goal", |it| {
        ask(it, 6);
        it.last("depth-checked", |_| true).payload["result"]["cycles"] = 6.into();
    });
    forger.is_caught(&bench, "verify", "its run has another length", |it| {
        let old = it.last("depth-checked", |_| true).payload["result"]["run"].clone();
        let shorter = it.edit(&old, |text| format!("{}.\n", &text[..text.find("@4").unwrap()]));
        it.last("depth-checked", |_| true).payload["result"]["run"] = shorter;
    });
    forger.is_caught(&bench, "verify", "its verdict does not follow", |it| {
        it.lines.retain(|line| line.entry.kind != "depth-checked");
    });
    forger.is_caught(&bench, "verify", "its verdict does not follow", |it| {
        it.last("hunt-ended", |_| true).payload =
            json!({ "verdict": "proved", "reason": "certificate-checked" });
    });
}

#[test]
fn a_wide_search_changes_its_solver_and_finds_the_same_shortest_failure() {
    let design = "\
module top (input logic clk, rst, input logic [511:0] in);
  logic [511:0] sum;
  logic [7:0] count;
  always_ff @(posedge clk) begin
    sum <= rst ? '0 : {sum[510:0], sum[511]} + in;
    count <= rst ? '0 : count + in[0];
  end
  always @(posedge clk) if (!rst) a_never : assert (count != 30 || sum != '1);
endmodule
";
    let bench = Bench::with_file("top.sv", design);
    for (setting, is_plain) in [("on", true), ("off", false)] {
        let flags = ["--baseline", "--out", setting, "--set", &format!("bmc.plain={setting}")];
        let mut command = bench.command(&[&["hunt"], &crate::small::rtl(&flags)[..]].concat());
        let run: crate::bench::Run = command.env("CAIRN_NOTES", "1").output().unwrap().into();
        run.says(1, "fails in cycle 31");
        assert_eq!(run.stderr.contains("the plain solver takes over"), is_plain, "{}", run.stderr);
    }
}
