//! An author with cairn and Rust alone, outside the checkout.

use std::path::Path;
use std::process::Command;

use crate::bench::{Bench, ROOT, Run};

/// Runs a script with this cairn and the pinned Rust on PATH, and nothing of this workspace's build.
fn as_author(bench: &Bench, script: &str) -> Run {
    let rust = std::env::var("CAIRN_TOOLS").expect("this test needs the Rust that tests/tools.sh installs");
    let cairn = Path::new(env!("CARGO_BIN_EXE_cairn")).parent().unwrap().display();
    let mut shell = Command::new("bash");
    shell.args(["-euc", script]).current_dir(bench.path("")).env("CAIRN_HOME", bench.own_home());
    shell.env("PATH", format!("{cairn}:{rust}/bin:{}", std::env::var("PATH").unwrap()));
    shell.env("CARGO_NET_OFFLINE", "true").env_remove("CARGO_TARGET_DIR").env_remove("RUSTC");
    shell.output().unwrap().into()
}

/// Its `sh` blocks in order. A block that begins with a comment that names a file is that file.
fn script(page: &str) -> String {
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let command =
        |(language, text): (&str, &str)| match text.strip_prefix("// ").and_then(|it| it.split_once('\n')) {
            Some((file, _)) => format!("cat > {file} <<'END'\n{text}END\n"),
            // A hunt that confirms a failure exits with 1.
            None if language == "sh" && text.starts_with("cairn hunt") => {
                format!("{} || [ $? = 1 ]\n", text.trim())
            }
            None if language == "sh" => text.into(),
            None => String::new(),
        };
    blocks.map(command).collect()
}

#[test]
#[ignore = "slow"]
fn the_tutorial_ends_with_a_bug_and_a_ledger_that_replays_without_the_plugin() {
    let (bench, page) =
        (Bench::new(), std::fs::read_to_string(format!("{ROOT}/docs/tutorial-plugin.md")).unwrap());
    let run = as_author(&bench, &script(&page));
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
