//! The lane that searches for the target with no plan.

use super::*;
use crate::tuning::explore::*;

impl Planner<'_> {
    /// Starts an explorer. Explorers take turns to start afresh, because the first run to reach a value uses up its
    /// novelty even if that run is doomed. Every second one starts from the latest waypoint that none has tried. After
    /// a failure the first one does, since the next property may fail just beyond that.
    pub fn explore(&self) -> Option<Step> {
        let (hunt, restarts) = (self.hunt, self.attempts_in(Lane::Explore).map(Vec::len).sum::<usize>());
        let spent = self.lanes.time_ms.get(&Lane::Explore).map_or(0, |it| it.0);
        let explorers: Vec<usize> = self.plugins(PluginKind::Exploring).collect();
        if explorers.is_empty() || restarts as u64 > spent / SHORTEST_MS + 2 * hunt.run().jobs as u64 {
            return None;
        }
        let is_untried = |&(id, start): &(StartId, &Start)| {
            let is_far =
                start.cycles > NEAR_RESET && start.root == self.preferred().unwrap_or(StartId::RESET);
            start.arrived && is_far && !hunt.is_dead(id) && self.attempts(Lane::Explore, id, None).is_empty()
        };
        let root = self.preferred().filter(|_| restarts % EXPLORERS_PER_RESET < EXPLORERS_PER_RESET - 1);
        let latest =
            hunt.graph.starts().rfind(is_untried).filter(|_| restarts % 2 == usize::from(hunt.closed == 0));
        let start = latest.map_or(root.unwrap_or(StartId::RESET), |(id, _)| id);
        let passed =
            hunt.graph.waypoints().filter(|(_, it)| it.passed().is_some() && !it.candidate().unreachable);
        let mut watch: Vec<_> = passed.filter(|&(id, _)| hunt.refutation(id).is_none()).collect();
        watch.sort_by_key(|(_, waypoint)| (waypoint.source.is_some(), waypoint.rank));
        let watch = watch.into_iter().take(WATCHED).map(|(id, _)| id).collect();
        let is_quiet = self.is_quiet_try(restarts);
        let job = Job { seed: self.fresh_seed(), watch, is_quiet, ..self.plain_job(start, None) };
        let limits = Limits {
            patience_ms: Some(PATIENCE_MS * luby(restarts as u64 + 1)),
            total_ms: Some(EXPLORATION_MS.max(spent)),
        };
        let cost = EXPLORED + self.start_cost(hunt.graph[start].root);
        Some(Lane::Explore.start(explorers[restarts % explorers.len()], cost, limits, Work::Job(job)))
    }
}

/// Luby's sequence: 1, 1, 2, 1, 1, 2, 4 and so on, from term 1.
fn luby(mut term: u64) -> u64 {
    while !(term + 1).is_power_of_two() {
        term -= (1 << term.ilog2()) - 1;
    }
    term.div_ceil(2)
}
