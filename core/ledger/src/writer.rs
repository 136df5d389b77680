//! Appending to a ledger.

use std::path::Path;
use std::time::Duration;

use flate2::Compression;
use rusqlite::Connection;
use serde_json::Value;

use crate::entry::Body;
use crate::signature::{self, Namespace};
use crate::{Checkpoint, Entry, Error, Hash, Key, blob, database};

#[derive(Debug)]
pub struct Writer {
    database: Connection,
    key: Key,
    /// `None` before the first event.
    end: Option<Checkpoint>,
}

impl Writer {
    /// A new ledger, or [`Error::Exists`] if anything is at `path`. Its folder must exist.
    pub fn create(path: &Path, key: Key) -> Result<Writer, Error> {
        Ok(Writer { database: database::create(path)?, key, end: None })
    }

    /// Stores a blob, unless it is there already.
    pub fn put(&mut self, bytes: &[u8]) -> Result<Hash, Error> {
        blob::put(&self.database, bytes, Compression::fast())
    }

    /// The same in less time and more room.
    pub fn put_uncompressed(&mut self, bytes: &[u8]) -> Result<Hash, Error> {
        blob::put(&self.database, bytes, Compression::none())
    }

    pub fn get(&self, hash: &Hash) -> Result<Vec<u8>, Error> {
        blob::get(&self.database, hash)
    }

    /// Signs and commits an event. The entry is read from the stored bytes, so it is the one that
    /// a [`Reader`](crate::Reader) will see: a payload's `1.0` comes back as `1`.
    pub fn append(&mut self, time_ms: u64, kind: &str, payload: Value) -> Result<Entry, Error> {
        let number = self.end.as_ref().map_or(0, |end| end.events);
        let previous = self.end.as_ref().map(|end| end.head);
        let actor = self.key.public();
        let body = Body { number, previous, time_ms, actor, kind: kind.to_string(), payload }.canonical()?;
        let entry = Entry::parse(body.as_bytes()).map_err(Error::Unrecordable)?;
        let signature = signature::sign(&self.key, Namespace::Event, body.as_bytes())?;
        self.database
            .prepare_cached("INSERT INTO events (number, body, signature) VALUES (?, ?, ?)")?
            .execute((number as i64, body, signature))?;
        let hunt = self.end.as_ref().map_or(entry.hash, |end| end.hunt);
        self.end =
            Some(Checkpoint { hunt, events: number + 1, head: entry.hash, actor: entry.actor.clone() });
        Ok(entry)
    }

    /// Writes the signed checkpoint, in place of any file at that path, and leaves the ledger as
    /// one self-contained file.
    pub fn close(self, checkpoint: &Path) -> Result<(), Error> {
        // The events reach the disk before the checkpoint that vouches for them.
        self.database.execute_batch("PRAGMA wal_checkpoint(FULL)")?;
        self.end.as_ref().ok_or(Error::Empty)?.write(checkpoint, &self.key)?;
        database::leave_log(&self.database, database::PATIENCE)
    }
}

/// A run that ends in an error should leave one file too. If it cannot, the log stays, and is read.
impl Drop for Writer {
    fn drop(&mut self) {
        database::leave_log(&self.database, Duration::ZERO).ok();
    }
}
