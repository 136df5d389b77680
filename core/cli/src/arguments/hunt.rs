//! The arguments of the commands that read a design.

use std::num::{NonZeroU16, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

use cairn_frontend::{AutoChecks, Depth};
use clap::Args;

use super::model::MODEL;
use super::{Launcher, Llm, Yosys, budget, name, parameter, seconds};

const START: &str = "Start";

#[derive(Args, Default)]
pub struct Design {
    /// A cairn.toml, a .sby file, SystemVerilog files, or one BTOR2 or AIGER file
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The folder of the MCP server that asks, outside which nothing is read.
    #[arg(skip)]
    pub served: Option<PathBuf>,
    /// A list of files, with +incdir+ and +define+
    #[arg(short = 'f', value_name = "LIST")]
    pub file_lists: Vec<PathBuf>,
    /// The top module
    #[arg(long, value_name = "MODULE", help_heading = "Design")]
    pub top: Option<String>,
    /// The task of a .sby file
    #[arg(long, value_name = "NAME", value_parser = name, help_heading = "Design")]
    pub task: Option<String>,
    /// Run the Python blocks of a .sby file, confined to reading its project
    #[arg(long, help_heading = "Design")]
    pub run_pycode: bool,
    /// Add checks of these kinds: case, index, divide, enum, or all
    #[arg(long, value_name = "KIND", value_delimiter = ',', help_heading = "Design")]
    pub auto_checks: Vec<AutoChecks>,
    /// A reset input, with ! if it is active low, or `none`. It is active in cycle 0 or for CYCLES, and with `free` it may return
    #[arg(long = "reset", value_name = "[!]SIG[:CYCLES][:free]", help_heading = "Design")]
    pub resets: Vec<String>,
    /// A clock input. Clocks with periods keep their ratio, at any phase unless @ pins it. The others are free
    #[arg(long = "clock", value_name = "SIG[=PERIOD[@PHASE]]", help_heading = "Design")]
    pub clocks: Vec<String>,
    /// Hold a signal at a constant. It changes the problem, and the report lists it
    #[arg(long = "tie", value_name = "SIGNAL=VALUE", value_parser = parameter, help_heading = "Design")]
    pub ties: Vec<(String, String)>,
    /// What a property waits for without a bound must come within so many cycles
    #[arg(long, value_name = "CYCLES", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Design")]
    pub liveness_bound: Option<u32>,
    /// Set a parameter of the top module
    #[arg(short = 'P', value_name = "NAME=VALUE", value_parser = parameter, help_heading = "Design")]
    pub parameters: Vec<(String, String)>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Design")]
    pub defines: Vec<String>,
    /// Look for included files here
    #[arg(short = 'I', value_name = "DIR", help_heading = "Design")]
    pub include_dirs: Vec<PathBuf>,
    /// Let a signal take any value in each cycle. It changes the problem too
    #[arg(long, value_name = "SIGNAL", value_parser = name, help_heading = "Design")]
    pub cut: Vec<String>,
    /// Cut a module's outputs, and leave out its assertions and assumptions
    #[arg(long, value_name = "MODULE", value_parser = name, help_heading = "Design")]
    pub blackbox: Vec<String>,
    #[command(flatten)]
    pub yosys: Yosys,
}

#[derive(Args)]
#[command(mut_arg("inputs", |inputs| inputs.required_unless_present("file_lists")))]
pub struct Targets {
    /// Print the list as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub design: Design,
}

#[derive(Args, Default)]
#[command(mut_arg("inputs", |inputs| inputs.required_unless_present_any(["file_lists", "like"])))]
pub struct Hunt {
    /// The folder for the evidence [default: the first free cairn-out, cairn-out-2, ...]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print result.json in place of the summary
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub design: Design,

    /// Hunt each task of a .sby file, or those that --task matches, and print a table
    #[arg(long, conflicts_with_all = ["from", "like"], help_heading = "Target")]
    pub all_tasks: bool,
    /// The assertion to break [default: any]. In any label, * and ? are wildcards
    #[arg(long, value_name = "LABEL", help_heading = "Target")]
    pub assertion: Option<String>,
    /// Assert this predicate or property, in place of the assertions of the sources
    #[arg(long = "assert", value_name = "PROPERTY", allow_hyphen_values = true, help_heading = "Target")]
    pub asserted: Vec<String>,
    /// The cover to meet: its label, or a predicate or property
    #[arg(long, value_name = "LABEL|PROPERTY", conflicts_with_all = ["assertion", "asserted"], help_heading = "Target")]
    pub cover: Option<String>,
    /// Meet every cover, each with a verdict of its own
    #[arg(long, conflicts_with_all = ["assertion", "asserted", "cover"], help_heading = "Target")]
    pub covers: bool,
    /// Go on after the first failure, and give each target a verdict of its own
    #[arg(long, help_heading = "Target")]
    pub all: bool,
    /// Stop after so many cycles, or with `file` at the depth of a .sby file. If nothing fails, that is a bounded pass
    #[arg(long, value_name = "CYCLES|file", value_parser = depth, conflicts_with_all = ["from", "via", "waypoints", "helpers"], help_heading = "Target")]
    pub depth: Option<Depth>,
    /// Leave a known failure out of the target. The verdict lists it
    #[arg(long = "waive", value_name = "LABEL", value_parser = name, help_heading = "Target")]
    pub waived: Vec<String>,
    /// Hunt without an assumption of the sources. The verdict lists it
    #[arg(long = "skip-assumption", value_name = "NAME", value_parser = name, help_heading = "Target")]
    pub skipped: Vec<String>,
    /// Assume this predicate or property, or the assertions with this label. It changes the problem, and the report lists it
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Target")]
    pub assume: Vec<String>,
    /// A public key, or its file, that may approve a later change to the problem
    #[arg(long = "approver", value_name = "KEY", help_heading = "Target")]
    pub approvers: Vec<PathBuf>,

    /// Go on from a VCD, FST, stimulus or witness, or from an earlier hunt's folder
    #[arg(long, value_name = "TRACE", help_heading = START)]
    pub from: Option<PathBuf>,
    /// Take the trace up to this time [default: its end]
    #[arg(long, value_name = "TIME", requires = "from", help_heading = START)]
    pub at: Option<String>,
    /// The top module's instance in the waveform
    #[arg(long, value_name = "PATH", requires = "from", help_heading = START)]
    pub scope: Option<String>,
    /// Start in the state at that time, with no replay from reset. Nothing is then confirmed or proved
    #[arg(long, requires = "from", help_heading = START)]
    pub snapshot: bool,
    /// Start at reset, and take the state at that time as a hint
    #[arg(long, requires = "from", conflicts_with = "baseline", help_heading = START)]
    pub towards: bool,

    /// After a change: replay this earlier hunt's stimulus, try its waypoints, and hunt afresh. With no INPUT, take its files and target
    #[arg(long, value_name = "DIR", conflicts_with_all = ["from", "baseline"], help_heading = START)]
    pub like: Option<PathBuf>,
    /// A waypoint to try. Each comes after the one before it
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Search")]
    pub via: Vec<String>,
    /// A JSON list of candidates to try
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    pub waypoints: Option<PathBuf>,
    /// An invariant that may help a proof. It is used only once it is proved
    #[arg(long = "helper", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Search")]
    pub helpers: Vec<String>,
    /// Use only these proposers: structure, llm, a .wasm file, or none
    #[arg(long = "proposer", value_name = "P", help_heading = "Search")]
    pub proposers: Vec<String>,
    /// Use only these analysers: rarity, gap, cause, a .wasm file, or none
    #[arg(long = "analyser", value_name = "A", help_heading = "Search")]
    pub analysers: Vec<String>,
    /// Use only these backends: bmc, climb, explore, shorten, induction, ic3, abc, bmc3, smt, command, or a .wasm file
    #[arg(long = "backend", value_name = "B", help_heading = "Search")]
    pub backends: Vec<String>,
    /// Give a plugin a setting, such as explore.pump=off
    #[arg(long = "set", value_name = "PLUGIN.KEY=VALUE", value_parser = setting, help_heading = "Search")]
    pub settings: Vec<[String; 3]>,
    /// Let the plugins that you name use a capability in this hunt
    #[arg(long = "grant", value_name = "CAPABILITY", value_parser = cairn_runner::CAPABILITIES, help_heading = "Search")]
    pub grants: Vec<String>,
    /// Run plain bounded search from reset, and nothing else
    #[arg(long, conflicts_with_all = ["via", "waypoints", "helpers", "proposers", "analysers"], help_heading = "Search")]
    pub baseline: bool,
    /// Wall time for the search
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = budget, help_heading = "Search")]
    pub budget: Duration,
    /// Wall time for asking which waypoints a failure needs [default: a small part of the hunt's]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Search")]
    pub necessity: Option<Duration>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    pub seed: u64,
    /// How many searches run at once [default: the number of cores]
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub jobs: Option<NonZeroU16>,
    /// The memory of all searches together [default: three quarters of the machine's]
    #[arg(long, value_name = "MEGABYTES", help_heading = "Search")]
    pub memory: Option<NonZeroU64>,
    #[command(flatten)]
    pub launcher: Launcher,

    /// A specification in plain text, for a model to read. The ledger keeps it
    #[arg(long = "spec", value_name = "FILE", help_heading = MODEL)]
    pub specifications: Vec<PathBuf>,
    /// What you know of the bug, for a model to read
    #[arg(long = "describe", value_name = "TEXT", allow_hyphen_values = true, help_heading = MODEL)]
    pub description: Option<String>,
    #[command(flatten)]
    pub model: Llm,
}

fn depth(text: &str) -> Result<Depth, &'static str> {
    match text.trim() {
        "file" => Ok(Depth::OfFile),
        cycles => cycles.parse().map(Depth::Cycles).map_err(|_| "expected a number of cycles, or `file`"),
    }
}

pub fn setting(text: &str) -> Result<[String; 3], &'static str> {
    let parts = text.split_once('=').and_then(|(name, value)| Some((name.split_once('.')?, value)));
    let ((plugin, key), value) = parts.ok_or("expected PLUGIN.KEY=VALUE")?;
    Ok([plugin, key, value].map(|part| part.trim().into()))
}
