//! All that can happen in a hunt. These types are the ledger's format, which `docs/events.md`
//! describes: a later version may add events and optional fields, and changes none.
//!
//! What a verdict or a status rests on can be made only from the kernel's own types, or read from
//! a ledger.

use std::collections::BTreeMap;

use cairn_exchange::{Explanation, Finding, Outcome, Role};
use cairn_kernel::{Certificate, CheckedProof, ValidatedTrace};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Aim, Change, Conclusion, Conflict, Consultation, Counsel, Decision, Doubt, Endurance, Note, Offer,
    Reading, Recording, Request, Retrial, Ruling, Task, TaskId, WaypointId, WorkerId,
};

/// The SHA-256 of some bytes that the ledger holds, in hexadecimal.
pub type Blob = String;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "payload", rename_all = "kebab-case")]
pub enum Event {
    HuntStarted(Settings),
    DesignElaborated(Elaboration),
    TaskStarted { id: TaskId, task: Task },
    TurnGranted { task: TaskId, millis: u64 },
    TurnEnded(Turn),
    JobEnded(JobEnd),
    AnalysisEnded { turn: Turn, findings: Vec<Finding>, fault: Option<String> },
    Proposed(Proposal),
    Gated { waypoint: WaypointId, ruling: Ruling },
    FailureConfirmed(Confirmation),
    WaypointsObserved { sightings: Vec<Sighting> },
    StopRequested { reason: Stop },
    HuntEnded(Conclusion),
    HuntResumed(Run),
    ChangeRequested(Request),
    ChangeDecided(Decision),
    RevisionAdopted { request: usize },
    FailureRetried(Retrial),
    RecordingRead(Reading),
    TargetClosed { target: usize },
    AssumptionsExamined { doubt: Doubt, conflict: Option<Conflict> },
    WorkerJoined { worker: WorkerId, host: String, queued_ms: u64 },
    WorkerLost { worker: WorkerId, cause: String },
    JobPlaced { task: TaskId, worker: WorkerId },
    FailureExplained { turn: Turn, explanation: Option<Explanation>, fault: Option<String> },
    RunsExamined(Endurance),
}

impl Event {
    /// The turn that it ends.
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

    /// The task that it is about.
    pub fn task(&self) -> Option<TaskId> {
        match *self {
            Event::TaskStarted { id: task, .. } | Event::TurnGranted { task, .. } => Some(task),
            Event::JobPlaced { task, .. } => Some(task),
            _ => self.turn().map(|turn| turn.task),
        }
    }

    /// The blobs that it brings into the ledger.
    pub fn blobs(&self) -> Vec<&Blob> {
        self.results().into_iter().chain(self.turn().and_then(|turn| turn.calls.as_ref())).collect()
    }

