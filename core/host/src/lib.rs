//! Runs plugins: wasmtime, fresh instances with limits, and the capabilities that they may use.
//!
//! This crate knows nothing of hunts. An instance has no clock, randomness, file or network, so the
//! same calls give the same results. What a capability brings from outside goes through [`Calls`].

mod calls;
mod capability;
mod engine;
mod http;
mod instance;
mod plugin;
mod sim;
mod tool;
mod user;

pub use bindings::backend::cairn::plugin::types::{Design, Setting};
pub use bindings::backend::exports::cairn::plugin::search;
pub use bindings::{analyser::exports::cairn::plugin::analysis, proposer::exports::cairn::plugin::proposal};
pub use calls::Calls;
pub use engine::Host;
pub use http::{Address, BadEndpoint, Endpoint, LONGEST_DELAY, Secret};
pub use instance::{Analyser, Backend, Fault, Proposer, Tether};
pub use plugin::{Kind, Plugin, Unusable};
pub use tool::{Description, Toolbox, run_python};
pub use user::{BadSettings, UserSettings};

/// The capabilities that a plugin can be granted.
pub const CAPABILITIES: [&str; 4] = ["sat", "sim", "tool", "http"];
/// Those of them that reach nothing outside the sandbox, and always give the same results.
pub const CONTAINED: [&str; 2] = ["sat", "sim"];

mod bindings {
    pub mod backend {
        wasmtime::component::bindgen!({
            path: "../../wit/0.1.0",
            world: "backend",
            additional_derives: [serde::Serialize, serde::Deserialize],
            imports: { default: trappable },
            with: {
                "cairn:plugin/sat.solver": crate::capability::Solver,
                "cairn:plugin/sim.circuit": cairn_sim::Circuit,
                "cairn:plugin/tool.run": crate::tool::Run,
            },
        });
    }

    pub mod analyser {
        wasmtime::component::bindgen!({
            path: "../../wit/0.1.0",
            world: "analyser",
            imports: { default: trappable },
            with: {
                "cairn:plugin/types": super::backend::cairn::plugin::types,
                "cairn:plugin/log": super::backend::cairn::plugin::log,
                "cairn:plugin/settings": super::backend::cairn::plugin::settings,
                "cairn:plugin/sat": super::backend::cairn::plugin::sat,
                "cairn:plugin/sim": super::backend::cairn::plugin::sim,
                "cairn:plugin/tool": super::backend::cairn::plugin::tool,
            },
        });
    }

    pub mod proposer {
        wasmtime::component::bindgen!({
            path: "../../wit/0.1.0",
            world: "proposer",
            imports: { default: trappable },
            with: {
                "cairn:plugin/types": super::backend::cairn::plugin::types,
                "cairn:plugin/log": super::backend::cairn::plugin::log,
                "cairn:plugin/settings": super::backend::cairn::plugin::settings,
                "cairn:plugin/sat": super::backend::cairn::plugin::sat,
                "cairn:plugin/sim": super::backend::cairn::plugin::sim,
                "cairn:plugin/tool": super::backend::cairn::plugin::tool,
            },
        });
    }
}
