//! The top module, the clocks and the resets of a design.

use cairn_model::Design;
use cairn_model::symbols::{Clock, Interface, Reset};
use serde_json::Value;

pub struct Clocking<'c> {
    pub design: &'c Design,
    pub recipe: &'c Value,
}

impl Clocking<'_> {
    /// The top module, each clock and each reset: its kind, its description, and whether it was inferred.
    pub fn parts(&self) -> Vec<(&'static str, String, bool)> {
        let Interface::Rtl { top, resets, .. } = &self.design.symbols.interface else { return Vec::new() };
        let mut parts = vec![("top module", top.clone(), self.recipe["top"].is_null())];
        parts.extend(self.edge_clocks().map(|it| ("clock", it.to_string(), self.infers_clock(&it.name))));
        for (name, steps) in self.stepped_clocks() {
            parts.push(("clock", format!("{name} ({})", self.pace(name, *steps)), self.infers_clock(name)));
        }
        for Reset { name, active_high, cycles, returns, is_inferred, .. } in resets {
            let level = if *active_high { "" } else { "!" };
            let lasts = if *cycles > 1 { format!(" for {cycles} cycles") } else { String::new() };
            let returns = match (returns, is_inferred) {
                (true, true) => " at the start and free to return",
                (true, false) => " (free to return)",
                (false, true) => " at the start alone",
                (false, false) => "",
            };
            parts.push(("reset", format!("{level}{name}{lasts}{returns}"), *is_inferred));
        }
        parts
    }

    /// The top module, clocks and resets in a sentence, or `None` if the design is not RTL.
    pub fn sentence(&self) -> Option<String> {
        let part = |(kind, words, is_inferred)| {
            format!("{kind} {words}{}", if is_inferred { " (inferred)" } else { "" })
        };
        let parts = self.parts().into_iter().map(part).reduce(|a, b| format!("{a}, {b}"))?;
        let reset = if self.design.symbols.resets().is_empty() { ", no reset" } else { "" };
        let steps = if self.design.symbols.steps.is_some() { " A cycle is one global step." } else { "" };
        Some(format!("The design has {parts}{reset}.{steps}"))
    }

    /// The clocks that have an edge in every cycle.
    pub fn edge_clocks(&self) -> impl Iterator<Item = &Clock> {
        let first = if let Interface::Rtl { clock, .. } = &self.design.symbols.interface {
            clock.as_ref()
        } else {
            None
        };
        first.into_iter().chain(&self.design.symbols.other_clocks)
    }

    /// The clocks of a design that goes in global steps, each with its half period unless it is free.
    pub fn stepped_clocks(&self) -> impl Iterator<Item = &(String, Option<u32>)> {
        self.design.symbols.steps.iter().flat_map(|steps| &steps.clocks)
    }

    pub fn infers_clock(&self, name: &str) -> bool {
        self.recipe["clocks"].as_array().into_iter().flatten().all(|clock| clock[0] != name)
    }

    /// The phase that the user pinned a clock to.
    pub fn phase(&self, name: &str) -> Option<u64> {
        self.recipe["phases"].as_array()?.iter().find(|clock| clock[0] == name)?[1].as_u64()
    }

    pub fn pace(&self, name: &str, steps: Option<u32>) -> String {
        let Design { model, symbols } = self.design;
        let counter = symbols.signals.get(&format!("{name}$phase")).and_then(|it| model.as_state(it.node));
        let is_open = counter.is_some_and(|state| model.states()[state].init.is_none());
        let phase = match self.phase(name) {
            Some(phase) => format!(", at the phase {phase}"),
            None if is_open => ", at any phase".into(),
            None => String::new(),
        };
        match steps {
            None => "free".into(),
            Some(1) => format!("changes in every step{phase}"),
            Some(steps) => format!("changes every {steps} steps{phase}"),
        }
    }
}
