//! The phrases that reports, prompts and errors share.

use cairn_exchange::Outcome;
use cairn_model::symbols::Omission;

use crate::evidence::{Evidence, Job};
use crate::stored::{Conflict, JobEnd, LlmReply, OverconstraintCheck, StartId, WaypointId};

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

pub fn goal_name(hunt: &Evidence, goal: Option<WaypointId>) -> &str {
    goal.map_or("the target", |id| &hunt.graph[id].candidate().id)
}

/// A goal's name for a sentence. An id that an LLM chose is labelled, since it could pass for cairn's own words.
pub fn labelled_goal(hunt: &Evidence, id: Option<WaypointId>) -> String {
    let is_written = id.is_some_and(|id| hunt.llm_reply_of(&hunt.graph[id]).is_some());
    format!("{}{}", if is_written { "[model-written] " } else { "" }, goal_name(hunt, id))
}

pub fn start(hunt: &Evidence, job: &Job) -> String {
    let (start, cycle) = (&hunt.graph[job.start], hunt.first_cycle(job));
    match start.last() {
        _ if job.start == StartId::RESET => {
            if hunt.is_from_snapshot() { "the snapshot" } else { "reset" }.into()
        }
        _ if Some(job.start) == hunt.graph.imported_start => format!("the recorded run in cycle {cycle}"),
        last @ Some(_) if start.arrived && job.back_off == 0 => {
            format!("{} in cycle {cycle}", labelled_goal(hunt, last))
        }
        _ => format!("cycle {cycle}"),
    }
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

pub fn conflict(hunt: &Evidence, check: OverconstraintCheck, conflict: &Conflict) -> String {
    let Conflict { assumptions, is_minimal, cycle, until } = conflict;
    let (subject, s) = match &assumptions[..] {
        [only] => (format!("The assumption {only}"), "s"),
        several => (format!("The assumptions {} together", several.join(", ")), ""),
    };
    let from = match check.start() {
        StartId::RESET => String::new(),
        start => format!(" from a state that was reached in cycle {}", hunt.graph[start].cycles),
    };
    let when = cycle.map(|cycle| format!(" in cycle {cycle}")).unwrap_or_default();
    let goal = match check {
        OverconstraintCheck::Runs { .. } => None,
        OverconstraintCheck::Waypoint { waypoint, .. } => {
            Some(format!("the waypoint {}", labelled_goal(hunt, Some(waypoint))))
        }
        OverconstraintCheck::Target { property } => {
            let name = match (property, &hunt.design.target[..]) {
                (Some(property), names) => &names[property],
                (None, [only]) => only,
                _ => "the target",
            };
            let is_cover = hunt.design.selection.is_for_covers;
            Some(if is_cover { name.into() } else { format!("the condition around {name}") })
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

/// The marks that follow an LLM's words for each citation that leads nowhere.
pub fn miscited(reply: &LlmReply, candidate: Option<&String>) -> String {
    reply.false_citations(candidate).map(|cited| format!(" [cairn: there is no {cited}]")).collect()
}

/// One line about a check that the model lacks, with its source location and the reason.
pub fn omission(omission: &Omission) -> String {
    let at = omission.check.at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
    let kind = omission_kind(omission);
    plain(&format!("{at}the {kind} {} is left out: {}", omission.check.name, omission.why))
}

pub fn omission_kind(omission: &Omission) -> &'static str {
    match (omission.is_assumption, omission.check.is_cover) {
        (true, _) => "assumption",
        (_, true) => "cover",
        _ => "assertion",
    }
}
