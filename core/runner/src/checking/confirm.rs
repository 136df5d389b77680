//! Turns a trace that reaches the target into the counterexample that is reported.

use anyhow::Result;
use cairn_hunt::{Confirmation, Evidence, Origin, Problem, StartId};
use cairn_kernel::{Failure, Kernel};
use cairn_model::Trace;
use cairn_model::btor2::witness;

use crate::storage::Blobs;

/// The most replays that are spent on finding which second resets a failure needs.
const MOST_TRIALS: usize = 24;

/// Has the kernel replay a failing trace whole, with few second resets and up to its earliest failure.
pub fn confirm(
    problem: &Problem,
    hunt: &Evidence,
    origin: Origin,
    mut trace: Trace,
    blobs: &mut Blobs,
) -> Result<(Failure, Confirmation)> {
    let properties = hunt.properties_of(origin);
    let kernel = problem.kernel_for(properties);
    // A trace that goes on from an imported one stays as it is.
    if origin.job().is_some_and(|job| hunt.graph[hunt.job(job).start].root == StartId::RESET) {
        trace = with_fewest_resets(problem, &kernel, trace);
    }
    // A run may have passed over a failure: of an attempt that its monitor did not choose, or of a property that the
    // job of its prefix did not aim at.
    let earliest = problem.earliest(properties, &trace).and_then(|earliest| failing(&kernel, earliest));
    let earliest =
        earliest.or_else(|| problem.selection.is_for_all.then(|| failing(&kernel, trace.clone()))?);
    let mut failure = kernel.confirm(earliest.unwrap_or(trace))?;

    let (property, on_the_way) = (problem.property_of(failure.assertion()), problem.kernel_on_the_way());
    let is_watched = !hunt.design.selection.on_the_way.is_empty();
    if let Some(trace) = is_watched.then(|| failing(&on_the_way, failure.trace().clone())).flatten() {
        failure = on_the_way.confirm(trace)?;
    }
    let witness = blobs.add(witness::write(failure.trace(), failure.assertion()));
    let mut confirmation = problem.confirmation(&failure, origin.job(), witness);
    confirmation.target = problem.selection.stored(property).flatten();
    Ok((failure, confirmation))
}

/// A trace up to its first failure, if it is legal and has one.
fn failing(kernel: &Kernel, trace: Trace) -> Option<Trace> {
    let replayed = kernel.extend(&kernel.target(), None, trace).ok()?;
    replayed.fails().then(|| replayed.whole())
}

/// Takes out the second resets that the failure does not need: all at once, and then by halves.
fn with_fewest_resets(problem: &Problem, kernel: &Kernel, mut trace: Trace) -> Trace {
    let (mut stretches, mut trials) = (std::collections::VecDeque::new(), 0);
    stretches.push_back(0..trace.inputs.len());
    while let Some(stretch) = stretches.pop_front().filter(|_| trials < MOST_TRIALS) {
        let (mut quieter, end) = (trace.clone(), stretch.end.min(trace.inputs.len()));
        if !problem.quieten_trace(&mut quieter, stretch.start.min(end)..end) {
            continue;
        }
        trials += 1;
        match (failing(kernel, quieter), stretch.start.midpoint(end)) {
            (Some(quieter), _) => trace = quieter,
            (None, middle) if middle > stretch.start => {
                stretches.extend([stretch.start..middle, middle..end])
            }
            (None, _) => {}
        }
    }
    trace
}
