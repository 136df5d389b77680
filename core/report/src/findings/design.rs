//! The design as it was read: its settings, its assumptions, and what its model leaves out.

use std::collections::BTreeMap;

use cairn_model::symbols::{Check, Interface};
use cairn_model::{NodeId, cone};
use serde_json::Value;

use super::{Clocking, Report};

impl Report<'_> {
    /// The top module, if the design is RTL.
    pub(crate) fn top(&self) -> Option<&str> {
        if let Interface::Rtl { top, .. } = &self.problem.design.symbols.interface { Some(top) } else { None }
    }

    /// The `parameters`, `defines` or `ties` that the design was read with. A bare macro has the value 1.
    pub(crate) fn recipe_pairs(&self, kind: &str) -> BTreeMap<&str, &str> {
        let pairs = self.hunt.design.recipe[kind].as_array().into_iter().flatten();
        pairs.filter_map(|pair| Some((pair[0].as_str()?, pair[1].as_str().unwrap_or("1")))).collect()
    }

    /// The `cuts`, `blackboxes` or `assumed_assertions` that the hunt started with.
    pub(crate) fn recipe_names(&self, kind: &str) -> Vec<&str> {
        self.hunt.design.recipe[kind].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// The checks of `--assert` or `--cover`.
    pub(crate) fn typed_checks(&self) -> impl Iterator<Item = &Check> {
        let checks = &self.problem.design.symbols.assertions;
        checks[checks.len().saturating_sub(self.hunt.design.selection.typed.len())..].iter()
    }

    pub(crate) fn clocking(&self) -> Clocking<'_> {
        Clocking { design: &self.problem.design, recipe: &self.hunt.design.recipe }
    }

    /// All assumptions: on resets, clocks and ties, and those of the design and the engineer.
    pub(crate) fn assumptions(&self) -> Vec<Check> {
        let (symbols, clocking, mut all) = (&self.problem.design.symbols, self.clocking(), Vec::new());
        let mut add =
            |name: &str, text| all.push(Check { name: name.into(), text: Some(text), ..Check::default() });
        for reset in symbols.resets().iter().filter(|reset| reset.cycles > 0 || !reset.returns) {
            let (name, level) = (&reset.name, u8::from(reset.active_high));
            let later = if reset.returns { ", and free after that" } else { " alone" };
            let text = match reset.cycles {
                0 => format!("{name} is never {level}"),
                1 => format!("{name} is {level} in cycle 0{later}"),
                cycles => format!("{name} is {level} in cycles 0 to {}{later}", cycles - 1),
            };
            add(if reset.is_inferred { "reset (inferred)" } else { "reset" }, text);
        }
        for (name, steps) in clocking.stepped_clocks().filter(|it| it.1.is_some()) {
            add("clock", format!("{name} {}", clocking.pace(name, *steps)));
        }
        for (name, value) in self.recipe_pairs("ties") {
            add("tie", format!("{name} is always {value}"));
        }
        [all, symbols.assumptions.clone()].concat()
    }

    /// The inputs that no assumption reads within their cycle.
    pub(crate) fn unconstrained_inputs(&self) -> Vec<&str> {
        let (model, symbols) = (&self.problem.design.model, &self.problem.design.symbols);
        let mut read = cone::combinational(model, model.constraints.iter().copied());
        read.sort();
        let inputs: Vec<(&str, NodeId)> = match &symbols.interface {
            Interface::Rtl { ports, resets, .. } => {
                let clocks = symbols.steps.iter().flat_map(|steps| &steps.clocks);
                let fixed = clocks.filter(|(_, period)| period.is_some()).map(|(name, _)| name.as_str());
                let fixed = fixed.chain(resets.iter().map(|reset| reset.name.as_str()));
                let fixed: Vec<&str> = fixed.chain(self.recipe_pairs("ties").into_keys()).collect();
                let ports = ports.iter().map(|port| (port.name.as_str(), port.node));
                ports.filter(|(name, _)| !fixed.contains(name)).collect()
            }
            Interface::Btor2 { inputs, .. } => {
                let names = symbols.names();
                inputs.iter().filter_map(|input| Some((*names.get(&input.node)?, input.node))).collect()
            }
        };
        let unread = inputs.into_iter().filter(|(_, node)| read.binary_search(node).is_err());
        unread.map(|(name, _)| name).collect()
    }
}
