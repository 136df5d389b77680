//! Proofs with helpers, what they are about, and their certificates as Z3 reads them.

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt, is_long};
use crate::forger::Forger;
use crate::small::{register, rtl};

const INDUCTION: [&str; 6] = ["--backend", "induction", "--proposer", "none", "--analyser", "none"];
const NO_GUESSES: [&str; 2] = ["--set", "induction.guesses=off"];

/// `sum` is always `a + b`. An idle run may stay in any state, so plain induction fails.
const BOOKS: &str = "\
module top (input logic clk, input logic rst, input logic up, input logic side);
  logic [11:0] a, b, sum;
  logic [3:0] notes[4];
  always_ff @(posedge clk) begin
    if (rst) {a, b, sum} <= '0;
    else if (up) {a, b, sum} <= {a + 12'(side), b + 12'(!side), sum + 12'd1};
    notes[a[1:0]] <= b[3:0];
  end
  always @(posedge clk) if (!rst) a_empty : assert (a != 0 || b != 0 || sum == 0);
  always @(posedge clk) if (!rst) a_noted : assert (notes[0] != 9 || a != 3);
endmodule
";

fn books(bench: &Bench, more: &[&str]) -> Hunt {
    bench.hunt(&rtl(&[&INDUCTION[..], &NO_GUESSES, &["--assertion", "a_empty"], more].concat()))
}

fn proved(hunt: Hunt) -> Hunt {
    hunt.ended("proved", "certificate-checked")
}

impl Hunt {
    pub fn certificates(&self, kind: &str) -> Vec<&Value> {
        self.result["certificates"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).collect()
    }
}

impl Bench {
    /// Z3 agrees with each of the hunt's certificates.
    #[track_caller]
    pub fn confirms(&self, hunt: &Hunt) {
        for certificate in hunt.result["certificates"].as_array().unwrap() {
            let file = hunt.out.join(certificate["file"].as_str().unwrap());
            assert_eq!(self.tool("z3", &[file.to_str().unwrap()]), "unsat\nunsat\n", "{certificate}");
        }
    }
}

#[test]
fn guessed_helpers_prove_what_plain_induction_cannot() {
    let bench = Bench::with_file("top.sv", &register("r + {in[3:0], 1'b0}", "a : assert (r != 1001);"));
    let plain = bench.hunt(&rtl(&[&INDUCTION[..], &NO_GUESSES].concat()));
    plain.ended("inconclusive", "nothing-left-to-try");
    let hunt = proved(bench.hunt(&rtl(&INDUCTION)));
    hunt.tells("by 1-induction with");
    let certificate = hunt.certificates("target")[0];
    assert_eq!(certificate["job"]["scope"]["start"]["cycle"], 0);
    assert_eq!(
        (&certificate["assumptions"], &certificate["proof"]),
        (&json!(["reset"]), &hunt.result["proof"])
    );
    bench.confirms(&hunt);
    bench.replays(&hunt);

    // The ledger alone gives the file again, and `verify` sees any other.
    let file = certificate["file"].as_str().unwrap();
    let text = hunt.file(file);
    std::fs::write(hunt.out.join(file), text.replace("(assert", ";(assert")).unwrap();
    bench.cairn(&["verify", hunt.dir()]).says(1, "does not match the ledger");
    bench.ok(&["report", hunt.dir()]);
    assert_eq!(hunt.file(file), text);
}

#[test]
fn a_damaged_certificate_is_not_confirmed() {
    let bench = Bench::with_file("top.sv", BOOKS);
    let hunt = proved(books(&bench, &["--helper", "sum == 12'(a + b)", "--jobs", "1"]));
    bench.confirms(&hunt);
    let (forger, proves) = (Forger::of(&hunt), |end: &Value| end["helpers"].is_string());
    let file = format!(
        "forged/certificates/task-{}.smt2",
        forger.clone().last("job-ended", proves).payload["turn"]["task"]
    );
    let damages: [fn(&str) -> String; 2] =
        [|text| text.replace(" add ", " sub "), |text| text.replace(" constraint ", " output ")];
    for damage in damages {
        forger.is_caught(&bench, "verify", "the certificate is wrong", |it| {
            let helpers = it.last("job-ended", proves).payload["helpers"].clone();
            it.last("job-ended", proves).payload["helpers"] = it.edit(&helpers, damage);
        });
        bench.ok(&["report", "forged"]);
        assert_eq!(bench.tool("z3", &[&file]), "unsat\nsat\n");
    }
}

#[test]
fn a_helper_is_used_only_once_it_is_proved() {
    let bench = Bench::with_file("top.sv", BOOKS);
    // Each would give the proof. The second is false only after 3000 cycles.
    let helpers = ["--helper", "sum == 0", "--helper", "sum == 12'(a + b) && a != 3000"];
    let hunt = books(
        &bench,
        &[&helpers[..], &["--backend", "bmc", "--budget", if is_long() { "10" } else { "3" }]].concat(),
    );
    assert_eq!(hunt.result["verdict"], "inconclusive");
    assert_eq!(hunt.waypoint("helper-1")["status"], "checked");
    assert_eq!(hunt.waypoint("helper-2")["status"], "inconclusive");

    bench.ok(&["propose", hunt.dir(), "--helper", "sum == 12'(a + b)"]);
    let hunt = proved(bench.resume(hunt.dir(), &["--jobs", "1", "--budget", "120"]));
    bench.confirms(&hunt);

    bench
        .write("held.json", r#"{ "id": "h", "predicate": "a != 0", "holding": "!up", "unreachable": true }"#);
    bench.cairn(&["hunt", "top.sv", "--waypoints", "held.json"]).says(2, "a helper is about all runs");
}

#[test]
fn a_refuted_waypoint_is_an_invariant_of_later_jobs() {
    let bench = Bench::with_file("top.sv", BOOKS);
    let hints = json!([
        { "id": "jump", "predicate": "sum == 0 ##1 sum == 2" },
        { "id": "apart", "predicate": "sum != 12'(a + b)" },
    ]);
    bench.write("hints.json", &hints.to_string());
    let hunt = proved(books(&bench, &["--waypoints", "hints.json", "--backend", "bmc", "--jobs", "1"]));
    assert_eq!(hunt.count("status", "refuted"), 2);
    assert_eq!(hunt.certificates("target")[0]["invariants"], json!(["jump", "apart"]));
    assert!(
        hunt.file(hunt.certificates("target")[0]["file"].as_str().unwrap()).contains("no run gets to apart")
    );
    bench.confirms(&hunt);
    bench.replays(&hunt);

    let (forger, task) = (Forger::of(&hunt), &hunt.certificates("target")[0]["job"]["task"]);
    forger.is_caught(&bench, "verify", "the certificate is wrong", |it| {
        it.last("task-started", |it| it["id"] == *task).payload["task"]["work"]["invariants"] = json!([0]);
    });
    forger.is_caught(&bench, "verify", "it leans on what is not proved", |it| {
        it.last("task-started", |it| it["id"] == 0).payload["task"]["work"]["invariants"] = json!([1]);
    });
}

/// `lost` is for ever, and stops the count.
const TRAP: &str = "\
module top (input logic clk, input logic rst, input logic up, input logic trip);
  logic [31:0] count;
  logic [7:0] notes[4];
  logic lost;
  always_ff @(posedge clk) begin
    lost <= !rst && (lost || trip);
    count <= rst ? '0 : count + 32'(up && !lost);
    notes[count[1:0]] <= count[7:0];
  end
  always @(posedge clk) if (!rst) a_far : assert (count != 1000000 || notes[1] == 0);
endmodule
";

#[test]
fn a_proof_from_one_state_or_with_something_held_decides_nothing() {
    let bench = Bench::with_file("top.sv", TRAP);
    let hints = json!([
        { "id": "trapped", "predicate": "lost && count == 0" },
        { "id": "beyond", "predicate": "count == 7", "after": "trapped" },
        { "id": "idle", "predicate": "count == 900000", "holding": "!up" },
    ]);
    bench.write("hints.json", &hints.to_string());
    let flags = ["--waypoints", "hints.json", "--backend", "bmc", "--budget", "12"];
    let hunt = bench.hunt(&rtl(&[&INDUCTION[..], &flags].concat())).ended("inconclusive", "budget-spent");
    assert_eq!((hunt.count("status", "refuted"), &hunt.result["proof"]), (0, &Value::Null));
    let scopes = |kind| hunt.certificates(kind).into_iter().map(|it| &it["job"]["scope"]).collect::<Vec<_>>();
    assert!(scopes("waypoint").iter().any(|scope| scope["holding"] == json!(["!up"])));
    assert!(scopes("target").iter().any(|scope| scope["start"]["path"] == json!(["trapped"])));
    bench.confirms(&hunt);

    // Nothing leans on them, and no search goes on from the dead start.
    let jobs: Vec<Value> =
        bench.events(&hunt, "task-started").into_iter().map(|it| it["task"]["work"].clone()).collect();
    assert!(jobs.iter().all(|job| job["invariants"] == json!([])));
    let log = bench.ok(&["log", "--json", hunt.dir()]);
    let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let death = hunt.certificates("target")[0]["job"]["task"].as_u64().unwrap() as usize;
    let after = events.skip_while(|it| it["kind"] != "job-ended" || it["payload"]["turn"]["task"] != death);
    let later =
        after.filter(|it| it["kind"] == "task-started").map(|it| it["payload"]["task"]["work"].clone());
    assert!(later.filter(|job| job["start"] == jobs[death]["start"]).all(|job| job["back_off"] != 0));
}

#[test]
fn an_invariant_belongs_to_its_revision() {
    let bench = Bench::with_approver();
    let flags = [
        "--backend",
        "induction",
        "-P",
        "LIMIT=9",
        "--assume",
        "!up",
        "--helper",
        "count == 0",
        "--jobs",
        "1",
    ];
    let hunt = proved(bench.hunt_with_approver(&flags));
    let hunt = bench.revise(&hunt, &["--drop", "--assume #1"]).confirmed();
    assert_eq!(hunt.waypoint("helper-1")["status"], "confirmed-under-assumptions");
    assert!(hunt.certificates("target").is_empty() && hunt.certificates("waypoint").is_empty());
}

#[test]
fn provers_serve_each_target_and_covers() {
    let checks = "odd : assert (r != 1001); low : assert (r != 60); c_odd : cover (r == 77); c_even : cover (r == 78);";
    let bench = Bench::with_file("top.sv", &register("r + {in[3:0], 1'b0}", checks));
    let hunt = bench.hunt(&rtl(&[&INDUCTION[..], &["--all"]].concat())).confirmed();
    assert_eq!(hunt.target("odd")["verdict"], "proved");
    bench.confirms(&hunt);
    let hunt = bench
        .hunt(&rtl(&[&INDUCTION[..], &["--covers"]].concat()))
        .ended("uncoverable", "certificate-checked");
    assert_eq!(hunt.target("c_even")["verdict"], "covered");
    bench.confirms(&hunt);
}

#[test]
fn a_proof_needs_a_run_that_lives_on() {
    let bench = Bench::with_file("top.sv", &register("r + 2", "assume (r < 40); a : assert (!r[0]);"));
    let hunt = bench.hunt(&rtl(&INDUCTION)).ended("inconclusive", "vacuous");
    assert_eq!(hunt.certificates("lifetime").len(), 1);
    bench.confirms(&hunt);
}

#[test]
fn a_bare_claim_is_shown_as_its_backends() {
    let bench = Bench::with_file("count.btor2", &crate::small::btor2_in_full(6));
    let rogue = format!("{}/tests/plugins/dist/backend-rogue.wasm", crate::bench::ROOT);
    let hunt = bench.hunt(&["count.btor2", "--backend", &rogue, "--grant", "sat", "--budget", "1"]);
    hunt.tells("A proof is claimed by backend-rogue, with no certificate");
    assert_eq!((hunt.run.code, &hunt.result["claims"][0]["basis"]), (3, &"claimed".into()));
    assert!(hunt.file("report.md").contains("merely claimed") && !hunt.out.join("certificates").exists());
}
