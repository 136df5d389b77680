//! What home and a worker say to each other over the launcher's standard input and output. Each message is
//! a line of JSON, since `srun` passes output on by lines. Both ends are the same build.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use cairn_host::{Fault, search};
use cairn_hunt::{Blob, PluginRecord, TaskId};
use serde::{Deserialize, Serialize};

/// The most bytes that home reads of one line from a worker.
pub const LONGEST_LINE: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Instruction {
    Load {
        /// The hunt's backends, by their places.
        plugins: BTreeMap<usize, PluginRecord>,
        /// The components that the worker lacks, in hexadecimal.
        components: BTreeMap<Blob, String>,
        /// The components that the user has let use tools.
        with_tools: Vec<Blob>,
    },
    Call(TaskId, Call),
    /// The job has ended, perhaps in the middle of a call.
    Drop(TaskId),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Call {
    Start { plugin: usize, job: search::Job },
    Step(u32),
    Stop,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum News {
    Hello {
        build: String,
        host: String,
        components: Vec<Blob>,
    },
    /// The backends are compiled.
    Ready,
    Alive,
    Reply(TaskId, Reply),
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub result: Result<Returned, Trouble>,
    /// The calls that the plugin made outside its sandbox, as [`cairn_host::Calls::export`] gives them.
    pub calls: (String, u64),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Returned {
    Started,
    Stepped(search::Turn),
    Stopped(search::Answer),
}

/// A backend's fault on a worker. Only home interrupts a job, so there is no variant for that.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    OutOfResources(String),
    Broken(String),
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Trouble {
        match fault {
            Fault::OutOfResources(_) => Trouble::OutOfResources(fault.to_string()),
            Fault::Broken(_) | Fault::Interrupted => Trouble::Broken(fault.to_string()),
        }
    }
}

impl From<Trouble> for Fault {
    fn from(trouble: Trouble) -> Fault {
        match trouble {
            // The fault ends its job, so this leaks only a few words for each job.
            Trouble::OutOfResources(cause) => Fault::OutOfResources(format!("{cause:.200}").leak()),
            Trouble::Broken(cause) => Fault::Broken(format!("{cause:.10000}")),
        }
    }
}

pub fn line(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a message is plain data") + "\n"
}

/// Reads lines, each in pieces of at most `longest` bytes. An error ends the input.
pub fn lines(mut from: impl BufRead, longest: u64) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = from.by_ref().take(longest).read_until(b'\n', &mut line).ok()?;
        (length > 0).then_some(line)
    })
}
