//! What the engineer states when a hunt starts: the design, the target, assumptions and hints.

use std::sync::Arc;

use anyhow::{Result, bail};
use cairn_frontend::{Built, Elaborated, Source};
use cairn_hunt::words::plain;
use cairn_hunt::{
    Elaboration, Event, Evidence, Gate, Hash, ImportedTrace, Objection, Offer, Problem, Recording, Ruling,
    SourceRecord, Usage,
};

use super::{revision, selection};
use crate::checking::{LoadedRevision, imported};
use crate::storage::{PendingEvent, Store};

const MOST_HINTS: usize = 500;

/// Makes the original revision. `store` has the files of the start trace.
pub fn original(
    elaborated: &Elaborated,
    recording: Option<Recording>,
    store: &dyn Store,
) -> Result<(Elaboration, Arc<LoadedRevision>)> {
    let Elaborated { design, yosys, warnings, .. } = elaborated.clone();
    let source = |Source { path, bytes }: &Source| SourceRecord {
        path: path.clone(),
        bytes: Hash::of(bytes),
        is_copy: elaborated.copies.contains(path),
    };
    let (target, selection) =
        selection::resolve(&design, &elaborated.selection, elaborated.recipe.script.as_ref())?;
    let stated = Elaboration {
        sources: elaborated.sources.iter().map(source).collect(),
        recipe: serde_json::to_value(&elaborated.recipe)?,
        assumed: elaborated.selection.assumed.clone(),
        target,
        selection,
        recording,
        ..Elaboration::default()
    };
    revision::finish(Built { design, yosys, warnings }, stated, store)
}

/// What the start trace gives: the event of its first import if it is a run, or the hint of `--towards`.
pub fn start_trace(
    stated: &Elaboration,
    problem: &Problem,
    store: &dyn Store,
) -> Result<(Option<PendingEvent>, Option<Offer>)> {
    let Some(recording) = &stated.recording else { return Ok((None, None)) };
    match recording.usage {
        Usage::Snapshot => Ok((None, None)),
        Usage::Towards => Ok((None, Some(imported::hint(store, recording, &problem.design)?))),
        usage @ (Usage::Run | Usage::Like) => {
            let properties = Vec::from_iter(0..problem.properties.len());
            let file = imported::import(store, recording, &problem.design)?;
            let pending = imported::read(&file, problem, &properties, usage);
            if let Event::RecordingRead(ImportedTrace { fault: Some(fault), disagreement, .. }) =
                &pending.event
                && usage == Usage::Run
            {
                let differs =
                    disagreement.as_ref().map(|it| format!("\n  {}", plain(it))).unwrap_or_default();
                bail!("cannot start from {}: {fault}{differs}", recording.file.path);
            }
            Ok((Some(pending), None))
        }
    }
}

/// Puts each hint behind those that it comes after, and refuses any that is plainly a slip. The
/// gate rules on them again in the hunt, where a hint that is merely useless costs nothing.
pub fn vet(problem: &Problem, hunt: &Evidence, hints: &[Offer]) -> Result<Vec<Offer>> {
    if hints.len() > MOST_HINTS {
        bail!("{} hints are over the limit of {MOST_HINTS}", hints.len());
    }
    let (mut gate, mut left, mut ordered) = (Gate::new(problem), hints.to_vec(), Vec::new());
    hunt.graph.waypoints().for_each(|(_, known)| drop(gate.rule(&known.offer)));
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
