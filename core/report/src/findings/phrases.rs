//! Short phrases for numbers, times, jobs and proofs.

use cairn_exchange::Passage;
use cairn_hunt::words::{count, labelled_goal, start};
use cairn_hunt::{Evidence, Job, Proof, Question, Waypoint};
use cairn_model::symbols::Check;

/// The most names that a sentence of the verdict lists.
const MOST_LISTED: usize = 6;

pub fn listed(names: &[String]) -> String {
    match names.split_at(names.len().min(MOST_LISTED)) {
        (all, []) => all.join(", "),
        (first, more) => format!("{} and {} more", first.join(", "), more.len()),
    }
}

pub fn located(check: &Check) -> String {
    format!("{}{}", check.name, check.at.as_ref().map(|at| format!(" ({at})")).unwrap_or_default())
}

/// A job's goal, start, bound and held predicates.
pub fn job_scope(hunt: &Evidence, job: &Job) -> String {
    let bound = job.bound.map(|bound| format!(", within {}", count(bound, "cycle"))).unwrap_or_default();
    let held = job.holding().join(" and ");
    let held = if held.is_empty() { held } else { format!(", holding {held}") };
    let names = &hunt.design.target;
    let goal = match (job.question(), job.goal(), job.properties()) {
        (Some(Question::MinRunLength), ..) => format!("cycle {}", hunt.min_run_length() - 1),
        (Some(Question::Antecedent { place }), ..) => format!("the antecedent of {}", names[place]),
        (Some(Question::Without { assertion, waypoint }), ..) => {
            let cex = hunt.counterexamples.iter().find(|it| it.failure.assertion == assertion);
            let name = cex.and_then(|it| it.failure.target).map_or("the same failure", |it| &names[it]);
            format!("{name} without {}", labelled_goal(hunt, Some(waypoint)))
        }
        (None, None, &[only]) if hunt.design.selection.is_for_all => names[only].clone(),
        (None, goal, _) => labelled_goal(hunt, goal),
    };
    let quiet = if job.is_quiet { ", with no second reset" } else { "" };
    format!("{goal} from {}{bound}{held}{quiet}", start(hunt, job))
}

pub fn proposer<'s>(hunt: &'s Evidence, waypoint: &Waypoint) -> &'s str {
    let sender = match hunt.llm_reply_of(waypoint) {
        _ if hunt.inherited.contains(&waypoint.event) => "earlier hunt",
        Some(_) => "agent",
        None => "person",
    };
    waypoint.source.map_or(sender, |task| &hunt.plugin_of(&hunt[task]).name)
}

pub fn proof_method(proof: Proof) -> String {
    match proof {
        Proof::Induction { k, helpers: helpers @ 1.., .. } => {
            format!("{k}-induction with {}", count(helpers, "helper"))
        }
        Proof::Induction { k, .. } | Proof::NeverEnabled { k, .. } => format!("{k}-induction"),
        Proof::Exhaustion { cycles, .. } => format!("the end of every run before {}", count(cycles, "cycle")),
    }
}

pub fn cycle_range(step: &Passage) -> String {
    if step.first == step.last { step.first.to_string() } else { format!("{} to {}", step.first, step.last) }
}
