//! An analyser turns a search that missed its goal into findings.

use cairn_exchange::Finding;
use cairn_model::btor2::witness;
use cairn_model::{Design, NodeId, Trace};

use crate::bindings::analyser::exports::cairn::plugin::analysis as wire;
use crate::bindings::{Exported, Packaged, types};
use crate::instance::{keep, kept};

pub trait Analyser: 'static {
    const SETTINGS: &[crate::Setting] = &[];

    fn start(miss: Miss) -> Self;

    /// Does about as much as `work` conflicts of a SAT solver, and says whether there is more to do.
    fn step(&mut self, work: u32) -> bool;

    /// The findings so far.
    fn stop(&mut self) -> Vec<Finding>;
}

/// A search that missed its goal. The fields mean what they do in the WIT.
pub struct Miss {
    pub job: &'static Design,
    pub goal: NodeId,
    pub furthest: Option<Trace>,
    pub effort: u32,
}

impl<A: Analyser + Packaged> wire::Guest for Exported<A> {
    fn describe() -> (types::Manifest, wire::Topic) {
        (A::manifest(A::SETTINGS), wire::Topic::Misses)
    }

    fn start(task: wire::Task) -> Result<(), String> {
        crate::capability::note_panics();
        let wire::Task::Miss(miss) = task else { return Err("it analyses misses alone".into()) };
        let job = Box::leak(Box::new(Design::from_texts(&miss.job.model, &miss.job.symbols)?.simplified()));
        let &[goal] = &job.model.bads[..] else { return Err("a job has one bad".into()) };
        let furthest = miss.furthest.map(|text| witness::parse(&text, &job.model)).transpose();
        let furthest = furthest.map_err(|error| error.to_string())?;
        keep(A::start(Miss { job, goal, furthest, effort: miss.effort }));
        Ok(())
    }

    fn step(work: u32) -> bool {
        kept(|analyser: &mut A| analyser.step(work))
    }

    fn stop() -> String {
        serde_json::to_string(&kept(A::stop)).expect("findings are plain data")
    }
}
