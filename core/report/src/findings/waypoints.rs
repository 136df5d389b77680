//! Where the waypoints lie on a trace, and what came of the jobs for them.

use std::collections::BTreeMap;

use cairn_exchange::Role;
use cairn_hunt::words::basis;
use cairn_hunt::{Counterexample, Necessity, Waypoint, WaypointHit, WaypointId};

use super::Report;

impl Report<'_> {
    /// The waypoints on a trace, in the order of their cycles.
    pub(crate) fn waypoint_hits(&self, cex: usize) -> Vec<(&Waypoint, WaypointHit)> {
        let hits = self.hunt.counterexamples.get(cex).into_iter().flat_map(|it| it.hits.iter().flatten());
        let mut chain: Vec<_> = hits.map(|&it| (&self.hunt.graph[it.waypoint], it)).collect();
        chain.sort_by_key(|(_, hit)| hit.cycle);
        chain
    }

    /// Those of the first trace that tell its story. Of the marks that cairn has put there by itself, that leaves out any
    /// about its own monitors, and any in a cycle that has a waypoint with a greater claim or fewer words.
    pub(crate) fn telling_hits(&self) -> Vec<(&Waypoint, WaypointHit)> {
        let is_mark = |(waypoint, hit): &(&Waypoint, WaypointHit)| {
            hit.role == Role::Observed
                && waypoint.source.is_some()
                && self.hunt.llm_reply_of(waypoint).is_none()
        };
        let mut hits = self.waypoint_hits(0);
        hits.retain(|it| !is_mark(it) || !it.0.candidate().predicate.contains("\\$"));
        hits.sort_by_key(|it| (it.1.cycle, is_mark(it).then(|| it.0.candidate().predicate.len())));
        hits.dedup_by(|later, earlier| is_mark(later) && later.1.cycle == earlier.1.cycle);
        hits
    }

    /// Whether a waypoint is necessary for the first counterexample that hits it.
    pub(crate) fn necessity(&self, waypoint: WaypointId) -> Option<Necessity> {
        let is_on = |cex: &&Counterexample| cex.hits.iter().flatten().any(|it| it.waypoint == waypoint);
        self.hunt.counterexamples.iter().find(is_on).map(|cex| self.hunt.necessity(cex, waypoint))
    }

    /// Why the gate rejected a candidate, or else how many of its jobs had each outcome.
    pub(crate) fn job_outcomes(&self, waypoint: &Waypoint) -> String {
        if let Some(refusal) = waypoint.refusal() {
            return format!("rejected as {refusal}");
        }
        let mut outcomes: BTreeMap<String, usize> = BTreeMap::new();
        for end in waypoint.jobs.iter().filter_map(|&id| self.hunt[id].job_end()) {
            let basis = basis(end).map(|basis| format!(" ({basis})")).unwrap_or_default();
            *outcomes.entry(format!("{}{basis}", end.outcome)).or_default() += 1;
        }
        outcomes.iter().map(|(outcome, times)| format!("{times} {outcome}")).collect::<Vec<_>>().join(", ")
    }
}
