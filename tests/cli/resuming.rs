//! A hunt goes on after its budget, a kill or a full disk, and takes letters while it runs.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::bench::{Bench, Run, home, is_long};
use crate::people::FEW_PLUGINS;
use crate::small::{COUNTER, rtl};

/// Bounded search gets nowhere near it, but for a chain of hints.
const FAR: [&str; 2] = ["-P", "LIMIT=1000"];

fn plan() -> String {
    let hint = |count: u32| {
        let after: Vec<_> = (count > 20).then(|| format!("at-{}", count - 20)).into_iter().collect();
        json!({ "id": format!("at-{count}"), "predicate": format!("count == {count}"), "after": after })
    };
    Value::from_iter((20..1000).step_by(20).map(hint)).to_string()
}

pub fn spawn(bench: &Bench, arguments: &[&str]) -> Child {
    bench.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happens");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A hunt in `out` that will not end by itself.
fn endless(bench: &Bench) -> Child {
    let flags = [&["hunt", "--out", "out", "--approver", "lead.pub"], &FEW_PLUGINS[..], &rtl(&FAR)].concat();
    let child = spawn(bench, &flags);
    wait_until(|| bench.path("out/ledger.db").exists());
    child
}

#[test]
fn a_spent_budget_is_resumed_with_its_depth_and_a_new_hint() {
    let bench = Bench::with_approver();
    let first = bench
        .hunt_with_approver(&[&FAR[..], &["--budget", "0.5"]].concat())
        .ended("inconclusive", "budget-spent");
    let second = bench.resume(first.dir(), &[]).ended("inconclusive", "budget-spent");
    let depth = &first.result["exhaustive_depth"];
    let direct =
        bench.events(&second, "task-started").into_iter().filter(|it| it["task"]["lane"] == "direct");
    let covered: Vec<Value> = direct.map(|it| it["task"]["work"]["covered"].clone()).collect();
    assert!(
        depth.as_u64() > Some(0) && covered[0] == 0 && covered[1].as_u64() > Some(0),
        "{depth} {covered:?}"
    );
    assert!(
        covered[1].as_u64() <= depth.as_u64() && second.result["exhaustive_depth"].as_u64() >= depth.as_u64()
    );

    bench.write("plan.json", &plan());
    bench.cairn(&["propose", first.dir(), "--via", "cuont == 3"]).says(2, "cuont");
    bench.ok(&["propose", first.dir(), "--waypoints", "plan.json"]);
    let third = bench.resume(first.dir(), &["--budget", "60"]).confirmed();
    assert_eq!(third.waypoint("at-980")["role"], "guided");
    assert_eq!(bench.resume(first.dir(), &[]).result, third.result, "a verdict needs no more events");
    bench.replays(&third);
}

#[test]
fn changed_sources_stop_it() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&[&FAR[..], &["--budget", "0.1"]].concat());
    bench.write("top.sv", &COUNTER.replace("+ up", "- up"));
    bench.cairn(&["resume", hunt.dir()]).says(2, "top.sv has changed");
    assert_eq!(bench.status(hunt.dir()), hunt.result);
    std::fs::create_dir(bench.path("old")).unwrap();
    bench.write("old/top.sv", COUNTER);
    bench.resume(hunt.dir(), &["--sources", "old"]);
}

#[test]
fn a_running_hunt_has_one_writer_and_takes_hints() {
    let bench = Bench::with_approver();
    let mut child = endless(&bench);
    let writers = ["resume", "report"].map(|command| bench.cairn(&[command, "out"]));
    let during = [bench.cairn(&["verify", "out"]), bench.cairn(&["log", "out"])];
    bench.write("plan.json", &plan());
    let hint = bench.cairn(&["propose", "out", "--waypoints", "plan.json"]);
    assert_eq!(child.wait().unwrap().code(), Some(1));
    writers.iter().for_each(|run| run.says(2, "is being written by another cairn"));
    during[0].says(0, "The hunt is unfinished");
    during[1].says(0, "design-elaborated");
    hint.says(0, "The running hunt has taken 49 hints");
    bench.ok(&["replay", "out"]);
}

#[test]
fn a_running_hunt_goes_on_past_a_request_and_takes_its_approval() {
    let bench = Bench::with_approver();
    let mut child = endless(&bench);
    bench.ok(&["propose", "out", "--assert", "a_below_limit=count != 9"]);
    let waiting = bench.status("out");
    wait_until(|| bench.status("out")["ledger"]["events"].as_u64() > waiting["ledger"]["events"].as_u64());
    bench
        .cairn(&["approve", "out", "1", "--key", "lead"])
        .says(0, "The running hunt has taken your approval");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(
        (&waiting["requests"][0]["status"], &bench.status("out")["cycles"]),
        (&"pending".into(), &11.into())
    );
    bench.ok(&["verify", "out", "--trust", "signers"]);
    bench.ok(&["replay", "out"]);
}

