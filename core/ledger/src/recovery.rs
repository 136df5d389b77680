//! Reads a ledger whose writer was killed in mid-commit. SQLite has to undo that commit first, and does so in
//! a private copy, since a reader changes no evidence and may have no right to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use cairn_scratch::Scratch;
use rusqlite::Connection;

use crate::database::{self, JOURNALS};
use crate::{Error, lock};

/// The last bytes of a journal that names another file, which SQLite deletes once it has undone the commit.
const NAMES_A_FILE: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];

/// The length and time of the ledger and of each journal.
type Version = Vec<Option<(u64, SystemTime)>>;

#[derive(Debug)]
pub(crate) struct Recovered {
    /// The recovered copy. Its file has no name, so nothing is left of it however the process ends.
    pub database: Connection,
    version: Version,
}

impl Recovered {
    /// Copies and recovers a ledger, or returns `None` if a writer changed the files meanwhile.
    pub fn copy(path: &Path) -> Result<Option<Recovered>, Error> {
        let (before, real) = (version(path), path.canonicalize().map_err(Error::io(path))?);
        let folder = Scratch::new("cairn-ledger-").map_err(Error::io(&std::env::temp_dir()))?;
        let copy = folder.path().join("ledger");
        for suffix in [""].into_iter().chain(JOURNALS) {
            let (from, to) = (lock::beside(&real, suffix), lock::beside(&copy, suffix));
            if from.symlink_metadata().is_ok_and(|it| it.is_file()) {
                let copied = File::open(&from).and_then(|mut it| io::copy(&mut it, &mut File::create(to)?));
                match copied {
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
                    copied => copied.map_err(Error::io(&from))?,
                };
            }
        }
        if version(path) != before {
            return Ok(None);
        } else if names_a_file(&lock::beside(&copy, JOURNALS[0])).is_ok_and(|names| names) {
            return Err(Error::ForeignJournal(lock::beside(path, JOURNALS[0])));
        }
        let database = database::open_to_append(&copy)?;
        database::recognise(&database, path)?;
        Ok(Some(Recovered { database, version: before }))
    }

    pub fn is_current(&self, path: &Path) -> bool {
        self.version == version(path)
    }
}

fn version(path: &Path) -> Version {
    let real = path.canonicalize().unwrap_or(path.into());
    let files = [""].into_iter().chain(JOURNALS).map(|suffix| fs::metadata(lock::beside(&real, suffix)).ok());
    files.map(|file| file.and_then(|it| Some((it.len(), it.modified().ok()?)))).collect()
}

fn names_a_file(journal: &Path) -> io::Result<bool> {
    let (mut file, mut end) = (File::open(journal)?, [0; 8]);
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut end).map(|()| end == NAMES_A_FILE)
}
