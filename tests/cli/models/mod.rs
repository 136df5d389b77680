//! Hunts with a language model. Every server is one that the test starts on this machine.

mod containment;
mod context;
mod experiment;
mod faults;
mod llama;
mod mcp;
mod network;
mod privacy;
mod repair;
pub mod server;
mod services;
mod summary;

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt};
use crate::small::rtl;
use server::Server;

/// Nothing but a model's waypoints, or its silence, gets the climb going.
const UNAIDED: [&str; 6] = ["--backend", "bmc", "--backend", "climb", "--proposer", "llm"];

impl Server {
    pub fn flags(&self) -> [&str; 6] {
        ["--endpoint", &self.url, "--api", self.api, "--model", "scripted"]
    }
}

impl Bench {
    /// On `top.sv`. It waits for each reply, so that the order of events does not depend on the machine's speed.
    fn hunt_with(&self, server: &Server, more: &[&str]) -> Hunt {
        self.hunt(&rtl(&[&server.flags()[..], &UNAIDED, &["--wait-for-model"], more].concat()))
    }
}

impl Hunt {
    fn replies(&self) -> &[Value] {
        self.result["model"]["replies"].as_array().unwrap()
    }

    fn troubles(&self) -> Vec<&str> {
        self.replies().iter().map(|reply| reply["trouble"]["kind"].as_str().unwrap_or("none")).collect()
    }
}

/// A waypoint just short of the counter's failure.
fn nearly() -> Value {
    json!({ "id": "nearly", "predicate": "count == LIMIT - 2", "measure": ["LIMIT - count"] })
}

fn plan() -> String {
    json!({ "critique": "Count up.", "candidates": [nearly()] }).to_string()
}
