//! A plugin that is compiled and ready, and the built-in ones.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use cairn_host::analysis::Topic;
use cairn_host::search::Strategy;
use cairn_host::{Host, Kind, Plugin, Toolbox};
use cairn_hunt::{Hash, PluginKind, PluginRecord};

/// The families of plugins, each with the prefix of its built-in plugins' names.
pub(crate) const FAMILIES: [(&str, &str); 3] =
    [("backend", "backend-"), ("analyser", "analyse-"), ("proposer", "propose-")];

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../../plugins/dist/", $name, ".wasm")))),*]
    };
}

pub(crate) static BUILT_IN: [(&str, &[u8]); 15] = built_in![
    "backend-bmc",
    "backend-climb",
    "backend-explore",
    "backend-shorten",
    "backend-induction",
    "backend-ic3",
    "backend-abc",
    "backend-bmc3",
    "backend-smt",
    "backend-command",
    "analyse-rarity",
    "analyse-gap",
    "analyse-cause",
    "propose-structure",
    "propose-llm"
];

pub struct Loaded {
    pub plugin: Plugin,
    pub(crate) bytes: Cow<'static, [u8]>,
}

pub(crate) fn family(kind: PluginKind) -> (&'static str, &'static str) {
    FAMILIES[match kind {
        PluginKind::Analyser | PluginKind::Explainer => 1,
        PluginKind::Proposer | PluginKind::Adviser => 2,
        _ => 0,
    }]
}

pub(crate) fn host(home: &Path) -> Result<Host> {
    Ok(Host::new(&home.join("cache").join("plugins"))?)
}

impl Loaded {
    pub(super) fn give_tools(&mut self, toolbox: &Arc<Toolbox>) {
        self.plugin.give_tools(toolbox.clone(), self.is_built_in());
    }

    pub(super) fn is_built_in(&self) -> bool {
        BUILT_IN.iter().any(|(_, bytes)| *bytes == &self.bytes[..])
    }

    pub fn kind(&self) -> PluginKind {
        match self.plugin.kind {
            Kind::Backend(Strategy::Exhaustive) => PluginKind::Exhaustive,
            Kind::Backend(Strategy::Exploring) => PluginKind::Exploring,
            Kind::Backend(Strategy::Climbing) => PluginKind::Climbing,
            Kind::Backend(Strategy::Shortening) => PluginKind::Shortening,
            Kind::Backend(Strategy::Proving) => PluginKind::Proving,
            Kind::Analyser(Topic::Misses) => PluginKind::Analyser,
            Kind::Analyser(Topic::Causes) => PluginKind::Explainer,
            Kind::Proposer if self.plugin.capabilities.contains(&"http") => PluginKind::Adviser,
            Kind::Proposer => PluginKind::Proposer,
        }
    }

    pub fn hash(&self) -> Hash {
        Hash::of(&self.bytes)
    }

    pub(crate) fn describe(&self) -> PluginRecord {
        PluginRecord {
            name: self.plugin.name.clone(),
            version: self.plugin.version.clone(),
            kind: self.kind(),
            component: self.hash(),
            settings: self.plugin.settings().clone(),
            grants: self.plugin.capabilities.iter().map(|grant| grant.to_string()).collect(),
        }
    }
}

/// The programs that this user's settings let plugins run.
pub fn toolbox(home: &Path) -> Result<Arc<Toolbox>> {
    Ok(Arc::new(Toolbox::new(home, cairn_frontend::Abc::version())?))
}
