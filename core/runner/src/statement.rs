//! What the engineer states when a hunt starts: the design, the target, assumptions and hints.

use std::sync::Arc;

use anyhow::{Result, bail};
use cairn_frontend::{Built, Elaborated, Source};
use cairn_hunt::{
    Elaboration, Event, Gate, Objection, Offer, Problem, Reading, Recording, Ruling, SourceRecord, State,
    Usage,
};
use cairn_ledger::Hash;
use cairn_report::plain;

use crate::record::Store;
use crate::stage::Stage;
use crate::task::turns::Report;
use crate::{aim, recording, revision};

const MOST_HINTS: usize = 500;

/// The original revision. `store` has the recording's files.
pub fn state(
    elaborated: &Elaborated,
    recording: Option<Recording>,
    store: &dyn Store,
) -> Result<(Elaboration, Arc<Stage>)> {
    let Elaborated { design, yosys, warnings, .. } = elaborated.clone();
    let source = |Source { path, bytes }: &Source| SourceRecord {
        path: path.clone(),
        bytes: Hash::of(bytes).to_string(),
        is_copy: elaborated.copies.contains(path),
    };
    let (target, aim) = aim::resolve(&design.symbols, &elaborated.aim, elaborated.recipe.script.as_ref())?;
    let stated = Elaboration {
        sources: elaborated.sources.iter().map(source).collect(),
        recipe: serde_json::to_value(&elaborated.recipe)?,
        assumed: elaborated.aim.assumed.clone(),
        target,
        aim,
        recording,
        ..Elaboration::default()
    };
    revision::finish(Built { design, yosys, warnings }, stated, store)
}

/// What the file of `--from` gives: the first reading of a run, or a hint.
pub fn outset(
    stated: &Elaboration,
    problem: &Problem,
    store: &dyn Store,
) -> Result<(Option<Report>, Option<Offer>)> {
    let Some(recording) = &stated.recording else { return Ok((None, None)) };
    match recording.usage {
        Usage::Snapshot => Ok((None, None)),
        Usage::Towards => Ok((None, Some(recording::hint(store, recording, &problem.design)?))),
        usage @ (Usage::Run | Usage::Like) => {
            let cases = stated.aim.is_for_all.then(|| (0..stated.target.len()).collect());
            let report = recording::read(
                &recording::import(store, recording, &problem.design)?,
                problem,
                cases,
                usage,
            );
            if let Event::RecordingRead(Reading { fault: Some(fault), disagreement, .. }) = &report.event
                && usage == Usage::Run
            {
                let differs =
                    disagreement.as_ref().map(|it| format!("\n  {}", plain(it))).unwrap_or_default();
                bail!("cannot start from {}: {fault}{differs}", recording.file.path);
            }
            Ok((Some(report), None))
        }
    }
}

/// Puts each hint behind those that it comes after, and refuses any that is plainly a slip. The
/// gate rules on them again in the hunt, where a hint that is merely useless costs nothing.
pub fn vet(problem: &Problem, state: &State, hints: &[Offer]) -> Result<Vec<Offer>> {
    if hints.len() > MOST_HINTS {
        bail!("{} hints are over the limit of {MOST_HINTS}", hints.len());
    }
    let (mut gate, mut left, mut ordered) = (Gate::new(problem), hints.to_vec(), Vec::new());
    state.graph.waypoints().for_each(|(_, known)| drop(gate.rule(&known.offer)));
    while !left.is_empty() {
        let waits =
            |hint: &Offer| left.iter().any(|other| hint.candidate.after.contains(&other.candidate.id));
        let Some(ready) = left.iter().position(|hint| !waits(hint)) else {
            bail!("the hint `{}` waits on a circle of `after`s", left[0].candidate.id);
        };
        let hint = left.remove(ready);
        if let Ruling::Refused(refusal) = gate.rule(&hint)
            && matches!(refusal.objection, Objection::Malformed | Objection::Unresolved | Objection::IllTyped)
        {
            let name = match hint.candidate.id.as_str() {
                "" => format!("number {}", 1 + hints.iter().take_while(|other| **other != hint).count()),
                id => format!("`{}`", id.escape_debug()),
            };
            bail!("the hint {name} is {refusal:#}");
        }
        ordered.push(hint);
    }
    Ok(ordered)
}
