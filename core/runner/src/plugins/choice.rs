//! Which plugins take part: the built-in ones and those of the plugin folder, or those that the user names.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_host::{CAPABILITIES, CONTAINED, Plugin, Unusable};
use cairn_hunt::{Blob, LeftOut, PluginKind, PluginRecord};

use super::loaded::{BUILT_IN, FAMILIES, Loaded, family, host, toolbox};
use super::registry::{self, PluginRegistry};
use crate::storage::Store;

/// The built-in plugins that take part only if they are named.
const ON_REQUEST: [&str; 3] = ["backend-bmc3", "backend-smt", "backend-command"];

/// The user's choice of plugins. Each entry is the name of a built-in or installed plugin, the path of a component, or
/// `none`. An empty list means all built-in and installed plugins of that kind.
#[derive(Clone, Debug, Default)]
pub struct PluginChoice {
    pub backends: Vec<String>,
    pub analysers: Vec<String>,
    pub proposers: Vec<String>,
    /// The plugins' settings. Each is a plugin's name, a key and a value.
    pub settings: Vec<[String; 3]>,
    /// The capabilities that the plugins named here may use, besides those that are granted for good.
    pub grants: Vec<String>,
}

/// Loads the chosen plugins. Without `has_llm`, a plugin that asks an LLM takes part only if it is named.
pub fn load(
    choice: &PluginChoice,
    baseline: bool,
    has_llm: bool,
    home: &Path,
) -> Result<(Vec<Loaded>, Vec<LeftOut>)> {
    let (registry, mut plugins, mut unnamed) =
        (PluginRegistry::open(home)?, Vec::<Loaded>::new(), Vec::new());
    let usual = BUILT_IN.iter().map(|(name, _)| name).filter(|name| !ON_REQUEST.contains(name));
    let kinds = FAMILIES.into_iter().zip([&choice.backends, &choice.analysers, &choice.proposers]);
    for ((wanted, prefix), names) in kinds.take(if baseline { 1 } else { FAMILIES.len() }) {
        let built_in = usual.clone().filter(|&&name| has_llm || name != "propose-llm");
        let built_in: Vec<&str> = built_in.filter_map(|name| name.strip_prefix(prefix)).collect();
        unnamed.extend(names.is_empty().then_some(wanted));
        let names = if names.is_empty() { built_in } else { names.iter().map(String::as_str).collect() };
        for name in names.into_iter().filter(|&name| name != "none") {
            let loaded = named(&registry, name, (wanted, prefix), &choice.grants)?;
            if plugins.iter().all(|known| known.bytes != loaded.bytes) {
                plugins.push(loaded);
            }
        }
    }
    let count = plugins.len();
    let left_out = if unnamed.is_empty() {
        Vec::new()
    } else {
        drop_in(&registry, &unnamed, &choice.grants, &mut plugins)
    };
    plugins.extract_if(count.., |it| !has_llm && it.kind() == PluginKind::Adviser).for_each(drop);
    apply(&choice.settings, &mut plugins)?;
    plugins.retain(|loaded| !baseline || loaded.kind() == PluginKind::Exhaustive);
    let can_search = plugins.iter().any(|loaded| loaded.kind() < PluginKind::Shortening);
    ensure!(can_search || !baseline, "--baseline needs an exhaustive backend, such as bmc");
    ensure!(can_search, "a hunt needs a backend that searches");
    let toolbox = toolbox(home)?;
    plugins.iter_mut().for_each(|loaded| loaded.give_tools(&toolbox));
    Ok((plugins, left_out))
}

/// The backends that `choice` names, to join a hunt that has `known`. It may name one that is there already.
pub fn added(choice: &PluginChoice, known: &[PluginRecord], home: &Path) -> Result<Vec<Loaded>> {
    let mut plugins = Vec::<Loaded>::new();
    for name in &choice.backends {
        let mut loaded = named(&PluginRegistry::open(home)?, name, FAMILIES[0], &choice.grants)?;
        let mut others = known.iter().cloned().chain(plugins.iter().map(Loaded::describe));
        match others.find(|it| it.name == loaded.plugin.name) {
            Some(other) => ensure!(
                other.component == loaded.hash(),
                "cannot use {name}: the hunt has another plugin of that name"
            ),
            None => {
                loaded.give_tools(&toolbox(home)?);
                plugins.push(loaded);
            }
        }
    }
    apply(&choice.settings, &mut plugins).context("only a backend that joins now takes a setting")?;
    Ok(plugins)
}

