//! What is asked once the search is over: whether antecedents occur, and which waypoints a failure needs.

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt};
use crate::forger::Forger;
use crate::icarus;
use crate::small::{COUNTER, rtl};

/// `even` is always even, and `slow` needs 2³² cycles to fill.
fn implications(properties: &[(&str, &str)]) -> String {
    let line = |(name, text): &(&str, &str)| format!("  {name} : assert property (@(posedge clk) {text});\n");
    format!(
        "module top (input logic clk, input logic rst, input logic [7:0] in);
  logic [7:0] even, last;
  logic [31:0] slow;
  always_ff @(posedge clk) {{even, last, slow}} <= rst ? '0 : {{even + {{in[6:0], 1'b0}}, in, slow + 32'd1}};
  property kept(go);
    logic [7:0] word;
    disable iff (rst) (go, word = in) |=> last == word;
  endproperty
{}endmodule
",
        properties.iter().map(line).collect::<String>()
    )
}

const SEEN: (&str, &str) = ("a_seen", "disable iff (rst) even == 6 ##1 in == 77 |=> last == 77");
const NEVER: (&str, &str) = ("a_never", "disable iff (rst) even == 7 && in == 1 |=> last == 1");

fn antecedents(hunt: &Hunt) -> Vec<&str> {
    hunt.result["antecedents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["antecedent"].as_str().unwrap())
        .collect()
}

#[test]
fn an_antecedent_that_never_occurs_makes_the_hunt_vacuous() {
    let bench = Bench::new();
    let nested = ("a", "disable iff (rst) in == 3 |=> last == 4 |-> last[2]");
    for property in [NEVER, nested, ("a", "kept(even[0])")] {
        bench.write("top.sv", &implications(&[property]));
        let hunt = bench.hunt(&rtl(&[])).ended("inconclusive", "vacuous");
        hunt.tells("never occurs");
        assert_eq!(antecedents(&hunt), ["never"]);
        // The target's own certificate may show that too.
        let is_dormant = bench.events(&hunt, "job-ended").iter().any(|end| end["proof"]["kind"] == "dormant");
        assert_eq!(hunt.certificates("antecedent").is_empty(), is_dormant);
        bench.confirms(&hunt);
    }
    bench.write("top.sv", &implications(&[SEEN]));
    let hunt = bench.hunt(&rtl(&["--assume", "in != 77"])).ended("inconclusive", "vacuous");
    assert_eq!(hunt.result["conflicts"][0]["assumptions"], json!(["--assume #1"]));
}

#[test]
fn an_antecedent_that_occurs_needs_no_word() {
    let properties = [SEEN, ("a_reset", "rst |=> even == 0"), ("a_local", "kept(even == 100)")];
    let bench = Bench::with_file("top.sv", &implications(&properties));
    let hunt = bench.hunt(&rtl(&[])).ended("proved", "certificate-checked");
    assert_eq!(antecedents(&hunt), ["seen"; 3]);
    assert!(!hunt.result["summary"].to_string().contains("antecedent"));
    bench.replays(&hunt);
}

#[test]
fn an_attempt_that_starts_in_reset_and_goes_on_is_not_vacuous() {
    let checks = "  initial a_ever : assert property (@(posedge clk) always (!rst && in == 5 |=> last == 5));
  initial a_even : assert property (@(posedge clk) nexttime always !even[0]);
  always @(posedge clk) if (rst) a_clear : assert property (1 |=> last == 0);
  always @(posedge clk) if (even[0] && !rst) a_idle : assert property (1 |=> last == 0);
endmodule";
    let bench = Bench::with_file("top.sv", &implications(&[]).replace("endmodule", checks));
    let hunt = bench.hunt(&rtl(&["--all"]));
    assert_eq!(antecedents(&hunt), ["seen", "seen", "seen", "never"]);
    let reasons = hunt.result["targets"].as_array().unwrap().iter().map(|it| it["reason"].as_str().unwrap());
    assert_eq!(Vec::from_iter(reasons), [&["certificate-checked"; 3][..], &["vacuous"]].concat());
}

#[test]
fn antecedents_side_by_side_and_with_local_variables_are_watched() {
    let bench = Bench::new();
    for (value, relation, found, code) in [(7, "!=", "never", 3), (6, "==", "seen", 0)] {
        let both = format!("disable iff (rst) (even == {value} |=> !even[0]) and (even == 9 |=> last == 2)");
        let source = implications(&[("a_both", &both), ("a_local", "later")]);
        let later = format!(
            "  property later; logic [7:0] word;
    disable iff (rst) (1, word = in) ##1 last {relation} word |=> !even[0];
  endproperty
  property kept"
        );
        bench.write("top.sv", &source.replace("  property kept", &later));
        let hunt = bench.hunt(&rtl(&[]));
        assert_eq!((antecedents(&hunt), hunt.run.code), (vec![found; 2], code));
    }
}

#[test]
fn the_verdict_names_an_antecedent_that_is_not_seen_or_never_occurs() {
    let far = ("a_far", "disable iff (rst) slow == '1 |=> slow == 0");
    let bench = Bench::with_file("top.sv", &implications(&[SEEN, NEVER, far]));
    let flags = ["--backend", "induction", "--proposer", "none", "--budget", "3"];
    let hunt = bench.hunt(&rtl(&flags)).ended("inconclusive", "vacuous");
    assert_eq!(antecedents(&hunt), ["seen", "never", "not-seen"]);
    hunt.tells("the antecedent of a_never never occurs");
    hunt.tells("the antecedent of a_far was not reached");
    Forger::of(&hunt).is_caught(&bench, "verify", "meet other antecedents", |it| {
        it.last("job-ended", |end| end["unseen"].is_array()).payload["unseen"] = json!([]);
    });

    let hunt = bench.hunt(&rtl(&[&flags[..], &["--all"]].concat())).ended("inconclusive", "vacuous");
    let reasons = ["a_seen", "a_never", "a_far"].map(|name| hunt.target(name)["reason"].as_str().unwrap());
    assert_eq!(reasons, ["certificate-checked", "vacuous", "antecedent-not-seen"]);
}

/// Every way to a count of 12 passes 5, and none need wait at 7.
const HINTS: [&str; 10] = [
    "-P",
    "LIMIT=12",
    "--via",
    "count == 5",
    "--via",
    "count == 7 ##1 count == 7",
    "--proposer",
    "none",
    "--from",
    "run.csv",
];

fn counter() -> Bench {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write(
        "run.csv",
        &format!("rst,up,clear\n1,0,0\n{}0,0,0\n{}", "0,1,0\n".repeat(7), "0,1,0\n".repeat(6)),
    );
    bench
}

fn necessities(hunt: &Hunt) -> [&Value; 2] {
    ["via-1", "via-2"].map(|id| &hunt.waypoint(id)["necessity"])
}

#[test]
fn a_waypoint_is_necessary_by_a_certificate_or_avoidable_by_a_trace() {
    let bench = counter();
    let hunt = bench.hunt(&rtl(&[&HINTS[..], &["--necessity", "0"]].concat())).confirmed();
    assert_eq!(necessities(&hunt), ["unknown", "unknown"]);

    let hunt = bench.resume(hunt.dir(), &["--necessity", "60"]).confirmed();
    assert_eq!(necessities(&hunt), ["necessary", "avoidable"]);
    assert_eq!(hunt.waypoint("via-1")["necessity_evidence"], hunt.certificates("necessity")[0]["file"]);
    assert_eq!(hunt.waypoint("via-1")["status"], "confirmed-under-assumptions");
    assert!(hunt.file("report.md").contains("| necessary: `certificates/task-"));
    bench.confirms(&hunt);
    bench.replays(&hunt);

    let detour = hunt.out.join(hunt.waypoint("via-2")["necessity_evidence"].as_str().unwrap());
    let again = bench
        .hunt(&rtl(&[&HINTS[..9], &[detour.join("stimulus.csv").to_str().unwrap()]].concat()))
        .confirmed();
    assert!(again.waypoint("via-1")["cycle"].is_u64() && again.waypoint("via-2")["cycle"].is_null());
    icarus::fails_on_last_row(&bench, &again);

    let task = &hunt.certificates("necessity")[0]["job"]["task"];
    Forger::of(&hunt).is_caught(&bench, "verify", "is false", |it| {
        it.last("task-started", |it| it["id"] == *task).payload["task"]["work"]["question"]["waypoint"] =
            1.into();
    });
}

#[test]
fn necessity_is_about_the_assertion_that_failed() {
    let bench = counter();
    bench.write(
        "top.sv",
        &COUNTER.replace(
            "  end\nendmodule",
            "    a_early : assert (count != 2 || slow != 40);\n  end\nendmodule",
        ),
    );
    let flags = [&HINTS[..], &["--necessity", "60"]].concat();
    assert_eq!(necessities(&bench.hunt(&rtl(&flags)).confirmed()), ["necessary", "avoidable"]);
    let hunt = bench.hunt(&rtl(&[&flags[..], &["--all"]].concat())).confirmed();
    assert_eq!(hunt.target("a_below_limit")["waypoints"][0]["necessity"], "necessary");
}

#[test]
fn a_wrap_is_not_called_necessary_for_the_value_that_it_shares_with_reset() {
    let source = "module top (input logic clk, input logic rst);
  logic [2:0] count;
  logic lap;
  always_ff @(posedge clk) {lap, count} <= rst ? '0 : {lap, count} + 1'b1;
  always @(posedge clk) if (!rst) a : assert (!(lap && count == 2));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hints = json!([
        { "id": "last", "predicate": "count == 7" },
        { "id": "wrap", "predicate": "count == 0", "after": "last" },
    ]);
    bench.write("hints.json", &hints.to_string());
    let hunt = bench.hunt(&rtl(&["--waypoints", "hints.json", "--necessity", "5"])).confirmed();
    assert_eq!(["last", "wrap"].map(|id| &hunt.waypoint(id)["necessity"]), ["necessary", "unknown"]);
}
