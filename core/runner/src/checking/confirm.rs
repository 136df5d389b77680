//! Turns a trace that reaches the target into the counterexample that is reported.

use std::sync::Arc;

use anyhow::Result;
use cairn_hunt::{Confirmation, Evidence, Origin, Problem, StartId, TaskId};
use cairn_kernel::{Failure, Kernel, ValidatedTrace};
use cairn_model::PackedTrace;
use cairn_model::btor2::witness;

use crate::storage::Blobs;

/// The most replays that are spent on finding which second resets a failure needs.
const MOST_TRIALS: usize = 24;

/// A failing trace, with all that its confirmation needs of the evidence.
pub struct Unconfirmed {
    job: Option<TaskId>,
    trace: Arc<ValidatedTrace>,
    properties: Vec<usize>,
    /// A trace that goes on from an imported one stays as it is.
    may_change: bool,
}

impl Unconfirmed {
    pub fn new(hunt: &Evidence, origin: Origin, trace: Arc<ValidatedTrace>) -> Unconfirmed {
        let is_unfailed = |&place: &usize| hunt.properties[place].counterexample.is_none();
        let properties = hunt.properties_of(origin).iter().copied().filter(is_unfailed).collect();
        let may_change =
            origin.job().is_some_and(|job| hunt.graph[hunt.job(job).start].root == StartId::RESET);
        Unconfirmed { job: origin.job(), trace, properties, may_change }
    }

    /// Has the kernel replay the trace whole, with few second resets and up to its earliest failure.
    pub fn confirm(&self, problem: &Problem, blobs: &mut Blobs) -> Result<(Failure, Confirmation)> {
        let (properties, mut trace) = (&self.properties, self.trace.whole());
        let kernel = problem.kernel_for(properties);
        if self.may_change {
            trace = with_fewest_resets(problem, &kernel, trace);
        }
        // A run may have passed over a failure: of an attempt that its monitor did not choose, or of a property that the
        // job of its prefix did not aim at.
        let earliest = problem.earliest(properties, &trace).and_then(|it| kernel.first_failure(it).ok());
        let mut failure = earliest.map_or_else(|| kernel.first_failure(trace), Ok)?;

        let (property, on_the_way) = (problem.property_of(failure.assertion()), problem.kernel_on_the_way());
        let is_watched = !problem.selection.on_the_way.is_empty();
        if is_watched && let Ok(sooner) = on_the_way.first_failure(failure.trace().clone()) {
            failure = sooner;
        }
        let witness = blobs.add(witness::write_packed(failure.trace(), failure.assertion()));
        let mut confirmation = problem.confirmation(&failure, self.job, witness);
        confirmation.target = problem.selection.stored(property).flatten();
        Ok((failure, confirmation))
    }
}

/// Takes out the second resets that the failure does not need: all at once, and then by halves.
fn with_fewest_resets(problem: &Problem, kernel: &Kernel, mut trace: PackedTrace) -> PackedTrace {
    let (mut stretches, mut trials) = (std::collections::VecDeque::new(), 0);
    let most = if trace.inputs.is_long() { 1 } else { MOST_TRIALS };
    stretches.push_back(0..trace.inputs.len());
    while let Some(stretch) = stretches.pop_front().filter(|_| trials < most) {
        let (mut quieter, end) = (trace.clone(), stretch.end.min(trace.inputs.len()));
        if !problem.quieten_trace(&mut quieter, stretch.start.min(end)..end) {
            continue;
        }
        trials += 1;
        match (kernel.first_failure(quieter).ok(), stretch.start.midpoint(end)) {
            (Some(quieter), _) => trace = quieter.trace().clone(),
            (None, middle) if middle > stretch.start => {
                stretches.extend([stretch.start..middle, middle..end])
            }
            (None, _) => {}
        }
    }
    trace
}
