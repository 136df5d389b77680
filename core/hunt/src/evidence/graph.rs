//! Waypoints and reached states, and which leads to which.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use cairn_exchange::Candidate;
use petgraph::graphmap::DiGraphMap;

use super::{Checked, require};
use crate::stored::*;

/// A candidate, whether or not it has passed the gate.
#[derive(Clone, Debug)]
pub struct Waypoint {
    pub offer: Offer,
    /// The candidate's rank within its proposal, from 1.
    pub rank: u32,
    /// The proposer's task, or `None` for a person or their agent.
    pub source: Option<TaskId>,
    /// The number of the event that proposed the candidate.
    pub event: u32,
    pub ruling: Option<Ruling>,
    /// The jobs that aimed at the waypoint.
    pub jobs: Vec<TaskId>,
    pub hit: Option<WaypointHit>,
}

impl Waypoint {
    pub fn candidate(&self) -> &Candidate {
        &self.offer.candidate
    }

    /// Whether a person or their agent has offered the waypoint as a step on the way.
    pub fn is_hint(&self) -> bool {
        self.source.is_none() && !self.candidate().unreachable
    }

    pub fn passed(&self) -> Option<&Passed> {
        if let Some(Ruling::Passed(passed)) = &self.ruling { Some(passed) } else { None }
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        if let Some(Ruling::Refused(refusal)) = &self.ruling { Some(refusal) } else { None }
    }
}

/// Where a validated trace comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A job, with the trace's place among that job's traces.
    Job(TaskId, usize),
    /// An imported trace, by its place among the imports of this revision.
    Imported(usize),
}

impl Origin {
    pub fn job(self) -> Option<TaskId> {
        if let Origin::Job(job, _) = self { Some(job) } else { None }
    }
}

/// A state that the kernel has shown to be reachable, from which a job may start.
#[derive(Clone, Debug)]
pub struct Start {
    /// The trace that leads to the state. `None` for reset.
    pub origin: Option<Origin>,
    /// The cycles from reset to the state.
    pub cycles: u32,
    /// The cycle in which the job that reached the state began.
    pub first: u32,
    /// The state is where the job met its goal, and not merely the furthest that it got.
    pub arrived: bool,
    /// The waypoints on the way here, each with its cycle.
    pub path: Vec<(WaypointId, u32)>,
    /// The end of the imported trace if the way here leads through that, and otherwise reset.
    pub root: StartId,
}

impl Start {
    /// The job that reached the state.
    pub fn job(&self) -> Option<TaskId> {
        self.origin?.job()
    }

    pub fn last(&self) -> Option<WaypointId> {
        self.path.last().map(|&(waypoint, _)| waypoint)
    }

    /// Whether the way here has met all that a waypoint comes after.
    pub fn leads_to(&self, waypoint: &Waypoint) -> bool {
        waypoint.passed().is_some_and(|it| it.after.iter().all(|&before| self.cycle_of(before).is_some()))
    }

    /// How many cycles before this state a job may begin.
    pub fn most_back_off(&self) -> u32 {
        self.cycles.saturating_sub(self.first.max(1))
    }

    pub fn cycle_of(&self, waypoint: WaypointId) -> Option<u32> {
        self.path.iter().find(|passed| passed.0 == waypoint).map(|passed| passed.1)
    }
}

/// The waypoints and starts of a revision. An edge into a waypoint comes from each that it is `after`, or from reset,
/// which is `None`. Starts have no edges: each keeps its own origin and path.
#[derive(Clone, Debug)]
pub struct Graph {
    edges: DiGraphMap<Option<usize>, ()>,
    waypoints: Vec<Waypoint>,
    starts: Vec<Start>,
    /// Each start's state, last waypoint and root.
    known: BTreeSet<(Hash, Option<WaypointId>, StartId)>,
    /// The start at the end of the imported trace.
    pub imported_start: Option<StartId>,
    /// How many candidates the gate has ruled on.
    ruled: usize,
}