    fn results(&self) -> Vec<&Blob> {
        match self {
            Event::HuntStarted(settings) => {
                let notes = settings.notes.iter().map(|note| &note.bytes);
                settings.plugins.iter().map(|plugin| &plugin.component).chain(notes).collect()
            }
            Event::DesignElaborated(design) | Event::ChangeRequested(Request { design, .. }) => {
                let sources = design.sources.iter().map(|source| &source.bytes);
                let recording = design.recording.iter().flat_map(Recording::blobs);
                sources.chain(recording).chain([&design.revision, &design.symbols]).collect()
            }
            Event::RecordingRead(reading) => reading.trace.iter().map(|trace| &trace.witness).collect(),
            Event::JobEnded(end) => {
                let rejected = end.rejected.iter().flat_map(|rejected| &rejected.witness);
                end.traces.iter().map(|trace| &trace.witness).chain(rejected).chain(&end.helpers).collect()
            }
            Event::RunsExamined(endurance) => endurance.witness.iter().collect(),
            Event::Proposed(proposal) => proposal.context.iter().chain(&proposal.reply).collect(),
            Event::FailureConfirmed(failure) | Event::FailureRetried(Retrial::Fails(failure)) => {
                vec![&failure.witness]
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    pub run: Run,
    /// A 64-bit number in decimal.
    pub seed: String,
    pub baseline: bool,
    pub plugins: Vec<PluginRecord>,
    /// The public keys that may decide on a change to the problem.
    pub approvers: Vec<String>,
    #[serde(default)]
    pub left_out: Vec<LeftOut>,
    #[serde(default)]
    pub notes: Vec<Note>,
}

/// A file in the user's plugin folder that takes no part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub file: String,
    /// Its SHA-256, if it could be read. The ledger does not hold its bytes.
    pub hash: Option<String>,
    pub reason: String,
}

/// One stretch of a hunt, from its start or from `resume`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The version of cairn.
    pub cairn: String,
    /// A hash of the source code that it was built from.
    pub build: String,
    pub solver: String,
    pub budget_ms: u64,
    /// How many turns may run at once.
    pub jobs: usize,
    /// The name of the program that starts workers for its jobs. `None` if they run at home.
    #[serde(default)]
    pub launcher: Option<String>,
    /// The wall time for asking which waypoints a failure needs. `None` is a small part of the hunt's.
    #[serde(default)]
    pub necessity_ms: Option<u64>,
    /// `None` if it asks no language model.
    #[serde(default)]
    pub consultation: Option<Consultation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PluginRecord {
    pub name: String,
    pub version: String,
    pub calling: Calling,
    pub component: Blob,
    pub settings: BTreeMap<String, String>,
    pub grants: Vec<String>,
}

/// What a plugin does. The first five are the strategies of backends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Calling {
    Climbing,
    Exhaustive,
    Exploring,
    Proving,
    Shortening,
    Analyser,
    Proposer,
    /// A proposer that asks a language model.
    Adviser,
    /// An analyser that tells why a value on a trace is what it is.
    Explainer,
}

impl Calling {
    pub fn is_backend(self) -> bool {
        self < Calling::Analyser
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Elaboration {
    /// Where the sources' paths started from, relative to the ledger's folder.
    pub folder: String,
    pub sources: Vec<SourceRecord>,
    /// The front end's settings.
    pub recipe: serde_json::Value,
    pub yosys: Option<String>,
    /// The engineer's own assumptions. The model has them after those of the sources.
    pub assumed: Vec<String>,
    /// What has been changed since the hunt started, in order.
    pub changes: Vec<Change>,
    /// The model as BTOR2.
    pub revision: Blob,
    pub symbols: Blob,
    /// The assertions whose failure is hunted, or the covers.
    pub target: Vec<String>,
    #[serde(default)]
    pub aim: Aim,
    #[serde(default)]
    pub recording: Option<Recording>,
    pub reset_cycles: u32,
    /// It has a reset that nobody declared, and that may come again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_inferred_reset: bool,
    pub warnings: Vec<String>,
    /// The parts of the problem that were otherwise in the hunt of `--like`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlike: Vec<String>,
    /// The hunt of `--like` had the same original revision.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unchanged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceRecord {
    pub path: String,
    pub bytes: Blob,
    /// It was not on disk, but stands for another source under the name that the RTL gives that.
    pub is_copy: bool,
}

/// A stretch of time in which a task ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    pub task: TaskId,
    /// Those that it completed in this turn.
    pub steps: u32,
    pub millis: u64,
    /// It claims to have got further than before.
    pub advanced: bool,
    /// The cycles from its start in which an exhaustive backend claims that no run reaches the goal.
    pub depth: u32,
    /// The length of the longest run that it claims to have.
    pub reach: u32,
    /// Why it has no more steps, unless the plugin ended by itself or has another turn.
    pub halt: Option<Halt>,
    /// The calls in which it reached outside its sandbox, with their results, as JSON Lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<Blob>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Halt {
    /// Its time was up, and the plugin was asked what it had.
    Time,
    /// A step took too long, and nothing more was taken from the plugin.
    Overran,
    /// The hunt had no more use or no more time for it, and nothing more was taken from the plugin.
    Cancelled,
    /// Its worker was lost.
    Lost,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JobEnd {
    pub turn: Turn,
    pub outcome: Outcome,
    /// Without one, a negative outcome is merely claimed.
    pub proof: Option<Proof>,
    /// The proof's helpers: BTOR2 with the inputs and states of the job's problem, whose constraints they are.
    #[serde(default)]
    pub helpers: Option<Blob>,
    /// The cases of its target that the same induction shows never to be run after reset.
    #[serde(default)]
    pub dormant: Vec<usize>,
    /// The places in the hunt's target of the assertions whose antecedents occur on none of its traces. `None`
    /// if the kernel did not look.
    #[serde(default)]
    pub unseen: Option<Vec<usize>>,
    /// The backend gave a certificate, and the kernel had no time to check it.
    pub unchecked: bool,
    pub traces: Vec<Validation>,
    /// What the backend said and the kernel did not accept.
    pub rejected: Vec<Rejected>,
    pub fault: Option<String>,
}

/// A trace that the kernel has replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Validation {
    /// The backend's witness, which begins where the job does.
    pub witness: Blob,
    /// Its length from reset.
    pub cycles: u32,
    pub reaches_goal: bool,
    /// The target fails in its last cycle.
    pub fails: bool,
    /// A later job may start after this many of its cycles.
    pub onward: u32,
    /// A hash of the state there.
    pub state: String,
}

impl Validation {
    pub fn new(trace: &ValidatedTrace, witness: Blob, onward: u32, state: String) -> Validation {
        let (cycles, reaches_goal, fails) = (trace.cycles() as u32, trace.reaches_goal(), trace.fails());
        Validation { witness, cycles, reaches_goal, fails, onward, state }
    }
}

/// A certificate that the kernel has checked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Proof {
    #[non_exhaustive]
    Induction {
        k: u32,
        /// How many it shows beside the goal.
        #[serde(default)]
        helpers: usize,
    },
    /// No legal run has this many cycles.
    #[non_exhaustive]
    Exhaustion { cycles: u32 },
    /// The induction holds, and so does another, that no assertion of the target is run after reset.
    #[non_exhaustive]
    Dormant { k: u32 },
}

impl Proof {
    /// With a second proof, of [`crate::Problem::awake`].
    pub fn dormant(self, _: &CheckedProof) -> Proof {
        if let Proof::Induction { k, .. } = self { Proof::Dormant { k } } else { self }
    }

