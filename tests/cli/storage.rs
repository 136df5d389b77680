//! A hunt's folder: who gets it, who may read it, and what a reader does to the hunt.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::bench::Bench;
use crate::people::FEW_PLUGINS;
use crate::resuming::{spawn, wait_until};
use crate::small::{COUNTER, btor2, rtl};

/// With the folders.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { [files(&path), vec![path]].concat() } else { vec![path] })
        .collect()
}

#[test]
fn hunts_started_together_each_get_a_folder() {
    let bench = Bench::with_file("count.btor2", &btor2(1));
    bench.cairn(&["hunt", "count.btor2", "--via", "cuont"]).says(2, "cuont");
    let hunts = [(); 4].map(|()| spawn(&bench, &["hunt", "count.btor2", "--baseline"]));
    for output in hunts.map(|hunt| hunt.wait_with_output().unwrap()) {
        assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    }
    for folder in ["cairn-out", "cairn-out-2", "cairn-out-3", "cairn-out-4"] {
        bench.cairn(&["verify", folder]).says(0, "Failure confirmed");
    }
}

#[test]
fn private_sources_give_a_private_ledger_and_report() {
    let bench = Bench::with_file("top.sv", COUNTER);
    fs::set_permissions(bench.path(""), Permissions::from_mode(0o755)).unwrap();
    fs::set_permissions(bench.path("top.sv"), Permissions::from_mode(0o600)).unwrap();
    let hunt = bench.hunt(&rtl(&["-P", "LIMIT=3"])).confirmed();
    let files = files(&hunt.out);
    assert!(files.iter().any(|path| path.ends_with("top.sv")));
    for path in files.iter().filter(|path| !path.ends_with("checkpoint")) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_ledger_that_is_copied_among_the_user_s_files_destroys_none() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=3"]).confirmed();
    bench.ok(&["propose", hunt.dir(), "--assume", "!up"]);
    fs::create_dir_all(bench.path("mine/reproduce/sources")).unwrap();
    for name in ["ledger.db", "checkpoint"] {
        fs::copy(hunt.out.join(name), bench.path("mine").join(name)).unwrap();
    }
    for name in ["report.md", "result.json", "initial.csv", "reproduce/sources/top.sv"] {
        let own = format!("mine/{name}");
        bench.write(&own, "{}");
        for command in [
            &["report", "mine/ledger.db"][..],
            &["resume", "mine"],
            &["propose", "mine", "--assume", "up"],
            &["approve", "mine", "1", "--key", "lead"],
        ] {
            bench.cairn(command).says(2, &format!("{own} is not of this hunt's report, and would be lost"));
        }
        assert_eq!(fs::read_to_string(bench.path(&own)).unwrap(), "{}");
        fs::remove_file(bench.path(own)).unwrap();
    }
    // A report may be cut short by a kill, or changed.
    bench.ok(&["report", "mine"]);
    fs::remove_file(bench.path("mine/result.json")).unwrap();
    bench.ok(&["report", "mine"]);
    bench.write("mine/report.md", "");
    bench.ok(&["report", "mine"]);
}

#[test]
fn a_hunt_outlasts_a_reader_that_keeps_its_lock() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let flags = [&["hunt", "--out", "out"], &FEW_PLUGINS[..], &rtl(&["-P", "LIMIT=60000"])].concat();
    let mut child = spawn(&bench, &flags);
    wait_until(|| bench.path("out/ledger.db").exists());
    let reader = rusqlite::Connection::open(bench.path("out/ledger.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();
    bench.tool("sh", &["-c", &format!("kill -INT {}", child.id())]);
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("another program is reading")));
    assert_eq!(bench.status("out")["ended"], false);

    drop(reader);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    bench.cairn(&["verify", "out"]).says(0, "the hunt was interrupted");
}
