//! The workers that a launcher has started, and which job runs on which.
//!
//! A job gets no turn before it has a worker, so a wait in the queue takes no slot and costs no lane
//! anything. A plugin's instance cannot move, so the job stays with that worker to its end.

use std::collections::BTreeMap;

use crate::fold::{Checked, require};
use crate::*;

/// For so long after one worker has come, a job waits for the next rather than share.
const GATHERING_MS: u64 = 1000;
/// A job may be what kills its worker, so a plugin's are no longer made up for once it has lost so many
/// that had run for less than this.
const MOST_LOSSES: usize = 8;
const BRIEF_MS: u64 = 10_000;

crate::id!(
    /// In the order in which its run has launched them.
    WorkerId
);

type Line = BTreeMap<TaskId, usize>;

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// Those that are up, each with its open jobs and how many turns it has given to others since their last.
    workers: BTreeMap<WorkerId, Line>,
    /// The open jobs that have been given a worker, even if it is lost since.
    seats: BTreeMap<TaskId, WorkerId>,
    /// The hunt's age when the last one came.
    joined_ms: u64,
    /// How many have come in all runs, and how many have been lost, in the queue or later.
    pub joined: usize,
    pub lost: usize,
}

impl Cluster {
    pub fn workers(&self) -> usize {
        self.workers.len()
    }

    /// No worker outlives its run.
    pub(crate) fn disband(&mut self) {
        (self.workers, self.seats) = Default::default();
    }

    pub(crate) fn lose(&mut self, worker: WorkerId) {
        self.workers.remove(&worker);
        self.lost += 1;
    }

    pub(crate) fn count_turn(&mut self, task: TaskId) {
        for (&id, passed) in self.line_of(task).into_iter().flatten() {
            *passed = if id == task { 0 } else { *passed + 1 };
        }
    }

    fn line_of(&mut self, task: TaskId) -> Option<&mut Line> {
        self.workers.get_mut(self.seats.get(&task)?)
    }
}

/// The lanes share a worker's time as they do at home. But one that is owed more than its workers can give
/// would starve the jobs beside it, so each of n jobs is passed over at most n (n - 1) times in a row.
fn overdue(line: &Line) -> Option<TaskId> {
    let (&task, &passed) = line.iter().max_by_key(|&(_, passed)| passed)?;
    (passed >= line.len() * (line.len() - 1)).then_some(task)
}

impl State {
    /// How many turns can run at once.
    pub(crate) fn width(&self) -> usize {
        if self.run().launcher.is_some() { self.cluster.workers().max(1) } else { self.run().jobs }
    }

    /// One for each open job, up to the run's limit.
    pub fn workers_wanted(&self) -> usize {
        let jobs = self.open_tasks().filter(|(_, open)| open.task.job().is_some());
        jobs.filter(|(_, open)| !self.is_cancelled(&open.task)).count().min(self.run().jobs)
    }

    /// Whether a turn of this task would begin at once. A job whose worker is lost needs one to say so.
    pub(crate) fn can_run(&self, task: TaskId) -> bool {
        match self.cluster.seats.get(&task).map(|worker| self.cluster.workers.get(worker)) {
            Some(Some(line)) => !self.is_busy(line) && overdue(line).is_none_or(|first| first == task),
            Some(None) => true,
            None => !self.needs_worker(task) || self.vacancy().is_some(),
        }
    }

    /// A worker is never idle while it has a job, even if no lane asks for that.
    pub(crate) fn fill_in(&self) -> Option<Step> {
        let mut jobs = self.cluster.workers.values().flat_map(Line::keys);
        jobs.find(|&&task| self.can_run(task)).map(|&task| self.grant(task))
    }

    /// The worker to give a job before its first turn. A job that closes the hunt waits for none: it shares
    /// one, or runs at home if none is left.
    pub(crate) fn placement(&self, task: TaskId) -> Option<WorkerId> {
        let emptiest = self.cluster.workers.iter().min_by_key(|(_, line)| line.len()).map(|(&id, _)| id);
        self.vacancy().or(emptiest).filter(|_| self.needs_worker(task))
    }

    fn needs_worker(&self, id: TaskId) -> bool {
        let task = &self[id];
        let is_new = task.spent_ms == 0 && !self.cluster.seats.contains_key(&id);
        self.run().launcher.is_some() && task.task.job().is_some() && is_new && !self.is_cancelled(&task.task)
    }

    fn vacancy(&self) -> Option<WorkerId> {
        let Cluster { workers, joined_ms, .. } = &self.cluster;
        let may_share = workers.len() >= self.run().jobs || self.elapsed_ms() > joined_ms + GATHERING_MS;
        let free = workers.iter().filter(|(_, line)| line.is_empty() || may_share && !self.is_busy(line));
        free.min_by_key(|(_, line)| line.len()).map(|(&id, _)| id)
    }

    fn is_busy(&self, line: &Line) -> bool {
        line.keys().any(|&task| self[task].granted_ms.is_some())
    }

    pub(crate) fn join(&mut self, worker: WorkerId) -> Checked {
        require(self.run().launcher.is_some(), "its run has no launcher")?;
        (self.cluster.joined, self.cluster.joined_ms) = (self.cluster.joined + 1, self.elapsed_ms());
        require(self.cluster.workers.insert(worker, Line::new()).is_none(), "that worker is there already")
    }

    pub(crate) fn place(&mut self, task: TaskId, worker: WorkerId) -> Checked {
        require(self.open.contains(&task) && self[task].task.job().is_some(), "it places no open job")?;
        require(self.cluster.seats.insert(task, worker).is_none(), "its job has a worker already")?;
        self.cluster.workers.get_mut(&worker).ok_or("no such worker is up")?.insert(task, 0);
        Ok(())
    }

    /// At the end of a task. A lost job counts as never tried, but on the guided lane, which comes back to
    /// any miss by itself.
    pub(crate) fn unseat(&mut self, turn: &Turn) -> Checked {
        self.cluster.line_of(turn.task).map(|line| line.remove(&turn.task));
        let had_worker = self.cluster.seats.remove(&turn.task).is_some();
        if turn.halt != Some(Halt::Lost) {
            return Ok(());
        }
        let Task { plugin, lane, .. } = self[turn.task].task;
        let brief = self.tasks.iter().filter(|it| it.task.plugin == plugin && it.spent_ms < BRIEF_MS);
        let losses = brief.filter_map(TaskState::job_end).filter(|end| end.turn.halt == Some(Halt::Lost));
        if lane != Lane::Guided && losses.count() <= MOST_LOSSES {
            self.forget(turn.task);
        }
        require(had_worker, "it had no worker to lose")
    }
}
