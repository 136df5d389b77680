//! Reads a hunt from its ledger, with the failures and artefacts that a report needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use cairn_frontend::Source;
use cairn_hunt::{Artefacts, Evidence, Problem};
use cairn_kernel::Failure;
use cairn_ledger::{Lock, Reader};
use cairn_model::syntax::Syntax;

use super::{KernelResults, LoadedRevision, Project};
use crate::storage::{Store, fold, ledger_of};

pub struct Record {
    pub hunt: Evidence,
    pub ledger: PathBuf,
    pub(crate) loaded: Arc<LoadedRevision>,
    /// One failure for each counterexample of `hunt`.
    pub failures: Vec<Failure>,
    pub artefacts: Artefacts,

    /// The ledger's lock. A writer keeps it, so that the ledger stays as it is while the report is written.
    pub(crate) _lock: Option<Lock>,
}

impl Record {
    /// Reads a hunt, which may still be running, from its folder or its ledger. The kernel replays
    /// its failing traces again.
    pub fn open(path: &Path) -> Result<Record> {
        let ledger = ledger_of(path)?;
        let reader = Reader::open(&ledger)?;
        let hunt = fold(&reader.chain()?, &mut |_, _, _| Ok(()))?;
        let loaded = LoadedRevision::load(&reader, &hunt.design)?;
        let failures = hunt.counterexamples.iter().map(|it| loaded.confirm(&reader, &it.failure));
        let failures = failures.collect::<Result<_>>()?;
        Record::new(&ledger, &reader, hunt, loaded, KernelResults { failures, ..KernelResults::default() })
    }

    pub(crate) fn new(
        ledger: &Path,
        store: &dyn Store,
        hunt: Evidence,
        loaded: Arc<LoadedRevision>,
        results: KernelResults,
    ) -> Result<Record> {
        let artefacts = super::artefacts::gather(store, &hunt, &loaded, &results)?;
        Ok(Record { hunt, ledger: ledger.into(), loaded, failures: results.failures, artefacts, _lock: None })
    }

    pub(crate) fn project(&self) -> Result<Project> {
        let source = |(path, bytes): &(String, Vec<u8>)| Source { path: path.clone(), bytes: bytes.clone() };
        Project::new(self.artefacts.sources.iter().map(source).collect(), &self.hunt.design)
    }

    /// The index of the sources. It is made when it is first asked for.
    pub fn syntax(&self) -> Result<&Syntax> {
        Ok(self.loaded.syntax(&self.project()?))
    }

    pub fn problem(&self) -> &Problem {
        &self.loaded.problem
    }
}
