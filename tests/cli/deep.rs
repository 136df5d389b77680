//! The designs in `fixtures`, whose bugs lie hundreds of cycles deep.

use crate::bench::{Bench, Hunt, is_long};
use crate::icarus;

const CONFIRMED: &str = "confirmed-under-assumptions";
const NO_EXPLORATION: [&str; 4] = ["--backend", "bmc", "--backend", "climb"];
const WARM_UP: [&str; 4] = ["fifo_lap", "store_forward", "credit_leak", "dma_retry"];

fn seeds() -> impl Iterator<Item = String> {
    (0..if is_long() { 5 } else { 1 }).map(|seed| seed.to_string())
}

fn hunt(bench: &Bench, seed: &str, more: &[&str]) -> Hunt {
    let hunt = bench.hunt(&[&["cairn.toml", "--budget", "60", "--seed", seed], more].concat()).confirmed();
    icarus::fails_on_last_row(bench, &hunt);
    hunt
}

#[test]
fn warm_up_designs_fall_with_no_hints() {
    for name in WARM_UP {
        let bench = Bench::with_fixture(name);
        for seed in seeds() {
            let hunt = hunt(&bench, &seed, &[]);
            assert!(hunt.count("status", CONFIRMED) >= 2, "{name}, seed {seed}: {}", hunt.run.stdout);
        }
    }
}

#[test]
fn waypoints_guide_the_search_with_no_exploration() {
    let bench = Bench::with_fixture("fifo_lap");
    for seed in seeds() {
        let hunt = hunt(&bench, &seed, &NO_EXPLORATION);
        assert!(hunt.count("role", "guided") >= 2, "seed {seed}: {}", hunt.run.stdout);
    }
}

#[test]
fn hints_guide_the_search_with_no_exploration_and_no_proposer() {
    let plans: [&[&str]; 4] = [
        &["dut.wr_lap", "dut.rd_lap", "!dut.wr_lap && dut.rd_lap"],
        &["dut.next_seq == 512", "dut.next_seq == 1022"],
        &["dut.credits == 24 && drained", "dut.credits == 1 && drained"],
        &["dut.retries == 6", "dut.retries == 6 && dut.timer == TIMEOUT"],
    ];
    for (name, plan) in WARM_UP.into_iter().zip(plans) {
        let bench = Bench::with_fixture(name);
        let via = plan.iter().flat_map(|&predicate| ["--via", predicate]);
        let flags: Vec<&str> = via.chain(NO_EXPLORATION).chain(["--proposer", "none"]).collect();
        for seed in seeds() {
            let hunt = hunt(&bench, &seed, &flags);
            assert!(hunt.count("role", "guided") >= 2, "{name}, seed {seed}: {}", hunt.run.stdout);
        }
    }
}

#[test]
fn no_fixed_design_is_reported_as_failing() {
    for name in WARM_UP {
        let bench = Bench::with_fixture(name);
        bench.tool("git", &["apply", "fix.patch"]);
        let hunt = bench.hunt(&["cairn.toml", "--budget", if is_long() { "30" } else { "4" }]);
        assert_ne!(hunt.result["verdict"], "failure-confirmed", "{name}");
        assert_eq!(hunt.count("status", CONFIRMED), 0);
        assert!(!hunt.out.join("stimulus.csv").exists());
    }
}

#[test]
#[ignore = "two minutes; tests/run --long runs it"]
fn plain_bounded_search_finds_nothing_in_a_minute() {
    for name in ["fifo_lap", "store_forward"] {
        let hunt = Bench::with_fixture(name).hunt(&["cairn.toml", "--baseline", "--budget", "60"]);
        assert!(hunt.ended("inconclusive", "budget-spent").result["exhaustive_depth"].as_u64().unwrap() > 0);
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