    /// The target never fails only because it is never put to the test.
    pub fn is_vacuous(&self) -> bool {
        !matches!(self, Proof::Induction { .. })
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rejected {
    pub reason: String,
    /// `None` for a certificate, which the reason names.
    pub witness: Option<Blob>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// `None` for the hints of a person or of their agent.
    pub turn: Option<Turn>,
    /// What the plugin was told of the hunt.
    pub context: Option<Blob>,
    /// The plugin's own words.
    pub reply: Option<Blob>,
    pub offers: Vec<Offer>,
    pub fault: Option<String>,
    /// It has one if a language model wrote the candidates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counsel: Option<Box<Counsel>>,
    /// They are taken from the hunt of `--like`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_inherited: bool,
}

/// A trace that the kernel has replayed whole, on whose last cycle the target first fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Confirmation {
    /// `None` if the recorded run fails by itself.
    pub job: Option<TaskId>,
    pub witness: Blob,
    pub cycles: u32,
    /// The assertion's place in the model's bads.
    pub assertion: usize,
    /// Its place in the target, if each has a verdict of its own.
    #[serde(default)]
    pub target: Option<usize>,
    /// The target is a cover, and this assertion fails on the way to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_on_the_way: bool,
}

/// A waypoint on the failing trace.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Sighting {
    pub waypoint: WaypointId,
    pub cycle: u32,
    pub role: Role,
    /// Its predicate also holds before what it comes after, where it is not this waypoint.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds_earlier: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Budget,
    User,
}
