//! `--from`: a hunt goes on from a recorded run, starts in a snapshot, or heads for one.

use serde_json::{Value, json};

use crate::bench::Bench;
use crate::forger::Forger;
use crate::icarus;
use crate::small::{COUNTER, btor2, rtl};

/// It dawdles, and then counts to `count`.
fn stimulus(count: usize) -> String {
    format!("rst,up,clear\n1,0,0\n{}{}", "0,1,0\n0,0,1\n".repeat(10), "0,1,0\n".repeat(count))
}

fn any(_: &Value) -> bool {
    true
}

#[test]
fn the_failure_begins_with_the_recorded_run() {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write("my run.csv", &stimulus(2900));
    for more in [&[][..], &["--baseline"], &["--backend", "explore", "--backend", "shorten"]] {
        let hunt =
            bench.hunt(&rtl(&[&["-P", "LIMIT=2920", "--from", "my run.csv"], more].concat())).confirmed();
        assert!(hunt.file("stimulus.csv").starts_with(&stimulus(2900)));
        assert_eq!(
            (&hunt.result["from"]["cycles"], &hunt.result["from"]["is_prefix"]),
            (&json!(2921), &json!(true))
        );
        icarus::fails_on_last_row(&bench, &hunt);
        bench.replays(&hunt);
    }
}

#[test]
fn a_run_that_fails_or_breaks_an_assumption() {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write("run.csv", &stimulus(150));
    let hunt = bench.hunt(&rtl(&["--from", "run.csv"])).confirmed();
    assert_eq!(hunt.file("stimulus.csv"), stimulus(101));
    bench.replays(&hunt);
    bench.write("run.csv", &(stimulus(5) + "0,1,1\n"));
    let run = bench.cairn(&[&["hunt", "--out", "never"], &rtl(&["--from", "run.csv"])[..]].concat());
    run.says(2, "breaks the assumption m_one_at_a_time in cycle 26");
    assert!(!bench.path("never").exists());
    bench.cairn(&["hunt", "top.sv", "--from", "missing.vcd"]).says(2, "cannot start from missing.vcd");
}

#[test]
fn one_run_may_fail_several_targets_and_lead_to_more() {
    let checks = "ten : assert (count != 10); twenty : assert (count != 20); beyond : assert (count != 510);";
    let bench =
        Bench::with_file("top.sv", &COUNTER.replace("a_below_limit : assert (count != LIMIT);", checks));
    bench.write("run.csv", &stimulus(500));
    let hunt = bench.hunt(&rtl(&["--all", "--from", "run.csv"])).confirmed();
    assert_eq!(
        [hunt.file("targets/ten/stimulus.csv"), hunt.file("targets/twenty/stimulus.csv")],
        [11, 21].map(stimulus)
    );
    assert!(hunt.file("targets/beyond/stimulus.csv").starts_with(&stimulus(500)));
    bench.replays(&hunt);
}

#[test]
fn an_earlier_hunt_is_a_start() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let first = bench.hunt(&rtl(&["-P", "LIMIT=300"])).confirmed();
    let stimulus = first.file("stimulus.csv");
    std::fs::remove_file(first.out.join("stimulus.csv")).unwrap();
    let second = bench.hunt(&rtl(&["-P", "LIMIT=310", "--from", first.dir()])).confirmed();
    assert!(second.file("stimulus.csv").starts_with(&stimulus));
    let proved = bench.hunt(&rtl(&["--assume", "!up"])).ended("proved", "certificate-checked");
    bench.cairn(&["hunt", "top.sv", "--from", proved.dir()]).says(2, "that hunt has no trace");

    bench.write("count.btor2", &btor2(2));
    let first = bench.hunt(&["count.btor2"]).confirmed();
    assert_eq!(
        bench.hunt(&["count.btor2", "--from", first.dir()]).confirmed().file("trace.wit"),
        first.file("trace.wit")
    );
}

#[test]
fn a_resumed_or_revised_hunt_keeps_its_run() {
    let bench = Bench::with_approver();
    bench.write("run.csv", &stimulus(50));
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=60000", "--from", "run.csv", "--budget", "0.2"]);
    std::fs::remove_file(bench.path("run.csv")).unwrap();
    bench.resume(hunt.dir(), &["--budget", "0.2"]).ended("inconclusive", "budget-spent");
    let revised = bench.revise(&hunt, &["--assume", "!up"]).ended("proved", "certificate-checked");
    assert!(revised.result["from"]["fault"].as_str().unwrap().contains("change #1 in cycle 1"));
    bench.replays(&revised);
}

