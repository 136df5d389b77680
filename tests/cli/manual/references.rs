//! The examples of the reference pages, in a project that has every file and name that they speak of.

use std::path::Path;

use super::{blocks, lenient};
use crate::bench::{Bench, ROOT, Run};
use crate::models::server::{Reply, Server};

/// Other tests run these pages from top to bottom.
const WHOLE: [&str; 3] =
    ["docs/getting-started/install.md", "docs/getting-started/tutorial.md", "docs/guides/write-a-plugin.md"];
/// These build cairn, or are tests and benchmarks themselves.
const OUTSIDE: [&str; 5] = ["cargo run ", "cargo test ", ". tests/", "tests/", "apt-get "];
const ENDPOINT: &str = "http://127.0.0.1:8080/v1";

/// The Markdown files in a folder and in all the folders under it.
fn pages_under(folder: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in Path::new(ROOT).join(folder).read_dir().unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            pages.extend(pages_under(&path));
        } else if path.ends_with(".md") {
            pages.push(path);
        }
    }
    pages.sort();
    pages
}

pub fn pages() -> Vec<String> {
    let others =
        ["README.md", "CONTRIBUTING.md", "ledger-schema/README.md", "fixtures/README.md"].map(String::from);
    pages_under("docs").into_iter().chain(others).collect()
}

#[test]
fn every_example_runs() {
    let (bench, mut count) = (Bench::new(), 0);
    let server = Server::scripted("openai", vec![Reply::Says(r#"{"candidates":[]}"#.into())]);
    let run = |script: &str| -> Run {
        let mut shell = bench.shell(script);
        shell.env("HOME", bench.path("")).env("ROOT", ROOT).output().unwrap().into()
    };
    run(r#"cp -r "$ROOT"/tests/cli/manual/project/. . && . ./prepare"#).says(0, "");
    for page in pages().iter().filter(|page| !WHOLE.contains(&&page[..])) {
        for (_, block) in blocks(page).iter().filter(|(language, _)| language == "sh") {
            run("rm -rf hunt-1").says(0, "");
            if block.contains("hunt-1") && !block.contains("--out hunt-1") {
                run("cp -r first hunt-1").says(0, "");
            }
            for line in block.lines().filter(|line| !OUTSIDE.iter().any(|start| line.starts_with(start))) {
                let clear = match line {
                    _ if line.starts_with("cairn hunt") => "rm -rf cairn-out\n",
                    _ if line.starts_with("cairn propose hunt-1 --via") => {
                        "rm -r hunt-1; cp -r stalled hunt-1\n"
                    }
                    _ => "",
                };
                let ran = run(&(clear.to_string() + &lenient(&line.replace(ENDPOINT, &server.url))));
                let is_good = ran.code == 0 && !ran.stderr.contains("rejected");
                assert!(is_good, "{page}: {line}\n{}{}", ran.stdout, ran.stderr);
                count += 1;
            }
        }
    }
    assert!(count > 30, "{count}");
}
