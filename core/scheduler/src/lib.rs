//! Decides what a hunt does next. A scheduler watches the events, keeps accounts of its own, and sets no verdict.
//! It has no files, threads or clock, so the same events always lead to the same steps.
//!
//! Nothing that reads a ledger for its evidence depends on this crate, so any policy here may change.

mod lanes;
mod tuning;

use cairn_hunt::{
    Event, Evidence, Origin, OverconstraintCheck, SchedulerNotes, TaskId, WaypointId, Work, WorkerId,
};
pub use lanes::Lanes;
use serde::{Deserialize, Serialize};

pub trait Scheduler {
    /// Hears of every event of the hunt, from its first. `hunt` has the event folded in.
    fn watch(&mut self, hunt: &Evidence, event: &Event);

    /// The next step of a hunt that has its design and has not ended.
    fn next(&self, hunt: &Evidence) -> Step;

    /// Whether an open task should end at once, without its answer.
    fn cancels(&self, hunt: &Evidence, task: TaskId) -> bool;
}

/// What the executor is to do. Every step but `Wait` ends in one event. Those from `Confirm` to `CheckDepth`, but for
/// `Close`, are *checks*: while one is under way, `Evidence::is_checking` is true and another counts as `Wait`.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Put a candidate through the gate.
    Gate(WaypointId),
    /// Start a task. It runs only in the turns that it is granted.
    Start {
        plugin: usize,
        work: Work,
        limits: Limits,
        notes: SchedulerNotes,
    },
    Grant {
        task: TaskId,
        millis: u64,
    },
    /// Give a job the worker that it is to run on.
    Place(TaskId, WorkerId),
    /// Wait for a turn to end, or for a worker.
    Wait,
    /// Replay the imported trace for the open properties.
    Import,
    /// Have the kernel replay this failing trace whole.
    Confirm(Origin),
    /// Look for the waypoints on the current counterexample.
    FindHits,
    /// Try the current counterexample on the original revision.
    Retry,
    /// Go on without this property, which has failed.
    Close(usize),
    /// Run an over-constraint check, to look for assumptions that are to blame.
    CheckOverconstraint(OverconstraintCheck),
    /// Look for the steps that keep the target and the helpers from being inductive.
    CheckInduction,
    /// Run the dead-end check, to find out whether the assumptions let runs go on.
    CheckDeadEnds,
    /// Have the kernel check the claim of this job that nothing fails within the depth that was asked for.
    CheckDepth(TaskId),
    /// Go on with the revision of this change request.
    Adopt(usize),
    End,
}

/// The time that a task may take, in milliseconds of its own turns. `None` leaves it to the hunt's budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The most time since the task last advanced.
    pub patience_ms: Option<u64>,
    pub total_ms: Option<u64>,
}

impl Limits {
    pub fn total(millis: u64) -> Limits {
        Limits { patience_ms: None, total_ms: Some(millis) }
    }
}
