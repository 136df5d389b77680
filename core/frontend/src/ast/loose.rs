//! Finds a variable on a port of a missing module that has only its initial value. The netlist shows it as a constant.

use std::collections::{HashMap, HashSet};

use super::Obstacle;
use crate::source::HOOK;

/// The variables on ports of missing modules, known by address.
#[derive(Default)]
pub struct LooseEnds {
    pub initialised: HashSet<u64>,
    pub driven: HashSet<u64>,
    /// Each connected variable, with the name of its hook's wire and its module.
    connected: HashMap<u64, (String, String)>,
}

impl LooseEnds {
    /// Takes note of an assignment to `wire`, if that is the hook of such a port.
    pub fn connect(&mut self, wire: &str, module: &str, variables: impl Iterator<Item = u64>) {
        if wire.starts_with(HOOK) && wire.ends_with("$loose") {
            self.connected.extend(variables.map(|variable| (variable, (wire.into(), module.into()))));
        }
    }

    pub fn obstacles(&self) -> impl Iterator<Item = Obstacle> {
        let what = "a variable with only an initial value on a port of a missing module, which needs a stub with its ports";
        let stuck =
            self.initialised.difference(&self.driven).filter_map(|it| self.connected.get(it).cloned());
        stuck.map(|(token, module)| Obstacle { module, item: None, token, what: what.into() })
    }
}
