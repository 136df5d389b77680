//! The examples of the reference pages, in a project that has every file and name that they speak of.

use std::path::Path;

use super::{blocks, lenient};
use crate::bench::{Bench, ROOT, Run};
use crate::models::server::{Reply, Server};

/// Other tests run these pages from top to bottom.
const WHOLE: [&str; 3] = ["docs/install.md", "docs/tutorial.md", "docs/tutorial-plugin.md"];
/// These build cairn, or are tests and benchmarks themselves.
const OUTSIDE: [&str; 3] = ["cargo run ", "tests/", "apt-get "];
const ENDPOINT: &str = "http://127.0.0.1:8080/v1";

pub fn pages() -> Vec<String> {
    let names = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let docs = names.map(|name| format!("docs/{}", name.display())).filter(|name| name.ends_with(".md"));
    docs.chain(["README.md", "ledger-schema/README.md", "fixtures/README.md"].map(String::from)).collect()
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
