//! Has the kernel check again all that a ledger says it checked. No plugin runs, and nothing here
//! depends on how the search is tuned, so every later version gives the same answer.

mod deadline;
pub mod replay;
pub mod verify;

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use cairn_exchange::Outcome;
use cairn_hunt::{Endurance, Event, JobEnd, Origin, Proof, Reading, Retrial, Ruling, State, Validation};
use cairn_kernel::{Certificate, Rejection, ValidatedTrace};
use cairn_ledger::{Entry, Reader};
use cairn_model::btor2::{self, witness};
use cairn_observed::Imported;

use crate::record::{self, Store, Unknown};
use crate::revision::OtherYosys;
use crate::stage::{Findings, Stage};
use crate::task::judge::{explain, validation};
use crate::{recording, retrial};
pub(crate) use deadline::Allowance;
use deadline::OutOfTime;

pub(crate) struct Audit {
    pub state: State,
    /// Of the last revision.
    pub stage: Arc<Stage>,
    pub findings: Findings,
    pub traces: usize,
    pub certificates: usize,
    allowance: Allowance,
    /// The file of `--from` or `--like`, while it is due to be read again.
    imported: Option<Result<Imported, cairn_observed::Error>>,
}

impl Audit {
    pub fn run(reader: &Reader, entries: &[Entry], allowance: Allowance) -> Result<Audit> {
        let mut blobs = reader.blobs()?;
        blobs.sort();
        let mut audit: Option<Audit> = None;
        let state = record::fold(entries, &mut |entry, event, state| {
            let mut check = || {
                for blob in event.blobs() {
                    ensure!(blobs.binary_search(&blob.parse()?).is_ok(), "the ledger has no blob {blob}");
                }
                if let Event::DesignElaborated(design) = event {
                    let (stage, findings) = (Stage::load(reader, design)?, Findings::default());
                    audit = Some(Audit {
                        state: State::default(),
                        stage,
                        findings,
                        traces: 0,
                        certificates: 0,
                        allowance,
                        imported: None,
                    });
                }
                audit.as_mut().map_or(Ok(()), |audit| audit.follow(reader, state, event))
            };
            check().map_err(|cause| match cause.is::<OutOfTime>() {
                true => cause,
                false => cause.context(format!("event {} ({}) is false", entry.number, entry.kind)),
            })
        })?;
        Ok(Audit { state, ..audit.expect("the fold has checked that there is a design") })
    }

    /// `state` has the event in it.
    fn follow(&mut self, reader: &Reader, state: &State, event: &Event) -> Result<()> {
        let problem = &self.stage.problem;
        match event {
            Event::RevisionAdopted { .. } => {
                (self.stage, self.findings) = (Stage::load(reader, &state.design)?, Findings::default());
                self.imported = None;
            }
            Event::Gated { waypoint, ruling: Ruling::Passed(_) } => {
                let compiled =
                    problem.compile(&mut problem.design.model.clone(), state.graph[*waypoint].candidate());
                compiled.map_err(|refusal| anyhow!("its candidate is {refusal}"))?;
            }
            Event::JobEnded(end) if end.proof.is_some() || end.unseen.is_some() || !end.traces.is_empty() => {
                self.job(reader, state, end)?
            }
            Event::RecordingRead(reading) => self.reading(reader, state, reading)?,
            Event::FailureConfirmed(failure) => {
                self.findings.failures.push(self.stage.confirm(reader, failure)?);
                self.traces += 1;
            }
            Event::FailureRetried(recorded) => self.retrial(reader, state, recorded)?,
            Event::RunsExamined(Endurance { runs, clocks, witness }) => {
                let text = witness.as_ref().map(|blob| reader.text(blob)).transpose()?;
                let run = text.map(|text| witness::parse(&text, &problem.design.model)).transpose()?;
                let time = self.allowance.after(0);
                let checked = problem.check_runs(runs, clocks, run, &deadline::interrupt(time));
                ensure!(
                    !matches!(checked, Err(Rejection::Undecided)),
                    OutOfTime { event: state.events - 1, time }
                );
                checked?;
            }
            Event::WaypointsObserved { sightings } => ensure!(
                state.bears_out(problem, self.findings.failure(), sightings),
                "a waypoint is not on the failing trace as it says"
            ),
            _ => {}
        }
        Ok(())
    }

