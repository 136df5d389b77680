//! A proposer suggests waypoints.

use cairn_exchange::{Candidate, Context};
use cairn_model::btor2::witness;
use cairn_model::{Design, Trace};

use crate::bindings::proposer::exports::cairn::plugin::proposal as wire;
use crate::bindings::{Exported, Packaged, types};

pub trait Proposer {
    const SETTINGS: &[crate::Setting] = &[];

    /// Three to five ranked candidates, or fewer if there are no more. `trace` leads from reset to
    /// the state in question.
    fn propose(design: &'static Design, context: &Context, trace: Option<&Trace>) -> Vec<Candidate>;
}

impl<P: Proposer + Packaged> wire::Guest for Exported<P> {
    fn describe() -> types::Manifest {
        P::manifest(P::SETTINGS)
    }

    fn propose(request: wire::Request) -> Result<String, String> {
        crate::capability::note_panics();
        let design = Design::from_texts(&request.design.model, &request.design.symbols)?.simplified();
        let design = Box::leak(Box::new(design));
        let context = serde_json::from_str(&request.context).map_err(|error| error.to_string())?;
        let trace = request.trace.map(|text| witness::parse(&text, &design.model)).transpose();
        let trace = trace.map_err(|error| error.to_string())?;
        serde_json::to_string(&P::propose(design, &context, trace.as_ref()))
            .map_err(|error| error.to_string())
    }
}
