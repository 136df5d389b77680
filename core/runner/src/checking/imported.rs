//! Reads the start trace of `--from` or `--like`: a run to replay, a snapshot to start in, or one to reach.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use cairn_exchange::Candidate;
use cairn_hunt::{Blob, Event, ImportedTrace, Offer, Problem, Recording, SourceRecord, Usage};
use cairn_kernel::Rejection;
use cairn_model::btor2::witness;
use cairn_model::symbols::Interface;
use cairn_model::{Bv, Design, Interpreter, LONG, Value};
use cairn_observed::{Error, Imported, Observation, Start};

use super::{BadTrace, validation};
use crate::storage::{Blobs, PendingEvent, Store, UnstoredBlobs};

/// Where a hunt starts, if not at reset.
#[derive(Clone, Debug)]
pub struct StartTrace {
    /// The name and the bytes of the trace, and then those of any first values that go with it.
    pub files: Vec<(String, Vec<u8>)>,
    /// Every file that the trace may have been read from.
    pub paths: Vec<PathBuf>,
    pub at: Option<String>,
    pub scope: Option<String>,
    pub usage: Usage,
}

/// The values of states, by their places in the model.
type Values = Vec<(usize, Value)>;

impl StartTrace {
    pub(crate) fn record(&self, blobs: &mut UnstoredBlobs) -> Recording {
        let mut files = self.files.iter().map(|(path, bytes)| {
            let name = Blob::of(bytes);
            blobs.insert(name, bytes.clone());
            SourceRecord { path: path.clone(), bytes: name, is_copy: false }
        });
        let (file, initial) = (files.next().expect("there is one"), files.next());
        let (at, scope) = (self.at.clone(), self.scope.clone());
        Recording { file, initial, at, scope, usage: self.usage, notes: Vec::new() }
    }
}

/// Parses a start trace's stored files. The outer error is the store's, and the inner one the trace's.
pub fn import(store: &dyn Store, recording: &Recording, design: &Design) -> Result<Result<Imported, Error>> {
    let bytes = store.bytes(&recording.file.bytes)?;
    let initial = recording.initial.as_ref().map(|file| store.bytes(&file.bytes)).transpose()?;
    let observation = Observation {
        name: &recording.file.path,
        bytes: &bytes,
        initial: initial.as_deref(),
        at: recording.at.as_deref(),
        scope: recording.scope.as_deref(),
        is_snapshot: !recording.usage.is_replayed(),
    };
    Ok(cairn_observed::import(design, &observation))
}

/// Replays an imported trace for these properties, and has the kernel validate it.
pub fn read(
    file: &Result<Imported, Error>,
    problem: &Problem,
    properties: &[usize],
    usage: Usage,
) -> PendingEvent {
    let (mut blobs, mut traces, kernel) = (Blobs::default(), Vec::new(), problem.kernel_for(properties));
    let target = problem.selection.stored(properties.to_vec());
    let mut imported =
        ImportedTrace { target, notes: Vec::new(), disagreement: None, trace: None, fault: None };
    let replayed = file.as_ref().map_err(|it| it.fault.to_string()).and_then(|file| {
        (imported.notes, imported.disagreement) = (file.notes.clone(), file.disagreement.clone());
        let Start::Run(trace) = &file.start else {
            return Err("it has no inputs to replay; add --snapshot".into());
        };
        if trace.inputs.is_long() && !problem.design.symbols.choices.is_empty() {
            imported.notes.push(format!(
                "After {LONG} cycles, the replay does not follow every attempt of a property with local variables."
            ));
        }
        let failing = problem.earliest(properties, trace);
        let failing = failing.and_then(|trace| kernel.extend(&kernel.target(), None, trace).ok());
        let replayed = failing.map_or_else(|| kernel.extend(&kernel.target(), None, trace.clone()), Ok);
        replayed.map_err(|rejection| {
            let is_too_late = usage == Usage::Run && matches!(rejection, Rejection::Assumption { .. });
            let advice = if is_too_late { "; --at takes an earlier time" } else { "" };
            BadTrace::rejected(problem, rejection).to_string() + advice
        })
    });
    match replayed.map(Arc::new) {
        Ok(trace) => {
            let witness = blobs.add(witness::write_packed(&trace.whole(), 0));
            imported.trace = Some(validation(problem, &trace, witness, trace.cycles() as u32));
            traces.push(trace);
        }
        Err(fault) => imported.fault = Some(fault),
    }
    PendingEvent { event: Event::RecordingRead(imported), blobs, traces }
}

fn snapshot(store: &dyn Store, recording: &Recording, design: &Design) -> Result<(Values, Vec<String>)> {
    match import(store, recording, design)?? {
        Imported { start: Start::Snapshot(values), notes, .. } => Ok((values, notes)),
        _ => bail!("{} holds no snapshot", recording.file.path),
    }
}

/// The hint of `--towards`.
pub fn hint(store: &dyn Store, recording: &Recording, design: &Design) -> Result<Offer> {
    Ok(Offer::from(Candidate {
        id: "snapshot".into(),
        predicate: cairn_observed::predicate(design, &snapshot(store, recording, design)?.0),
        rationale: format!("The state in {}, given with --towards.", recording.file.path),
        ..Candidate::default()
    }))
}

/// Notes how a snapshot is read, and has the model start in it if that is its use.
pub fn settle(store: &dyn Store, recording: &mut Recording, design: &mut Design) -> Result<()> {
    if recording.usage.is_replayed() {
        return Ok(());
    }
    let values;
    (values, recording.notes) = snapshot(store, recording, design)?;
    if recording.usage == Usage::Snapshot {
        start_in(design, values);
    }
    Ok(())
}

/// Makes a snapshot the initial state. A register with no value is open, and cairn's own states start afresh.
fn start_in(Design { model, symbols }: &mut Design, values: Values) {
    let is_of_source = |name: &str| !name.contains('$') || name.contains("$stored");
    for (node, name) in symbols.names() {
        match model.as_state(node).map(|place| model.states()[place].next) {
            Some(_) if is_of_source(name) => model.clear_init(node),
            // Such as `$initstate`: the first cycle is long past.
            Some(next) if model.as_const(next).is_some() => model.set_init(node, next),
            _ => {}
        }
    }
    for (place, value) in values {
        let init = model.literal(&value);
        model.set_init(model.states()[place].node, init);
    }
    match &mut symbols.interface {
        Interface::Rtl { resets, .. } => {
            // The snapshot has each reset either ahead of it or behind it.
            let mut first = Interpreter::new(model, &BTreeMap::new());
            first.evaluate(&model.inputs().iter().map(|&it| Bv::zero(model.width(it))).collect::<Vec<_>>());
            resets.iter_mut().filter(|reset| !first.holds(reset.phase)).for_each(|reset| reset.cycles = 0);
        }
        // A witness must then give every first value.
        Interface::Btor2 { states, .. } => states.iter_mut().for_each(|state| state.free_at_first = true),
    }
}
