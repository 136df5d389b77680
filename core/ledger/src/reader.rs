//! Reading a ledger, and checking it on the way.

use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;

use crate::signature::{self, Namespace};
use crate::{Entry, Error, Hash, blob, database};

/// Each call sees all that was committed before it. No connection stays open between calls,
/// because that would keep a writer from closing.
#[derive(Clone, Debug)]
pub struct Reader {
    path: PathBuf,
}

struct Row {
    number: i64,
    body: Vec<u8>,
    signature: Vec<u8>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Reader, Error> {
        database::open_read_only(path)?;
        Ok(Reader { path: path.to_path_buf() })
    }

    /// Every event, once its number, its link to the one before and its signature are checked.
    /// Whether its actor is to be trusted is for the caller.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let mut entries: Vec<Entry> = Vec::new();
        for (number, row) in (0..).zip(self.rows()?) {
            let previous = entries.last().map(|entry| entry.hash);
            entries.push(row.check(number, previous).map_err(|reason| Error::BadEvent { number, reason })?);
        }
        Ok(entries)
    }

    /// A blob, once its hash is checked.
    pub fn get(&self, hash: &Hash) -> Result<Vec<u8>, Error> {
        blob::get(&database::open_read_only(&self.path)?, hash)
    }

    fn rows(&self) -> Result<Vec<Row>, Error> {
        let database = database::open_read_only(&self.path)?;
        let mut select = database.prepare("SELECT number, body, signature FROM events ORDER BY number")?;
        // A column of the wrong type reads as empty, so that the check names its event.
        let bytes = |value: ValueRef| value.as_bytes().unwrap_or_default().to_vec();
        let rows = select.query_map([], |row| {
            Ok(Row { number: row.get(0)?, body: bytes(row.get_ref(1)?), signature: bytes(row.get_ref(2)?) })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

impl Row {
    fn check(&self, number: u64, previous: Option<Hash>) -> Result<Entry, String> {
        if u64::try_from(self.number) != Ok(number) {
            return Err(format!("it is missing, and row {} is in its place", self.number));
        }
        let entry = Entry::parse(&self.body)?;
        signature::verify(&entry.actor, Namespace::Event, &self.body, &self.signature)?;
        if entry.number != number {
            return Err(format!("it was signed as event {}", entry.number));
        }
        if entry.previous != previous {
            return Err("it does not follow the event before it".into());
        }
        Ok(entry)
    }
}
