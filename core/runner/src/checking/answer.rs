//! Has the kernel check a backend's answer to a job: a trace or a certificate.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use cairn_exchange::Outcome;
use cairn_hunt::{Blob, Hash, Problem, Proof, Validation, WaypointId};
use cairn_kernel::{Certificate, Query, Rejection, ValidatedTrace};
use cairn_model::btor2::{self, witness};
use cairn_model::{Model, cone};
use cairn_sat::Interrupt;

use super::{Compiled, JobSpec};

pub const LONGEST_WITNESS: usize = 256 << 20;

/// Why a trace is no evidence.
#[derive(Debug, thiserror::Error)]
pub enum BadTrace {
    #[error("the witness is over the limit of {} MiB", LONGEST_WITNESS >> 20)]
    TooLong,
    #[error("the trace is over the limit of {0} cycles")]
    OverCeiling(u32),
    #[error("the witness is malformed: {0}")]
    Malformed(btor2::Error),
    #[error("the trace breaks the assumption {name} in cycle {cycle}")]
    BreaksAssumption { name: String, cycle: usize },
    #[error("{0}")]
    Rejected(Rejection),
    #[error("the trace does not reach the goal")]
    MissesGoal,
    #[error("no assertion of the target fails")]
    Passes,
}

impl BadTrace {
    pub fn rejected(problem: &Problem, rejection: Rejection) -> BadTrace {
        let Rejection::Assumption { cycle, assumption } = rejection else {
            return BadTrace::Rejected(rejection);
        };
        let name = problem.design.symbols.assumptions[assumption].name.clone();
        BadTrace::BreaksAssumption { name, cycle }
    }
}

impl JobSpec {
    /// The job's outcome, given this proof.
    pub fn outcome(&self, proof: Proof) -> Outcome {
        match proof {
            Proof::Exhaustion { cycles, .. }
                if self.job.is_unrestricted() && cycles <= self.reset_cycles + 1 =>
            {
                Outcome::Vacuous
            }
            Proof::NeverEnabled { .. } => Outcome::Vacuous,
            _ => Outcome::Unreachable,
        }
    }
}

impl Compiled {
    /// Checks a certificate, and tries one of the target on its guards too. Also gives the properties never enabled.
    pub fn prove(
        &self,
        problem: &Problem,
        spec: &JobSpec,
        (certificate, helpers): (Certificate, Option<&Model>),
        interrupt: &Interrupt,
    ) -> Result<(Proof, Vec<usize>), Rejection> {
        let check = |query: &Query, place| match helpers {
            Some(helpers) => self.kernel.check(&query.with_helpers(helpers)?, place, certificate, interrupt),
            None => self.kernel.check(query, place, certificate, interrupt),
        };
        let checked = check(&self.query, self.place.as_ref())?;
        if let (Some(waypoint), Some(invariant)) = (spec.job.goal(), checked.invariant()) {
            spec.proven.lock().expect("nothing fails while it is locked").insert(waypoint, invariant.clone());
        }
        let proof = Proof::from(&checked);
        let never_enabled = |property: usize| {
            let enabled = problem.enabled(&[property]).filter(|_| spec.job.is_whole() && !proof.is_vacuous());
            match enabled.map(|query| check(&query.leaning_on(&spec.invariants), None)) {
                Some(Err(Rejection::Undecided)) => Err(Rejection::Undecided),
                checked => Ok(checked.and_then(Result::ok)),
            }
        };
        let mut vacuous = Vec::new();
        for &property in spec.job.properties() {
            match never_enabled(property)? {
                // An event names no property where the whole target is one.
                Some(second) if !problem.selection.is_for_all => {
                    return Ok((proof.never_enabled(&second), vacuous));
                }
                second => vacuous.extend(second.map(|_| property)),
            }
        }
        Ok((proof, vacuous))
    }

    /// The job's guesses that are plainly among the helpers of its checked certificate, and so hold on every run.
    pub fn proved_guesses(
        &self,
        problem: &Problem,
        spec: &JobSpec,
        helpers: Option<&Model>,
    ) -> Vec<WaypointId> {
        let helpers = helpers.filter(|_| spec.job.is_unrestricted() && !spec.guesses.is_empty());
        let Some(Ok(query)) = helpers.map(|it| self.query.with_helpers(it)) else { return Vec::new() };
        let mut model = query.model().clone();
        let shown = BTreeSet::from_iter(cone::parts(
            &model,
            query.helpers().iter().map(|&it| (it, true)).collect(),
            true,
        ));
        let [.., guesses] = spec.named(problem, &mut model);
        let is_shown =
            |guess| cone::parts(&model, vec![(guess, true)], true).iter().all(|it| shown.contains(it));
        spec.job.guesses.iter().zip(guesses).filter(|&(_, node)| is_shown(node)).map(|(&id, _)| id).collect()
    }

    /// Checks that a certificate shows some of the job's guesses. Another version may have written them otherwise.
    pub fn check_guesses(
        &self,
        problem: &Problem,
        spec: &JobSpec,
        (certificate, helpers): (Certificate, Option<&Model>),
        claimed: &[WaypointId],
        interrupt: &Interrupt,
    ) -> Result<(), Rejection> {
        let plain = LazyCell::new(|| self.proved_guesses(problem, spec, helpers));
        if claimed.iter().all(|guess| plain.contains(guess)) {
            return Ok(());
        }
        let query = helpers.map_or_else(|| Ok(self.query.clone()), |it| self.query.with_helpers(it))?;
        let mut model = query.model().clone();
        let [.., guesses] = spec.named(problem, &mut model);
        model.constraints =
            spec.job.guesses.iter().zip(guesses).filter(|it| claimed.contains(it.0)).map(|it| it.1).collect();
        self.kernel.check(&query.with_helpers(&model)?, None, certificate, interrupt).map(drop)
    }

    /// Replays a witness of the whole model. It may give values to any state that its backend had.
    pub fn replay(&self, problem: &Problem, spec: &JobSpec, text: &str) -> Result<ValidatedTrace, BadTrace> {
        let mut model = Cow::Borrowed(self.query.model());
        if spec.waypoint.is_some() || !spec.watch.is_empty() || !spec.guesses.is_empty() {
            spec.named(problem, model.to_mut());
        }
        let mut trace = witness::parse_packed(text, &model).map_err(BadTrace::Malformed)?;
        trace.inputs.truncate(spec.job.bound.map_or(usize::MAX, |bound| bound as usize));
        // The backend's model does not read those inputs, so it may have given them any value.
        let cycles = if spec.job.is_quiet { trace.inputs.len() } else { 0 };
        problem.quieten_trace(&mut trace, 0..cycles);
        self.kernel
            .extend(&self.query, self.place.as_ref(), trace)
            .map_err(|it| BadTrace::rejected(problem, it))
    }
}

/// The record of a trace from which a later job may start after `onward` cycles.
pub fn validation(problem: &Problem, trace: &Arc<ValidatedTrace>, witness: Blob, onward: u32) -> Validation {
    let mut state = String::new();
    for (index, value) in problem.kernel.place(trace, onward as usize).state().iter().enumerate() {
        witness::assign(&mut state, index, value, "");
    }
    problem.validation(trace, witness, onward, Hash::of(state.as_bytes()))
}
