//! Signed, hash-chained events and content-addressed blobs in one SQLite file.
//!
//! This crate knows nothing of hardware, nor what an event means. `ledger-schema/README.md`
//! defines the format.

mod access;
mod atomic;
mod blob;
mod checkpoint;
mod committer;
mod database;
mod entry;
mod error;
mod inbox;
mod key;
mod lock;
mod reader;
mod recovery;
mod request;
mod signature;
mod signers;
mod text;
mod writer;

pub use blob::MAX_BLOB;
pub use cairn_hash::Hash;
pub use checkpoint::Checkpoint;
pub use database::FORMAT;
pub use entry::Entry;
pub use error::Error;
pub use inbox::{Envelope, Inbox, Slot};
pub use key::Key;
pub use lock::Lock;
pub use reader::Reader;
pub use request::{Contents, SignedRequest};
pub use signers::{Role, Signers};
pub use writer::Writer;
