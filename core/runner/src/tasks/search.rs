//! Runs a job on a backend, and has the kernel check whatever it answers.

use std::sync::Arc;

use cairn_exchange::Outcome;
use cairn_host::search::{self, Answer, Claim, Strategy};
use cairn_host::{Fault, Kind, Plugin};
use cairn_hunt::{Blob, Event, JobEnd, Problem, Proof, Question, Rejected, Validation};
use cairn_kernel::{Certificate, Rejection, ValidatedTrace};
use cairn_model::btor2;

use super::turns::{Turns, WORK};
use crate::checking::{BadTrace, Compiled, JobSpec, helpers, validation};
use crate::cluster::Searcher;
use crate::storage::{Blobs, PendingEvent};

/// How many of a backend's furthest runs are replayed.
const FURTHEST: usize = 2;
/// How much of a rejected witness is kept.
const LONGEST_KEPT: usize = 1 << 20;

pub fn run(problem: &Problem, plugin: &Plugin, spec: &JobSpec, turns: &mut Turns) -> PendingEvent {
    // A heuristic search can say `reached`, but nothing about what is unreachable.
    let exhaustive = matches!(plugin.kind, Kind::Backend(Strategy::Exhaustive | Strategy::Proving));
    let searched = turns.wait().and_then(|()| {
        let job = spec.compile(problem);
        search(plugin, &job.for_backend(spec), exhaustive, turns).map(|answer| (job, answer))
    });
    let mut notes = Notes::default();
    let (outcome, fault) = match searched {
        Ok((job, (answer, otherwise))) => {
            let outcome =
                AnswerCheck { problem, spec, job, notes: &mut notes }.weigh(answer, exhaustive, turns);
            (outcome.unwrap_or(otherwise), None)
        }
        Err(fault) => turns.outcome(&fault),
    };
    let Notes { proof, helpers, never_enabled, unseen, unchecked, validated, rejected, blobs } = notes;
    let (traces, validations) = validated.into_iter().unzip();
    let end = JobEnd {
        turn: turns.end(),
        outcome,
        proof,
        helpers,
        never_enabled,
        unseen,
        unchecked,
        traces: validations,
        rejected,
        fault,
    };
    PendingEvent { event: Event::JobEnded(end), blobs, traces }
}

/// Runs the backend. Gives its answer, and the job's outcome if that answer claims nothing.
fn search(
    plugin: &Plugin,
    job: &search::Job,
    exhaustive: bool,
    turns: &mut Turns,
) -> Result<(Answer, Outcome), Fault> {
    let mut backend = Searcher::start(plugin, job, turns.slot.get(), turns.tether())?;
    let depth = |claimed: u32| if exhaustive { claimed.min(job.bound.unwrap_or(u32::MAX)) } else { 0 };
    let (answer, otherwise) = loop {
        match backend.step(WORK)? {
            search::Turn::Answer(answer) => {
                turns.count_step();
                break (answer, Outcome::Unknown);
            }
            search::Turn::Progress(progress) => {
                turns.claim(depth(progress.depth), progress.reach);
                if !turns.stepped(progress.advanced)? {
                    break (backend.stop()?, Outcome::Timeout);
                }
            }
        }
    };
    turns.claim(depth(answer.depth), turns.end().reach);
    Ok((answer, otherwise))
}

#[derive(Default)]
struct Notes {
    proof: Option<Proof>,
    helpers: Option<Blob>,
    never_enabled: Vec<usize>,
    unseen: Option<Vec<usize>>,
    unchecked: bool,
    validated: Vec<(Arc<ValidatedTrace>, Validation)>,
    rejected: Vec<Rejected>,
    blobs: Blobs,
}

struct AnswerCheck<'j> {
    problem: &'j Problem,
    spec: &'j JobSpec,
    job: Compiled,
    notes: &'j mut Notes,
}

