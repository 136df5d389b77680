//! What can go wrong with a ledger.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::{FORMAT, Hash, MAX_BLOB};

/// An error of a ledger. Each message is complete: none has a `source` to add.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} already exists, and evidence is never overwritten", .0.display())]
    Exists(PathBuf),
    #[error("{} is being written by another cairn", .0.display())]
    Busy(PathBuf),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not a cairn ledger", .0.display())]
    NotALedger(PathBuf),
    #[error("{} is a ledger of format {found}, and this cairn reads format {FORMAT}; use a newer cairn", path.display())]
    NewerFormat { path: PathBuf, found: i64 },
    #[error("the ledger's database failed: {0}")]
    Database(rusqlite::Error),
    #[error("the ledger's database failed: {0}")]
    Unstored(String),
    #[error("{} is no journal that cairn writes: it names another file, which SQLite would delete", .0.display())]
    ForeignJournal(PathBuf),
    #[error("cannot use the key {}: {reason}", path.display())]
    Key { path: PathBuf, reason: String },
    #[error("cannot sign: {0}")]
    Signing(ssh_key::Error),
    #[error("cannot record the event: {0}")]
    Unrecordable(String),
    #[error("event {number} is not valid: {reason}")]
    BadEvent { number: u64, reason: String },
    #[error("the ledger has no blob {0}")]
    MissingBlob(Hash),
    #[error("blob {hash} is not valid: {reason}")]
    BadBlob { hash: Hash, reason: String },
    #[error("a blob of {0} bytes is over the limit of {MAX_BLOB}")]
    BlobTooLarge(usize),
    #[error("the checkpoint {} is not valid: {reason}", path.display())]
    BadCheckpoint { path: PathBuf, reason: String },
    #[error("{0}")]
    Uncovered(String),
    #[error("{}:{line}: expected NAME [OPTIONS] ssh-ed25519 KEY", path.display())]
    BadSigners { path: PathBuf, line: usize },
    #[error("a ledger with no event has no checkpoint")]
    Empty,
    #[error(transparent)]
    NotAHash(#[from] cairn_hash::NotAHash),
}

impl Error {
    /// Whether the error shows that the ledger is damaged or false, and not merely that it could not be read.
    pub fn is_of_evidence(&self) -> bool {
        use ErrorCode::*;
        match self {
            Error::Database(cause) => {
                let code = cause.sqlite_error_code();
                let is_busy = matches!(code, Some(DatabaseBusy | DatabaseLocked));
                let is_denied = matches!(code, Some(CannotOpen | PermissionDenied | ReadOnly));
                let is_of_system = matches!(code, Some(SystemIoFailure | DiskFull | OutOfMemory));
                !(is_busy || is_denied || is_of_system)
            }
            Error::Io { .. } | Error::NewerFormat { .. } | Error::BadSigners { .. } | Error::Busy(_) => false,
            Error::Unstored(_) => false,
            _ => true,
        }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Error {
        |cause| Error::Io { path: path.to_path_buf(), cause }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Error {
        Error::Database(cause)
    }
}
