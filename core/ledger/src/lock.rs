//! The right to write a ledger. The system takes it back from a process that dies.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Error;

/// A writer's lock. It has a file of its own, because on NFS a lock on the ledger would shut SQLite out too.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(ledger: &Path) -> Result<Lock, Error> {
        let path = beside(&ledger.canonicalize().unwrap_or(ledger.into()), "-lock");
        if path.is_symlink() {
            let cause = io::Error::other("it is a link, and no lock of cairn's; remove it");
            return Err(Error::io(&path)(cause));
        }
        loop {
            let file = File::options().create(true).append(true).open(&path).map_err(Error::io(&path))?;
            let is_held = match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Err(Error::Busy(ledger.into())),
                Err(TryLockError::Error(cause)) => Err(cause),
                // The last holder may have removed the file since it was opened. NFS asks the server
                // about a name when it is opened, and may answer from its cache otherwise.
                Ok(()) => File::open(&path).and_then(|it| Ok(it.metadata()?.ino() == file.metadata()?.ino())),
            };
            match is_held {
                Ok(true) => return Ok(Lock { path, _file: file }),
                Err(cause) if !is_gone(&cause) => {
                    return Err(Error::io(&path)(io::Error::other(format!("it cannot be locked: {cause}"))));
                }
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

pub(crate) fn beside(ledger: &Path, suffix: &str) -> PathBuf {
    let mut path = ledger.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// Whether the error means that the file was removed, on this host or on another.
pub(crate) fn is_gone(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::StaleNetworkFileHandle)
}