impl Default for Graph {
    fn default() -> Graph {
        let root = StartId::RESET;
        let reset = Start { origin: None, cycles: 0, first: 0, arrived: false, path: Vec::new(), root };
        Graph {
            edges: DiGraphMap::new(),
            waypoints: Vec::new(),
            starts: vec![reset],
            known: BTreeSet::new(),
            imported_start: None,
            ruled: 0,
        }
    }
}

impl Graph {
    pub fn waypoints(
        &self,
    ) -> impl ExactSizeIterator<Item = (WaypointId, &Waypoint)> + DoubleEndedIterator + Clone {
        self.waypoints.iter().enumerate().map(|(id, waypoint)| (WaypointId(id), waypoint))
    }

    pub fn starts(&self) -> impl ExactSizeIterator<Item = (StartId, &Start)> + DoubleEndedIterator {
        self.starts.iter().enumerate().map(|(id, start)| (StartId(id), start))
    }

    /// The waypoints that come straight after this one, or after reset.
    pub fn successors(&self, waypoint: Option<WaypointId>) -> impl Iterator<Item = WaypointId> {
        self.edges.neighbors(waypoint.map(|id| id.0)).flatten().map(WaypointId)
    }

    /// The first candidate that the gate has not ruled on.
    pub fn unruled(&self) -> Option<WaypointId> {
        (self.ruled < self.waypoints.len()).then_some(WaypointId(self.ruled))
    }

    pub(super) fn has_passed(&self, id: WaypointId) -> bool {
        self.waypoints.get(id.0).is_some_and(|waypoint| waypoint.passed().is_some())
    }

    /// What is left of a waypoint's `within` at a start.
    pub fn bound(&self, start: StartId, goal: WaypointId) -> Option<u32> {
        let (waypoint, start) = (&self[goal], &self[start]);
        let since =
            waypoint.passed()?.after.iter().filter_map(|&before| start.cycle_of(before)).max().unwrap_or(0);
        Some(waypoint.candidate().within?.saturating_add(since + 1).saturating_sub(start.cycles))
    }

    pub(super) fn add_waypoint(&mut self, offer: Offer, rank: u32, source: Option<TaskId>, event: u32) {
        let waypoint = Waypoint { offer, rank, source, event, ruling: None, jobs: Vec::new(), hit: None };
        self.waypoints.push(waypoint);
    }

    pub(super) fn rule(&mut self, id: WaypointId, ruling: Ruling) -> Checked {
        require(self.unruled() == Some(id), "the gate rules on candidates in order")?;
        if let Ruling::Passed(Passed { after, .. }) = &ruling {
            require(after.iter().all(|&before| self.has_passed(before)), "it comes after no waypoint")?;
            let is_named = |it: &Waypoint| {
                it.passed().is_some() && self[id].candidate().after.contains(&it.candidate().id)
            };
            let is_complete = self.waypoints().all(|(id, it)| !is_named(it) || after.contains(&id));
            require(is_complete, "it leaves out what it comes after")?;
            for source in after.iter().map(|id| Some(id.0)).chain(after.is_empty().then_some(None)) {
                self.edges.add_edge(source, Some(id.0), ());
            }
        }
        (self[id].ruling, self.ruled) = (Some(ruling), self.ruled + 1);
        Ok(())
    }

    /// Adds a start, unless one with the same state, last waypoint and root is known already.
    pub(super) fn add_start(&mut self, start: Start, state: Hash) {
        if self.known.insert((state, start.last(), start.root)) {
            self.starts.push(start);
        }
    }
}

impl Index<WaypointId> for Graph {
    type Output = Waypoint;

    fn index(&self, id: WaypointId) -> &Waypoint {
        &self.waypoints[id.0]
    }
}

impl IndexMut<WaypointId> for Graph {
    fn index_mut(&mut self, id: WaypointId) -> &mut Waypoint {
        &mut self.waypoints[id.0]
    }
}

impl Index<StartId> for Graph {
    type Output = Start;

    fn index(&self, id: StartId) -> &Start {
        &self.starts[id.0]
    }
}
