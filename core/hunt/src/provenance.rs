//! The events that a waypoint or the verdict came from.

use std::collections::BTreeSet;

use crate::{Event, State, TaskId, WaypointId, Work};

/// Of one revision.
#[derive(Default)]
pub struct Provenance {
    revision: usize,
    tasks: BTreeSet<TaskId>,
    waypoints: BTreeSet<WaypointId>,
    proposals: BTreeSet<u32>,
    is_of_verdict: bool,
}

impl Provenance {
    /// Who proposed it and after which miss, the gate's ruling, and every job that aimed at it.
    pub fn of_waypoints(
        state: &State,
        revision: usize,
        ids: impl IntoIterator<Item = WaypointId>,
    ) -> Provenance {
        let mut this = Provenance { revision, ..Provenance::default() };
        for id in ids {
            this.add_waypoint(state, id);
            this.tasks.extend(&state.graph[id].jobs);
        }
        this
    }

    /// The jobs whose traces or proof it rests on, with their waypoints, or else the direct search.
    pub fn of_verdict(state: &State) -> Provenance {
        let mut this =
            Provenance { is_of_verdict: true, ..Provenance::of_waypoints(state, state.earlier.len(), []) };
        let ends = || (0..).zip(&state.tasks).filter_map(|(id, task)| Some((TaskId(id), task.job_end()?)));
        let mut jobs: Vec<TaskId> = state.catches.iter().filter_map(|catch| catch.failure.job).collect();
        let proofs: Vec<_> =
            state.certified().map(|(id, ..)| id).filter(|&id| state.job(id).is_whole()).collect();
        jobs.extend(state.answers.values());
        if !proofs.is_empty() {
            let lives = ends().find(|(_, end)| end.traces.iter().any(|it| it.cycles >= state.lifetime()));
            jobs.extend(proofs.into_iter().chain(lives.map(|(id, _)| id)));
        } else if state.catches.is_empty() {
            jobs.extend(state.direct_jobs().map(|(id, _)| id));
        }
        while let Some(id) = jobs.pop() {
            let job = state.job(id);
            this.tasks.insert(id);
            job.goal.inspect(|&goal| this.add_waypoint(state, goal));
            jobs.extend(job.shortens.or(state.graph[job.start].job()));
            let leaned_on = job.invariants.iter().filter_map(|&id| state.refutation(id));
            jobs.extend(leaned_on.filter(|id| !this.tasks.contains(id)));
        }
        this
    }

    fn add_waypoint(&mut self, state: &State, id: WaypointId) {
        let waypoint = &state.graph[id];
        self.waypoints.insert(id);
        self.proposals.insert(waypoint.event);
        self.tasks.extend(waypoint.source);
        if let Some(miss) = waypoint.source.and_then(|task| state[task].task.follows()) {
            let analyses = state[miss].followers.iter().copied();
            self.tasks.extend(analyses.filter(|&id| matches!(state[id].task.work, Work::Analysis { .. })));
            self.tasks.insert(miss);
        }
    }

    /// `state` has the event in it.
    pub fn includes(&self, state: &State, event: &Event) -> bool {
        match event {
            Event::HuntStarted(_) | Event::DesignElaborated(_) | Event::HuntResumed(_) => true,
            Event::RevisionAdopted { .. } => true,
            Event::ChangeRequested(_) | Event::ChangeDecided(_) => self.is_of_verdict,
            Event::Proposed(_) if self.proposals.contains(&(state.events - 1)) => true,
            _ if state.earlier.len() != self.revision => false,
            Event::TurnGranted { .. } | Event::TurnEnded(_) => false,
            Event::Gated { waypoint, .. } => self.waypoints.contains(waypoint),
            Event::WaypointsObserved { sightings } => {
                sightings.iter().any(|sighting| self.waypoints.contains(&sighting.waypoint))
            }
            Event::Proposed(_) => false,
            _ => event.task().map_or(self.is_of_verdict, |task| self.tasks.contains(&task)),
        }
    }
}
