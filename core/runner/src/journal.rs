//! The ledger with its fold. The state changes only by an event that is already stored.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use cairn_hunt::{Blob, Event, State};
use cairn_ledger::{Key, Writer};

use crate::{Watcher, record};

pub struct Journal<'w> {
    writer: Writer,
    state: State,
    watcher: &'w mut dyn Watcher,
    /// Times are counted from here, so that a change of the system's clock moves no budget.
    began: (Instant, Duration),
}

impl<'w> Journal<'w> {
    pub fn create(path: &Path, key: Key, watcher: &'w mut dyn Watcher) -> Result<Journal<'w>> {
        let began = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed()?);
        Ok(Journal { writer: Writer::create(path, key)?, state: State::default(), watcher, began })
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// Since the first event.
    pub fn elapsed(&self) -> Duration {
        self.now().saturating_sub(Duration::from_millis(self.state.first.time_ms))
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<Blob> {
        Ok(self.writer.put(bytes)?.to_string())
    }

    /// Compressing the plugins would take a tenth of a short hunt.
    pub fn put_component(&mut self, bytes: &[u8]) -> Result<Blob> {
        Ok(self.writer.put_uncompressed(bytes)?.to_string())
    }

    pub fn text(&self, blob: &Blob) -> Result<String> {
        Ok(String::from_utf8(self.writer.get(&blob.parse()?)?)?)
    }

    pub fn append(&mut self, event: Event) -> Result<()> {
        let mut json = serde_json::to_value(&event)?;
        let payload = json["payload"].take();
        let kind = json["kind"].as_str().expect("an event has a kind");
        let entry = self.writer.append(self.now().as_millis() as u64, kind, payload)?;
        self.state.apply(record::stamp(&entry), event.clone())?;
        self.watcher.event(&self.state, &event);
        Ok(())
    }

    pub fn tick(&mut self) {
        let elapsed = self.elapsed();
        self.watcher.tick(&self.state, elapsed);
    }

    pub fn close(self, checkpoint: &Path) -> Result<State> {
        self.writer.close(checkpoint)?;
        Ok(self.state)
    }

    fn now(&self) -> Duration {
        self.began.1 + self.began.0.elapsed()
    }
}
