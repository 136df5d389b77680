//! Which assumptions are too tight.

use cairn_hunt::{Conflict, Doubt, StartId, State};
use serde_json::{Value, json};

use crate::Report;
use crate::words::{goal, named};

pub fn conflict(state: &State, doubt: Doubt, conflict: &Conflict) -> String {
    let Conflict { assumptions, is_minimal, cycle, until } = conflict;
    let (subject, s) = match &assumptions[..] {
        [only] => (format!("The assumption {only}"), "s"),
        several => (format!("The assumptions {} together", several.join(", ")), ""),
    };
    let from = match doubt.start() {
        StartId::RESET => String::new(),
        start => format!(" from a state that was reached in cycle {}", state.graph[start].cycles),
    };
    let when = cycle.map(|cycle| format!(" in cycle {cycle}")).unwrap_or_default();
    let goal = match doubt {
        Doubt::Runs { .. } => None,
        Doubt::Waypoint { waypoint, .. } => Some(format!("the waypoint {}", named(state, Some(waypoint)))),
        Doubt::Target { case } => {
            let name = match (case, &state.design.target[..]) {
                (Some(case), names) => &names[case],
                (None, [only]) => only,
                _ => "the target",
            };
            Some(if state.design.aim.is_for_covers {
                name.into()
            } else {
                format!("the condition around {name}")
            })
        }
    };
    let words = match (goal, cycle, until) {
        (None, ..) => format!("{subject} end{s} every run{from}{when}."),
        (Some(goal), _, Some(until)) => {
            format!("{subject} block{s} {goal}{from}{when}, and at least until cycle {until}.")
        }
        (Some(goal), Some(_), None) => format!("{subject} block{s} {goal}{from}{when}, and ever after."),
        (Some(goal), None, None) => {
            format!("{subject} give{s} the proof that {goal} is never reached{from}.")
        }
    };
    if *is_minimal || assumptions.len() == 1 { words } else { words + " Fewer may do." }
}

impl Report<'_> {
    pub(crate) fn conflicts(&self) -> Vec<String> {
        self.state
            .examined
            .iter()
            .filter_map(|(doubt, it)| Some(conflict(self.state, *doubt, it.as_ref()?)))
            .collect()
    }

    pub(crate) fn conflicts_json(&self) -> Vec<Value> {
        let state = self.state;
        let one = |(doubt, found): &(Doubt, Option<Conflict>)| {
            let found = found.as_ref()?;
            let (kind, name) = match *doubt {
                Doubt::Runs { .. } => ("runs", None),
                Doubt::Target { case } => ("target", case.map(|case| state.design.target[case].as_str())),
                Doubt::Waypoint { waypoint, .. } => ("waypoint", Some(goal(state, Some(waypoint)))),
            };
            Some(json!({
                "kind": kind,
                "name": name,
                "from_cycle": state.graph[doubt.start()].cycles,
                "assumptions": found.assumptions,
                "is_minimal": found.is_minimal,
                "cycle": found.cycle,
                "until": found.until,
                "summary": conflict(state, *doubt, found),
            }))
        };
        state.examined.iter().filter_map(one).collect()
    }
}
