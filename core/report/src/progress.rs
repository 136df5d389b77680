//! What a running hunt is doing.

use cairn_exchange::Outcome;
use cairn_hunt::{Confirmation, Endurance, Event, Lane, Ruling, Runs, State, Work};

use crate::words::{self, plain};
use crate::{conflicts, counsel, outset};

/// The waypoint being tried, the depths reached and the budget left, in one line.
pub fn line(state: &State, elapsed_ms: u64) -> String {
    let left = state.deadline_ms().saturating_sub(elapsed_ms).div_ceil(1000);
    let mut parts = vec![format!("{left} s left"), format!("depth {}", state.exhaustive_depth())];
    if !state.cases.is_empty() {
        parts.push(format!("{} of {} targets open", state.open_cases().count(), state.cases.len()));
    }
    if state.run().launcher.is_some() {
        parts.push(format!("{} up", words::count(state.cluster.workers(), "worker")));
    }
    parts.extend(state.open_question().map(|_| "the model is thinking".into()));
    let explored =
        state.open_tasks().filter(|(_, open)| open.task.lane == Lane::Explore).map(|(_, open)| open.reach);
    parts.extend(explored.max().map(|reach| format!("explored to cycle {reach}")));
    let guided = state.tasks.iter().rfind(|task| task.task.lane == Lane::Guided);
    parts.extend(guided.map(|task| match &task.task.work {
        Work::Job(job) if job.shortens.is_some() => "shortening the failing trace".into(),
        Work::Job(job) => {
            let cycle = state.first_cycle(job).saturating_add(task.reach);
            format!(
                "trying {} from {}, at cycle {cycle}",
                words::named(state, job.goal),
                words::start(state, job)
            )
        }
        Work::Analysis { .. } => "asking what is missing".into(),
        Work::Proposal { .. } => "asking for waypoints".into(),
        Work::Explanation { .. } => "explaining the failing trace".into(),
    }));
    plain(&parts.join(" | "))
}

/// What the user should hear of an event at once, if anything.
pub fn news(state: &State, event: &Event) -> Vec<String> {
    let about = |task: cairn_hunt::TaskId, trouble: &str| {
        format!("warning: {}: {trouble}", state.plugin_of(&state[task].task).name)
    };
    let lines = match event {
        Event::DesignElaborated(design) => {
            let warnings = design.warnings.iter().map(|warning| format!("warning: {warning}"));
            warnings.chain(outset::notes(state)).collect()
        }
        Event::RecordingRead(reading) => {
            let notes = if state.readings.len() == 1 { outset::notes(state) } else { Vec::new() };
            notes.into_iter().chain([outset::reading(state, reading)]).collect()
        }
        Event::AssumptionsExamined { doubt, conflict: Some(it) } => {
            vec![conflicts::conflict(state, *doubt, it)]
        }
        Event::RunsExamined(Endurance { runs: Runs::End { conflict: Some(_), .. }, .. }) => {
            let last = state.examined.last().and_then(|(doubt, it)| Some((*doubt, it.as_ref()?)));
            Vec::from_iter(last.map(|(doubt, it)| conflicts::conflict(state, doubt, it)))
        }
        Event::FailureConfirmed(Confirmation { target: Some(case), cycles, is_on_the_way, .. }) => {
            let verb = match state.design.aim.is_for_covers {
                true if *is_on_the_way => "has an assertion that fails on the way to it,",
                true => "is met",
                false => "fails",
            };
            vec![format!("{} {verb} in cycle {}", state.design.target[*case], cycles - 1)]
        }
        Event::Gated { waypoint, ruling: Ruling::Refused(refusal) }
            if state.graph[*waypoint].source.is_none() =>
        {
            vec![format!(
                "warning: the hint {} is left out as {refusal}",
                words::named(state, Some(*waypoint))
            )]
        }
        Event::JobEnded(end) => {
            let job = state.job(end.turn.task);
            let waypoint = job.goal.map(|id| &state.graph[id]).filter(|waypoint| {
                waypoint.jobs.iter().find(|&&id| state[id].outcome() == Some(Outcome::Reached))
                    == Some(&end.turn.task)
            });
            let reached = waypoint.zip(end.traces.iter().find(|trace| trace.reaches_goal));
            let reached = reached.map(|(waypoint, trace)| {
                let label = counsel::label(state, waypoint);
                format!("reached in cycle {}: {label}{}", trace.cycles - 1, waypoint.candidate().predicate)
            });
            let rejected = end
                .rejected
                .iter()
                .map(|rejected| format!("the kernel rejects its answer: {}", rejected.reason));
            let fault = end.fault.clone().filter(|_| end.outcome != Outcome::Timeout);
            rejected.chain(fault).map(|trouble| about(end.turn.task, &trouble)).chain(reached).collect()
        }
        Event::AnalysisEnded { turn, fault: Some(fault), .. }
        | Event::FailureExplained { turn, fault: Some(fault), .. }
        | Event::Proposed(cairn_hunt::Proposal { turn: Some(turn), fault: Some(fault), .. }) => {
            vec![about(turn.task, fault)]
        }
        Event::HuntStarted(settings) => {
            let left_out = settings.left_out.iter();
            left_out.map(|it| format!("warning: the plugin {} is left out: {}", it.file, it.reason)).collect()
        }
        Event::WorkerLost { worker, cause } => vec![format!("warning: worker {worker} is lost: {cause}")],
        Event::Proposed(proposal) if proposal.counsel.is_some() => counsel::news(state),
        Event::ChangeRequested(_) => vec![format!("request {} awaits approval", state.dockets().count())],
        Event::RevisionAdopted { request } => {
            vec![format!("request {request} is approved: the search starts again on the new revision")]
        }
        _ => Vec::new(),
    };
    lines.iter().map(|line| plain(line)).collect()
}
