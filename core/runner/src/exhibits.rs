//! Gathers from a ledger's blobs what a report shows: certificates, detours, deciding jobs and sources.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use cairn_hunt::{JobEnd, Origin, Problem, Proof, Question, State, TaskId};
use cairn_model::blast::Start;
use cairn_model::btor2::{self, witness};
use cairn_report::{Deciding, Exhibits, Obligation};

use crate::record::Store;
use crate::stage::{Findings, Stage};

/// No certificate is checked here: that is for the solver that reads it. The kernel replays each trace that is not `known`.
pub fn gather(store: &dyn Store, state: &State, stage: &Stage, known: &Findings) -> Result<Exhibits> {
    let (problem, findings) =
        (&stage.problem, Findings { traces: known.traces.clone(), ..Findings::default() });
    let mut clerk = Clerk { store, state, problem, findings };
    let (mut certificates, mut detours) = (Vec::new(), Vec::new());
    for (id, end, proof) in state.certified() {
        let obligation = clerk.obligation(id, end, proof);
        certificates.push((id, obligation.with_context(|| format!("task {id} has no certificate"))?));
    }
    for catch in &state.catches {
        let assertion = catch.failure.assertion;
        for waypoint in catch.sightings.iter().flatten().map(|sighting| sighting.waypoint) {
            let Some((id, None)) = state.answer(Question::Without { assertion, waypoint }) else { continue };
            let end = state[id].job_end().expect("it has answered");
            let origin =
                Origin::Job(id, end.traces.iter().position(|it| it.reaches_goal).expect("it has arrived"));
            let trace = clerk.findings.recall(store, state, problem, origin)?.whole();
            detours.push((id, problem.kernel.narrowed(vec![assertion]).confirm(trace)?));
        }
    }
    let deciding =
        deciding(state).into_iter().map(|(id, trace)| clerk.job(id, trace)).collect::<Result<_>>()?;
    let sources = state.design.sources.iter().map(|it| Ok((it.path.clone(), store.bytes(&it.bytes)?)));
    let (sources, texts) = (sources.collect::<Result<_>>()?, stage.sources(store, &state.design)?);
    Ok(Exhibits { certificates, detours, deciding, sources, texts })
}

/// The jobs that the failures and proofs rest on, each with the place of its trace if it is for that.
fn deciding(state: &State) -> BTreeMap<TaskId, Option<usize>> {
    let failing = |id: TaskId| Some((id, Some(state[id].job_end()?.traces.iter().position(|it| it.fails)?)));
    let proofs = state.certified().filter(|&(id, ..)| state.job(id).is_whole()).map(|(id, ..)| (id, None));
    let mut left: Vec<_> =
        state.catches.iter().filter_map(|it| failing(it.failure.job?)).chain(proofs).collect();
    let mut found = BTreeMap::new();
    while let Some((id, trace)) = left.pop() {
        let job = state.job(id);
        if found.insert(id, trace).is_none() {
            left.extend(job.shortens.and_then(failing));
            left.extend(job.invariants.iter().filter_map(|&it| Some((state.refutation(it)?, None))));
            if let Some(Origin::Job(before, place)) = state.graph[job.start].origin {
                left.push((before, Some(place)));
            }
        }
    }
    found
}

struct Clerk<'c> {
    store: &'c dyn Store,
    state: &'c State,
    problem: &'c Problem,
    /// With no invariant, since only a check makes one.
    findings: Findings,
}

impl Clerk<'_> {
    /// Its states are in the order that the kernel gave them.
    fn obligation(&mut self, id: TaskId, end: &JobEnd, proof: Proof) -> Result<Obligation> {
        let (state, problem, job) = (self.state, self.problem, self.state.job(id));
        state.graph[job.start]
            .origin
            .map(|origin| self.findings.recall(self.store, state, problem, origin))
            .transpose()?;
        let order = self.findings.order(state, job);
        let (_, query) = order.query(problem);
        let (mut model, mut premises) = (query.model().clone(), vec![query.holding()]);
        for &waypoint in &job.invariants {
            let other = problem.waypoint(state.graph[waypoint].candidate());
            let met =
                model.graft_in_order(other.model(), problem.design.model.states().len(), &[other.goal()]);
            premises.push(model.not(met.map_err(|it| anyhow!(it))?[0]));
        }
        let mut claims = vec![model.not(query.goal())];
        if let Some(blob) = &end.helpers {
            let helpers = btor2::parse(&self.store.text(blob)?)?.model;
            let copies = model.graft_in_order(&helpers, model.states().len(), &helpers.constraints);
            claims.extend(copies.map_err(|it| anyhow!(it))?);
        }
        let start = order.place(problem).map_or(Start::Initial, |place| Start::At(place.state_in(&model)));
        model.constraints.extend(premises);
        Ok(Obligation { model, start, claims, proof })
    }

    /// It leans on no invariant.
    fn job(&mut self, task: TaskId, trace: Option<usize>) -> Result<Deciding> {
        let (state, problem) = (self.state, self.problem);
        let trace =
            trace.map(|place| self.findings.recall(self.store, state, problem, Origin::Job(task, place)));
        let trace = trace.transpose()?;
        let job = self.findings.order(state, state.job(task)).compile(problem);
        let witness = trace.map(|it| (witness::write(&job.own_part(it.whole()), 0), it.reaches_goal()));
        Ok(Deciding { task, model: btor2::write(&job.model, []).text, witness })
    }
}
