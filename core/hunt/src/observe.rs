//! Finds the waypoints that lie on the failing trace, and how each came to be there.

use std::collections::BTreeMap;

use cairn_exchange::Role;
use cairn_kernel::Failure;

use crate::fold::{Checked, require};
use crate::{Calling, Problem, Sighting, State, TaskId, WaypointId};

impl State {
    /// In the order of their cycles. `failure` is the one that was confirmed last.
    pub fn sightings(&self, problem: &Problem, failure: &Failure) -> Vec<Sighting> {
        let waypoints: Vec<_> =
            self.graph.waypoints().filter_map(|(id, w)| Some((id, w.candidate(), w.passed()?))).collect();
        if waypoints.is_empty() {
            return Vec::new();
        }
        let occurrences = problem.kernel.occurrences(failure, |model| {
            let goal = |candidate| problem.compile(model, candidate).expect("it has passed the gate").goal;
            waypoints.iter().map(|&(_, candidate, _)| candidate).map(goal).collect()
        });
        let (guides, is_shortened) = self.guides();
        let mut seen: BTreeMap<WaypointId, Sighting> = BTreeMap::new();
        for ((waypoint, candidate, passed), cycles) in waypoints.into_iter().zip(occurrences) {
            let mut cycles = cycles.into_iter().map(|cycle| cycle as u32);
            let guided = guides.get(&waypoint).filter(|&&aimed| cycles.clone().any(|cycle| cycle == aimed));
            let before = passed.after.iter().filter_map(|before| Some(seen.get(before)?.cycle)).max();
            let holds_earlier = cycles.clone().next() < before;
            let moved =
                guides.get(&waypoint).and_then(|_| cycles.clone().find(|&cycle| Some(cycle) >= before));
            let since =
                passed.after.iter().try_fold(0, |since, before| Some(seen.get(before)?.cycle.max(since)));
            let observed = since.and_then(|since| {
                cycles
                    .find(|&cycle| cycle >= since)
                    .filter(|&cycle| candidate.within.is_none_or(|most| cycle - since <= most))
            });
            // Shortening moves a waypoint, and may cut it out or those before it.
            let guided = if is_shortened { moved } else { guided.copied() };
            if let Some((cycle, role)) =
                guided.map(|cycle| (cycle, Role::Guided)).or(observed.map(|cycle| (cycle, Role::Observed)))
            {
                seen.insert(waypoint, Sighting { waypoint, cycle, role, holds_earlier });
            }
        }
        let mut sightings: Vec<Sighting> = seen.into_values().collect();
        sightings.sort_by_key(|sighting| sighting.cycle);
        sightings
    }

    /// A waypoint keeps its place on the first trace that has it.
    pub(crate) fn sight(&mut self, sightings: Vec<Sighting>) -> Checked {
        let cycles = self.catch().ok_or("there is no failing trace")?.failure.cycles;
        for &sighting in &sightings {
            require(
                self.has_passed(sighting.waypoint) && sighting.cycle < cycles,
                "no such waypoint or cycle",
            )?;
            self.graph
                .waypoint_mut(sighting.waypoint)
                .ok_or("no such waypoint")?
                .sighting
                .get_or_insert(sighting);
        }
        self.catches[self.closed].sightings = Some(sightings);
        Ok(())
    }

    /// Whether each waypoint is true in its cycle of the failure, and was a guide or comes when it should.
    pub fn bears_out(&self, problem: &Problem, failure: &Failure, sightings: &[Sighting]) -> bool {
        let occurrences = problem.kernel.occurrences(failure, |model| {
            let candidates = sightings.iter().map(|sighting| self.graph[sighting.waypoint].candidate());
            candidates.map(|it| problem.compile(model, it).expect("it has passed the gate").goal).collect()
        });
        let (guides, _) = self.guides();
        let is_in_order = |&Sighting { waypoint, cycle, .. }: &Sighting| {
            let cycle_of = |id| Some(sightings.iter().find(|other| other.waypoint == id)?.cycle);
            let mut after = self.graph[waypoint].passed().into_iter().flat_map(|passed| &passed.after);
            let since = after.try_fold(0, |since, &before| Some(cycle_of(before)?.max(since)));
            let delay = since.and_then(|since| cycle.checked_sub(since));
            delay
                .is_some_and(|delay| self.graph[waypoint].candidate().within.is_none_or(|most| delay <= most))
        };
        sightings.iter().zip(occurrences).all(|(sighting, cycles)| {
            cycles.contains(&(sighting.cycle as usize))
                && match sighting.role {
                    Role::Guided => guides.contains_key(&sighting.waypoint),
                    Role::Observed => is_in_order(sighting),
                }
        })
    }

    /// The waypoints that a job on the way to the failure aimed at and the next started from, with their
    /// cycles, and whether the trace was shortened since.
    fn guides(&self) -> (BTreeMap<WaypointId, u32>, bool) {
        let edited = |id: &TaskId| {
            self.job(*id).shortens.filter(|_| self.plugin_of(&self[*id].task).calling == Calling::Shortening)
        };
        let last = self.catch().and_then(|catch| catch.failure.job);
        let first = std::iter::successors(last, edited).last();
        let jobs = std::iter::successors(first.map(|id| self.job(id)), |job| {
            self.graph[job.start].job().map(|id| self.job(id))
        });
        let starts = jobs.filter(|job| job.back_off == 0).map(|job| &self.graph[job.start]);
        let guides = starts.filter(|start| start.arrived).filter_map(|start| start.path.last().copied());
        (guides.collect(), first != last)
    }
}
