//! `--all`: each target has its own verdict, depth and trace.

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt, is_long};
use crate::forger::Forger;
use crate::small::{COUNTER, register, rtl};

const MIXED: &str =
    "early : assert (r != 4); late : assert (r != 12); twin : assert (r != 12); even : assert (!r[0]);";

fn any(_: &Value) -> bool {
    true
}

fn verdict<'h>(hunt: &'h Hunt, name: &str) -> (&'h str, &'h str, Option<u64>) {
    let target = hunt.target(name);
    (target["verdict"].as_str().unwrap(), target["reason"].as_str().unwrap(), target["cycles"].as_u64())
}

#[test]
fn the_hunt_goes_on_after_a_failure_and_assumes_no_assertion() {
    let bench = Bench::with_file("top.sv", &register("r + 2", MIXED));
    for flags in [&["--all"][..], &["--all", "--baseline"]] {
        let hunt = bench.hunt(&rtl(flags)).confirmed();
        for (name, cycles) in [("early", 4), ("late", 8), ("twin", 8)] {
            assert_eq!(verdict(&hunt, name), ("failure-confirmed", "trace-replayed", Some(cycles)));
            assert_eq!(hunt.file(&format!("targets/{name}/stimulus.csv")).lines().count() as u64, cycles + 1);
        }
        assert_eq!(verdict(&hunt, "even"), ("proved", "certificate-checked", None));
        hunt.tells("of 4 assertions, 3 failing, 1 proved.");
        bench.replays(&hunt);
    }
}

#[test]
fn a_target_is_proved_alone_and_the_rest_stay_open_or_vacuous() {
    let checks = "even : assert (!r[0]); far : assert (r != 32'hfffffffe); if (r[0]) idle : assert (r == 3);";
    let bench = Bench::with_file("top.sv", &register("r + 2", checks));
    let hunt = bench.hunt(&rtl(&["--all", "--budget", "3"])).ended("inconclusive", "budget-spent");
    assert_eq!(verdict(&hunt, "even"), ("proved", "certificate-checked", None));
    assert_eq!(verdict(&hunt, "far"), ("inconclusive", "budget-spent", None));
    assert_eq!(verdict(&hunt, "idle"), ("inconclusive", "vacuous", None));
    assert!(hunt.target("far")["exhaustive_depth"].as_u64() > Some(0));
    let resumed = bench.resume(hunt.dir(), &["--budget", "0.3"]).ended("inconclusive", "budget-spent");
    assert_eq!(resumed.target("even"), hunt.target("even"));
    bench.replays(&resumed);

    bench.hunt(&rtl(&["--all", "--waive", "far"])).ended("inconclusive", "vacuous");
    bench.hunt(&rtl(&["--all", "--assertion", "even"])).ended("proved", "certificate-checked");

    let forger = Forger::of(&hunt);
    forger.is_caught(&bench, "verify", "its certificate shows something else", |it| {
        it.last("job-ended", |end| end["dormant"][0].is_number()).payload["dormant"] = json!([]);
    });
    forger.is_caught(&bench, "verify", "the certificate is wrong", |it| {
        let task = it.last("job-ended", |end| !end["proof"].is_null()).payload["turn"]["task"].clone();
        it.last("task-started", |it| it["id"] == task).payload["task"]["work"]["target"] = json!([0, 1, 2]);
    });
}

#[test]
fn deep_targets_share_what_was_reached() {
    let checks = "a_below_limit : assert (count != LIMIT); a_beyond : assert (count != LIMIT + 3);";
    let bench =
        Bench::with_file("top.sv", &COUNTER.replace("a_below_limit : assert (count != LIMIT);", checks));
    // A prover's random runs would find both from reset.
    let flags = ["--all", "-P", "LIMIT=400", "--via", "count == 200", "--set", "induction.guesses=off"];
    let hunt = bench.hunt(&rtl(&flags)).confirmed();
    assert!(verdict(&hunt, "a_below_limit").2 >= Some(402) && verdict(&hunt, "a_beyond").2 >= Some(405));
    let jobs = bench.events(&hunt, "task-started");
    let goes_on = |it: &Value| it["task"]["work"]["target"] == json!([1]) && it["task"]["work"]["start"] != 0;
    assert!(jobs.iter().any(goes_on));
}

#[test]
fn the_files_of_each_target_have_safe_names_and_follow_from_the_ledger() {
    let model = "1 sort bitvec 1\n2 input 1\n3 bad 2 ../up\n4 bad -2 A\n5 bad 2 a\n";
    let bench = Bench::with_file("three.btor2", model);
    let hunt = bench.hunt(&["three.btor2", "--all"]).confirmed();
    let folders = ["../up", "A", "a"].map(|name| hunt.target(name)["folder"].as_str().unwrap());
    assert_eq!(folders, ["targets/_up", "targets/A", "targets/a-2"]);
    let witness = hunt.file("targets/A/trace.wit");
    assert!(witness.starts_with("sat\nb1\n"), "{witness}");
    std::fs::write(hunt.out.join("targets/A/trace.wit"), "sat\n").unwrap();
    bench.cairn(&["verify", hunt.dir()]).says(1, "targets/A/trace.wit does not match");
    bench.ok(&["report", hunt.dir()]);
    assert_eq!(hunt.file("targets/A/trace.wit"), witness);
}

