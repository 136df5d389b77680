//! Has the kernel check again all that a ledger says it checked. No plugin runs, and nothing here
//! depends on how the search is tuned, so every later version gives the same answer.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use cairn_exchange::Outcome;
use cairn_hunt::{
    Blob, DeadEndCheck, DepthCheck, Event, Evidence, ImportedTrace, JobEnd, Origin, Proof, Retrial, Ruling,
    Validation, analyses,
};
use cairn_kernel::{Certificate, Rejection, ValidatedTrace};
use cairn_ledger::{Entry, Reader};
use cairn_model::btor2::witness;
use cairn_observed::Imported;

use super::deadline::{self, Allowance, OutOfTime};
use super::{BadTrace, KernelResults, LoadedRevision, imported, read_helpers, retrial, validation};
use crate::storage::{self, Store, Visitor};

pub(crate) struct Audit {
    pub hunt: Evidence,
    /// The last revision.
    pub loaded: Arc<LoadedRevision>,
    pub results: KernelResults,
    pub traces: usize,
    pub certificates: usize,
    allowance: Allowance,
    /// The file of `--from` or `--like`, while it is due to be read again.
    imported: Option<Result<Imported, cairn_observed::Error>>,
}

impl Audit {
    pub fn run(
        reader: &Reader,
        entries: &[Entry],
        allowance: Allowance,
        visit: &mut Visitor,
    ) -> Result<Audit> {
        let mut blobs = reader.blobs()?;
        blobs.sort();
        let mut audit: Option<Audit> = None;
        let hunt = storage::fold(entries, &mut |entry, event, hunt| {
            let mut check = || {
                for blob in event.blobs() {
                    ensure!(blobs.binary_search(blob).is_ok(), "the ledger has no blob {blob}");
                }
                if let Event::DesignElaborated(design) = event {
                    let (loaded, results) = (LoadedRevision::load(reader, design)?, KernelResults::default());
                    audit = Some(Audit {
                        hunt: Evidence::default(),
                        loaded,
                        results,
                        traces: 0,
                        certificates: 0,
                        allowance,
                        imported: None,
                    });
                }
                audit.as_mut().map_or(Ok(()), |audit| audit.follow(reader, hunt, event))
            };
            check().map_err(|cause| match cause.is::<OutOfTime>() {
                true => cause,
                false => cause.context(format!("event {} ({}) is false", entry.number, entry.kind)),
            })?;
            visit(entry, event, hunt)
        })?;
        Ok(Audit { hunt, ..audit.expect("the fold has checked that there is a design") })
    }

    /// Checks one event again. `hunt` has the event folded in.
    fn follow(&mut self, reader: &Reader, hunt: &Evidence, event: &Event) -> Result<()> {
        let problem = &self.loaded.problem;
        match event {
            Event::RevisionAdopted { .. } => {
                (self.loaded, self.results) =
                    (LoadedRevision::load(reader, &hunt.design)?, KernelResults::default());
                self.imported = None;
            }
            Event::Gated { waypoint, ruling: Ruling::Passed(_) } => {
                let compiled =
                    problem.compile(&mut problem.design.model.clone(), hunt.graph[*waypoint].candidate());
                compiled.map_err(|refusal| anyhow!("its candidate is {refusal}"))?;
            }
            Event::JobEnded(end) if end.proof.is_some() || end.unseen.is_some() || !end.traces.is_empty() => {
                self.job(reader, hunt, end)?
            }
            Event::RecordingRead(imported) => self.imported(reader, hunt, imported)?,
            Event::FailureConfirmed(failure) => {
                self.results.failures.push(self.loaded.confirm(reader, failure)?);
                self.traces += 1;
            }
            Event::FailureRetried(recorded) => self.retrial(reader, hunt, recorded)?,
            Event::RunsExamined(DeadEndCheck { runs, clocks, witness }) => {
                let text = witness.as_ref().map(|blob| reader.text(blob)).transpose()?;
                let run = text.map(|text| witness::parse(&text, &problem.design.model)).transpose()?;
                let time = self.allowance.after(0);
                let checked = problem.check_runs(runs, clocks, run, &deadline::interrupt(time));
                let is_late = matches!(checked, Err(Rejection::Undecided));
                ensure!(!is_late, OutOfTime { event: hunt.events - 1, time });
                checked?;
            }
            Event::DepthChecked { job, result: DepthCheck::Holds { cycles, run, .. } } => {
                let run = witness::parse(&reader.text(run)?, &problem.design.model)?;
                let (kernel, time) = (
                    problem.kernel_for(hunt.job(*job).properties()),
                    self.allowance.after(hunt.elapsed_ms()),
                );
                let checked = kernel.check_depth(*cycles, run, &deadline::interrupt(time));
                let is_late = matches!(checked, Err(Rejection::Undecided));
                ensure!(!is_late, OutOfTime { event: hunt.events - 1, time });
                checked?;
                self.certificates += 1;
            }
            Event::WaypointsObserved { hits } => ensure!(
                analyses::are_true_hits(hunt, problem, self.results.failure(), hits),
                "a waypoint is not on the failing trace as it says"
            ),
            _ => {}
        }
        Ok(())
    }

