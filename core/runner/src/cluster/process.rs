//! One run of the launcher, from its place in the queue to its end. Nothing that comes from it is trusted.

use std::collections::BTreeMap;
use std::io::{BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cairn_hunt::{Blob, PluginRecord};
use cairn_report::plain;

use super::link::Link;
use super::wire::{self, LONGEST_LINE, News, Order};
use crate::BUILD;

/// A worker speaks every few seconds. One that has not for this long is taken for lost.
const SILENCE: Duration = Duration::from_secs(20);
/// How long the launcher has to give its exit status and its last words, once its output has ended.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// How long a worker has to end by itself, and then the launcher to tell its queue.
const GRACE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(5)];
/// So many of the launcher's last lines are kept, with at most so many bytes.
const WORDS: (usize, u64) = (3, 300);

/// What each worker is given, as in [`Order::Load`].
#[derive(Default)]
pub struct Cargo {
    pub plugins: BTreeMap<usize, PluginRecord>,
    pub components: BTreeMap<Blob, Vec<u8>>,
    pub with_tools: Vec<Blob>,
}

pub struct Process {
    pub link: Arc<Link>,
    child: Child,
    launched: Instant,
    heard: Arc<Log>,
    /// It reads standard error.
    scribe: JoinHandle<()>,
}

#[derive(Default)]
struct Log(Mutex<Heard>);

#[derive(Default)]
struct Heard {
    /// The host that it names, and when it did.
    hello: Option<(String, Instant)>,
    is_ready: bool,
    last: Option<Instant>,
    ended: Option<Instant>,
    words: Vec<String>,
}

impl Process {
    /// The launcher gets SIGTERM when the calling thread ends, so it does even if cairn is killed.
    pub fn spawn(mut command: Command, cargo: Arc<Cargo>) -> std::io::Result<Process> {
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
        let (orders, lines) = mpsc::channel::<String>();
        let (link, heard) = (Arc::new(Link::new(orders)), Arc::<Log>::default());
        thread::spawn(move || lines.iter().try_for_each(|line| input.write_all(line.as_bytes())));
        let (to, log) = (link.clone(), heard.clone());
        thread::spawn(move || {
            listen(output, &to, &log, &cargo).unwrap_or_else(|breach| to.accuse(breach));
            log.get().ended = Some(Instant::now());
        });
        let log = heard.clone();
        let scribe =
            thread::spawn(move || wire::lines(BufReader::new(errors), WORDS.1).for_each(|it| log.note(&it)));
        Ok(Process { link, child, launched: Instant::now(), heard, scribe })
    }

    /// Once it can take jobs: its host, and how long it waited in the queue.
    pub fn arrival(&self) -> Option<(String, Duration)> {
        let heard = self.heard.get();
        heard.hello.clone().filter(|_| heard.is_ready).map(|(host, time)| (host, time - self.launched))
    }

    /// Why it is of no more use, once that is so.
    pub fn loss(&mut self) -> Option<String> {
        let (status, heard) = (self.child.try_wait().ok().flatten(), self.heard.get());
        let is_told = status.is_some() && self.scribe.is_finished();
        if let Some(breach) = self.link.breach() {
            Some(breach)
        } else if heard.ended.is_some_and(|time| is_told || time.elapsed() > LAST_WORDS) {
            let end = status.map_or("has closed its output".into(), |status| format!("ended with {status}"));
            let words = if heard.words.is_empty() { "" } else { ", and said: " };
            Some(format!("its launcher {end}{words}{}", heard.words.join(" ")))
        } else {
            let is_silent = heard.last.is_some_and(|time| time.elapsed() > SILENCE);
            is_silent.then(|| format!("it has been silent for {} s", SILENCE.as_secs()))
        }
    }

    /// A worker ends with its input. `srun` gives up its place in the queue, or its job, on SIGTERM.
    pub fn dismiss(mut self) {
        self.link.cut();
        let is_up = self.heard.get().hello.is_some();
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

    /// Whether any of its group is left.
    fn signal(&mut self, signal: i32) -> bool {
        self.child.try_wait().ok();
        // SAFETY: it takes no pointer.
        #[allow(unsafe_code)]
        unsafe {
            libc::killpg(self.child.id() as i32, signal) == 0
        }
    }
}

/// Until the worker's output ends, or breaks a rule.
fn listen(output: impl Read, link: &Link, log: &Log, cargo: &Cargo) -> Result<(), String> {
    for line in wire::lines(BufReader::new(output), LONGEST_LINE) {
        if line.len() as u64 == LONGEST_LINE {
            return Err(format!("it sent a line of over {} MiB", LONGEST_LINE >> 20));
        }
        let (news, has_greeted) = (serde_json::from_slice(&line), log.get().hello.is_some());
        match (news, has_greeted) {
            (Ok(News::Hello { build, .. }), false) if build != BUILD => {
                return Err(format!(
                    "it is build {:.12} of cairn, and this is build {BUILD:.12}",
                    plain(&build)
                ));
            }
            (Ok(News::Hello { host, components, .. }), false) => {
                log.get().hello = Some((format!("{:.255}", plain(&host)), Instant::now()));
                let lacking = cargo.components.iter().filter(|(name, _)| !components.contains(name));
                let components = lacking.map(|(name, bytes)| (name.clone(), hex::encode(bytes))).collect();
                let (plugins, with_tools) = (cargo.plugins.clone(), cargo.with_tools.clone());
                link.send(&Order::Load { plugins, components, with_tools });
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
    fn get(&self) -> MutexGuard<'_, Heard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, line: &[u8]) {
        let words = &mut self.get().words;
        words.extend(Some(excerpt(line)).filter(|line| !line.is_empty()));
        words.drain(..words.len().saturating_sub(WORDS.0));
    }
}
