//! Which plugins take part: the built-in ones and those of the plugin folder, or those that the user names.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_host::analysis::Topic;
use cairn_host::search::Strategy;
use cairn_host::{Host, Kind, Plugin, Toolbox, Unusable};
use cairn_hunt::{Blob, Calling, LeftOut, PluginRecord};
use cairn_ledger::Hash;

use crate::journal::Journal;
use crate::record::Store;
use crate::shelf::{self, Shelf};

/// Each with how the names of its built-in plugins begin.
pub(crate) const KINDS: [(&str, &str); 3] =
    [("backend", "backend-"), ("analyser", "analyse-"), ("proposer", "propose-")];

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../plugins/dist/", $name, ".wasm")))),*]
    };
}

pub(crate) static BUILT_IN: [(&str, &[u8]); 13] = built_in![
    "backend-bmc",
    "backend-climb",
    "backend-explore",
    "backend-shorten",
    "backend-induction",
    "backend-abc",
    "backend-bmc3",
    "backend-smt",
    "backend-command",
    "analyse-gap",
    "analyse-cause",
    "propose-structure",
    "propose-llm"
];

/// These take part only if they are named.
const ON_REQUEST: [&str; 3] = ["backend-bmc3", "backend-smt", "backend-command"];

/// Each entry is the name of a built-in or installed plugin, the path of a component, or `none`. An empty
/// list means all built-in and installed plugins of that kind.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub backends: Vec<String>,
    pub analysers: Vec<String>,
    pub proposers: Vec<String>,
    /// Each is a plugin's name, a key and a value.
    pub settings: Vec<[String; 3]>,
    /// The capabilities that the plugins named here may use, besides those that are granted for good.
    pub grants: Vec<String>,
}

pub struct Loaded {
    pub plugin: Plugin,
    pub(crate) bytes: Cow<'static, [u8]>,
}

/// Without `has_model`, a plugin that asks one takes part only if it is named.
pub fn load(
    choice: &Choice,
    baseline: bool,
    has_model: bool,
    home: &Path,
) -> Result<(Vec<Loaded>, Vec<LeftOut>)> {
    let (shelf, mut plugins, mut unnamed) = (Shelf::open(home)?, Vec::<Loaded>::new(), Vec::new());
    let usual = BUILT_IN.iter().map(|(name, _)| name).filter(|name| !ON_REQUEST.contains(name));
    let kinds = KINDS.into_iter().zip([&choice.backends, &choice.analysers, &choice.proposers]);
    for ((wanted, prefix), names) in kinds.take(if baseline { 1 } else { KINDS.len() }) {
        let built_in = usual.clone().filter(|&&name| has_model || name != "propose-llm");
        let built_in: Vec<&str> = built_in.filter_map(|name| name.strip_prefix(prefix)).collect();
        unnamed.extend(names.is_empty().then_some(wanted));
        let names = if names.is_empty() { built_in } else { names.iter().map(String::as_str).collect() };
        for name in names.into_iter().filter(|&name| name != "none") {
            let (loaded, _) = shelf.find(name, prefix)?;
            let is_lent = |capability: &&str| choice.grants.iter().any(|it| it == capability);
            ensure!(kind(loaded.calling()).0 == wanted, "cannot use {name}: it is no {wanted}");
            if let Some(missing) = shelf.ungranted(&loaded).into_iter().find(|it| !is_lent(it)) {
                bail!("cannot use {name}: {}; add --grant {missing}", Unusable::Ungranted(missing));
            } else if plugins.iter().all(|known| known.bytes != loaded.bytes) {
                plugins.push(loaded);
            }
        }
    }
    let named = plugins.len();
    let left_out =
        if unnamed.is_empty() { Vec::new() } else { drop_in(&shelf, &unnamed, &choice.grants, &mut plugins) };
    plugins.extract_if(named.., |it| !has_model && it.calling() == Calling::Adviser).for_each(drop);
    for [name, key, value] in &choice.settings {
        let is_named = |loaded: &&mut Loaded| {
            loaded.plugin.name == *name
                || loaded.plugin.name.split_once('-').is_some_and(|(_, short)| short == name)
        };
        let cannot = |cause| anyhow!("cannot set {name}.{key} to `{value}`: {cause}");
        let loaded =
            plugins.iter_mut().find(is_named).ok_or_else(|| cannot("no such plugin takes part".into()))?;
        loaded.plugin.set(key, value).map_err(cannot)?;
    }
    plugins.retain(|loaded| !baseline || loaded.calling() == Calling::Exhaustive);
    if !plugins.iter().any(|loaded| loaded.calling() < Calling::Shortening) {
        bail!(if baseline {
            "--baseline needs an exhaustive backend, such as bmc"
        } else {
            "a hunt needs a backend that searches"
        });
    }
    let toolbox = crate::toolbox(home)?;
    plugins.iter_mut().for_each(|loaded| loaded.give_tools(&toolbox));
    Ok((plugins, left_out))
}