    /// Checks an imported trace against the stored file, since a trace that holds may still differ from the file's.
    fn imported(&mut self, reader: &Reader, hunt: &Evidence, recorded: &ImportedTrace) -> Result<()> {
        let (loaded, origin) = (self.loaded.clone(), Origin::Imported(hunt.imported_traces.len() - 1));
        let (problem, file) =
            (&loaded.problem, hunt.design.recording.as_ref().expect("the fold has read it"));
        let imported = match self.imported.take() {
            Some(imported) => imported,
            None => imported::import(reader, file, &problem.design)?,
        };
        let due = imported::read(&imported, problem, hunt.properties_of(origin), file.usage).traces.pop();
        self.imported = due.as_ref().is_some_and(|trace| trace.fails()).then_some(imported);
        if let Some(recorded) = &recorded.trace {
            let kernel = problem.kernel_for(hunt.properties_of(origin));
            let trace = witness::parse_packed(&reader.text(&recorded.witness)?, &problem.design.model)?;
            let trace =
                kernel.extend(&kernel.target(), None, trace).map_err(|it| BadTrace::rejected(problem, it))?;
            self.keep(origin, trace, recorded)?;
        }
        // The choices of a monitor are a solver's, and no part of the file.
        let (model, choices) = (&problem.design.model, &problem.design.symbols.choices);
        let facts = |trace: &Arc<ValidatedTrace>| {
            let own = |row: Vec<_>| {
                let own = row.into_iter().zip(model.inputs()).filter(|(_, it)| !choices.contains(it));
                own.map(|(value, _)| value).collect()
            };
            let end =
                (!trace.fails()).then(|| validation(problem, trace, Blob::default(), trace.cycles() as u32));
            (end, trace.whole().inputs.map(own))
        };
        let is_same = due.as_ref().map(facts) == self.results.traces.get(&origin).map(facts);
        ensure!(is_same, "the run in {} does something else", file.file.path);
        Ok(())
    }

    /// Has the kernel try the failing trace on the original revision, whatever the ledger says came of that.
    fn retrial(&mut self, reader: &Reader, hunt: &Evidence, recorded: &Retrial) -> Result<()> {
        let original = LoadedRevision::load(reader, &hunt.earlier[0].design)?;
        let due = retrial::attempt(&original.problem, &self.loaded.problem, self.results.failure());
        match (recorded, due) {
            (Retrial::Fails(recorded), Ok(due)) => {
                let said = original.confirm(reader, recorded)?;
                let is_same =
                    (said.assertion(), &said.trace().inputs) == (due.assertion(), &due.trace().inputs);
                ensure!(is_same, "its trace is not the one that failed on this revision");
            }
            (Retrial::Fails(_), Err(reason)) => bail!("on the original revision, {reason}"),
            (Retrial::Passes { .. }, Ok(_)) => bail!("the trace fails on the original revision too"),
            (Retrial::Passes { .. }, Err(_)) => {}
        }
        self.traces += 1;
        Ok(())
    }

    fn job(&mut self, reader: &Reader, hunt: &Evidence, end: &JobEnd) -> Result<()> {
        let (loaded, spec) = (self.loaded.clone(), self.results.spec(hunt, hunt.job(end.turn.task)));
        let problem = &loaded.problem;
        let job = spec.compile(problem);
        for (place, recorded) in end.traces.iter().enumerate() {
            let trace = job.replay(problem, &spec, &reader.text(&recorded.witness)?)?;
            self.keep(Origin::Job(end.turn.task, place), trace, recorded)?;
        }
        let traces =
            (0..end.traces.len()).map(|at| self.results.traces[&Origin::Job(end.turn.task, at)].whole());
        let is_true = end.unseen.as_ref().is_none_or(|unseen| *unseen == problem.unseen(traces));
        ensure!(is_true, "its traces meet other antecedents than it says");
        if let Some(recorded) = end.proof {
            let certificate = match recorded {
                Proof::Induction { k, .. } | Proof::NeverEnabled { k, .. } => Certificate::Induction { k },
                Proof::Exhaustion { cycles, .. } => Certificate::Exhaustion { cycles },
            };
            let helpers = end.helpers.as_ref().map(|blob| reader.text(blob)).transpose()?;
            let helpers = helpers.map(|text| read_helpers(&text, job.query.model())).transpose()?;
            let time = self.allowance.after(end.turn.millis);
            let checked =
                job.prove(problem, &spec, (certificate, helpers.as_ref()), &deadline::interrupt(time));
            let is_late = matches!(checked, Err(Rejection::Undecided));
            ensure!(!is_late, OutOfTime { event: hunt.events - 1, time });
            let (proof, never_enabled) = checked?;
            let is_due = end.outcome == Outcome::Unreachable || spec.outcome(proof) == Outcome::Vacuous;
            let is_as_recorded = proof == recorded && never_enabled == end.never_enabled;
            ensure!(is_as_recorded && is_due, "its certificate shows something else");
            let proof = (certificate, helpers.as_ref());
            let checked =
                job.check_guesses(problem, &spec, proof, &end.proved_guesses, &deadline::interrupt(time));
            ensure!(
                !matches!(checked, Err(Rejection::Undecided)),
                OutOfTime { event: hunt.events - 1, time }
            );
            ensure!(checked.is_ok(), "its certificate does not show a helper that it names");
            self.certificates += 1;
        }
        Ok(())
    }

    fn keep(&mut self, origin: Origin, trace: ValidatedTrace, recorded: &Validation) -> Result<()> {
        ensure!(trace.cycles() == recorded.cycles as usize, "its trace has another length");
        let trace = Arc::new(trace);
        let mut found = validation(&self.loaded.problem, &trace, recorded.witness, recorded.onward);
        // A record need not name the property.
        found.property = recorded.property.and(found.property);
        ensure!(found == *recorded, "its trace does not end as it says");
        self.results.traces.insert(origin, trace);
        self.traces += 1;
        Ok(())
    }
}
