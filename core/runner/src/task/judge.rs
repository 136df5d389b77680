//! Runs a job on a backend, and has the kernel check whatever it answers.

use std::sync::Arc;

use cairn_exchange::Outcome;
use cairn_host::search::{self, Answer, Claim, Strategy};
use cairn_host::{Fault, Kind, Plugin};
use cairn_hunt::{Blob, Event, JobEnd, Problem, Proof, Question, Rejected, Validation};
use cairn_kernel::{Certificate, Query, Rejection, ValidatedTrace};
use cairn_ledger::Hash;
use cairn_model::Model;
use cairn_model::btor2::{self, witness};
use cairn_sat::Interrupt;

use super::job::{Compiled, Order};
use super::turns::{Blobs, Report, Turns, WORK};
use crate::cluster::Searcher;

/// How many of a backend's furthest runs are replayed.
const FURTHEST: usize = 2;
/// The longest witness, and how much of a rejected one is kept.
const LONGEST_WITNESS: usize = 256 << 20;
const LONGEST_KEPT: usize = 1 << 20;

pub fn run(problem: &Problem, plugin: &Plugin, order: &Order, turns: &mut Turns) -> Report {
    // A heuristic search can say `reached`, but nothing about what is unreachable.
    let exhaustive = matches!(plugin.kind, Kind::Backend(Strategy::Exhaustive | Strategy::Proving));
    let searched = turns.wait().and_then(|()| {
        let job = order.compile(problem);
        search(plugin, &job.for_backend(order), exhaustive, turns).map(|answer| (job, answer))
    });
    let mut notes = Notes::default();
    let (outcome, fault) = match searched {
        Ok((job, (answer, otherwise))) => {
            let outcome = Judge { problem, order, job, notes: &mut notes }.weigh(answer, exhaustive, turns);
            (outcome.unwrap_or(otherwise), None)
        }
        Err(fault) => turns.outcome(&fault),
    };
    let Notes { proof, helpers, dormant, unseen, unchecked, validated, rejected, blobs } = notes;
    let (traces, validations) = validated.into_iter().unzip();
    let end = JobEnd {
        turn: turns.end(),
        outcome,
        proof,
        helpers,
        dormant,
        unseen,
        unchecked,
        traces: validations,
        rejected,
        fault,
    };
    Report { event: Event::JobEnded(end), blobs, traces }
}

/// The answer, and the outcome if that claims nothing.
fn search(
    plugin: &Plugin,
    job: &search::Job,
    exhaustive: bool,
    turns: &mut Turns,
) -> Result<(Answer, Outcome), Fault> {
    let mut backend = Searcher::start(plugin, job, turns)?;
    let depth = |claimed: u32| if exhaustive { claimed.min(job.bound.unwrap_or(u32::MAX)) } else { 0 };
    let (answer, otherwise) = loop {
        match backend.step(WORK)? {
            search::Turn::Answer(answer) => {
                turns.answered();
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
    dormant: Vec<usize>,
    unseen: Option<Vec<usize>>,
    unchecked: bool,
    validated: Vec<(Arc<ValidatedTrace>, Validation)>,
    rejected: Vec<Rejected>,
    blobs: Blobs,
}

struct Judge<'j> {
    problem: &'j Problem,
    order: &'j Order,
    job: Compiled,
    notes: &'j mut Notes,
}

impl Judge<'_> {
    fn weigh(mut self, answer: Answer, exhaustive: bool, turns: &Turns) -> Option<Outcome> {
        let mut claimed = None;
        match answer.claim {
            Claim::Reached(witness) => self.examine(witness, true),
            Claim::UnreachedWithinBound if exhaustive && self.order.job.bound.is_some() => {
                claimed = Some(Outcome::UnreachedWithinBound);
            }
            Claim::Unreachable(Some(certificate)) => claimed = Some(self.check(certificate, turns)),
            Claim::Unreachable(None) if exhaustive => claimed = Some(Outcome::Unreachable),
            Claim::Unknown | Claim::UnreachedWithinBound | Claim::Unreachable(None) => {}
        }
        // No job goes on from where one with a question has stopped.
        let furthest = if self.order.job.question.is_some() { 0 } else { FURTHEST };
        answer.furthest.into_iter().take(furthest).for_each(|witness| self.examine(witness, false));
        let is_of_proof = match self.order.job.question {
            Some(question) => !matches!(question, Question::Without { .. }),
            None => self.order.job.is_whole() && self.notes.proof.is_some(),
        };
        let traces = self.notes.validated.iter().map(|(trace, _)| trace.whole());
        self.notes.unseen = is_of_proof.then(|| self.problem.unseen(traces));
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
                match super::helpers::restate(&job.model, states, &job.written(), &invariant) {
                    Ok(helpers) => (Certificate::Induction { k: invariant.k }, Some(helpers)),
                    Err(cause) => {
                        let reason = format!("Invariant: the certificate is wrong: {cause}");
                        self.notes.rejected.push(Rejected { reason, witness: None });
                        return Outcome::Unreachable;
                    }
                }
            }
        };
        let model = helpers.as_ref().map(|text| btor2::parse(text).expect("cairn has written it").model);
        let proof = match turns.make_time() {
            true => {
                self.job.prove(self.problem, self.order, (certificate, model.as_ref()), &turns.interrupt())
            }
            false => Err(Rejection::Undecided),
        };
        match proof {
            Ok((proof, dormant)) => {
                (self.notes.proof, self.notes.dormant) = (Some(proof), dormant);
                self.notes.helpers = helpers.map(|text| self.notes.blobs.add(text));
            }
            Err(Rejection::Undecided) => self.notes.unchecked = true,
            Err(rejection) => self
                .notes
                .rejected
                .push(Rejected { reason: format!("{certificate:?}: {rejection}"), witness: None }),
        }
        self.notes.proof.map_or(Outcome::Unreachable, |proof| self.order.outcome(proof))
    }

    fn examine(&mut self, mut witness: String, must_arrive: bool) {
        let trace = match self.job.replay(self.problem, self.order, &witness) {
            Ok(trace) if trace.reaches_goal() || trace.fails() || !must_arrive => Arc::new(trace),
            other => {
                let reason = other.err().unwrap_or("the trace does not reach the goal".into());
                witness.truncate(witness.floor_char_boundary(LONGEST_KEPT));
                return self
                    .notes
                    .rejected
                    .push(Rejected { reason, witness: Some(self.notes.blobs.add(witness)) });
            }
        };
        // Another case may fail in the same cycle as this one.
        let is_open = trace.reaches_goal() && self.job.goal_is_state
            || trace.fails() && self.order.job.target.is_some();
        let onward = (trace.cycles() - usize::from(is_open)).max(1);
        let validation = validation(self.problem, &trace, self.notes.blobs.add(witness), onward as u32);
        self.notes.validated.push((trace, validation));
    }
}

