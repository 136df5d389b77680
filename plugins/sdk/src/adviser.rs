//! An adviser is a proposer that asks an LLM. It needs the `http` capability.

use cairn_exchange::{Advice, Briefing, Context};

use crate::bindings::proposer::exports::cairn::plugin::proposal as wire;
use crate::bindings::{Packaged, types};

pub use crate::bindings::proposer::cairn::plugin::http::{Failure, Response, post};

pub trait Adviser {
    const SETTINGS: &[crate::Setting] = &[];

    fn advise(briefing: &Briefing, context: &Context) -> Advice;
}

#[doc(hidden)]
pub struct Exported<P>(std::marker::PhantomData<P>);

impl<P: Adviser + Packaged> wire::Guest for Exported<P> {
    fn describe() -> types::Manifest {
        P::manifest(P::SETTINGS)
    }

    fn propose(request: wire::Request) -> Result<String, String> {
        crate::capability::note_panics();
        let context: Context = serde_json::from_str(&request.context).map_err(|error| error.to_string())?;
        let briefing = context.briefing.as_ref().ok_or("it has no briefing")?;
        serde_json::to_string(&P::advise(briefing, &context)).map_err(|error| error.to_string())
    }
}
