//! What a running hunt prints: its status line, and warnings and results as they happen.

use cairn_exchange::Outcome;
use cairn_hunt::words::{conflict, count, labelled_goal, omission, omission_kind, plain, start};
use cairn_hunt::{
    Change, Confirmation, DeadEndCheck, Elaboration, Event, Evidence, LlmReply, PluginKind, Proposal, Ruling,
    Runs, TaskId, Work,
};
use cairn_model::Design;

use crate::findings::{Clocking, imported_trace, llm, warnings};

/// The waypoint being tried, the depths reached and the budget left, in one line.
pub fn line(hunt: &Evidence, elapsed_ms: u64) -> String {
    let left = hunt.deadline_ms().saturating_sub(elapsed_ms).div_ceil(1000);
    let mut parts = vec![format!("{left} s left"), format!("depth {}", hunt.exhaustive_depth())];
    if hunt.design.selection.is_for_all {
        let (open, all) = (hunt.open_properties().count(), hunt.properties.len());
        let (reached, verbs) = (hunt.counterexamples.len(), [["failing", "holding"], ["met", "never met"]]);
        let [yes, no] = verbs[usize::from(hunt.design.selection.is_for_covers)];
        parts.push(format!("{open} of {all} targets open, {reached} {yes}, {} {no}", all - open - reached));
    }
    if hunt.run().launcher.is_some() {
        parts.push(format!("{} up", count(hunt.workers.up.len(), "worker")));
    }
    parts.extend(hunt.open_llm_call().map(|_| "the model is thinking".into()));
    let exploring = hunt.open_tasks().filter(|(_, open)| hunt.plugin_of(open).kind == PluginKind::Exploring);
    parts.extend(exploring.map(|(_, open)| open.reach).max().map(|it| format!("explored to cycle {it}")));
    let is_guided =
        |job: &cairn_hunt::Job| job.goal().is_some() || job.bound.is_some() || job.shortens().is_some();
    let mut tasks = hunt.tasks.iter().filter(|task| hunt.plugin_of(task).kind != PluginKind::Proving);
    let guided = tasks.rfind(|task| task.job().is_none_or(is_guided));
    parts.extend(guided.map(|task| match &task.work {
        Work::Job(job) if job.shortens().is_some() => "shortening the failing trace".into(),
        Work::Job(job) => {
            let cycle = hunt.first_cycle(job).saturating_add(task.reach);
            format!("trying {} from {}, at cycle {cycle}", labelled_goal(hunt, job.goal()), start(hunt, job))
        }
        Work::Analysis { .. } => "asking what is missing".into(),
        Work::Proposal { .. } => "asking for waypoints".into(),
        Work::Explanation { .. } => "explaining the failing trace".into(),
    }));
    plain(&parts.join(" | "))
}

/// The lines to print as a hunt starts: what was inferred, what the model leaves out, and other warnings.
pub fn opening(design: &Design, stated: &Elaboration) -> Vec<String> {
    let parts = Clocking { design, recipe: &stated.recipe }.parts().into_iter();
    let inferred = parts.filter(|part| part.2).map(|(kind, words, _)| format!("{kind} {words}"));
    let inferred = inferred.reduce(|a, b| format!("{a}, {b}")).map(|words| format!("inferred: {words}"));
    let omitted = design.symbols.omissions.iter().filter(|it| !it.is_wanted);
    let omitted =
        omitted.map(|it| (format!("{} {}", omission_kind(it), warnings::kind(&it.why)), omission(it)));
    let warnings = warnings::brief(omitted.chain(warnings::with_kinds(&stated.warnings)));
    inferred.into_iter().chain(warnings.iter().map(|line| format!("warning: {line}"))).collect()
}

