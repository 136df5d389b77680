//! The lane that searches for the target with no plan.

use super::*;
use crate::tuning::explore::*;

impl Planner<'_> {
    /// Starts an explorer. Explorers take turns to start afresh, because the first run to reach a value uses up its
    /// novelty even if that run is doomed. Every second one starts from the latest waypoint that none has tried. After
    /// a failure the first one does, since the next property may fail just beyond that.
    pub fn explore(&self) -> Option<Step> {
        let restarts = self.explorers().filter(|&id| !self.is_brief(id)).count();
        let is_from_waypoint = restarts % 2 == usize::from(self.hunt.closed == 0);
        let latest = self.unexplored(NEAR_RESET).next_back().filter(|_| is_from_waypoint);
        let start = self.unexplored_depths().or(latest).unwrap_or_else(|| self.root(restarts));
        let way_ms = u64::from(self.hunt.graph[start].cycles) / CYCLES_PER_MS;
        let plugins = Vec::from_iter(self.plugins(PluginKind::Exploring));
        self.explorer(&plugins, start, restarts, EXPLORATION_MS.max(self.explored_ms()) + way_ms)
    }

    /// The next step of the brief explorers, if they have had less than their share. An explorer whose first runs were
    /// doomed may find novelty for ever, so patience alone does not end it.
    pub fn explore_briefly(&self) -> Option<Step> {
        let (brief, lasting): (Vec<_>, Vec<_>) = self.explorers().partition(|&id| self.is_brief(id));
        if let Some(&id) = brief.iter().find(|&&id| self.hunt[id].ending.is_none()) {
            return self.turn_for(id);
        }
        let time = |jobs: &[TaskId]| jobs.iter().map(|&id| self.hunt[id].spent_ms).sum::<u64>();
        let is_owed = BRIEF_PRICE * time(&brief) + BRIEF_MS < time(&lasting) && brief.len() < MOST_BRIEF;
        let is_near = self.lanes.deepest / BRIEF_REACH <= self.explorers_reach();
        (is_owed && is_near).then_some(())?;
        let quick = self.plugins(PluginKind::Exploring).filter(|it| self.lanes.quick_explorers.contains(it));
        self.explorer(&Vec::from_iter(quick), self.root(brief.len()), brief.len(), BRIEF_MS)
    }

    pub fn is_brief(&self, id: TaskId) -> bool {
        self[id].lane == Lane::Explore && self[id].limits.total_ms == Some(BRIEF_MS)
    }

    fn explorers(&self) -> impl Iterator<Item = TaskId> {
        self.attempts_in(Lane::Explore).flatten().copied()
    }

    fn explored_ms(&self) -> u64 {
        self.lanes.time_ms.get(&Lane::Explore).map_or(0, |it| it.0)
    }

    /// Where an explorer starts afresh, after so many others of its kind.
    fn root(&self, restarts: usize) -> StartId {
        let is_from_reset = restarts % EXPLORERS_PER_RESET == EXPLORERS_PER_RESET - 1;
        self.preferred().filter(|_| !is_from_reset).unwrap_or(StartId::RESET)
    }

    fn explorer(&self, plugins: &[usize], start: StartId, restarts: usize, millis: u64) -> Option<Step> {
        let hunt = self.hunt;
        let most = self.explored_ms() / SHORTEST_MS + 2 * hunt.run().jobs as u64;
        if plugins.is_empty() || self.explorers().count() as u64 > most {
            return None;
        }
        let passed =
            hunt.graph.waypoints().filter(|(_, it)| it.passed().is_some() && !it.candidate().unreachable);
        let mut watch: Vec<_> = passed.filter(|&(id, _)| hunt.refutation(id).is_none()).collect();
        watch.sort_by_key(|(_, waypoint)| (waypoint.source.is_some(), waypoint.rank));
        let watch = watch.into_iter().take(WATCHED).map(|(id, _)| id).collect();
        let is_quiet = self.is_quiet_try(restarts);
        let job = Job { seed: self.fresh_seed(), watch, is_quiet, ..self.plain_job(start, None) };
        let limits =
            Limits { patience_ms: Some(PATIENCE_MS * luby(restarts as u64 + 1)), total_ms: Some(millis) };
        let cost = EXPLORED + self.start_cost(hunt.graph[start].root);
        Some(Lane::Explore.start(plugins[restarts % plugins.len()], cost, limits, Work::Job(job)))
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
        let is_deep =
            |id: TaskId| !self.is_brief(id) && self.hunt.graph[self.hunt.job(id).start].cycles > reach;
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
