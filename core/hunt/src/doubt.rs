//! When to ask whether the assumptions are too tight. The answer is advice, and sets no verdict or status.
//! The serialised types are part of the ledger's format.

use cairn_exchange::{Outcome, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fold::{Checked, require};
use crate::*;

/// How many waypoints and dead ends of a hunt are examined.
const MOST_WAYPOINTS: usize = 16;
const MOST_DEAD_ENDS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Doubt {
    /// No run from this start has so many cycles.
    Runs { start: StartId, cycles: u32 },
    /// The target, or this case of it, is never run, or is a cover that is never met.
    Target { case: Option<usize> },
    /// It was not reached from this start.
    Waypoint { waypoint: WaypointId, start: StartId },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    /// Together they end the runs, or keep them from the goal.
    pub assumptions: Vec<String>,
    /// Each of them was shown to be needed for that.
    pub is_minimal: bool,
    /// From reset: the cycle in which the last run dies, or the first in which the goal is blocked. `None` if
    /// no short run gets there even without them, and they are those that a proof by induction needs.
    pub cycle: Option<u32>,
    /// The goal was shown to be blocked only before this cycle.
    pub until: Option<u32>,
}

impl Doubt {
    pub fn start(self) -> StartId {
        match self {
            Doubt::Runs { start, .. } | Doubt::Waypoint { start, .. } => start,
            Doubt::Target { .. } => StartId::RESET,
        }
    }

    fn is_like(self, other: Doubt) -> bool {
        match (self, other) {
            (Doubt::Runs { start, .. }, Doubt::Runs { start: other, .. }) => start == other,
            (Doubt::Waypoint { waypoint, .. }, Doubt::Waypoint { waypoint: other, .. }) => waypoint == other,
            _ => self == other,
        }
    }
}

impl State {
    /// A person or a model should hear at once why their hint leads nowhere.
    pub(crate) fn urgent_doubt(&self) -> Option<Doubt> {
        let hints = self.graph.waypoints().filter(|(_, it)| it.is_hint() || self.is_advised(it));
        let is_out_of_reach = |&&id: &&TaskId| self[id].job_end().is_some_and(|end| end.proof.is_some());
        let doubts = hints.filter_map(|(waypoint, hint)| {
            let start = self.job(*hint.jobs.iter().find(is_out_of_reach)?).start;
            let is_first = self.graph[start].root == start && !self.is_reached(hint);
            is_first.then_some(Doubt::Waypoint { waypoint, start })
        });
        self.first_new(doubts)
    }

    /// The others wait until the search is over, so that they take none of its time.
    pub(crate) fn last_doubt(&self) -> Option<Doubt> {
        let cases = self.cases.iter().enumerate().map(|(place, case)| (Some(place), case.proof));
        let proofs = [(None, self.proof)].into_iter().chain(cases).filter_map(|(case, proof)| match proof? {
            Proof::Exhaustion { cycles } => Some(Doubt::Runs { start: StartId::RESET, cycles }),
            Proof::Induction { .. } if !self.design.aim.is_for_covers => None,
            Proof::Induction { .. } | Proof::Dormant { .. } => Some(Doubt::Target { case }),
        });
        let dead_ends = self.tasks.iter().filter(|_| !self.is_settled()).filter_map(|task| {
            let (job, Proof::Exhaustion { cycles }) = (task.task.job()?, task.job_end()?.proof?) else {
                return None;
            };
            (job.holding.is_empty() && job.back_off == 0 && job.question.is_none())
                .then_some(Doubt::Runs { start: job.start, cycles })
        });
        let is_dead = |it: &(Doubt, _)| matches!(it, (Doubt::Runs { start: StartId::RESET, .. }, Some(_)));
        let waypoints = self.graph.waypoints().filter(|_| !self.examined.iter().any(is_dead));
        let waypoints = waypoints.filter_map(|(id, waypoint)| self.doubt_about(id, waypoint));
        let doubts = proofs.chain(dead_ends.take(MOST_DEAD_ENDS)).chain(waypoints);
        self.first_new(doubts).filter(|_| self.stop != Some(Stop::User))
    }

    fn doubt_about(&self, id: WaypointId, waypoint: &Waypoint) -> Option<Doubt> {
        let is_refuted = || !self.is_settled() && self.status(waypoint) == Status::Refuted;
        if self.is_reached(waypoint)
            || waypoint.candidate().unreachable
            || !waypoint.is_hint() && !is_refuted()
        {
            return None;
        }
        let after = &waypoint.passed()?.after;
        let leads_on = |(_, start): &(StartId, &Start)| after.iter().all(|&it| start.cycle_of(it).is_some());
        Some(Doubt::Waypoint { waypoint: id, start: self.graph.starts().find(leads_on)?.0 })
    }

    fn is_reached(&self, waypoint: &Waypoint) -> bool {
        let reaches = |&id: &TaskId| self[id].outcome() == Some(Outcome::Reached);
        waypoint.sighting.is_some() || waypoint.jobs.iter().any(reaches)
    }

    fn first_new(&self, mut doubts: impl Iterator<Item = Doubt>) -> Option<Doubt> {
        let is_waypoint = |doubt: &Doubt| matches!(doubt, Doubt::Waypoint { .. });
        let known = || self.examined.iter().map(|&(doubt, _)| doubt);
        let has_room = known().filter(is_waypoint).count() < MOST_WAYPOINTS;
        doubts.find(|doubt| (has_room || !is_waypoint(doubt)) && !known().any(|it| it.is_like(*doubt)))
    }

    pub(crate) fn examine(&mut self, doubt: Doubt, conflict: Option<Conflict>) -> Checked {
        require(doubt.start().0 < self.graph.starts().len(), "no such start")?;
        match doubt {
            Doubt::Runs { .. } => {}
            Doubt::Target { case } => self.check_target(&case.map(|case| vec![case]))?,
            Doubt::Waypoint { waypoint, .. } => require(self.has_passed(waypoint), "no such waypoint")?,
        }
        self.examined.push((doubt, conflict));
        Ok(())
    }
}
