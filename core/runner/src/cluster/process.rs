//! One run of the launcher, from its place in the queue to its end. Nothing that comes from it is trusted.

use std::collections::BTreeMap;
use std::io::{BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cairn_hunt::words::plain;
use cairn_hunt::{Blob, PluginRecord};

use super::link::Link;
use super::wire::{self, Instruction, LONGEST_LINE, News};
use crate::storage::BUILD;

/// A worker speaks every few seconds. One that has not for this long is taken for lost.
const SILENCE: Duration = Duration::from_secs(20);
/// How long the launcher has to give its exit status and its last words, once its output has ended.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// How long a worker has to end by itself, and then the launcher to tell its queue.
const GRACE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(5)];
/// How many of the launcher's last lines are kept, and the most bytes of each.
const WORDS: (usize, u64) = (3, 300);

/// What each worker is given, as in [`Instruction::Load`].
#[derive(Default)]
pub struct Shipment {
    pub plugins: BTreeMap<usize, PluginRecord>,
    pub components: BTreeMap<Blob, Vec<u8>>,
    pub with_tools: Vec<Blob>,
}

pub struct Process {
    pub link: Arc<Link>,
    child: Child,
    launched: Instant,
    received: Arc<Log>,
    /// The thread that reads the launcher's standard error.
    stderr_reader: JoinHandle<()>,
}

#[derive(Default)]
struct Log(Mutex<WorkerOutput>);

#[derive(Default)]
struct WorkerOutput {
    /// The host that the worker has named, and when it did.
    hello: Option<(String, Instant)>,
    is_ready: bool,
    last: Option<Instant>,
    ended: Option<Instant>,
    words: Vec<String>,
}

impl Process {
    /// Starts the launcher. It gets SIGTERM when the calling thread ends, so it ends even if cairn is killed.
    pub fn spawn(mut command: Command, shipment: Arc<Shipment>) -> std::io::Result<Process> {
        // In a group of its own it gets no Ctrl-C, so the hunt ends in order.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        // SAFETY: between fork and exec it makes one system call.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            });
        }
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), errors) = pipes.expect("they are piped");
        let (instructions, lines) = mpsc::channel::<String>();
        let (link, received) = (Arc::new(Link::new(instructions)), Arc::<Log>::default());
        thread::spawn(move || lines.iter().try_for_each(|line| input.write_all(line.as_bytes())));
        let (to, log) = (link.clone(), received.clone());
        thread::spawn(move || {
            listen(output, &to, &log, &shipment).unwrap_or_else(|breach| to.accuse(breach));
            log.get().ended = Some(Instant::now());
        });
        let log = received.clone();
        let stderr_reader =
            thread::spawn(move || wire::lines(BufReader::new(errors), WORDS.1).for_each(|it| log.note(&it)));
        Ok(Process { link, child, launched: Instant::now(), received, stderr_reader })
    }

    /// The worker's host and how long it waited in the queue, once it can take jobs.
    pub fn arrival(&self) -> Option<(String, Duration)> {
        let received = self.received.get();
        received.hello.clone().filter(|_| received.is_ready).map(|(host, time)| (host, time - self.launched))
    }

    /// Why the worker is of no more use, once that is so.
    pub fn loss(&mut self) -> Option<String> {
        let (status, received) = (self.child.try_wait().ok().flatten(), self.received.get());
        let is_told = status.is_some() && self.stderr_reader.is_finished();
        if let Some(breach) = self.link.breach() {
            Some(breach)
        } else if received.ended.is_some_and(|time| is_told || time.elapsed() > LAST_WORDS) {
            let end = status.map_or("has closed its output".into(), |status| format!("ended with {status}"));
            let words = if received.words.is_empty() { "" } else { ", and said: " };
            Some(format!("its launcher {end}{words}{}", received.words.join(" ")))
        } else {
            let is_silent = received.last.is_some_and(|time| time.elapsed() > SILENCE);
            is_silent.then(|| format!("it has been silent for {} s", SILENCE.as_secs()))
        }
    }

    /// Ends the worker by closing its input, then by signals. On SIGTERM, `srun` gives up its job or its queue place.
    pub fn dismiss(mut self) {
        self.link.cut();
        let is_up = self.received.get().hello.is_some();
        for (grace, signal) in [(GRACE[0] * is_up.into(), libc::SIGTERM), (GRACE[1], libc::SIGKILL)] {
            // A launcher may be a script, so the wait is for all of its group.
            let deadline = Instant::now() + grace;
            while self.signal(0) && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(5));
            }
            if !self.signal(signal) {
                break;
            }
        }
        self.child.wait().ok();
    }

    /// Signals the launcher's process group, and says whether any of that group is left.
    fn signal(&mut self, signal: i32) -> bool {
        self.child.try_wait().ok();
        // SAFETY: it takes no pointer.
        #[allow(unsafe_code)]
        unsafe {
            libc::killpg(self.child.id() as i32, signal) == 0
        }
    }
}

/// Handles a worker's messages until its output ends, or breaks a rule.
fn listen(output: impl Read, link: &Link, log: &Log, shipment: &Shipment) -> Result<(), String> {
    for line in wire::lines(BufReader::new(output), LONGEST_LINE) {
        if line.len() as u64 == LONGEST_LINE {
            return Err(format!("it sent a line of over {} MiB", LONGEST_LINE >> 20));
        }
        let (news, has_greeted) = (serde_json::from_slice(&line), log.get().hello.is_some());
        match (news, has_greeted) {
            (Ok(News::Hello { build, .. }), false) if build != BUILD => {
                let build = plain(&build);
                return Err(format!("it is build {build:.12} of cairn, and this is build {BUILD:.12}"));
            }
            (Ok(News::Hello { host, components, .. }), false) => {
                log.get().hello = Some((format!("{:.255}", plain(&host)), Instant::now()));
                let lacking = shipment.components.iter().filter(|(name, _)| !components.contains(name));
                let components = lacking.map(|(name, bytes)| (*name, hex::encode(bytes))).collect();
                let (plugins, with_tools) = (shipment.plugins.clone(), shipment.with_tools.clone());
                link.send(&Instruction::Load { plugins, components, with_tools });
            }
            // A login or a prolog may print a banner, and an end may cut a line short.
            (_, false) => {
                log.note(&line);
                continue;
            }
            (Err(_), true) if !line.ends_with(b"\n") => {}
            (Ok(News::Hello { .. }), true) => return Err("its launcher starts more than one worker".into()),
            (Ok(News::Ready), true) => log.get().is_ready = true,
            (Ok(News::Alive), true) => {}
            (Ok(News::Reply(task, reply)), true) => link.deliver(task, reply),
            (Err(_), true) => return Err(format!("it sent what is no message: {}", excerpt(&line))),
        }
        log.get().last = Some(Instant::now());
    }
    Ok(())
}

fn excerpt(line: &[u8]) -> String {
    plain(&String::from_utf8_lossy(&line[..line.len().min(WORDS.1 as usize)]))
}

impl Log {
    fn get(&self) -> MutexGuard<'_, WorkerOutput> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, line: &[u8]) {
        let words = &mut self.get().words;
        words.extend(Some(excerpt(line)).filter(|line| !line.is_empty()));
        words.drain(..words.len().saturating_sub(WORDS.0));
    }
}
