//! `cairn worker`: holds instances of backends, and calls them as home asks. It ends with its input.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cairn_host::{Backend, Fault, Plugin, Tether};
use cairn_hunt::{Hash, TaskId};
use cairn_sat::Interrupt;

use super::STACK;
use super::wire::{self, Call, Instruction, News, Reply, Returned};
use crate::plugins::choice;
use crate::plugins::loaded::BUILT_IN;
use crate::storage::{BUILD, UnstoredBlobs};

const HEARTBEAT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);

/// A handle on a job's thread, which ends when this is dropped, even in the middle of a call.
struct RunningJob {
    calls: Sender<Call>,
    _lease: Arc<()>,
}

/// Runs a worker. Setting `stop` ends it in order, with no tool left running.
pub fn serve(home: &Path, stop: &AtomicBool) -> Result<()> {
    let mut store: UnstoredBlobs =
        BUILT_IN.iter().map(|(_, bytes)| (Hash::of(bytes), bytes.to_vec())).collect();
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into();
    say(&News::Hello { build: BUILD.into(), host, components: store.keys().cloned().collect() });
    thread::spawn(|| {
        loop {
            thread::sleep(HEARTBEAT);
            say(&News::Alive);
        }
    });
    let (received, instructions) = mpsc::channel();
    thread::spawn(move || {
        wire::lines(std::io::stdin().lock(), u64::MAX).all(|line| received.send(line).is_ok())
    });

    thread::scope(|scope| {
        let (mut backends, mut running) = (BTreeMap::new(), BTreeMap::new());
        while !stop.load(Ordering::Relaxed) {
            let line = match instructions.recv_timeout(POLL) {
                Ok(line) if line.ends_with(b"\n") => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Ok(_) | Err(RecvTimeoutError::Disconnected) => break,
            };
            match serde_json::from_slice(&line).context("its input is not from a hunt")? {
                Instruction::Load { plugins, components, with_tools } => {
                    for (name, digits) in components {
                        store.insert(name, hex::decode(digits)?);
                    }
                    let (places, records): (Vec<_>, Vec<_>) = plugins.into_iter().unzip();
                    let plugins = choice::restore(&store, &records, home, Some(&with_tools))?;
                    backends.extend(places.into_iter().zip(plugins));
                    say(&News::Ready);
                }
                Instruction::Call(task, call) => {
                    if let Call::Start { plugin, .. } = &call {
                        let plugin = backends.get(plugin).context("it has no such backend")?;
                        running.insert(task, admit(scope, task, plugin.clone(), stop)?);
                    }
                    let job = running.get(&task).context("it has no such job")?;
                    let is_heard = job.calls.send(call).is_ok() || stop.load(Ordering::Relaxed);
                    ensure!(is_heard, "a job failed inside cairn itself");
                }
                Instruction::Drop(task) => drop(running.remove(&task)),
            }
        }
        Ok(())
    })
}

fn admit<'s>(
    scope: &'s Scope<'s, '_>,
    task: TaskId,
    plugin: Arc<Plugin>,
    stop: &'s AtomicBool,
) -> Result<RunningJob> {
    let ((calls, asked), lease) = (mpsc::channel(), Arc::new(()));
    let held = Arc::downgrade(&lease);
    let interrupt: Interrupt = Arc::new(move || held.strong_count() == 0);
    thread::Builder::new()
        .stack_size(STACK)
        .spawn_scoped(scope, move || answer(task, &plugin, interrupt.into(), asked, stop))?;
    Ok(RunningJob { calls, _lease: lease })
}

fn answer(task: TaskId, plugin: &Plugin, tether: Tether, asked: Receiver<Call>, stop: &AtomicBool) {
    let mut running: Option<Backend> = None;
    for call in asked {
        let result = match (call, &mut running) {
            (Call::Start { job, .. }, running) => {
                Backend::start(plugin, &job, tether.clone()).map(|backend| {
                    *running = Some(backend);
                    Returned::Started
                })
            }
            (Call::Step(work), Some(backend)) => backend.step(work).map(Returned::Stepped),
            (Call::Stop, Some(backend)) => backend.stop().map(Returned::Stopped),
            (_, None) => Err(Fault::Broken("it has not started".into())),
        };
        // A queue's signal also ends the job's tools. What comes of that is no answer: the job is lost.
        if stop.load(Ordering::Relaxed) || (tether.interrupt)() {
            return;
        }
        say(&News::Reply(task, Reply { result: result.map_err(Into::into), calls: tether.calls.export() }));
    }
}

/// Sends a message to home. A failed write is ignored: if home has gone, the end of the input says so.
fn say(news: &News) {
    std::io::stdout().write_all(wire::line(news).as_bytes()).ok();
}
