//! What came of the trace that `--from` or `--like` imported.

use cairn_hunt::words::count;
use cairn_hunt::{Evidence, ImportedTrace, Recording, StartId, Usage, Verdict};

use super::Report;

/// The outcome of replaying an imported trace. Under `--like`, a miss comes with a warning that it shows no fix.
pub fn outcome(hunt: &Evidence, import: &ImportedTrace) -> String {
    let is_miss = is_like(hunt) && !import.trace.as_ref().is_some_and(|trace| trace.fails);
    bare_outcome(hunt, import) + if is_miss { " That alone shows no fix." } else { "" }
}

fn bare_outcome(hunt: &Evidence, import: &ImportedTrace) -> String {
    let file = hunt.design.recording.as_ref().map_or("", |recording| &recording.file.path);
    let fault = import.fault.as_deref().unwrap_or_default();
    match (&import.trace, is_like(hunt)) {
        (Some(trace), true) if trace.fails => {
            format!("The earlier stimulus still reaches the target, in cycle {}.", trace.cycles - 1)
        }
        (Some(_), true) => "The earlier stimulus no longer reaches the target.".into(),
        (None, true) => format!("The earlier stimulus cannot be replayed: {fault}."),
        (Some(trace), false) if trace.fails => {
            format!("The run in {file} reaches the target in cycle {}.", trace.cycles - 1)
        }
        (Some(trace), false) => {
            let cycles = count(trace.cycles, "cycle");
            format!("The hunt goes on from the run in {file}, after {cycles} from reset.")
        }
        (None, false) => format!("The run in {file} is of no use: {fault}."),
    }
}

fn is_like(hunt: &Evidence) -> bool {
    hunt.design.recording.as_ref().is_some_and(|it| it.usage == Usage::Like)
}

/// The notes on a snapshot or on the first import, and where the replay differs from the file.
pub fn notes(hunt: &Evidence) -> Vec<String> {
    let (own, first) = (hunt.design.recording.iter().flat_map(|it| &it.notes), hunt.imported_traces.first());
    let disagreement = first.and_then(|it| it.disagreement.as_ref());
    let differs = disagreement.map(|it| format!("The replay differs from the file: {it}"));
    own.chain(first.into_iter().flat_map(|it| &it.notes)).cloned().chain(differs).collect()
}

impl Report<'_> {
    /// Where the hunt started from, in sentences.
    pub(crate) fn start_notes(&self) -> Vec<String> {
        let Some(Recording { file, usage, .. }) = &self.hunt.design.recording else { return Vec::new() };
        let mut lines = match usage {
            Usage::Run => self.hunt.imported_traces.iter().map(|it| outcome(self.hunt, it)).collect(),
            Usage::Like => Vec::new(),
            Usage::Snapshot => vec![format!("Cycle 0 is the snapshot in {}.", file.path)],
            Usage::Towards => vec![format!("The snapshot in {} is the hint `snapshot`.", file.path)],
        };
        if self.hunt.graph.imported_start.is_some() && self.starts_with_import() == Some(false) {
            lines.push("The trace was found from reset, and does not begin with that run.".into());
        }
        lines.into_iter().chain(notes(self.hunt)).collect()
    }

    /// How this hunt compares with the earlier one of `--like`.
    pub(super) fn comparison(&self) -> Vec<String> {
        let (hunt, design) = (self.hunt, &self.hunt.design);
        let same = (design.is_unchanged && design.changes.is_empty())
            .then(|| "The design is the same as in the earlier hunt.".into());
        let unlike = Some(design.unlike.join(", and its "))
            .filter(|parts| !parts.is_empty())
            .map(|parts| format!("This is another problem: it differs from the earlier one in its {parts}."));
        // A proof does show the fix.
        let describe = if hunt.conclusion().verdict == Verdict::Proved { bare_outcome } else { outcome };
        let stimulus = hunt.imported_traces.first().filter(|_| is_like(hunt)).map(|it| describe(hunt, it));
        [same, unlike, stimulus].into_iter().flatten().collect()
    }

    /// Whether the first counterexample begins with the imported trace.
    pub(crate) fn starts_with_import(&self) -> Option<bool> {
        let root = |job| self.hunt.graph[self.hunt.job(job).start].root;
        Some(self.hunt.failure()?.job.is_none_or(|job| root(job) != StartId::RESET))
    }
}
