//! Runs a job on a backend, and has the kernel check whatever it answers.

use std::sync::Arc;

use cairn_exchange::Outcome;
use cairn_host::search::{self, Answer, Claim, Strategy};
use cairn_host::{Fault, Kind, Plugin};
use cairn_hunt::{Blob, Event, JobEnd, Problem, Proof, Question, Rejected, TaskId, Validation, WaypointId};
use cairn_kernel::{Certificate, Rejection, ValidatedTrace};
use cairn_model::btor2::witness;
use cairn_model::symbols::Interface;
use cairn_model::{Bv, LONG};

use super::turns::{Turns, WORK};
use crate::checking::{
    BadTrace, Compiled, JobSpec, LONGEST_WITNESS, LoadedRevision, Reduced, read_helpers, validation,
};
use crate::cluster::Searcher;
use crate::storage::{Blobs, PendingEvent};

/// How many of a backend's furthest runs are replayed.
const FURTHEST: usize = 2;
/// How much of a rejected witness is kept.
const LONGEST_KEPT: usize = 1 << 20;
/// The nodes that the kernel may compute in one replay of a long trace, for each millisecond of the budget. That takes
/// about a fifth of it.
const REPLAYED_NODES_PER_MS: u64 = 1 << 16;

/// The most cycles from reset that a trace may have. A witness of BTOR2 or AIGER has no form for a long one, and the
/// clocks of a design in global steps never stay the same.
fn ceiling(problem: &Problem, spec: &JobSpec) -> u32 {
    let symbols = &problem.design.symbols;
    let may_wait = matches!(symbols.interface, Interface::Rtl { .. }) && symbols.steps.is_none();
    let nodes = if may_wait { spec.deadline_ms.saturating_mul(REPLAYED_NODES_PER_MS) } else { 0 };
    (nodes / problem.design.model.node_count() as u64).clamp(LONG as u64, witness::MAX_CYCLES as u64) as u32
}

pub fn run(loaded: &LoadedRevision, plugin: &Plugin, spec: &JobSpec, turns: &mut Turns) -> PendingEvent {
    // A heuristic search can say `reached`, but nothing about what is unreachable.
    let exhaustive = matches!(plugin.kind, Kind::Backend(Strategy::Exhaustive | Strategy::Proving));
    let (problem, mut climbs_to, mut reach) = (&loaded.problem, None, 0);
    let searched = turns.wait().and_then(|()| {
        let mut job = spec.compile(problem);
        if plugin.kind == Kind::Backend(Strategy::Proving) {
            job.siblings = spec.siblings(problem);
        }
        let reduced = job.reduced(problem, spec, loaded.equalities());
        let mut sent = reduced.for_backend(spec, &job);
        let room =
            ceiling(problem, spec).saturating_sub(job.place.as_ref().map_or(0, |it| it.cycles() as u32));
        if plugin.kind == Kind::Backend(Strategy::Climbing) && sent.bound.is_none_or(|bound| bound > room) {
            (sent.bound, climbs_to) = (Some(room), Some(room));
        } else if plugin.kind == Kind::Backend(Strategy::Exploring) {
            sent.bound = Some(sent.bound.map_or(room, |bound| bound.min(room)));
        }
        search(plugin, &sent, exhaustive, &mut reach, turns).map(|answer| (job, reduced, answer))
    });
    let mut notes = Notes::default();
    let (outcome, fault) = match searched {
        Ok((job, reduced, (answer, otherwise))) => {
            let check =
                AnswerCheck { problem, spec, task: turns.end().task, job, reduced, notes: &mut notes };
            (check.weigh(answer, exhaustive, turns).unwrap_or(otherwise), None)
        }
        Err(fault) => turns.outcome(&fault),
    };
    let Notes {
        proof,
        helpers,
        proved_guesses,
        never_enabled,
        unseen,
        unchecked,
        validated,
        rejected,
        blobs,
    } = notes;
    let (traces, validations) = validated.into_iter().unzip();
    // A climb needs a last cycle to see where it is.
    let is_at = |most: u32| outcome != Outcome::Reached && (most.saturating_sub(1)..=most).contains(&reach);
    let ceiling = climbs_to.and_then(|room| {
        is_at(room).then(|| ceiling(problem, spec)).or(Some(LONG as u32).filter(|&it| is_at(it)))
    });
    let end = JobEnd {
        turn: turns.end(),
        outcome,
        proof,
        helpers,
        proved_guesses,
        never_enabled,
        unseen,
        unchecked,
        traces: validations,
        rejected,
        ceiling,
        fault,
    };
    PendingEvent { event: Event::JobEnded(end), blobs, traces }
}

