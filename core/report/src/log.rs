//! One event in one line.

use cairn_hunt::{About, Event, Job, Ruling, State, Stop, Turn, Work};

use crate::words::{self, count, plain, seconds};

/// `state` has the event in it.
pub fn describe(state: &State, event: &Event) -> String {
    let turn =
        |turn: &Turn| format!("task {} ({} in {} ms)", turn.task, count(turn.steps, "step"), turn.millis);
    let fault = |fault: &Option<String>| fault.as_ref().map(|fault| format!("; {fault}")).unwrap_or_default();
    plain(&match event {
        Event::HuntStarted(settings) => {
            let plugins: Vec<_> = settings.plugins.iter().map(|plugin| plugin.name.as_str()).collect();
            let budget = seconds(settings.budget_ms);
            format!(
                "cairn {}, budget {budget}, seed {}, with {}",
                settings.cairn,
                settings.seed,
                plugins.join(", ")
            )
        }
        Event::DesignElaborated(design) => {
            format!(
                "{}, revision {:.12}, target {}",
                count(design.sources.len(), "source"),
                design.revision,
                design.target.join(", ")
            )
        }
        Event::TaskStarted { id, task } => {
            let work = match &task.work {
                Work::Job(Job { shortens: Some(job), .. }) => {
                    format!("seeks a shorter trace than that of task {job}")
                }
                Work::Job(job) => format!("seeks {}, seed {}", words::scope(state, job), job.seed),
                Work::Analysis { job, .. } => format!("analyses task {job}"),
                Work::Proposal { about: About::Start } => "proposes from reset".into(),
                Work::Proposal { about: About::Miss { job } } => format!("proposes after task {job}"),
                Work::Proposal { about: About::Failure } => "proposes for the failing trace".into(),
            };
            format!("task {id}: {} {work}", state.plugin_of(task).name)
        }
        Event::TurnGranted { task, millis } => format!("task {task} for {millis} ms"),
        Event::TurnEnded(ended) => format!("{}: depth {}, reach {}", turn(ended), ended.depth, ended.reach),
        Event::JobEnded(end) => {
            let basis = words::basis(end).map(|basis| format!(" ({basis})")).unwrap_or_default();
            let traces =
                end.traces.iter().map(|trace| format!("; replayed {}", count(trace.cycles, "cycle")));
            let rejected = end.rejected.iter().map(|rejected| format!("; rejected: {}", rejected.reason));
            let (scope, more) =
                (words::scope(state, state.job(end.turn.task)), traces.chain(rejected).collect::<String>());
            format!("{}: {}{basis}: {scope}{more}{}", turn(&end.turn), end.outcome, fault(&end.fault))
        }
        Event::AnalysisEnded { turn: ended, findings, fault: trouble } => {
            format!("{}: {}{}", turn(ended), count(findings.len(), "finding"), fault(trouble))
        }
        Event::Proposed(proposal) => {
            let source = proposal.turn.as_ref().map_or("a person".into(), turn);
            format!("{source}: {}{}", count(proposal.offers.len(), "candidate"), fault(&proposal.fault))
        }
        Event::Gated { waypoint, ruling } => {
            let candidate = state.graph[*waypoint].candidate();
            match ruling {
                Ruling::Passed(_) => format!("{} passes: {}", candidate.id, candidate.predicate),
                Ruling::Refused(refusal) => format!("{} is rejected as {refusal}", candidate.id),
            }
        }
        Event::FailureConfirmed(failure) => {
            format!("{} from task {}, replayed whole", count(failure.cycles, "cycle"), failure.job)
        }
        Event::WaypointsObserved { sightings } => {
            format!("{} on the trace", count(sightings.len(), "waypoint"))
        }
        Event::StopRequested { reason: Stop::Budget } => "the budget is spent".into(),
        Event::StopRequested { reason: Stop::User } => "by the user".into(),
        Event::HuntEnded(conclusion) => format!("{} ({})", conclusion.verdict, conclusion.reason),
    })
}
