//! Invariants: those that cairn finds, those that it is given, and what it tells when a proof does not close.

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt, is_long};
use crate::forger::Forger;
use crate::models::server::{Reply, Request, Server};
use crate::small::rtl;

/// Each word in the queue is even. Plain induction cannot know that.
pub const QUEUE: &str = "\
module top (input logic clk, input logic rst, input logic push, input logic pop, input logic [7:0] in);
  logic [7:0] words[4:7];
  logic [1:0] wr, rd;
  logic [2:0] count;
  logic [31:0] ticks;
  wire put = push && count != 4, take = pop && count != 0;
  always_ff @(posedge clk)
    if (rst) begin
      {wr, rd, count, ticks} <= '0;
      for (int i = 4; i < 8; i++) words[i] <= '0;
    end else begin
      if (put) words[4 + wr] <= in << 1;
      {wr, rd, count, ticks} <= {wr + 2'(put), rd + 2'(take), count + 3'(put) - 3'(take), ticks + 1};
    end
  always @(posedge clk) if (!rst) a_even : assert (count == 0 || !words[4 + rd][0]);
  always @(posedge clk) if (!rst) a_all_even : assert (!(words[4][0] | words[5][0] | words[6][0] | words[7][0]));
endmodule
";
const ALL_EVEN: &str = "foreach (words[i]) !words[i][0]";

/// A hunt in which only given helpers can lead to a proof. The other assertion would be one, so it is taken out.
fn plain(bench: &Bench, more: &[&str]) -> Hunt {
    bench.write("top.sv", &QUEUE.replace("  always @(posedge clk) if (!rst) a_all_even", "//"));
    let flags = ["--backend", "induction", "--set", "induction.guesses=off", "--analyser", "none"];
    bench.hunt(&rtl(&[&flags[..], more].concat()))
}

fn proved(hunt: Hunt) -> Hunt {
    hunt.ended("proved", "certificate-checked")
}

pub fn hunt_with_weak_helpers(bench: &Bench) -> Hunt {
    let helpers = json!([
        { "id": "bounded", "invariant": "count <= 4 // It stops when full." },
        { "id": "roomy", "invariant": "count < 3" },
        { "id": "young", "predicate": "ticks == 4000000000", "unreachable": true },
    ]);
    bench.write("helpers.json", &helpers.to_string());
    plain(bench, &["--waypoints", "helpers.json", "--proposer", "none", "--budget", "5"])
}

#[test]
fn each_helper_has_its_standing_with_the_evidence() {
    let bench = Bench::new();
    let hunt = hunt_with_weak_helpers(&bench);
    let standing = |id| ["invariant", "standing"].map(|field| hunt.waypoint(id)[field].as_str().unwrap());
    assert_eq!(standing("bounded"), ["count <= 4 // It stops when full.", "proved"]);
    assert_eq!(standing("roomy"), ["count < 3", "false"]);
    assert_eq!(standing("young"), ["!(ticks == 4000000000)", "not-inductive"]);
    let evidence = |id| hunt.file(hunt.waypoint(id)["standing_evidence"].as_str().unwrap());
    assert!(evidence("bounded").contains("(check-sat)") && evidence("roomy").contains("b011 "));
    assert!(hunt.file("report.md").contains("| `count < 3` | false | in cycle 4 of `helpers/"));
    bench.confirms(&hunt);
    bench.replays(&hunt);

    let steps = hunt.result["failed_steps"].as_array().unwrap();
    assert_eq!(steps[1]["helper"], "young");
    let ticks = steps[1]["signals"].as_array().unwrap().iter().find(|it| it["signal"] == "ticks");
    assert_eq!(ticks, Some(&json!({ "signal": "ticks", "before": "32'hee6b27ff", "after": "32'hee6b2800" })));
    // The target's step has the odd word under its declared index, and nothing that does not matter.
    let value = |name: &str| {
        let signal = steps[0]["signals"].as_array().unwrap().iter().find(|it| it["signal"] == name)?;
        signal["after"].as_str()?.parse::<u32>().ok()
    };
    let word = value(&format!("words[{}]", 4 + value("rd").unwrap()));
    assert!(steps[0]["assertion"] == "a_even" && word.unwrap() % 2 == 1, "{}", steps[0]);
    assert!(!steps[0].to_string().contains("ticks"), "{}", steps[0]);
    assert!(hunt.file("report.md").contains("This step breaks `a_even`"));

    // A prompt says when its steps have not seen the latest helpers.
    let prompt = || bench.cairn(&["context", hunt.dir()]).stdout;
    assert!(prompt().contains("Each step below") && !prompt().contains("steps are older"), "{}", prompt());
    bench.cairn(&["propose", hunt.dir(), "--helper", ALL_EVEN]).says(0, "The ledger has");
    bench.cairn(&["context", hunt.dir()]).says(0, "steps are older");
}

