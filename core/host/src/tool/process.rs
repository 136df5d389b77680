//! A program and all that it starts, as one process group that can be paused and cannot outlive cairn.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Trouble;
use super::confine::{Confinement, succeeds};

pub const MOST_OUTPUT: usize = 32 << 20;
pub const MOST_STORED: u64 = 1 << 30;

/// The script that kills the group and removes its folder when cairn ends, however that comes about. It runs as a
/// process of its own, outside the group, because the group may be paused just then.
const GUARD: &str = r#"read group; read end; kill -s KILL -- "-$group"; cd /; rm -rf "$FOLDER""#;

/// A tool's new output, and its exit code once it has ended. It is part of the ledger's format.
#[derive(Default, Serialize, Deserialize)]
pub struct News {
    pub output: String,
    pub errors: String,
    pub exit: Option<u32>,
}

/// What a process has yet to read.
#[derive(Default)]
pub struct Input {
    bytes: VecDeque<u8>,
    /// Whether the plugin waits for the tool's replies.
    pub is_dialogue: bool,
    pub is_closed: bool,
}

impl Input {
    pub fn none() -> Input {
        Input { is_closed: true, ..Input::default() }
    }

    pub fn add(&mut self, text: &str) {
        self.bytes.extend(text.as_bytes());
        self.is_dialogue = true;
    }
}

struct Guard {
    shell: Child,
    lifeline: PipeWriter,
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.shell.kill().and_then(|()| self.shell.wait()).ok();
    }
}

pub struct Process {
    /// The group's leader. It is reaped last, so that the group's number is not reused while signals go to it.
    leader: Child,
    _guard: Guard,
    /// Standard input, output and errors, each until it is closed.
    pipes: [Option<File>; 3],
    heard: usize,
}

#[derive(Default)]
pub struct Limits {
    pub memory_mb: Option<u32>,
    pub confinement: Option<Confinement>,
}

impl Process {
    /// Starts a program. `folder` belongs to it, and is removed if cairn is killed.
    pub fn spawn(mut command: Command, folder: &Path, limits: Limits) -> io::Result<Process> {
        let (listens, lifeline) = io::pipe()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", GUARD]).env("FOLDER", folder).current_dir("/").process_group(0);
        let shell = shell.stdin(listens).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let guard = Guard { shell, lifeline };

        let lifeline = guard.lifeline.try_clone()?;
        let prepare = move || {
            // The child tells the guard itself, so it never runs unguarded.
            writeln!(&lifeline, "{}", std::process::id())?;
            let memory = limits.memory_mb.map(|megabytes| (libc::RLIMIT_DATA, u64::from(megabytes) << 20));
            let always = [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_FSIZE, MOST_STORED)];
            for (resource, most) in always.into_iter().chain(memory) {
                // SAFETY: the limit outlives the call. That fails only where the limit is lower already.
                unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
            }
            limits.confinement.as_ref().map_or(Ok(()), Confinement::enter)
        };
        // SAFETY: `prepare` makes system calls only, and neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
        command.current_dir(folder).process_group(0);
        let mut leader =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = [
            leader.stdin.take().map(OwnedFd::from),
            leader.stdout.take().map(OwnedFd::from),
            leader.stderr.take().map(OwnedFd::from),
        ];
        let this = Process { leader, _guard: guard, pipes: pipes.map(|it| it.map(File::from)), heard: 0 };
        for pipe in this.pipes.iter().flatten() {
            // SAFETY: the descriptor is open, and the call takes no pointer.
            succeeds(unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) }.into())?;
        }
        Ok(this)
    }

    pub fn pause(&self) {
        self.signal(libc::SIGSTOP);
    }

    pub fn resume(&self) {
        self.signal(libc::SIGCONT);
    }

    /// Gives the process group the lowest priority from now on.
    pub fn lower_priority(&self) {
        // SAFETY: it takes no pointer.
        unsafe { libc::setpriority(libc::PRIO_PGRP, self.leader.id(), 19) };
    }

    /// Serves the process's pipes for `time`, or until it ends or replies. Its children end with it.
    pub fn listen(&mut self, input: &mut Input, time: Duration) -> Result<Option<News>, Trouble> {
        let (began, mut heard) = (Instant::now(), [Vec::new(), Vec::new()]);
        let exit = loop {
            let exit = self.exit()?.inspect(|_| self.signal(libc::SIGKILL));
            self.feed(input);
            for (pipe, bytes) in self.pipes[1..].iter_mut().zip(&mut heard) {
                let (before, room) = (bytes.len(), (MOST_OUTPUT + 1).saturating_sub(self.heard));
                // An open pipe ends this with an error, since it would block.
                pipe.take_if(|pipe| pipe.take(room as u64).read_to_end(bytes).is_ok());
                self.heard += bytes.len() - before;
            }
            let left = time.saturating_sub(began.elapsed());
            if self.heard > MOST_OUTPUT {
                return Err(Trouble::TooMuchOutput);
            } else if exit.is_some() || left.is_zero() || input.is_dialogue && heard[0].ends_with(b"\n") {
                break exit;
            }
            self.sleep(left, !input.bytes.is_empty());
        };
        let [output, errors] = heard.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let is_news = exit.is_some() || !output.is_empty() || !errors.is_empty();
        Ok(is_news.then_some(News { output, errors, exit }))
    }

    fn feed(&mut self, input: &mut Input) {
        while let Some(pipe) = self.pipes[0].as_mut().filter(|_| !input.bytes.is_empty()) {
            match pipe.write(input.bytes.as_slices().0) {
                Ok(written) => drop(input.bytes.drain(..written)),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => return,
                Err(_) => self.pipes[0] = None,
            }
        }
        self.pipes[0].take_if(|_| input.is_closed);
    }

    /// Sleeps for `time`, or until a pipe is ready.
    fn sleep(&self, time: Duration, has_input: bool) {
        let mut watched = [(0, libc::POLLOUT), (1, libc::POLLIN), (2, libc::POLLIN)].map(|(pipe, events)| {
            let fd = self.pipes[pipe].as_ref().filter(|_| pipe > 0 || has_input).map_or(-1, File::as_raw_fd);
            libc::pollfd { fd, events, revents: 0 }
        });
        // A process that has closed its output is about to end.
        let millis = if self.pipes[1].is_some() { time.as_millis().max(1) as i32 } else { 1 };
        // SAFETY: the array has that many entries.
        unsafe { libc::poll(watched.as_mut_ptr(), 3, millis) };
    }

    fn exit(&self) -> io::Result<Option<u32>> {
        // SAFETY: zeros are a valid `siginfo_t`, and the call fills in the fields that are read.
        unsafe {
            let mut facts: libc::siginfo_t = std::mem::zeroed();
            let how = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            succeeds(libc::waitid(libc::P_PID, self.leader.id(), &mut facts, how).into())?;
            let signalled = if facts.si_code == libc::CLD_EXITED { 0 } else { 128 };
            Ok((facts.si_pid() != 0).then(|| facts.si_status() as u32 + signalled))
        }
    }

    fn signal(&self, signal: i32) {
        // SAFETY: it takes no pointer.
        unsafe { libc::killpg(self.leader.id() as i32, signal) };
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(libc::SIGKILL);
        self.leader.kill().and_then(|()| self.leader.wait()).ok();
    }
}
