//! Appending to a ledger.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use flate2::Compression;
use rusqlite::Connection;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::blob::Packed;
use crate::committer::{Committer, Row};
use crate::entry::Body;
use crate::signature::{self, Namespace};
use crate::{Checkpoint, Entry, Error, Hash, Key, Lock, Reader, SignedRequest, access, atomic, database};

/// The only writer of a ledger, across all processes. Events and blobs are stored in order, a moment later.
#[derive(Debug)]
pub struct Writer {
    committer: Committer,
    key: Key,
    /// The hashes of the blobs that this writer has been given.
    blobs: BTreeSet<Hash>,
    /// The ledger's current end, or `None` before the first event.
    end: Option<Checkpoint>,
    /// The draft's file and the path that it is to have, until the ledger is published.
    draft: Option<(NamedTempFile, PathBuf)>,
    lock: Option<Lock>,
}

impl Writer {
    /// A new ledger, or [`Error::Exists`] if anything is at `path`. Its folder must exist.
    pub fn create(path: &Path, key: Key) -> Result<Writer, Error> {
        let mut writer = Writer::draft(path, key)?;
        writer.publish().map(|()| writer)
    }

    /// A new ledger under a temporary name, so that nobody ever sees it without its first events.
    pub fn draft(path: &Path, key: Key) -> Result<Writer, Error> {
        Writer::draft_for(path, key, &[])
    }

    /// A draft that is to hold `sources`, and is closed to whoever cannot read them all.
    pub fn draft_for(path: &Path, key: Key, sources: &[PathBuf]) -> Result<Writer, Error> {
        let trial = database::draft(path, atomic::OWNER_ONLY)?;
        let group = trial.as_file().metadata().map_err(Error::io(path))?.gid();
        let file = database::draft(path, atomic::ORDINARY & !access::withheld(sources, group))?;
        let committer = Committer::start(database::initialise(file.path())?)?;
        let draft = Some((file, path.into()));
        Ok(Writer { committer, key, blobs: BTreeSet::new(), end: None, draft, lock: None })
    }

    pub fn publish(&mut self) -> Result<(), Error> {
        let Some((file, path)) = self.draft.take() else { return Ok(()) };
        self.flush(Duration::MAX)?;
        // SQLite must not have the file open while it gets its name.
        self.committer = Committer::start(Connection::open_in_memory()?)?;
        file.as_file().sync_all().map_err(Error::io(&path))?;
        self.lock = Some(Lock::take(&path).map_err(|cause| match cause {
            Error::Busy(path) => Error::Exists(path),
            other => other,
        })?);
        atomic::publish(file, &path)?;
        self.committer = Committer::start(database::open_to_append(&path)?)?;
        Ok(())
    }

    /// Continues a ledger, or returns [`Error::Busy`] if it has a writer. If there is a checkpoint, the ledger must
    /// have all its events: the next checkpoint would hide that some are gone.
    pub fn reopen(path: &Path, checkpoint: &Path, key: Key) -> Result<Writer, Error> {
        let reader = Reader::open(path)?;
        let lock = Some(Lock::take(path)?);
        let entries = reader.entries()?;
        if checkpoint.exists() {
            Checkpoint::read(checkpoint)?.check(&entries)?;
        }
        let end = entries.first().zip(entries.last()).map(|(first, last)| last.as_end(first.hash, &key));
        let committer = Committer::start(database::open_to_append(path)?)?;
        Ok(Writer { committer, key, blobs: BTreeSet::new(), end, draft: None, lock })
    }

    /// Adds a blob, unless it is there already.
    pub fn put(&mut self, bytes: &[u8]) -> Result<Hash, Error> {
        self.pack(bytes, Compression::fast())
    }

    /// Adds a blob without compressing it, which takes less time and more room.
    pub fn put_uncompressed(&mut self, bytes: &[u8]) -> Result<Hash, Error> {
        self.pack(bytes, Compression::none())
    }

    fn pack(&mut self, bytes: &[u8], level: Compression) -> Result<Hash, Error> {
        let hash = Hash::of(bytes);
        if !self.blobs.contains(&hash) {
            self.committer.push(Row::Blob(Packed::new(hash, bytes, level)?))?;
            self.blobs.insert(hash);
        }
        Ok(hash)
    }

    pub fn get(&self, hash: &Hash) -> Result<Vec<u8>, Error> {
        self.committer.blob(hash)
    }

    /// Signs an event, and waits until it is stored.
    pub fn append(&mut self, time_ms: u64, kind: &str, payload: Value) -> Result<Entry, Error> {
        let entry = self.compose(time_ms, kind, payload, None)?;
        self.commit(&entry)?;
        self.flush(Duration::MAX).map(|_| entry)
    }

    /// The next event, not yet stored. It is read from its bytes, so it is the one that a
    /// [`Reader`] will see: a payload's `1.0` comes back as `1`.
    pub fn compose(
        &self,
        time_ms: u64,
        kind: &str,
        payload: Value,
        letter: Option<SignedRequest>,
    ) -> Result<Entry, Error> {
        let previous = self.end.as_ref().map(|end| end.head);
        let (number, actor, kind) = (self.events(), self.key.public(), kind.to_string());
        let body = Body { number, previous, time_ms, actor, kind, payload, letter }.canonical()?;
        Entry::parse(body.as_bytes()).map_err(Error::Unrecordable)
    }

    /// Signs and adds the event that was composed last. It waits for neither the disk nor a reader, so an error
    /// is that of an earlier event.
    pub fn commit(&mut self, entry: &Entry) -> Result<(), Error> {
        let signature = signature::sign(&self.key, Namespace::Event, entry.body.as_bytes())?;
        self.committer.push(Row::Event { number: entry.number, body: entry.body.clone(), signature })?;
        self.end = Some(entry.as_end(self.end.as_ref().map_or(entry.hash, |end| end.hunt), &self.key));
        Ok(())
    }

    /// How many events are on the disk.
    pub fn stored(&self) -> u64 {
        self.committer.first_waiting().unwrap_or(self.events())
    }

    /// Waits up to `patience` for all events and blobs to reach the disk, and returns whether they did.
    pub fn flush(&self, patience: Duration) -> Result<bool, Error> {
        self.committer.flush(patience)
    }

    /// Writes the signed checkpoint, in place of any file at that path, and leaves the ledger as
    /// one self-contained file. Nobody else can write it while the lock is kept.
    pub fn close(mut self, checkpoint: &Path) -> Result<Option<Lock>, Error> {
        // The events reach the disk before the checkpoint that vouches for them.
        self.flush(Duration::MAX)?;
        self.end.as_ref().ok_or(Error::Empty)?.write(checkpoint, &self.key)?;
        Ok(self.lock.take())
    }

    fn events(&self) -> u64 {
        self.end.as_ref().map_or(0, |end| end.events)
    }
}