#[test]
fn a_helper_about_all_words_is_proved_by_the_certificate_of_the_target() {
    let bench = Bench::new();
    let hunt =
        proved(plain(&bench, &["--helper", ALL_EVEN, "--helper", "ticks != 4000000000", "--jobs", "1"]));
    assert_eq!(hunt.waypoint("helper-1")["standing"], "proved");
    assert_ne!(hunt.waypoint("helper-2")["standing"], "proved");
    assert_eq!(hunt.result["failed_steps"], json!([]));
    bench.confirms(&hunt);
    bench.replays(&hunt);
    let shows = |end: &Value| end["proved_guesses"] == json!([0]);
    Forger::of(&hunt).is_caught(&bench, "verify", "does not show a helper", |it| {
        it.last("job-ended", shows).payload["proved_guesses"] = json!([0, 1]);
    });
}

#[test]
fn a_malformed_invariant_is_refused_with_its_cause() {
    let bench = Bench::with_file("top.sv", QUEUE);
    for (helper, why) in [
        (json!({ "id": "h", "invariant": "count < 5", "predicate": "count == 1" }), "and not both"),
        (json!({ "id": "h", "invariant": 1 }), "is a string"),
        (json!({ "id": "h", "invariant": "foreach (word[i]) 1" }), "not the full path of an array"),
    ] {
        bench.write("helper.json", &helper.to_string());
        bench.cairn(&["hunt", "top.sv", "--waypoints", "helper.json"]).says(2, why);
    }
    bench.cairn(&["hunt", "top.sv", "--helper", "count < 8"]).says(0, "holds in any state");
}

#[test]
fn the_other_assertions_are_tried_as_helpers() {
    let bench = Bench::with_file("top.sv", QUEUE);
    let flags = ["--backend", "induction", "--set", "induction.guesses=off", "--assertion", "a_even"];
    bench.confirms(&proved(bench.hunt(&rtl(&flags))));
    // One that is false is of no help, and is not taken for granted.
    bench.write("top.sv", &QUEUE.replace("in << 1", "in"));
    bench.hunt(&rtl(&flags)).confirmed();
}

#[test]
fn every_one_of_many_helpers_reaches_the_provers() {
    let design = "module top (input logic clk, rst, input logic [139:0] up);
  logic [139:0] is_full;
  for (genvar i = 0; i < 140; i++) begin : lane
    logic [2:0] count;
    always_ff @(posedge clk) if (rst) count <= 0; else if (up[i] && count != 4) count <= count + 1'b1;
    assign is_full[i] = count == 7;
  end
  always @(posedge clk) if (!rst) a_room : assert (is_full == 0);
endmodule
";
    let bench = Bench::with_file("top.sv", design);
    let helper = |it| json!({ "id": format!("h{it}"), "invariant": format!("lane[{it}].count <= 4") });
    bench.write("helpers.json", &Value::from_iter((0..140).map(helper)).to_string());
    let flags = ["--backend", "induction", "--set", "induction.guesses=off", "--proposer", "none"];
    proved(bench.hunt(&[&["top.sv", "--waypoints", "helpers.json"], &flags[..]].concat()));
}

#[test]
fn a_backend_can_join_a_resumed_hunt() {
    let bench = Bench::new();
    let hunt = plain(&bench, &["--proposer", "none"]).ended("inconclusive", "nothing-left-to-try");
    bench.cairn(&["resume", hunt.dir(), "--backend", "ic4"]).says(2, "there is no backend `ic4`");
    bench
        .cairn(&["resume", hunt.dir(), "--set", "induction.guesses=on"])
        .says(2, "only a backend that joins");
    let hunt = proved(bench.resume(hunt.dir(), &["--backend", "ic3", "--backend", "induction"]));
    assert_eq!(hunt.certificates("target")[0]["job"]["backend"], "backend-ic3");
    assert_eq!(hunt.result["plugins"].as_array().unwrap().len(), 2);
    bench.confirms(&hunt);
    bench.replays(&hunt);
}

