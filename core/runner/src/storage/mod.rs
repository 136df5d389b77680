//! A hunt's files, its events and blobs as they are stored, and the name of this build.

mod blobs;
mod build;
mod events;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
pub use blobs::{Blobs, PendingEvent, Store, UnstoredBlobs};
pub use build::{BUILD, other_build, this_run};
use cairn_hunt::Evidence;
use cairn_ledger::{Key, Reader};
pub use events::{UnknownWord, Visitor, event, fold, split, stamp};

pub const LEDGER: &str = "ledger.db";
pub const CHECKPOINT: &str = "checkpoint";

/// The path of a hunt's ledger. The user names a hunt by its folder or its ledger.
pub fn ledger_of(path: &Path) -> Result<PathBuf> {
    let ledger = if path.is_file() { path.to_path_buf() } else { path.join(LEDGER) };
    ensure!(ledger.exists(), "there is no hunt in {}: it has no {LEDGER}", path.display());
    Ok(ledger)
}

/// Goes through a hunt's events in order.
pub fn read_log(path: &Path, visit: &mut Visitor) -> Result<Evidence> {
    fold(&Reader::open(&ledger_of(path)?)?.chain()?, visit)
}

/// The key that signs this user's events. It is made on first use.
pub fn runner_key(home: &Path) -> Result<Key> {
    Ok(Key::load_or_create(&home.join("keys").join("runner"))?)
}
