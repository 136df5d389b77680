//! A design's checks, clocks and resets as JSON, for `result.json` and `cairn targets --json`.

use cairn_hunt::words::omission_kind;
use cairn_model::symbols::{Check, Clock, Interface, Omission, Reset, Symbols};
use serde_json::{Value, json};

use crate::findings::Clocking;
use crate::sections::Listing;

impl Listing<'_> {
    pub fn json(&self) -> String {
        let clocking = Clocking { design: self.design, recipe: self.recipe };
        let top =
            if let Interface::Rtl { top, .. } = &self.design.symbols.interface { Some(top) } else { None };
        let listing = json!({
            "top": top,
            "is_top_inferred": top.is_some() && self.recipe["top"].is_null(),
            "clocks": clocks_json(&clocking),
            "global_steps": self.design.symbols.steps.is_some(),
            "resets": resets_json(&self.design.symbols),
            "assertions": self.checks(false).map(check_json).collect::<Vec<_>>(),
            "covers": self.checks(true).map(check_json).collect::<Vec<_>>(),
            "assumptions": self.design.symbols.assumptions.iter().map(check_json).collect::<Vec<_>>(),
            "assumed": self.project[0],
            "waived": self.project[1],
            "skipped": self.project[2],
            "omissions": omissions_json(&self.design.symbols),
            "warnings": self.warnings,
        });
        format!("{listing:#}\n")
    }
}

pub fn check_json(check: &Check) -> Value {
    json!({ "name": check.name, "text": check.text, "at": check.at.as_ref().map(ToString::to_string), "bound": check.bound })
}

pub fn omissions_json(symbols: &Symbols) -> Vec<Value> {
    let one = |it: &Omission| {
        let at = it.check.at.as_ref().map(ToString::to_string);
        json!({ "name": it.check.name, "text": it.check.text, "at": at, "kind": omission_kind(it), "why": it.why, "is_wanted": it.is_wanted })
    };
    symbols.omissions.iter().map(one).collect()
}

pub fn clocks_json(clocking: &Clocking) -> Vec<Value> {
    let one = |name: &str, edge: Option<&str>, steps: Option<u32>| {
        let (phase, is_inferred) = (clocking.phase(name), clocking.infers_clock(name));
        json!({ "name": name, "edge": edge, "half_period": steps, "phase": phase, "is_inferred": is_inferred })
    };
    let edge = |clock: &Clock| if clock.rising { "posedge" } else { "negedge" };
    let with_edges = clocking.edge_clocks().map(|it| one(&it.name, Some(edge(it)), None));
    with_edges.chain(clocking.stepped_clocks().map(|(name, steps)| one(name, None, *steps))).collect()
}

pub fn resets_json(symbols: &Symbols) -> Vec<Value> {
    let one = |Reset { name, active_high, cycles, returns, is_inferred, .. }: &Reset| json!({ "name": name, "active_high": active_high, "cycles": cycles, "returns": returns, "is_inferred": is_inferred });
    symbols.resets().iter().map(one).collect()
}
