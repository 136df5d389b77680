//! The file of `--from`: a run to replay, a snapshot to start in, or one to reach.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cairn_exchange::Candidate;
use cairn_hunt::{Blob, Event, Offer, Problem, Reading, Recording, SourceRecord, Usage};
use cairn_kernel::Rejection;
use cairn_ledger::Hash;
use cairn_model::btor2::witness;
use cairn_model::symbols::Interface;
use cairn_model::{Bv, Design, Interpreter, Value};
use cairn_observed::{Imported, MAX_BYTES, Observation, Start};

use cairn_report::{INITIAL, TRACES};

use crate::record::Store;
use crate::task::judge::{explain, validation};
use crate::task::turns::{Blobs, Report};
use crate::{LEDGER, Record};

/// Where a hunt starts, if not at reset.
#[derive(Clone, Debug)]
pub struct Outset {
    /// A file, or the folder of an earlier hunt or of one of its targets.
    pub path: PathBuf,
    pub at: Option<String>,
    pub scope: Option<String>,
    pub usage: Usage,
}

/// Of states, by their place in the model.
type Values = Vec<(usize, Value)>;

/// Blobs that are not in a ledger yet.
pub type Loose = BTreeMap<Blob, Vec<u8>>;

impl Store for Loose {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>> {
        self.get(blob).cloned().context("there is no such blob")
    }
}

impl Outset {
    pub(crate) fn open(&self, blobs: &mut Loose) -> Result<Recording> {
        let mut keep = |(path, bytes): (String, Vec<u8>)| {
            let name = Hash::of(&bytes).to_string();
            blobs.insert(name.clone(), bytes);
            SourceRecord { path, bytes: name, is_copy: false }
        };
        let mut files =
            self.files().with_context(|| format!("cannot start from {}", self.path.display()))?.into_iter();
        let (file, initial) = (keep(files.next().expect("there is one")), files.next().map(keep));
        let Outset { at, scope, usage, .. } = self.clone();
        Ok(Recording { file, initial, at, scope, usage, notes: Vec::new() })
    }

    /// Every file that it may be read from.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let inside = [LEDGER, INITIAL].into_iter().chain(TRACES).map(|name| self.path.join(name));
        inside.chain([self.path.clone()]).collect()
    }

    /// The trace, and then any first values that go with it.
    fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let (path, is_run) = (&self.path, self.usage.is_replayed());
        let names = |is_wave: bool| if is_wave { &TRACES[..1] } else { &TRACES[1..] }.iter().copied();
        if path.join(LEDGER).exists() || path.ends_with(LEDGER) {
            let record = Record::open(path)?;
            ensure!(
                !is_run || !record.state.is_from_snapshot(),
                "that hunt began in a snapshot, so its trace does not start at reset; add --snapshot"
            );
            let report = record.report();
            let is_wave = !is_run || report.needs_waveform();
            let find = |name: &str| Some((name.to_string(), report.trace_file(name)?.into()));
            let trace = names(is_wave).find_map(find).context("that hunt has no trace")?;
            return Ok([trace].into_iter().chain(find(INITIAL).filter(|_| !is_wave)).collect());
        }
        let file = match path.is_dir() {
            true => names(!is_run)
                .map(|name| path.join(name))
                .find(|it| it.exists())
                .context("it holds no hunt and no trace")?,
            false => path.clone(),
        };
        let is_stimulus = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        let initial =
            Some(file.with_file_name(INITIAL)).filter(|it| is_stimulus && *it != file && it.is_file());
        [file].into_iter().chain(initial).map(|path| read_file(&path)).collect()
    }
}

fn read_file(path: &Path) -> Result<(String, Vec<u8>)> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    let fits = file.metadata()?.len() <= MAX_BYTES
        && file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES;
    ensure!(fits, "it is over the limit of {} MiB", MAX_BYTES >> 20);
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), bytes))
}

/// The outer error is the store's.
pub fn import(
    store: &dyn Store,
    recording: &Recording,
    design: &Design,
) -> Result<Result<Imported, cairn_observed::Error>> {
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

/// Replays a run for these cases, and has the kernel validate it.
pub fn read(
    imported: &Result<Imported, cairn_observed::Error>,
    problem: &Problem,
    target: Option<Vec<usize>>,
    usage: Usage,
) -> Report {
    let (mut blobs, mut traces, kernel) = (Blobs::default(), Vec::new(), problem.kernel_for(&target));
    let mut reading = Reading { target, notes: Vec::new(), disagreement: None, trace: None, fault: None };
    let replayed = imported.as_ref().map_err(|it| it.fault.to_string()).and_then(|imported| {
        (reading.notes, reading.disagreement) = (imported.notes.clone(), imported.disagreement.clone());
        let Start::Run(trace) = &imported.start else {
            return Err("it has no inputs to replay; add --snapshot".into());
        };
        let failing = problem.earliest(&reading.target, trace);
        let failing = failing.and_then(|trace| kernel.extend(&kernel.target(), None, trace).ok());
        failing.map_or_else(|| kernel.extend(&kernel.target(), None, trace.clone()), Ok).map_err(
            |rejection| match rejection {
                Rejection::Assumption { .. } if usage == Usage::Run => {
                    explain(problem, rejection) + "; --at takes an earlier time"
                }
                _ => explain(problem, rejection),
            },
        )
    });
    match replayed.map(Arc::new) {
        Ok(trace) => {
            let witness = blobs.add(witness::write(&trace.whole(), 0));
            reading.trace = Some(validation(problem, &trace, witness, trace.cycles() as u32));
            traces.push(trace);
        }
        Err(fault) => reading.fault = Some(fault),
    }
    Report { event: Event::RecordingRead(reading), blobs, traces }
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

/// A register with no value is open, and what cairn has added, such as a monitor, starts afresh.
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
