//! The folder beside a ledger in which signed requests wait for the ledger's writer.
//!
//! Sender and writer may be on different hosts. NFS asks the server about a file or folder when it is opened, and may
//! answer from a cache for a minute otherwise, so whatever waits for a change opens what it watches.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_BLOB, SignedRequest, access, atomic, lock};

const WAITING: &str = "letter";
const REFUSED: &str = "refused";

/// A signed request with the blobs that it names.
#[derive(Serialize, Deserialize)]
pub struct Envelope {
    pub letter: SignedRequest,
    pub blobs: Vec<String>,
}

pub struct Inbox {
    folder: PathBuf,
    ledger: PathBuf,
}

/// An envelope's file in the inbox.
#[derive(PartialEq)]
pub struct Slot(PathBuf);

impl Inbox {
    pub fn of(ledger: &Path) -> Inbox {
        Inbox { folder: lock::beside(ledger, "-inbox"), ledger: ledger.into() }
    }

    pub fn post(&self, envelope: &Envelope) -> Result<Slot, Error> {
        // Whoever may write to the hunt's folder may write here, whatever the sender's umask.
        let made = fs::create_dir(&self.folder).and_then(|()| {
            access::share_like(&File::open(&self.folder)?, &atomic::folder(&self.folder).metadata()?)
        });
        made.or_else(|cause| if cause.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(cause) })
            .map_err(Error::io(&self.folder))?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        // Two hosts may have the same time and process number.
        let own = getrandom::u64()
            .map_err(|cause| Error::io(&self.folder)(std::io::Error::other(cause.to_string())))?;
        let path = self.folder.join(format!("{now:020}-{own:016x}.{WAITING}"));
        write_like(&path, &serde_json::to_vec(envelope).expect("an envelope is plain data"), &self.ledger)?;
        Ok(Slot(path))
    }

    /// The envelopes that wait for an answer, the oldest first.
    pub fn waiting(&self) -> Vec<Slot> {
        // Another host may have made the inbox just now.
        File::open(atomic::folder(&self.folder)).ok();
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|file| file.path());
        let mut paths: Vec<_> =
            files.filter(|path| path.extension().is_some_and(|it| it == WAITING)).collect();
        paths.sort();
        paths.into_iter().map(Slot).collect()
    }
}

impl Slot {
    pub fn read(&self) -> Result<Envelope, String> {
        if !self.0.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BLOB as u64) {
            return Err("it is no file, or too large".into());
        }
        let bytes = fs::read(&self.0).map_err(|cause| cause.to_string())?;
        serde_json::from_slice(&bytes).map_err(|cause| format!("it is no letter: {cause}"))
    }

    /// Records the writer's answer: the request was appended, or the reason why it was not.
    pub fn answer(&self, answer: Result<(), String>) -> Result<(), Error> {
        if let Err(reason) = answer {
            let original = if self.0.is_file() { &self.0 } else { atomic::folder(&self.0) };
            write_like(&self.0.with_extension(REFUSED), reason.as_bytes(), original)?;
        }
        fs::remove_file(&self.0).map_err(Error::io(&self.0))
    }

    /// The writer's answer, or `None` while the request waits. The sender can read it only once.
    pub fn outcome(&self) -> Option<Result<(), String>> {
        let refusal = self.0.with_extension(REFUSED);
        File::open(&self.0).err().filter(lock::is_gone)?;
        let outcome = match fs::read_to_string(&refusal) {
            Ok(reason) => Err(reason),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            Err(cause) => Err(format!("its reason cannot be read from {}: {cause}", refusal.display())),
        };
        fs::remove_file(&refusal).ok();
        Some(outcome)
    }
}

/// Writes a file that exactly the readers of `original` can read. An envelope may hold a model of the design, and its
/// sender and the ledger's writer may be different users.
fn write_like(path: &Path, bytes: &[u8], original: &Path) -> Result<(), Error> {
    let draft = atomic::draft(path, bytes, atomic::OWNER_ONLY)?;
    let metadata = original.metadata().map_err(Error::io(original))?;
    access::share_like(draft.as_file(), &metadata).map_err(Error::io(original))?;
    draft.persist(path).map(drop).map_err(|failure| Error::io(path)(failure.error))
}
