//! What a running hunt prints: its status line, and warnings and results as they happen.

use std::collections::BTreeMap;

use cairn_exchange::Outcome;
use cairn_hunt::words::{conflict, count, labelled_goal, omission, omission_kind, plain, start};
use cairn_hunt::{
    Change, Confirmation, DeadEndCheck, Elaboration, Event, Evidence, LlmReply, PluginKind, Proposal, Reason,
    Ruling, Runs, TaskId, Verdict, Work,
};
use cairn_model::Design;

use crate::findings::{Clocking, imported_trace, llm, warnings};

/// How many lines [`targets`] has at most.
const MOST_ROWS: usize = 10;

/// Where one of several targets stands, in the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Open,
    Failing,
    Uncoverable,
    Vacuous,
    /// The search for it is over, and it has no verdict, or none yet.
    Inconclusive,
    Covered,
    BoundedPass,
    Proved,
}

impl State {
    fn of(hunt: &Evidence, property: usize) -> State {
        let conclusion = hunt.conclusion_of(hunt.properties[property].places.start);
        match conclusion.verdict {
            _ if hunt.is_open(property) => State::Open,
            Verdict::FailureConfirmed => State::Failing,
            Verdict::Uncoverable => State::Uncoverable,
            Verdict::Inconclusive if conclusion.reason == Reason::Vacuous => State::Vacuous,
            Verdict::Inconclusive => State::Inconclusive,
            Verdict::Covered => State::Covered,
            Verdict::BoundedPass => State::BoundedPass,
            Verdict::Proved => State::Proved,
        }
    }

    fn word(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Failing => "failing",
            State::Uncoverable => "uncoverable",
            State::Vacuous => "vacuous",
            State::Inconclusive => "inconclusive",
            State::Covered => "covered",
            State::BoundedPass => "bounded-pass",
            State::Proved => "proved",
        }
    }
}

/// With `--all`, a line for each of the targets that most need attention.
pub fn targets(hunt: &Evidence) -> Vec<String> {
    let places = (0..hunt.properties.len()).filter(|_| hunt.design.selection.is_for_all);
    let (mut all, depths) =
        (Vec::from_iter(places.map(|it| (State::of(hunt, it), it))), hunt.depths(|_| true));
    all.sort();
    let hidden = all.split_off(if all.len() > MOST_ROWS { MOST_ROWS - 1 } else { all.len() }).len();
    let row = |(state, place): (State, usize)| {
        let property = &hunt.properties[place];
        let detail = match property.counterexample {
            Some(at) => format!(" in cycle {}", hunt.counterexamples[at].failure.cycles - 1),
            None if state == State::Open => format!(" at depth {}", depths[place]),
            None => String::new(),
        };
        plain(&format!(
            "{:<28} {}",
            state.word().to_owned() + &detail,
            hunt.design.target[property.places.start]
        ))
    };
    all.into_iter()
        .map(row)
        .chain((hidden > 0).then(|| format!("and {hidden} more")))
        .map(|row| format!("  {row}"))
        .collect()
}

/// The waypoint being tried, the depths reached and the budget left, in one line.
pub fn line(hunt: &Evidence, elapsed_ms: u64) -> String {
    let left = hunt.deadline_ms().saturating_sub(elapsed_ms).div_ceil(1000);
    let mut parts = vec![format!("{left} s left"), format!("depth {}", hunt.exhaustive_depth())];
    if hunt.design.selection.is_for_all {
        let mut states = BTreeMap::from([(State::Open, 0)]);
        (0..hunt.properties.len()).for_each(|place| *states.entry(State::of(hunt, place)).or_default() += 1);
        let open = format!("{} of {} targets open", states[&State::Open], hunt.properties.len());
        let settled = states.iter().skip(1).map(|(state, number)| format!(", {number} {}", state.word()));
        parts.push(open + &settled.collect::<String>());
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
                match (waypoint.invariant(), trace.cycles - 1) {
                    (Some(invariant), cycle) => format!("false in cycle {cycle}: {label}{invariant}"),
                    (None, cycle) => {
                        format!("reached in cycle {cycle}: {label}{}", waypoint.candidate().predicate)
                    }
                }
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
