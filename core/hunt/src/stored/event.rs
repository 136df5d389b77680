//! The kinds of event, and the turn, task and blobs that each refers to.

use cairn_exchange::{Explanation, Finding};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "payload", rename_all = "kebab-case")]
pub enum Event {
    HuntStarted(Settings),
    DesignElaborated(Elaboration),
    TaskStarted {
        id: TaskId,
        task: StoredTask,
    },
    TurnGranted {
        task: TaskId,
        millis: u64,
    },
    TurnEnded(Turn),
    JobEnded(JobEnd),
    AnalysisEnded {
        turn: Turn,
        findings: Vec<Finding>,
        fault: Option<String>,
    },
    Proposed(Proposal),
    Gated {
        waypoint: WaypointId,
        ruling: Ruling,
    },
    FailureConfirmed(Confirmation),
    WaypointsObserved {
        #[serde(rename = "sightings")]
        hits: Vec<WaypointHit>,
    },
    StopRequested {
        reason: Stop,
    },
    HuntEnded(Conclusion),
    HuntResumed(Run),
    ChangeRequested(ChangeRequest),
    ChangeDecided(Decision),
    RevisionAdopted {
        request: usize,
    },
    FailureRetried(Retrial),
    RecordingRead(ImportedTrace),
    TargetClosed {
        target: usize,
    },
    AssumptionsExamined {
        #[serde(rename = "doubt")]
        check: OverconstraintCheck,
        conflict: Option<Conflict>,
    },
    WorkerJoined {
        worker: WorkerId,
        host: String,
        queued_ms: u64,
    },
    WorkerLost {
        worker: WorkerId,
        cause: String,
    },
    JobPlaced {
        task: TaskId,
        worker: WorkerId,
    },
    FailureExplained {
        turn: Turn,
        explanation: Option<Explanation>,
        fault: Option<String>,
    },
    RunsExamined(DeadEndCheck),
    DepthChecked {
        /// The bounded search that found nothing. The check is of its properties.
        job: TaskId,
        result: DepthCheck,
    },
    PatchesAsked(Box<PatchRequest>),
    PatchTried(Patch),
    PatchSearchEnded(PatchSearch),
    CheckStarted {},
    CheckAbandoned {},
    InductionExamined(InductionCheck),
}

impl Event {
    /// The turn that the event ends.
    pub fn turn(&self) -> Option<&Turn> {
        match self {
            Event::TurnEnded(turn) | Event::AnalysisEnded { turn, .. } => Some(turn),
            Event::FailureExplained { turn, .. } => Some(turn),
            Event::JobEnded(end) => Some(&end.turn),
            Event::Proposed(proposal) => proposal.turn.as_ref(),
            _ => None,
        }
    }

    pub fn turn_mut(&mut self) -> Option<&mut Turn> {
        match self {
            Event::FailureExplained { turn, .. } => Some(turn),
            Event::TurnEnded(turn) | Event::AnalysisEnded { turn, .. } => Some(turn),
            Event::JobEnded(end) => Some(&mut end.turn),
            Event::Proposed(proposal) => proposal.turn.as_mut(),
            _ => None,
        }
    }

    /// Whether `cairn fix` has added the event, which it does outside the hunt's runs.
    pub fn is_of_patches(&self) -> bool {
        matches!(self, Event::PatchesAsked(_) | Event::PatchTried(_) | Event::PatchSearchEnded(_))
    }

    /// Whether the event ends a check: work of cairn's own, with a solver or a replay, that is no task.
    pub fn ends_check(&self) -> bool {
        matches!(
            self,
            Event::FailureConfirmed(_)
                | Event::WaypointsObserved { .. }
                | Event::FailureRetried(_)
                | Event::AssumptionsExamined { .. }
                | Event::RunsExamined(_)
                | Event::InductionExamined(_)
                | Event::DepthChecked { .. }
                | Event::CheckAbandoned {}
        )
    }

    /// The task that the event is about.
    pub fn task(&self) -> Option<TaskId> {
        match *self {
            Event::TaskStarted { id: task, .. } | Event::TurnGranted { task, .. } => Some(task),
            Event::JobPlaced { task, .. } => Some(task),
            _ => self.turn().map(|turn| turn.task),
        }
    }

    /// The blobs that the event brings into the ledger.
    pub fn blobs(&self) -> Vec<&Blob> {
        self.results().into_iter().chain(self.turn().and_then(|turn| turn.calls.as_ref())).collect()
    }

    fn results(&self) -> Vec<&Blob> {
        match self {
            Event::HuntStarted(settings) => {
                let notes = settings.notes.iter().map(|note| &note.bytes);
                settings.plugins.iter().map(|plugin| &plugin.component).chain(notes).collect()
            }
            Event::DesignElaborated(design) | Event::ChangeRequested(ChangeRequest { design, .. }) => {
                let sources = design.sources.iter().map(|source| &source.bytes);
                let recording = design.recording.iter().flat_map(Recording::blobs);
                sources.chain(recording).chain([&design.revision, &design.symbols]).collect()
            }
            Event::HuntResumed(run) => run.added_plugins.iter().map(|plugin| &plugin.component).collect(),
            Event::RecordingRead(imported) => imported.trace.iter().map(|trace| &trace.witness).collect(),
            Event::JobEnded(end) => {
                let rejected = end.rejected.iter().flat_map(|rejected| &rejected.witness);
                end.traces.iter().map(|trace| &trace.witness).chain(rejected).chain(&end.helpers).collect()
            }
            Event::RunsExamined(dead_ends) => dead_ends.witness.iter().collect(),
            Event::DepthChecked { result: DepthCheck::Holds { run, .. }, .. } => vec![run],
            Event::Proposed(proposal) => proposal.context.iter().chain(&proposal.reply).collect(),
            Event::FailureConfirmed(failure) | Event::FailureRetried(Retrial::Fails(failure)) => {
                vec![&failure.witness]
            }
            Event::PatchesAsked(asked) => {
                asked.reply.iter().chain(&asked.calls).chain([&asked.context]).collect()
            }
            Event::PatchTried(patch) => vec![&patch.diff],
            _ => Vec::new(),
        }
    }
}

/// The JSON Schema of an event's `kind` and `payload`.
pub fn event_schema() -> serde_json::Value {
    schemars::schema_for!(Event).to_value()
}

pub fn event_kinds() -> Vec<String> {
    let schema = event_schema();
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    variants.filter_map(|variant| Some(variant["properties"]["kind"]["const"].as_str()?.into())).collect()
}
