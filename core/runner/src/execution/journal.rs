//! The ledger with its evidence. An event is stored only if it is allowed, and reported only once it is stored.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use cairn_hunt::{Blob, Elaboration, Event, Evidence};
use cairn_ledger::{Entry, Envelope, Error, Hash, Inbox, Slot, Writer};
use cairn_model::Design;
use cairn_scheduler::Scheduler;

use super::clock::Timer;
use crate::checking::{KernelResults, LoadedRevision, Record};
use crate::storage::{self, CHECKPOINT, PendingEvent, Store, split};

/// How often the inbox is looked at.
const POST: Duration = Duration::from_millis(50);
/// How long the last events may take to be stored before the user hears why the hunt does not end.
const QUIET_WAIT: Duration = Duration::from_secs(3);

/// Follows a hunt as it runs.
pub trait Watcher {
    /// Hears of the design before the hunt's first event.
    fn opening(&mut self, _design: &Design, _stated: &Elaboration) {}
    /// Hears of an event, which `hunt` has folded in. Gives the lines to pass to `news` once the event is stored.
    fn event(&mut self, hunt: &Evidence, event: &Event) -> Vec<String>;
    /// Called at least every tenth of a second while the hunt waits for its tasks.
    fn tick(&mut self, _hunt: &Evidence, _elapsed: Duration) {}
    /// Tells the user something.
    fn news(&mut self, _line: &str) {}
    /// Removes any report beside a ledger, since the next event would make it false.
    fn withdraw_report(&mut self, _ledger: &Path) -> Result<()> {
        Ok(())
    }
}

pub struct Journal<'w> {
    ledger: PathBuf,
    writer: Writer,
    hunt: Evidence,
    watcher: &'w mut dyn Watcher,
    /// The scheduler of a run, which hears of every event.
    pub scheduler: Option<Box<dyn Scheduler>>,
    pub timer: Timer,
    collected: Option<Instant>,
    /// Signed requests that are dealt with, and cannot be removed from the inbox.
    stuck: Vec<Slot>,
    /// Lines for the user and signed requests to clear, each with how many events must be stored first.
    untold: VecDeque<(u64, String)>,
    unanswered: VecDeque<(u64, Slot)>,
}

