//! Gathers a hunt's certificates, and the traces that avoid its waypoints, for the output folder.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use cairn_hunt::{JobEnd, Origin, Problem, Proof, Question, StartId, State, TaskId};
use cairn_model::blast::Start;
use cairn_model::btor2::{self, witness};
use cairn_report::{Exhibits, Obligation};

use crate::record::Store;
use crate::stage::Findings;

/// No certificate is checked here: that is for the solver that reads it. The kernel replays each trace.
pub fn gather(
    store: &dyn Store,
    state: &State,
    problem: &Problem,
    known: Option<&Findings>,
) -> Result<Exhibits> {
    let mut clerk = Clerk { store, state, problem, findings: Findings::default() };
    known.inspect(|known| clerk.findings.traces.clone_from(&known.traces));
    let mut exhibits = Exhibits::default();
    for (id, end, proof) in state.certified() {
        let obligation = clerk.obligation(id, end, proof);
        exhibits
            .certificates
            .push((id, obligation.with_context(|| format!("task {id} has no certificate"))?));
    }
    for catch in &state.catches {
        let assertion = catch.failure.assertion;
        for waypoint in catch.sightings.iter().flatten().map(|sighting| sighting.waypoint) {
            let Some((id, None)) = state.answer(Question::Without { assertion, waypoint }) else { continue };
            let end = state[id].job_end().expect("it has answered");
            let origin =
                Origin::Job(id, end.traces.iter().position(|it| it.reaches_goal).expect("it has arrived"));
            clerk.replay(origin)?;
            let trace = clerk.findings.traces[&origin].whole();
            exhibits.detours.push((id, problem.kernel.narrowed(vec![assertion]).confirm(trace)?));
        }
    }
    Ok(exhibits)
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
        state.graph[job.start].origin.map(|origin| self.replay(origin)).transpose()?;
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

    /// With the traces that lead to it.
    fn replay(&mut self, origin: Origin) -> Result<()> {
        let (state, problem) = (self.state, self.problem);
        let start = |origin: &Origin| origin.job().map_or(StartId::RESET, |job| state.job(job).start);
        let chain = std::iter::successors(Some(origin), |origin| state.graph[start(origin)].origin);
        let missing: Vec<Origin> =
            chain.take_while(|origin| !self.findings.traces.contains_key(origin)).collect();
        for origin in missing.into_iter().rev() {
            let recorded = state.validation(origin);
            let text = self.store.text(&recorded.witness)?;
            let trace = match origin.job().map(|job| self.findings.order(state, state.job(job))) {
                Some(order) => {
                    order.compile(problem).replay(problem, &order, &text).map_err(|it| anyhow!(it))?
                }
                None => {
                    let kernel = problem.kernel_for(state.target_of(origin));
                    kernel.extend(&kernel.target(), None, witness::parse(&text, &problem.design.model)?)?
                }
            };
            let is_as_recorded =
                (trace.cycles(), trace.reaches_goal()) == (recorded.cycles as usize, recorded.reaches_goal);
            anyhow::ensure!(is_as_recorded, "a trace does not end as the ledger says");
            self.findings.traces.insert(origin, Arc::new(trace));
        }
        Ok(())
    }
}
