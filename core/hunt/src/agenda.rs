//! The guided lane: a best-first search over pairs of a reached state and a goal.
//!
//! Every task has a cost, and the cheapest runs next. A step along the best-ranked waypoints costs
//! little, so a good plan is followed to its end. A miss makes its next try dearer, so the hunt
//! backs out of dead ends and comes back to them later with more time.

use std::cmp::Reverse;

use cairn_exchange::Outcome;

use crate::schedule::PROPOSAL_LIMITS;
use crate::*;

/// What each choice adds to the cost.
const STEP: u32 = 1;
const PER_RANK: u32 = 2;
const OUT_OF_ORDER: u32 = 2;
const FAILED_PLAN: u32 = 2;
const OTHER_START: u32 = 3;
const ANALYSE_WAYPOINT: u32 = 3;
const REPLAN: u32 = 3;
const NEAR_MISS: u32 = 4;
pub(crate) const EXPLORED: u32 = 4;
const UNPROMPTED: u32 = 12;
const RETRY: u32 = 6;
/// For a start from reset, where there is a recorded run to go on from.
const FROM_SCRATCH: u32 = 20;

/// After so many rounds of all backends, a pair is given up.
const ROUNDS: usize = 10;
/// Proposers are not asked for more than this.
const MOST_CANDIDATES: usize = 1000;
/// A state may be doomed by its last cycles, so later rounds start before them.
const BACK_OFF: [u32; 4] = [0, 8, 24, 64];
/// The first round's bound on a search for the target, and its time. Each round doubles the time.
const FIRST_BOUND: u32 = 24;
const FIRST_MS: u64 = 150;
/// From reset, that search is only the occasion for an analysis: the direct lane does it in earnest.
const GLANCE_MS: u64 = 3;
/// From a waypoint it is soon over or hopeless at first, and each round has four times as long.
const LAST_STEP_MS: u64 = 25;

#[derive(Clone, Copy)]
enum Item {
    Pair(StartId, Option<WaypointId>),
    Analyse(TaskId, usize),
    Propose(About, usize),
}

impl State {
    /// The cheapest task, and among those the one about the newest state.
    pub(crate) fn agenda(&self) -> Option<Task> {
        let backends = [self.backends(false), self.backends(true)];
        let hints: Vec<WaypointId> =
            self.graph.waypoints().filter(|(_, w)| w.is_hint()).map(|(id, _)| id).collect();
        let pairs = self.graph.starts().flat_map(|(id, start)| {
            let goals =
                self.graph.successors(start.last()).chain(hints.iter().copied()).map(Some).chain([None]);
            let backends = &backends;
            goals.filter_map(move |goal| {
                let cost = self.pair_cost(id, goal, backends[usize::from(goal.is_some())].len())?;
                Some((cost, id, Item::Pair(id, goal)))
            })
        });
        let room = self.graph.waypoints().len() < MOST_CANDIDATES;
        // Two proposals at once could give their candidates the same ids.
        let proposing = self.is_proposing();
        let is_due =
            |&(.., item): &(u32, StartId, Item)| room && !(proposing && matches!(item, Item::Propose(..)));
        let questions = self.follow_ups().chain(self.unprompted()).filter(is_due);
        let (cost, _, item) =
            questions.chain(pairs).min_by_key(|&(cost, start, _)| (cost, Reverse(start)))?;
        let (plugin, limits, work) = match item {
            Item::Pair(start, goal) => self.attempt(start, goal, &backends[usize::from(goal.is_some())]),
            Item::Analyse(job, plugin) => {
                let Job { start, goal, .. } = *self.job(job);
                let earlier = self
                    .attempts(Lane::Guided, start, goal)
                    .iter()
                    .filter(|&&id| !self[id].followers.is_empty() && id < job);
                let effort = 1 + earlier.count() as u32;
                let limits =
                    Limits { patience_ms: None, total_ms: Some(FIRST_MS << effort.min(ROUNDS as u32)) };
                (plugin, limits, Work::Analysis { job, effort })
            }
            Item::Propose(about, plugin) => (plugin, PROPOSAL_LIMITS, Work::Proposal { about }),
        };
        Some(Task { plugin, lane: Lane::Guided, cost, limits, work })
    }

    fn is_proposing(&self) -> bool {
        self.open_tasks().any(|(_, open)| self.plugin_of(&open.task).calling == Calling::Proposer)
    }

    /// Only a pair's last miss is followed up, so another try would throw away what is being learnt from this one.
    fn is_being_studied(&self, miss: TaskId) -> bool {
        let mut followers = self[miss].followers.iter().map(|&id| &self[id]);
        followers.any(|it| it.task.lane == Lane::Guided && (it.ending.is_none() || self.is_proposing()))
    }

