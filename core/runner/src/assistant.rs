//! The language model that the user has configured, in their own settings or flags. Nothing else can name one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cairn_context::Text;
use cairn_exchange::{Api, ModelChoice};
use cairn_frontend::Yosys;
use cairn_host::{Address, Endpoint, Plugin, UserSettings};
use cairn_hunt::{CONTEXT_TOKENS, Calling, Consultation, FEWEST_TOKENS, PluginRecord};
use cairn_ledger::Hash;
use serde::Deserialize;

use crate::keys::key;
use crate::plugins::BUILT_IN;
use crate::{FrontEnd, Grants, Resumption, Watcher};

const HOW: &str = "give --endpoint and --model, or a table [model] in your settings.toml";
const CALLS: u32 = 10;
const TOKENS: u32 = 200_000;
const REPLY_TOKENS: u32 = 8000;
const TIMEOUT_SECONDS: f64 = 300.0;
const LONGEST_TIMEOUT: f64 = 24.0 * 3600.0;
/// cairn's own fields of a request, which the options may not replace.
const RESERVED: [&str; 5] = ["model", "messages", "system", "stream", "tools"];

/// All that a hunt needs for a model's sake.
#[derive(Clone, Debug, Default)]
pub struct Advising {
    /// From flags.
    pub model: ModelSettings,
    pub notes: Vec<Text>,
    /// Those that notes were read from.
    pub note_files: Vec<std::path::PathBuf>,
    /// To make the revision that a model wishes for. `None` is the pinned build.
    pub yosys: Option<Yosys>,
}

/// The table `[model]`, or the flags that override it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// A URL, or `none`.
    pub endpoint: Option<String>,
    pub api: Option<Api>,
    pub name: Option<String>,
    /// The environment variable that has the key.
    pub key_env: Option<String>,
    pub certificates: Option<PathBuf>,
    pub context_tokens: Option<u32>,
    pub reply_tokens: Option<u32>,
    pub most_calls: Option<u32>,
    pub most_tokens: Option<u32>,
    /// In seconds.
    pub timeout: Option<f64>,
    pub wait: Option<bool>,
    pub summarise: Option<bool>,
    pub schema: Option<bool>,
    pub options: Option<serde_json::Map<String, serde_json::Value>>,
}

pub(crate) struct Assistant {
    pub consultation: Consultation,
    endpoint: Arc<Endpoint>,
    /// What the user hears before anything is sent.
    pub notice: String,
}

impl Advising {
    pub(crate) fn front_end(&self, home: &Path) -> FrontEnd<'static> {
        FrontEnd { yosys: self.yosys.clone().unwrap_or(Yosys::Wasm { home: home.into() }), progress: &|_| {} }
    }
}

impl ModelSettings {
    /// These flags over the user's settings, or `None` if there is no endpoint. The settings are for their own
    /// endpoint alone, so that its key never goes to another.
    pub(crate) fn complete(&self, home: &Path) -> Result<Option<ModelSettings>> {
        let table: ModelSettings = UserSettings::read(home)?.table("model")?.unwrap_or_default();
        let is_same = self.endpoint.is_none() || self.endpoint == table.endpoint;
        let (own, table) = (self.clone(), if is_same { table } else { ModelSettings::default() });
        let whole = ModelSettings {
            endpoint: own.endpoint.or(table.endpoint),
            api: own.api.or(table.api),
            name: own.name.or(table.name),
            key_env: own.key_env.or(table.key_env),
            certificates: table.certificates.map(|path| home.join(path)),
            context_tokens: own.context_tokens.or(table.context_tokens),
            reply_tokens: own.reply_tokens.or(table.reply_tokens),
            most_calls: own.most_calls.or(table.most_calls),
            most_tokens: own.most_tokens.or(table.most_tokens),
            timeout: own.timeout.or(table.timeout),
            wait: own.wait.or(table.wait),
            summarise: own.summarise.or(table.summarise),
            ..table
        };
        ensure!(whole.endpoint.is_some() || self.name.is_none(), "the model has no endpoint; {HOW}");
        Ok(whole.endpoint.as_ref().is_some_and(|it| !it.trim().eq_ignore_ascii_case("none")).then_some(whole))
    }
}

impl Assistant {
    /// Connects the plugins that ask a model, if there are any. `settings` are complete.
    pub fn engage(settings: Option<&ModelSettings>, advisers: Vec<&mut Plugin>) -> Result<Option<Assistant>> {
        let Some(first) = advisers.first() else { return Ok(None) };
        let this =
            Assistant::new(settings.with_context(|| format!("{} needs an endpoint; {HOW}", first.name))?)?;
        advisers.into_iter().for_each(|plugin| plugin.connect(this.endpoint.clone()));
        Ok(Some(this))
    }

    /// The same for a hunt's stored plugins. A ledger grants nothing, so each must be this program's own or have
    /// the user's grant.
    pub fn rejoin(
        Resumption { home, grants: lent, advising: Advising { model: given, .. }, .. }: &Resumption,
        records: &[PluginRecord],
        plugins: &mut [Arc<Plugin>],
        watcher: &mut dyn Watcher,
    ) -> Result<Option<Assistant>> {
        let (settings, grants) = (given.complete(home)?, Grants::read(home)?);
        let is_adviser = |record: &&PluginRecord| record.calling == Calling::Adviser;
        let is_foreign = |record: &&PluginRecord| {
            let is_built_in =
                BUILT_IN.iter().any(|(_, bytes)| Hash::of(bytes).to_string() == record.component);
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
                return Assistant::engage(settings.as_ref(), advisers.collect());
            }
        };
        watcher.news(&format!("the hunt goes on without a model: {lack}"));
        Ok(None)
    }

    fn new(settings: &ModelSettings) -> Result<Assistant> {
        let (api, options) = (settings.api.unwrap_or_default(), settings.options.clone().unwrap_or_default());
        if let Some(field) = RESERVED.iter().find(|field| options.contains_key(**field)) {
            bail!("the model's options cannot set `{field}`");
        }
        let timeout = settings.timeout.unwrap_or(TIMEOUT_SECONDS);
        ensure!((0.001..=LONGEST_TIMEOUT).contains(&timeout), "the model's timeout is from 0.001 s to a day");
        let name = settings.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let consultation = Consultation {
            model: ModelChoice {
                api,
                name: name
                    .context("the endpoint needs a model's name; give --model, or `name` in [model]")?
                    .into(),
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
        let Consultation { context_tokens, most_calls, most_tokens, ref model, .. } = consultation;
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
            cairn_report::count(most_calls, "call")
        );
        let read =
            |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let certificates = settings.certificates.as_ref().map(read).transpose()?;
        let mut endpoint =
            Endpoint::new(address, Duration::from_secs_f64(timeout), most_calls, certificates.as_deref())?;
        notice.extend(endpoint.route().map(|route| format!(", {route}")));
        let (header, prefix) =
            if api == Api::Anthropic { ("x-api-key", "") } else { ("authorization", "Bearer ") };
        if let Some(variable) = &settings.key_env {
            endpoint.set_key(header, prefix, key(variable)?);
        }
        if api == Api::Anthropic {
            endpoint.add_header("anthropic-version", "2023-06-01");
        }
        Ok(Assistant { consultation, endpoint: Arc::new(endpoint), notice })
    }
}
