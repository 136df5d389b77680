//! Keeps as many workers in the queue as the hunt has use for, and turns their coming and going into events.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cairn_host::{Plugin, UserSettings};
use cairn_hunt::{Event, PluginRecord, WorkerId};
use serde::Deserialize;

use super::link::Link;
use super::process::{Process, Shipment};
use crate::storage::Store;

/// A launcher that fails so many times in a row within this time is taken to be wrong, and no hunt starts.
const TRIAL: (usize, Duration) = (3, Duration::from_secs(2));
/// After a worker is lost, none is launched for a time that doubles between these limits.
const PAUSE: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(30));
/// The loss of a worker that has served for this long starts the pauses afresh.
const STEADY: Duration = Duration::from_secs(10);

/// The table `[launcher]` of the user's settings.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// A program and its arguments, which `cairn worker` is added to. With none, jobs run on the hunt's machine.
    #[serde(default)]
    pub command: Vec<String>,
    /// The path of cairn on the workers, if it differs from that on this machine.
    pub program: Option<PathBuf>,
    pub jobs: Option<NonZeroU16>,
}

impl Launch {
    /// The launcher to use, if any. A command from the command line takes the place of the one in the settings.
    pub fn choose(home: &Path, given: Option<Vec<String>>) -> Result<Option<Launch>> {
        let set: Launch = UserSettings::read(home)?.table("launcher")?.unwrap_or_default();
        let command = given.unwrap_or(set.command);
        Ok((!command.is_empty()).then_some(Launch { command, ..set }))
    }

    /// The launcher's program name. The ledger is told no more, since the arguments may be private.
    pub(crate) fn name(&self) -> String {
        Path::new(&self.command[0]).file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// The workers of one run. Dropping the launcher cancels them all, and waits for them.
pub struct Launcher {
    launch: Launch,
    shipment: Arc<Shipment>,
    /// Each worker's process, with the time when the hunt learnt that it was up.
    workers: BTreeMap<WorkerId, (Process, Option<Instant>)>,
    launched: usize,
    leaving: Vec<JoinHandle<()>>,
    pause: Duration,
    next_launch: Instant,
}

impl Launcher {
    /// Launches the first worker, and waits a moment to see that the command works.
    pub(crate) fn open<'p>(
        launch: &Launch,
        plugins: impl Iterator<Item = (PluginRecord, &'p Plugin)>,
        store: &dyn Store,
    ) -> Result<Launcher> {
        let mut shipment = Shipment::default();
        for (place, (record, plugin)) in plugins.enumerate().filter(|(_, (it, _))| it.kind.is_backend()) {
            shipment.components.insert(record.component, store.bytes(&record.component)?);
            shipment.with_tools.extend(plugin.has_tools().then_some(record.component));
            shipment.plugins.insert(place, record);
        }
        let program = launch.program.clone().map_or_else(std::env::current_exe, Ok)?;
        let mut this = Launcher {
            launch: Launch { program: Some(program), ..launch.clone() },
            shipment: Arc::new(shipment),
            workers: BTreeMap::new(),
            launched: 0,
            leaving: Vec::new(),
            pause: PAUSE.0,
            next_launch: Instant::now(),
        };
        let (began, mut newest) = (Instant::now(), this.launch()?);
        while began.elapsed() < TRIAL.1 {
            let (process, _) = this.workers.get_mut(&newest).expect("it is launched");
            match process.loss() {
                _ if process.arrival().is_some() => break,
                Some(cause) if this.launched == TRIAL.0 => {
                    bail!("{} starts no worker: {cause}", launch.name())
                }
                Some(_) => newest = this.launch()?,
                None => thread::sleep(Duration::from_millis(5)),
            }
        }
        Ok(this)
    }

    /// The next event about a worker. A lost worker's jobs learn of the loss here, and so report after that event.
    pub fn poll(&mut self, wanted: usize) -> Option<Event> {
        for (&worker, (process, joined)) in &mut self.workers {
            if let Some((host, queued)) = process.arrival().filter(|_| joined.is_none()) {
                *joined = Some(Instant::now());
                return Some(Event::WorkerJoined { worker, host, queued_ms: queued.as_millis() as u64 });
            } else if let Some(cause) = process.loss() {
                return Some(self.lose(worker, cause));
            }
        }
        if self.workers.len() < wanted && Instant::now() >= self.next_launch {
            let worker = WorkerId(self.launched);
            return self.launch().err().map(|cause| self.lose(worker, format!("{cause:#}")));
        }
        None
    }

    /// The link to a worker that the evidence has as up.
    pub fn link(&self, worker: WorkerId) -> Arc<Link> {
        self.workers[&worker].0.link.clone()
    }

    fn launch(&mut self) -> Result<WorkerId> {
        let (Launch { command: words, program, .. }, id) = (&self.launch, WorkerId(self.launched));
        self.launched += 1;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(program).arg("worker");
        let process = Process::spawn(command, self.shipment.clone());
        let process = process.with_context(|| format!("cannot run the launcher {}", words[0]))?;
        self.workers.insert(id, (process, None));
        Ok(id)
    }

    fn lose(&mut self, worker: WorkerId, cause: String) -> Event {
        if let Some((process, joined)) = self.workers.remove(&worker) {
            if joined.is_some_and(|time| time.elapsed() > STEADY) {
                self.pause = PAUSE.0;
            }
            self.dismiss(process);
        }
        // Workers that are lost together count as one loss.
        if Instant::now() >= self.next_launch {
            (self.next_launch, self.pause) = (Instant::now() + self.pause, (self.pause * 2).min(PAUSE.1));
        }
        Event::WorkerLost { worker, cause }
    }

    fn dismiss(&mut self, process: Process) {
        process.link.cut();
        self.leaving.retain(|thread| !thread.is_finished());
        self.leaving.push(thread::spawn(|| process.dismiss()));
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        std::mem::take(&mut self.workers).into_values().for_each(|(process, _)| self.dismiss(process));
        self.leaving.drain(..).for_each(|thread| drop(thread.join()));
    }
}
