//! Reading a ledger, and checking it on the way.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::recovery::Recovered;
use crate::signature::{self, Namespace};
use crate::{Entry, Error, Hash, blob, database};

/// A reader of a ledger. Each call sees all that was committed before it. A reader holds SQLite's lock only while it
/// copies rows, and checks them afterwards, since a writer cannot commit meanwhile.
#[derive(Clone, Debug)]
pub struct Reader {
    path: PathBuf,
    recovered: Arc<Mutex<Option<Recovered>>>,
}

struct Row {
    number: i64,
    body: Vec<u8>,
    signature: Vec<u8>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Reader, Error> {
        let reader = Reader { path: path.to_path_buf(), recovered: Arc::default() };
        reader.query(|_| Ok(())).map(|()| reader)
    }

    /// Every event, once its number, its link to the one before, its signature and any signed request in it are
    /// checked. The caller decides whether to trust its actor.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        self.read(true)
    }

    /// Every event, in a tenth of the time of [`Reader::entries`]. In each run of events by one actor only the last
    /// signature is checked, which covers the others through their hashes.
    pub fn chain(&self) -> Result<Vec<Entry>, Error> {
        // Only the full check can name the event that was changed.
        self.read(false).or_else(|_| self.entries())
    }

    /// A blob, once its hash is checked.
    pub fn get(&self, hash: &Hash) -> Result<Vec<u8>, Error> {
        self.query(|database| blob::select(database, hash))?.unpack()
    }

    /// The hashes of all blobs, once each is checked.
    pub fn blobs(&self) -> Result<Vec<Hash>, Error> {
        let names: Vec<String> = self.query(|database| {
            let mut select = database.prepare("SELECT hash FROM blobs")?;
            Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        let check = |names: &[String]| {
            self.query(|database| {
                let check = |hash| blob::select(database, &hash)?.unpack().map(|_| hash);
                names.iter().map(|name| name.parse().map_err(Error::from).and_then(check)).collect()
            })
        };
        Ok(names.par_chunks(64).map(check).collect::<Result<Vec<Vec<Hash>>, Error>>()?.concat())
    }

    fn read(&self, every_signature: bool) -> Result<Vec<Entry>, Error> {
        let rows = self.rows()?;
        let parsed: Vec<_> = rows.par_iter().map(|row| Entry::parse(&row.body)).collect();
        let check = |at: usize| {
            let (row, entry) = (&rows[at], parsed[at].as_ref()?);
            let other = |at: usize| parsed.get(at).and_then(|entry| entry.as_ref().ok());
            if usize::try_from(row.number) != Ok(at) {
                return Err(format!("it is missing, and row {} is in its place", row.number));
            }
            if every_signature || other(at + 1).is_none_or(|next| next.actor != entry.actor) {
                signature::verify(&entry.actor, Namespace::Event, &row.body, &row.signature)?;
            }
            if entry.number != at as u64 {
                return Err(format!("it was signed as event {}", entry.number));
            } else if entry.previous != at.checked_sub(1).and_then(other).map(|before| before.hash) {
                return Err("it does not follow the event before it".into());
            }
            entry.check_request(other(0).unwrap_or(entry).hash)
        };
        match (0..rows.len()).into_par_iter().find_map_first(|at| Some((at as u64, check(at).err()?))) {
            Some((number, reason)) => Err(Error::BadEvent { number, reason }),
            None => Ok(parsed.into_iter().flatten().collect()),
        }
    }

    fn rows(&self) -> Result<Vec<Row>, Error> {
        self.query(|database| {
            let mut select =
                database.prepare("SELECT number, body, signature FROM events ORDER BY number")?;
            // A column of the wrong type reads as empty, so that the check names its event.
            let bytes = |value: ValueRef| value.as_bytes().unwrap_or_default().to_vec();
            let rows = select.query_map([], |row| {
                let (number, body, signature) = (row.get(0)?, row.get_ref(1)?, row.get_ref(2)?);
                Ok(Row { number, body: bytes(body), signature: bytes(signature) })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    fn query<T>(&self, query: impl Fn(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        loop {
            match database::open_read_only(&self.path)?.map(|database| query(&database)) {
                // The writer may be killed at any moment.
                Some(Err(cause)) if database::needs_writing(&cause) => {}
                Some(outcome) => return outcome,
                None => {}
            }
            let mut recovered = self.recovered.lock().expect("nothing panics while it is locked");
            if !recovered.as_ref().is_some_and(|it| it.is_current(&self.path)) {
                *recovered = Recovered::copy(&self.path)?;
            }
            if let Some(recovered) = &*recovered {
                return query(&recovered.database);
            }
        }
    }
}
