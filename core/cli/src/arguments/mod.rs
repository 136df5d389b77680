//! The command line. Scripts rely on it: a later version may add to it, and changes nothing.

mod fix;
mod hunt;
mod model;
mod plugin;

use std::num::{NonZeroU16, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, CommandFactory, Parser, Subcommand};

pub use fix::Fix;
pub use hunt::{Design, Hunt, Targets};
pub use model::{Context, Llm, Mcp};
pub use plugin::{Check, Launcher, Plugin};

const LONGEST_BUDGET: f64 = 365.0 * 24.0 * 3600.0;

#[derive(Parser)]
#[command(name = "cairn", version, about)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find a bug hundreds of cycles deep in a small FIFO, and compare with plain bounded search
    Demo {
        /// The folder for the design and the evidence [default: the first free cairn-demo, cairn-demo-2, ...]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Search a design for a failing assertion, or for a cover
    #[command(
        after_help = "Exit codes: 0 proved, covered or a bounded pass, 1 failure confirmed or uncoverable, 2 error, 3 inconclusive, 4 awaiting approval."
    )]
    Hunt(Box<Hunt>),
    /// List a design's assertions, covers and assumptions, and what cairn cannot model
    Targets(Box<Targets>),
    /// Carry on with a hunt that was stopped or killed, or has new hints or an approved change
    #[command(after_help = "Exit codes: as for hunt.")]
    Resume(Box<Resume>),
    /// Show where a hunt stands, also while it runs
    Status {
        dir: PathBuf,
        /// Print what result.json would hold
        #[arg(long)]
        json: bool,
    },
    /// List a hunt's events
    Log(Log),
    /// Make the report and the trace files again from ledger.db alone
    Report {
        dir: PathBuf,
        /// Print result.json in place of the summary
        #[arg(long)]
        json: bool,
    },
    /// Tell why a signal has its value in a cycle of a hunt's trace
    Why(Why),
    /// Look for patches that mend a hunt's failure, and test each. None is applied
    #[command(after_help = "Exit codes: 0 a patch survives, 2 error, 3 none does.")]
    Fix(Box<Fix>),
    /// Check a hunt's signatures, and have the kernel check its results again
    #[command(after_help = AUDIT_CODES)]
    Verify(Verify),
    /// Run a hunt again from its ledger alone, and compare the bytes
    #[command(after_help = AUDIT_CODES)]
    Replay {
        dir: PathBuf,
        #[command(flatten)]
        yosys: Yosys,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show exactly what a language model would be sent, or was
    Context(Context),
    /// Let a coding agent hunt and propose, over the Model Context Protocol on standard input and output
    Mcp(Mcp),
    /// Give a hunt hints, or ask for a change to its problem, also while it runs
    Propose(Box<Propose>),
    /// Accept a request for a change, with an approver's key
    Approve(Decide),
    /// Refuse a request for a change, with an approver's key
    Reject(Decide),
    /// List the external engines that backends can run, and make ABC ready
    #[command(after_help = "Exit codes: 0 all can be used, 1 one cannot, 2 error.")]
    Tools {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// For cairn's own use: run script.abc in the current folder
    #[command(hide = true)]
    Abc {
        /// Run nothing, and wait so many milliseconds before Yosys is fetched or compiled
        #[arg(long)]
        prepare_after: Option<u64>,
    },
    /// Show or make a signing key
    #[command(subcommand)]
    Key(Key),
    /// List, inspect, grant, start, pack or check plugins
    #[command(subcommand)]
    Plugin(Plugin),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Run a hunt's jobs. A launcher starts this, and the hunt speaks to its standard input
    Worker,
}

const AUDIT_CODES: &str = "Exit codes: 0 all holds, 1 the evidence does not, 2 it could not run.";

#[derive(Subcommand)]
pub enum Key {
    /// Print a public key
    Show {
        /// A file with either half of the key [default: your runner's key]
        file: Option<PathBuf>,
    },
    /// Make a key for an approver, with no passphrase, and print its public half
    New { file: PathBuf },
}

#[derive(Args, Default)]
pub struct Yosys {
    /// Elaborate with this native Yosys, in place of the pinned WebAssembly build
    #[arg(long = "yosys", value_name = "PROGRAM")]
    pub program: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct Resume {
    pub dir: PathBuf,
    /// Wall time for the search from now on [default: as much as the hunt started with]
    #[arg(long, value_name = "SECONDS", value_parser = budget)]
    pub budget: Option<Duration>,
    /// Wall time for asking which waypoints a failure needs, also if the hunt has ended
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub necessity: Option<Duration>,
    /// How many searches run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroU16>,
    /// The memory of all searches together [default: three quarters of the machine's]
    #[arg(long, value_name = "MEGABYTES")]
    pub memory: Option<NonZeroU64>,
    #[command(flatten)]
    pub launcher: Launcher,
    /// Let the hunt's plugins use a capability in this run
    #[arg(long = "grant", value_name = "CAPABILITY", value_parser = cairn_runner::CAPABILITIES)]
    pub grants: Vec<String>,
    /// Let this backend join the hunt, for good
    #[arg(long = "backend", value_name = "B")]
    pub backends: Vec<String>,
    /// Give a backend that joins a setting
    #[arg(long = "set", value_name = "PLUGIN.KEY=VALUE", value_parser = hunt::setting)]
    pub settings: Vec<[String; 3]>,
    /// The folder of the sources, if they or the hunt have moved
    #[arg(long, value_name = "DIR")]
    pub sources: Option<PathBuf>,
    /// Print result.json in place of the summary
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub model: Llm,
    #[command(flatten)]
    pub yosys: Yosys,
}

#[derive(Args)]
pub struct Log {
    pub dir: PathBuf,
    /// Print each event whole, as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Only the events behind this waypoint: its proposer, its context and its jobs
    #[arg(long, value_name = "ID", conflicts_with = "verdict")]
    pub waypoint: Option<String>,
    /// Only the events behind the verdict
    #[arg(long)]
    pub verdict: bool,
    /// Only events of these kinds, such as job-ended
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    pub kinds: Vec<String>,
    /// Only the events of this task
    #[arg(long, value_name = "N")]
    pub task: Option<usize>,
    /// Only the events of this plugin's tasks
    #[arg(long, value_name = "NAME")]
    pub plugin: Option<String>,
    /// Only the events from this number on
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub since: u64,
}

#[derive(Args)]
pub struct Why {
    pub dir: PathBuf,
    /// A signal or any expression, and a cycle of the trace [default: the failure, and the last cycle]
    #[arg(value_name = "SIGNAL@CYCLE")]
    pub value: Option<String>,
    /// Ask about the trace of this assertion or cover [default: the first that was found]
    #[arg(long, value_name = "LABEL")]
    pub target: Option<String>,
    /// The analyser to ask: a built-in one, or a .wasm file
    #[arg(long, value_name = "A", default_value = "cause")]
    pub analyser: String,
    /// Print the explanation as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Verify {
    pub dir: PathBuf,
    /// The keys that you trust, as an OpenSSH file of allowed signers
    #[arg(long, value_name = "ALLOWED_SIGNERS")]
    pub trust: Option<PathBuf>,
    /// A checkpoint of this hunt that you have kept yourself
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// A checkout to compare the recorded sources with
    #[arg(long, value_name = "DIR")]
    pub sources: Option<PathBuf>,
    /// Wall time for each certificate [default: 30 s and 20 times what the hunt took, up to an hour]
    #[arg(long, value_name = "SECONDS", value_parser = budget)]
    pub certificate_budget: Option<Duration>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("hints").multiple(true), group = ArgGroup::new("changes").multiple(true).conflicts_with("hints"))]
pub struct Propose {
    pub dir: PathBuf,
    /// A waypoint to try. Each comes after the one before it
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true, group = "hints", help_heading = HINTS)]
    pub via: Vec<String>,
    /// A JSON list of candidates to try
    #[arg(long, value_name = "FILE", group = "hints", help_heading = HINTS)]
    pub waypoints: Option<PathBuf>,
    /// An invariant that may help a proof. It is used only once it is proved
    #[arg(long = "helper", value_name = "PREDICATE", allow_hyphen_values = true, group = "hints", help_heading = HINTS)]
    pub helpers: Vec<String>,

    /// Assume this in every cycle
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true, group = "changes", help_heading = CHANGES)]
    pub assume: Vec<String>,
    /// Leave an assumption out
    #[arg(long, value_name = "ASSUMPTION", value_parser = name, allow_hyphen_values = true, group = "changes", help_heading = CHANGES)]
    pub drop: Vec<String>,
    /// Waive an assumption in the cycles in which this is true
    #[arg(long, value_name = "ASSUMPTION=PREDICATE", value_parser = parameter, allow_hyphen_values = true, group = "changes", help_heading = CHANGES)]
    pub weaken: Vec<(String, String)>,
    /// Have an assertion check this in place of its own condition
    #[arg(long, value_name = "ASSERTION=PREDICATE", value_parser = parameter, group = "changes", help_heading = CHANGES)]
    pub assert: Vec<(String, String)>,
    /// Let a signal take any value in each cycle
    #[arg(long, value_name = "SIGNAL", value_parser = name, group = "changes", help_heading = CHANGES)]
    pub cut: Vec<String>,
    /// Cut a module's outputs, and leave out its assertions and assumptions
    #[arg(long, value_name = "MODULE", value_parser = name, group = "changes", help_heading = CHANGES)]
    pub blackbox: Vec<String>,
    /// Why, for the approver
    #[arg(long, value_name = "TEXT", conflicts_with = "hints", help_heading = CHANGES)]
    pub reason: Option<String>,
    #[command(flatten)]
    pub yosys: Yosys,
}

const HINTS: &str = "Hints";
const CHANGES: &str = "Changes, which need approval and come without hints";

#[derive(Args)]
pub struct Decide {
    pub dir: PathBuf,
    /// Its number, as `cairn status` shows it
    pub request: usize,
    /// Your private OpenSSH Ed25519 key. A passphrase is read from the terminal, or else from standard input
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// Why, for the record
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub reason: String,
    #[command(flatten)]
    pub yosys: Yosys,
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "cairn", &mut script);
    String::from_utf8(script).expect("a script is text")
}

fn name(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|name| !name.is_empty()).map(Into::into).ok_or("expected a name")
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=LONGEST_BUDGET).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to a year's")
}

/// As a budget, or none at all.
fn seconds(text: &str) -> Result<Duration, &'static str> {
    if text.trim().parse() == Ok(0.0) { Ok(Duration::ZERO) } else { budget(text) }
}
