//! The keys of language models. They leave the environment at the start, so that no file list can expand one and
//! no program that cairn starts inherits one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use cairn_host::{Secret, UserSettings};

use crate::ModelSettings;

static KEYS: OnceLock<BTreeMap<String, String>> = OnceLock::new();

/// Keeps the keys that a flag or the user's settings name. The caller removes the variables that it gives.
pub fn claim_keys(flag: Option<&str>, home: Option<&Path>) -> impl Iterator<Item = &'static String> + use<> {
    // Faulty settings are reported by the command that needs them.
    let variables = flag.map(String::from).into_iter().chain(home.and_then(|home| key_variable(home).ok()?));
    KEYS.get_or_init(|| {
        variables.filter_map(|name| std::env::var(&name).ok().map(|key| (name, key))).collect()
    })
    .keys()
}

/// That of the user's settings. While those are faulty its key is still in the environment, so read no file list.
pub fn key_variable(home: &Path) -> Result<Option<String>> {
    Ok(UserSettings::read(home)?.table::<ModelSettings>("model")?.and_then(|it| it.key_env))
}

/// No message names the variable, since somebody may have given the key itself in its place.
pub(crate) fn key(variable: &str) -> Result<Secret> {
    const NAMED: &str = "the environment variable that --key-env or `key_env` names";
    let value = KEYS.get().and_then(|keys| keys.get(variable));
    let value = value.ok_or_else(|| anyhow!("{NAMED} is not set; --endpoint none asks no model"))?;
    Secret::new(value).map_err(|flaw| anyhow!("{NAMED} {flaw}"))
}
