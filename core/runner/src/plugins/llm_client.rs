//! Connects plugins to the LLM that the user has configured in their own settings or flags. Nothing else can name one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cairn_context::Text;
use cairn_exchange::{Api, ModelChoice};
use cairn_frontend::Yosys;
use cairn_host::{Address, Endpoint, Plugin};
use cairn_hunt::{CONTEXT_TOKENS, FEWEST_TOKENS, Hash, LlmAllowance, PluginKind, PluginRecord};

use super::grants::Grants;
use super::llm_settings::{HOW, LlmSettings, key};
use super::loaded::BUILT_IN;

const CALLS: u32 = 10;
const TOKENS: u32 = 200_000;
const REPLY_TOKENS: u32 = 8000;
const TIMEOUT_SECONDS: f64 = 300.0;
const LONGEST_TIMEOUT: f64 = 24.0 * 3600.0;
/// cairn's own fields of a request, which the options may not replace.
const RESERVED: [&str; 5] = ["model", "messages", "system", "stream", "tools"];

/// The options that a hunt needs to ask an LLM.
#[derive(Clone, Debug, Default)]
pub struct LlmOptions {
    /// The LLM's settings from flags.
    pub model: LlmSettings,
    pub notes: Vec<Text>,
    /// The files that the notes were read from.
    pub note_files: Vec<PathBuf>,
    /// The Yosys that builds the revision for an LLM's suggested changes. `None` is the pinned build.
    pub yosys: Option<Yosys>,
}

pub(crate) struct LlmClient {
    pub allowance: LlmAllowance,
    endpoint: Arc<Endpoint>,
    /// What the user hears before anything is sent.
    pub notice: String,
}

impl LlmClient {
    /// Connects the plugins that ask an LLM, if there are any. `settings` are complete.
    pub fn engage(settings: Option<&LlmSettings>, advisers: Vec<&mut Plugin>) -> Result<Option<LlmClient>> {
        let Some(first) = advisers.first() else { return Ok(None) };
        let this =
            LlmClient::new(settings.with_context(|| format!("{} needs an endpoint; {HOW}", first.name))?)?;
        advisers.into_iter().for_each(|plugin| plugin.connect(this.endpoint.clone()));
        Ok(Some(this))
    }

    /// Connects a hunt's stored plugins that ask an LLM. A ledger grants nothing, so each must be this program's own or
    /// have the user's grant.
    pub fn rejoin(
        given: &LlmSettings,
        (home, lent): (&Path, &[String]),
        records: &[PluginRecord],
        plugins: &mut [Arc<Plugin>],
        warn: impl FnOnce(&str),
    ) -> Result<Option<LlmClient>> {
        let (settings, grants) = (given.complete(home)?, Grants::read(home)?);
        let is_adviser = |record: &&PluginRecord| record.kind == PluginKind::Adviser;
        let is_foreign = |record: &&PluginRecord| {
            let is_built_in = BUILT_IN.iter().any(|(_, bytes)| Hash::of(bytes) == record.component);
            !is_built_in && !grants.of(&record.component).iter().chain(lent).any(|it| it == "http")
        };
        let lack = match (records.iter().find(is_adviser), records.iter().filter(is_adviser).find(is_foreign))
        {
            (None, _) if given.endpoint.is_some() && settings.is_some() => {
                bail!(
                    "the hunt was started with no plugin that asks a model; start a new one, perhaps with --from"
                )
            }
            (None, _) => return Ok(None),
            _ if settings.is_none() => "you have configured no endpoint".into(),
            (_, Some(it)) => {
                format!("its {} is not this cairn's own; add --grant http if you trust it", it.name)
            }
            _ => {
                let advisers = records.iter().zip(plugins).filter(|(record, _)| is_adviser(record));
                let advisers = advisers.map(|(_, it)| Arc::get_mut(it).expect("no task has it yet"));
                return LlmClient::engage(settings.as_ref(), advisers.collect());
            }
        };
        warn(&format!("the hunt goes on without a model: {lack}"));
        Ok(None)
    }

    fn new(settings: &LlmSettings) -> Result<LlmClient> {
        let (api, options) = (settings.api.unwrap_or_default(), settings.options.clone().unwrap_or_default());
        if let Some(field) = RESERVED.iter().find(|field| options.contains_key(**field)) {
            bail!("the model's options cannot set `{field}`");
        }
        let timeout = settings.timeout.unwrap_or(TIMEOUT_SECONDS);
        ensure!((0.001..=LONGEST_TIMEOUT).contains(&timeout), "the model's timeout is from 0.001 s to a day");
        let name = settings.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let name = name.context("the endpoint needs a model's name; give --model, or `name` in [model]")?;
        let llm = LlmAllowance {
            model: ModelChoice {
                api,
                name: name.into(),
                reply_tokens: settings.reply_tokens.unwrap_or(REPLY_TOKENS),
                is_structured: settings.schema.unwrap_or(true),
                options: serde_json::Value::from(options).to_string(),
            },
            context_tokens: settings.context_tokens.unwrap_or(CONTEXT_TOKENS),
            most_calls: settings.most_calls.unwrap_or(CALLS),
            most_tokens: settings.most_tokens.unwrap_or(TOKENS),
            timeout_ms: (timeout * 1000.0) as u32,
            waits: settings.wait.unwrap_or(false),
            summarises: settings.summarise.unwrap_or(false),
        };
        let LlmAllowance { context_tokens, most_calls, most_tokens, ref model, .. } = llm;
        ensure!(context_tokens >= FEWEST_TOKENS, "a prompt needs at least {FEWEST_TOKENS} tokens");
        ensure!(
            most_calls > 0
                && model.reply_tokens > 0
                && context_tokens.saturating_add(model.reply_tokens) <= most_tokens,
            "the caps allow no call: one may take {context_tokens} tokens for its prompt and {} for its reply",
            model.reply_tokens
        );

        let path = if api == Api::Anthropic { "/messages" } else { "/chat/completions" };
        let address = Address::new(settings.endpoint.as_deref().unwrap_or_default(), path)?;
        let mut notice = format!(
            "parts of the sources may go to the model {} at {}, in at most {}",
            model.name,
            address.origin(),
            cairn_hunt::words::count(most_calls, "call")
        );
        let read =
            |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let certificates = settings.certificates.as_ref().map(read).transpose()?;
        let is_azure = address.is_azure();
        let mut endpoint =
            Endpoint::new(address, Duration::from_secs_f64(timeout), most_calls, certificates.as_deref())?;
        notice.extend(endpoint.route().map(|route| format!(", {route}")));
        if let Some(key) = settings.key_env.as_deref().map(key).transpose()? {
            let (header, prefix) = match api {
                Api::Anthropic => ("x-api-key", ""),
                Api::OpenAi if is_azure && !key.is_web_token() => ("api-key", ""),
                Api::OpenAi => ("authorization", "Bearer "),
            };
            endpoint.set_key(header, prefix, key);
        }
        if api == Api::Anthropic {
            endpoint.add_header("anthropic-version", "2023-06-01");
        }
        Ok(LlmClient { allowance: llm, endpoint: Arc::new(endpoint), notice })
    }
}
