//! The SQLite file: how it is made, recognised and left in one piece.
//!
//! It is written with a rollback journal. A write-ahead log needs memory that all its users share, which
//! hosts on NFS do not have.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use tempfile::NamedTempFile;

use crate::{Error, atomic, lock};

/// The version of the format that this crate writes, and the newest that it reads.
pub const FORMAT: i64 = 1;

const SCHEMA: &str = include_str!("../../../ledger-schema/ledger.sql");
const APPLICATION_ID: i64 = u32::from_be_bytes(*b"carn") as i64;
/// How long to wait for another connection's lock.
const PATIENCE: Duration = Duration::from_secs(60);
/// Suffixes of the journals that a killed writer may leave beside a ledger. The second is of SQLite's WAL mode.
pub(crate) const JOURNALS: [&str; 2] = ["-journal", "-wal"];

/// A file that vanishes unless it is given the name `path`.
pub(crate) fn draft(path: &Path, mode: u32) -> Result<NamedTempFile, Error> {
    // SQLite would play the journal of an earlier ledger into the new one.
    let mut paths = [""].into_iter().chain(JOURNALS).map(|suffix| lock::beside(path, suffix));
    match paths.find(|path| path.exists()) {
        Some(taken) => Err(Error::Exists(taken)),
        None => atomic::empty_draft(path, mode),
    }
}

/// Makes an empty ledger of a draft. Nobody reads it yet, and a crash loses nothing.
pub(crate) fn initialise(draft: &Path) -> Result<Connection, Error> {
    let database = connect(draft, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // Most of a ledger is a few large blobs, and every page of them is a system call or two.
    database.pragma_update(None, "page_size", 16384)?;
    let script = format!("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN; {SCHEMA} COMMIT;");
    database.execute_batch(&script)?;
    Ok(database)
}

/// Opens a ledger for writing. This undoes a half-written commit, and moves a write-ahead log into the file.
pub(crate) fn open_to_append(path: &Path) -> Result<Connection, Error> {
    let database = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let start = Instant::now();
    // The journal stays between commits, since another host may go on believing that a deleted file is absent.
    while let Err(cause) = database.pragma_update(None, "journal_mode", "PERSIST") {
        // To leave a write-ahead log needs every reader gone, and SQLite's busy handler does not wait for that.
        if cause.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || start.elapsed() > PATIENCE {
            return Err(cause.into());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    database.pragma_update(None, "synchronous", "FULL")?;
    Ok(database)
}

pub(crate) fn remove_journal(database: &Connection) -> Result<(), Error> {
    Ok(database.pragma_update(None, "journal_mode", "DELETE")?)
}

/// Opens a ledger for reading, or returns `None` if a killed writer left it in need of recovery.
pub(crate) fn open_read_only(path: &Path) -> Result<Option<Connection>, Error> {
    // SQLite's own message would not say why a file cannot be opened.
    if !path.metadata().map_err(Error::io(path))?.is_file() {
        return Err(Error::NotALedger(path.to_path_buf()));
    }
    let database = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .map_err(|cause| std::fs::File::open(path).map_or_else(Error::io(path), |_| cause))?;
    match recognise(&database, path) {
        Err(cause) if needs_writing(&cause) => Ok(None),
        outcome => outcome.map(|()| Some(database)),
    }
}

pub(crate) fn needs_writing(error: &Error) -> bool {
    let Error::Database(rusqlite::Error::SqliteFailure(cause, _)) = error else { return false };
    cause.code == ErrorCode::CannotOpen
        || [ffi::SQLITE_READONLY_ROLLBACK, ffi::SQLITE_READONLY_DIRECTORY]
            .contains(&cause.extended_code.get())
}

/// Checks that a database is a ledger in a known format. `path` names it in an error.
pub(crate) fn recognise(database: &Connection, path: &Path) -> Result<(), Error> {
    let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    match pragma("application_id").and_then(|id| Ok((id, pragma("user_version")?))) {
        Ok((APPLICATION_ID, FORMAT)) => Ok(()),
        Ok((APPLICATION_ID, found)) if found > FORMAT => {
            Err(Error::NewerFormat { path: path.to_path_buf(), found })
        }
        Err(cause) if cause.sqlite_error_code() != Some(ErrorCode::NotADatabase) => Err(cause.into()),
        _ => Err(Error::NotALedger(path.to_path_buf())),
    }
}

fn connect(path: &Path, access: OpenFlags) -> Result<Connection, Error> {
    // SQLite would take a relative path that starts with `file:` for a URI.
    let absolute = std::path::absolute(path).map_err(Error::io(path))?;
    let database = Connection::open_with_flags(absolute, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.busy_timeout(PATIENCE)?;
    // In a file from someone else, `events` could be a view that never ends.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    Ok(database)
}
