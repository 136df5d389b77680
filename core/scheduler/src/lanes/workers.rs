//! The workers that a launcher has started, and which job runs on which.
//!
//! A job gets no turn before it has a worker, so a wait in the queue takes no slot and costs no lane
//! anything. A plugin's instance cannot move, so the job stays with that worker to its end.

use std::collections::BTreeMap;

use super::*;
use crate::tuning::workers::GATHERING_MS;

/// The open jobs of one worker, each with how many turns the others have had since its last.
type Line = BTreeMap<TaskId, usize>;

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// The workers that are up.
    workers: BTreeMap<WorkerId, Line>,
    /// The open jobs that have been given a worker, even if it is lost since.
    slots: BTreeMap<TaskId, WorkerId>,
    /// The hunt's age when the last worker came.
    joined_ms: u64,
}

impl Cluster {
    pub fn watch(&mut self, hunt: &Evidence, event: &Event) {
        match *event {
            Event::HuntResumed(_) => *self = Cluster::default(),
            Event::WorkerJoined { worker, .. } => {
                self.workers.entry(worker).or_default();
                self.joined_ms = hunt.elapsed_ms();
            }
            Event::WorkerLost { worker, .. } => drop(self.workers.remove(&worker)),
            Event::JobPlaced { task, worker } => {
                self.slots.insert(task, worker);
                self.workers.get_mut(&worker).map(|line| line.insert(task, 0));
            }
            Event::TurnGranted { task, .. } => {
                let line = self.slots.get(&task).and_then(|it| self.workers.get_mut(it));
                for (&id, passed) in line.into_iter().flatten() {
                    *passed = if id == task { 0 } else { *passed + 1 };
                }
            }
            _ if let Some(task) = event.task().filter(|&task| hunt[task].ending.is_some()) => {
                self.slots.remove(&task);
                self.workers.values_mut().for_each(|line| _ = line.remove(&task));
            }
            _ => {}
        }
    }
}

/// The job whose turn is overdue. The lanes share a worker's time as they do at home, but a lane that is owed much
/// would starve the jobs beside it. So each of n jobs is passed over at most n (n - 1) times in a row.
fn overdue(line: &Line) -> Option<TaskId> {
    let (&task, &passed) = line.iter().max_by_key(|&(_, passed)| passed)?;
    (passed >= line.len() * (line.len() - 1)).then_some(task)
}

impl Planner<'_> {
    /// How many turns can run at once.
    pub fn width(&self) -> usize {
        let run = self.hunt.run();
        if run.launcher.is_some() { self.lanes.cluster.workers.len().max(1) } else { run.jobs }
    }

    /// Whether a turn of this task would begin at once. A job whose worker is lost needs one to say so.
    pub fn can_run(&self, task: TaskId) -> bool {
        match self.lanes.cluster.slots.get(&task).map(|worker| self.lanes.cluster.workers.get(worker)) {
            Some(Some(line)) => !self.is_busy(line) && overdue(line).is_none_or(|first| first == task),
            Some(None) => true,
            None => !self.needs_worker(task) || self.vacancy().is_some(),
        }
    }

    /// A turn for any job that can run, so that a worker with a job is never idle, even if no lane asks for that.
    pub fn fill_in(&self) -> Option<Step> {
        let mut jobs = self.lanes.cluster.workers.values().flat_map(Line::keys);
        jobs.find(|&&task| self.can_run(task)).map(|&task| self.grant(task))
    }

    /// The worker to give a job before its first turn. A job that closes the hunt waits for none: it shares
    /// one, or runs at home if none is left.
    pub fn placement(&self, task: TaskId) -> Option<WorkerId> {
        let emptiest =
            self.lanes.cluster.workers.iter().min_by_key(|(_, line)| line.len()).map(|(&id, _)| id);
        self.vacancy().or(emptiest).filter(|_| self.needs_worker(task))
    }

    fn needs_worker(&self, id: TaskId) -> bool {
        let task = &self.hunt[id];
        let is_new = task.spent_ms == 0 && !self.lanes.cluster.slots.contains_key(&id);
        self.hunt.run().launcher.is_some() && task.job().is_some() && is_new && !self.cancels(id)
    }

    fn vacancy(&self) -> Option<WorkerId> {
        let Cluster { workers, joined_ms, .. } = &self.lanes.cluster;
        let may_share =
            workers.len() >= self.hunt.run().jobs || self.hunt.elapsed_ms() > joined_ms + GATHERING_MS;
        let free = workers.iter().filter(|(_, line)| line.is_empty() || may_share && !self.is_busy(line));
        free.min_by_key(|(_, line)| line.len()).map(|(&id, _)| id)
    }

    fn is_busy(&self, line: &Line) -> bool {
        line.keys().any(|&task| self[task].granted_ms.is_some())
    }
}
