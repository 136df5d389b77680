//! A ledger that stops in mid-hunt says so first, whatever it has found by then.

use serde_json::Value;

use crate::bench::Bench;
use crate::forger::{Forger, runner};
use crate::small::{register, rtl};

#[test]
fn each_command_says_so_in_its_first_line() {
    let bench = Bench::with_file("top.sv", &register("r & in", "a : assert (r == 0); b : assert (in != 5);"));
    for aim in [&["--assertion", "a"][..], &["--assertion", "b"], &["--all"]] {
        let hunt = bench.hunt(&rtl(&[&["--baseline"], aim].concat()));
        let mut forger = Forger::of(&hunt);
        assert_eq!(forger.lines.pop().unwrap().entry.kind, "hunt-ended");
        forger.write(&bench.path("cut"), runner());
        for (dir, is_unfinished) in [("cut", true), (hunt.dir(), false)] {
            for command in ["verify", "replay", "status", "report"] {
                let said = bench.ok(&[command, dir]);
                assert_eq!(said.lines().next().unwrap().contains("unfinished"), is_unfinished, "{said}");
            }
            for command in ["verify", "replay"] {
                let result: Value = serde_json::from_str(&bench.ok(&[command, dir, "--json"])).unwrap();
                assert_eq!(result["unfinished"], is_unfinished);
            }
        }
    }
}

#[test]
fn an_older_copy_of_the_ledger_neither_hides_a_later_result_nor_replaces_its_report() {
    let bench = Bench::with_approver();
    let first = bench.hunt_with_approver(&["-P", "LIMIT=3"]).confirmed();
    let older = std::fs::read(first.out.join("ledger.db")).unwrap();
    let later = bench.revise(&first, &["--assert", "a_below_limit=count != 5"]);
    let mut forger = Forger::of(&later);
    forger.lines.pop();
    forger.write(&bench.path("cut"), runner());
    for ledger in [older, std::fs::read(bench.path("cut/ledger.db")).unwrap()] {
        std::fs::write(later.out.join("ledger.db"), ledger).unwrap();
        for command in ["status", "report"] {
            bench.cairn(&[command, later.dir()]).says(2, "its tail is cut");
        }
    }
    assert_eq!(later.file("result.json"), later.run.stdout);
}
