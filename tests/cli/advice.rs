//! What to try next: each command runs as it is pasted, and asks for something new.

use std::path::Path;
use std::process::Command;

use crate::bench::{Bench, Hunt, Run, home};
use crate::reproducing::COMPILERS;
use crate::small::{COUNTER, register, rtl};

impl Bench {
    /// Pastes a command into a shell, in a folder that has nothing to do with the hunt.
    pub fn paste(&self, command: &str) -> Run {
        std::fs::create_dir_all(self.path("elsewhere")).unwrap();
        self.paste_in(&self.path("elsewhere"), command)
    }

    fn paste_in(&self, folder: &Path, command: &str) -> Run {
        let cairn = Path::new(env!("CARGO_BIN_EXE_cairn")).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(folder).envs([COMPILERS, ("CAIRN_CLOCK", "steps")]);
        shell.env("CAIRN_HOME", home()).env("PATH", format!("{cairn}:{}", std::env::var("PATH").unwrap()));
        shell.output().unwrap().into()
    }

    /// The commands that a terminal is given. Each stands on a line of its own.
    fn advice(&self, hunt: &Hunt) -> Vec<String> {
        let shown = self.ok(&["report", hunt.dir()]);
        let lines = shown.split_once("What to try next:\n").unwrap_or_else(|| panic!("{shown}")).1.lines();
        let commands =
            lines.map(str::trim).filter(|line| line.starts_with("cairn ") || line.contains("/reproduce/run"));
        commands.map(String::from).collect()
    }

    /// The one command of the advice that has these words.
    #[track_caller]
    fn advised(&self, hunt: &Hunt, words: &str) -> String {
        let all = self.advice(hunt);
        let found: Vec<&String> = all.iter().filter(|command| command.contains(words)).collect();
        assert_eq!(found.len(), 1, "`{words}` in {all:#?}");
        found[0].clone()
    }
}

#[test]
fn a_stalled_hunt_is_advised_what_it_has_not_tried() {
    let bench = Bench::with_file("top.sv", &COUNTER.replace("count != LIMIT", "slow != 32'h7000_0000"));
    let hunt = bench.hunt(&rtl(&["--backend", "bmc", "--budget", "2"])).ended("inconclusive", "budget-spent");
    let hint = bench.advised(&hunt, "cairn propose");
    bench.paste(&hint).says(0, "The ledger has 1 hint");
    let after = bench.status(hunt.dir());
    let offered = after["waypoints"].as_array().unwrap().last().unwrap();
    assert!(offered["predicate"].as_str().unwrap().starts_with("slow == "), "{offered}");
    assert!(!bench.advice(&hunt).contains(&hint));

    let cut = bench.paste(&bench.advised(&hunt, "--cut slow"));
    cut.says(1, "The model has slow cut.");
    assert!(!cut.stdout.contains("--cut"), "{}", cut.stdout);
    assert!(bench.advised(&hunt, "--skip-assumption").contains("m_one_at_a_time"));
    assert!(bench.advised(&hunt, "cairn resume").ends_with("--budget 8"));
}

#[test]
#[ignore = "slow"]
fn the_commands_of_the_markdown_run_in_its_folder() {
    let bench = Bench::with_file("top.sv", &COUNTER.replace("count != LIMIT", "slow != 32'h7000_0000"));
    let hunt = bench.hunt(&rtl(&["--baseline", "--budget", "0.2"])).ended("inconclusive", "budget-spent");
    let report = hunt.file("report.md");
    let commands: Vec<&str> = report.split('`').filter(|code| code.starts_with("cairn ")).collect();
    assert_eq!(commands.len(), 3, "{report}");
    for command in commands {
        bench.paste_in(&hunt.out, command).says(3, "Inconclusive: the budget");
    }
}

#[test]
fn a_vacuous_hunt_is_advised_to_do_without_the_assumption() {
    let checks =
        "m_low : assume (in < 4);\n    m_any : assume (in != 9);\n    if (in == 7) a : assert (r != 3);";
    let bench = Bench::with_file("top.sv", &register("r + 1", checks));
    let hunt = bench.hunt(&rtl(&[])).ended("inconclusive", "vacuous");
    let freed = bench.paste(&bench.advised(&hunt, "--skip-assumption m_low"));
    freed.says(1, "Failure confirmed: a");
    assert!(!freed.stdout.contains("--skip-assumption"), "{}", freed.stdout);
}

#[test]
fn a_cover_beyond_the_depth_is_advised_a_greater_one() {
    let bench = Bench::with_file("top.sv", &register("r + 1", "c : cover (r == 9);"));
    let hunt = bench.hunt(&rtl(&["--cover", "c", "--depth", "4"])).ended("inconclusive", "not-within-depth");
    bench.paste(&bench.advised(&hunt, "--depth 16")).says(0, "Covered");
}

#[test]
fn a_first_failure_is_advised_a_hunt_for_all() {
    let bench =
        Bench::with_file("top.sv", &register("r + 1", "a : assert (r != 2);\n    b : assert (r != 4);"));
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    let all = bench.paste(&bench.advised(&hunt, "--all"));
    all.says(1, "of 2 assertions, 2 failing");
    assert!(!all.stdout.contains("--all"), "{}", all.stdout);
    bench.cairn(&["hunt", "--like", hunt.dir(), "--top", "other"]).says(2, "give the inputs too");
}

#[test]
fn a_failure_is_advised_one_search_for_a_patch() {
    let bench = Bench::with_file("top.sv", &register("r == 4 ? '0 : r + 1", "a : assert (r < 4);"));
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    let run = bench.paste(&format!("{} --budget 5", bench.advised(&hunt, "cairn fix")));
    assert_ne!(run.code, 2, "{}", run.stderr);
    assert!(bench.advice(&hunt).iter().all(|command| !command.contains("cairn fix")));
}

#[test]
fn a_project_that_cannot_be_named_again_is_advised_flags() {
    let bench =
        Bench::with_file("top.sv", &register("r + 1", "a : assert (r != 2);\n    b : assert (r != 4);"));
    bench.write("top.sby", "[options]\nmode bmc\n[engines]\nsmtbmc\n[script]\nread -formal top.sv\nprep -top top\n[files]\ntop.sv\n");
    let hunt = bench.hunt(&["top.sby"]).confirmed();
    assert!(bench.advice(&hunt).iter().all(|command| !command.contains("--like")));
    assert!(hunt.file("report.md").contains("add `--all` to the command of this hunt"));
}
