//! Waypoints and reached states, and which leads to which.

use std::collections::BTreeSet;
use std::ops::Index;

use cairn_exchange::Candidate;
use petgraph::graphmap::DiGraphMap;

use crate::{Offer, Passed, Refusal, Ruling, Sighting, TaskId};

crate::id!(WaypointId);
crate::id!(StartId);

impl StartId {
    /// All initial states.
    pub const RESET: StartId = StartId(0);
}

/// A candidate, whether or not it has passed the gate.
#[derive(Clone, Debug)]
pub struct Waypoint {
    pub offer: Offer,
    /// From 1, within its proposal.
    pub rank: u32,
    /// The proposer's task, or `None` for a person.
    pub source: Option<TaskId>,
    /// The event that proposed it.
    pub event: u32,
    pub ruling: Option<Ruling>,
    /// Those that aimed at it.
    pub jobs: Vec<TaskId>,
    pub sighting: Option<Sighting>,
}

impl Waypoint {
    pub fn candidate(&self) -> &Candidate {
        &self.offer.candidate
    }

    /// A person has offered it as a step on the way.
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
    /// With its place among the job's traces.
    Job(TaskId, usize),
    /// With its place among the readings of the recorded run.
    Reading(usize),
}

impl Origin {
    pub fn job(self) -> Option<TaskId> {
        if let Origin::Job(job, _) = self { Some(job) } else { None }
    }
}

/// A state that the kernel has shown to be reachable, from which a job may start.
#[derive(Clone, Debug)]
pub struct Start {
    /// `None` for reset.
    pub origin: Option<Origin>,
    /// From reset.
    pub cycles: u32,
    /// Where that job began.
    pub first: u32,
    /// It is where the job met its goal, and not merely the furthest that it got.
    pub arrived: bool,
    /// The waypoints on the way here, each with its cycle.
    pub path: Vec<(WaypointId, u32)>,
    /// The end of the recorded run if the way here leads through that, and otherwise reset.
    pub root: StartId,
}

impl Start {
    /// The one that reached it.
    pub fn job(&self) -> Option<TaskId> {
        self.origin?.job()
    }

    pub fn last(&self) -> Option<WaypointId> {
        self.path.last().map(|&(waypoint, _)| waypoint)
    }

    pub fn cycle_of(&self, waypoint: WaypointId) -> Option<u32> {
        self.path.iter().find(|passed| passed.0 == waypoint).map(|passed| passed.1)
    }
}

/// An edge into a waypoint comes from what it is `after`, or from reset, which is `None`. A start
/// has its own origin and path.
#[derive(Clone, Debug)]
pub struct Graph {
    edges: DiGraphMap<Option<usize>, ()>,
    waypoints: Vec<Waypoint>,
    starts: Vec<Start>,
    /// Each start's state, last waypoint and root.
    known: BTreeSet<(String, Option<WaypointId>, StartId)>,
}

impl Default for Graph {
    fn default() -> Graph {
        Graph {
            edges: DiGraphMap::new(),
            waypoints: Vec::new(),
            starts: vec![Start {
                origin: None,
                cycles: 0,
                first: 0,
                arrived: false,
                path: Vec::new(),
                root: StartId::RESET,
            }],
            known: BTreeSet::new(),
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

    pub(crate) fn waypoint_mut(&mut self, id: WaypointId) -> Option<&mut Waypoint> {
        self.waypoints.get_mut(id.0)
    }

    pub(crate) fn add_waypoint(&mut self, offer: Offer, rank: u32, source: Option<TaskId>, event: u32) {
        self.waypoints.push(Waypoint {
            offer,
            rank,
            source,
            event,
            ruling: None,
            jobs: Vec::new(),
            sighting: None,
        });
    }

    pub(crate) fn link(&mut self, waypoint: WaypointId, after: &[WaypointId]) {
        let sources = after.iter().map(|id| Some(id.0)).chain(after.is_empty().then_some(None));
        for source in sources {
            self.edges.add_edge(source, Some(waypoint.0), ());
        }
    }

    /// A state that is known already, with the same waypoint behind it, adds nothing.
    pub(crate) fn add_start(&mut self, start: Start, state: &str) {
        if self.known.insert((state.to_string(), start.last(), start.root)) {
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

impl Index<StartId> for Graph {
    type Output = Start;

    fn index(&self, id: StartId) -> &Start {
        &self.starts[id.0]
    }
}
