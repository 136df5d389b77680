//! `cairn plugin check` passes honest plugins, and names what is wrong with others.

use serde_json::Value;

use crate::bench::Bench;
use crate::rogue::test_plugin;

#[test]
fn an_honest_plugin_of_each_kind_conforms() {
    let bench = Bench::new();
    for name in ["bmc", "gap", "structure"] {
        bench.cairn(&["plugin", "check", name, "--out", name]).says(0, "conforms");
    }
    bench.ok(&["verify", "bmc/memory"]);
    bench.cairn(&["plugin", "check", "bmc", "--out", "bmc"]).says(2, "already holds a hunt");
    // The suite's own figures are right: bounded search finds a shortest trace.
    let cycles = [
        ("first-cycle", 1),
        ("assumption", 6),
        ("deep", 41),
        ("no-initial-value", 6),
        ("wide-words", 2),
        ("memory", 3),
    ];
    for (case, cycles) in cycles {
        assert_eq!(bench.status(&format!("bmc/{case}"))["cycles"], cycles, "{case}");
    }
}

#[test]
#[ignore = "slow"]
fn every_built_in_plugin_that_needs_no_setting_conforms() {
    let bench = Bench::new();
    for name in ["climb", "explore", "shorten", "induction", "abc", "bmc3"] {
        bench.cairn(&["plugin", "check", name]).says(0, "conforms");
    }
}

#[test]
fn a_rogue_of_each_kind_does_not() {
    let bench = Bench::new();
    let check = |name: &str, vice: &str| {
        bench.is_on_the_wall_clock.set(vice == "loop");
        let vice = format!("{name}.vice={vice}");
        bench.cairn(&["plugin", "check", &test_plugin(name), "--grant", "sat", "--set", &vice, "--json"])
    };
    for (name, vice, case, fault) in [
        ("backend-rogue", "2", "assumption", "the kernel rejects its answer"),
        ("backend-rogue", "6", "out-of-reach", "it claims that no run reaches the goal at all"),
        ("backend-rogue", "11", "deep", "it claims that no run reaches the goal in"),
        ("propose-rogue", "nonsense", "out-of-reach", "unresolved"),
        ("analyse-rogue", "loop", "out-of-reach", "so long that it is stopped"),
    ] {
        let run = check(name, vice);
        let result: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
        let found = result["checks"].as_array().unwrap().iter().find(|it| it["name"] == case).unwrap();
        assert!(run.code == 1 && found["fault"].as_str().is_some_and(|it| it.contains(fault)), "{result}");
    }
    bench.cairn(&["plugin", "check", &test_plugin("backend-rogue")]).says(2, "add --grant sat");
}
