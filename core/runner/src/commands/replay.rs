//! `cairn replay`: runs every deterministic step of a hunt again, and compares the bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cairn_host::Plugin;
use cairn_hunt::words::plain;
use cairn_hunt::{Event, Evidence, Proposal, TaskId};
use cairn_ledger::{Entry, Reader};
use cairn_scheduler::Scheduler;
use serde::Serialize;
use serde_json::Value;

use super::verify::fault;
use crate::checking::{KernelResults, LoadedRevision};
use crate::design::revision::{self, FrontEnd};
use crate::execution::executor::{Executor, Stepped};
use crate::plugins::choice;
use crate::storage::{self, Store, other_build, split};
use crate::tasks::turns::{Grant, Recorded};

/// A turn may take so many times as long as it did, and this much more.
const SLOWER: u32 = 10;
const PATIENCE: Duration = Duration::from_secs(120);
/// The recorded length of a turn is not believed beyond this.
const LONGEST_TURN: Duration = Duration::from_secs(3600);
/// How much of a value a difference shows.
const SHOWN: usize = 200;

#[derive(Default)]
pub struct Replay {
    /// Why the evidence does not hold.
    pub fault: Option<String>,
    pub difference: Option<Difference>,
    /// The ledger stops in mid-hunt.
    pub is_unfinished: bool,
    pub events: usize,
    /// How many events were made again, with the same bytes.
    pub recomputed: usize,
    /// What no program can make again, and how often each was taken from the record.
    pub taken: BTreeMap<&'static str, usize>,
}

/// The first event that the replay made differently.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("event {event} ({kind}{}) differs in {field}: the ledger has {recorded}, and the replay gives {replayed}", plugin.as_ref().map(|name| format!(", by {name}")).unwrap_or_default())]
pub struct Difference {
    pub event: u64,
    pub kind: String,
    pub plugin: Option<String>,
    pub field: String,
    pub recorded: String,
    pub replayed: String,
}

#[derive(Debug, thiserror::Error)]
#[error("the turn that ends in event {0} takes far longer than it did")]
struct Stalled(u64);

/// Replays a hunt. An error means that it could not run. `progress` hears how many events are done, and of how many.
pub fn replay(
    ledger: &Path,
    home: &Path,
    tool: &FrontEnd,
    scheduler: &mut dyn Scheduler,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Replay> {
    let (mut replay, mut hunt) = (Replay::default(), Evidence::default());
    let mut run = || {
        let reader = Reader::open(ledger)?;
        let entries = reader.entries()?;
        reader.blobs()?;
        let mut events = Vec::new();
        let last = storage::fold(&entries, &mut |_, event, _| {
            events.push(event.clone());
            Ok(())
        })?;
        (replay.events, replay.is_unfinished) = (events.len(), last.ended.is_none());
        let (reader, entries, events) = (&reader, &entries, &events);
        let (replay, hunt) = (&mut replay, &mut hunt);
        Player { reader, entries, events, hunt, scheduler, replay, tool, progress }.play(home)
    };
    let Err(error) = run() else { return Ok(replay) };
    replay.difference = error.downcast_ref().cloned();
    ensure!(!error.is::<Stalled>(), error);
    let fault = fault(error)?;
    if let Some(advice) = other_build(hunt.run()).filter(|_| hunt.events > 0) {
        bail!("{fault}. That is no evidence of tampering: {advice}");
    }
    Ok(Replay { fault: Some(fault), ..replay })
}

struct Player<'p> {
    reader: &'p Reader,
    entries: &'p [Entry],
    events: &'p [Event],
    /// The evidence of the events that are done.
    hunt: &'p mut Evidence,
    scheduler: &'p mut dyn Scheduler,
    replay: &'p mut Replay,
    tool: &'p FrontEnd<'p>,
    progress: &'p mut dyn FnMut(usize, usize),
}

