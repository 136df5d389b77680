//! Many assertions, long waits, and the limits of a hunt.

use serde_json::{Value, json};

use crate::bench::Bench;
use crate::small::{far, rtl};

/// Counters that have nothing in common but their reset. Every tenth fails.
const LANES: &str = "module lane #(parameter BAD = 0) (input logic clk, rst, inc);
  logic [3:0] n;
  always_ff @(posedge clk) if (rst) n <= 0; else if (inc && n < 9 + BAD) n <= n + 1;
  a: assert property (@(posedge clk) disable iff (rst) inc |=> n <= 9);
endmodule
module top #(parameter N = 20) (input logic clk, rst, input logic [N-1:0] inc);
  for (genvar g = 0; g < N; g++) begin : l lane #(g % 10 == 3) u(.clk, .rst, .inc(inc[g])); end
endmodule
";

const WATCHDOG: &str = "module top #(parameter int LIMIT = 1100000) (input logic clk, rst, kick, arm);
  logic [31:0] t;
  logic armed;
  always_ff @(posedge clk) armed <= !rst && (armed || arm && t == 0);
  always_ff @(posedge clk) t <= rst || kick || !armed ? 0 : t + 1;
  always @(posedge clk) if (!rst) a_timeout: assert (t != LIMIT);
endmodule
";

#[test]
fn each_of_many_assertions_gets_its_verdict_and_each_failure_the_story_that_it_has_in_a_small_design() {
    let bench = Bench::with_file("top.sv", LANES);
    let [few, many] = [20, 400].map(|lanes| {
        let hunt = bench.hunt(&rtl(&["--all", "-P", &format!("N={lanes}")])).confirmed();
        for lane in 0..lanes {
            let target = hunt.target(&format!("l[{lane}].u.a"));
            let due = if lane % 10 == 3 { ("failure-confirmed", Some(12)) } else { ("proved", None) };
            assert_eq!((target["verdict"].as_str().unwrap(), target["cycles"].as_u64()), due, "{lane}");
        }
        let story = |it: &Value| it["explanation"]["story"].to_string().contains("l[13].u.n");
        let explained = bench.events(&hunt, "failure-explained");
        assert_eq!(explained.len(), lanes / 10);
        explained.into_iter().find(story).unwrap()["explanation"].take()
    });
    // What is said of the steps in between depends on the suspects, and so on the random runs.
    let [few, many] = [few, many].map(|it| {
        let steps = it["story"].as_array().unwrap();
        let places =
            Vec::from_iter(steps.iter().map(|step| json!([step["first"], step["last"], step["at"]])));
        json!([places, steps.first(), steps.last(), it["suspects"][0]["at"]["line"]])
    });
    assert_eq!((&few, &many[3]), (&many, &json!(3)));
}

#[test]
fn registers_that_are_merged_for_a_proof_are_its_helpers() {
    let design = "module top (input logic clk, rst, en, input logic [15:0] d);
      logic [15:0] a = 0, b = 0;
      always_ff @(posedge clk) if (en) begin a <= a * 3 + d; b <= b * 3 + d; end
      always @(posedge clk) if (!rst) same: assert (a[15] == b[15]);
    endmodule";
    let bench = Bench::with_file("top.sv", design);
    let hunt = bench.hunt(&rtl(&["--baseline"])).ended("proved", "certificate-checked");
    assert!(["a == b", "b == a"].iter().any(|helper| hunt.file("report.md").contains(helper)));
}

#[test]
fn a_wait_of_over_a_million_cycles_is_found_written_and_read_back() {
    let bench = Bench::with_file("top.sv", WATCHDOG);
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    let cycles = hunt.result["cycles"].as_u64().unwrap();
    assert!((1_100_003..1_100_100).contains(&cycles), "{cycles}");
    hunt.tells("trace.fst has all of it");
    assert!(!hunt.out.join("trace.vcd").exists() && hunt.file("trace.gtkw").contains("trace.fst"));
    let stimulus = hunt.file("stimulus.csv");
    let counts = stimulus.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<u64>().unwrap());
    assert_eq!((stimulus.lines().next(), counts.sum()), (Some("rst,kick,arm,* cycles"), cycles));
    bench.reproduce_in_icarus(&hunt, &[]).says(1, &format!("fails in cycle {}, as cairn found", cycles - 1));

    let (csv, fst) = (format!("{}/stimulus.csv", hunt.dir()), format!("{}/trace.fst", hunt.dir()));
    for flags in [["--like", hunt.dir()], ["--from", &csv]] {
        let again = bench.hunt(&rtl(&flags)).confirmed();
        assert_eq!(again.file("stimulus.csv"), stimulus, "{flags:?}");
    }
    let near = (cycles - 5).to_string();
    assert_eq!(
        bench.hunt(&rtl(&["--from", &csv, "--at", &near, "--baseline"])).confirmed().result["cycles"],
        cycles
    );
    // The waveform agrees with the model as far as it is read.
    let early =
        bench.hunt(&rtl(&["--from", &fst, "--at", "5000", "-P", "LIMIT=5010", "--baseline"])).confirmed();
    assert!(!early.run.stderr.contains("in the replay"), "{}", early.run.stderr);
    bench.cairn(&["why", hunt.dir()]).says(2, "past the limit of 1048576 cycles");
    bench.cairn(&["why", hunt.dir(), "t@20"]).says(0, "The story");
}

#[test]
fn the_verdict_names_a_ceiling_that_has_ended_a_search() {
    let bench = Bench::with_file("far.btor2", &far(1 << 21));
    let hunt =
        bench.hunt(&["far.btor2", "--backend", "climb", "--backend", "bmc", "--budget", "6", "--jobs", "1"]);
    hunt.ended("inconclusive", "budget-spent").tells("stopped at the ceiling of 1048576 cycles");
}

#[test]
fn the_largest_search_ends_when_the_memory_is_spent_and_the_verdict_says_so() {
    let bench = Bench::with_file("far.btor2", &far(1 << 21));
    let hunt = bench.hunt(&["far.btor2", "--baseline", "--memory", "2", "--budget", "20"]);
    assert_eq!(hunt.result["verdict"], "inconclusive");
    hunt.tells("A search by backend-bmc ended at a limit: it was the largest when the hunt's memory ran out");
    bench.replays(&hunt);
}
