use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The question for an LLM, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub model: ModelChoice,
    /// The name and version of the wording.
    pub template: String,
    /// How cairn searches, and the form of a reply.
    pub instructions: String,
    /// The parts of the design and the hunt that were retrieved for the LLM.
    pub text: String,
    /// The JSON Schema of a reply, as text, since the order of its fields matters.
    pub schema: String,
    /// How many calls the user's cap leaves.
    pub calls: u32,
}

/// An LLM and its settings. It names no endpoint and holds no key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ModelChoice {
    pub api: Api,
    pub name: String,
    /// The most tokens of one reply.
    pub reply_tokens: u32,
    /// Whether the server is asked to keep the reply to the schema.
    pub is_structured: bool,
    /// A JSON object with more fields for each request, such as a temperature.
    pub options: String,
}

impl ModelChoice {
    /// Has each request limit its reply by `max_tokens`, which then stands for `reply_tokens` unless it is lower.
    pub fn use_max_tokens(&mut self) {
        let mut options: serde_json::Map<String, Value> =
            serde_json::from_str(&self.options).unwrap_or_default();
        options.entry("max_tokens").or_insert(u32::MAX.into());
        self.options = Value::from(options).to_string();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// OpenAI's Chat Completions API, which most local servers speak too.
    #[default]
    OpenAi,
    /// Anthropic's Messages API.
    Anthropic,
}

/// The LLM's reply to a briefing. None of it is trusted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Advice {
    /// The candidates as the LLM wrote them, so that the gate can say what is wrong with each.
    pub candidates: Vec<Value>,
    pub remarks: Remarks,
    pub receipt: Receipt,
    pub trouble: Option<Trouble>,
}

/// What an LLM says besides its candidates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Remarks {
    /// The LLM's view of the design, and of the results so far.
    pub critique: String,
    /// Signals whose logic the LLM wants to see.
    pub inspect: Vec<String>,
    pub wishes: Vec<Wish>,
    /// The fields of the reply that mean nothing to cairn, such as a verdict.
    pub ignored: Vec<String>,
}

/// A suggested change to the problem. It changes nothing unless a person approves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Wish {
    pub kind: WishKind,
    /// The assumption to drop or weaken, the assertion to change, the signal to cut or the module to black-box.
    #[serde(default)]
    pub name: String,
    /// What to assume or assert, or when the assumption need not hold.
    #[serde(default)]
    pub predicate: String,
    /// The reason for the change, for the approver.
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum WishKind {
    Assume,
    Drop,
    Weaken,
    Assert,
    Cut,
    Blackbox,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Receipt {
    /// The number of calls, including retries.
    pub calls: u32,
    /// The server's name for the LLM that answered.
    pub served_by: Option<String>,
    /// The tokens of the prompt as the server counts them, if it does.
    pub prompt_tokens: Option<u32>,
    pub reply_tokens: Option<u32>,
    /// Whether the server limits a reply by `max_tokens` alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wants_max_tokens: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Trouble {
    pub kind: TroubleKind,
    /// A description of the trouble, which may quote the server or the LLM.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum TroubleKind {
    /// The reply ends early. Its whole candidates still count.
    CutOff,
    Refused,
    /// The reply has no JSON of the form that was asked for.
    Unreadable,
    /// The briefing is too long for the LLM.
    TooLong,
    /// There is no reply, and asking again would not bring one.
    Unavailable,
}
