//! The parts of `result.json` on each property's verdict, its trace or proof, and vacuity.

use cairn_exchange::Explanation;
use cairn_hunt::words::{conflict, goal_name};
use cairn_hunt::{
    Conflict, Counterexample, OverconstraintCheck, Proof, Question, Retrial, TaskId, WaypointHit,
};
use serde_json::{Value, json};

use crate::artefacts::{certificate_path, necessity_path};
use crate::findings::{Property, Report, describe_runs};
use crate::trace::RenderedTrace;

impl Report<'_> {
    pub(super) fn properties_json(&self) -> Vec<Value> {
        let one = |property: Property| {
            let retrial = property.cex.and_then(|cex| self.hunt.counterexamples[cex].retrial.as_ref());
            json!({
                "name": property.check.name,
                "text": property.check.text,
                "at": property.check.at.as_ref().map(ToString::to_string),
                "bound": property.check.bound,
                "verdict": property.conclusion.verdict,
                "reason": property.conclusion.reason,
                "cycles": property.cex.map(|cex| self.hunt.counterexamples[cex].failure.cycles),
                "exhaustive_depth": property.depth,
                "proof": property.proof,
                "waypoints": property.cex.map(|cex| self.necessities_json(&self.hunt.counterexamples[cex])),
                "folder": property.folder,
                "legality": property.cex.map(|cex| self.legality_json(&self.traces[cex])),
                "explanations": property.cex.map(|cex| self.explanations_json(cex)).unwrap_or_default(),
                "fails_on_original": retrial.map(|it| matches!(it, Retrial::Fails(_))),
            })
        };
        self.properties().into_iter().map(one).collect()
    }

    pub(super) fn legality_json(&self, trace: &RenderedTrace) -> Value {
        json!({
            "consistent_with_model": true,
            "reachable_from_reset": !self.hunt.is_from_snapshot(),
            "within_assumptions": true,
            "uninitialised_state": trace.initial.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            "unknown_values": trace.unknowns,
            "free_values": trace.free,
            "second_reset": trace.second_reset.as_ref().map(|(name, cycle)| json!({ "name": name, "cycle": cycle })),
        })
    }

    /// The waypoints on a counterexample, and whether each is necessary.
    fn necessities_json(&self, cex: &Counterexample) -> Vec<Value> {
        let one = |hit: &WaypointHit| {
            let necessity = self.hunt.necessity(cex, hit.waypoint);
            json!({
                "id": goal_name(self.hunt, Some(hit.waypoint)),
                "cycle": hit.cycle,
                "necessity": necessity.to_string(),
                "necessity_evidence": necessity_path(necessity),
            })
        };
        cex.hits.iter().flatten().map(one).collect()
    }

    pub(super) fn explanations_json(&self, cex: usize) -> Vec<Value> {
        let one = |(analyser, explanation): (&str, &Explanation)| {
            let mut json = json!(explanation);
            json["analyser"] = json!(analyser);
            json
        };
        self.explanations(cex).map(one).collect()
    }

    pub(super) fn certificates_json(&self) -> Vec<Value> {
        let (hunt, assumptions) = (self.hunt, self.assumptions());
        let one = |(id, _, proof): (TaskId, _, Proof)| {
            let job = hunt.job(id);
            let (kind, waypoint) = match (job.question(), job.goal()) {
                (Some(Question::MinRunLength), _) => ("lifetime", None),
                (Some(Question::Antecedent { .. }), _) => ("antecedent", None),
                (Some(Question::Without { waypoint, .. }), _) => ("necessity", Some(waypoint)),
                (None, goal) => (if goal.is_some() { "waypoint" } else { "target" }, goal),
            };
            json!({
                "kind": kind,
                "waypoint": waypoint.map(|id| goal_name(hunt, Some(id))),
                "statement": self.statement(job),
                "proof": proof,
                "job": self.job_json(id),
                "assumptions": assumptions.iter().map(|check| &check.name).collect::<Vec<_>>(),
                "invariants": self.premises(job).map(|(name, _)| name).collect::<Vec<_>>(),
                "file": certificate_path(id),
            })
        };
        hunt.certified().map(one).collect()
    }

    pub(super) fn antecedents_json(&self) -> Vec<Value> {
        let one = |(index, antecedent): (usize, _)| json!({ "name": self.hunt.design.target[index], "antecedent": antecedent });
        self.antecedents().map(one).collect()
    }

    pub(super) fn runs_json(&self) -> Option<Value> {
        let found = &self.hunt.dead_ends.as_ref()?.runs;
        let stored = json!(found);
        Some(json!({ "kind": stored["kind"], "cycles": stored["cycles"], "summary": describe_runs(found) }))
    }

    pub(super) fn over_constraints_json(&self) -> Vec<Value> {
        let hunt = self.hunt;
        let one = |(check, found): &(OverconstraintCheck, Option<Conflict>)| {
            let found = found.as_ref()?;
            let (kind, name) = match *check {
                OverconstraintCheck::Runs { .. } => ("runs", None),
                OverconstraintCheck::Target { property } => {
                    ("target", property.map(|it| hunt.design.target[it].as_str()))
                }
                OverconstraintCheck::Waypoint { waypoint, .. } => {
                    ("waypoint", Some(goal_name(hunt, Some(waypoint))))
                }
            };
            Some(json!({
                "kind": kind,
                "name": name,
                "from_cycle": hunt.graph[check.start()].cycles,
                "assumptions": found.assumptions,
                "is_minimal": found.is_minimal,
                "cycle": found.cycle,
                "until": found.until,
                "summary": conflict(hunt, *check, found),
            }))
        };
        hunt.overconstraints.iter().filter_map(one).collect()
    }
}