    /// Reads the stored file again, since a trace that holds may still be another than the file's.
    fn reading(&mut self, reader: &Reader, state: &State, recorded: &Reading) -> Result<()> {
        let (stage, origin) = (self.stage.clone(), Origin::Reading(state.readings.len() - 1));
        let (problem, file) =
            (&stage.problem, state.design.recording.as_ref().expect("the fold has read it"));
        let imported = match self.imported.take() {
            Some(imported) => imported,
            None => recording::import(reader, file, &problem.design)?,
        };
        let due = recording::read(&imported, problem, recorded.target.clone(), file.usage).traces.pop();
        self.imported = due.as_ref().is_some_and(|trace| trace.fails()).then_some(imported);
        if let Some(recorded) = &recorded.trace {
            let kernel = problem.kernel_for(state.target_of(origin));
            let trace = witness::parse(&reader.text(&recorded.witness)?, &problem.design.model)?;
            let trace =
                kernel.extend(&kernel.target(), None, trace).map_err(|it| anyhow!(explain(problem, it)))?;
            self.keep(origin, trace, recorded)?;
        }
        // The choices of a monitor are a solver's, and no part of the file.
        let (model, choices) = (&problem.design.model, &problem.design.symbols.choices);
        let facts = |trace: &Arc<ValidatedTrace>| {
            let own = |row: Vec<_>| {
                Vec::from_iter(row.into_iter().zip(model.inputs()).filter(|(_, it)| !choices.contains(it)))
            };
            let end =
                (!trace.fails()).then(|| validation(problem, trace, String::new(), trace.cycles() as u32));
            (end, Vec::from_iter(trace.whole().inputs.into_iter().map(own)))
        };
        ensure!(
            due.as_ref().map(facts) == self.findings.traces.get(&origin).map(facts),
            "the run in {} does something else",
            file.file.path
        );
        Ok(())
    }

    /// The kernel tries the failing trace on the original revision itself, whatever is said to have come of that.
    fn retrial(&mut self, reader: &Reader, state: &State, recorded: &Retrial) -> Result<()> {
        let original = Stage::load(reader, &state.earlier[0].design)?;
        let due = retrial::attempt(&original.problem, &self.stage.problem, self.findings.failure());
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

    fn job(&mut self, reader: &Reader, state: &State, end: &JobEnd) -> Result<()> {
        let (stage, order) = (self.stage.clone(), self.findings.order(state, state.job(end.turn.task)));
        let problem = &stage.problem;
        let job = order.compile(problem);
        for (place, recorded) in end.traces.iter().enumerate() {
            let trace =
                job.replay(problem, &order, &reader.text(&recorded.witness)?).map_err(|it| anyhow!(it))?;
            self.keep(Origin::Job(end.turn.task, place), trace, recorded)?;
        }
        let traces =
            (0..end.traces.len()).map(|at| self.findings.traces[&Origin::Job(end.turn.task, at)].whole());
        let is_true = end.unseen.as_ref().is_none_or(|unseen| *unseen == problem.unseen(traces));
        ensure!(is_true, "its traces meet other antecedents than it says");
        if let Some(recorded) = end.proof {
            let certificate = match recorded {
                Proof::Induction { k, .. } | Proof::Dormant { k, .. } => Certificate::Induction { k },
                Proof::Exhaustion { cycles, .. } => Certificate::Exhaustion { cycles },
            };
            let helpers = end.helpers.as_ref().map(|blob| reader.text(blob)).transpose()?;
            let helpers = helpers.map(|text| btor2::parse(&text)).transpose()?.map(|parsed| parsed.model);
            let time = self.allowance.after(end.turn.millis);
            let checked =
                job.prove(problem, &order, (certificate, helpers.as_ref()), &deadline::interrupt(time));
            ensure!(
                !matches!(checked, Err(Rejection::Undecided)),
                OutOfTime { event: state.events - 1, time }
            );
            let (proof, dormant) = checked?;
            let is_due = end.outcome == Outcome::Unreachable || order.outcome(proof) == Outcome::Vacuous;
            ensure!(
                proof == recorded && dormant == end.dormant && is_due,
                "its certificate shows something else"
            );
            self.certificates += 1;
        }
        Ok(())
    }

    fn keep(&mut self, origin: Origin, trace: ValidatedTrace, recorded: &Validation) -> Result<()> {
        ensure!(trace.cycles() == recorded.cycles as usize, "its trace has another length");
        let trace = Arc::new(trace);
        let found = validation(&self.stage.problem, &trace, recorded.witness.clone(), recorded.onward);
        ensure!(found == *recorded, "its trace does not end as it says");
        self.findings.traces.insert(origin, trace);
        self.traces += 1;
        Ok(())
    }
}

/// Sorts an error: `Ok` if it shows that the evidence does not hold, and `Err` if it shows nothing.
fn fault(error: anyhow::Error) -> Result<String> {
    use cairn_frontend::Error::{File, Yosys};
    let shows_nothing = error.is::<Unknown>()
        || error.is::<OtherYosys>()
        || error.is::<replay::Stalled>()
        || error.is::<OutOfTime>()
        || error.is::<std::io::Error>()
        || matches!(error.downcast_ref(), Some(File { .. } | Yosys(_)))
        || error.downcast_ref().is_some_and(|cause: &cairn_ledger::Error| !cause.is_of_evidence());
    if shows_nothing { Err(error) } else { Ok(cairn_report::plain(&format!("{error:#}"))) }
}
