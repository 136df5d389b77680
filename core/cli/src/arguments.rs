//! The command line. Scripts rely on it: a later version may add to it, and changes nothing.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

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
    /// Search a design for a failing assertion
    #[command(after_help = "Exit codes: 0 proved, 1 failure confirmed, 2 error, 3 inconclusive.")]
    Hunt(Box<Hunt>),
    /// Show where a hunt stands, also while it runs
    Status {
        dir: PathBuf,
        /// Print what result.json would hold
        #[arg(long)]
        json: bool,
    },
    /// List a hunt's events
    Log {
        dir: PathBuf,
        /// Print each event whole, as one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Make the report and the trace files again from ledger.db alone
    Report {
        dir: PathBuf,
        /// Print result.json in place of the summary
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args, Default)]
pub struct Hunt {
    /// A cairn.toml, SystemVerilog files, or one BTOR2 file
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the evidence [default: the first free cairn-out, cairn-out-2, ...]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print result.json in place of the summary
    #[arg(long)]
    pub json: bool,

    /// The top module
    #[arg(long, value_name = "MODULE", help_heading = "Design")]
    pub top: Option<String>,
    /// The reset input, with ! if it is active low. It is active in cycle 0 alone
    #[arg(long, value_name = "SIG|!SIG", help_heading = "Design")]
    pub reset: Option<String>,
    /// The assertion to break [default: any]
    #[arg(long, value_name = "LABEL", help_heading = "Design")]
    pub assertion: Option<String>,
    /// Set a parameter of the top module
    #[arg(short = 'P', value_name = "NAME=VALUE", value_parser = parameter, help_heading = "Design")]
    pub parameters: Vec<(String, String)>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Design")]
    pub defines: Vec<String>,
    /// Look for included files here
    #[arg(short = 'I', value_name = "DIR", help_heading = "Design")]
    pub include_dirs: Vec<PathBuf>,
    /// Assume this in every cycle. It changes the problem, and the report lists it
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Design")]
    pub assume: Vec<String>,
    /// Elaborate with this native Yosys, in place of the pinned WebAssembly build
    #[arg(long, value_name = "PROGRAM", help_heading = "Design")]
    pub yosys: Option<PathBuf>,

    /// A waypoint to try. Each comes after the one before it
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Search")]
    pub via: Vec<String>,
    /// A JSON list of candidates to try
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    pub waypoints: Option<PathBuf>,
    /// Use only these proposers: structure, a .wasm file, or none
    #[arg(long = "proposer", value_name = "P", help_heading = "Search")]
    pub proposers: Vec<String>,
    /// Use only these analysers: gap, a .wasm file, or none
    #[arg(long = "analyser", value_name = "A", help_heading = "Search")]
    pub analysers: Vec<String>,
    /// Use only these backends: bmc, climb, explore, shorten, or a .wasm file
    #[arg(long = "backend", value_name = "B", help_heading = "Search")]
    pub backends: Vec<String>,
    /// Give a plugin a setting, such as explore.pump=off
    #[arg(long = "set", value_name = "PLUGIN.KEY=VALUE", value_parser = setting, help_heading = "Search")]
    pub settings: Vec<[String; 3]>,
    /// Let plugins from files use a capability
    #[arg(long = "grant", value_name = "CAPABILITY", value_parser = cairn_runner::CAPABILITIES, help_heading = "Search")]
    pub grants: Vec<String>,
    /// Run plain bounded search from reset, and nothing else
    #[arg(long, conflicts_with_all = ["via", "waypoints", "proposers", "analysers"], help_heading = "Search")]
    pub baseline: bool,
    /// Wall time for the search
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = budget, help_heading = "Search")]
    pub budget: Duration,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    pub seed: u64,
    /// How many searches run at once [default: the number of cores]
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub jobs: Option<NonZeroU16>,
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn setting(text: &str) -> Result<[String; 3], &'static str> {
    let parts = text.split_once('=').and_then(|(name, value)| Some((name.split_once('.')?, value)));
    let ((plugin, key), value) = parts.ok_or("expected PLUGIN.KEY=VALUE")?;
    Ok([plugin, key, value].map(|part| part.trim().into()))
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=LONGEST_BUDGET).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to a year's")
}
