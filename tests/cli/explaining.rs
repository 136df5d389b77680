//! The story of a failure, its suspects, and `cairn why`.

use serde_json::Value;

use crate::bench::{Bench, Hunt};
use crate::deep::designs;
use crate::small::{COUNTER, rtl};
use crate::truth::assert_true;

/// The old lines that a patch changes. Where it only adds, that is the line before, which opens the branch.
fn changed_lines(patch: &str) -> Vec<(String, u64)> {
    let (mut file, mut next, mut removed, mut before_added) = ("", 0, Vec::new(), Vec::new());
    for line in patch.lines() {
        if let Some(name) = line.strip_prefix("--- a/") {
            file = name;
        } else if let Some(range) = line.strip_prefix("@@ -") {
            next = range.split(',').next().unwrap().parse().unwrap();
        } else if line.starts_with('+') {
            before_added.extend((!line.starts_with("+++")).then(|| (file.to_string(), next - 1)));
        } else {
            removed.extend(line.starts_with('-').then(|| (file.to_string(), next)));
            next += 1;
        }
    }
    if removed.is_empty() { before_added } else { removed }
}

/// Of the first suspect that the fix changes.
fn rank(bench: &Bench, hunt: &Hunt) -> Option<usize> {
    let changed = changed_lines(&std::fs::read_to_string(bench.path("fix.patch")).unwrap());
    let is_changed = |it: &Value| {
        changed.iter().any(|(file, line)| it["at"]["file"] == **file && it["at"]["line"] == *line)
    };
    hunt.result["explanations"][0]["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .position(is_changed)
        .map(|place| place + 1)
}

fn texts(steps: &Value) -> String {
    steps.as_array().unwrap().iter().map(|step| format!("{}\n", step["text"].as_str().unwrap())).collect()
}

/// With `--nocapture` it prints the ranks. It also holds all that is said of each fixture to its trace.
#[test]
#[ignore = "slow"]
fn the_line_to_fix_is_mostly_among_the_first_five_suspects() {
    let (all, mut hits) = (designs(&["warm-up", "hard", "more"]), 0);
    for (name, _) in &all {
        let bench = Bench::with_fixture(name);
        let hunt = bench.hunt(&["cairn.toml", "--budget", "240"]).confirmed();
        assert_true(&hunt);
        let said = &hunt.result["explanations"][0];
        let (story, last) = (said["story"].as_array().unwrap(), hunt.result["cycles"].as_u64().unwrap() - 1);
        assert!((2..=15).contains(&story.len()), "{name}: {said}");
        assert_eq!(story[story.len() - 1]["last"], last, "{name}: {said}");

        let rank = rank(&bench, &hunt);
        println!("{name}: rank {rank:?}, {} steps", story.len());
        hits += usize::from(rank.is_some_and(|rank| rank <= 5));
    }
    assert!(5 * hits >= 4 * all.len(), "only {hits} of {}", all.len());
}

#[test]
fn a_repeated_stretch_is_one_step() {
    let bench = Bench::with_fixture("dma_retry");
    let hunt = bench.hunt(&["cairn.toml"]).confirmed();
    assert_true(&hunt);
    let story = texts(&hunt.result["explanations"][0]["story"]);
    assert!(
        story
            .lines()
            .any(|step| step.contains("timer counts from 0 to 501, 6 times, and then from 0 to 500")),
        "{story}"
    );
    assert!(rank(&bench, &hunt).is_some_and(|rank| rank <= 5));
    assert!(bench.ok(&["why", hunt.dir(), "dut.bus_req"]).contains("1. dma.sv:46"));
    assert!(bench.ok(&["why", hunt.dir()]).contains("Suspects, which are hypotheses"));
}

#[test]
fn why_follows_a_value_through_a_memory_and_leaves_the_ledger_alone() {
    let source = "module top (input logic clk, input logic rst, input logic [7:0] in);
  logic [7:0] words[4], age, out;
  always_ff @(posedge clk) age <= rst ? '0 : age + 1'b1;
  always_ff @(posedge clk) if (age < 4) words[age[1:0]] <= in;
  always_ff @(posedge clk) out <= age == 20 ? words[2] : '0;
  always @(posedge clk) if (!rst) a : assert (!(age == 21 && out == 77));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    let said: Value = serde_json::from_str(&bench.ok(&["why", hunt.dir(), "out@22", "--json"])).unwrap();
    // Reset takes cycle 0, so `age` is 2 in cycle 3.
    let is_the_write = |step: &Value| step["at"]["line"] == 4 && step["first"].as_u64() <= Some(3);
    assert!(said["story"].as_array().unwrap().iter().any(is_the_write), "{said}");
    assert!(texts(&said["story"]).contains("77"), "{said}");
    assert_eq!(bench.status(hunt.dir())["ledger"], hunt.result["ledger"]);
}

#[test]
fn why_names_what_is_wrong_with_a_question() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&rtl(&["-P", "LIMIT=9"])).confirmed();
    bench.cairn(&["why", hunt.dir(), "count + 1@4"]).says(0, "top.sv:6");
    bench.cairn(&["why", hunt.dir(), "cuont@4"]).says(2, "`count`");
    bench.cairn(&["why", hunt.dir(), "count@400"]).says(2, "there is no cycle 400");
    bench.cairn(&["why", hunt.dir(), "--target", "other"]).says(2, "only for a_below_limit");
    let stalled = bench.hunt(&rtl(&["-P", "LIMIT=60000", "--baseline", "--budget", "0.3"]));
    bench.cairn(&["why", stalled.dir()]).says(2, "no trace to ask about");
}

