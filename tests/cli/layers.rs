//! Imports run one way, between the folders of a crate and between crates.

use std::path::{Path, PathBuf};

use crate::bench::ROOT;

fn sources(path: &Path) -> Vec<PathBuf> {
    let inside =
        path.read_dir().map(|entries| entries.flat_map(|entry| sources(&entry.unwrap().path())).collect());
    inside.unwrap_or_else(|_| {
        Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then(|| path.into()))
    })
}

#[test]
fn a_folder_imports_only_those_that_its_crate_lists_before_it() {
    for name in ["hunt", "runner", "report"] {
        let root = Path::new(ROOT).join("core").join(name).join("src");
        let lib = std::fs::read_to_string(root.join("lib.rs")).unwrap();
        let listed = lib
            .lines()
            .filter(|line| line.starts_with("//! ") && line.contains(": "))
            .filter_map(|it| it.split('`').nth(1));
        let order = Vec::from_iter(
            listed.filter(|it| root.join(it).is_dir() || root.join(format!("{it}.rs")).is_file()),
        );
        for file in sources(&root).iter().filter(|file| !file.ends_with("lib.rs")) {
            let own = file.strip_prefix(&root).unwrap().with_extension("");
            let rank = order
                .iter()
                .position(|it| own.starts_with(it))
                .unwrap_or_else(|| panic!("lib.rs does not list {own:?}"));
            let text = std::fs::read_to_string(file).unwrap();
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                for path in line.split("crate::").skip(1) {
                    assert!(
                        order[..=rank].iter().any(|it| path.starts_with(it)),
                        "{}: {line}",
                        file.display()
                    );
                }
            }
        }
    }
}

#[test]
fn only_the_program_uses_the_report_and_no_reader_of_evidence_uses_the_scheduler() {
    let users = |name: &str| {
        let crates = Path::new(ROOT).join("core").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let uses = |path: &PathBuf| {
            std::fs::read_to_string(path.join("Cargo.toml")).unwrap().contains(&format!("\n{name}."))
        };
        let mut users = Vec::from_iter(crates.filter(uses).map(|path| path.file_name().unwrap().to_owned()));
        users.sort();
        users
    };
    assert_eq!(users("cairn-report"), ["cli"]);
    assert_eq!(users("cairn-scheduler"), ["cli", "runner"]);
    for folder in ["storage", "checking", "commands/verify.rs"] {
        for file in sources(&Path::new(ROOT).join("core/runner/src").join(folder)) {
            assert!(
                !std::fs::read_to_string(&file).unwrap().contains("cairn_scheduler"),
                "{}",
                file.display()
            );
        }
    }
}
