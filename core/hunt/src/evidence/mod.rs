//! What a hunt's events establish: all that verdicts, statuses, approvals and provenance need, and nothing else.

mod changes;
mod context;
mod depth;
mod fold;
mod graph;
mod helpers;
mod imported;
mod job;
mod llm;
mod patches;
mod proofs;
mod properties;
mod provenance;
mod tasks;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

pub use changes::{RequestRecord, RequestStatus};
use fold::{Checked, require};
pub use fold::{IllegalEvent, Stamp};
pub use graph::{Origin, Start, Waypoint};
pub use helpers::Standing;
pub use job::{Job, JobKind, Work};
pub use llm::{CONTEXT_TOKENS, FEWEST_TOKENS, LlmRecord, LlmStopReason, Room};
pub use patches::Patches;
pub use proofs::{Antecedent, Necessity, YesOrNo};
pub use properties::{Counterexample, Property};
pub use provenance::{Provenance, Workers};
pub use tasks::{Ending, TaskRecord};

use crate::stored::*;

/// The fold of a hunt's events. The fields from `design` on are those of the current revision.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub settings: Settings,
    /// The stamps of the first event and of the last.
    pub first: Stamp,
    pub last: Stamp,
    pub events: u32,
    /// The first run, and one for each time that the hunt was resumed.
    pub runs: Vec<Run>,
    clock: Clock,
    pub stop: Option<Stop>,
    /// The keys that have signed events as their runner.
    pub runners: Vec<String>,
    /// The hashes of the signed requests that events have brought.
    pub signed_requests: BTreeSet<Hash>,
    pub workers: Workers,
    /// The numbers of the events that took candidates from the hunt of `--like`.
    pub inherited: BTreeSet<u32>,
    pub llm_replies: Vec<LlmRecord>,
    requests: Vec<RequestRecord>,
    /// The number of the change request that is approved and has yet to take effect.
    pub approved: Option<usize>,
    /// The revisions before this one, each as it was left.
    pub earlier: Vec<Evidence>,

    pub design: Elaboration,
    pub properties: Vec<Property>,
    pub graph: graph::Graph,
    pub tasks: Vec<TaskRecord>,
    /// The tasks that have not ended.
    open: BTreeSet<TaskId>,
    /// Whether a check has started, and has not ended.
    pub is_checking: bool,
    pub imported_traces: Vec<ImportedTrace>,
    /// A failing trace that the kernel has yet to replay whole: the first found, or the last to shorten that.
    pub unconfirmed: Option<Origin>,
    /// A failing trace for each property that has one, and whose failure is not confirmed yet.
    waiting: BTreeMap<usize, Origin>,
    /// The confirmed counterexamples, in order.
    pub counterexamples: Vec<Counterexample>,
    /// How many counterexamples have had their properties closed.
    pub closed: usize,
    facts: proofs::Facts,
    /// Whether the assumptions let runs go on, once a proof has needed that.
    pub dead_ends: Option<DeadEndCheck>,
    /// In a bounded hunt, each search that found nothing, with what the kernel made of that.
    pub depth_checks: Vec<(TaskId, DepthCheck)>,
    /// Each over-constraint check, with the assumptions that are to blame if any are.
    pub overconstraints: Vec<(OverconstraintCheck, Option<Conflict>)>,
    /// The last look at why the proof does not close.
    pub induction: Option<InductionCheck>,
    pub patches: Patches,
    /// What the hunt ended with, once it has.
    pub ended: Option<Conclusion>,
}

/// A hunt's time passes only while it runs.
#[derive(Clone, Copy, Debug, Default)]
struct Clock {
    elapsed_ms: u64,
    /// When the budget is spent.
    deadline_ms: u64,
    /// When `elapsed_ms` was read, since the Unix epoch.
    time_ms: u64,
}

impl Evidence {
    pub fn elapsed_ms(&self) -> u64 {
        self.clock.elapsed_ms
    }

    /// The hunt's age at `time_ms` since the Unix epoch, if it is running.
    pub fn elapsed_ms_at(&self, time_ms: u64) -> u64 {
        let passed = if self.is_paused() { 0 } else { time_ms.saturating_sub(self.clock.time_ms) };
        self.clock.elapsed_ms.saturating_add(passed)
    }

    /// The hunt's age at which its budget is spent.
    pub fn deadline_ms(&self) -> u64 {
        self.clock.deadline_ms
    }

    /// The hunt's age at which it gives up advice: a tenth of the budget after the deadline, or a second.
    pub fn advice_deadline_ms(&self) -> u64 {
        self.deadline_ms().saturating_add((self.run().budget_ms / 10).max(1000))
    }

    /// The latest run.
    pub fn run(&self) -> &Run {
        self.runs.last().unwrap_or(&self.settings.run)
    }
}
