//! The user's settings for an LLM, and its key. A key leaves the environment at the start, so that no file list can
//! expand it and no program that cairn starts inherits it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use cairn_exchange::Api;
use cairn_host::{Secret, UserSettings};
use serde::Deserialize;

pub(super) const HOW: &str = "give --endpoint and --model, or a table [model] in your settings.toml";

/// The table `[model]`, or the flags that override it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LlmSettings {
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
    /// The time limit of one call, in seconds.
    pub timeout: Option<f64>,
    pub wait: Option<bool>,
    pub summarise: Option<bool>,
    pub schema: Option<bool>,
    pub options: Option<serde_json::Map<String, serde_json::Value>>,
}

impl LlmSettings {
    /// Lays these flags over the user's settings, or gives `None` if there is no endpoint. The settings are for their
    /// own endpoint alone, so that its key never goes to another.
    pub(crate) fn complete(&self, home: &Path) -> Result<Option<LlmSettings>> {
        let table: LlmSettings = UserSettings::read(home)?.table("model")?.unwrap_or_default();
        let is_same = self.endpoint.is_none() || self.endpoint == table.endpoint;
        let (own, table) = (self.clone(), if is_same { table } else { LlmSettings::default() });
        let whole = LlmSettings {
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

static KEYS: OnceLock<BTreeMap<String, String>> = OnceLock::new();
/// Why the user's settings could not be read for their key.
static FAULT: OnceLock<String> = OnceLock::new();

/// Keeps the keys that a flag or the user's settings name. Gives their variables, for the caller to remove.
pub fn claim_keys(flag: Option<&str>, home: Option<&Path>) -> impl Iterator<Item = &'static String> + use<> {
    let settings = home.map(|home| UserSettings::read(home)?.table::<LlmSettings>("model")).transpose();
    let settings =
        settings.map_err(|fault| FAULT.set(format!("{:#}", anyhow::Error::from(fault)))).unwrap_or_default();
    let variables = flag.map(String::from).into_iter().chain(settings.flatten().and_then(|it| it.key_env));
    let keys = variables.filter_map(|name| std::env::var(&name).ok().map(|key| (name, key)));
    KEYS.get_or_init(|| keys.collect()).keys()
}

/// Fails if the user's settings are faulty. Their key is then still in the environment, so read no file list.
pub fn keys_are_claimed() -> Result<()> {
    FAULT.get().map_or(Ok(()), |fault| Err(anyhow!("{fault}")))
}

/// The key that `variable` held. No message names the variable, since the key itself may have been given in its place.
pub(crate) fn key(variable: &str) -> Result<Secret> {
    const NAMED: &str = "the environment variable that --key-env or `key_env` names";
    let value = KEYS.get().and_then(|keys| keys.get(variable));
    let value = value.ok_or_else(|| anyhow!("{NAMED} is not set; --endpoint none asks no model"))?;
    Secret::new(value).map_err(|flaw| anyhow!("{NAMED} {flaw}"))
}
