//! A hunt as its ledger tells it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use cairn_hunt::{Blob, Event, Stamp, State};
use cairn_kernel::Failure;
use cairn_ledger::{Entry, Lock, Reader};
use cairn_report::{BUNDLE, CERTIFICATES, DETOURS, Exhibits, PAGES, Report, TARGETS, TRACES};

use crate::LEDGER;
use crate::stage::{Findings, Stage};

pub struct Record {
    pub state: State,
    pub(crate) ledger: PathBuf,
    pub(crate) stage: Arc<Stage>,
    /// One for each of the catches of `state`.
    pub(crate) failures: Vec<Failure>,
    pub(crate) exhibits: Exhibits,

    /// A writer keeps it, so that the ledger stays as it is while the report is written.
    pub(crate) _lock: Option<Lock>,
}

impl Record {
    /// Reads a hunt, which may still be running, from its folder or its ledger. The kernel replays
    /// its failing traces again.
    pub fn open(path: &Path) -> Result<Record> {
        let ledger = ledger_of(path)?;
        let reader = Reader::open(&ledger)?;
        let state = fold(&reader.chain()?, &mut |_, _, _| Ok(()))?;
        let stage = Stage::load(&reader, &state.design)?;
        let failures =
            state.catches.iter().map(|it| stage.confirm(&reader, &it.failure)).collect::<Result<_>>()?;
        Record::new(&ledger, &reader, state, stage, Findings { failures, ..Findings::default() })
    }

    pub(crate) fn new(
        ledger: &Path,
        store: &dyn Store,
        state: State,
        stage: Arc<Stage>,
        findings: Findings,
    ) -> Result<Record> {
        let exhibits = crate::exhibits::gather(store, &state, &stage, &findings)?;
        Ok(Record { state, ledger: ledger.into(), stage, failures: findings.failures, exhibits, _lock: None })
    }

    pub fn ledger(&self) -> &Path {
        &self.ledger
    }

    pub fn report(&self) -> Report<'_> {
        Report::new(&self.state, &self.stage.problem, &self.failures, &self.exhibits)
    }
}

/// Has a ledger's blobs.
pub(crate) trait Store {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>>;

    fn text(&self, blob: &Blob) -> Result<String> {
        Ok(String::from_utf8(self.bytes(blob)?)?)
    }
}

impl Store for Reader {
    fn bytes(&self, blob: &Blob) -> Result<Vec<u8>> {
        Ok(self.get(&blob.parse()?)?)
    }
}

/// Hears of each event, with the state that has it folded in.
pub type Visitor<'v> = dyn FnMut(&Entry, &Event, &State) -> Result<()> + 'v;

/// Goes through a hunt's events in order.
pub fn read_log(path: &Path, visit: &mut Visitor) -> Result<State> {
    fold(&Reader::open(&ledger_of(path)?)?.chain()?, visit)
}

/// The user names a hunt by its folder or its ledger.
pub fn ledger_of(path: &Path) -> Result<PathBuf> {
    let ledger = if path.is_file() { path.to_path_buf() } else { path.join(LEDGER) };
    ensure!(ledger.exists(), "there is no hunt in {}: it has no {LEDGER}", path.display());
    Ok(ledger)
}

/// The files of a report that lie beside a ledger, by their paths from there, but for the copies of the sources.
/// No link leads it elsewhere.
pub fn report_files(ledger: &Path) -> Vec<String> {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir());
    let listed = |folder: &str| {
        let entries =
            Some(ledger.with_file_name(folder)).filter(|it| is_folder(it)).and_then(|it| it.read_dir().ok());
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut paths: Vec<String> =
            names.map(|name| format!("{folder}/{}", name.to_string_lossy())).collect();
        paths.sort();
        paths
    };
    let inner =
        [TARGETS, DETOURS].into_iter().flat_map(listed).filter(|it| is_folder(&ledger.with_file_name(it)));
    let folders = [String::new()].into_iter().chain(inner.map(|folder| folder + "/"));
    let names =
        folders.flat_map(|folder| PAGES.iter().chain(&TRACES).map(move |name| format!("{folder}{name}")));
    let below = |paths: &[String]| paths.iter().flat_map(|path| listed(path)).collect::<Vec<_>>();
    let first = listed(BUNDLE);
    let second = below(&first);
    let names = names.chain(
        [below(&second), second, first].concat().into_iter().filter(|it| cairn_report::is_in_bundle(it)),
    );
    let names =
        names.chain(listed(CERTIFICATES).into_iter().filter(|name| cairn_report::is_certificate(name)));
    names.filter(|name| ledger.with_file_name(name).symlink_metadata().is_ok()).collect()
}

pub(crate) fn fold(entries: &[Entry], visit: &mut Visitor) -> Result<State> {
    let mut state = State::default();
    for entry in entries {
        let event = event(entry)?;
        state.apply(stamp(entry, &state)?, event.clone())?;
        visit(entry, &event, &state)?;
    }
    ensure!(state.events >= 2, "the ledger has no design");
    Ok(state)
}

/// It may be true, and from a later version.
#[derive(Debug, thiserror::Error)]
#[error("event {0} has the word `{1}`, which this cairn does not know; use a newer cairn")]
pub(crate) struct Unknown(u64, String);

pub(crate) fn event(entry: &Entry) -> Result<Event> {
    serde_json::from_str(&entry.body).or_else(|cause| {
        let cause = cause.to_string();
        match cause.strip_prefix("unknown variant `").and_then(|rest| rest.split_once('`')) {
            Some((word, _)) => bail!(Unknown(entry.number, word.escape_debug().to_string())),
            None => bail!("event {} is malformed: {cause}", entry.number),
        }
    })
}

/// `state` has the events before it.
pub(crate) fn stamp(entry: &Entry, state: &State) -> Result<Stamp> {
    let mut stamp = Stamp {
        time_ms: entry.time_ms,
        hash: entry.hash.to_string(),
        actor: entry.actor.clone(),
        ..Stamp::default()
    };
    if let Some(letter) = &entry.letter {
        let signed = letter.open(state.first.hash.parse()?).map_err(|reason| anyhow!(reason))?;
        (stamp.author, stamp.decides) = (Some(signed.author), signed.decides);
        stamp.letter = Some(letter.hash().to_string());
    }
    Ok(stamp)
}
