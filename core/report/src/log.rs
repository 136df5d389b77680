//! One event in one line.

use cairn_hunt::{About, Event, Job, Lane, Retrial, Ruling, Run, State, Stop, Turn, Work};

use crate::words::{self, count, plain, seconds};
use crate::{conflicts, counsel, outset};

/// `state` has the event in it.
pub fn describe(state: &State, event: &Event) -> String {
    let turn =
        |turn: &Turn| format!("task {} ({} in {} ms)", turn.task, count(turn.steps, "step"), turn.millis);
    let fault = |fault: &Option<String>| fault.as_ref().map(|fault| format!("; {fault}")).unwrap_or_default();
    let run = |run: &Run| {
        let (budget, jobs) = (seconds(run.budget_ms), count(run.jobs, "worker"));
        let way = run.launcher.as_ref().map(|launcher| format!(" through {launcher}")).unwrap_or_default();
        format!("cairn {} ({:.12}) with {}, budget {budget}, {jobs}{way}", run.cairn, run.build, run.solver)
    };
    let author = || state.last.author.as_ref().unwrap_or(&state.last.actor);
    plain(&match event {
        Event::HuntStarted(settings) => {
            let plugins: Vec<_> = settings.plugins.iter().map(|plugin| plugin.name.as_str()).collect();
            let left_out: String =
                settings.left_out.iter().map(|it| format!(", without {}", it.file)).collect();
            format!("{}, seed {}, with {}{left_out}", run(&settings.run), settings.seed, plugins.join(", "))
        }
        Event::HuntResumed(resumed) => run(resumed),
        Event::ChangeRequested(request) => {
            let reason = Some(&request.reason)
                .filter(|it| !it.is_empty())
                .map(|it| format!("; {it}"))
                .unwrap_or_default();
            format!("request {} by {}: {}{reason}", state.dockets().count(), author(), request.diff.join(" "))
        }
        Event::ChangeDecided(decision) => {
            let verb = if decision.approved { "approved" } else { "rejected" };
            format!("request {} is {verb} by {}", decision.request, author())
        }
        Event::RevisionAdopted { request } => {
            format!("revision {:.12}, from request {request}", state.design.revision)
        }
        Event::FailureRetried(Retrial::Fails(failure)) => {
            format!("it fails on the original revision too, after {}", count(failure.cycles, "cycle"))
        }
        Event::FailureRetried(Retrial::Passes { reason }) => format!("on the original revision, {reason}"),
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
                Work::Proposal { .. } if task.lane == Lane::Model => "asks the model".into(),
                Work::Proposal { about: About::Start } => "proposes from reset".into(),
                Work::Proposal { about: About::Miss { job } } => format!("proposes after task {job}"),
                Work::Proposal { about: About::Failure } => "proposes for the failing trace".into(),
                Work::Explanation { .. } => "explains the failing trace".into(),
            };
            let limits = [("at most", task.limits.total_ms), ("patience", task.limits.patience_ms)];
            let limits =
                limits.iter().filter_map(|(name, millis)| Some(format!(", {name} {} ms", (*millis)?)));
            let (plugin, limits) = (state.plugin_of(task), limits.collect::<String>());
            format!("task {id}: {} {} ({:.12}) {work}{limits}", plugin.name, plugin.version, plugin.component)
        }
        Event::WorkerJoined { worker, host, queued_ms } => {
            format!("worker {worker} on {host}, after {} in the queue", seconds(*queued_ms))
        }
        Event::WorkerLost { worker, cause } => format!("worker {worker}: {cause}"),
        Event::JobPlaced { task, worker } => format!("task {task} on worker {worker}"),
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
        Event::FailureExplained { turn: ended, explanation, fault: trouble } => {
            let (steps, suspects) =
                explanation.as_ref().map_or((0, 0), |it| (it.story.len(), it.suspects.len()));
            let (steps, suspects) = (count(steps, "step"), count(suspects, "suspect"));
            format!("{}: a story of {steps}, and {suspects}{}", turn(ended), fault(trouble))
        }
        Event::Proposed(proposal) => {
            let heard = state.heard.last().filter(|_| proposal.counsel.is_some());
            let sender = if heard.is_some() { "an agent" } else { "a person" };
            let source = proposal.turn.as_ref().map_or(format!("{sender}, {}", author()), turn);
            let context =
                proposal.context.as_ref().map(|it| format!(", from context {it:.12}")).unwrap_or_default();
            format!(
                "{source}{context}: {}{}",
                count(proposal.offers.len(), "candidate"),
                fault(&proposal.fault.clone().or(heard.map(counsel::account)))
            )
        }
        Event::Gated { waypoint, ruling } => {
            let (candidate, label) =
                (state.graph[*waypoint].candidate(), counsel::label(state, &state.graph[*waypoint]));
            match ruling {
                Ruling::Passed(_) => format!("{label}{} passes: {}", candidate.id, candidate.predicate),
                Ruling::Refused(refusal) => format!("{label}{} is rejected as {refusal}", candidate.id),
            }
        }
        Event::FailureConfirmed(failure) => {
            let source = failure.job.map_or("the recorded run".into(), |job| format!("task {job}"));
            format!("{} from {source}, replayed whole", count(failure.cycles, "cycle"))
        }
        Event::RecordingRead(reading) => outset::reading(state, reading),
        Event::TargetClosed { target } => format!("{} has its trace", state.design.target[*target]),
        Event::AssumptionsExamined { doubt, conflict: Some(it) } => conflicts::conflict(state, *doubt, it),
        Event::AssumptionsExamined { .. } => "no assumption is shown to be to blame".into(),
        Event::RunsExamined(endurance) => crate::vacuity::runs(&endurance.runs),
        Event::WaypointsObserved { sightings } => {
            format!("{} on the trace", count(sightings.len(), "waypoint"))
        }
        Event::StopRequested { reason: Stop::Budget } => "the budget is spent".into(),
        Event::StopRequested { reason: Stop::User } => "by the user".into(),
        Event::HuntEnded(conclusion) => format!("{} ({})", conclusion.verdict, conclusion.reason),
    })
}
