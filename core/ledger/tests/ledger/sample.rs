//! A ledger in a folder of its own.

use std::fs;
use std::path::PathBuf;

use cairn_ledger::{Entry, Error, Key, Reader, Writer};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use serde_json::json;
use tempfile::TempDir;

pub const BLOB: &[u8] = b"module top; endmodule\n";

pub struct Sample(TempDir);

impl Sample {
    pub fn empty() -> Sample {
        Sample(tempfile::tempdir().unwrap())
    }

    /// Closed, with one blob and three events.
    pub fn closed() -> Sample {
        let sample = Sample::empty();
        let mut writer = sample.writer();
        let source = writer.put(BLOB).unwrap();
        for count in 0..3 {
            writer.append(1000 + count, "step", json!({ "count": count, "source": source })).unwrap();
        }
        writer.close(&sample.path("checkpoint")).unwrap();
        sample
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn files(&self) -> Vec<String> {
        let names =
            fs::read_dir(&self.0).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    pub fn key(&self) -> Key {
        Key::load_or_create(&self.path("key")).unwrap()
    }

    pub fn writer(&self) -> Writer {
        Writer::create(&self.path("ledger.db"), self.key()).unwrap()
    }

    pub fn reader(&self) -> Reader {
        Reader::open(&self.path("ledger.db")).unwrap()
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        Reader::open(&self.path("ledger.db"))?.entries()
    }

    /// The file with its guards against accidents turned off.
    pub fn unguarded(&self) -> Connection {
        let database = Connection::open(self.path("ledger.db")).unwrap();
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).unwrap();
        database
    }

    /// An event's body and signature.
    pub fn row(&self, number: i64) -> (String, String) {
        let select = "SELECT body, signature FROM events WHERE number = ?";
        self.unguarded().query_row(select, [number], |row| Ok((row.get(0)?, row.get(1)?))).unwrap()
    }

    pub fn set_row(&self, number: i64, body: &str, signature: &str) {
        let update = "UPDATE events SET body = ?, signature = ? WHERE number = ?";
        assert_eq!(self.unguarded().execute(update, (body, signature, number)).unwrap(), 1);
    }

    pub fn assert_bad_event(&self, expected: u64, cause: &str) {
        match self.entries() {
            Err(Error::BadEvent { number, reason }) if number == expected && reason.contains(cause) => {}
            other => panic!("expected `{cause}` at event {expected}: {other:?}"),
        }
    }
}
