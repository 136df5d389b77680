//! `verify` rejects a ledger that was changed after it was signed.

use std::io::{Read, Write};

use cairn_ledger::Key;
use fastrand::Rng;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::bench::{Bench, is_long};
use crate::forger::Forger;

type Row = (Vec<u8>, Vec<u8>);

pub fn open(path: &std::path::Path) -> Connection {
    let database = Connection::open(path).unwrap();
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).unwrap();
    database.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF").unwrap();
    database
}

fn rows(database: &Connection) -> Vec<Row> {
    let select = "SELECT CAST(body AS BLOB), CAST(signature AS BLOB) FROM events ORDER BY number";
    let mut select = database.prepare(select).unwrap();
    select.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap().map(Result::unwrap).collect()
}

fn flip(bytes: &mut [u8], rng: &mut Rng) {
    bytes[rng.usize(..bytes.len())] ^= if rng.bool() { 1 << rng.u8(..8) } else { rng.u8(1..) };
}

/// The rows are numbered again, as a forger would.
fn alter_events(database: &Connection, kind: u64, other: &[Row], rng: &mut Rng) {
    let mut rows = rows(database);
    let at = rng.usize(..rows.len());
    let elsewhere = (at + rng.usize(1..rows.len())) % rows.len();
    match kind {
        0 => flip(&mut rows[at].0, rng),
        1 => flip(&mut rows[at].1, rng),
        2 => drop(rows.remove(at)),
        3 => rows.swap(at, elsewhere),
        4 => rows.insert(rng.usize(at..=rows.len()), rows[at].clone()),
        5 => rows[at] = other[at % other.len()].clone(),
        _ => rows.truncate(at),
    }
    database.execute_batch("BEGIN; DELETE FROM events").unwrap();
    for (number, (body, signature)) in (0i64..).zip(rows) {
        let insert = "INSERT INTO events VALUES (?, CAST(? AS TEXT), CAST(? AS TEXT))";
        database.execute(insert, (number, body, signature)).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
}

fn alter_blob(database: &Connection, kind: u64, rng: &mut Rng) {
    let select = "SELECT hash, data FROM blobs LIMIT 1 OFFSET ? % (SELECT count(*) FROM blobs)";
    let (hash, mut data): (String, Vec<u8>) =
        database.query_row(select, [rng.u32(..)], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let inflate = |data: &[u8]| {
        let mut plain = Vec::new();
        flate2::read::ZlibDecoder::new(data).read_to_end(&mut plain).ok().map(|_| plain)
    };
    let mut plain = inflate(&data).unwrap();
    match kind {
        0 => return assert_eq!(database.execute("DELETE FROM blobs WHERE hash = ?", [hash]), Ok(1)),
        // Some bits of a stream are padding.
        1 => {
            while inflate(&data).as_ref() == Some(&plain) {
                flip(&mut data, rng)
            }
        }
        _ => {
            flip(&mut plain, rng);
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
            encoder.write_all(&plain).unwrap();
            data = encoder.finish().unwrap();
        }
    }
    database.execute("UPDATE blobs SET data = ? WHERE hash = ?", (data, hash)).unwrap();
}

#[test]
fn every_alteration_is_rejected() {
    let bench = Bench::with_approver();
    let other = rows(&open(&bench.eventful_hunt().out.join("ledger.db")));
    let hunt = bench.eventful_hunt();
    let (forger, ledger) = (Forger::of(&hunt), bench.path("altered/ledger.db"));
    let restore = || {
        std::fs::remove_dir_all(bench.path("altered")).ok();
        std::fs::create_dir(bench.path("altered")).unwrap();
        std::fs::copy(hunt.out.join("ledger.db"), &ledger).unwrap();
    };
    restore();
    assert_eq!(bench.review("altered").code, 0);
    for seed in 0..if is_long() { 5500 } else { 400 } {
        let mut rng = Rng::with_seed(seed);
        restore();
        match seed % 11 {
            kind @ 0..7 => alter_events(&open(&ledger), kind, &other, &mut rng),
            kind @ 7..10 => alter_blob(&open(&ledger), kind - 7, &mut rng),
            _ => forger
                .write(&bench.path("altered"), Key::create(&bench.path(format!("keys/{seed}"))).unwrap()),
        }
        let run = bench.review("altered");
        assert!(run.code == 1 && run.stderr.is_empty(), "seed {seed}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn it_says_what_it_has_not_established() {
    let bench = Bench::with_approver();
    let hunt = bench.eventful_hunt();
    let doubts = |flags: &[&str]| {
        let words = bench.ok(&[&["verify", hunt.dir()], flags].concat());
        ["--trust", "--checkpoint", "--sources", "cairn replay"]
            .map(|word| words.split_once("Not established").unwrap().1.contains(word))
    };
    assert_eq!(doubts(&[]), [true; 4]);
    assert_eq!(
        doubts(&["--trust", "signers", "--checkpoint", "kept", "--sources", "."]),
        [false, false, false, true]
    );

    bench.ok(&["propose", hunt.dir(), "--assume", "up"]);
    assert!(bench.review(hunt.dir()).stdout.contains("it has 1 event after your checkpoint"));
}

#[test]
fn trust_tells_runners_from_approvers() {
    let bench = Bench::with_approver();
    let hunt = bench.eventful_hunt();
    let (runner, lead) = (bench.ok(&["key", "show"]), bench.ok(&["key", "show", "lead"]));
    let approver = "namespaces=\"cairn-approval\"";
    for (signers, code) in [
        (
            format!(
                "\u{feff}# keys\r\n\r\n{}\r\n\"The Lead\" NAMESPACES=\"git,cairn-*\" {lead}",
                runner.trim()
            ),
            0,
        ),
        (format!("a {runner}b {approver} {lead}c ecdsa-sha2-nistp256 AAAA"), 0),
        (format!("a {runner}"), 1),
        (format!("a {runner}b {lead}"), 1),
        (format!("a {approver} {runner}b {approver} {lead}"), 1),
        (format!("a {runner}b namespaces=\"*,!cairn-approval\" {lead}"), 1),
        (format!("a valid-before=\"20000101\" {runner}b {approver} {lead}"), 1),
        (format!("a {runner}b is no key"), 2),
    ] {
        bench.write("signers", &signers);
        bench.write("kept", &hunt.file("checkpoint").replace('\n', "\r\n"));
        let run = bench.review(hunt.dir());
        assert_eq!(run.code, code, "{signers}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_changed_report_stimulus_or_checkout_is_noticed() {
    let bench = Bench::with_approver();
    let hunt = bench.eventful_hunt();
    for name in ["report.md", "result.json", "stimulus.csv", "trace.vcd", "initial.csv"] {
        let text = std::fs::read_to_string(hunt.out.join(name)).unwrap_or_default();
        std::fs::write(hunt.out.join(name), text.replacen('1', "0", 1)).unwrap();
        bench.review(hunt.dir()).says(1, &format!("{name} does not match"));
        bench.ok(&["report", hunt.dir()]);
    }
    let compare = || bench.cairn(&["verify", hunt.dir(), "--sources", "."]);
    bench.write("top.sv", &crate::small::COUNTER.replace('\n', "\r\n"));
    compare().says(0, "The recorded sources are those in");
    bench.write("top.sv", &crate::small::COUNTER.replace("100", "101"));
    compare().says(1, "top.sv has changed");
}

#[test]
fn a_newer_ledger_is_refused_and_not_called_false() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=3"]);
    let mut forger = Forger::of(&hunt);
    forger.last("hunt-ended", |_| true).entry.kind = "hunt-archived".into();
    forger.write(&bench.path("later"), crate::forger::runner());
    open(&hunt.out.join("ledger.db")).pragma_update(None, "user_version", 2).unwrap();
    for command in ["verify", "replay", "resume", "status", "log", "report"] {
        bench
            .cairn(&[command, hunt.dir()])
            .says(2, "format 2, and this cairn reads format 1; use a newer cairn");
        bench
            .cairn(&[command, "later"])
            .says(2, "`hunt-archived`, which this cairn does not know; use a newer cairn");
    }
}
