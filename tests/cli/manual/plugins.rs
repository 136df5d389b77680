//! An author with cairn and Rust alone, outside the checkout.

use super::script;
use crate::bench::{Bench, Run};

/// Runs a script with this cairn and the pinned Rust on PATH, and nothing of this workspace's build.
fn as_author(bench: &Bench, script: &str) -> Run {
    let rust = std::env::var("CAIRN_TOOLS").expect("this test needs the Rust that tests/tools.sh installs");
    let mut shell = bench.shell(&format!("PATH='{rust}/bin':$PATH\n{script}"));
    shell.env("CARGO_NET_OFFLINE", "true").env_remove("CARGO_TARGET_DIR").env_remove("RUSTC");
    shell.output().unwrap().into()
}

#[test]
#[ignore = "slow"]
fn the_tutorial_ends_with_a_bug_and_a_ledger_that_replays_without_the_plugin() {
    let bench = Bench::new();
    let run = as_author(&bench, &script("docs/guides/write-a-plugin.md").concat());
    run.says(0, "my-backend 0.1.0 conforms");
    run.says(0, "The replay is identical");
    let result = bench.status("my-backend/lock-hunt");
    assert_eq!((&result["verdict"], &result["cycles"]), (&"failure-confirmed".into(), &5.into()));
    let backends = result["plugins"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    assert_eq!(Vec::from_iter(backends.filter(|name| name.contains("backend"))), ["my-backend"]);

    std::fs::copy(bench.path("my-backend/lock-hunt/ledger.db"), bench.path("ledger.db")).unwrap();
    std::fs::remove_dir_all(bench.path("my-backend")).unwrap();
    Run::from(bench.as_stranger(&["replay", "."]).output().unwrap()).says(0, "The replay is identical");
}

#[test]
#[ignore = "slow"]
fn a_new_analyser_and_a_new_proposer_build_and_conform() {
    let bench = Bench::new();
    for kind in ["analyser", "proposer"] {
        let advice = bench.ok(&["plugin", "new", kind, &format!("my-{kind}")]);
        // Both share one build folder, and with it the crates of the registry.
        let start = format!("mkdir -p target; cd my-{kind}; ln -s ../target .");
        let run = as_author(&bench, &format!("{start}\n{}", advice.split_once('\n').unwrap().1));
        run.says(0, &format!("my-{kind} 0.1.0 conforms"));
    }
}
