//! The designs in `fixtures`, whose bugs lie hundreds of cycles deep.

use crate::bench::{Bench, Hunt, ROOT, is_long};
use crate::icarus;
use crate::plans::NO_EXPLORATION;

const CONFIRMED: &str = "confirmed-under-assumptions";
const WARM_UP: [&str; 4] = ["fifo_lap", "store_forward", "credit_leak", "dma_retry"];

/// Each with the length of its known trace.
pub fn designs(groups: &[&str]) -> Vec<(String, u64)> {
    let index = std::fs::read_to_string(format!("{ROOT}/fixtures/index.csv")).unwrap();
    let rows = index.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let designs: Vec<_> = rows
        .filter(|row| groups.contains(&row[1]))
        .map(|row| (row[0].into(), row[2].parse().unwrap()))
        .collect();
    assert!(designs.len() >= 4 * groups.len());
    designs
}

fn sample() -> Vec<(String, u64)> {
    designs(if is_long() { &["warm-up", "hard", "more"] } else { &["warm-up", "hard"] })
}

fn seeds() -> impl Iterator<Item = String> {
    (0..if is_long() { 3 } else { 1 }).map(|seed| seed.to_string())
}

fn hunt(bench: &Bench, seed: &str, more: &[&str]) -> Hunt {
    let hunt = bench.hunt(&[&["cairn.toml", "--budget", "240", "--seed", seed], more].concat()).confirmed();
    icarus::fails_on_last_row(bench, &hunt);
    hunt
}

#[test]
fn every_design_falls_with_no_hints() {
    for (name, _) in sample() {
        let bench = Bench::with_fixture(&name);
        for seed in seeds() {
            let hunt = hunt(&bench, &seed, &[]);
            // A long run replays every hunt.
            if !is_long() {
                bench.replays(&hunt);
            }
            let least = if WARM_UP.contains(&&name[..]) { 2 } else { 1 };
            assert!(hunt.count("status", CONFIRMED) >= least, "{name}, seed {seed}: {}", hunt.run.stdout);
        }
    }
}

#[test]
fn a_miss_is_followed_up_however_many_workers_there_are() {
    let bench = Bench::with_fixture("timer_ring");
    let tasks = bench.events(&hunt(&bench, "0", &["--jobs", "4"]), "task-started");
    let work = || tasks.iter().map(|it| &it["task"]["work"]);
    let miss = &work().find(|it| it["kind"] == "analysis").unwrap()["job"];
    assert!(work().any(|it| it["kind"] == "proposal" && it["about"]["job"] == *miss), "{tasks:?}");
}

#[test]
fn a_prepared_plan_leads_to_a_short_trace() {
    for (name, known) in designs(&["hard"]) {
        let flags = [&["--waypoints", "plan.json", "--proposer", "none"], &NO_EXPLORATION[..]].concat();
        let hunt = hunt(&Bench::with_fixture(&name), "0", &flags);
        assert_eq!(hunt.count("role", "guided"), hunt.waypoints().len(), "{name}");
        assert!(hunt.result["cycles"].as_u64() <= Some(2 * known), "{name}");
    }
}

#[test]
fn a_setting_reaches_its_plugin_and_the_ledger() {
    let bench = Bench::with_fixture("credit_leak");
    let mut flags = vec!["cairn.toml", "--backend", "explore", "--proposer", "none", "--budget", "20"];
    bench.hunt(&flags).confirmed();
    let methods = ["scouts", "retrace", "pump", "streaks", "probes", "soaks"]
        .map(|method| format!("explore.{method}=off"));
    flags.extend(methods.iter().flat_map(|setting| ["--set", setting]));
    let idle = bench.hunt(&flags).ended("inconclusive", "nothing-left-to-try");
    assert_eq!(bench.events(&idle, "hunt-started")[0]["plugins"][0]["settings"]["pump"], "off");
}

#[test]
fn hints_guide_the_search_with_no_exploration_and_no_proposer() {
    let plans: [&[&str]; 4] = [
        &["dut.wr_lap", "dut.rd_lap", "!dut.wr_lap && dut.rd_lap"],
        &["dut.next_seq == 512", "dut.next_seq == 1022"],
        &["dut.credits == 24 && drained", "dut.credits == 1 && drained"],
        &["dut.retries == 6", "dut.retries == 6 && dut.timer == TIMEOUT"],
    ];
    let mut guided = 0;
    for (name, plan) in WARM_UP.into_iter().zip(plans) {
        let bench = Bench::with_fixture(name);
        let via = plan.iter().flat_map(|&predicate| ["--via", predicate]);
        let flags: Vec<&str> =
            via.chain(NO_EXPLORATION.into_iter().take(4)).chain(["--proposer", "none"]).collect();
        for seed in seeds() {
            let hunt = hunt(&bench, &seed, &flags);
            let reached = hunt.count("status", CONFIRMED) + hunt.count("status", "checked");
            assert!(reached >= 2, "{name}, seed {seed}: {}", hunt.run.stdout);
            guided += hunt.count("role", "guided");
        }
    }
    // A climb from reset may get there before a plan does, but not on most designs.
    assert!(guided >= 4 * seeds().count(), "only {guided} hints were guides");
}

#[test]
fn no_fixed_design_fails_in_a_search_that_is_long_enough_to_find_its_bug() {
    for (name, _) in sample() {
        let bench = Bench::with_fixture(&name);
        let needed = hunt(&bench, "0", &[]).result["elapsed_ms"].as_f64().unwrap() / 1000.0;
        bench.tool("git", &["apply", "fix.patch"]);
        // A prover would end the search early.
        let searches = ["bmc", "climb", "explore", "shorten"].map(|name| ["--backend", name]);
        let budget = (2.0 * needed).to_string();
        let fixed = bench
            .hunt(&[&["cairn.toml", "--seed", "0", "--budget", &budget], searches.as_flattened()].concat());
        assert!(
            ["certificate-checked", "budget-spent"].contains(&fixed.result["reason"].as_str().unwrap()),
            "{name}"
        );
        let ends = bench.events(&fixed, "job-ended");
        assert!(ends.iter().any(|end| end["turn"]["reach"].as_u64() > Some(32)), "{name} had no long run");
        assert_eq!(fixed.count("status", CONFIRMED), 0);
        assert!(!fixed.out.join("stimulus.csv").exists());
    }
}

#[test]
#[ignore = "slow"]
fn plain_bounded_search_finds_nothing_in_the_time_of_several_guided_hunts() {
    for name in ["fifo_lap", "store_forward"] {
        let hunt =
            Bench::with_fixture(name).hunt(&["cairn.toml", "--baseline", "--jobs", "1", "--budget", "12"]);
        assert!(hunt.ended("inconclusive", "budget-spent").result["exhaustive_depth"].as_u64().unwrap() > 10);
    }
}

#[test]
fn the_demo_finds_the_bug_and_names_the_report() {
    let bench = Bench::new();
    let demo = bench.cairn(&["demo"]);
    assert_eq!(demo.code, 0, "{}", demo.stderr);
    assert!(demo.stdout.contains("cycles and found nothing"), "{}", demo.stdout);
    let report = demo.stdout.rsplit_once("The report is ").unwrap().1.trim();
    assert!(std::fs::read_to_string(bench.path(report)).unwrap().contains("a_data_intact"));
}
