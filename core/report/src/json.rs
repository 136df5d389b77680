//! `result.json`. Programs rely on it: a later version may add fields, and changes none.

use cairn_hunt::{TaskId, Waypoint, WaypointId};
use cairn_model::symbols::Check;
use serde_json::{Value, json};

use crate::trace::Rendered;
use crate::{Report, scope, words};

impl Report<'_> {
    pub fn json(&self) -> String {
        let (state, conclusion) = (self.state, self.state.conclusion());
        let result = json!({
            "verdict": conclusion.verdict,
            "reason": conclusion.reason,
            "summary": self.headline(),
            "ended": state.ended.is_some(),
            "revision": state.design.revision,
            "top": self.top(),
            "parameters": self.given("parameters"),
            "defines": self.given("defines"),
            "cuts": self.abstracted("cuts"),
            "blackboxes": self.abstracted("blackboxes"),
            "ties": self.given("ties"),
            "clocks": self.frame().clocks_json(),
            "global_steps": self.problem.design.symbols.steps.is_some(),
            "resets": self.frame().resets_json(),
            "liveness_bound": state.design.recipe["liveness_bound"],
            "omissions": scope::omissions_json(&self.problem.design.symbols),
            "skipped_assumptions": state.design.aim.skipped,
            "waived": state.design.aim.waived,
            "unmodelled": state.design.aim.unmodelled,
            "from": self.outset_json(),
            "conflicts": self.conflicts_json(),
            "target_kind": self.kind(),
            "target": state.design.target,
            "targets": self.targets_json(),
            "assertion": self.failed_assertion().map(check),
            "cycles": state.failure().map(|failure| failure.cycles),
            "exhaustive_depth": state.exhaustive_depth(),
            "proof": state.proof(),
            "certificates": self.certificates_json(),
            "claims": self.claims().map(|id| self.job(id)).collect::<Vec<_>>(),
            "antecedents": self.antecedents_json(),
            "runs": self.runs_json(),
            "departures": self.problem.design.symbols.departures,
            "assumptions": self.assumptions().iter().map(check).collect::<Vec<_>>(),
            "unconstrained_inputs": self.unconstrained_inputs(),
            "legality": self.traces.first().map(|trace| self.legality_json(trace)),
            "waypoints": state.graph.waypoints().map(|(id, waypoint)| self.waypoint(id, waypoint)).collect::<Vec<_>>(),
            "explanations": self.explanations_json(0),
            "model": self.model_json(),
            "requests": self.requests_json(),
            "revisions": self.revisions_json(),
            "warnings": state.design.warnings,
            "plugins": state.settings.plugins,
            "plugins_left_out": state.settings.left_out,
            "seed": state.settings.seed,
            "elapsed_ms": state.elapsed_ms(),
            "lane_ms": state.lane_ms,
            "ledger": { "hunt": state.first.hash, "events": state.events, "head": state.last.hash, "signer": state.last.actor },
        });
        format!("{result:#}\n")
    }

    pub(crate) fn legality_json(&self, trace: &Rendered) -> Value {
        json!({
            "consistent_with_model": true,
            "reachable_from_reset": !self.state.is_from_snapshot(),
            "within_assumptions": true,
            "uninitialised_state": trace.initial.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            "unknown_values": trace.unknowns,
            "free_values": trace.free,
            "second_reset": trace.second_reset.as_ref().map(|(name, cycle)| json!({ "name": name, "cycle": cycle })),
        })
    }

    fn waypoint(&self, id: WaypointId, waypoint: &Waypoint) -> Value {
        let (state, candidate) = (self.state, waypoint.candidate());
        let version = waypoint.source.map(|task| &state.plugin_of(&state[task].task).version);
        json!({
            "id": candidate.id,
            "predicate": candidate.predicate,
            "after": candidate.after,
            "within": candidate.within,
            "holding": candidate.holding,
            "measure": candidate.measure,
            "unreachable": candidate.unreachable,
            "rank": waypoint.rank,
            "rationale": candidate.rationale,
            "evidence": candidate.evidence,
            "status": state.status(waypoint),
            "role": waypoint.sighting.map(|sighting| sighting.role),
            "cycle": waypoint.sighting.map(|sighting| sighting.cycle),
            "necessity": self.necessity(id).map(|necessity| necessity.to_string()),
            "necessity_evidence": self.necessity(id).and_then(crate::proofs::evidence),
            "rejection": waypoint.refusal(),
            "sva": waypoint.passed().map(|passed| &passed.cover),
            "clock": waypoint.passed().and_then(|passed| passed.clock.as_ref()),
            "provenance": { "proposer": words::proposer(state, waypoint), "version": version, "event": waypoint.event, "model": state.counsel_of(waypoint).map(|it| &it.author) },
            "jobs": waypoint.jobs.iter().map(|&id| self.job(id)).collect::<Vec<_>>(),
        })
    }

    pub(crate) fn job(&self, id: TaskId) -> Value {
        let (state, task, job) = (self.state, &self.state[id], self.state.job(id));
        let path =
            state.graph[job.start].path.iter().map(|&(waypoint, _)| words::goal(state, Some(waypoint)));
        json!({
            "task": id,
            "event": task.event,
            "backend": state.plugin_of(&task.task).name,
            "seed": job.seed,
            "outcome": task.outcome(),
            "basis": task.job_end().and_then(words::basis),
            "scope": {
                "revision": job.revision,
                "start": { "cycle": state.first_cycle(job), "path": path.collect::<Vec<_>>() },
                "holding": job.holding,
                "bound": job.bound,
                "is_quiet": job.is_quiet,
            },
        })
    }
}

pub(crate) fn check(check: &Check) -> Value {
    json!({ "name": check.name, "text": check.text, "at": check.at.as_ref().map(ToString::to_string), "bound": check.bound })
}
