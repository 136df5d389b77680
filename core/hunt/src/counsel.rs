//! What language models have said in a hunt. The serialised types are part of the ledger's format.

use cairn_exchange::{ModelChoice, Receipt, Remarks, Trouble, Wish, WishKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Blob, Change, Halt, Lane, Proposal, State, TaskId, TaskState, Waypoint};

/// The model that one run may ask, and how much.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Consultation {
    pub model: ModelChoice,
    /// The most tokens of one prompt.
    pub context_tokens: u32,
    /// The caps on all calls of the run.
    pub most_calls: u32,
    pub most_tokens: u32,
    /// Of one call.
    pub timeout_ms: u32,
    /// The search and its clock stand still while the model thinks.
    pub waits: bool,
    /// It is asked to put the explanation of a failure in its own words.
    #[serde(default)]
    pub summarises: bool,
}

/// A specification or a description of the bug, for a model to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub name: String,
    pub bytes: Blob,
}

/// It marks a proposal as a model's words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Counsel {
    /// The model as the user named it, or an agent as it names itself.
    pub author: String,
    /// `None` for an agent, which writes its own prompts.
    pub template: Option<String>,
    /// The tokens of the prompt and of the reply, by cairn's own reckoning.
    pub estimate: (u32, u32),
    pub receipt: Receipt,
    pub trouble: Option<Trouble>,
    pub remarks: Remarks,
    pub miscited: Vec<Miscitation>,
}

/// A source line or an event that does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Miscitation {
    /// The candidate's id, or `None` for the remarks.
    pub candidate: Option<String>,
    pub cited: String,
}

/// A counsel, with its place in the hunt.
#[derive(Clone, Debug)]
pub struct Heard {
    pub counsel: Counsel,
    pub event: u32,
    /// Places among the hunt's runs and revisions.
    pub run: usize,
    pub revision: usize,
    /// `None` for an agent. It is a task of that revision, which may not be the current one.
    pub task: Option<TaskId>,
    /// The model was asked to put a failure in its own words, and not for waypoints.
    pub is_summary: bool,
    pub candidates: usize,
    /// The hunt did not wait for it.
    pub is_cancelled: bool,
}

impl Counsel {
    /// Of the prompt and the reply: the server's counts, or else cairn's if there was a reply.
    pub fn tokens(&self) -> (u32, u32) {
        let (prompt, reply) = if self.estimate.1 > 0 { self.estimate } else { (0, 0) };
        (self.receipt.prompt_tokens.unwrap_or(prompt), self.receipt.reply_tokens.unwrap_or(reply))
    }
}

impl From<&Wish> for Change {
    fn from(wish: &Wish) -> Change {
        let (name, predicate) = (wish.name.trim().to_string(), wish.predicate.clone());
        match wish.kind {
            WishKind::Assume => Change::Assume { predicate },
            WishKind::Drop => Change::Drop { assumption: name },
            WishKind::Weaken => Change::Weaken { assumption: name, unless: predicate },
            WishKind::Assert => Change::Assert { assertion: name, predicate },
            WishKind::Cut => Change::Cut { signal: name },
            WishKind::Blackbox => Change::Blackbox { module: name },
        }
    }
}

impl State {
    /// What came with a waypoint, if a model wrote it.
    pub fn counsel_of(&self, waypoint: &Waypoint) -> Option<&Counsel> {
        self.heard.iter().find(|heard| heard.event == waypoint.event).map(|heard| &heard.counsel)
    }

    /// A model has offered it as a step on the way.
    pub(crate) fn is_advised(&self, waypoint: &Waypoint) -> bool {
        self.counsel_of(waypoint).is_some() && !waypoint.candidate().unreachable
    }

    /// The task that waits for the model.
    pub fn open_question(&self) -> Option<(TaskId, &TaskState)> {
        self.open_tasks().find(|(_, open)| open.task.lane == Lane::Model)
    }

    /// Whether the search and its clock stand still.
    pub fn is_paused(&self) -> bool {
        self.run().consultation.as_ref().is_some_and(|it| it.waits) && self.open_question().is_some()
    }

    pub(crate) fn hear(&mut self, Proposal { turn, offers, counsel, .. }: &Proposal) {
        let task = turn.as_ref().map(|turn| turn.task);
        let heard = counsel.as_deref().cloned().map(|counsel| Heard {
            counsel,
            event: self.events,
            run: self.runs.len() - 1,
            revision: self.earlier.len(),
            task,
            is_summary: task.and_then(|id| self.tasks.get(id.0)).is_some_and(|it| it.task.is_closing()),
            candidates: offers.len(),
            is_cancelled: turn.as_ref().is_some_and(|turn| turn.halt == Some(Halt::Cancelled)),
        });
        self.heard.extend(heard);
    }
}
