//! A backend searches one job for a way to its goal.

use cairn_model::btor2::{self, witness};
use cairn_model::{Model, NodeId, PackedTrace, Trace};

use crate::bindings::backend::exports::cairn::plugin::search as wire;
use crate::bindings::{Exported, Packaged, types};
use crate::instance::{keep, kept};

pub use wire::{Progress, Strategy};

pub trait Backend: 'static {
    const STRATEGY: Strategy;
    const SETTINGS: &[crate::Setting] = &[];

    fn start(job: Job) -> Self;

    /// Does about as much as `work` conflicts of a SAT solver.
    fn step(&mut self, work: u32) -> Turn;

    /// Says how far the search got, when the job's time is up.
    fn stop(&mut self) -> Answer;
}

/// A search for a backend to do. The fields mean what they do in the WIT.
pub struct Job {
    /// The simplified model. It lives as long as the instance, which serves this job alone.
    pub model: &'static Model,
    pub goal: NodeId,
    pub bound: Option<u32>,
    pub seed: u64,
    pub measure: Vec<NodeId>,
    pub watch: Vec<NodeId>,
    pub lifetime: u32,
    pub covered: u32,
    pub known: Option<Trace>,
    pub reset: Option<NodeId>,
    pub guesses: Vec<NodeId>,
}

pub enum Turn {
    Progress(Progress),
    Answer(Answer),
}

pub struct Answer {
    pub claim: Claim,
    pub depth: u32,
    pub furthest: Vec<Trace>,
}

pub enum Claim {
    Reached(Trace),
    /// Like `Reached`, for a trace that may wait for millions of cycles.
    ReachedPacked(PackedTrace),
    UnreachedWithinBound,
    Unreachable(Option<Certificate>),
    Unknown,
}

/// The evidence that a goal is unreachable. Each variant means what it does in the WIT.
pub enum Certificate {
    Induction(u32),
    Exhaustion(u32),
    /// `model` is a clone of the job's with more logic, and `helpers` are one-bit nodes of it.
    Invariant {
        model: Box<Model>,
        helpers: Vec<NodeId>,
        k: u32,
    },
}

impl From<Claim> for Answer {
    fn from(claim: Claim) -> Answer {
        Answer { claim, depth: 0, furthest: Vec::new() }
    }
}

struct Running<B> {
    backend: B,
    /// The ids that nodes of the simplified model have in the job's text, and the highest id there.
    ids: Vec<(NodeId, u32)>,
    last: u32,
}

impl<B> Running<B> {
    fn send(&self, answer: Answer) -> wire::Answer {
        let claim = match answer.claim {
            Claim::Reached(trace) => wire::Claim::Reached(witness::write(&trace, 0)),
            Claim::ReachedPacked(trace) => wire::Claim::Reached(witness::write_packed(&trace, 0)),
            Claim::UnreachedWithinBound => wire::Claim::UnreachedWithinBound,
            Claim::Unreachable(certificate) => wire::Claim::Unreachable(certificate.map(|it| self.spell(it))),
            Claim::Unknown => wire::Claim::Unknown,
        };
        let furthest = answer.furthest.iter().map(|trace| witness::write(trace, 0)).collect();
        wire::Answer { claim, depth: answer.depth, furthest }
    }

    fn spell(&self, certificate: Certificate) -> wire::Certificate {
        match certificate {
            Certificate::Induction(k) => wire::Certificate::Induction(k),
            Certificate::Exhaustion(cycles) => wire::Certificate::Exhaustion(cycles),
            Certificate::Invariant { model, helpers, k } => {
                let written = btor2::write_more(&model, &self.ids, self.last, &helpers);
                let helpers = helpers.iter().map(|&helper| written.id(helper)).collect();
                wire::Certificate::Invariant(wire::Invariant { definitions: written.text, helpers, k })
            }
        }
    }
}

impl<B: Backend + Packaged> wire::Guest for Exported<B> {
    fn describe() -> (types::Manifest, Strategy) {
        (B::manifest(B::SETTINGS), B::STRATEGY)
    }

    fn start(job: wire::Job) -> Result<(), String> {
        crate::capability::note_panics();
        let parsed = btor2::parse(&job.model).map_err(|error| error.to_string())?;
        let (model, copies) = parsed.model.simplified();
        let node = |id: u32| parsed.node(id).map(|node| copies[node.index()]).ok_or("an id names no node");
        let nodes = |ids: &[u32]| ids.iter().map(|&id| node(id)).collect::<Result<Vec<_>, _>>();
        let (measure, watch, guesses) = (nodes(&job.measure)?, nodes(&job.watch)?, nodes(&job.guesses)?);
        let reset = job.reset.map(node).transpose()?;
        let ids = parsed.lines.iter().map(|(&id, line)| (copies[line.node.index()], id)).collect();
        let last = job.model.lines().filter_map(|line| line.split_whitespace().next()?.parse().ok()).max();
        let &[goal] = &model.bads[..] else { return Err("a job has one bad".into()) };
        let model = Box::leak(Box::new(model));
        let known = job
            .known
            .map(|text| witness::parse(&text, model))
            .transpose()
            .map_err(|error| error.to_string())?;
        let wire::Job { bound, seed, lifetime, covered, .. } = job;
        let job = Job { model, goal, bound, seed, measure, watch, lifetime, covered, known, reset, guesses };
        keep(Running { backend: B::start(job), ids, last: last.unwrap_or(0) });
        Ok(())
    }

    fn step(work: u32) -> wire::Turn {
        kept(|running: &mut Running<B>| match running.backend.step(work) {
            Turn::Progress(progress) => wire::Turn::Progress(progress),
            Turn::Answer(answer) => wire::Turn::Answer(running.send(answer)),
        })
    }

    fn stop() -> wire::Answer {
        kept(|running: &mut Running<B>| {
            let answer = running.backend.stop();
            running.send(answer)
        })
    }
}
