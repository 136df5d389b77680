//! The ledger as a file: made once, recognised, and left in one piece.

use std::fs;

use cairn_ledger::{Error, Reader, Writer};
use serde_json::Value;

use crate::sample::Sample;

#[test]
fn nothing_is_ever_overwritten() {
    for name in ["ledger.db", "ledger.db-journal", "ledger.db-wal"] {
        let sample = Sample::empty();
        fs::write(sample.path(name), "evidence").unwrap();
        let outcome = Writer::create(&sample.path("ledger.db"), sample.key());
        assert!(matches!(outcome, Err(Error::Exists(path)) if path == sample.path(name)));
        assert_eq!(fs::read(sample.path(name)).unwrap(), b"evidence");
        assert_eq!(sample.files(), ["key", "key.pub", name]);
    }
}

#[test]
fn of_several_writers_at_once_one_gets_the_path() {
    let sample = Sample::empty();
    let key = sample.key();
    let outcomes = std::thread::scope(|scope| {
        let create = || Writer::create(&sample.path("ledger.db"), key.clone());
        [(); 4].map(|()| scope.spawn(create)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(outcomes.iter().filter(|outcome| matches!(outcome, Err(Error::Exists(_)))).count(), 3);
    assert!(outcomes.iter().any(Result::is_ok));
}

#[test]
fn a_closed_or_dropped_writer_leaves_one_file_which_reading_does_not_touch() {
    let dropped = Sample::empty();
    dropped.writer().append(0, "only", Value::Null).unwrap();
    for (sample, events) in [(Sample::closed(), 3), (dropped, 1)] {
        let before = fs::read(sample.path("ledger.db")).unwrap();
        assert_eq!(before[18..20], [1, 1], "the header asks for a write-ahead log");
        assert_eq!(sample.entries().unwrap().len(), events);
        assert_eq!(sample.files().iter().filter(|name| name.starts_with("ledger.db")).count(), 1);
        assert!(fs::read(sample.path("ledger.db")).unwrap() == before);
    }
}

#[test]
fn other_files_are_refused_for_what_they_are() {
    let sample = Sample::closed();
    fs::write(sample.path("blank"), "").unwrap();
    for name in ["blank", "checkpoint", "."] {
        assert!(matches!(Reader::open(&sample.path(name)), Err(Error::NotALedger(_))), "{name}");
    }
    assert!(matches!(Reader::open(&sample.path("absent")), Err(Error::Io { .. })));
    sample.unguarded().pragma_update(None, "user_version", 2).unwrap();
    assert!(matches!(sample.entries(), Err(Error::NewerFormat { found: 2, .. })));
    sample.unguarded().pragma_update(None, "application_id", 7).unwrap();
    assert!(matches!(sample.entries(), Err(Error::NotALedger(_))));
}

#[test]
fn a_view_in_place_of_the_events_is_not_run() {
    let sample = Sample::closed();
    let swap = "ALTER TABLE events RENAME TO hidden; CREATE VIEW events AS SELECT * FROM hidden";
    sample.unguarded().execute_batch(swap).unwrap();
    assert!(matches!(sample.entries(), Err(Error::Database(_))));
}

#[test]
fn a_file_cut_short_is_an_error() {
    let sample = Sample::closed();
    let bytes = fs::read(sample.path("ledger.db")).unwrap();
    for length in [50, 4096, bytes.len() / 2] {
        fs::write(sample.path("ledger.db"), &bytes[..length]).unwrap();
        assert!(sample.entries().is_err(), "{length} bytes");
    }
}

#[test]
fn a_ledger_has_one_writer_at_a_time_and_the_next_goes_on_with_the_chain() {
    let sample = Sample::closed();
    let reopen = || Writer::reopen(&sample.path("ledger.db"), &sample.path("checkpoint"), sample.key());
    let mut writer = reopen().unwrap();
    std::os::unix::fs::symlink("ledger.db", sample.path("link")).unwrap();
    assert!(matches!(
        Writer::reopen(&sample.path("link"), &sample.path("checkpoint"), sample.key()),
        Err(Error::Busy(_))
    ));
    writer.append(0, "more", Value::Null).unwrap();
    let lock = writer.close(&sample.path("checkpoint")).unwrap();
    assert!(matches!(reopen(), Err(Error::Busy(_))));
    drop(lock);
    reopen().unwrap().append(0, "last", Value::Null).unwrap();
    assert_eq!(sample.entries().unwrap().len(), 5);
    assert_eq!(sample.reader().chain().unwrap(), sample.entries().unwrap());
}
