//! When the assumptions are too tight, the hunt names a minimal set of them and the cycle.

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt};
use crate::forger::Forger;
use crate::small::{COUNTER, register, rtl};

#[track_caller]
fn blames(hunt: &Hunt, kind: &str, assumptions: &[&str], cycle: Value) {
    let conflict = &hunt.result["conflicts"][0];
    let mut named: Vec<&str> =
        conflict["assumptions"].as_array().into_iter().flatten().flat_map(Value::as_str).collect();
    named.sort();
    assert_eq!(
        (&conflict["kind"], &named[..], &conflict["cycle"]),
        (&json!(kind), assumptions, &cycle),
        "{conflict}"
    );
    assert_eq!(conflict["is_minimal"], true);
    assert!(hunt.run.stderr.contains(conflict["summary"].as_str().unwrap()));
    assert!(hunt.file("report.md").contains("## Assumptions that may be too tight"));
}

#[test]
fn runs_that_die() {
    let checks = "bystander : assume (in != 9); high : assume (r != 6 || in > 20); low : assume (in < 10); a : assert (r != 50);";
    let bench = Bench::with_file("top.sv", &register("r + 1", checks));
    let hunt = bench.hunt(&rtl(&["--baseline"])).ended("inconclusive", "vacuous");
    blames(&hunt, "runs", &["high", "low"], json!(7));
    bench.cairn(&["status", hunt.dir()]).says(0, "together end every run in cycle 7.");
    bench.replays(&hunt);
    blames(
        &bench.hunt(&rtl(&["--all"])).ended("inconclusive", "vacuous"),
        "runs",
        &["high", "low"],
        json!(7),
    );

    let forger = Forger::of(&hunt);
    forger.is_caught(&bench, "replay", "payload.conflict.assumptions", |it| {
        it.last("assumptions-examined", |_| true).payload["conflict"]["assumptions"] = json!(["bystander"]);
    });
    forger.is_caught(&bench, "verify", "no such start", |it| {
        it.last("assumptions-examined", |_| true).payload["doubt"]["start"] = 99.into();
    });
}

#[test]
fn an_assertion_that_an_assumption_keeps_from_running() {
    let checks = "bystander : assume (in != 9); low : assume (in < 10); if (in == 12) a : assert (r != 50);";
    let bench = Bench::with_file("top.sv", &register("r + 1", checks));
    blames(&bench.hunt(&rtl(&[])).ended("inconclusive", "vacuous"), "target", &["low"], json!(1));
}

#[test]
fn a_waypoint_that_is_blocked_near_or_far() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt =
        |via| bench.hunt(&rtl(&["--assume", "!up", "--via", via])).ended("proved", "certificate-checked");
    blames(&hunt("count == 5"), "waypoint", &["--assume #1"], json!(6));
    blames(&hunt("count == 5000"), "waypoint", &["--assume #1"], Value::Null);
    assert_eq!(hunt("stuck").result["conflicts"], json!([]));
}

#[test]
fn a_cover_that_is_assumed_away() {
    let bench = Bench::with_file(
        "top.sv",
        &register("in", "other : assume (in != 9); low : assume (in < 10); c : cover (r == 12);"),
    );
    blames(
        &bench.hunt(&rtl(&["--covers"])).ended("uncoverable", "certificate-checked"),
        "target",
        &["low"],
        json!(2),
    );
}

#[test]
fn runs_that_die_late() {
    let checks = "high : assume (r != 100 || in > 20); low : assume (in < 10); a : assert (r != 101);";
    let bench = Bench::with_file("top.sv", &register("r + 1", checks));
    blames(&bench.hunt(&rtl(&[])).ended("inconclusive", "vacuous"), "runs", &["high", "low"], json!(101));
}
