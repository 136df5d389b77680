//! `docs/getting-started/install.md`, outside the checkout and with an empty home.

use super::script;
use crate::bench::{Bench, ROOT, Run};

const REVIEW: &str =
    "for ledger in $(find cairn-demo -name ledger.db); do cairn verify $ledger; cairn replay $ledger; done";

/// The page's blocks that have any of these words.
fn steps(words: &[&str]) -> String {
    script("docs/getting-started/install.md")
        .into_iter()
        .filter(|block| words.iter().any(|it| block.contains(it)))
        .collect()
}

/// No cairn is on the `PATH` but one that the script installs, and its home is empty.
fn as_newcomer(bench: &Bench, script: &str) -> Run {
    let mut shell = bench.shell(&format!("command -v cairn && exit 9\n{script}"));
    shell.env("PATH", std::env::var("PATH").unwrap()).env("ROOT", std::fs::canonicalize(ROOT).unwrap());
    shell.env("CAIRN_HOME", bench.path("empty home")).output().unwrap().into()
}

#[test]
#[ignore = "slow"]
fn the_archive_works_with_no_network() {
    let bench = Bench::new();
    let start =
        format!("\"$ROOT/packaging/release\" .\nsha256sum -c ./*.sha256\n{}", steps(&["pip download"]));
    as_newcomer(&bench, &start).says(0, ": OK");

    let unpacking = steps(&["tar -x"]);
    let (unpack, demo) = unpacking.split_at(unpacking.find("cairn demo").unwrap());
    let offline = steps(&["cp wheels", "cairn completions"]);
    let complete = ". ~/.local/share/bash-completion/completions/cairn; complete -p cairn";
    let script = format!(
        "export HOME=$PWD PIP_NO_INDEX=1\n{unpack}{offline}{demo}{REVIEW}\n{complete}\ncat cairn-*/THIRD-PARTY.txt"
    );
    let run = as_newcomer(&bench, &script);
    for words in ["The report is", "The replay is identical", "complete -o", "wasmtime", "CaDiCaL"] {
        run.says(0, words);
    }
}

/// It installs the last commit.
#[test]
#[ignore = "a whole build"]
fn cargo_installs_it_from_git() {
    let start = "export URL=file://$ROOT CARGO_INSTALL_ROOT=$PWD PATH=$PWD/bin:$PATH CARGO_TARGET_DIR=$CAIRN_WORK/installed";
    // Cargo would take the crates that it built from an earlier commit for this one's.
    let forget = "rm -rf \"$CARGO_TARGET_DIR\"/release/.fingerprint/cairn*";
    let run =
        as_newcomer(&Bench::new(), &format!("{start}\n{forget}\n{}{REVIEW}", steps(&["cargo install"])));
    run.says(0, "The report is");
    run.says(0, "The replay is identical");
}