/// The lines to print as soon as an event happens.
pub fn news(hunt: &Evidence, event: &Event) -> Vec<String> {
    let about = |id: TaskId, fault: &str| format!("warning: {}: {fault}", hunt.plugin_of(&hunt[id]).name);
    let lines = match event {
        Event::DesignElaborated(_) => imported_trace::notes(hunt),
        Event::RecordingRead(import) => {
            let notes =
                if hunt.imported_traces.len() == 1 { imported_trace::notes(hunt) } else { Vec::new() };
            notes.into_iter().chain([imported_trace::outcome(hunt, import)]).collect()
        }
        Event::AssumptionsExamined { check, conflict: Some(it) } => vec![conflict(hunt, *check, it)],
        Event::RunsExamined(DeadEndCheck { runs: Runs::End { conflict: Some(_), .. }, .. }) => {
            let last = hunt.overconstraints.last().and_then(|(check, it)| Some((*check, it.as_ref()?)));
            Vec::from_iter(last.map(|(check, it)| conflict(hunt, check, it)))
        }
        Event::FailureConfirmed(Confirmation { target: Some(property), cycles, is_on_the_way, .. }) => {
            let verb = match hunt.design.selection.is_for_covers {
                true if *is_on_the_way => "has an assertion that fails on the way to it,",
                true => "is met",
                false => "fails",
            };
            vec![format!("{} {verb} in cycle {}", hunt.design.target[*property], cycles - 1)]
        }
        Event::Gated { waypoint, ruling: Ruling::Refused(refusal) }
            if hunt.graph[*waypoint].source.is_none() =>
        {
            let hint = labelled_goal(hunt, Some(*waypoint));
            vec![format!("warning: the hint {hint} is left out as {refusal}")]
        }
        Event::JobEnded(end) => {
            let job = hunt.job(end.turn.task);
            let has_reached = |&&id: &&TaskId| hunt[id].outcome() == Some(Outcome::Reached);
            let waypoint = job.goal().map(|id| &hunt.graph[id]);
            let waypoint = waypoint.filter(|it| it.jobs.iter().find(has_reached) == Some(&end.turn.task));
            let reached = waypoint.zip(end.traces.iter().find(|trace| trace.reaches_goal));
            let reached = reached.map(|(waypoint, trace)| {
                let label = llm::label(hunt, waypoint);
                format!("reached in cycle {}: {label}{}", trace.cycles - 1, waypoint.candidate().predicate)
            });
            let rejected =
                end.rejected.iter().map(|it| format!("the kernel rejects its answer: {}", it.reason));
            let fault = end.fault.clone().filter(|_| end.outcome != Outcome::Timeout);
            rejected.chain(fault).map(|trouble| about(end.turn.task, &trouble)).chain(reached).collect()
        }
        Event::AnalysisEnded { turn, fault: Some(fault), .. }
        | Event::FailureExplained { turn, fault: Some(fault), .. }
        | Event::Proposed(Proposal { turn: Some(turn), fault: Some(fault), .. }) => {
            vec![about(turn.task, fault)]
        }
        Event::HuntStarted(settings) => {
            let left_out = settings.left_out.iter();
            left_out.map(|it| format!("warning: the plugin {} is left out: {}", it.file, it.reason)).collect()
        }
        Event::WorkerLost { worker, cause } => vec![format!("warning: worker {worker} is lost: {cause}")],
        Event::Proposed(proposal) if proposal.llm_reply.is_some() => llm_news(hunt),
        Event::ChangeRequested(_) => vec![format!("request {} awaits approval", hunt.requests().count())],
        Event::RevisionAdopted { request } => {
            vec![format!("request {request} is approved: the search starts again on the new revision")]
        }
        _ => Vec::new(),
    };
    lines.iter().map(|line| plain(line)).collect()
}

/// The lines to print for the LLM reply that has just come.
fn llm_news(hunt: &Evidence) -> Vec<String> {
    let Some(record) = hunt.llm_replies.last().filter(|it| !it.is_cancelled && it.task.is_some()) else {
        return Vec::new();
    };
    let (LlmReply { author, trouble, remarks, .. }, mut lines) = (&record.reply, Vec::new());
    lines.extend(trouble.iter().map(|it| format!("warning: model {author}: {}", it.detail)));
    if record.candidates > 0 {
        lines.push(format!("model {author}: {}", count(record.candidates, "candidate")));
    }
    for change in remarks.wishes.iter().filter(|_| hunt.settings.approvers.is_empty()).map(Change::from) {
        lines.push(format!("model {author} wishes for a change, and the hunt has no --approver: {change}"));
    }
    let stop = hunt.llm_stop_reason().map(llm::stop_reason);
    lines.extend(stop.map(|why| format!("the hunt goes on without asking the model again: {why}")));
    lines
}
