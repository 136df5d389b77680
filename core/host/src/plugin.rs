//! A component that is compiled, allowed to run, and has said what it is.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cairn_sat::Interrupt;

use crate::analysis::Topic;
use crate::instance::Code;
use crate::search::Strategy;
use crate::tool::Access;
use crate::{Analyser, Backend, CAPABILITIES, Fault, Host, Proposer, Setting, Toolbox};

const DESCRIBE_WITHIN: Duration = Duration::from_secs(5);
const LONGEST_NAME: usize = 64;

pub struct Plugin {
    pub name: String,
    pub version: String,
    pub kind: Kind,
    /// The capabilities that the plugin imports, all of which were granted.
    pub capabilities: Vec<&'static str>,
    pub knows: Vec<Setting>,
    pub(crate) code: Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Backend(Strategy),
    Analyser(Topic),
    Proposer,
}

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it is not a WebAssembly component for cairn: {0}")]
    Foreign(String),
    #[error("it needs the `{0}` capability, which is not granted")]
    Ungranted(&'static str),
    #[error("it cannot say what it is: {0}")]
    Mute(Fault),
}

impl Plugin {
    /// Sets one of the plugin's settings, or says why the key or the value is not accepted.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let keys: Vec<&str> = self.knows.iter().map(|setting| setting.key.as_str()).collect();
        match self.knows.iter().find(|setting| setting.key == key) {
            None if keys.is_empty() => Err("it has no settings".into()),
            None => Err(format!("its settings are {keys:?}")),
            Some(Setting { choices, .. })
                if choices.is_empty() || choices.iter().any(|choice| choice == value) =>
            {
                self.code.settings.insert(key.into(), value.into());
                Ok(())
            }
            Some(Setting { choices, .. }) => Err(format!("its values are {choices:?}")),
        }
    }

    /// Lets the plugin run tools. Without this it can only replay recorded calls. A plugin that is not built in is
    /// never trusted to write a harmless script.
    pub fn give_tools(&mut self, toolbox: Arc<Toolbox>, is_built_in: bool) {
        self.code.toolbox = Some(Access { toolbox, is_built_in });
    }

    pub fn has_tools(&self) -> bool {
        self.code.toolbox.is_some()
    }

    /// Lets the plugin post to an endpoint. Without this it can only replay recorded posts.
    pub fn connect(&mut self, endpoint: Arc<crate::Endpoint>) {
        self.code.endpoint = Some(endpoint);
    }

    pub fn settings(&self) -> &BTreeMap<String, String> {
        &self.code.settings
    }
}

impl Host {
    pub fn load(&self, bytes: &[u8], granted: &[&str]) -> Result<Plugin, Unusable> {
        let foreign = |cause: wasmtime::Error| {
            Unusable::Foreign(cause.to_string().lines().next().unwrap_or_default().to_string())
        };
        let component = self.compile(bytes).map_err(foreign)?;
        let (engine, shape) = (self.linker.engine(), component.component_type());
        let is = |name: &str, interface: &str| {
            name.split('@').next() == Some(&format!("cairn:plugin/{interface}"))
        };
        let imports = |capability: &&str| shape.imports(engine).any(|(name, _)| is(name, capability));
        let exports = |interface| shape.exports(engine).any(|(name, _)| is(name, interface));

        let capabilities: Vec<&str> = CAPABILITIES.into_iter().filter(imports).collect();
        if let Some(missing) = capabilities.iter().find(|capability| !granted.contains(capability)) {
            return Err(Unusable::Ungranted(missing));
        }
        let linked = self.linker.instantiate_pre(&component).map_err(foreign)?;
        let code = Code { linked, settings: BTreeMap::new(), toolbox: None, endpoint: None };
        let deadline = Instant::now() + DESCRIBE_WITHIN;
        let late: Interrupt = Arc::new(move || Instant::now() > deadline);
        let described = if exports("search") {
            Backend::new(&code, late.into())
                .and_then(|mut it| it.0.call(|world, store| world.cairn_plugin_search().call_describe(store)))
                .map(|(manifest, strategy)| (manifest, Kind::Backend(strategy)))
        } else if exports("analysis") {
            Analyser::new(&code, late.into())
                .and_then(|mut it| {
                    it.0.call(|world, store| world.cairn_plugin_analysis().call_describe(store))
                })
                .map(|(manifest, topic)| (manifest, Kind::Analyser(topic)))
        } else if exports("proposal") {
            Proposer::new(&code, late.into())
                .and_then(|mut it| {
                    it.0.call(|world, store| world.cairn_plugin_proposal().call_describe(store))
                })
                .map(|manifest| (manifest, Kind::Proposer))
        } else {
            return Err(Unusable::Foreign("it is no backend, analyser or proposer".into()));
        };
        let (manifest, kind) = described.map_err(Unusable::Mute)?;
        let plain = |text: &str| text.chars().filter(char::is_ascii_graphic).take(LONGEST_NAME).collect();
        Ok(Plugin {
            name: plain(&manifest.name),
            version: plain(&manifest.version),
            kind,
            capabilities,
            knows: manifest.settings,
            code,
        })
    }
}
