//! Temporary folders that only their owner can read, and that a signal does not leave behind.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How often to try removing a folder. A tool that still runs may add a file to it meanwhile.
const REMOVAL_ATTEMPTS: usize = 10;

static FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn folders() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that is removed when this is dropped, or by [`remove_all_and`].
pub struct Scratch(PathBuf);

impl Scratch {
    /// A new folder in the system's temporary folder.
    pub fn new(prefix: &str) -> io::Result<Scratch> {
        Scratch::new_in(&std::env::temp_dir(), prefix)
    }

    pub fn new_in(parent: &Path, prefix: &str) -> io::Result<Scratch> {
        let (mut folders, private) = (folders(), Permissions::from_mode(0o700));
        let path = tempfile::Builder::new().prefix(prefix).permissions(private).tempdir_in(parent)?.keep();
        folders.insert(path.clone());
        Ok(Scratch(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes a file at a relative path, and makes the folders on the way.
    pub fn write(&self, name: &Path, bytes: &[u8]) -> io::Result<()> {
        // The lock keeps this from making the folder anew just after a signal has removed it.
        let (_folders, path) = (folders(), self.0.join(name));
        DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(&self.0))?;
        File::options().write(true).create(true).truncate(true).mode(0o600).open(path)?.write_all(bytes)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.0);
        folders().remove(&self.0);
    }
}

/// Removes every folder, and calls `end`, which should end the program. Until that returns, a thread
/// that makes, writes to or drops a folder waits.
pub fn remove_all_and(end: impl FnOnce()) {
    let folders = folders();
    folders.iter().for_each(|folder| remove(folder));
    end();
}

fn remove(folder: &Path) {
    for _ in 0..REMOVAL_ATTEMPTS {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
    }
}
