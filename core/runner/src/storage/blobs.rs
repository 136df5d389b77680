//! Blobs in a ledger, and those on their way to one.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use cairn_hunt::{Blob, Event};
use cairn_kernel::ValidatedTrace;
use cairn_ledger::Reader;

/// A source of a ledger's blobs.
pub trait Store {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>>;

    fn text(&self, blob: &Blob) -> Result<String> {
        Ok(String::from_utf8(self.bytes(blob)?)?)
    }
}

impl Store for Reader {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>> {
        Ok(self.get(blob)?)
    }
}

/// Blobs that are not in a ledger yet.
pub type UnstoredBlobs = BTreeMap<Blob, Vec<u8>>;

impl Store for UnstoredBlobs {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>> {
        self.get(blob).cloned().context("there is no such blob")
    }
}

/// An event that is ready to append.
pub struct PendingEvent {
    pub event: Event,
    pub blobs: Blobs,
    /// The validated traces that the event lists.
    pub traces: Vec<Arc<ValidatedTrace>>,
}

impl From<Event> for PendingEvent {
    fn from(event: Event) -> PendingEvent {
        PendingEvent { event, blobs: Blobs::default(), traces: Vec::new() }
    }
}

/// Bytes to store before the event that names them.
#[derive(Default)]
pub struct Blobs(pub Vec<String>);

impl Blobs {
    pub fn add(&mut self, text: String) -> Blob {
        let name = Blob::of(text.as_bytes());
        self.0.push(text);
        name
    }
}
