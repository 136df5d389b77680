//! Where the waypoints lie on a trace, and what came of the jobs for them.

use std::collections::BTreeMap;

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
