//! The requests, responses and errors of the two APIs.

use std::collections::BTreeMap;

use cairn_sdk::exchange::{Api, Briefing, ModelChoice, Receipt, Trouble, TroubleKind};
use serde_json::{Value, json};

use crate::quote;

/// How OpenAI, Anthropic, llama.cpp and vLLM say that a prompt does not fit, in a code or in a message.
const TOO_LONG: [&str; 7] = [
    "context_length_exceeded",
    "prompt is too long",
    "exceed context limit",
    "exceed_context_size",
    "context length",
    "context window",
    "maximum model length",
];

/// The fields that limit a reply.
const LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// Ollama's windows are multiples of this many tokens. What it keeps of a prompt is within a few of one, or of half.
const WINDOW_STEP: u32 = 1024;
const WINDOW_SLACK: u32 = 8;
/// A whole prompt has at most so many bytes in ten tokens, since much of it is code.
const BYTES_IN_TEN_TOKENS: usize = 50;

pub struct Message {
    pub text: String,
    pub ending: Ending,
    pub receipt: Receipt,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Whole,
    CutOff,
    /// The prompt and the reply together fill the LLM's context window.
    WindowFull,
    Refused,
}

pub enum Error {
    /// The same request may succeed later: soon, or once a limit on the rate allows.
    Passing(String),
    RateLimited(String),
    /// The server does not know `max_completion_tokens`.
    WantsMaxTokens(String),
    TooLong(String),
    Lasting(String),
}

pub fn request(Briefing { model, instructions, text, schema, .. }: &Briefing) -> String {
    let user = json!({ "role": "user", "content": text });

    let (mut body, format) = match model.api {
        Api::OpenAi => (
            json!({
                "model": model.name,
                "messages": [{ "role": "system", "content": instructions }, user],
                "max_completion_tokens": model.reply_tokens,
            }),
            "response_format",
        ),
        Api::Anthropic => (
            json!({
                "model": model.name,
                "system": instructions,
                "messages": [user],
                "max_tokens": model.reply_tokens,
            }),
            "output_config",
        ),
    };
    let options: BTreeMap<String, Value> = serde_json::from_str(&model.options).unwrap_or_default();
    if options.contains_key("max_tokens") {
        body.as_object_mut().and_then(|body| body.remove("max_completion_tokens"));
    }
    options.into_iter().for_each(|(name, value)| body[name] = value);
    // The cap on all tokens counts on this limit.
    for name in LIMITS {
        if body[name].as_u64() > Some(model.reply_tokens.into()) {
            body[name] = model.reply_tokens.into();
        }
    }
    if !model.is_structured {
        return body.to_string();
    }
    // The schema stays text, since a `Value` would sort its fields, and an LLM writes them in their order.
    let own = match model.api {
        Api::OpenAi => {
            format!(
                r#""type":"json_schema","json_schema":{{"name":"waypoints","strict":true,"schema":{schema}}}"#
            )
        }
        Api::Anthropic => format!(r#""format":{{"type":"json_schema","schema":{schema}}}"#),
    };
    let given = body.as_object_mut().and_then(|body| body.remove(format));
    let inner = extended(&given.unwrap_or_default(), &own);
    extended(&body, &format!(r#""{format}":{inner}"#))
}

/// An object with more fields, which are JSON text.
fn extended(object: &Value, more: &str) -> String {
    let fields =
        object.as_object().into_iter().flatten().map(|(name, value)| format!("{}:{value},", json!(name)));
    format!("{{{}{more}}}", fields.collect::<String>())
}

pub fn message(api: Api, body: &str) -> Result<Message, Trouble> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let count = |name: &str| json["usage"][name].as_u64().map(|count| count.try_into().unwrap_or(u32::MAX));
    let (content, reason, prompt_tokens, reply_tokens) = match api {
        Api::OpenAi => {
            let (message, reason) =
                (&json["choices"][0]["message"], json["choices"][0]["finish_reason"].as_str());
            let (content, reason) = match message["refusal"].as_str() {
                None | Some("") => (&message["content"], reason),
                Some(_) => (&message["refusal"], Some("refusal")),
            };
            let content = message.is_object().then_some(content);
            (content, reason, count("prompt_tokens"), count("completion_tokens"))
        }
        Api::Anthropic => {
            let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            let prompt = inputs.into_iter().filter_map(count).reduce(u32::saturating_add);
            (json.get("content"), json["stop_reason"].as_str(), prompt, count("output_tokens"))
        }
    };
    let content = content.ok_or_else(|| Trouble {
        kind: TroubleKind::Unavailable,
        detail: format!("the server's response is none of this API: {}", quote(body)),
    })?;
    // An LLM's thinking comes in blocks of other types.
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    let text =
        content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect();
    let ending = match reason {
        Some("length" | "max_tokens") => Ending::CutOff,
        Some("model_context_window_exceeded") => Ending::WindowFull,
        Some("refusal" | "content_filter") => Ending::Refused,
        _ => Ending::Whole,
    };
    let served_by = json["model"].as_str().map(String::from);
    let wants_max_tokens = json["system_fingerprint"] == "fp_ollama";
    Ok(Message {
        text,
        ending,
        receipt: Receipt { calls: 0, served_by, prompt_tokens, reply_tokens, wants_max_tokens },
    })
}

/// The tokens that a server has read of a prompt, if they show that it has dropped the rest in silence.
pub fn cut_prompt(briefing: &Briefing, receipt: &Receipt) -> Option<u32> {
    let fills_a_window = |&read: &u32| {
        read >= WINDOW_STEP - WINDOW_SLACK
            && read.saturating_add(WINDOW_SLACK) % WINDOW_STEP <= 2 * WINDOW_SLACK
    };
    let bytes = briefing.instructions.len() + briefing.text.len();
    let is_short = |read: u32| receipt.wants_max_tokens || 10 * bytes > BYTES_IN_TEN_TOKENS * read as usize;
    receipt
        .prompt_tokens
        .filter(fills_a_window)
        .filter(|&read| briefing.model.api == Api::OpenAi && is_short(read))
}

pub fn error(model: &ModelChoice, status: u16, body: &str) -> Error {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let words =
        [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
    let fault = format!("the server answers {status}: {}", quote(words.unwrap_or(body)));
    let body = body.to_lowercase();
    let options: BTreeMap<String, Value> = serde_json::from_str(&model.options).unwrap_or_default();
    let is_own_limit =
        model.api == Api::OpenAi && !options.keys().any(|name| LIMITS.contains(&name.as_str()));
    let names = |word: &str| body.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word);
    match status {
        300..400 => Error::Lasting(format!("the server answers {status}, and cairn follows no redirect")),
        400 | 422 if TOO_LONG.iter().any(|sign| body.contains(sign)) => Error::TooLong(fault),
        400 | 422 if is_own_limit && names("max_completion_tokens") => Error::WantsMaxTokens(fault),
        400 | 422 if LIMITS.into_iter().any(names) && names(&model.reply_tokens.to_string()) => {
            Error::TooLong(fault)
        }
        400 | 422
            if let Some(name) =
                options.keys().find(|name| names(name) && !LIMITS.contains(&name.as_str())) =>
        {
            Error::Lasting(format!("{fault}; take `{name}` out of the model's `options`"))
        }
        413 => Error::TooLong(fault),
        // The credit is used up, and waiting brings none back.
        429 if body.contains("insufficient_quota") => Error::Lasting(fault),
        429 => Error::RateLimited(fault),
        408 | 409 | 500.. => Error::Passing(fault),
        _ => Error::Lasting(fault),
    }
}