#[test]
fn a_revision_has_its_own_verdict_on_each_target() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&["--all", "-P", "LIMIT=3"]).confirmed();
    let revised = bench.revise(&hunt, &["--assume", "!clear"]).confirmed();
    assert_eq!(revised.target("a_below_limit")["fails_on_original"], true);
    bench.revise(&revised, &["--assume", "!up"]).ended("proved", "certificate-checked");
}

#[test]
fn a_ledger_cannot_give_one_target_the_trace_of_another() {
    let bench = Bench::with_file("top.sv", &register("r + 2", MIXED));
    let forger = Forger::of(&bench.hunt(&rtl(&["--all", "--baseline"])).confirmed());
    let is_early = |it: &Value| it["cycles"] == 4;
    forger.is_caught(&bench, "verify", "fails otherwise than recorded", |it| {
        let target = &mut it.last("failure-confirmed", is_early).payload["target"];
        *target = ((target.as_u64().unwrap() + 1) % 4).into();
    });
    forger.is_caught(&bench, "verify", "no such target", |it| {
        it.last("failure-confirmed", any).payload["target"] = 4.into();
    });
    forger.is_caught(&bench, "verify", "its target has no new failure", |it| {
        let target = &mut it.last("target-closed", any).payload["target"];
        *target = ((target.as_u64().unwrap() + 1) % 4).into();
    });
    forger.is_caught(&bench, "verify", "its verdict does not follow", |it| {
        it.last("hunt-ended", any).payload = json!({ "verdict": "proved", "reason": "certificate-checked" });
    });
}

/// A machine of 16 states that one input steers through a random table. Each of its assertions forbids a state.
fn machine(table: &[[usize; 2]], forbidden: &[usize]) -> String {
    let mut lines = vec!["1 sort bitvec 1\n2 sort bitvec 4\n3 input 1 turn\n4 state 2 at".to_string()];
    lines.extend((0..16).map(|state| format!("{} constd 2 {state}\n{} eq 1 4 {0}", 10 + state, 30 + state)));
    let mut next = 4;
    for (state, [left, right]) in table.iter().enumerate() {
        let (choice, id) = (50 + 2 * state, 51 + 2 * state);
        lines.push(format!(
            "{choice} ite 2 3 {} {}\n{id} ite 2 {} {choice} {next}",
            10 + left,
            10 + right,
            30 + state
        ));
        next = id;
    }
    lines.push(format!("90 init 2 4 10\n91 next 2 4 {next}"));
    lines.extend(
        forbidden.iter().enumerate().map(|(place, state)| format!("{} bad {}", 100 + place, 30 + state)),
    );
    lines.join("\n") + "\n"
}

#[test]
fn every_verdict_agrees_with_a_search_of_all_states() {
    let (bench, mut proved) = (Bench::new(), 0);
    for seed in 0..if is_long() { 40 } else { 4 } {
        let mut random = fastrand::Rng::with_seed(seed);
        let table: Vec<[usize; 2]> = (0..16).map(|_| [random.usize(..16), random.usize(..16)]).collect();
        let forbidden: Vec<usize> = (0..10).map(|_| random.usize(..16)).collect();
        let (mut fewest, mut frontier) = ([None; 16], vec![0]);
        for cycles in 1..=16u64 {
            frontier.retain(|&state| fewest[state].is_none());
            frontier.iter().for_each(|&state| fewest[state] = Some(cycles));
            frontier = frontier.iter().flat_map(|&state| table[state]).collect();
        }
        bench.write("machine.btor2", &machine(&table, &forbidden));
        let is_plain = seed % 2 == 0;
        let flags =
            [&["machine.btor2", "--all", "--budget", "4"][..], is_plain.then_some("--baseline").as_slice()]
                .concat();
        let hunt = bench.hunt(&flags);
        for (place, &state) in forbidden.iter().enumerate() {
            let (name, due) = (format!("b{place}"), fewest[state]);
            let (found, _, cycles) = verdict(&hunt, &name);
            assert_eq!(found == "failure-confirmed", due.is_some(), "seed {seed}, {name}");
            assert!(cycles == due || !is_plain && cycles > due, "seed {seed}, {name}");
            assert!(
                due.is_none() || hunt.target(&name)["exhaustive_depth"].as_u64() < due,
                "seed {seed}, {name}"
            );
            proved += usize::from(found == "proved");
        }
    }
    assert!(proved > 0);
}
