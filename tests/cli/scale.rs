//! Many assertions, long waits, and the limits of a hunt.

use cairn_report::progress;
use cairn_runner::Record;
use serde_json::{Value, json};

use crate::bench::{Bench, Hunt, Run};
use crate::rogue::test_plugin;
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

#[test]
fn a_proof_has_no_helper_about_registers_outside_its_cone() {
    let design = "module top (input logic clk, rst, en);
      logic [3:0] a = 0, b = 0, c = 0;
      always_ff @(posedge clk) if (en) begin a <= a + 2; b <= b + 2; c <= c + 2; end
      always @(posedge clk) if (!rst) begin even_a: assert (!a[0]); even_b: assert (!b[0]); even_c: assert (!c[0]); end
    endmodule";
    let bench = Bench::with_file("top.sv", design);
    for label in ["even_a", "even_b", "even_c"] {
        let hunt =
            bench.hunt(&rtl(&["--baseline", "--assertion", label])).ended("proved", "certificate-checked");
        assert!(!hunt.file("report.md").contains("helper"), "{}", hunt.file("report.md"));
    }
}

#[test]
fn the_scouts_of_a_large_design_replay_alike_with_wide_vectors_switched_off() {
    let design = "module top (input logic clk, rst, en, input logic [3:0] at, input logic [31:0] d);
      logic [31:0] w [128], kept [16];
      logic [5:0] n;
      always_ff @(posedge clk) if (en) kept[at] <= w[127] ^ d;
      always_ff @(posedge clk) for (int g = 0; g < 128; g++)
        w[g] <= rst ? 0 : en ? (w[g] + (g ? w[(g + 127) % 128] : d ^ kept[d[3:0]])) ^ g : w[g];
      always_ff @(posedge clk) n <= rst ? 0 : n + (en && d[7:0] == w[5][7:0]);
      always @(posedge clk) if (!rst) a: assert (n != 40);
    endmodule";
    let bench = Bench::with_file("top.sv", design);
    let off = ["pump", "probes", "streaks"].map(|it| format!("--set=explore.{it}=off"));
    let flags =
        ["--backend", "explore", "--analyser", "none", "--proposer", "none", &off[0], &off[1], &off[2]];
    let hunt = bench.hunt(&rtl(&flags)).confirmed();
    let replay = bench.command(&["replay", hunt.dir()]).env("CAIRN_VECTORS", "off").output();
    Run::from(replay.unwrap()).says(0, "The replay is identical.");
}

#[test]
fn a_failure_with_too_much_logic_behind_it_has_its_story_and_says_why_it_has_no_suspects() {
    let design = "module top (input logic clk, rst, input logic [299:0] d);
      logic [299:0] product;
      always_ff @(posedge clk) product <= rst ? 1 : product * d;
      always @(posedge clk) if (!rst) a: assert (product != 15);
    endmodule";
    let bench = Bench::with_file("top.sv", design);
    bench.write("run.csv", "rst,d\n1,0\n0,3\n0,5\n0,0\n");
    let hunt = bench.hunt(&rtl(&["--from", "run.csv", "--necessity", "0"])).confirmed();
    let said = bench.events(&hunt, "failure-explained").remove(0)["explanation"].take();
    assert!(said["story"].to_string().contains("product") && said["suspects"] == json!([]), "{said}");
    assert!(hunt.file("report.md").contains("too large to try changes on"));
}

/// A hunt whose backend claims at once what the kernel cannot check within the budget.
pub fn hunt_with_an_endless_check(bench: &Bench) -> Hunt {
    let design = "module top (input logic clk, rst, input logic [31:0] a, b, c);
      always @(posedge clk) if (!rst) same: assert (a * b * c == a * (c * b));
    endmodule";
    bench.write("top.sv", design);
    bench.is_on_the_wall_clock.set(true);
    let rogue = test_plugin("backend-rogue");
    bench.hunt(&rtl(&[
        "--depth",
        "3",
        "--backend",
        &rogue,
        "--grant",
        "sat",
        "--set",
        "rogue.vice=11",
        "--budget",
        "2",
    ]))
}

#[test]
fn the_hunt_goes_on_beside_a_check_and_abandons_it_at_the_end_of_the_budget() {
    let bench = Bench::new();
    let hunt = hunt_with_an_endless_check(&bench).ended("inconclusive", "budget-spent");
    let log = bench.ok(&["log", "--json", hunt.dir()]);
    let kinds =
        Vec::from_iter(log.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()["kind"].take()));
    assert_eq!(
        kinds[kinds.len() - 4..],
        ["check-started", "stop-requested", "check-abandoned", "hunt-ended"]
    );
    bench.replays(&hunt);
}

#[test]
fn failures_that_are_confirmed_beside_the_search_replay() {
    let bench = Bench::with_file("top.sv", LANES);
    bench.is_on_the_wall_clock.set(true);
    let hunt = bench.hunt(&rtl(&["--all", "-P", "N=60", "--jobs", "4", "--analyser", "none"])).confirmed();
    assert_eq!(bench.events(&hunt, "failure-confirmed").len(), 6);
    assert!(bench.events(&hunt, "check-started").len() >= 12);
    bench.replays(&hunt);
}

#[test]
fn the_progress_display_gives_each_target_the_state_that_its_verdict_has() {
    let design = "module top (input logic clk, rst, up);
      logic [39:0] n;
      always_ff @(posedge clk) n <= rst ? 0 : n + up;
      default clocking @(posedge clk); endclocking
      soon: assert property (disable iff (rst) n != 3);
      late: assert property (disable iff (rst) !n[39]);
      steps: assert property (disable iff (rst) !up |=> $stable(n));
      never: assert property (disable iff (rst) up && !up |-> n == 1);
    endmodule";
    let bench = Bench::with_file("top.sv", design);
    let shown = |flags: &[&str]| {
        let record = Record::open(&bench.hunt(&rtl(&[&["--all"], flags].concat())).out).unwrap();
        let words = |row: &String| Vec::from_iter(row.split_whitespace()).join(" ");
        (progress::line(&record.hunt, 0), Vec::from_iter(progress::targets(&record.hunt).iter().map(words)))
    };
    let (line, rows) = shown(&["--baseline", "--budget", "2"]);
    assert!(line.contains("1 of 4 targets open, 1 failing, 1 vacuous, 1 proved"), "{line}");
    assert!(rows[0].starts_with("open at depth ") && rows[0].ends_with(" late"), "{rows:?}");
    assert_eq!(rows[1..], ["failing in cycle 4 soon", "vacuous never", "proved steps"]);
    let (line, _) = shown(&["--depth", "8"]);
    assert!(line.contains("0 of 4 targets open, 1 failing, 3 bounded-pass"), "{line}");
}