#[test]
fn an_ordering_that_ignores_a_wrap_is_a_suspect() {
    let source = "module top (input logic clk, input logic rst, input logic put, input logic take);
  logic [6:0] head, tail, level;
  wire full = head >= tail + 4;
  wire ready = !full;
  wire push = put && ready;
  wire pop = take && head != tail;
  always_ff @(posedge clk) head <= rst ? '0 : head + push;
  always_ff @(posedge clk) tail <= rst ? '0 : tail + pop;
  always_ff @(posedge clk) level <= rst ? '0 : level + push - pop;
  always @(posedge clk) if (!rst) a : assert (level <= 4);
endmodule
";
    let hunt = Bench::with_file("top.sv", source).hunt(&rtl(&[])).confirmed();
    let suspects = hunt.result["explanations"][0]["suspects"].as_array().unwrap();
    let is_it = |it: &Value| it["at"]["line"] == 3 && it["fact"].as_str().unwrap().contains("full is 0");
    assert!(suspects.iter().take(5).any(is_it), "{suspects:?}");
}

#[test]
fn a_wire_that_only_copies_has_its_line() {
    let source = "module top (input logic clk, input logic rst, input logic go);
  logic [1:0] mode;
  logic [3:0] count;
  wire moves = go && mode == 2;
  wire passed = moves;
  logic step;
  assign step = passed;
  always_ff @(posedge clk) count <= rst ? '0 : count + step;
  always_ff @(posedge clk) if (rst) mode <= 0; else
    case (mode)
      0: mode <= 1;
      1: mode <= 2;
      default: ;
    endcase
  always @(posedge clk) if (!rst) a : assert (count != 1);
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    let said = bench.ok(&["why", hunt.dir(), "step@3"]);
    for words in ["step is 1, with passed = 1. (top.sv:7)", "passed is 1, with moves = 1. (top.sv:5)"] {
        assert!(said.contains(words), "{said}");
    }
    let suspects = hunt.result["explanations"][0]["suspects"].as_array().unwrap();
    assert!(suspects.iter().any(|it| it["at"]["line"] == 7), "{suspects:?}");
}

#[test]
fn a_wrong_label_of_a_case_is_a_suspect_on_its_own_line() {
    let source = "module top (input logic clk, input logic rst, output logic [1:0] mode);
  logic [2:0] age;
  always_ff @(posedge clk) age <= rst ? '0 : age + (age != 7);
  always_ff @(posedge clk) if (rst) mode <= 0; else
    case (mode)
      0: mode <= 1;
      3:
        mode <= 2;
      default: ;
    endcase
  always @(posedge clk) if (!rst) a : assert (mode == (age > 2 ? 2 : age));
endmodule
";
    let hunt = Bench::with_file("top.sv", source).hunt(&rtl(&[])).confirmed();
    let first = &hunt.result["explanations"][0]["suspects"][0];
    assert_eq!(first["at"]["line"], 7, "{first}");
    assert!(first["fact"].as_str().unwrap().starts_with("The branch for mode == 3 is not taken"), "{first}");
}
