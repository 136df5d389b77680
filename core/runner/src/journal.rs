//! The ledger with its fold. An event is stored only if it is allowed, and reported only once it is stored.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use cairn_hunt::{Blob, Event, State};
use cairn_ledger::{Entry, Hash, Inbox, Key, Parcel, Slot, Writer};
use cairn_report::progress;
use serde_json::Value;

use crate::record::{self, Store};
use crate::stage::{Findings, Stage};
use crate::task::turns::Report;
use crate::{CHECKPOINT, Record, Watcher};

/// How often the inbox is looked at.
const POST: Duration = Duration::from_millis(50);
/// How long the last events may take to be stored before the user hears why the hunt does not end.
const QUIET_WAIT: Duration = Duration::from_secs(3);

pub struct Journal<'w> {
    ledger: PathBuf,
    writer: Writer,
    state: State,
    watcher: &'w mut dyn Watcher,
    /// Times are counted from here, so that a change of the system's clock moves no budget.
    began: (Instant, Duration),
    collected: Option<Instant>,
    /// Letters that are dealt with, and cannot be removed.
    stuck: Vec<Slot>,
    /// Lines for the user and letters to clear, each with how many events must be stored first.
    untold: VecDeque<(u64, String)>,
    unanswered: VecDeque<(u64, Slot)>,
}

