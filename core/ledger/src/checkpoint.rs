//! The signed statement of where a ledger ends. A chain alone cannot show that its tail was cut.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::signature::{self, Namespace};
use crate::{Entry, Error, Hash, Key, atomic, text};

/// The limit on a checkpoint's file, which is several times the size of any real one.
const MAX_BYTES: u64 = 4096;

/// A statement of where a ledger ends. Its file has one line of canonical JSON, then the signature of that line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// The hash of event 0.
    pub hunt: Hash,
    /// How many events there are.
    pub events: u64,
    /// The hash of the last event.
    pub head: Hash,
    /// The signer's public key.
    pub actor: String,
}

impl Checkpoint {
    /// Checks that the file is signed by its actor. Whether to trust that key is for the caller.
    pub fn read(path: &Path) -> Result<Checkpoint, Error> {
        let bad = |reason| Error::BadCheckpoint { path: path.to_path_buf(), reason };
        let bytes = format!("{}\n", text::read(path, MAX_BYTES)?.trim()).into_bytes();
        let (line, armoured) =
            bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let checkpoint: Checkpoint = serde_json::from_slice(line).map_err(|cause| bad(cause.to_string()))?;
        signature::verify(&checkpoint.actor, Namespace::Checkpoint, line, armoured).map_err(bad)?;
        Ok(checkpoint)
    }

    /// Checks that a ledger has the events that this checkpoint vouches for. The ledger may have more.
    pub fn check(&self, entries: &[Entry]) -> Result<(), Error> {
        let (events, found) = (self.events, entries.len());
        Err(Error::Uncovered(match entries.get(events.wrapping_sub(1) as usize) {
            _ if entries.first().is_none_or(|first| first.hash != self.hunt) => {
                "the checkpoint is of another hunt".into()
            }
            None => format!("its tail is cut: the checkpoint has {events} events, and the ledger {found}"),
            Some(last) if last.hash != self.head => {
                format!("event {} is not the head that the checkpoint has", last.number)
            }
            Some(_) => return Ok(()),
        }))
    }

    pub(crate) fn write(&self, path: &Path, key: &Key) -> Result<(), Error> {
        let line = serde_json_canonicalizer::to_string(self).expect("strings and a count are JSON") + "\n";
        let armoured = signature::sign(key, Namespace::Checkpoint, line.as_bytes())?;
        atomic::replace(path, (line + &armoured).as_bytes())
    }
}