/// A waveform that begins long after reset.
fn snapshot(count: u16) -> String {
    let names = ["1 c clk", "1 r rst", "1 u up", "1 l clear", "16 n count", "32 w slow", "1 s stuck"];
    let variables: String = names.iter().map(|name| format!("$var wire {name} $end\n")).collect();
    format!(
        "$timescale 1ns $end\n$scope module top $end\n{variables}$upscope $end\n$enddefinitions $end\n\
         #0\n0c\n0r\n0u\n0l\nb{count:b} n\nb{count:b} w\n0s\n#5\n1c\n#10\n0c\n"
    )
}

#[test]
fn nothing_is_confirmed_or_proved_from_a_snapshot() {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write("late.vcd", &snapshot(49_990));
    let flags = ["-P", "LIMIT=50000", "--from", "late.vcd", "--snapshot", "--via", "count == 49995"];
    let hunt = bench.hunt(&rtl(&flags)).ended("inconclusive", "reached-from-snapshot");
    hunt.tells("not known to be reachable from reset");
    assert_eq!(
        (&hunt.result["legality"]["reachable_from_reset"], &hunt.waypoint("via-1")["status"]),
        (&json!(false), &json!("inconclusive"))
    );
    assert!(
        hunt.result["cycles"].as_u64() < Some(1000)
            && hunt.file("stimulus.csv").starts_with("rst,up,clear\n0,")
    );
    bench.replays(&hunt);
    bench.hunt(&rtl(&[&flags[..], &["--all"]].concat())).ended("inconclusive", "reached-from-snapshot");
    bench
        .hunt(&rtl(&[&flags[..], &["--assume", "!up"]].concat()))
        .ended("inconclusive", "unreachable-from-snapshot");

    let (forger, confirmed) =
        (Forger::of(&hunt), json!({ "verdict": "failure-confirmed", "reason": "trace-replayed" }));
    forger.is_caught(&bench, "verify", "its verdict does not follow", |it| {
        it.last("hunt-ended", any).payload = confirmed.clone()
    });
    forger.is_caught(&bench, "replay", "design-elaborated", |it| {
        it.lines[1].payload["recording"] = Value::Null;
        it.last("hunt-ended", any).payload = confirmed.clone();
    });
}

#[test]
fn an_initial_assumption_is_not_about_a_snapshot() {
    let initial = "initial assume (count == 0);\nalways @* if ($initstate) assume (slow == 0);\nendmodule";
    let bench = Bench::with_file("top.sv", &COUNTER.replace("endmodule", initial));
    bench.write("late.vcd", &snapshot(95));
    bench.hunt(&rtl(&["--from", "late.vcd", "--snapshot"])).ended("inconclusive", "reached-from-snapshot");
}

#[test]
fn a_snapshot_may_be_a_hint() {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write("late.vcd", &snapshot(12));
    let hunt = bench
        .hunt(&rtl(&["-P", "LIMIT=15", "--from", "late.vcd", "--towards", "--assume", "rst || up"]))
        .confirmed();
    assert_eq!((&hunt.waypoint("snapshot")["cycle"], &hunt.result["cycles"]), (&json!(13), &json!(17)));
    bench.replays(&hunt);
}

#[test]
fn a_ledger_cannot_make_up_the_run() {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write("run.csv", &stimulus(95));
    let forger = Forger::of(&bench.hunt(&rtl(&["--from", "run.csv", "--baseline"])).confirmed());
    forger.is_caught(&bench, "verify", "does not end as it says", |it| {
        it.last("recording-read", any).payload["trace"]["state"] = "0".repeat(64).into();
    });
    forger.is_caught(&bench, "verify", "breaks the assumption", |it| {
        let witness = it.last("recording-read", any).payload["trace"]["witness"].clone();
        let wild = it.edit(&witness, |text| text.replace("@30\n", "@30\n0 1\n1 1\n"));
        it.last("recording-read", any).payload["trace"]["witness"] = wild;
    });
    forger.is_caught(&bench, "verify", "no recorded run is to be read", |it| {
        it.lines[1].payload["recording"] = Value::Null
    });
    forger.is_caught(&bench, "replay", "recording-read", |it| {
        let file = it.lines[1].payload["recording"]["file"]["bytes"].clone();
        it.lines[1].payload["recording"]["file"]["bytes"] = it.edit(&file, |text| format!("{text}0,0,0\n"));
    });
}

#[test]
fn an_earlier_hunt_keeps_the_free_values_that_it_chose() {
    let text = "module top(input clk, input rst); (* anyseq *) wire go; logic [7:0] n;
        always @(posedge clk) n <= rst ? 0 : n + go;
        always @(posedge clk) if (!rst) begin assume (go); c : cover (n == 20); a : assert (n != 22); end
        endmodule";
    let bench = Bench::with_file("top.sv", text);
    let first = bench.hunt(&rtl(&["--cover", "c"])).ended("covered", "trace-replayed");
    assert_eq!(bench.hunt(&rtl(&["--from", first.dir()])).confirmed().result["from"]["is_prefix"], true);
}