impl<'w> Journal<'w> {
    /// Nobody sees the ledger before [`Journal::publish`], and then only those who can read all of `sources`.
    pub fn draft(
        ledger: &Path,
        key: Key,
        sources: &[PathBuf],
        watcher: &'w mut dyn Watcher,
    ) -> Result<Journal<'w>> {
        Journal::new(ledger, Writer::draft_for(ledger, key, sources)?, State::default(), watcher)
    }

    /// `state` is the fold of all that `writer` has.
    pub fn new(
        ledger: &Path,
        writer: Writer,
        state: State,
        watcher: &'w mut dyn Watcher,
    ) -> Result<Journal<'w>> {
        let began = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed()?);
        Ok(Journal {
            ledger: ledger.into(),
            writer,
            state,
            watcher,
            began,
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

    /// Removes the report, which the next event would make false.
    pub fn withdraw_report(&self) -> Result<()> {
        for path in record::report_files(&self.ledger).iter().map(|name| self.ledger.with_file_name(name)) {
            std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn elapsed_ms(&self) -> u64 {
        self.state.elapsed_ms_at(self.now_ms())
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<Blob> {
        Ok(self.writer.put(bytes)?.to_string())
    }

    /// Compressing the plugins would take a tenth of a short hunt.
    pub fn put_component(&mut self, bytes: &[u8]) -> Result<Blob> {
        Ok(self.writer.put_uncompressed(bytes)?.to_string())
    }

    pub fn append(&mut self, report: impl Into<Report>) -> Result<()> {
        let Report { event, blobs, .. } = report.into();
        let (kind, payload) = split(&event);
        let entry = self.writer.compose(self.now_ms(), &kind, payload, None)?;
        self.commit(&entry, event, &blobs.0)
    }

    /// Appends each letter that is allowed, and tells the senders of the others why not.
    pub fn take_letters(&mut self) -> Result<()> {
        if self.collected.is_some_and(|time| time.elapsed() < POST) {
            return Ok(());
        }
        self.collected = Some(Instant::now());
        for slot in Inbox::of(&self.ledger).waiting() {
            if self.stuck.contains(&slot) || self.unanswered.iter().any(|(_, known)| *known == slot) {
                continue;
            }
            let answer = match slot.read() {
                // Its run was killed before it could answer.
                Ok(parcel) if self.state.letters.contains(&parcel.letter.hash().to_string()) => Ok(()),
                parcel => {
                    match parcel.and_then(|parcel| self.vet(parcel).map_err(|cause| format!("{cause:#}"))) {
                        Ok((entry, event, blobs)) => {
                            self.withdraw_report()?;
                            self.commit(&entry, event, &blobs)?;
                            Ok(())
                        }
                        Err(reason) => {
                            self.news(&format!("warning: a letter is refused: {reason}"));
                            Err(reason)
                        }
                    }
                }
            };
            match answer {
                Ok(()) => self.unanswered.push_back((self.state.events.into(), slot)),
                refusal => self.answer(slot, refusal),
            }
        }
        Ok(())
    }

    fn answer(&mut self, slot: Slot, answer: Result<(), String>) {
        if let Err(cause) = slot.answer(answer) {
            self.watcher.news(&format!("warning: cannot clear the inbox: {cause}"));
            self.stuck.push(slot);
        }
    }

    /// Passes on all that waited for events which are stored by now.
    fn tell(&mut self) {
        let stored = self.writer.stored();
        while let Some((_, line)) = self.untold.pop_front_if(|(due, _)| *due <= stored) {
            self.watcher.news(&line);
        }
        while let Some((_, slot)) = self.unanswered.pop_front_if(|(due, _)| *due <= stored) {
            self.answer(slot, Ok(()));
        }
    }

    fn vet(&self, Parcel { letter, mut blobs }: Parcel) -> Result<(Entry, Event, Vec<String>)> {
        let signed = letter.open(self.state.first.hash.parse()?).map_err(|reason| anyhow!(reason))?;
        let entry = self.writer.compose(self.now_ms(), &signed.kind, signed.payload, Some(letter))?;
        let event = record::event(&entry)?;
        self.state
            .clone()
            .apply(record::stamp(&entry, &self.state)?, event.clone())
            .map_err(|it| anyhow!(it.reason))?;
        let (named, name) = (event.blobs(), |blob: &String| Hash::of(blob.as_bytes()).to_string());
        blobs.retain(|blob| named.contains(&&name(blob)));
        let is_there =
            |blob: &&Blob| blobs.iter().any(|sent| name(sent) == **blob) || self.bytes(blob).is_ok();
        ensure!(named.iter().all(is_there), "it names a blob that it does not bring");
        Ok((entry, event, blobs))
    }

    fn commit(&mut self, entry: &Entry, event: Event, blobs: &[String]) -> Result<()> {
        self.state.apply(record::stamp(entry, &self.state)?, event.clone())?;
        let stored = blobs.iter().try_for_each(|blob| self.writer.put(blob.as_bytes()).map(drop));
        stored.and_then(|()| self.writer.commit(entry)).with_context(|| self.cannot_append())?;
        self.watcher.event(&self.state, &event);
        let due = self.state.events.into();
        self.untold.extend(progress::news(&self.state, &event).into_iter().map(|line| (due, line)));
        self.tell();
        Ok(())
    }

    fn cannot_append(&self) -> String {
        format!(
            "cannot append to {}, which keeps its events so far for `cairn resume`",
            self.ledger.display()
        )
    }

    /// It comes after the news of the events so far.
    pub fn news(&mut self, line: &str) {
        self.untold.push_back((0, line.into()));
        self.tell();
    }

    pub fn tick(&mut self) {
        self.tell();
        let elapsed = Duration::from_millis(self.elapsed_ms());
        self.watcher.tick(&self.state, elapsed);
    }

    pub fn close(mut self, stage: Arc<Stage>, findings: Findings) -> Result<Record> {
        if !self.writer.flush(QUIET_WAIT).with_context(|| self.cannot_append())? {
            let ledger = self.ledger.display();
            self.watcher.news(&format!(
                "waiting to store the last events: another program is reading {ledger}, or its disk is slow"
            ));
            self.writer.flush(Duration::MAX).with_context(|| self.cannot_append())?;
        }
        self.tell();
        let state = std::mem::take(&mut self.state);
        let record = Record::new(&self.ledger, &self, state, stage, findings);
        let lock = self.writer.close(&self.ledger.with_file_name(CHECKPOINT))?;
        Ok(Record { _lock: lock, ..record? })
    }

    fn now_ms(&self) -> u64 {
        (self.began.1 + self.began.0.elapsed()).as_millis() as u64
    }
}

impl Store for Journal<'_> {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>> {
        Ok(self.writer.get(&blob.parse()?)?)
    }
}

/// Its kind and payload.
pub fn split(event: &Event) -> (String, Value) {
    let mut json = serde_json::to_value(event).expect("an event is plain data");
    (json["kind"].as_str().expect("an event has a kind").into(), json["payload"].take())
}
