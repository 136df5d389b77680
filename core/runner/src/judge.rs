//! Runs a job on a backend, and has the kernel check whatever it answers.

use std::sync::Arc;

use cairn_exchange::Outcome;
use cairn_host::search::{self, Answer, Claim, Strategy};
use cairn_host::{Backend, Fault, Kind, Plugin};
use cairn_hunt::{Event, JobEnd, Problem, Proof, Rejected, Validation};
use cairn_kernel::{Certificate, CheckedProof, Rejection, ValidatedTrace};
use cairn_ledger::Hash;
use cairn_model::btor2::witness;

use crate::job::{Compiled, Order};
use crate::turns::{Blobs, Report, Turns, WORK};

/// How many of a backend's furthest runs are replayed.
const FURTHEST: usize = 2;
/// The longest witness, and how much of a rejected one is kept.
const LONGEST_WITNESS: usize = 256 << 20;
const LONGEST_KEPT: usize = 1 << 20;

pub fn run(problem: &Problem, plugin: &Plugin, order: &Order, turns: &mut Turns) -> Report {
    // A heuristic search can say `reached`, but nothing about what is unreachable.
    let exhaustive = plugin.kind == Kind::Backend(Strategy::Exhaustive);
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
    let Notes { proof, validated, rejected, blobs } = notes;
    let (traces, validations) = validated.into_iter().unzip();
    let end = JobEnd { turn: turns.end(), outcome, proof, traces: validations, rejected, fault };
    Report { event: Event::JobEnded(end), blobs, traces }
}

/// The answer, and the outcome if that claims nothing.
fn search(
    plugin: &Plugin,
    job: &search::Job,
    exhaustive: bool,
    turns: &mut Turns,
) -> Result<(Answer, Outcome), Fault> {
    let mut backend = Backend::start(plugin, job, turns.interrupt())?;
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
        answer.furthest.into_iter().take(FURTHEST).for_each(|witness| self.examine(witness, false));
        if self.notes.validated.iter().any(|(trace, _)| trace.reaches_goal()) {
            Some(Outcome::Reached)
        } else if !self.notes.rejected.is_empty() && self.notes.proof.is_none() {
            Some(Outcome::Error)
        } else {
            claimed
        }
    }

    fn check(&mut self, certificate: search::Certificate, turns: &Turns) -> Outcome {
        let certificate = match certificate {
            search::Certificate::Induction(k) => Certificate::Induction { k },
            search::Certificate::Exhaustion(cycles) => Certificate::Exhaustion { cycles },
        };
        turns.make_time();
        match self.problem.kernel.check(
            &self.job.query,
            self.job.place.as_ref(),
            certificate,
            &turns.interrupt(),
        ) {
            Ok(proof) => self.notes.proof = self.unless_dormant(&proof, turns),
            Err(Rejection::Undecided) => {}
            Err(rejection) => self
                .notes
                .rejected
                .push(Rejected { reason: format!("{certificate:?}: {rejection}"), witness: None }),
        }
        match self.notes.proof {
            Some(Proof::Exhaustion { cycles, .. })
                if self.order.job.is_unrestricted() && cycles <= self.order.reset_cycles + 1 =>
            {
                Outcome::Vacuous
            }
            Some(Proof::Dormant { .. }) => Outcome::Vacuous,
            _ => Outcome::Unreachable,
        }
    }

    /// Tries the certificate of the target on its guards too. `None` if there was no time for that.
    fn unless_dormant(&self, checked: &CheckedProof, turns: &Turns) -> Option<Proof> {
        let (proof, job) = (Proof::from(checked), &self.order.job);
        let is_verdict = job.goal.is_none() && job.is_unrestricted() && !proof.is_vacuous();
        let Some(awake) = self.problem.awake().filter(|_| is_verdict) else { return Some(proof) };
        match self.problem.kernel.check(&awake, None, checked.certificate(), &turns.interrupt()) {
            Ok(never) => Some(proof.dormant(&never)),
            Err(Rejection::Undecided) => None,
            Err(_) => Some(proof),
        }
    }

    fn examine(&mut self, mut witness: String, must_arrive: bool) {
        let trace = match self.replay(&witness) {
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
        let onward = (trace.cycles() - usize::from(trace.reaches_goal() && self.job.goal_is_state)).max(1);
        let mut state = String::new();
        for (index, value) in self.problem.kernel.place(&trace, onward).state().iter().enumerate() {
            witness::assign(&mut state, index, value, "");
        }
        let (witness, state) = (self.notes.blobs.add(witness), Hash::of(state.as_bytes()).to_string());
        let validation = Validation::new(&trace, witness, onward as u32, state);
        self.notes.validated.push((trace, validation));
    }

    fn replay(&self, text: &str) -> Result<ValidatedTrace, String> {
        if text.len() > LONGEST_WITNESS {
            return Err(format!("the witness is over the limit of {} MiB", LONGEST_WITNESS >> 20));
        }
        let mut trace = witness::parse(text, &self.job.model)
            .map_err(|error| format!("the witness is malformed: {error}"))?;
        trace.inputs.truncate(self.order.job.bound.map_or(usize::MAX, |bound| bound as usize));
        self.problem.kernel.extend(&self.job.query, self.job.place.as_ref(), trace).map_err(|rejection| {
            match rejection {
                Rejection::Assumption { cycle, assumption } => {
                    let name = &self.problem.design.symbols.assumptions[assumption].name;
                    format!("the trace breaks the assumption {name} in cycle {cycle}")
                }
                other => other.to_string(),
            }
        })
    }
}
