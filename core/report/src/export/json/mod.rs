//! `result.json`. Programs rely on it: a later version may add fields, and changes none.

mod design;
mod history;
mod patches;
mod verdicts;

use cairn_hunt::words::goal_name;
use cairn_hunt::{TaskId, Waypoint, WaypointId};
use serde_json::{Value, json};

use crate::artefacts::necessity_path;
use crate::findings::{Report, proposer};
use design::{check_json, clocks_json, omissions_json, resets_json};

impl Report<'_> {
    pub fn json(&self) -> String {
        let (hunt, conclusion) = (self.hunt, self.hunt.conclusion());
        let result = json!({
            "verdict": conclusion.verdict,
            "reason": conclusion.reason,
            "summary": self.headline(),
            "ended": hunt.ended.is_some(),
            "revision": hunt.design.revision,
            "top": self.top(),
            "parameters": self.recipe_pairs("parameters"),
            "defines": self.recipe_pairs("defines"),
            "cuts": self.recipe_names("cuts"),
            "blackboxes": self.recipe_names("blackboxes"),
            "ties": self.recipe_pairs("ties"),
            "clocks": clocks_json(&self.clocking()),
            "global_steps": self.problem.design.symbols.steps.is_some(),
            "resets": resets_json(&self.problem.design.symbols),
            "liveness_bound": hunt.design.recipe["liveness_bound"],
            "omissions": omissions_json(&self.problem.design.symbols),
            "skipped_assumptions": hunt.design.selection.skipped,
            "waived": hunt.design.selection.waived,
            "unmodelled": hunt.design.selection.unmodelled,
            "from": self.imported_trace_json(),
            "conflicts": self.over_constraints_json(),
            "target_kind": self.property_kind(),
            "target": hunt.design.target,
            "targets": self.properties_json(),
            "assertion": self.failed_assertion().map(check_json),
            "cycles": hunt.failure().map(|failure| failure.cycles),
            "exhaustive_depth": hunt.exhaustive_depth(),
            "depth": hunt.design.selection.depth,
            "untested": self.untested(),
            "assumed_assertions": self.recipe_names("assumed_assertions"),
            "task": hunt.design.recipe["script"]["task"],
            "proof": hunt.proof(),
            "certificates": self.certificates_json(),
            "claims": self.claims().map(|id| self.job_json(id)).collect::<Vec<_>>(),
            "failed_steps": self.failed_steps().map(|it| self.step_json(it)).collect::<Vec<_>>(),
            "antecedents": self.antecedents_json(),
            "runs": self.runs_json(),
            "departures": self.problem.design.symbols.departures,
            "assumptions": self.assumptions().iter().map(check_json).collect::<Vec<_>>(),
            "unconstrained_inputs": self.unconstrained_inputs(),
            "legality": self.traces.first().map(|trace| self.legality_json(trace)),
            "waypoints": hunt.graph.waypoints().map(|(id, waypoint)| self.waypoint_json(id, waypoint)).collect::<Vec<_>>(),
            "explanations": self.explanations_json(0),
            "patches": self.patches_json(0..self.failures.len()),
            "model": self.llm_json(),
            "requests": self.requests_json(),
            "revisions": self.revisions_json(),
            "warnings": hunt.design.warnings,
            "plugins": hunt.settings.plugins,
            "plugins_left_out": hunt.settings.left_out,
            "seed": hunt.settings.seed,
            "elapsed_ms": hunt.elapsed_ms(),
            "lane_ms": lane_ms(hunt),
            "ledger": { "hunt": hunt.first.hash, "events": hunt.events, "head": hunt.last.hash, "signer": hunt.last.actor },
        });
        format!("{result:#}\n")
    }

    fn waypoint_json(&self, id: WaypointId, waypoint: &Waypoint) -> Value {
        let (hunt, candidate) = (self.hunt, waypoint.candidate());
        let is_helper = candidate.unreachable && waypoint.passed().is_some();
        let version = waypoint.source.map(|task| &hunt.plugin_of(&hunt[task]).version);
        json!({
            "id": candidate.id,
            "predicate": candidate.predicate,
            "after": candidate.after,
            "within": candidate.within,
            "holding": candidate.holding,
            "measure": candidate.measure,
            "unreachable": candidate.unreachable,
            "invariant": waypoint.invariant(),
            "standing": is_helper.then(|| hunt.standing(id).name()),
            "standing_evidence": self.helper_evidence(id).filter(|_| is_helper),
            "rank": waypoint.rank,
            "rationale": candidate.rationale,
            "evidence": candidate.evidence,
            "status": hunt.status(waypoint),
            "role": waypoint.hit.map(|hit| hit.role),
            "cycle": waypoint.hit.map(|hit| hit.cycle),
            "necessity": self.necessity(id).map(|necessity| necessity.to_string()),
            "necessity_evidence": self.necessity(id).and_then(necessity_path),
            "rejection": waypoint.refusal(),
            "sva": waypoint.passed().map(|passed| &passed.cover),
            "clock": waypoint.passed().and_then(|passed| passed.clock.as_ref()),
            "provenance": { "proposer": proposer(hunt, waypoint), "version": version, "event": waypoint.event, "model": hunt.llm_reply_of(waypoint).map(|it| &it.author) },
            "jobs": waypoint.jobs.iter().map(|&id| self.job_json(id)).collect::<Vec<_>>(),
        })
    }

    fn step_json(&self, step: &cairn_hunt::FailedStep) -> Value {
        let helper = step.helper.map(|id| &self.hunt.graph[id].candidate().id);
        json!({ "helper": helper, "assertion": step.assertion, "signals": step.signals })
    }

    fn job_json(&self, id: TaskId) -> Value {
        let (hunt, task, job) = (self.hunt, &self.hunt[id], self.hunt.job(id));
        let path = hunt.graph[job.start].path.iter().map(|&(waypoint, _)| goal_name(hunt, Some(waypoint)));
        json!({
            "task": id,
            "event": task.event,
            "backend": hunt.plugin_of(task).name,
            "seed": job.seed,
            "outcome": task.outcome(),
            "basis": task.job_end().and_then(cairn_hunt::words::basis),
            "scope": {
                "revision": hunt.design.revision,
                "start": { "cycle": hunt.first_cycle(job), "path": path.collect::<Vec<_>>() },
                "holding": job.holding(),
                "bound": job.bound,
                "is_quiet": job.is_quiet,
            },
        })
    }
}

/// The time of the tasks, by the lane that the scheduler has noted for each.
fn lane_ms(hunt: &cairn_hunt::Evidence) -> std::collections::BTreeMap<&str, u64> {
    let mut times = std::collections::BTreeMap::<_, u64>::new();
    for task in hunt.tasks.iter().filter(|task| task.spent_ms > 0) {
        let time = times.entry(task.notes["lane"].as_str().unwrap_or("none")).or_default();
        *time = time.saturating_add(task.spent_ms);
    }
    times
}