impl Player<'_> {
    fn play(mut self, home: &Path) -> Result<()> {
        self.take("settings of a run")?;
        let added = self
            .events
            .iter()
            .flat_map(|it| if let Event::HuntResumed(run) = it { &run.added_plugins[..] } else { &[] });
        let records = Vec::from_iter(self.hunt.settings.plugins.iter().chain(added).cloned());
        let plugins = choice::restore(self.reader, &records, home, None)?;
        let Event::DesignElaborated(stated) = &self.events[1] else {
            unreachable!("the fold has checked that")
        };
        let (design, mut loaded) =
            revision::rebuild(self.reader, stated, self.tool).context("the sources do not elaborate")?;
        self.compare(&Event::DesignElaborated(design))?;
        let mut results = KernelResults::default();
        while self.place() < self.events.len() {
            let revision = self.hunt.earlier.len();
            self.stretch(&loaded, &plugins, &mut results)?;
            if self.hunt.earlier.len() > revision {
                (loaded, results) =
                    (LoadedRevision::load(self.reader, &self.hunt.design)?, KernelResults::default());
            }
        }
        Ok(())
    }

    /// Replays up to the end of a run or of a revision, which no task outlives.
    fn stretch(
        &mut self,
        loaded: &Arc<LoadedRevision>,
        plugins: &[Arc<Plugin>],
        results: &mut KernelResults,
    ) -> Result<()> {
        let (mut executor, mut early) = (Executor::new(loaded, plugins, results, self.hunt), BTreeMap::new());
        let (events, mut granted, mut checking) = (self.events, BTreeSet::new(), None);
        while let Some(event) = events.get(self.place()) {
            match event {
                Event::HuntResumed(_) => return self.take("settings of a run"),
                Event::StopRequested { .. } => self.take("stop")?,
                Event::WorkerJoined { .. } | Event::WorkerLost { .. } => {
                    self.take("coming or going of a worker")?
                }
                Event::Proposed(Proposal { turn: None, llm_reply: Some(_), .. }) => {
                    self.take("agent's candidates")?
                }
                Event::Proposed(Proposal { turn: None, .. }) => self.take("person's hints")?,
                Event::ChangeDecided(_) => self.take("decision")?,
                _ if event.is_of_patches() => self.take("event of a search for patches")?,
                // Anybody can send a change request, and only an approver vouches for it.
                Event::ChangeRequested(_) if !self.is_approved(self.hunt.requests().count() + 1) => {
                    self.take("request that was not approved")?;
                }
                Event::ChangeRequested(asked) => {
                    let parent = &self.hunt.design;
                    let changes = &asked.design.changes[parent.changes.len()..];
                    let (made, _) =
                        revision::request(self.reader, parent, changes, &asked.reason, self.tool)?;
                    self.note("changes that an approved request asks for");
                    self.compare(&Event::ChangeRequested(made))?;
                }
                _ if let Some(turn) = event.turn() => {
                    let was_granted = granted.remove(&turn.task);
                    ensure!(was_granted, self.difference("kind", &split(event).0, "no turn to end"));
                    let patience = PATIENCE + Duration::from_millis(turn.millis).min(LONGEST_TURN) * SLOWER;
                    while !early.contains_key(&turn.task) {
                        let event = executor.receive(patience)?.ok_or(Stalled(self.place() as u64))?.event;
                        early.insert(event.task().expect("it ends a turn"), event);
                    }
                    self.note("length and order of a turn");
                    if turn.calls.is_some() {
                        self.note("results of a turn's calls to tools and servers");
                    }
                    self.compare(&early.remove(&turn.task).expect("it has come"))?;
                }
                Event::CheckAbandoned {} => {
                    checking = None;
                    self.take("check that the hunt had no more time for")?
                }
                _ => {
                    let stepped = match checking.take_if(|_| event.ends_check()) {
                        Some(check) => Stepped::Check(check),
                        None => executor.step(self.scheduler.next(self.hunt), self.hunt, self.reader)?,
                    };
                    self.compare(&match stepped {
                        Stepped::Event(pending) => pending.event,
                        Stepped::Check(check) if matches!(event, Event::CheckStarted {}) => {
                            checking = Some(check);
                            Event::CheckStarted {}
                        }
                        Stepped::Check(check) => {
                            let checked = executor.spawn(check, false)?.end(Duration::MAX)?;
                            executor.accept(checked.expect("it is waited for")).event
                        }
                        Stepped::Wait => {
                            bail!(self.difference(
                                "kind",
                                &split(event).0,
                                "nothing, since the hunt would wait"
                            ))
                        }
                    })?;
                    match *event {
                        Event::RevisionAdopted { .. } => return Ok(()),
                        Event::TurnGranted { task, .. } if let Some(turn) = self.turn_of(task)? => {
                            granted.insert(task);
                            executor.grant(task, turn);
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    fn place(&self) -> usize {
        self.hunt.events as usize
    }

    fn is_approved(&self, request: usize) -> bool {
        self.events
            .iter()
            .any(|event| matches!(event, Event::ChangeDecided(it) if it.approved && it.request == request))
    }

    /// How the turn that a task has just been granted ended, unless its run was killed first.
    fn turn_of(&self, task: TaskId) -> Result<Option<Grant>> {
        let mut run =
            self.events[self.place()..].iter().take_while(|it| !matches!(it, Event::HuntResumed(_)));
        let end = run.find(|event| event.task() == Some(task));
        let calls = end.and_then(Event::turn).and_then(|turn| turn.calls.as_ref());
        let calls = calls.map(|blob| self.reader.text(blob)).transpose()?.unwrap_or_default();
        Ok(end.and_then(Recorded::of).map(|turn| Grant::Again(turn, calls)))
    }

    fn note(&mut self, what: &'static str) {
        *self.replay.taken.entry(what).or_default() += 1;
    }

    fn take(&mut self, what: &'static str) -> Result<()> {
        self.note(what);
        self.advance()
    }

    fn compare(&mut self, made: &Event) -> Result<()> {
        let (entry, (kind, payload)) = (&self.entries[self.place()], split(made));
        if kind != entry.kind {
            bail!(self.difference("kind", &entry.kind, &kind));
        } else if !entry.has_bytes_of(&kind, payload.clone()) {
            let recorded = entry.payload();
            let (field, recorded, replayed) = first_difference("payload".into(), &recorded, &payload);
            bail!(self.difference(&field, &recorded.to_string(), &replayed.to_string()));
        }
        self.replay.recomputed += 1;
        self.advance()
    }

    fn advance(&mut self) -> Result<()> {
        let (entry, event) = (&self.entries[self.place()], &self.events[self.place()]);
        self.note("time of an event");
        self.hunt.apply(storage::stamp(entry, self.hunt)?, event.clone())?;
        self.scheduler.watch(self.hunt, event);
        (self.progress)(self.hunt.events as usize, self.events.len());
        Ok(())
    }

    fn difference(&self, field: &str, recorded: &str, replayed: &str) -> Difference {
        let (entry, event) = (&self.entries[self.place()], &self.events[self.place()]);
        let plugin = event.turn().map(|turn| plain(&self.hunt.plugin_of(&self.hunt[turn.task]).name));
        let [field, recorded, replayed] =
            [field, recorded, replayed].map(|text| format!("{:.SHOWN$}", plain(text)));
        Difference { event: entry.number, kind: entry.kind.clone(), plugin, field, recorded, replayed }
    }
}

/// The innermost place at which two values first differ, and what each has there.
fn first_difference<'v>(path: String, a: &'v Value, b: &'v Value) -> (String, &'v Value, &'v Value) {
    let inner = match (a, b) {
        (Value::Object(ours), Value::Object(theirs)) => {
            let key = ours.keys().chain(theirs.keys()).find(|key| a[key] != b[key]);
            key.map(|key| (format!("{path}.{key}"), &a[key], &b[key]))
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            let at = (0..ours.len().max(theirs.len())).find(|&at| a[at] != b[at]);
            at.map(|at| (format!("{path}[{at}]"), &a[at], &b[at]))
        }
        _ => None,
    };
    inner.map_or((path, a, b), |(path, a, b)| first_difference(path, a, b))
}
