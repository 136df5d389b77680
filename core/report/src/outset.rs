//! What came of a recording, or of the earlier hunt of `--like`.

use cairn_hunt::{Reading, Recording, StartId, State, Usage, Verdict};
use cairn_model::symbols::Interface;
use serde_json::{Value, json};

use crate::Report;
use crate::words::count;

const NO_FIX: &str = " That alone shows no fix.";

/// What came of it, without its notes.
pub fn reading(state: &State, reading: &Reading) -> String {
    let file = state.design.recording.as_ref().map_or("", |recording| &recording.file.path);
    let is_like = state.design.recording.as_ref().is_some_and(|it| it.usage == Usage::Like);
    match (&reading.trace, &reading.fault) {
        (Some(trace), _) if is_like && trace.fails => {
            format!("The earlier stimulus still reaches the target, in cycle {}.", trace.cycles - 1)
        }
        (Some(_), _) if is_like => {
            format!("The earlier stimulus no longer reaches the target.{NO_FIX}")
        }
        (_, fault) if is_like => format!(
            "The earlier stimulus cannot be replayed: {}.{NO_FIX}",
            fault.as_deref().unwrap_or_default()
        ),
        (Some(trace), _) if trace.fails => {
            format!("The run in {file} reaches the target in cycle {}.", trace.cycles - 1)
        }
        (Some(trace), _) => format!(
            "The hunt goes on from the run in {file}, after {} from reset.",
            count(trace.cycles, "cycle")
        ),
        (_, fault) => format!("The run in {file} is of no use: {}.", fault.as_deref().unwrap_or_default()),
    }
}

/// Those of a snapshot or of the first reading, with any disagreement.
pub fn notes(state: &State) -> Vec<String> {
    let (own, first) = (state.design.recording.iter().flat_map(|it| &it.notes), state.readings.first());
    let differs =
        first.and_then(|it| Some(format!("The replay differs from the file: {}", it.disagreement.as_ref()?)));
    own.chain(first.into_iter().flat_map(|it| &it.notes)).cloned().chain(differs).collect()
}

impl Report<'_> {
    /// The first trace relies on values that no stimulus has.
    pub fn needs_waveform(&self) -> bool {
        let is_rtl = matches!(self.problem.design.symbols.interface, Interface::Rtl { .. });
        is_rtl && self.traces.first().is_some_and(|trace| trace.unknowns.len() + trace.free.len() > 0)
    }

    /// Where the hunt started from, in sentences.
    pub(crate) fn outset(&self) -> Vec<String> {
        let Some(Recording { file, usage, .. }) = &self.state.design.recording else { return Vec::new() };
        let mut lines = match usage {
            Usage::Run => self.state.readings.iter().map(|it| reading(self.state, it)).collect(),
            Usage::Like => Vec::new(),
            Usage::Snapshot => vec![format!("Cycle 0 is the snapshot in {}.", file.path)],
            Usage::Towards => vec![format!("The snapshot in {} is the hint `snapshot`.", file.path)],
        };
        if self.state.home().is_some() && self.keeps_run() == Some(false) {
            lines.push("The trace was found from reset, and does not begin with that run.".into());
        }
        lines.into_iter().chain(notes(self.state)).collect()
    }

    /// How it compares with the hunt of `--like`, in sentences that start with a space.
    pub(crate) fn likeness(&self) -> String {
        let design = &self.state.design;
        let is_like = design.recording.as_ref().is_some_and(|it| it.usage == Usage::Like);
        let stimulus = self.state.readings.first().filter(|_| is_like).map(|it| reading(self.state, it));
        let is_proved = self.state.conclusion().verdict == Verdict::Proved;
        let stimulus = stimulus.map(|words| if is_proved { words.replace(NO_FIX, "") } else { words });
        let unlike = Some(design.unlike.join(", and its "))
            .filter(|parts| !parts.is_empty())
            .map(|parts| format!("This is another problem: it differs from the earlier one in its {parts}."));
        let same = (design.is_unchanged && design.changes.is_empty())
            .then(|| "The design is the same as in the earlier hunt.".into());
        same.into_iter().chain(unlike).chain(stimulus).map(|sentence| format!(" {sentence}")).collect()
    }

    /// Whether the hunt's first trace begins with the recorded run.
    fn keeps_run(&self) -> Option<bool> {
        let root = |job| self.state.graph[self.state.job(job).start].root;
        Some(self.state.failure()?.job.is_none_or(|job| root(job) != StartId::RESET))
    }

    pub(crate) fn outset_json(&self) -> Option<Value> {
        let Recording { file, at, scope, usage, notes, .. } = self.state.design.recording.as_ref()?;
        let (first, last) = (self.state.readings.first(), self.state.readings.last());
        Some(json!({
            "file": file.path,
            "sha256": file.bytes,
            "at": at,
            "scope": scope,
            "usage": usage,
            "notes": first.map_or(notes, |reading| &reading.notes),
            "disagreement": first.and_then(|reading| reading.disagreement.as_ref()),
            "cycles": last.and_then(|reading| Some(reading.trace.as_ref()?.cycles)),
            "fault": last.and_then(|reading| reading.fault.as_ref()),
            "is_prefix": first.and(self.keeps_run()),
        }))
    }
}
