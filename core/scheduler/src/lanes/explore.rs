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
        let root = self.preferred().filter(|_| restarts % EXPLORERS_PER_RESET < EXPLORERS_PER_RESET - 1);
        let latest =
            self.unexplored(NEAR_RESET).next_back().filter(|_| restarts % 2 == usize::from(hunt.closed == 0));
        let start = self.unexplored_depths().or(latest).or(root).unwrap_or(StartId::RESET);
        let passed =
            hunt.graph.waypoints().filter(|(_, it)| it.passed().is_some() && !it.candidate().unreachable);
        let mut watch: Vec<_> = passed.filter(|&(id, _)| hunt.refutation(id).is_none()).collect();
        watch.sort_by_key(|(_, waypoint)| (waypoint.source.is_some(), waypoint.rank));
        let watch = watch.into_iter().take(WATCHED).map(|(id, _)| id).collect();
        let is_quiet = self.is_quiet_try(restarts);
        let job = Job { seed: self.fresh_seed(), watch, is_quiet, ..self.plain_job(start, None) };
        let limits = Limits {
            patience_ms: Some(PATIENCE_MS * luby(restarts as u64 + 1)),
            total_ms: Some(EXPLORATION_MS.max(spent) + u64::from(hunt.graph[start].cycles) / CYCLES_PER_MS),
        };
        let cost = EXPLORED + self.start_cost(hunt.graph[start].root);
        Some(Lane::Explore.start(explorers[restarts % explorers.len()], cost, limits, Work::Job(job)))
    }

    /// The waypoint states more than so many cycles from reset that no explorer has started from.
    fn unexplored(&self, cycles: u32) -> impl DoubleEndedIterator<Item = StartId> {
        let is_untried = move |&(id, start): &(StartId, &Start)| {
            let is_far = start.cycles > cycles && start.root == self.preferred().unwrap_or(StartId::RESET);
            start.arrived
                && is_far
                && !self.hunt.is_dead(id)
                && self.attempts(Lane::Explore, id, None).is_empty()
        };
        self.hunt.graph.starts().filter(is_untried).map(|(id, _)| id)
    }

    /// The best waypoint state that lies beyond all that explorers have reached from reset, unless one is at work there.
    pub fn unexplored_depths(&self) -> Option<StartId> {
        let reach = self.explorers_reach();
        let is_deep = |id: TaskId| self.hunt.graph[self.hunt.job(id).start].cycles > reach;
        self.unexplored(reach)
            .min_by_key(|&id| self.start_cost(id))
            .filter(|_| !self.open_in(Lane::Explore).any(is_deep))
    }

    /// Half the longest run of any explorer from reset, since those wander, and at least what one soon reaches.
    pub fn explorers_reach(&self) -> u32 {
        let reaches =
            self.attempts(Lane::Explore, StartId::RESET, None).iter().map(|&id| self.hunt[id].reach / 2);
        reaches.fold(DEEP_CYCLES, u32::max)
    }
}

/// Luby's sequence: 1, 1, 2, 1, 1, 2, 4 and so on, from term 1.
fn luby(mut term: u64) -> u64 {
    while !(term + 1).is_power_of_two() {
        term -= (1 << term.ilog2()) - 1;
    }
    term.div_ceil(2)
}
