//! Commits: beside readers, cut short by a kill, and after a write-ahead log.

use std::fs;
use std::time::Duration;

use cairn_ledger::{Error, Hash, Writer};
use serde_json::Value;

use crate::sample::{BLOB, Sample};

fn reopen(sample: &Sample) -> Result<Writer, Error> {
    Writer::reopen(&sample.path("ledger.db"), &sample.path("checkpoint"), sample.key())
}

fn add(writer: &mut Writer) {
    writer.commit(&writer.compose(0, "step", Value::Null, None).unwrap()).unwrap();
}

fn copy(from: &Sample, names: &[&str]) -> Sample {
    let copy = Sample::empty();
    for name in names {
        fs::copy(from.path(name), copy.path(name)).unwrap();
    }
    copy
}

/// How many commits the file's header has counted.
fn commits(sample: &Sample) -> u32 {
    u32::from_be_bytes(fs::read(sample.path("ledger.db")).unwrap()[24..28].try_into().unwrap())
}

/// Three events, and half a commit that has overwritten them.
fn killed_in_mid_commit() -> Sample {
    let sample = Sample::closed();
    let database = sample.unguarded();
    let spill = "PRAGMA cache_size = 1; BEGIN; UPDATE events SET body = 'half';
                 INSERT INTO blobs VALUES ('large', 0, zeroblob(1 << 20))";
    database.execute_batch(spill).unwrap();
    assert!(copy(&sample, &["ledger.db"]).entries().is_err());
    copy(&sample, &["ledger.db", "ledger.db-journal"])
}

#[test]
fn a_running_writer_shares_no_memory_and_its_ledger_alone_has_its_events() {
    let sample = Sample::empty();
    let mut writer = sample.writer();
    let entry = writer.append(0, "only", Value::Null).unwrap();
    assert_eq!(sample.files(), ["key", "key.pub", "ledger.db", "ledger.db-journal", "ledger.db-lock"]);
    assert_eq!(copy(&sample, &["ledger.db"]).entries().unwrap(), [entry]);
}

#[test]
fn a_reader_that_stays_holds_up_neither_the_writer_nor_other_readers() {
    let sample = Sample::closed();
    let (before, mut writer, slow) = (commits(&sample), reopen(&sample).unwrap(), sample.unguarded());
    slow.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();
    let blob = writer.put(b"new").unwrap();
    (0..100).for_each(|_| add(&mut writer));
    assert!(!writer.flush(Duration::from_millis(600)).unwrap());
    assert_eq!((writer.stored(), sample.entries().unwrap().len()), (3, 3));
    assert!(writer.get(&blob).unwrap() == b"new" && writer.get(&Hash::of(BLOB)).unwrap() == BLOB);

    drop(slow);
    writer.close(&sample.path("checkpoint")).unwrap();
    assert_eq!(sample.entries().unwrap().len(), 103);
    assert!(commits(&sample) - before <= 2, "events share commits");
}

#[test]
fn half_a_commit_is_undone_for_a_reader_without_a_write_and_for_good_by_the_next_writer() {
    let sample = killed_in_mid_commit();
    let files = || ["ledger.db", "ledger.db-journal"].map(|name| fs::read(sample.path(name)).unwrap());
    let (before, reader) = (files(), sample.reader());
    assert_eq!((reader.entries().unwrap().len(), reader.blobs().unwrap()), (3, vec![Hash::of(BLOB)]));
    assert!(files() == before);

    reopen(&sample).unwrap().append(0, "more", Value::Null).unwrap();
    assert_eq!(reader.entries().unwrap().len(), 4);
    assert_eq!(sample.files(), ["key", "key.pub", "ledger.db"]);
}

#[test]
fn a_journal_that_names_another_file_is_refused() {
    let sample = killed_in_mid_commit();
    let other = sample.path("thesis").into_os_string().into_string().unwrap();
    fs::write(&other, "my only copy").unwrap();
    let mut journal = fs::read(sample.path("ledger.db-journal")).unwrap();
    let (magic, sum) = (journal[..8].to_vec(), other.bytes().map(u32::from).sum::<u32>());
    journal
        .extend([other.as_bytes(), &(other.len() as u32).to_be_bytes(), &sum.to_be_bytes(), &magic].concat());
    fs::write(sample.path("ledger.db-journal"), journal).unwrap();
    assert!(matches!(sample.entries(), Err(Error::ForeignJournal(_))));
    assert!(matches!(reopen(&sample), Err(Error::ForeignJournal(_))));
    assert_eq!(fs::read(other).unwrap(), b"my only copy");
}

#[test]
fn a_write_ahead_log_is_read_and_then_moved_into_the_file() {
    let sample = Sample::closed();
    let ((body, signature), database) = (sample.row(2), sample.unguarded());
    database.execute_batch("DELETE FROM events WHERE number = 2; PRAGMA journal_mode = WAL").unwrap();
    database.execute("INSERT INTO events VALUES (2, ?, ?)", (body, signature)).unwrap();
    assert_eq!(copy(&sample, &["ledger.db"]).entries().unwrap().len(), 2);

    let killed = copy(&sample, &["ledger.db", "ledger.db-wal"]);
    assert_eq!(killed.entries().unwrap().len(), 3);
    let mut writer = reopen(&killed).unwrap();
    writer.append(0, "more", Value::Null).unwrap();
    assert!(!killed.path("ledger.db-wal").exists() && !killed.path("ledger.db-shm").exists());
    assert_eq!(copy(&killed, &["ledger.db"]).entries().unwrap().len(), 4);
}

#[test]
fn a_link_in_place_of_the_lock_makes_no_file() {
    let sample = Sample::closed();
    std::os::unix::fs::symlink("elsewhere", sample.path("ledger.db-lock")).unwrap();
    assert!(reopen(&sample).unwrap_err().to_string().contains("it is a link"));
    assert!(!sample.path("elsewhere").exists());
}
