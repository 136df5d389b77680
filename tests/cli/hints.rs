//! A person's hints: the gate, statuses, and that no hint changes the problem.

use serde_json::json;

use crate::bench::Bench;
use crate::icarus;
use crate::small::{COUNTER, register, rtl};

#[test]
fn a_wrong_hint_costs_time_but_not_the_result() {
    let bench = Bench::with_file("top.sv", COUNTER);
    // Never true, too far away, past the failure, and held against the only way there.
    let held = json!([{"id": "still", "predicate": "slow == 9", "holding": "!up"}]).to_string();
    bench.write("held.json", &held);
    for hint in [
        ["--via", "stuck"],
        ["--via", "slow == '1"],
        ["--via", "count == 60000"],
        ["--waypoints", "held.json"],
    ] {
        for engines in [&[][..], &["--backend", "bmc", "--proposer", "none"]] {
            let hunt = bench.hunt(&rtl(&[&hint, engines].concat())).confirmed();
            icarus::fails_on_last_row(&bench, &hunt);
        }
    }
}

#[test]
fn only_a_proof_from_reset_refutes_a_waypoint() {
    let bench =
        Bench::with_file("top.sv", &register("r + {in[0], 1'b0}", "a : assert (r != 32'hffff_fffe);"));
    let hints = json!([
        {"id": "near", "predicate": "r == 8"},
        {"id": "hurried", "predicate": "r == 40", "within": 5},
        {"id": "held", "predicate": "r == 6", "holding": "in == 0"},
        {"id": "behind", "predicate": "r == 7", "after": "near"},
        {"id": "odd", "predicate": "r[0]"},
    ]);
    bench.write("hints.json", &hints.to_string());
    let hunt = bench.hunt(&rtl(&[
        "--waypoints",
        "hints.json",
        "--backend",
        "bmc",
        "--proposer",
        "none",
        "--budget",
        "5",
    ]));
    let statuses: Vec<_> =
        ["near", "hurried", "held", "behind", "odd"].map(|id| hunt.waypoint(id)["status"].clone()).into();
    assert_eq!(statuses, ["checked", "inconclusive", "inconclusive", "inconclusive", "refuted"]);
    let missed = &hunt.waypoint("hurried")["jobs"][0];
    assert!(missed["outcome"] == "unreached-within-bound" && missed["scope"]["bound"] == 6, "{missed}");
    assert_eq!(hunt.result["verdict"], "inconclusive");
}

#[test]
fn the_gate_gives_its_reason() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hints = json!([
        {"id": "first", "predicate": "count == LIMIT / 2"},
        {"id": "again", "predicate": "count == 50"},
        {"id": "never", "predicate": "count > 3 && count < 2"},
        {"id": "always", "predicate": "count <= 16'hffff"},
        {"id": "inputs", "predicate": "up && !clear"},
        {"id": "sly", "predicate": "count == 3", "assume": "!clear"},
        {"id": "edge", "predicate": "clk && count == 4"},
    ]);
    // As an editor on Windows saves it.
    bench.write("my hints.json", &format!("\u{feff}{hints:#}\n\n").replace('\n', "\r\n"));
    let hunt = bench.hunt(&rtl(&["--waypoints", "my hints.json"])).confirmed();
    for (id, objection) in [
        ("again", "duplicate"),
        ("never", "constant"),
        ("always", "constant"),
        ("inputs", "disguised-assumption"),
        ("sly", "disguised-assumption"),
        ("edge", "clock"),
    ] {
        let waypoint = hunt.waypoint(id);
        assert!(
            waypoint["rejection"]["objection"] == objection && waypoint["status"] == "proposed",
            "{waypoint}"
        );
    }
    let first = hunt.waypoint("first");
    assert_eq!(first["status"], "confirmed-under-assumptions");
    assert_eq!(first["sva"], "cover property (@(posedge clk) disable iff (rst) count == LIMIT / 2);");
}