/// It gives an invariant once it has seen a step, and a better one once it hears that the first is false.
fn prover(_: usize, request: &Request) -> Reply {
    let feedback = request.feedback();
    let candidate = match feedback.iter().find(|it| it["id"] == "zero") {
        Some(first) if first["status"] == "false" => {
            json!({ "id": "even", "predicate": "", "invariant": ALL_EVEN })
        }
        _ if feedback
            .iter()
            .any(|it| it["breaks"] == "a_even" && it["after"].to_string().contains("words[")) =>
        {
            json!({ "id": "zero", "invariant": "foreach (words[i]) words[i] == 0" })
        }
        _ => json!({ "id": "full", "predicate": "count == 4", "invariant": "" }),
    };
    Reply::Says(json!({ "candidates": [candidate] }).to_string())
}

#[test]
fn an_llm_is_shown_the_failed_step_and_revises_its_invariants() {
    let (bench, server) = (Bench::new(), Server::start("openai", prover));
    let hunt = proved(plain(&bench, &[&server.flags()[..], &["--proposer", "llm"]].concat()));
    assert_eq!(["zero", "even"].map(|id| &hunt.waypoint(id)["standing"]), ["false", "proved"]);
    drop(server);
    bench.confirms(&hunt);
    bench.replays(&hunt);
}

fn proves_fixed(names: &[&str]) {
    for name in names {
        let bench = Bench::with_fixture(name);
        bench.tool("git", &["apply", "fix.patch"]);
        let flags = [
            "cairn.toml",
            "--backend",
            "induction",
            "--backend",
            "ic3",
            "--proposer",
            "none",
            "--budget",
            "240",
        ];
        let hunt = proved(bench.hunt(&flags));
        bench.confirms(&hunt);
        if !is_long() {
            bench.replays(&hunt);
        }
    }
}

#[test]
fn relations_between_words_are_discovered() {
    proves_fixed(&["ack_stride", "capture_ring", "id_pool"]);
}

/// A queue whose pointers have a bit more than its addresses, with a register after its memory, and a scoreboard.
const STAGED: &str = "\
module top (input logic clk, rst, push, pop, pick, input logic [7:0] in);
  logic [7:0] words[256], out, wanted;
  logic [8:0] wr, rd;
  logic [11:0] held, ahead;
  logic valid, picked;
  wire put = push && !(wr[8] != rd[8] && wr[7:0] == rd[7:0]), take = pop && valid;
  wire load = wr != rd && (!valid || pop);
  always_ff @(posedge clk)
    if (rst) {wr, rd, held, ahead, valid, picked} <= '0;
    else begin
      if (put) words[wr[7:0]] <= in;
      if (load) out <= words[rd[7:0]];
      wr <= wr + 9'(put);
      rd <= rd + 9'(load);
      valid <= load || valid && !pop;
      held <= held + 12'(put) - 12'(take);
      if (!picked && put && pick) begin
        picked <= 1;
        wanted <= in;
        ahead <= held - 12'(take);
      end else if (picked && take) begin
        if (ahead == 0) picked <= 0;
        else ahead <= ahead - 1'b1;
      end
    end
  always @(posedge clk) if (!rst && take && picked && ahead == 0) a_intact : assert (out == wanted);
endmodule
";

#[test]
fn the_distance_of_two_pointers_and_a_word_behind_a_stage_are_discovered() {
    let bench = Bench::with_file("top.sv", STAGED);
    let hunt = bench.hunt(&["top.sv", "--backend", "induction", "--proposer", "none", "--budget", "240"]);
    bench.confirms(&proved(hunt));
}

#[test]
#[ignore = "slow"]
fn wraps_inequalities_and_a_followed_word_are_discovered() {
    proves_fixed(&["fifo_lap", "bank_throttle", "time_shaper"]);
}
