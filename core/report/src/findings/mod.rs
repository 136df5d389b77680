//! What a hunt has found, as the facts and sentences that all outputs share.

mod caveats;
mod clocking;
mod depth;
mod design;
mod explanation;
mod expression;
mod hint;
pub mod imported_trace;
pub mod llm;
mod patches;
mod phrases;
mod proofs;
mod properties;
mod signals;
mod vacuity;
mod verdict;
pub mod warnings;
mod waypoints;

use cairn_exchange::Explanation;
use cairn_hunt::{Artefacts, Evidence, Problem};
use cairn_kernel::Failure;
use cairn_model::symbols::{Check, Interface};
use cairn_model::syntax::Syntax;

use crate::trace::{self, RenderedTrace};
pub use clocking::Clocking;
pub use depth::describe_depth;
pub use patches::{PATCHES, is_patch, patch_path};
pub use phrases::{cycle_range, job_scope, listed, located, proof_method, proposer};
pub use proofs::Helpers;
pub use properties::{Property, folder_name};
pub use vacuity::describe_runs;
pub use verdict::UNFINISHED;

pub struct Report<'r> {
    pub(crate) hunt: &'r Evidence,
    pub(crate) problem: &'r Problem,
    pub(crate) artefacts: &'r Artefacts,
    /// The hunt's counterexamples, which `cex` indexes throughout. The hunt's verdict is about the first.
    pub(crate) failures: &'r [Failure],
    pub(crate) traces: Vec<RenderedTrace>,
    /// The explanation of each counterexample that has a surviving patch, with the patched lines first.
    pub(crate) reordered: Vec<Option<Explanation>>,
    /// Gives the index of the sources, which takes time and which only the page needs.
    pub(crate) syntax: Option<Box<dyn Fn() -> Option<&'r Syntax> + 'r>>,
}

impl<'r> Report<'r> {
    /// `failures` are the counterexamples that `hunt` has confirmed.
    pub fn new(
        hunt: &'r Evidence,
        problem: &'r Problem,
        failures: &'r [Failure],
        artefacts: &'r Artefacts,
    ) -> Report<'r> {
        let traces = failures.iter().map(|it| trace::render(&problem.design, it)).collect();
        let reordered = (0..failures.len()).map(|cex| patches::with_patched_lines_first(hunt, cex)).collect();
        Report { hunt, problem, artefacts, failures, traces, reordered, syntax: None }
    }

    /// This report, with what gives it the index of the sources.
    pub fn indexed(self, syntax: impl Fn() -> Option<&'r Syntax> + 'r) -> Report<'r> {
        Report { syntax: Some(Box::new(syntax)), ..self }
    }

    /// The files that give the first trace to a later hunt: the trace, and then any first values that go with it. That is
    /// its waveform if it is for a snapshot or relies on values that a stimulus cannot hold, unless it is long.
    pub fn start_files(&self, is_snapshot: bool) -> Option<Vec<(String, Vec<u8>)>> {
        let (design, trace, run) = (&self.problem.design, self.traces.first()?, self.failures[0].trace());
        let is_rtl = matches!(design.symbols.interface, Interface::Rtl { .. });
        if !run.inputs.is_long() && (is_snapshot || is_rtl && trace.unknowns.len() + trace.free.len() > 0) {
            return Some(vec![(trace::waves::name(run).into(), trace::waves::file(design, run))]);
        }
        Some(trace.files.iter().map(|(name, text)| (name.to_string(), text.clone().into())).collect())
    }

    /// The assertion or cover that a counterexample is for.
    pub(crate) fn check_of(&self, cex: usize) -> &Check {
        &self.problem.design.symbols.assertions[self.failures[cex].assertion()]
    }

    /// The assertion or cover that the first counterexample is for.
    pub(crate) fn failed_assertion(&self) -> Option<&Check> {
        self.hunt.failure().map(|failure| &self.problem.design.symbols.assertions[failure.assertion])
    }
}