    /// In the order in which they try. The target comes with no measure, so it is left to exhaustive
    /// search if a proposer can turn a miss into waypoints.
    fn backends(&self, for_waypoint: bool) -> Vec<usize> {
        use Calling::*;
        let has = |calling| self.plugins(calling).next().is_some();
        let is_aided = has(Exhaustive) && (has(Proposer) || self.adviser().is_some());
        let order: &[Calling] = match (for_waypoint, is_aided) {
            (true, _) => &[Climbing, Exploring, Exhaustive],
            (false, true) => &[Exhaustive],
            (false, false) => &[Exhaustive, Climbing, Exploring],
        };
        order.iter().flat_map(|&calling| self.plugins(calling)).collect()
    }

    pub(crate) fn start_cost(&self, start: StartId) -> u32 {
        let (is_aside, start) = (start == StartId::RESET && self.preferred().is_some(), &self.graph[start]);
        let cost = |job| self[job].task.cost + if start.arrived { 0 } else { NEAR_MISS };
        start.job().map_or(if is_aside { FROM_SCRATCH } else { 0 }, cost)
    }

    /// `None` if the pair is not worth another job.
    fn pair_cost(&self, start: StartId, goal: Option<WaypointId>, backends: usize) -> Option<u32> {
        let attempts = self.attempts(Lane::Guided, start, goal);
        if attempts.len() >= ROUNDS * backends {
            return None;
        }
        // Only the cycles before a dead start are worth another look.
        if self.is_dead(start) && (goal.is_some() || self.back_off(start, attempts) == 0) {
            return None;
        }
        if let Some(&last) = attempts.last() {
            let closed = match self[last].outcome()? {
                Outcome::Unreachable | Outcome::Vacuous | Outcome::UnreachedWithinBound if goal.is_some() => {
                    true
                }
                Outcome::Unreachable | Outcome::Vacuous => self.back_off(start, attempts) == 0,
                _ => false,
            };
            if closed && !self.job(last).is_quiet || self.is_being_studied(last) {
                return None;
            }
        }
        let own = match goal {
            Some(goal) => self.waypoint_cost(start, goal)?,
            // The end of a plan is where the target was expected.
            None if self.ends_a_plan(start) => 0,
            None => STEP,
        };
        let retry = if self.graph[start].root == start && goal.is_none() { REPLAN } else { RETRY };
        Some(self.start_cost(start) + own + retry * attempts.len() as u32)
    }

    fn ends_a_plan(&self, start: StartId) -> bool {
        let start = &self.graph[start];
        start.arrived && start.job().is_some() && self.graph.successors(start.last()).next().is_none()
    }

    fn waypoint_cost(&self, start: StartId, goal: WaypointId) -> Option<u32> {
        let (waypoint, here) = (&self.graph[goal], &self.graph[start]);
        let after = &waypoint.passed()?.after;
        let is_next =
            here.cycle_of(goal).is_none() && after.iter().all(|&before| here.cycle_of(before).is_some());
        if !is_next
            || self.bound(start, goal) == Some(0)
            || self.status(waypoint) == cairn_exchange::Status::Refuted
            || waypoint.candidate().unreachable && self.plugins(Calling::Proving).next().is_some()
        {
            return None;
        }
        let Some(source) = waypoint.source else {
            return Some(if here.last().is_none_or(|last| after.contains(&last)) { 0 } else { OUT_OF_ORDER });
        };
        // The next link of a chain was ranked with the first.
        if here.last().is_some_and(|last| after.contains(&last) && self.graph[last].source == Some(source)) {
            return Some(0);
        }
        let rank = PER_RANK * (waypoint.rank.clamp(1, 100) - 1);
        Some(match self[source].task.follows() {
            Some(miss) if self.job(miss).start == start => STEP + rank,
            Some(_) => STEP + rank + OTHER_START,
            None => self[source].task.cost + STEP + rank,
        })
    }

    /// What is left of a waypoint's `within`.
    pub(crate) fn bound(&self, start: StartId, goal: WaypointId) -> Option<u32> {
        let (waypoint, start) = (&self.graph[goal], &self.graph[start]);
        let since =
            waypoint.passed()?.after.iter().filter_map(|&before| start.cycle_of(before)).max().unwrap_or(0);
        Some(waypoint.candidate().within?.saturating_add(since + 1).saturating_sub(start.cycles))
    }

