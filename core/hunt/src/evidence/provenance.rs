//! Finds the events that a waypoint or the verdict came from, and counts the hunt's workers.

use super::*;

/// The workers that a launcher has started for jobs, in all runs.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    pub up: BTreeSet<WorkerId>,
    pub joined: usize,
    /// How many workers were lost, in the queue or later.
    pub lost: usize,
}

impl Workers {
    pub(super) fn join(&mut self, worker: WorkerId) {
        self.joined += usize::from(self.up.insert(worker));
    }

    pub(super) fn lose(&mut self, worker: WorkerId) {
        self.up.remove(&worker);
        self.lost += 1;
    }
}

/// The tasks, waypoints and proposals of one revision that lie behind some waypoints or the verdict.
#[derive(Default)]
pub struct Provenance {
    revision: usize,
    tasks: BTreeSet<TaskId>,
    waypoints: BTreeSet<WaypointId>,
    proposals: BTreeSet<u32>,
    is_of_verdict: bool,
}

impl Provenance {
    /// The provenance of waypoints: who proposed each and after which miss, its ruling, and the jobs that aimed at it.
    pub fn of_waypoints(
        hunt: &Evidence,
        revision: usize,
        ids: impl IntoIterator<Item = WaypointId>,
    ) -> Provenance {
        let mut this = Provenance { revision, ..Provenance::default() };
        for id in ids {
            this.add_waypoint(hunt, id);
            this.tasks.extend(&hunt.graph[id].jobs);
        }
        this
    }

    /// The verdict's provenance: the jobs that it rests on, with their waypoints, or else the direct search.
    pub fn of_verdict(hunt: &Evidence) -> Provenance {
        let mut this =
            Provenance { is_of_verdict: true, ..Provenance::of_waypoints(hunt, hunt.earlier.len(), []) };
        let ends = || hunt.all_tasks().filter_map(|(id, task)| Some((id, task.job_end()?)));
        let mut jobs: Vec<TaskId> =
            hunt.counterexamples.iter().filter_map(|counterexample| counterexample.failure.job).collect();
        let proofs: Vec<_> =
            hunt.certified().map(|(id, ..)| id).filter(|&id| hunt.job(id).is_whole()).collect();
        jobs.extend(hunt.facts.answers.values());
        if !proofs.is_empty() {
            let lives =
                ends().find(|(_, end)| end.traces.iter().any(|it| it.cycles >= hunt.min_run_length()));
            jobs.extend(proofs.into_iter().chain(lives.map(|(id, _)| id)));
        } else if hunt.counterexamples.is_empty() {
            jobs.extend(hunt.direct_jobs().map(|(id, _)| id));
        }
        while let Some(id) = jobs.pop() {
            let job = hunt.job(id);
            this.tasks.insert(id);
            job.goal().inspect(|&goal| this.add_waypoint(hunt, goal));
            jobs.extend(job.shortens().or(hunt.graph[job.start].job()));
            let leaned_on = job.invariants.iter().filter_map(|&id| hunt.refutation(id));
            jobs.extend(leaned_on.filter(|id| !this.tasks.contains(id)));
        }
        this
    }

    fn add_waypoint(&mut self, hunt: &Evidence, id: WaypointId) {
        let waypoint = &hunt.graph[id];
        self.waypoints.insert(id);
        self.proposals.insert(waypoint.event);
        self.tasks.extend(waypoint.source);
        if let Some(miss) = waypoint.source.and_then(|task| hunt[task].follows()) {
            let analyses = hunt[miss].followers.iter().copied();
            self.tasks.extend(analyses.filter(|&id| matches!(hunt[id].work, Work::Analysis { .. })));
            self.tasks.insert(miss);
        }
    }

    /// Whether `event` is part of the provenance. `hunt` has the event folded in.
    pub fn includes(&self, hunt: &Evidence, event: &Event) -> bool {
        match event {
            Event::HuntStarted(_) | Event::DesignElaborated(_) | Event::HuntResumed(_) => true,
            Event::RevisionAdopted { .. } => true,
            Event::ChangeRequested(_) | Event::ChangeDecided(_) => self.is_of_verdict,
            Event::Proposed(_) if self.proposals.contains(&(hunt.events - 1)) => true,
            _ if hunt.earlier.len() != self.revision => false,
            Event::TurnGranted { .. } | Event::TurnEnded(_) => false,
            Event::CheckStarted {} | Event::CheckAbandoned {} => false,
            Event::Gated { waypoint, .. } => self.waypoints.contains(waypoint),
            Event::WaypointsObserved { hits } => {
                hits.iter().any(|hit| self.waypoints.contains(&hit.waypoint))
            }
            Event::Proposed(_) => false,
            _ => event.task().map_or(self.is_of_verdict, |task| self.tasks.contains(&task)),
        }
    }
}
