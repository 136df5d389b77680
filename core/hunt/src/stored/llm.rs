//! What an LLM may be asked, and what it has said.

use cairn_exchange::{ModelChoice, Receipt, Remarks, Trouble};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Blob;

/// The LLM that one run may ask, and the limits on its calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LlmAllowance {
    pub model: ModelChoice,
    /// The most tokens of one prompt.
    pub context_tokens: u32,
    /// The caps on all calls of the run.
    pub most_calls: u32,
    pub most_tokens: u32,
    /// The time limit of one call.
    pub timeout_ms: u32,
    /// The search and its clock stand still while the LLM works on a reply.
    pub waits: bool,
    /// The LLM is asked to put the explanation of a failure in its own words.
    #[serde(default)]
    pub summarises: bool,
}

/// A specification or a description of the bug, for an LLM to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub name: String,
    pub bytes: Blob,
}

/// What came with an LLM's candidates. It marks their proposal as the LLM's words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LlmReply {
    /// The LLM as the user named it, or an agent as it names itself.
    pub author: String,
    /// The name of the prompt's template. `None` for an agent, which writes its own prompts.
    pub template: Option<String>,
    /// The tokens of the prompt and of the reply, by cairn's own estimate.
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

impl LlmReply {
    /// The tokens of the prompt and of the reply: the server's counts, or else cairn's if there was a reply.
    pub fn tokens(&self) -> (u32, u32) {
        let (prompt, reply) = if self.estimate.1 > 0 { self.estimate } else { (0, 0) };
        (self.receipt.prompt_tokens.unwrap_or(prompt), self.receipt.reply_tokens.unwrap_or(reply))
    }

    /// The sources and events that do not exist, among those that `candidate` cites. `None` asks about the remarks.
    pub fn false_citations(&self, candidate: Option<&String>) -> impl Iterator<Item = &String> {
        self.miscited.iter().filter(move |it| it.candidate.as_ref() == candidate).map(|it| &it.cited)
    }
}
