//! Runs, resumes, verifies and replays hunts. Each folder imports only those before it:
//!
//! - `storage`: reads events and blobs from a ledger, and names this build.
//! - `checking`: puts jobs, traces and certificates to the kernel. No plugin runs here.
//! - `design`: makes a revision from the sources and what the engineer stated.
//! - `plugins`: finds, loads and connects the plugins.
//! - `cluster`: runs backends on other machines.
//! - `tasks`: runs one plugin on its own thread, in turns.
//! - `execution`: carries out the scheduler's steps, and appends their events.
//! - `fixing`: lends the front end, fresh hunts and an LLM to the search for patches.
//! - `commands`: what the program asks for, such as a hunt or a replay.

mod checking;
mod cluster;
mod commands;
mod design;
mod execution;
mod fixing;
mod plugins;
mod storage;
mod tasks;

#[cfg(test)]
#[path = "../../model/tests/model/every.rs"]
mod every;
#[cfg(test)]
#[expect(dead_code)]
#[path = "../../model/tests/model/generate.rs"]
mod generate;
#[cfg(test)]
#[path = "../../model/tests/model/random.rs"]
mod random;

pub use cairn_context::{METHOD, Text};
pub use cairn_host::{CAPABILITIES, Description, run_python};
pub use checking::Record;
pub use checking::imported::StartTrace;
pub use cluster::{Launch, serve};
pub use commands::fix::{FixOptions, fix};
pub use commands::hunt::{Options, hunt};
pub use commands::inbox::{Delivery, InboxClient};
pub use commands::like::EarlierHunt;
pub use commands::reader::{HuntReader, Prompt, Values};
pub use commands::replay::{Difference, Replay, replay};
pub use commands::resume::{Resumption, resume};
pub use commands::verify::{ReviewerInputs, Verification, verify};
pub use commands::why::Why;
pub use design::revision::FrontEnd;
pub use execution::clock::Clock;
pub use execution::journal::Watcher;
pub use plugins::choice::PluginChoice;
pub use plugins::grants::Grants;
pub use plugins::llm_client::LlmOptions;
pub use plugins::llm_settings::{LlmSettings, claim_keys, keys_are_claimed};
pub use plugins::loaded::toolbox;
pub use plugins::registry::{PluginRegistry, Profile, read_plugin};
pub use storage::{BUILD, CHECKPOINT, LEDGER, ledger_of, read_log, runner_key};
#[cfg(test)]
#[path = "../tests/unit/reduced.rs"]
mod reduced;
