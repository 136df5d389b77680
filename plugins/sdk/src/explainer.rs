//! An explainer is an analyser that tells why a value on a trace is what it is.

use std::marker::PhantomData;

use cairn_exchange::Explanation;
use cairn_model::btor2::witness;
use cairn_model::{Design, NodeId, Trace};

use crate::bindings::analyser::exports::cairn::plugin::analysis as wire;
use crate::bindings::{Packaged, types};
use crate::instance::{keep, kept};

pub use wire::{Source, Subject};

pub trait Explainer: 'static {
    const SETTINGS: &[crate::Setting] = &[];

    fn start(question: Question) -> Self;

    /// Does about as much as `work` conflicts of a SAT solver, and says whether there is more to do.
    fn step(&mut self, work: u32) -> bool;

    /// The explanation so far.
    fn stop(&mut self) -> Explanation;
}

/// A value on a trace to explain. The fields mean what they do in the WIT.
pub struct Question {
    pub design: &'static Design,
    pub sources: &'static [Source],
    /// The trace, which has at least one cycle.
    pub trace: Trace,
    pub subject: Subject,
    /// The subject's node.
    pub node: NodeId,
    pub earlier: Vec<Explanation>,
}

/// Carries an explainer's type into the bindings.
#[doc(hidden)]
pub struct Exported<E>(PhantomData<E>);

impl<E: Explainer + Packaged> wire::Guest for Exported<E> {
    fn describe() -> (types::Manifest, wire::Topic) {
        (E::manifest(E::SETTINGS), wire::Topic::Causes)
    }

    fn start(task: wire::Task) -> Result<(), String> {
        crate::capability::note_panics();
        let wire::Task::Question(asked) = task else { return Err("it answers questions alone".into()) };
        let design = Box::leak(Box::new(Design::from_texts(&asked.design.model, &asked.design.symbols)?));
        let trace = witness::parse(&asked.trace, &design.model).map_err(|error| error.to_string())?;
        let node = match &asked.subject {
            Subject::Check(place) => design.model.bads.get(*place as usize).copied(),
            Subject::Signal(name) => design.symbols.signals.get(name).map(|signal| signal.node),
        };
        let node = node.filter(|_| !trace.inputs.is_empty()).ok_or("the trace has no such value")?;
        let earlier = serde_json::from_str(&asked.earlier).map_err(|error| error.to_string())?;
        let (sources, subject) = (asked.sources.leak(), asked.subject);
        keep(E::start(Question { design, sources, trace, subject, node, earlier }));
        Ok(())
    }

    fn step(work: u32) -> bool {
        kept(|explainer: &mut E| explainer.step(work))
    }

    fn stop() -> String {
        serde_json::to_string(&kept(E::stop)).expect("an explanation is plain data")
    }
}
