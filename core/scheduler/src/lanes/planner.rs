//! The planner, with the queries on the evidence and the accounts that all lanes share.

use std::ops::Index;

use super::*;
use crate::tuning::planner::*;

/// The evidence and the accounts, for one decision. Indexing it gives a task's account.
#[derive(Clone, Copy)]
pub struct Planner<'p> {
    pub hunt: &'p Evidence,
    pub lanes: &'p Lanes,
}

impl Index<TaskId> for Planner<'_> {
    type Output = Account;

    fn index(&self, id: TaskId) -> &Account {
        &self.lanes.tasks[id.0]
    }
}

impl Planner<'_> {
    pub fn cancels(&self, id: TaskId) -> bool {
        self.is_interrupted()
            || !self.is_closing(id) && self.is_winding_up()
            || self.is_answered(id)
            || self.is_outdated(id)
            || self.lacks_helpers(id)
    }

    /// Whether a task searches for a failure that has been found, or for nothing that is still open.
    fn is_outdated(&self, id: TaskId) -> bool {
        let Some(Job { kind: JobKind::Target { properties }, .. }) = self.hunt[id].job() else {
            return false;
        };
        properties.iter().any(|&it| self.hunt.is_failing(it))
            || !properties.iter().any(|&it| self.hunt.is_open(it))
    }

    /// The properties that are searched for: they have no verdict, and no failing trace that waits for one.
    pub fn hunted(&self) -> impl Iterator<Item = usize> {
        self.hunt.open_properties().filter(|&place| !self.hunt.is_failing(place))
    }

    pub fn is_interrupted(&self) -> bool {
        self.hunt.stop == Some(Stop::User)
    }

    pub fn is_winding_up(&self) -> bool {
        let hunt = self.hunt;
        let holds_up_import = hunt.has_failing_trace() && hunt.has_import_left();
        hunt.stop.is_some() || self.hunted().next().is_none() || holds_up_import || hunt.approved.is_some()
    }

    pub fn is_searching(&self) -> bool {
        self.open().any(|id| self[id].lane != Lane::Inquire)
    }

    /// Whether a task shortens, explains or asks about a result, and so runs after the search has stopped.
    pub fn is_closing(&self, id: TaskId) -> bool {
        match &self.hunt[id].work {
            Work::Job(job) => job.shortens().is_some() || self[id].lane == Lane::Inquire,
            work => matches!(work, Work::Proposal { about: About::Failure } | Work::Explanation { .. }),
        }
    }

    pub fn open(&self) -> impl Iterator<Item = TaskId> {
        self.hunt.open_tasks().map(|(id, _)| id)
    }

    /// Whether a core is free, or will be once the cancelled tasks have ended.
    pub fn has_spare_core(&self) -> bool {
        self.busy_cores(|id| !self.cancels(id)) < self.hunt.run().jobs.max(1)
    }

    /// The cores that the tasks which `counts` accepts have, and that of a check. Workers have cores of their own.
    pub fn busy_cores(&self, counts: impl Fn(TaskId) -> bool) -> usize {
        let is_busy =
            |&id: &TaskId| self[id].granted_ms.is_some() && self[id].lane != Lane::Llm && counts(id);
        self.open().filter(is_busy).count()
            + usize::from(self.hunt.is_checking && self.hunt.run().launcher.is_none())
    }

    pub fn open_in(&self, lane: Lane) -> impl Iterator<Item = TaskId> {
        self.open().filter(move |&id| self[id].lane == lane)
    }

    /// The tasks that are not void, from the task numbered `first` on.
    pub fn tried_since(
        &self,
        first: usize,
    ) -> impl DoubleEndedIterator<Item = (TaskId, &TaskRecord)> + Clone {
        let ids = (first..self.hunt.tasks.len()).map(TaskId);
        ids.filter(|&id| !self[id].is_void).map(|id| (id, &self.hunt[id]))
    }

    pub fn attempts(&self, lane: Lane, start: StartId, goal: Option<WaypointId>) -> &[TaskId] {
        self.lanes.attempts.get(&(lane, start, goal)).map_or(&[], Vec::as_slice)
    }

    pub fn attempts_in(&self, lane: Lane) -> impl Iterator<Item = &Vec<TaskId>> {
        self.lanes.attempts.iter().filter(move |(key, _)| key.0 == lane).map(|(_, jobs)| jobs)
    }

    /// The places of the plugins of a kind that are still given work.
    pub fn plugins(&self, kind: PluginKind) -> impl Iterator<Item = usize> + Clone {
        let is_sound = |place| self.lanes.errors.get(&place).is_none_or(|&errors| errors < MOST_ERRORS);
        (0..self.hunt.settings.plugins.len())
            .filter(move |&place| self.kind_of(place) == kind && is_sound(place))
    }

    pub fn kind_of(&self, plugin: usize) -> PluginKind {
        self.hunt.settings.plugins[plugin].kind
    }

    pub fn round_age_ms(&self) -> u64 {
        self.hunt.elapsed_ms() - self.lanes.round_ms
    }

    /// A job for a waypoint with all that it holds, or for the open properties.
    pub fn plain_job(&self, start: StartId, goal: Option<WaypointId>) -> Job {
        let properties = self.hunted().collect();
        let Some(waypoint) = goal else { return Job::new(JobKind::Target { properties }, start) };
        let holding = self.hunt.graph[waypoint].candidate().holding.clone();
        Job::new(JobKind::Waypoint { waypoint, holding, properties }, start)
    }

    pub fn propose(&self, plugin: usize, cost: u32, about: About) -> Step {
        Lane::Guided.start(plugin, cost, Limits::total(PROPOSAL_MS), Work::Proposal { about })
    }

    /// The end of the imported trace, unless a proof shows that the target is out of reach from there.
    pub fn preferred(&self) -> Option<StartId> {
        self.hunt.graph.imported_start.filter(|&start| !self.hunt.is_dead(start))
    }

    /// Whether a search that has had so many tries should keep an inferred reset from coming again.
    pub fn is_quiet_try(&self, tries: usize) -> bool {
        self.hunt.may_be_quiet() && tries % LOUD_SHARE < LOUD_SHARE - 1
    }

    /// The seed for the next task. It is never 0, which asks for the plainest answer.
    pub fn fresh_seed(&self) -> u32 {
        // A replay needs the same seeds under any compiler, which the standard hasher does not promise.
        let mut random = fastrand::Rng::with_seed(self.hunt.settings.seed.parse().unwrap_or(0));
        fastrand::Rng::with_seed(random.u64(..) ^ self.hunt.tasks.len() as u64).u32(1..)
    }
}

/// A job that searches for a failure of these properties.
pub fn target_job(start: StartId, properties: impl IntoIterator<Item = usize>) -> Job {
    Job::new(JobKind::Target { properties: properties.into_iter().collect() }, start)
}
