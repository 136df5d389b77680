//! One event in one line.

use cairn_hunt::words::{basis, conflict, count, plain, seconds};
use cairn_hunt::{About, Event, Evidence, PluginKind, Retrial, Ruling, Run, Stop, Turn, Work};

use crate::findings::{describe_depth, describe_runs, imported_trace, job_scope, llm};

/// An event in one line. `hunt` must include the event.
pub fn describe(hunt: &Evidence, event: &Event) -> String {
    let turn =
        |turn: &Turn| format!("task {} ({} in {} ms)", turn.task, count(turn.steps, "step"), turn.millis);
    let fault = |fault: &Option<String>| fault.as_ref().map(|fault| format!("; {fault}")).unwrap_or_default();
    let run = |run: &Run| {
        let (budget, jobs) = (seconds(run.budget_ms), count(run.jobs, "worker"));
        let way = run.launcher.as_ref().map(|launcher| format!(" through {launcher}")).unwrap_or_default();
        format!("cairn {} ({:.12}) with {}, budget {budget}, {jobs}{way}", run.cairn, run.build, run.solver)
    };
    let author = || hunt.last.author.as_ref().unwrap_or(&hunt.last.actor);
    plain(&match event {
        Event::HuntStarted(settings) => {
            let plugins: Vec<_> = settings.plugins.iter().map(|plugin| plugin.name.as_str()).collect();
            let left_out: String =
                settings.left_out.iter().map(|it| format!(", without {}", it.file)).collect();
            format!("{}, seed {}, with {}{left_out}", run(&settings.run), settings.seed, plugins.join(", "))
        }
        Event::HuntResumed(resumed) => run(resumed),
        Event::ChangeRequested(request) => {
            let reason =
                if request.reason.is_empty() { String::new() } else { format!("; {}", request.reason) };
            format!("request {} by {}: {}{reason}", hunt.requests().count(), author(), request.diff.join(" "))
        }
        Event::ChangeDecided(decision) => {
            let verb = if decision.approved { "approved" } else { "rejected" };
            format!("request {} is {verb} by {}", decision.request, author())
        }
        Event::RevisionAdopted { request } => {
            format!("revision {:.12}, from request {request}", hunt.design.revision)
        }
        Event::FailureRetried(Retrial::Fails(failure)) => {
            format!("it fails on the original revision too, after {}", count(failure.cycles, "cycle"))
        }
        Event::FailureRetried(Retrial::Passes { reason }) => format!("on the original revision, {reason}"),
        Event::DesignElaborated(design) => {
            let (sources, target) = (count(design.sources.len(), "source"), design.target.join(", "));
            format!("{sources}, revision {:.12}, target {target}", design.revision)
        }
        Event::TaskStarted { id, .. } => {
            let (task, plugin) = (&hunt[*id], hunt.plugin_of(&hunt[*id]));
            let work = match &task.work {
                Work::Job(job) if let Some(job) = job.shortens() => {
                    format!("seeks a shorter trace than that of task {job}")
                }
                Work::Job(job) => format!("seeks {}, seed {}", job_scope(hunt, job), job.seed),
                Work::Analysis { job, .. } => format!("analyses task {job}"),
                Work::Proposal { .. } if plugin.kind == PluginKind::Adviser => "asks the model".into(),
                Work::Proposal { about: About::Start } => "proposes from reset".into(),
                Work::Proposal { about: About::Miss { job } } => format!("proposes after task {job}"),
                Work::Proposal { about: About::Failure } => "proposes for the failing trace".into(),
                Work::Explanation { .. } => "explains the failing trace".into(),
            };
            let limit = |(name, key)| Some(format!(", {name} {} ms", task.notes["limits"][key].as_u64()?));
            let limits = [("at most", "total_ms"), ("patience", "patience_ms")];
            let limits: String = limits.into_iter().filter_map(limit).collect();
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
            let basis = basis(end).map(|basis| format!(" ({basis})")).unwrap_or_default();
            let traces = end.traces.iter().map(|it| format!("; replayed {}", count(it.cycles, "cycle")));
            let rejected = end.rejected.iter().map(|it| format!("; rejected: {}", it.reason));
            let scope = job_scope(hunt, hunt.job(end.turn.task));
            let more: String = traces.chain(rejected).collect();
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
            let record = hunt.llm_replies.last().filter(|_| proposal.llm_reply.is_some());
            let sender = if record.is_some() { "an agent" } else { "a person" };
            let source = proposal.turn.as_ref().map_or(format!("{sender}, {}", author()), turn);
            let context =
                proposal.context.as_ref().map(|it| format!(", from context {it:.12}")).unwrap_or_default();
            let outcome = fault(&proposal.fault.clone().or(record.map(llm::describe_reply)));
            format!("{source}{context}: {}{outcome}", count(proposal.offers.len(), "candidate"))
        }
        Event::Gated { waypoint, ruling } => {
            let waypoint = &hunt.graph[*waypoint];
            let (candidate, label) = (waypoint.candidate(), llm::label(hunt, waypoint));
            match ruling {
                Ruling::Passed(_) => format!("{label}{} passes: {}", candidate.id, candidate.predicate),
                Ruling::Refused(refusal) => format!("{label}{} is rejected as {refusal}", candidate.id),
            }
        }
        Event::FailureConfirmed(failure) => {
            let source = failure.job.map_or("the recorded run".into(), |job| format!("task {job}"));
            format!("{} from {source}, replayed whole", count(failure.cycles, "cycle"))
        }
        Event::RecordingRead(import) => imported_trace::outcome(hunt, import),
        Event::TargetClosed { target } => format!("{} has its trace", hunt.design.target[*target]),
        Event::AssumptionsExamined { check, conflict: Some(it) } => conflict(hunt, *check, it),
        Event::AssumptionsExamined { .. } => "no assumption is shown to be to blame".into(),
        Event::InductionExamined(check) => {
            format!("{} to induction", count(check.failures.len(), "counterexample"))
        }
        Event::RunsExamined(dead_ends) => describe_runs(&dead_ends.runs),
        Event::DepthChecked { job, result } => format!("task {job}: {}", describe_depth(result)),
        Event::WaypointsObserved { hits } => format!("{} on the trace", count(hits.len(), "waypoint")),
        Event::PatchesAsked(request) => {
            format!("the model {} is asked for patches", request.llm_reply.author)
        }
        Event::PatchTried(patch) => {
            let at = patch.lines.first().map(|at| format!(" at {at}")).unwrap_or_default();
            let last = patch.tests.last().map(|it| format!(": {}", it.detail)).unwrap_or_default();
            format!("patch {:.12}{at}, {}{last}", patch.diff, patch.status)
        }
        Event::PatchSearchEnded(search) => {
            format!("{} in {}", count(search.candidates, "candidate"), seconds(search.millis))
        }
        Event::CheckStarted {} => "the turns of tasks go on beside it".into(),
        Event::CheckAbandoned {} => "the hunt has no more time for it".into(),
        Event::StopRequested { reason: Stop::Budget } => "the budget is spent".into(),
        Event::StopRequested { reason: Stop::User } => "by the user".into(),
        Event::HuntEnded(conclusion) => format!("{} ({})", conclusion.verdict, conclusion.reason),
    })
}