/// A plugin of a family, if it has all that it needs.
fn named(
    registry: &PluginRegistry,
    name: &str,
    (wanted, prefix): (&str, &str),
    grants: &[String],
) -> Result<Loaded> {
    let (loaded, _) = registry.find(name, prefix)?;
    ensure!(family(loaded.kind()).0 == wanted, "cannot use {name}: it is no {wanted}");
    match registry.ungranted(&loaded).into_iter().find(|it| !grants.iter().any(|lent| lent == it)) {
        Some(missing) => bail!("cannot use {name}: {}; add --grant {missing}", Unusable::Ungranted(missing)),
        None => Ok(loaded),
    }
}

fn apply(settings: &[[String; 3]], plugins: &mut [Loaded]) -> Result<()> {
    for [name, key, value] in settings {
        let is_named = |loaded: &&mut Loaded| {
            loaded.plugin.name == *name
                || loaded.plugin.name.split_once('-').is_some_and(|(_, short)| short == name)
        };
        let cannot = |cause| anyhow!("cannot set {name}.{key} to `{value}`: {cause}");
        let loaded =
            plugins.iter_mut().find(is_named).ok_or_else(|| cannot("no such plugin takes part".into()))?;
        loaded.plugin.set(key, value).map_err(cannot)?;
    }
    Ok(())
}

/// Adds the folder's plugins of these kinds. One that cannot take part never stops the hunt.
fn drop_in(
    registry: &PluginRegistry,
    kinds: &[&str],
    grants: &[String],
    plugins: &mut Vec<Loaded>,
) -> Vec<LeftOut> {
    let (installed, mut left_out) = registry.installed();
    // Only the grant of what stays within the sandbox reaches plugins that the user has not named.
    let is_lent =
        |capability: &str| CONTAINED.contains(&capability) && grants.iter().any(|it| it == capability);
    for (loaded, path) in installed {
        let (name, path) = (&loaded.plugin.name, path.expect("it is from a file"));
        let reason = if !kinds.contains(&family(loaded.kind()).0)
            || plugins.iter().any(|it| it.bytes == loaded.bytes)
        {
            continue;
        } else if plugins.iter().any(|known| known.plugin.name == *name) {
            format!("another plugin is named {name}")
        } else if let Some(missing) = registry.ungranted(&loaded).into_iter().find(|it| !is_lent(it)) {
            let file = path.file_name().unwrap_or_default().display();
            format!("{}; `cairn plugin grant {file} {missing}` does that", Unusable::Ungranted(missing))
        } else {
            plugins.push(loaded);
            continue;
        };
        left_out.push(registry::left_out(&path, Some(loaded.hash()), reason));
    }
    left_out
}

/// The plugins of a hunt, from its ledger. They are compiled here, like any others. `lent` are the components that
/// may use tools in this run with no lasting grant. In a replay it is `None`, and none reaches outside the sandbox.
pub(crate) fn restore(
    store: &dyn Store,
    records: &[PluginRecord],
    home: &Path,
    lent: Option<&[Blob]>,
) -> Result<Vec<Arc<Plugin>>> {
    let host = host(home)?;
    let outside = if lent.is_some() { Some((toolbox(home)?, PluginRegistry::open(home)?)) } else { None };
    let restore = |record: &PluginRecord| {
        let bytes = store.bytes(&record.component)?;
        let mut loaded = Loaded { plugin: host.load(&bytes, &CAPABILITIES)?, bytes: bytes.into() };
        let is_lent = lent.is_some_and(|lent| lent.contains(&record.component));
        // A ledger grants nothing that reaches outside the sandbox.
        if let Some((toolbox, _)) =
            outside.as_ref().filter(|(_, it)| is_lent || !it.ungranted(&loaded).contains(&"tool"))
        {
            loaded.give_tools(toolbox);
        }
        for (key, value) in &record.settings {
            loaded.plugin.set(key, value).map_err(|cause| anyhow!(cause))?;
        }
        ensure!(loaded.describe() == *record, "it says otherwise of itself");
        Ok(Arc::new(loaded.plugin))
    };
    let named =
        |record: &PluginRecord| format!("cannot use the stored plugin {}", record.name.escape_debug());
    records.iter().map(|record| restore(record).with_context(|| named(record))).collect()
}