    /// A search that ran out of time within a few cycles says nothing against its start.
    fn back_off(&self, start: StartId, attempts: &[TaskId]) -> u32 {
        let is_hasty =
            |id: TaskId| self[id].outcome() == Some(Outcome::Timeout) && self[id].depth < BACK_OFF[1];
        let (start, misses) = (&self.graph[start], attempts.iter().filter(|&&id| !is_hasty(id)).count());
        BACK_OFF[misses % BACK_OFF.len()].min(start.cycles.saturating_sub(start.first.max(1)))
    }

    fn attempt(&self, start: StartId, goal: Option<WaypointId>, backends: &[usize]) -> (usize, Limits, Work) {
        let attempts = self.attempts(Lane::Guided, start, goal);
        let (plugin, round) = (backends[attempts.len() % backends.len()], attempts.len() / backends.len());
        // What is out of reach of quiet runs is left to the others.
        let is_ruled_out = |&id: &TaskId| match self[id].outcome() {
            Some(Outcome::UnreachedWithinBound) => goal.is_some(),
            outcome => outcome == Some(Outcome::Unreachable),
        };
        let is_quiet = self.is_quiet_try(round) && !attempts.iter().any(is_ruled_out);
        let mut job = Job { is_quiet, ..self.plain_job(start, goal) };
        if round > 0 || attempts.iter().any(|&id| self[id].outcome() == Some(Outcome::Reached)) {
            job.seed = self.fresh_seed();
        }
        let (calling, mut millis) = (self.settings.plugins[plugin].calling, FIRST_MS << round);
        match goal {
            Some(goal) => {
                job.bound = self.bound(start, goal);
                let waypoint = &self.graph[goal];
                millis *= match waypoint.source {
                    Some(task) if self[task].task.lane != Lane::Model => 1,
                    // The climb gains no height until it has found a measure of its own.
                    _ if calling == Calling::Climbing && waypoint.candidate().measure.is_empty() => 8,
                    _ => 2,
                };
            }
            None if calling != Calling::Exhaustive => {}
            None => {
                job.back_off = self.back_off(start, attempts);
                job.bound = Some(job.back_off + FIRST_BOUND * (round as u32 + 1));
                millis = if start == StartId::RESET { GLANCE_MS } else { LAST_STEP_MS << (2 * round) };
            }
        }
        let limits = match calling {
            // A climb is worth its time for as long as it gains height.
            Calling::Climbing => Limits { patience_ms: Some(millis), total_ms: Some(32 * millis) },
            _ => Limits { patience_ms: None, total_ms: Some(millis) },
        };
        (plugin, limits, Work::Job(job))
    }

    /// Each miss goes to the analysers, and then with their findings to the proposers.
    fn follow_ups(&self) -> impl Iterator<Item = (u32, StartId, Item)> {
        let guided = self.attempts.iter().filter(|((lane, ..), _)| *lane == Lane::Guided);
        let is_advised = self.adviser().is_some();
        guided.filter_map(move |(&(_, start, goal), attempts)| {
            let id = *attempts.last()?;
            let missed = matches!(
                self[id].outcome()?,
                Outcome::UnreachedWithinBound | Outcome::Timeout | Outcome::Unknown
            );
            let followers = || self[id].followers.iter().map(|&follower| &self[follower]);
            let unasked =
                |calling| self.plugins(calling).find(|&plugin| followers().all(|f| f.task.plugin != plugin));
            let proposer = unasked(Calling::Proposer);
            (missed && (proposer.is_some() || is_advised)).then_some(())?;
            let item = match unasked(Calling::Analyser) {
                Some(analyser) => Item::Analyse(id, analyser),
                None if followers().all(|follower| follower.ending.is_some()) => {
                    Item::Propose(About::Miss { job: id }, proposer?)
                }
                None => return None,
            };
            let doubt = if goal.is_some() {
                ANALYSE_WAYPOINT
            } else {
                FAILED_PLAN * u32::from(self.ends_a_plan(start))
            };
            Some((self[id].task.cost + doubt, start, item))
        })
    }

    /// Each proposer is asked for waypoints from reset, again and again until it has no more.
    fn unprompted(&self) -> impl Iterator<Item = (u32, StartId, Item)> {
        self.plugins(Calling::Proposer).filter_map(|plugin| {
            let asked = |task: &&TaskState| {
                !task.is_void
                    && task.task.plugin == plugin
                    && task.task.work == Work::Proposal { about: About::Start }
            };
            let cost = match self.tasks.iter().rfind(asked) {
                Some(TaskState { task, ending: Some((Ending::Proposal(1..), _)), .. }) => {
                    task.cost + 2 * RETRY
                }
                Some(_) => return None,
                None => UNPROMPTED,
            };
            Some((cost, StartId::RESET, Item::Propose(About::Start, plugin)))
        })
    }
}