impl AnswerCheck<'_> {
    fn weigh(mut self, answer: Answer, exhaustive: bool, turns: &Turns) -> Option<Outcome> {
        let mut claimed = None;
        match answer.claim {
            Claim::Reached(witness) => self.examine(witness, true),
            Claim::UnreachedWithinBound if exhaustive && self.spec.job.bound.is_some() => {
                claimed = Some(Outcome::UnreachedWithinBound);
            }
            Claim::Unreachable(Some(certificate)) => claimed = Some(self.check(certificate, turns)),
            Claim::Unreachable(None) if exhaustive => claimed = Some(Outcome::Unreachable),
            Claim::Unknown | Claim::UnreachedWithinBound | Claim::Unreachable(None) => {}
        }
        // No job goes on from where one with a question has stopped.
        let furthest = if self.spec.job.question().is_some() { 0 } else { FURTHEST };
        answer.furthest.into_iter().take(furthest).for_each(|witness| self.examine(witness, false));
        let looks_for_antecedents = match self.spec.job.question() {
            Some(Question::MinRunLength | Question::Antecedent { .. }) => true,
            Some(Question::Without { .. }) => false,
            None => self.spec.job.is_whole() && self.notes.proof.is_some(),
        };
        let traces = self.notes.validated.iter().map(|(trace, _)| trace.whole());
        self.notes.unseen = looks_for_antecedents.then(|| self.problem.unseen(traces));
        if self.notes.validated.iter().any(|(trace, _)| trace.reaches_goal()) {
            Some(Outcome::Reached)
        } else if !self.notes.rejected.is_empty() && self.notes.proof.is_none() {
            Some(Outcome::Error)
        } else {
            claimed
        }
    }

    fn check(&mut self, certificate: search::Certificate, turns: &Turns) -> Outcome {
        let (certificate, helpers) = match certificate {
            search::Certificate::Induction(k) => (Certificate::Induction { k }, None),
            search::Certificate::Exhaustion(cycles) => (Certificate::Exhaustion { cycles }, None),
            search::Certificate::Invariant(invariant) => {
                let (job, states) = (&self.job, self.job.query.model().states().len());
                match helpers::restate(&job.model, states, &job.written(), &invariant) {
                    Ok(helpers) => (Certificate::Induction { k: invariant.k }, Some(helpers)),
                    Err(cause) => {
                        self.reject(format!("Invariant: the certificate is wrong: {cause}"), None);
                        return Outcome::Unreachable;
                    }
                }
            }
        };
        let model = helpers.as_ref().map(|text| btor2::parse(text).expect("cairn has written it").model);
        let proof = match turns.make_time() {
            true => {
                self.job.prove(self.problem, self.spec, (certificate, model.as_ref()), &turns.interrupt())
            }
            false => Err(Rejection::Undecided),
        };
        match proof {
            Ok((proof, never_enabled)) => {
                (self.notes.proof, self.notes.never_enabled) = (Some(proof), never_enabled);
                self.notes.helpers = helpers.map(|text| self.notes.blobs.add(text));
            }
            Err(Rejection::Undecided) => self.notes.unchecked = true,
            Err(rejection) => self.reject(format!("{certificate:?}: {rejection}"), None),
        }
        self.notes.proof.map_or(Outcome::Unreachable, |proof| self.spec.outcome(proof))
    }

    fn examine(&mut self, mut witness: String, must_arrive: bool) {
        let trace = match self.job.replay(self.problem, self.spec, &witness) {
            Ok(trace) if trace.reaches_goal() || trace.fails() || !must_arrive => Arc::new(trace),
            other => {
                let reason = other.err().unwrap_or(BadTrace::MissesGoal).to_string();
                witness.truncate(witness.floor_char_boundary(LONGEST_KEPT));
                return self.reject(reason, Some(witness));
            }
        };
        // Another property may fail in the same cycle as this one.
        let is_open = trace.reaches_goal() && self.job.goal_is_state
            || trace.fails() && self.problem.selection.is_for_all && self.spec.job.question().is_none();
        let onward = (trace.cycles() - usize::from(is_open)).max(1);
        let validation = validation(self.problem, &trace, self.notes.blobs.add(witness), onward as u32);
        self.notes.validated.push((trace, validation));
    }

    fn reject(&mut self, reason: String, witness: Option<String>) {
        let witness = witness.map(|text| self.notes.blobs.add(text));
        self.notes.rejected.push(Rejected { reason, witness });
    }
}
