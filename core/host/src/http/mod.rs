//! The `http` capability.

mod decoded;
mod endpoint;
mod proxy;
mod roots;
mod secret;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Fault;
use crate::bindings::proposer::cairn::plugin::http as wire;
use crate::capability::Sandbox;

pub use endpoint::{Address, BadEndpoint, Endpoint, LONGEST_DELAY};
pub use secret::Secret;

/// The result of a call. It is part of the ledger's format.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Posted {
    Response {
        status: u16,
        retry_after_ms: Option<u32>,
        body: String,
    },
    Timeout,
    Connection {
        reason: String,
    },
    Denied {
        reason: String,
    },
    /// The hunt did not wait for the reply.
    Abandoned,
}

impl wire::Host for Sandbox {
    fn post(
        &mut self,
        body: String,
        delay_ms: u32,
    ) -> wasmtime::Result<Result<wire::Response, wire::Failure>> {
        let posted = self.calls.make("http.post", &json!({ "body": body, "delay_ms": delay_ms }), || {
            let denied = || Posted::Denied { reason: "no endpoint is configured for this plugin".into() };
            self.endpoint.as_ref().map_or_else(denied, |it| it.post(body.clone(), delay_ms, &self.interrupt))
        })?;
        Ok(match posted {
            Posted::Response { status, retry_after_ms, body } => {
                Ok(wire::Response { status, retry_after_ms, body })
            }
            Posted::Timeout => Err(wire::Failure::Timeout),
            Posted::Connection { reason } => Err(wire::Failure::Connection(reason)),
            Posted::Denied { reason } => Err(wire::Failure::Denied(reason)),
            Posted::Abandoned => return Err(Fault::Interrupted.into()),
        })
    }
}
