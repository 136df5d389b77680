//! Gathers from a ledger's blobs what a report shows: certificates, detours, deciding jobs and sources.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use cairn_hunt::{
    Artefacts, DecidingJob, Evidence, JobEnd, Obligation, Origin, Problem, Proof, Question, Standing, TaskId,
    YesOrNo,
};
use cairn_model::blast::Start;
use cairn_model::{Equalities, Part};

use super::{KernelResults, LoadedRevision, read_helpers};
use crate::storage::Store;

/// Gathers the artefacts. It checks no certificate, and the kernel replays each trace that is not `known`.
pub fn gather(
    store: &dyn Store,
    hunt: &Evidence,
    loaded: &LoadedRevision,
    known: &KernelResults,
) -> Result<Artefacts> {
    let (problem, results) =
        (&loaded.problem, KernelResults { traces: known.traces.clone(), ..KernelResults::default() });
    let mut gatherer = Gatherer { store, hunt, problem, results };
    let (mut certificates, mut detours) = (Vec::new(), Vec::new());
    for (id, end, proof) in hunt.certified() {
        let obligation = gatherer.obligation(id, end, proof);
        certificates.push((id, obligation.with_context(|| format!("task {id} has no certificate"))?));
    }
    for counterexample in &hunt.counterexamples {
        let assertion = counterexample.failure.assertion;
        for waypoint in counterexample.hits.iter().flatten().map(|hit| hit.waypoint) {
            let Some(YesOrNo::Yes(id)) = hunt.answer(Question::Without { assertion, waypoint }) else {
                continue;
            };
            let end = hunt[id].job_end().expect("it has answered");
            let origin =
                Origin::Job(id, end.traces.iter().position(|it| it.reaches_goal).expect("it has arrived"));
            let trace = gatherer.results.recall(store, hunt, problem, origin)?.whole();
            detours.push((id, problem.kernel.narrowed(vec![assertion]).confirm(trace)?));
        }
    }
    let mut breaches = Vec::new();
    for (helper, _) in hunt.helpers() {
        if let Standing::False(Some(origin @ Origin::Job(id, _)), _) = hunt.standing(helper) {
            breaches.push((id, gatherer.results.recall(store, hunt, problem, origin)?.whole()));
        }
    }
    let deciding =
        deciding(hunt).into_iter().map(|(id, trace)| gatherer.job(id, trace)).collect::<Result<_>>()?;
    let sources = hunt.design.sources.iter().map(|it| Ok((it.path.clone(), store.bytes(&it.bytes)?)));
    let (sources, texts) = (sources.collect::<Result<_>>()?, loaded.sources(store, &hunt.design)?);
    let patches = hunt.patches.tried.iter().map(|it| store.bytes(&it.diff)).collect::<Result<_>>()?;
    Ok(Artefacts { certificates, detours, breaches, deciding, sources, texts, patches })
}

/// The jobs that the failures and proofs rest on, each with the place of its trace if that is what they rest on.
fn deciding(hunt: &Evidence) -> BTreeMap<TaskId, Option<usize>> {
    let failing = |id: TaskId| Some((id, Some(hunt[id].job_end()?.traces.iter().position(|it| it.fails)?)));
    let proofs = hunt.certified().filter(|&(id, ..)| hunt.job(id).is_whole()).map(|(id, ..)| (id, None));
    let mut left: Vec<_> =
        hunt.counterexamples.iter().filter_map(|it| failing(it.failure.job?)).chain(proofs).collect();
    let mut found = BTreeMap::new();
    while let Some((id, trace)) = left.pop() {
        let job = hunt.job(id);
        if found.insert(id, trace).is_none() {
            left.extend(job.shortens().and_then(failing));
            left.extend(job.invariants.iter().filter_map(|&it| Some((hunt.refutation(it)?, None))));
            if let Some(Origin::Job(before, place)) = hunt.graph[job.start].origin {
                left.push((before, Some(place)));
            }
        }
    }
    found
}

struct Gatherer<'c> {
    store: &'c dyn Store,
    hunt: &'c Evidence,
    problem: &'c Problem,
    /// The replayed traces. These results hold no invariant, since only the check of a certificate makes one.
    results: KernelResults,
}

impl Gatherer<'_> {
    /// What a job's certificate must show.
    fn obligation(&mut self, id: TaskId, end: &JobEnd, proof: Proof) -> Result<Obligation> {
        let (hunt, problem, job) = (self.hunt, self.problem, self.hunt.job(id));
        if let Some(origin) = hunt.graph[job.start].origin {
            self.results.recall(self.store, hunt, problem, origin)?;
        }
        let spec = self.results.spec(hunt, job);
        let (_, query) = spec.query(problem);
        let (mut model, mut premises) = (query.model().clone(), vec![query.holding()]);
        for &waypoint in &job.invariants {
            let other = problem.waypoint(hunt.graph[waypoint].candidate());
            let met =
                model.graft_in_order(other.model(), problem.design.model.states().len(), &[other.goal()]);
            premises.push(model.not(met.map_err(|it| anyhow!(it))?[0]));
        }
        let mut claims = vec![model.not(query.goal())];
        if let Some(blob) = &end.helpers {
            let helpers = read_helpers(&self.store.text(blob)?, query.model())?;
            let copies = model.graft_in_order(&helpers, query.model().states().len(), &helpers.constraints);
            claims.extend(copies.map_err(|it| anyhow!(it))?);
        }
        premises.splice(..0, model.constraints.iter().copied());
        let mut part = Part::of(&model, premises.iter().chain(&claims).copied());
        let start =
            spec.place(problem).map_or(Start::Initial, |it| Start::At(part.of_states(&it.state_in(&model))));
        part.model.constraints = premises.into_iter().map(|it| part.node(it)).collect();
        let (claims, originals) =
            (claims.into_iter().map(|it| part.node(it)).collect(), part.originals(&model).collect());
        Ok(Obligation { model: part.model, originals, start, claims, proof })
    }

    /// A deciding job with its model and witness. The model leans on no invariant, and has no merged register.
    fn job(&mut self, task: TaskId, trace: Option<usize>) -> Result<DecidingJob> {
        let (hunt, problem) = (self.hunt, self.problem);
        let trace =
            trace.map(|place| self.results.recall(self.store, hunt, problem, Origin::Job(task, place)));
        let trace = trace.transpose()?;
        let spec = self.results.spec(hunt, hunt.job(task));
        let job = spec.compile(problem);
        let cone = job.reduced(problem, &spec, &Equalities::default());
        let witness = trace.map(|it| (cone.witness(&job.own_part(it.whole())), it.reaches_goal()));
        Ok(DecidingJob { task, model: cone.text().into(), witness })
    }
}
