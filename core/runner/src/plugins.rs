//! Which plugins take part: the built-in ones, or those that the user names.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_host::analysis::Topic;
use cairn_host::search::Strategy;
use cairn_host::{CAPABILITIES, Host, Kind, Plugin, Unusable};
use cairn_hunt::{Blob, Calling, PluginRecord};

use crate::journal::Journal;
use crate::record::Store;

const LARGEST: u64 = 64 << 20;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../plugins/dist/", $name, ".wasm")))),*]
    };
}

static BUILT_IN: [(&str, &[u8]); 7] = built_in![
    "backend-bmc",
    "backend-climb",
    "backend-explore",
    "backend-shorten",
    "analyse-gap",
    "analyse-cause",
    "propose-structure"
];

/// Each entry is a built-in plugin's name, the path of a component, or `none`. An empty list means
/// all built-in plugins of that kind.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub backends: Vec<String>,
    pub analysers: Vec<String>,
    pub proposers: Vec<String>,
    /// Each is a plugin's name, a key and a value.
    pub settings: Vec<[String; 3]>,
    /// The capabilities that plugins from files may use. The built-in ones need no grant.
    pub grants: Vec<String>,
}

pub struct Loaded {
    pub plugin: Plugin,
    bytes: Cow<'static, [u8]>,
}

pub fn load(choice: &Choice, baseline: bool, home: &Path) -> Result<Vec<Loaded>> {
    let host = host(home)?;
    let grants: Vec<&str> = choice.grants.iter().map(String::as_str).collect();
    let mut plugins = Vec::new();
    let kinds = [
        ("backend", "backend-", &choice.backends[..]),
        ("analyser", "analyse-", &choice.analysers),
        ("proposer", "propose-", &choice.proposers),
    ];
    for (kind, prefix, names) in kinds.into_iter().take(if baseline { 1 } else { kinds.len() }) {
        let built_in: Vec<&str> = BUILT_IN.iter().filter_map(|(name, _)| name.strip_prefix(prefix)).collect();
        let names =
            if names.is_empty() { built_in.clone() } else { names.iter().map(String::as_str).collect() };
        for name in names.into_iter().filter(|&name| name != "none") {
            let full = format!("{prefix}{}", name.strip_prefix(prefix).unwrap_or(name));
            let (bytes, grants) = match BUILT_IN.iter().find(|(known, _)| *known == full) {
                Some(&(_, bytes)) => (Cow::Borrowed(bytes), &CAPABILITIES[..]),
                None if name.ends_with(".wasm") || Path::new(name).is_file() => {
                    (Cow::Owned(read(name)?), &grants[..])
                }
                None => {
                    bail!("there is no {kind} `{name}`; name a .wasm file or one of {}", built_in.join(", "))
                }
            };
            let plugin = host.load(&bytes, grants).map_err(|cause| match cause {
                Unusable::Ungranted(capability) => {
                    anyhow!("cannot use {name}: {cause}; add --grant {capability}")
                }
                _ => anyhow!("cannot use {name}: {cause}"),
            })?;
            if !matches!(
                (kind, plugin.kind),
                ("backend", Kind::Backend(_))
                    | ("analyser", Kind::Analyser(_))
                    | ("proposer", Kind::Proposer)
            ) {
                bail!("cannot use {name}: it is no {kind}");
            } else if plugins.iter().all(|known: &Loaded| known.bytes != bytes) {
                plugins.push(Loaded { plugin, bytes });
            }
        }
    }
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
    Ok(plugins)
}

/// The plugins of a hunt, from its ledger. They are compiled here, like any others.
pub(crate) fn restore(store: &dyn Store, records: &[PluginRecord], home: &Path) -> Result<Vec<Arc<Plugin>>> {
    let host = host(home)?;
    let restore = |record: &PluginRecord| {
        let bytes = store.bytes(&record.component)?;
        // A ledger grants nothing that reaches outside the sandbox.
        let mut loaded = Loaded { plugin: host.load(&bytes, &["sat"])?, bytes: bytes.into() };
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

fn host(home: &Path) -> Result<Host> {
    Ok(Host::new(&home.join("cache").join("plugins"))?)
}

fn read(path: &str) -> Result<Vec<u8>> {
    let cannot = || format!("cannot read the plugin {path}");
    if std::fs::metadata(path).with_context(cannot)?.len() > LARGEST {
        bail!("the plugin {path} is over the limit of {} MiB", LARGEST >> 20);
    }
    std::fs::read(path).with_context(cannot)
}

impl Loaded {
    pub fn calling(&self) -> Calling {
        match self.plugin.kind {
            Kind::Backend(Strategy::Exhaustive) => Calling::Exhaustive,
            Kind::Backend(Strategy::Exploring) => Calling::Exploring,
            Kind::Backend(Strategy::Climbing) => Calling::Climbing,
            Kind::Backend(Strategy::Shortening) => Calling::Shortening,
            Kind::Analyser(Topic::Misses) => Calling::Analyser,
            Kind::Analyser(Topic::Causes) => Calling::Explainer,
            Kind::Proposer => Calling::Proposer,
        }
    }

    pub fn record(&self, journal: &mut Journal) -> Result<PluginRecord> {
        Ok(self.describe(journal.put_component(&self.bytes)?))
    }

    fn describe(&self, component: Blob) -> PluginRecord {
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