#[test]
fn a_letter_counts_once_and_rubbish_in_the_inbox_stops_nothing() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&[&FAR[..], &["--budget", "0.1"]].concat());
    Run::from(bench.as_stranger(&["propose", hunt.dir(), "--via", "count == 9"]).output().unwrap())
        .says(0, "inbox");
    let inbox = hunt.out.join("ledger.db-inbox");
    std::fs::copy(inbox.read_dir().unwrap().next().unwrap().unwrap().path(), inbox.join("copy.letter"))
        .unwrap();
    std::fs::write(inbox.join("notes.letter"), "Dear hunt").unwrap();
    std::fs::create_dir(inbox.join("folder.letter")).unwrap();
    let hunt = bench.resume(hunt.dir(), &[]);
    assert_eq!((hunt.waypoints().len(), hunt.run.stderr.matches("a letter is refused").count()), (1, 2));
}

/// The ledger verifies, and has all that `log` had shown and all that the hunt had said.
fn has_survived(bench: &Bench, shown: &str, said: &str) {
    bench.ok(&["verify", "out"]);
    let log = bench.ok(&["log", "out"]);
    assert!(log.starts_with(shown));
    let status = bench.status("out");
    for (_, predicate) in
        said.lines().filter_map(|line| line.strip_prefix("reached in cycle")?.split_once(": "))
    {
        let reached =
            |it: &Value| it["predicate"] == predicate && it["jobs"].to_string().contains("\"reached\"");
        assert!(status["waypoints"].as_array().unwrap().iter().any(reached), "{predicate} is lost");
    }
}

#[test]
fn a_kill_at_any_moment_loses_nothing() {
    let bench = Bench::with_fixture("timer_ring");
    bench.hunt(&["cairn.toml"]);
    let whole = bench.hunt(&["cairn.toml"]).result["elapsed_ms"].as_u64().unwrap();
    let (mut killed, wanted) = (0, if is_long() { 100 } else { 5 });
    for seed in 0..3 * wanted {
        let mut rng = Rng::with_seed(seed);
        std::fs::remove_dir_all(bench.path("out")).ok();
        let commands: [&[&str]; 2] = [&["hunt", "cairn.toml", "--out", "out"], &["resume", "out"]];
        for (round, command) in commands.into_iter().enumerate().take(rng.usize(1..=2)) {
            let mut child = spawn(&bench, command);
            wait_until(|| bench.path("out/ledger.db").exists());
            std::thread::sleep(Duration::from_micros(rng.u64(..1100 * whole)));
            let shown = if rng.bool() { bench.ok(&["log", "out"]) } else { String::new() };
            child.kill().unwrap();
            killed += u64::from(child.wait().unwrap().code().is_none() && round == 0);
            let mut said = String::new();
            child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
            has_survived(&bench, &shown, &said);
        }
        let hunt = bench.resume("out", &[]).confirmed();
        if seed % 5 == 0 {
            bench.replays(&hunt);
        }
        if killed == wanted {
            return;
        }
    }
    panic!("only {killed} hunts were still running");
}

#[test]
fn a_full_disk_loses_nothing() {
    let bench = Bench::with_fixture("timer_ring");
    let size = bench.hunt(&["cairn.toml"]).out.join("ledger.db").metadata().unwrap().len();
    // No file may grow past the limit. With these, neither a commit nor its undoing can be finished.
    let limited = |limit: u64, arguments: &str| {
        let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" {arguments}", limit / 512);
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_cairn")]).env("CAIRN_HOME", home());
        Run::from(command.current_dir(bench.path("")).output().unwrap())
    };
    assert_eq!(limited(size / 2, "hunt cairn.toml --out out").code, 2);
    assert!(!bench.path("out/ledger.db").exists(), "nobody sees half a ledger");
    for limit in [40_000, 200_000, 700_000] {
        std::fs::remove_dir_all(bench.path("out")).unwrap();
        bench.cairn(&["hunt", "cairn.toml", "--out", "out", "--budget", "0.001"]).says(3, "budget");
        let (shown, run) = (bench.ok(&["log", "out"]), limited(limit, "resume out --budget 60"));
        run.says(2, "keeps its events so far");
        has_survived(&bench, &shown, &run.stderr);
        bench.resume("out", &["--budget", "60"]).confirmed();
    }
}

#[test]
fn a_ledger_that_is_cut_or_badly_signed_takes_no_more_events() {
    let bench = Bench::with_approver();
    for (damage, why) in [
        ("DELETE FROM events WHERE number > 3", "its tail is cut"),
        (
            "UPDATE events SET signature = (SELECT signature FROM events WHERE number = 2) WHERE number = 3",
            "event 3 is not valid",
        ),
    ] {
        let hunt = bench.hunt_with_approver(&[&FAR[..], &["--budget", "0.1"]].concat());
        let kept = hunt.file("checkpoint");
        crate::tampering::open(&hunt.out.join("ledger.db")).execute(damage, []).unwrap();
        bench.cairn(&["resume", hunt.dir()]).says(2, why);
        bench.cairn(&["propose", hunt.dir(), "--via", "count == 9"]).says(2, why);
        assert_eq!(hunt.file("checkpoint"), kept);
    }
}

#[test]
fn a_decision_that_waits_is_shown_and_cannot_be_contradicted() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=3"]);
    bench.ok(&["propose", hunt.dir(), "--assume", "!up"]);
    let decide =
        |verb| Run::from(bench.as_stranger(&[verb, hunt.dir(), "1", "--key", "lead"]).output().unwrap());
    decide("approve").says(0, "inbox");
    decide("reject").says(2, "already waits");
    assert!(bench.ok(&["status", hunt.dir()]).contains("The inbox has 1 letter"));
}
