//! Connects a job to its backend, at home or on a worker.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cairn_host::{Backend, Fault, Plugin, Tether, search};
use cairn_hunt::TaskId;

use super::wire::{self, Call, Instruction, Reply, Returned};

/// How often a job that waits for its worker looks at the clock.
const POLL: Duration = Duration::from_millis(5);

/// The connection to one worker. No use of it waits for that worker.
pub struct Link(Mutex<Ends>);

struct Ends {
    /// The channel for instructions to the worker. `None` once the link is cut.
    instructions: Option<Sender<String>>,
    waiting: BTreeMap<TaskId, Sender<Reply>>,
    /// The first rule that the worker has broken.
    breach: Option<String>,
}

/// A job's place on a worker.
pub struct WorkerSlot {
    pub link: Arc<Link>,
    pub task: TaskId,
    pub plugin: usize,
}

impl Link {
    pub(super) fn new(instructions: Sender<String>) -> Link {
        Link(Mutex::new(Ends { instructions: Some(instructions), waiting: BTreeMap::new(), breach: None }))
    }

    pub(super) fn send(&self, instruction: &Instruction) {
        let line = wire::line(instruction);
        self.ends().instructions.as_ref().inspect(|instructions| drop(instructions.send(line)));
    }

    /// Passes a reply to its job. A reply that no job waits for is dropped: it is late, or was never asked for.
    pub(super) fn deliver(&self, task: TaskId, reply: Reply) {
        self.ends().waiting.remove(&task).inspect(|job| drop(job.send(reply)));
    }

    /// Ends the worker's input, and loses its jobs.
    pub(super) fn cut(&self) {
        let mut ends = self.ends();
        ends.instructions = None;
        ends.waiting.clear();
    }

    pub fn is_cut(&self) -> bool {
        self.ends().instructions.is_none()
    }

    /// Notes a rule that the worker has broken. The launcher lets such a worker go when it next looks.
    pub(super) fn accuse(&self, breach: String) {
        self.ends().breach.get_or_insert(breach);
    }

    pub(super) fn breach(&self) -> Option<String> {
        self.ends().breach.clone()
    }

    fn ends(&self) -> MutexGuard<'_, Ends> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WorkerSlot {
    /// Calls the backend. `expected` takes a return that fits. A lost worker interrupts the job, as the clock does.
    fn call<T>(&self, call: Call, tether: &Tether, expected: fn(Returned) -> Option<T>) -> Result<T, Fault> {
        let (sender, replies) = mpsc::channel();
        self.link.ends().waiting.insert(self.task, sender);
        self.link.send(&Instruction::Call(self.task, call));
        while !(tether.interrupt)() && !self.link.is_cut() {
            match replies.recv_timeout(POLL) {
                Ok(Reply { result, calls: (record, polls) }) => {
                    match (tether.calls.import(&record, polls), result.map(expected)) {
                        (Ok(()), Ok(Some(returned))) => return Ok(returned),
                        (Ok(()), Err(trouble)) => return Err(trouble.into()),
                        _ => self.link.accuse("its reply does not fit what it was asked".into()),
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL),
            }
        }
        Err(Fault::Interrupted)
    }
}

/// An instance of a backend.
pub enum Searcher {
    Home(Box<Backend>),
    Away(Arc<WorkerSlot>, Tether),
}

impl Searcher {
    pub fn start(
        plugin: &Plugin,
        job: &search::Job,
        slot: Option<&Arc<WorkerSlot>>,
        tether: Tether,
    ) -> Result<Searcher, Fault> {
        let Some(slot) = slot else {
            return Backend::start(plugin, job, tether).map(|it| Searcher::Home(it.into()));
        };
        let this = Searcher::Away(slot.clone(), tether.clone());
        let started = |it| matches!(it, Returned::Started).then_some(());
        slot.call(Call::Start { plugin: slot.plugin, job: job.clone() }, &tether, started).map(|()| this)
    }

    pub fn step(&mut self, work: u32) -> Result<search::Turn, Fault> {
        match self {
            Searcher::Home(backend) => backend.step(work),
            Searcher::Away(slot, tether) => slot.call(Call::Step(work), tether, |it| match it {
                Returned::Stepped(turn) => Some(turn),
                _ => None,
            }),
        }
    }

    pub fn stop(&mut self) -> Result<search::Answer, Fault> {
        match self {
            Searcher::Home(backend) => backend.stop(),
            Searcher::Away(slot, tether) => slot.call(Call::Stop, tether, |it| match it {
                Returned::Stopped(answer) => Some(answer),
                _ => None,
            }),
        }
    }
}

impl Drop for Searcher {
    fn drop(&mut self) {
        if let Searcher::Away(slot, _) = self {
            slot.link.ends().waiting.remove(&slot.task);
            slot.link.send(&Instruction::Drop(slot.task));
        }
    }
}