/// Adds the folder's plugins of these kinds. One that cannot take part never stops the hunt.
fn drop_in(shelf: &Shelf, kinds: &[&str], grants: &[String], plugins: &mut Vec<Loaded>) -> Vec<LeftOut> {
    let (installed, mut left_out) = shelf.installed();
    // Only `sat` stays within the sandbox, so only its grant reaches plugins that the user has not named.
    let is_lent = |capability: &str| capability == "sat" && grants.iter().any(|it| it == capability);
    for (loaded, path) in installed {
        let (name, path) = (&loaded.plugin.name, path.expect("it is from a file"));
        let reason = if !kinds.contains(&kind(loaded.calling()).0)
            || plugins.iter().any(|it| it.bytes == loaded.bytes)
        {
            continue;
        } else if plugins.iter().any(|known| known.plugin.name == *name) {
            format!("another plugin is named {name}")
        } else if let Some(missing) = shelf.ungranted(&loaded).into_iter().find(|it| !is_lent(it)) {
            let file = path.file_name().unwrap_or_default().display();
            format!("{}; `cairn plugin grant {file} {missing}` does that", Unusable::Ungranted(missing))
        } else {
            plugins.push(loaded);
            continue;
        };
        left_out.push(shelf::left_out(&path, Some(loaded.hash()), reason));
    }
    left_out
}

pub(crate) fn kind(calling: Calling) -> (&'static str, &'static str) {
    KINDS[match calling {
        Calling::Analyser | Calling::Explainer => 1,
        Calling::Proposer | Calling::Adviser => 2,
        _ => 0,
    }]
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
    let outside = if lent.is_some() { Some((crate::toolbox(home)?, Shelf::open(home)?)) } else { None };
    let restore = |record: &PluginRecord| {
        let bytes = store.bytes(&record.component)?;
        let mut loaded = Loaded { plugin: host.load(&bytes, &["sat", "tool", "http"])?, bytes: bytes.into() };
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
        ensure!(loaded.describe(record.component.clone()) == *record, "it says otherwise of itself");
        Ok(Arc::new(loaded.plugin))
    };
    let named =
        |record: &PluginRecord| format!("cannot use the stored plugin {}", record.name.escape_debug());
    records.iter().map(|record| restore(record).with_context(|| named(record))).collect()
}

pub(crate) fn host(home: &Path) -> Result<Host> {
    Ok(Host::new(&home.join("cache").join("plugins"))?)
}

impl Loaded {
    fn give_tools(&mut self, toolbox: &Arc<Toolbox>) {
        let is_built_in = BUILT_IN.iter().any(|(_, bytes)| *bytes == &self.bytes[..]);
        self.plugin.give_tools(toolbox.clone(), is_built_in);
    }

    pub fn calling(&self) -> Calling {
        match self.plugin.kind {
            Kind::Backend(Strategy::Exhaustive) => Calling::Exhaustive,
            Kind::Backend(Strategy::Exploring) => Calling::Exploring,
            Kind::Backend(Strategy::Climbing) => Calling::Climbing,
            Kind::Backend(Strategy::Shortening) => Calling::Shortening,
            Kind::Backend(Strategy::Proving) => Calling::Proving,
            Kind::Analyser(Topic::Misses) => Calling::Analyser,
            Kind::Analyser(Topic::Causes) => Calling::Explainer,
            Kind::Proposer if self.plugin.capabilities.contains(&"http") => Calling::Adviser,
            Kind::Proposer => Calling::Proposer,
        }
    }

    pub fn hash(&self) -> String {
        Hash::of(&self.bytes).to_string()
    }

    pub fn record(&self, journal: &mut Journal) -> Result<PluginRecord> {
        Ok(self.describe(journal.put_component(&self.bytes)?))
    }

    pub(crate) fn describe(&self, component: Blob) -> PluginRecord {
        PluginRecord {
            name: self.plugin.name.clone(),
            version: self.plugin.version.clone(),
            calling: self.calling(),
            component,
            settings: self.plugin.settings().clone(),
            grants: self.plugin.capabilities.iter().map(|grant| grant.to_string()).collect(),
        }
    }
}
