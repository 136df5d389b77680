//! The only ways from what the kernel has checked to the records that a verdict rests on.

use cairn_kernel::{Certificate, CheckedDepth, CheckedProof, Failure, ValidatedTrace};

use super::Problem;
use crate::stored::{Blob, Confirmation, DepthCheck, Hash, Proof, TaskId, Validation};

impl DepthCheck {
    pub fn holds(checked: &CheckedDepth, run: Blob, untested: Vec<usize>) -> DepthCheck {
        DepthCheck::Holds { cycles: checked.cycles(), run, untested }
    }
}

impl Proof {
    /// Marks an induction as vacuous, given a second proof that [`crate::Problem::enabled`] is never reached.
    pub fn never_enabled(self, _: &CheckedProof) -> Proof {
        if let Proof::Induction { k, .. } = self { Proof::NeverEnabled { k } } else { self }
    }
}

impl From<&CheckedProof> for Proof {
    fn from(proof: &CheckedProof) -> Proof {
        match proof.certificate() {
            Certificate::Induction { k } => Proof::Induction { k, helpers: proof.helpers() },
            Certificate::Exhaustion { cycles } => Proof::Exhaustion { cycles },
        }
    }
}

impl Problem {
    pub fn validation(&self, trace: &ValidatedTrace, witness: Blob, onward: u32, state: Hash) -> Validation {
        let (cycles, reaches_goal, fails) = (trace.cycles() as u32, trace.reaches_goal(), trace.fails());
        let property = self.selection.stored(trace.failing().and_then(|bad| self.property_of(bad))).flatten();
        Validation { witness, cycles, reaches_goal, fails, property, onward, state }
    }

    pub fn confirmation(&self, failure: &Failure, job: Option<TaskId>, witness: Blob) -> Confirmation {
        let (cycles, assertion) = (failure.trace().inputs.len() as u32, failure.assertion());
        let is_on_the_way = self.on_the_way.contains(&assertion);
        let target = self.selection.stored(self.property_of(assertion)).flatten();
        Confirmation { job, witness, cycles, assertion, target, is_on_the_way }
    }
}
