//! What the kernel has found true of one revision.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use cairn_exchange::Candidate;
use cairn_hunt::{Evidence, Job, JobKind, Origin, Problem, Question, WaypointId};
use cairn_kernel::{Failure, ValidatedTrace};
use cairn_model::btor2::witness;

use super::{BadTrace, JobSpec, Proven};
use crate::storage::Store;

#[derive(Default)]
pub struct KernelResults {
    pub traces: BTreeMap<Origin, Arc<ValidatedTrace>>,
    /// One failure for each of the hunt's counterexamples.
    pub failures: Vec<Failure>,
    pub proven: Proven,
}

impl KernelResults {
    /// The failure that was confirmed last.
    pub fn failure(&self) -> &Failure {
        self.failures.last().expect("the fold has checked that it is confirmed")
    }

    /// A recorded trace. The kernel replays it if it is not known yet, after those that it goes on from.
    pub(crate) fn recall(
        &mut self,
        store: &dyn Store,
        hunt: &Evidence,
        problem: &Problem,
        origin: Origin,
    ) -> Result<Arc<ValidatedTrace>> {
        let chain =
            std::iter::successors(Some(origin), |origin| hunt.graph[hunt.job(origin.job()?).start].origin);
        let missing: Vec<Origin> = chain.take_while(|origin| !self.traces.contains_key(origin)).collect();
        for origin in missing.into_iter().rev() {
            let recorded = hunt.validation(origin);
            let text = store.text(&recorded.witness)?;
            let trace = match origin.job().map(|job| self.spec(hunt, hunt.job(job))) {
                Some(spec) => spec.compile(problem).replay(problem, &spec, &text),
                None => {
                    let kernel = problem.kernel_for(hunt.properties_of(origin));
                    let run = witness::parse_packed(&text, &problem.design.model)?;
                    kernel.extend(&kernel.target(), None, run).map_err(|it| BadTrace::rejected(problem, it))
                }
            };
            let trace = trace.map_err(|cause| anyhow!("a recorded trace does not hold: {cause}"))?;
            let is_as_recorded =
                (trace.cycles(), trace.reaches_goal()) == (recorded.cycles as usize, recorded.reaches_goal);
            ensure!(is_as_recorded, "a trace does not end as the ledger says");
            self.traces.insert(origin, Arc::new(trace));
        }
        Ok(self.traces[&origin].clone())
    }

    pub fn spec(&self, hunt: &Evidence, job: &Job) -> JobSpec {
        let candidate = |id: &WaypointId| hunt.graph[*id].candidate().clone();
        let trace = hunt.graph[job.start].origin.map(|origin| self.traces[&origin].clone());
        let proven = self.proven.lock().expect("nothing fails while it is locked");
        JobSpec {
            job: job.clone(),
            waypoint: match job.kind {
                JobKind::Waypoint { waypoint, ref holding, .. } => {
                    Some(Candidate { holding: holding.clone(), ..candidate(&waypoint) })
                }
                JobKind::Question(Question::Without { waypoint, .. }) => Some(candidate(&waypoint)),
                _ => None,
            },
            watch: job.watch.iter().map(candidate).collect(),
            guesses: job.guesses.iter().map(candidate).collect(),
            invariants: job.invariants.iter().filter_map(|id| proven.get(id)).cloned().collect(),
            proven: self.proven.clone(),
            after: trace.map(|trace| (trace, hunt.first_cycle(job) as usize)),
            known: None,
            reset_cycles: hunt.design.reset_cycles,
            min_run_length: hunt.min_run_length(),
            has_long_run: hunt.has_long_run(),
            deadline_ms: hunt.deadline_ms(),
        }
    }
}