impl Order {
    /// Of the job, given this proof.
    pub fn outcome(&self, proof: Proof) -> Outcome {
        match proof {
            Proof::Exhaustion { cycles, .. }
                if self.job.is_unrestricted() && cycles <= self.reset_cycles + 1 =>
            {
                Outcome::Vacuous
            }
            Proof::Dormant { .. } => Outcome::Vacuous,
            _ => Outcome::Unreachable,
        }
    }
}

impl Compiled {
    /// A certificate of the target is tried on its guards too. Also gives the cases that are never run.
    pub fn prove(
        &self,
        problem: &Problem,
        order: &Order,
        (certificate, helpers): (Certificate, Option<&Model>),
        interrupt: &Interrupt,
    ) -> Result<(Proof, Vec<usize>), Rejection> {
        let check = |query: &Query, place| match helpers {
            Some(helpers) => self.kernel.check(&query.with_helpers(helpers)?, place, certificate, interrupt),
            None => self.kernel.check(query, place, certificate, interrupt),
        };
        let checked = check(&self.query, self.place.as_ref())?;
        if let (Some(waypoint), Some(invariant)) = (order.job.goal, checked.invariant()) {
            order
                .proven
                .lock()
                .expect("nothing fails while it is locked")
                .insert(waypoint, invariant.clone());
        }
        let proof = Proof::from(&checked);
        let never_run = |cases: Option<Vec<usize>>| {
            let awake = problem.awake(&cases).filter(|_| order.job.is_whole() && !proof.is_vacuous());
            match awake.map(|awake| check(&awake.leaning_on(&order.invariants), None)) {
                Some(Err(Rejection::Undecided)) => Err(Rejection::Undecided),
                checked => Ok(checked.and_then(Result::ok)),
            }
        };
        let Some(cases) = &order.job.target else {
            return Ok((never_run(None)?.map_or(proof, |never| proof.dormant(&never)), Vec::new()));
        };
        let mut dormant = Vec::new();
        for &case in cases {
            dormant.extend(never_run(Some(vec![case]))?.map(|_| case));
        }
        Ok((proof, dormant))
    }

    pub fn replay(&self, problem: &Problem, order: &Order, text: &str) -> Result<ValidatedTrace, String> {
        if text.len() > LONGEST_WITNESS {
            return Err(format!("the witness is over the limit of {} MiB", LONGEST_WITNESS >> 20));
        }
        let mut trace = witness::parse(text, &self.model)
            .map_err(|error| format!("the witness is malformed: {error}"))?;
        trace.inputs.truncate(order.job.bound.map_or(usize::MAX, |bound| bound as usize));
        // The backend's model does not read those inputs, so it may have given them any value.
        let cycles = if order.job.is_quiet { trace.inputs.len() } else { 0 };
        problem.quieten_trace(&mut trace, 0..cycles);
        self.kernel.extend(&self.query, self.place.as_ref(), trace).map_err(|it| explain(problem, it))
    }
}

/// The record of a trace from which a later job may start after `onward` cycles.
pub fn validation(problem: &Problem, trace: &Arc<ValidatedTrace>, witness: Blob, onward: u32) -> Validation {
    let mut state = String::new();
    for (index, value) in problem.kernel.place(trace, onward as usize).state().iter().enumerate() {
        witness::assign(&mut state, index, value, "");
    }
    Validation::new(trace, witness, onward, Hash::of(state.as_bytes()).to_string())
}

pub fn explain(problem: &Problem, rejection: Rejection) -> String {
    match rejection {
        Rejection::Assumption { cycle, assumption } => {
            let name = &problem.design.symbols.assumptions[assumption].name;
            format!("the trace breaks the assumption {name} in cycle {cycle}")
        }
        other => other.to_string(),
    }
}