impl<'w> Journal<'w> {
    /// Opens a journal on `writer`. `hunt` is the fold of all the events that `writer` has.
    pub fn new(
        ledger: &Path,
        writer: Writer,
        hunt: Evidence,
        watcher: &'w mut dyn Watcher,
    ) -> Result<Journal<'w>> {
        Ok(Journal {
            ledger: ledger.into(),
            writer,
            hunt,
            watcher,
            scheduler: None,
            timer: Timer::start()?,
            collected: None,
            stuck: Vec::new(),
            untold: VecDeque::new(),
            unanswered: VecDeque::new(),
        })
    }

    pub fn publish(&mut self) -> Result<()> {
        self.writer.publish()?;
        self.tell();
        Ok(())
    }

    pub fn withdraw_report(&mut self) -> Result<()> {
        self.watcher.withdraw_report(&self.ledger)
    }

    pub fn hunt(&self) -> &Evidence {
        &self.hunt
    }

    pub fn elapsed_ms(&self) -> u64 {
        self.hunt.elapsed_ms_at(self.timer.now_ms())
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<Blob> {
        self.writer.put(bytes).map_err(|cause| self.failure(cause))
    }

    /// Stores a plugin uncompressed, since compressing the plugins would take a tenth of a short hunt.
    pub fn put_component(&mut self, bytes: &[u8]) -> Result<Blob> {
        self.writer.put_uncompressed(bytes).map_err(|cause| self.failure(cause))
    }

    pub fn append(&mut self, pending: impl Into<PendingEvent>) -> Result<()> {
        let PendingEvent { event, blobs, .. } = pending.into();
        let (kind, payload) = split(&event);
        let entry = self.writer.compose(self.timer.now_ms(), &kind, payload, None)?;
        self.commit(&entry, event, &blobs.0)
    }

    /// Appends each signed request that is allowed, and tells the senders of the others why not.
    pub fn take_requests(&mut self) -> Result<()> {
        if self.collected.is_some_and(|time| time.elapsed() < POST) {
            return Ok(());
        }
        self.collected = Some(Instant::now());
        for slot in Inbox::of(&self.ledger).waiting() {
            if self.stuck.contains(&slot) || self.unanswered.iter().any(|(_, known)| *known == slot) {
                continue;
            }
            let envelope = slot.read();
            // The run that appended the request may have been killed before it could answer.
            if !envelope.as_ref().is_ok_and(|it| self.hunt.signed_requests.contains(&it.letter.hash())) {
                match envelope.and_then(|it| self.vet(it).map_err(|cause| format!("{cause:#}"))) {
                    Ok((entry, event, blobs)) => {
                        self.withdraw_report()?;
                        self.commit(&entry, event, &blobs)?;
                    }
                    Err(reason) => {
                        self.news(&format!("warning: a letter is refused: {reason}"));
                        self.answer(slot, Err(reason));
                        continue;
                    }
                }
            }
            self.unanswered.push_back((self.hunt.events.into(), slot));
        }
        Ok(())
    }

    fn answer(&mut self, slot: Slot, answer: Result<(), String>) {
        if let Err(cause) = slot.answer(answer) {
            self.watcher.news(&format!("warning: cannot clear the inbox: {cause}"));
            self.stuck.push(slot);
        }
    }

    /// Passes on the lines and answers whose events are stored by now.
    fn tell(&mut self) {
        let stored = self.writer.stored();
        while let Some((_, line)) = self.untold.pop_front_if(|(due, _)| *due <= stored) {
            self.watcher.news(&line);
        }
        while let Some((_, slot)) = self.unanswered.pop_front_if(|(due, _)| *due <= stored) {
            self.answer(slot, Ok(()));
        }
    }

    fn vet(&self, Envelope { letter, mut blobs }: Envelope) -> Result<(Entry, Event, Vec<String>)> {
        let signed = letter.open(self.hunt.first.hash).map_err(|reason| anyhow!(reason))?;
        let entry = self.writer.compose(self.timer.now_ms(), &signed.kind, signed.payload, Some(letter))?;
        let event = storage::event(&entry)?;
        let stamp = storage::stamp(&entry, &self.hunt)?;
        self.hunt.clone().apply(stamp, event.clone()).map_err(|it| anyhow!(it.reason))?;
        let (named, name) = (event.blobs(), |blob: &String| Hash::of(blob.as_bytes()));
        blobs.retain(|blob| named.contains(&&name(blob)));
        let is_there =
            |blob: &&Blob| blobs.iter().any(|sent| name(sent) == **blob) || self.bytes(blob).is_ok();
        ensure!(named.iter().all(is_there), "it names a blob that it does not bring");
        Ok((entry, event, blobs))
    }

    fn commit(&mut self, entry: &Entry, event: Event, blobs: &[String]) -> Result<()> {
        self.hunt.apply(storage::stamp(entry, &self.hunt)?, event.clone())?;
        let stored = blobs.iter().try_for_each(|blob| self.writer.put(blob.as_bytes()).map(drop));
        stored.and_then(|()| self.writer.commit(entry)).map_err(|cause| self.failure(cause))?;
        self.scheduler.iter_mut().for_each(|scheduler| scheduler.watch(&self.hunt, &event));
        let due = self.hunt.events.into();
        self.untold.extend(self.watcher.event(&self.hunt, &event).into_iter().map(|line| (due, line)));
        self.tell();
        Ok(())
    }

    /// What the user is told of an error of the writer. Commits run behind, so one that has failed may first show in
    /// any later call, a read included.
    fn failure(&self, cause: Error) -> anyhow::Error {
        match self.writer.flush(QUIET_WAIT) {
            Err(unstored) if self.ledger.exists() => anyhow!(unstored).context(format!(
                "cannot append to {}, which keeps its events so far for `cairn resume`",
                self.ledger.display()
            )),
            _ => cause.into(),
        }
    }

    /// Tells the user something, after the news of the events so far.
    pub fn news(&mut self, line: &str) {
        self.untold.push_back((0, line.into()));
        self.tell();
    }

    pub fn tick(&mut self) {
        self.tell();
        let elapsed = Duration::from_millis(self.elapsed_ms());
        self.watcher.tick(&self.hunt, elapsed);
    }

    pub fn close(mut self, loaded: Arc<LoadedRevision>, results: KernelResults) -> Result<Record> {
        if !self.writer.flush(QUIET_WAIT).map_err(|cause| self.failure(cause))? {
            let ledger = self.ledger.display();
            self.watcher.news(&format!(
                "waiting to store the last events: another program is reading {ledger}, or its disk is slow"
            ));
            self.writer.flush(Duration::MAX).map_err(|cause| self.failure(cause))?;
        }
        self.tell();
        let hunt = std::mem::take(&mut self.hunt);
        let record = Record::new(&self.ledger, &self, hunt, loaded, results);
        let lock = self.writer.close(&self.ledger.with_file_name(CHECKPOINT))?;
        Ok(Record { _lock: lock, ..record? })
    }
}

impl Store for Journal<'_> {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>> {
        self.writer.get(blob).map_err(|cause| self.failure(cause))
    }
}
