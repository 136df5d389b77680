//! The default scheduler. Each kind of search has a lane, and the lanes share the cores by time.

mod accounts;
mod alone;
mod direct;
mod explore;
mod guided;
mod helpers;
mod llm;
mod overconstraint;
mod planner;
mod provers;
mod questions;
mod retire;
mod shares;
mod wind_up;
mod workers;

pub use accounts::Lanes;
use accounts::{Account, Lane, for_input};
use cairn_exchange::{Outcome, Status};
use cairn_hunt::*;
use planner::{Planner, target_job};

use crate::{Limits, Scheduler, Step};

impl Scheduler for Lanes {
    fn watch(&mut self, hunt: &Evidence, event: &Event) {
        self.account_for(hunt, event);
    }

    fn next(&self, hunt: &Evidence) -> Step {
        let planner = Planner { hunt, lanes: self };
        if hunt.is_checking {
            planner.beside_check()
        } else if hunt.is_import_due() && !hunt.is_settled() && !planner.is_interrupted() {
            Step::Import
        } else if let Some(waypoint) = hunt.graph.unruled() {
            Step::Gate(waypoint)
        } else if hunt.lacks_dead_end_check() && hunt.stop.is_none() {
            Step::CheckDeadEnds
        } else if planner.is_winding_up() {
            planner.wind_up()
        } else if let Some(step) = planner.urgent_turn().or_else(|| planner.retire()) {
            step
        } else if let Some(job) = planner.unchecked_depth() {
            Step::CheckDepth(job)
        } else if let Some(check) = planner.urgent_check() {
            Step::CheckOverconstraint(check)
        } else if hunt.design.selection.depth.is_some() {
            planner.search_within_depth()
        } else {
            planner.ask_llm(false).unwrap_or_else(|| planner.search())
        }
    }

    fn cancels(&self, hunt: &Evidence, task: TaskId) -> bool {
        Planner { hunt, lanes: self }.cancels(task)
    }
}
