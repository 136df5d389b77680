//! The arguments that concern language models.

use std::path::PathBuf;

use cairn_exchange::Api;
use cairn_runner::LlmSettings;
use clap::Args;

pub const MODEL: &str = "Language model";

/// Each overrides its like in the user's settings.
#[derive(Args, Default)]
#[command(next_help_heading = MODEL)]
pub struct Llm {
    /// Send parts of the sources to the model at this URL, such as http://127.0.0.1:8080/v1, or to `none`
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
    /// The model's name at the endpoint
    #[arg(long = "model", value_name = "NAME")]
    pub model_name: Option<String>,
    /// The endpoint's API: openai or anthropic [default: openai]
    #[arg(long, value_name = "API", value_parser = api)]
    pub api: Option<Api>,
    /// The environment variable that has the endpoint's key
    #[arg(long, value_name = "VARIABLE")]
    pub key_env: Option<String>,
    /// The most tokens of one prompt [default: 8000]
    #[arg(long, value_name = "N")]
    pub context_tokens: Option<u32>,
    /// The most tokens of one reply [default: 8000]
    #[arg(long, value_name = "N")]
    pub reply_tokens: Option<u32>,
    /// The cap on calls, with those that are tried again [default: 10]
    #[arg(long, value_name = "N")]
    pub most_calls: Option<u32>,
    /// The cap on the tokens of all prompts and replies [default: 200000]
    #[arg(long, value_name = "N")]
    pub most_tokens: Option<u32>,
    /// How long one call may take [default: 300]
    #[arg(long, value_name = "SECONDS")]
    pub model_timeout: Option<f64>,
    /// Ask the model at once, and stop the search and its budget's clock while it thinks
    #[arg(long)]
    pub wait_for_model: bool,
    /// Have the model put the story of a failure in its own words
    #[arg(long)]
    pub summarise: bool,
}

#[derive(Args)]
pub struct Context {
    pub dir: PathBuf,
    /// The most tokens [default: as many as the hunt allows, or 8000]
    #[arg(long, value_name = "N")]
    pub tokens: Option<u32>,
    /// Show the logic of this signal first
    #[arg(long = "signal", value_name = "NAME", value_parser = super::name)]
    pub signals: Vec<String>,
    /// Show what was sent for the reply in this event, and that reply
    #[arg(long, value_name = "N", conflicts_with_all = ["tokens", "signals"])]
    pub event: Option<usize>,
    /// Print it as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Mcp {
    /// A public key, or its file, that may approve a change that the agent asks for
    #[arg(long = "approver", value_name = "KEY")]
    pub approvers: Vec<PathBuf>,
    #[command(flatten)]
    pub yosys: super::Yosys,
}

impl Llm {
    /// Whatever the user's settings say.
    pub fn none() -> Llm {
        Llm { endpoint: Some("none".into()), ..Llm::default() }
    }

    pub fn settings(&self) -> LlmSettings {
        LlmSettings {
            endpoint: self.endpoint.clone(),
            api: self.api,
            name: self.model_name.clone(),
            key_env: self.key_env.clone(),
            context_tokens: self.context_tokens,
            reply_tokens: self.reply_tokens,
            most_calls: self.most_calls,
            most_tokens: self.most_tokens,
            timeout: self.model_timeout,
            wait: self.wait_for_model.then_some(true),
            summarise: self.summarise.then_some(true),
            ..LlmSettings::default()
        }
    }
}

fn api(text: &str) -> Result<Api, &'static str> {
    serde_json::from_value(text.trim().to_lowercase().into()).map_err(|_| "expected openai or anthropic")
}