/// Runs the backend. Gives its answer, and the job's outcome if that answer claims nothing. `reach` gets the
/// most cycles that it has come to.
fn search(
    plugin: &Plugin,
    job: &search::Job,
    exhaustive: bool,
    reach: &mut u32,
    turns: &mut Turns,
) -> Result<(Answer, Outcome), Fault> {
    let mut backend = Searcher::start(plugin, job, turns.slot.get(), turns.tether())?;
    turns.end_set_up()?;
    let depth = |claimed: u32| if exhaustive { claimed.min(job.bound.unwrap_or(u32::MAX)) } else { 0 };
    let (answer, otherwise) = loop {
        match backend.step(WORK)? {
            search::Turn::Answer(answer) => {
                turns.count_step();
                break (answer, Outcome::Unknown);
            }
            search::Turn::Progress(progress) => {
                turns.claim(depth(progress.depth), progress.reach);
                *reach = progress.reach.max(*reach);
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
    proved_guesses: Vec<WaypointId>,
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
    task: TaskId,
    job: Compiled,
    reduced: Reduced,
    notes: &'j mut Notes,
}

impl AnswerCheck<'_> {
    fn weigh(mut self, answer: Answer, exhaustive: bool, turns: &Turns) -> Option<Outcome> {
        let (mut claimed, is_sought) = (None, matches!(answer.claim, Claim::Unreachable(Some(_))));
        match answer.claim {
            Claim::Reached(witness) => self.examine(witness, true, self.asks_for_antecedents()),
            Claim::UnreachedWithinBound if exhaustive && self.spec.job.bound.is_some() => {
                claimed = Some(Outcome::UnreachedWithinBound);
            }
            Claim::Unreachable(Some(certificate)) => claimed = Some(self.check(certificate, turns)),
            Claim::Unreachable(None) if exhaustive => claimed = Some(Outcome::Unreachable),
            Claim::Unknown | Claim::UnreachedWithinBound | Claim::Unreachable(None) => {}
        }
        // No job goes on from where one with a question has stopped.
        let furthest = if self.spec.job.question().is_some() { 0 } else { FURTHEST };
        answer
            .furthest
            .into_iter()
            .take(furthest)
            .for_each(|witness| self.examine(witness, false, is_sought));
        let is_proof = self.spec.job.is_whole() && self.notes.proof.is_some();
        let has_news = !self.spec.has_long_run || !self.notes.validated.is_empty();
        let looks_for_antecedents = has_news && (self.asks_for_antecedents() || is_proof);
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

    fn asks_for_antecedents(&self) -> bool {
        matches!(self.spec.job.question(), Some(Question::MinRunLength | Question::Antecedent { .. }))
    }

    fn check(&mut self, certificate: search::Certificate, turns: &Turns) -> Outcome {
        let states = self.job.query.model().states().len();
        let (mut certificate, helpers) = match certificate {
            search::Certificate::Exhaustion(cycles) => (Certificate::Exhaustion { cycles }, Ok(None)),
            search::Certificate::Induction(k) => {
                (Certificate::Induction { k }, self.reduced.helpers(states, None))
            }
            search::Certificate::Invariant(it) => {
                (Certificate::Induction { k: it.k }, self.reduced.helpers(states, Some(&it)))
            }
        };
        let helpers = match helpers {
            Ok(helpers) => helpers,
            Err(cause) => {
                self.reject(format!("Invariant: the certificate is wrong: {cause}"), None);
                return Outcome::Unreachable;
            }
        };
        // That registers are equal is true of reachable states only.
        if certificate == (Certificate::Induction { k: 0 }) && self.reduced.has_merged() {
            certificate = Certificate::Induction { k: 1 };
        }
        let model = helpers
            .as_ref()
            .map(|text| read_helpers(text, self.job.query.model()).expect("cairn has written it"));
        let proof = match turns.make_time() {
            true => {
                self.job.prove(self.problem, self.spec, (certificate, model.as_ref()), &turns.interrupt())
            }
            false => Err(Rejection::Undecided),
        };
        match proof {
            Ok((proof, never_enabled)) => {
                (self.notes.proof, self.notes.never_enabled) = (Some(proof), never_enabled);
                self.notes.proved_guesses = self.job.proved_guesses(self.problem, self.spec, model.as_ref());
                self.notes.helpers = helpers.map(|text| self.notes.blobs.add(text));
            }
            Err(Rejection::Undecided) => self.notes.unchecked = true,
            Err(rejection) => self.reject(format!("{certificate:?}: {rejection}"), None),
        }
        self.notes.proof.map_or(Outcome::Unreachable, |proof| self.spec.outcome(proof))
    }

    /// Has the kernel replay a witness. The inputs that the backend did not have are random if `is_lively`, so that
    /// other assertions are put to the test too, and else zero.
    fn replay(&self, witness: &str, is_lively: bool) -> Result<(ValidatedTrace, String), BadTrace> {
        if witness.len() > LONGEST_WITNESS {
            return Err(BadTrace::TooLong);
        }
        let (problem, mut random) = (self.problem, fastrand::Rng::with_seed(self.task.0 as u64));
        let fill = |input| match problem.design.model.width(input) {
            width if !is_lively || problem.returns().any(|it| it == input) => Bv::zero(width),
            width => Bv::from_bits((0..width).map(|_| random.bool())),
        };
        let mut trace = self.reduced.lift(witness, fill).map_err(BadTrace::Malformed)?;
        trace.inputs.truncate(self.spec.job.bound.map_or(usize::MAX, |bound| bound as usize));
        let (first, ceiling) =
            (self.job.place.as_ref().map_or(0, |it| it.cycles()), ceiling(problem, self.spec));
        if trace.inputs.is_long() && first + trace.inputs.len() > ceiling as usize {
            return Err(BadTrace::OverCeiling(ceiling));
        }
        // What is replayed is the text that the ledger gets, so every reader can replay it too.
        let lifted = witness::write_packed(&trace, 0);
        Ok((self.job.replay(problem, self.spec, &lifted)?, lifted))
    }

    fn examine(&mut self, mut witness: String, must_arrive: bool, is_lively: bool) {
        let (trace, witness) = match self.replay(&witness, is_lively) {
            Ok((trace, lifted)) if trace.reaches_goal() || trace.fails() || !must_arrive => {
                (Arc::new(trace), lifted)
            }
            other => {
                let reason = other.err().unwrap_or(BadTrace::MissesGoal).to_string();
                witness.truncate(witness.floor_char_boundary(LONGEST_KEPT));
                return self.reject(reason, Some(witness));
            }
        };
        // Another property may fail in the same cycle as this one.
        let is_open = trace.reaches_goal() && self.reduced.goal_is_state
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
