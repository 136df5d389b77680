//! When to ask whether the assumptions are too tight.

use cairn_hunt::OverconstraintCheck as Check;

use super::*;
use crate::tuning::overconstraint::*;

impl Planner<'_> {
    /// The check that cannot wait: a person or an LLM should hear at once why their hint leads nowhere.
    pub fn urgent_check(&self) -> Option<Check> {
        let hints = self.hunt.graph.waypoints().filter(|(_, it)| {
            it.is_hint() || self.hunt.llm_reply_of(it).is_some() && !it.candidate().unreachable
        });
        let is_out_of_reach = |&&id: &&TaskId| self.hunt[id].proof().is_some();
        let checks = hints.filter_map(|(waypoint, hint)| {
            let start = self.hunt.job(*hint.jobs.iter().find(is_out_of_reach)?).start;
            let is_first = self.hunt.graph[start].root == start && !self.is_reached(hint);
            is_first.then_some(Check::Waypoint { waypoint, start })
        });
        self.first_new(checks)
    }

    /// The next of the other checks, which wait until the search is over so that they take none of its time.
    pub fn last_check(&self) -> Option<Check> {
        let proofs =
            self.hunt.properties.iter().enumerate().filter_map(|(place, property)| match property.proof? {
                Proof::Exhaustion { cycles, .. } => Some(Check::Runs { start: StartId::RESET, cycles }),
                Proof::Induction { .. } if !self.hunt.design.selection.is_for_covers => None,
                Proof::Induction { .. } | Proof::NeverEnabled { .. } => {
                    Some(Check::Target { property: self.hunt.design.selection.stored(place) })
                }
            });
        let dead_starts = self.hunt.tasks.iter().filter(|_| !self.hunt.is_settled()).filter_map(|task| {
            let (job, Proof::Exhaustion { cycles, .. }) = (task.job()?, task.proof()?) else {
                return None;
            };
            (job.holding().is_empty() && job.back_off == 0 && job.question().is_none())
                .then_some(Check::Runs { start: job.start, cycles })
        });
        let is_dead = |it: &(Check, _)| matches!(it, (Check::Runs { start: StartId::RESET, .. }, Some(_)));
        let waypoints =
            self.hunt.graph.waypoints().filter(|_| !self.hunt.overconstraints.iter().any(is_dead));
        let waypoints = waypoints.filter_map(|(id, waypoint)| self.check_of(id, waypoint));
        let checks = proofs.chain(dead_starts.take(MOST_DEAD_STARTS)).chain(waypoints);
        self.first_new(checks).filter(|_| !self.is_interrupted())
    }

    fn check_of(&self, id: WaypointId, waypoint: &Waypoint) -> Option<Check> {
        let is_refuted = || !self.hunt.is_settled() && self.hunt.status(waypoint) == Status::Refuted;
        let is_helper = waypoint.candidate().unreachable;
        if self.is_reached(waypoint) || is_helper || !waypoint.is_hint() && !is_refuted() {
            return None;
        }
        let (start, _) = self.hunt.graph.starts().find(|(_, start)| start.leads_to(waypoint))?;
        Some(Check::Waypoint { waypoint: id, start })
    }

    fn is_reached(&self, waypoint: &Waypoint) -> bool {
        let reaches = |&id: &TaskId| self.hunt[id].outcome() == Some(Outcome::Reached);
        waypoint.hit.is_some() || waypoint.jobs.iter().any(reaches)
    }

    fn first_new(&self, mut checks: impl Iterator<Item = Check>) -> Option<Check> {
        let is_waypoint = |check: &Check| matches!(check, Check::Waypoint { .. });
        let known = || self.hunt.overconstraints.iter().map(|&(check, _)| check);
        let has_room = known().filter(is_waypoint).count() < MOST_WAYPOINTS;
        (self.hunt.elapsed_ms() < self.hunt.advice_deadline_ms()).then_some(())?;
        checks.find(|check| (has_room || !is_waypoint(check)) && !known().any(|it| are_alike(it, *check)))
    }
}

fn are_alike(one: Check, other: Check) -> bool {
    match (one, other) {
        (Check::Runs { start, .. }, Check::Runs { start: other, .. }) => start == other,
        (Check::Waypoint { waypoint, .. }, Check::Waypoint { waypoint: other, .. }) => waypoint == other,
        _ => one == other,
    }
}
