//! What the built-in backends that run external engines share: a job as AIGER, the way back from an
//! engine's trace or invariant, and the course of a job.

pub mod abc;
mod course;
mod invariant;
mod lower;
mod netlist;

pub use course::{Course, Engine};
pub use invariant::Invariant;
pub use netlist::Netlist;

use cairn_sdk::backend::{Claim, Job};
use cairn_sdk::model::{Interpreter, Trace};

/// Whether a trace is legal as far as the goal.
pub fn arrives(job: &Job, trace: &Trace) -> bool {
    let mut run = Interpreter::new(job.model, &trace.initial);
    for inputs in &trace.inputs {
        run.evaluate(inputs);
        if !job.model.constraints.iter().all(|&constraint| run.holds(constraint)) {
            return false;
        } else if run.holds(job.goal) {
            return true;
        }
        run.advance();
    }
    false
}

/// The claim for a trace. An engine that knows no bound may give one too long, which says nothing of shorter ones.
pub fn reached(job: &Job, trace: Trace) -> Claim {
    let is_late = job.bound.is_some_and(|bound| trace.inputs.len() > bound as usize);
    if is_late { Claim::Unknown } else { Claim::Reached(trace) }
}
