//! The sentences and small facts that all forms of the report share.

use std::collections::BTreeMap;

use cairn_exchange::Outcome;
use cairn_hunt::{Job, JobEnd, Question, StartId, State, Waypoint, WaypointId};
use cairn_model::symbols::{Check, Interface};
use cairn_model::{NodeId, cone};

use crate::Report;

/// A user's or a plugin's text as one line that cannot steer a terminal.
pub fn plain(text: &str) -> String {
    text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn seconds(millis: u64) -> String {
    format!("{:.*} s", if millis < 10_000 { 2 } else { 0 }, millis as f64 / 1000.0)
}

pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

pub fn located(check: &Check) -> String {
    format!("{}{}", check.name, check.at.as_ref().map(|at| format!(" ({at})")).unwrap_or_default())
}

pub fn goal(state: &State, goal: Option<WaypointId>) -> &str {
    goal.map_or("the target", |id| &state.graph[id].candidate().id)
}

/// For a sentence, in which an id that a model chose could pass for cairn's own words.
pub fn named(state: &State, id: Option<WaypointId>) -> String {
    let is_written = id.is_some_and(|id| state.counsel_of(&state.graph[id]).is_some());
    format!("{}{}", if is_written { "[model-written] " } else { "" }, goal(state, id))
}

pub fn start(state: &State, job: &Job) -> String {
    let (start, cycle) = (&state.graph[job.start], state.first_cycle(job));
    match start.last() {
        _ if job.start == StartId::RESET => {
            if state.is_from_snapshot() { "the snapshot" } else { "reset" }.into()
        }
        _ if Some(job.start) == state.home() => format!("the recorded run in cycle {cycle}"),
        last @ Some(_) if start.arrived && job.back_off == 0 => {
            format!("{} in cycle {cycle}", named(state, last))
        }
        _ => format!("cycle {cycle}"),
    }
}

/// A job's goal, start, bound and what it held.
pub fn scope(state: &State, job: &Job) -> String {
    let bound = job.bound.map(|bound| format!(", within {}", count(bound, "cycle"))).unwrap_or_default();
    let held = if job.holding.is_empty() {
        String::new()
    } else {
        format!(", holding {}", job.holding.join(" and "))
    };
    let goal = match (job.question, job.goal, job.target.as_deref()) {
        (Some(Question::Lifetime), ..) => format!("cycle {}", state.lifetime() - 1),
        (Some(Question::Antecedent { place }), ..) => {
            format!("the antecedent of {}", state.design.target[place])
        }
        (Some(Question::Without { assertion, waypoint }), ..) => {
            let case = state
                .catches
                .iter()
                .find(|it| it.failure.assertion == assertion)
                .and_then(|it| it.failure.target);
            let name = case.map_or("the same failure", |case| &state.design.target[case]);
            format!("{name} without {}", named(state, Some(waypoint)))
        }
        (_, None, Some(&[only])) => state.design.target[only].clone(),
        _ => named(state, job.goal),
    };
    let quiet = if job.is_quiet { ", with no second reset" } else { "" };
    format!("{goal} from {}{bound}{held}{quiet}", start(state, job))
}

/// Whether the kernel stands behind an outcome, or `None` if the outcome says nothing of the design.
pub fn basis(end: &JobEnd) -> Option<&'static str> {
    match end.outcome {
        Outcome::Reached => Some("checked"),
        _ if end.proof.is_some() => Some("checked"),
        Outcome::Unreachable | Outcome::UnreachedWithinBound => Some("claimed"),
        _ => None,
    }
}

pub fn proposer<'s>(state: &'s State, waypoint: &Waypoint) -> &'s str {
    let sender = match state.counsel_of(waypoint) {
        _ if state.inherited.contains(&waypoint.event) => "earlier hunt",
        Some(_) => "agent",
        None => "person",
    };
    waypoint.source.map_or(sender, |task| &state.plugin_of(&state[task].task).name)
}

impl Report<'_> {
    /// The top module, if the design is RTL.
    pub(crate) fn top(&self) -> Option<&str> {
        if let Interface::Rtl { top, .. } = &self.problem.design.symbols.interface { Some(top) } else { None }
    }

    /// The `parameters`, `defines` or `ties` that the design was read with. A bare macro has the value 1.
    pub(crate) fn given(&self, kind: &str) -> BTreeMap<&str, &str> {
        let pairs = self.state.design.recipe[kind].as_array().into_iter().flatten();
        pairs.filter_map(|pair| Some((pair[0].as_str()?, pair[1].as_str().unwrap_or("1")))).collect()
    }

    /// The inputs that no assumption reads within their cycle.
    pub(crate) fn unconstrained_inputs(&self) -> Vec<&str> {
        let (model, symbols) = (&self.problem.design.model, &self.problem.design.symbols);
        let mut read = cone::combinational(model, model.constraints.iter().copied());
        read.sort();
        let inputs: Vec<(&str, NodeId)> = match &symbols.interface {
            Interface::Rtl { ports, resets, .. } => {
                let clocks = symbols.steps.iter().flat_map(|steps| &steps.clocks);
                let fixed = clocks.filter(|(_, period)| period.is_some()).map(|(name, _)| name.as_str());
                let fixed = fixed.chain(resets.iter().map(|reset| reset.name.as_str()));
                let fixed: Vec<&str> = fixed.chain(self.given("ties").into_keys()).collect();
                let ports = ports.iter().map(|port| (port.name.as_str(), port.node));
                ports.filter(|(name, _)| !fixed.contains(name)).collect()
            }
            Interface::Btor2 { inputs, .. } => {
                let names = symbols.names();
                inputs.iter().filter_map(|input| Some((*names.get(&input.node)?, input.node))).collect()
            }
        };
        inputs
            .into_iter()
            .filter(|(_, node)| read.binary_search(node).is_err())
            .map(|(name, _)| name)
            .collect()
    }

    /// The waypoints on the first trace, in the order of their cycles.
    pub(crate) fn chain(&self) -> Vec<(&Waypoint, cairn_hunt::Sighting)> {
        let sightings = self.state.catches.first().into_iter().flat_map(|it| it.sightings.iter().flatten());
        let mut chain: Vec<_> = sightings.map(|&it| (&self.state.graph[it.waypoint], it)).collect();
        chain.sort_by_key(|(_, sighting)| sighting.cycle);
        chain
    }
}
