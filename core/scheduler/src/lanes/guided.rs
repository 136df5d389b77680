//! The guided lane: a best-first search over pairs of a reached state and a goal.
//!
//! Every task has a cost, and the cheapest runs next. A step along the best-ranked waypoints costs little, so a good
//! plan is followed to its end. A miss makes its next try more expensive, so the hunt backs out of dead ends and comes
//! back to them later with more time.

use std::cmp::Reverse;

use super::*;
use crate::tuning::guided::*;

#[derive(Clone, Copy)]
enum Item {
    Pair(StartId, Option<WaypointId>),
    Analyse(TaskId, usize),
    Propose(About, usize),
}

impl Planner<'_> {
    /// Starts the cheapest task. Among equals, it takes the one about the newest state.
    pub fn agenda(&self) -> Option<Step> {
        let backends = [self.backends(false), self.backends(true)];
        let hints: Vec<WaypointId> =
            self.hunt.graph.waypoints().filter(|(_, w)| w.is_hint()).map(|(id, _)| id).collect();
        let pairs = self.hunt.graph.starts().flat_map(|(id, start)| {
            let goals =
                self.hunt.graph.successors(start.last()).chain(hints.iter().copied()).map(Some).chain([None]);
            let backends = &backends;
            goals.filter_map(move |goal| {
                let cost = self.pair_cost(id, goal, backends[usize::from(goal.is_some())].len())?;
                Some((cost, id, Item::Pair(id, goal)))
            })
        });
        let room = self.hunt.graph.waypoints().len() < MOST_CANDIDATES;
        // Two proposals at once could give their candidates the same ids.
        let proposing = self.is_proposing();
        let is_due =
            |&(.., item): &(u32, StartId, Item)| room && !(proposing && matches!(item, Item::Propose(..)));
        let consultations = self.follow_ups().chain(self.unprompted()).filter(is_due);
        let (cost, _, item) =
            consultations.chain(pairs).min_by_key(|&(cost, start, _)| (cost, Reverse(start)))?;
        Some(match item {
            Item::Pair(start, goal) => {
                self.attempt(start, goal, cost, &backends[usize::from(goal.is_some())])
            }
            Item::Analyse(job, plugin) => {
                let attempts =
                    self.attempts(Lane::Guided, self.hunt.job(job).start, self.hunt.job(job).goal());
                let earlier = attempts.iter().filter(|&&id| self.followers(id).next().is_some() && id < job);
                let effort = 1 + earlier.count() as u32;
                let limits = Limits::total(FIRST_MS << effort.min(ROUNDS as u32));
                Lane::Guided.start(plugin, cost, limits, Work::Analysis { job, effort })
            }
            Item::Propose(about, plugin) => self.propose(plugin, cost, about),
        })
    }

    pub fn is_proposing(&self) -> bool {
        self.hunt.open_tasks().any(|(_, open)| self.kind_of(open.plugin) == PluginKind::Proposer)
    }

    fn followers(&self, miss: TaskId) -> impl Iterator<Item = &TaskRecord> {
        self.hunt[miss].followers.iter().filter(|&&id| !self[id].is_void).map(|&id| &self.hunt[id])
    }

    /// Whether a miss is being followed up. Only a pair's last miss is, so another try would throw that work away.
    fn is_being_studied(&self, miss: TaskId) -> bool {
        self.followers(miss).any(|it| it.ending.is_none() || self.is_proposing())
    }

    /// The backends for a waypoint or for the target, in the order in which they try. The target comes with no measure,
    /// so it is left to exhaustive search if a proposer can turn a miss into waypoints.
    fn backends(&self, for_waypoint: bool) -> Vec<usize> {
        use PluginKind::*;
        let has = |kind| self.plugins(kind).next().is_some();
        let is_aided = has(Exhaustive) && (has(Proposer) || self.adviser().is_some());
        let order: &[PluginKind] = match (for_waypoint, is_aided) {
            (true, _) => &[Climbing, Exploring, Exhaustive],
            (false, true) => &[Exhaustive],
            (false, false) => &[Exhaustive, Climbing, Exploring],
        };
        order.iter().flat_map(|&kind| self.plugins(kind)).collect()
    }

    pub fn start_cost(&self, start: StartId) -> u32 {
        let (is_aside, start) =
            (start == StartId::RESET && self.preferred().is_some(), &self.hunt.graph[start]);
        let cost = |job| self[job].cost + if start.arrived { 0 } else { NEAR_MISS };
        start.job().map_or(if is_aside { FROM_SCRATCH } else { 0 }, cost)
    }

    /// The cost of another job for a start and a goal. `None` if the pair is not worth one.
    fn pair_cost(&self, start: StartId, goal: Option<WaypointId>, backends: usize) -> Option<u32> {
        let attempts = self.attempts(Lane::Guided, start, goal);
        if attempts.len() >= ROUNDS * backends {
            return None;
        }
        // Only the cycles before a dead start are worth another look.
        if self.hunt.is_dead(start) && (goal.is_some() || self.back_off(start, attempts) == 0) {
            return None;
        }
        if let Some(&last) = attempts.last() {
            let closed = match self.hunt[last].outcome()? {
                Outcome::Unreachable | Outcome::Vacuous | Outcome::UnreachedWithinBound if goal.is_some() => {
                    true
                }
                Outcome::Unreachable | Outcome::Vacuous => self.back_off(start, attempts) == 0,
                _ => false,
            };
            if closed && !self.hunt.job(last).is_quiet || self.is_being_studied(last) {
                return None;
            }
        }
        let own = match goal {
            Some(goal) => self.waypoint_cost(start, goal)?,
            // The end of a plan is where the target was expected.
            None if self.ends_a_plan(start) => 0,
            None => STEP,
        };
        let retry = if self.hunt.graph[start].root == start && goal.is_none() { REPLAN } else { RETRY };
        Some(self.start_cost(start) + own + retry * attempts.len() as u32)
    }

    fn ends_a_plan(&self, start: StartId) -> bool {
        let start = &self.hunt.graph[start];
        start.arrived && start.job().is_some() && self.hunt.graph.successors(start.last()).next().is_none()
    }

    fn waypoint_cost(&self, start: StartId, goal: WaypointId) -> Option<u32> {
        let (waypoint, here) = (&self.hunt.graph[goal], &self.hunt.graph[start]);
        let after = &waypoint.passed()?.after;
        if here.cycle_of(goal).is_some()
            || !here.leads_to(waypoint)
            || self.hunt.graph.bound(start, goal) == Some(0)
            || self.hunt.status(waypoint) == Status::Refuted
            || waypoint.candidate().unreachable && self.plugins(PluginKind::Proving).next().is_some()
        {
            return None;
        }
        let Some(source) = waypoint.source else {
            return Some(if here.last().is_none_or(|last| after.contains(&last)) { 0 } else { OUT_OF_ORDER });
        };
        // The next link of a chain was ranked with the first.
        let is_link =
            |last: WaypointId| after.contains(&last) && self.hunt.graph[last].source == Some(source);
        if here.last().is_some_and(is_link) {
            return Some(0);
        }
        let rank = PER_RANK * (waypoint.rank.clamp(1, 100) - 1);
        Some(match self.hunt[source].follows() {
            Some(miss) if self.hunt.job(miss).start == start => STEP + rank,
            Some(_) => STEP + rank + OTHER_START,
            None => self[source].cost + STEP + rank,
        })
    }

    /// How many cycles before `start` the next try begins. A timeout within a few cycles does not count as a miss.
    fn back_off(&self, start: StartId, attempts: &[TaskId]) -> u32 {
        let is_hasty = |id: TaskId| {
            self.hunt[id].outcome() == Some(Outcome::Timeout) && self.hunt[id].depth < BACK_OFF[1]
        };
        let (start, misses) = (&self.hunt.graph[start], attempts.iter().filter(|&&id| !is_hasty(id)).count());
        BACK_OFF[misses % BACK_OFF.len()].min(start.most_back_off())
    }

    fn attempt(&self, start: StartId, goal: Option<WaypointId>, cost: u32, backends: &[usize]) -> Step {
        let attempts = self.attempts(Lane::Guided, start, goal);
        let (plugin, round) = (backends[attempts.len() % backends.len()], attempts.len() / backends.len());
        // What is out of reach of quiet runs is left to the others.
        let is_ruled_out = |&id: &TaskId| match self.hunt[id].outcome() {
            Some(Outcome::UnreachedWithinBound) => goal.is_some(),
            outcome => outcome == Some(Outcome::Unreachable),
        };
        let is_quiet = self.is_quiet_try(round) && !attempts.iter().any(is_ruled_out);
        let mut job = Job { is_quiet, ..self.plain_job(start, goal) };
        if round > 0 || attempts.iter().any(|&id| self.hunt[id].outcome() == Some(Outcome::Reached)) {
            job.seed = self.fresh_seed();
        }
        let (kind, mut millis) = (self.kind_of(plugin), FIRST_MS << round);
        match goal {
            Some(goal) => {
                job.bound = self.hunt.graph.bound(start, goal);
                let waypoint = &self.hunt.graph[goal];
                millis *= match waypoint.source {
                    Some(task) if self[task].lane != Lane::Llm => 1,
                    // The climb gains no height until it has found a measure of its own.
                    _ if kind == PluginKind::Climbing && waypoint.candidate().measure.is_empty() => {
                        UNMEASURED_FACTOR
                    }
                    _ => HINT_FACTOR,
                };
            }
            None if kind != PluginKind::Exhaustive => {}
            None => {
                job.back_off = self.back_off(start, attempts);
                job.bound = Some(job.back_off + FIRST_BOUND * (round as u32 + 1));
                millis = if start == StartId::RESET { GLANCE_MS } else { LAST_STEP_MS << (2 * round) };
            }
        }
        let limits = match kind {
            // A climb is worth its time for as long as it gains height.
            PluginKind::Climbing => {
                Limits { patience_ms: Some(millis), total_ms: Some(CLIMB_FACTOR * millis) }
            }
            _ => Limits::total(millis),
        };
        Lane::Guided.start(plugin, cost, limits, Work::Job(job))
    }

    /// The follow-ups that are due. Each miss goes to the analysers, and then with their findings to the proposers.
    fn follow_ups(&self) -> impl Iterator<Item = (u32, StartId, Item)> {
        let is_advised = self.adviser().is_some();
        self.attempts_in(Lane::Guided).filter_map(move |attempts| {
            let id = *attempts.last()?;
            let (start, goal) = (self.hunt.job(id).start, self.hunt.job(id).goal());
            let missed = matches!(
                self.hunt[id].outcome()?,
                Outcome::UnreachedWithinBound | Outcome::Timeout | Outcome::Unknown
            );
            let unasked =
                |kind| self.plugins(kind).find(|&plugin| self.followers(id).all(|f| f.plugin != plugin));
            let proposer = unasked(PluginKind::Proposer);
            (missed && (proposer.is_some() || is_advised)).then_some(())?;
            let item = match unasked(PluginKind::Analyser) {
                Some(analyser) => Item::Analyse(id, analyser),
                None if self.followers(id).all(|follower| follower.ending.is_some()) => {
                    Item::Propose(About::Miss { job: id }, proposer?)
                }
                None => return None,
            };
            let own = if goal.is_some() {
                ANALYSE_WAYPOINT
            } else {
                FAILED_PLAN * u32::from(self.ends_a_plan(start))
            };
            Some((self[id].cost + own, start, item))
        })
    }

    /// The proposals that follow no miss. Each proposer is asked for waypoints from reset until it has no more.
    fn unprompted(&self) -> impl Iterator<Item = (u32, StartId, Item)> {
        self.plugins(PluginKind::Proposer).filter_map(|plugin| {
            let work = Work::Proposal { about: About::Start };
            let cost = match self.tried_since(0).rfind(|(_, task)| task.plugin == plugin && task.work == work)
            {
                Some((id, TaskRecord { ending: Some((Ending::Proposal(1..), _)), .. })) => {
                    self[id].cost + 2 * RETRY
                }
                Some(_) => return None,
                None => UNPROMPTED,
            };
            Some((cost, StartId::RESET, Item::Propose(About::Start, plugin)))
        })
    }
}
