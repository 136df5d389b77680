//! What a verdict is about: clocks, resets, ties, and all that the model leaves out.

use cairn_hunt::Elaboration;
use cairn_model::symbols::{CLOCKS_RUN_IN_RESET, Check, Interface, Omission, Reset, Symbols};
use serde_json::{Value, json};

use crate::Report;
use crate::words::{count, located, plain};

/// How many names a sentence of the verdict lists.
const LISTED: usize = 6;

/// One line, with its place and its reason.
pub fn omission(omission: &Omission) -> String {
    let at = omission.check.at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
    plain(&format!("{at}the {} {} is left out: {}", kind(omission), omission.check.name, omission.why))
}

/// What the user should hear as a hunt starts: what was inferred, and what the model lacks.
pub fn opening(symbols: &Symbols, stated: &Elaboration) -> Vec<String> {
    let inferred = Frame::new(symbols, &stated.recipe).parts().into_iter().filter(|part| part.2);
    let inferred =
        inferred.map(|(kind, words, _)| format!("{kind} {words}")).reduce(|a, b| format!("{a}, {b}"));
    let lost =
        symbols.omissions.iter().filter(|it| !it.is_wanted).map(|it| format!("warning: {}", omission(it)));
    inferred.map(|words| format!("inferred: {words}")).into_iter().chain(lost).collect()
}

pub(crate) fn kind(omission: &Omission) -> &'static str {
    match (omission.is_assumption, omission.check.is_cover) {
        (true, _) => "assumption",
        (_, true) => "cover",
        _ => "assertion",
    }
}

pub(crate) fn omissions_json(symbols: &Symbols) -> Vec<Value> {
    let one = |it: &Omission| {
        let at = it.check.at.as_ref().map(ToString::to_string);
        json!({ "name": it.check.name, "text": it.check.text, "at": at, "kind": kind(it), "why": it.why, "is_wanted": it.is_wanted })
    };
    symbols.omissions.iter().map(one).collect()
}

/// The top module, the clocks and the resets.
pub(crate) struct Frame<'f> {
    symbols: &'f Symbols,
    recipe: &'f Value,
}

impl<'f> Frame<'f> {
    pub fn new(symbols: &'f Symbols, recipe: &'f Value) -> Frame<'f> {
        Frame { symbols, recipe }
    }

    /// Each with its kind, and whether it was inferred.
    pub fn parts(&self) -> Vec<(&'static str, String, bool)> {
        let Interface::Rtl { top, clock, resets, .. } = &self.symbols.interface else { return Vec::new() };
        let lone = clock
            .iter()
            .chain(&self.symbols.other_clocks)
            .map(|clock| ("clock", clock.to_string(), self.infers_clock(&clock.name)));
        let stepped = self.clocks().map(|(name, steps)| {
            ("clock", format!("{name} ({})", self.pace(name, *steps)), self.infers_clock(name))
        });
        let resets = resets.iter().map(|reset| {
            let lasts = if reset.cycles > 1 {
                format!(" for {}", count(reset.cycles, "cycle"))
            } else {
                String::new()
            };
            let (level, returns) = (
                if reset.active_high { "" } else { "!" },
                match (reset.returns, reset.is_inferred) {
                    (true, true) => " at the start and free to return",
                    (true, false) => " (free to return)",
                    (false, true) => " at the start alone",
                    (false, false) => "",
                },
            );
            ("reset", format!("{level}{}{lasts}{returns}", reset.name), reset.is_inferred)
        });
        [("top module", top.clone(), self.recipe["top"].is_null())]
            .into_iter()
            .chain(lone)
            .chain(stepped)
            .chain(resets)
            .collect()
    }

    /// `None` for a design that is no RTL.
    pub fn sentence(&self) -> Option<String> {
        let part = |(kind, words, is_inferred)| {
            format!("{kind} {words}{}", if is_inferred { " (inferred)" } else { "" })
        };
        let parts = self.parts().into_iter().map(part).reduce(|a, b| format!("{a}, {b}"))?;
        let reset = if self.symbols.resets().is_empty() { ", no reset" } else { "" };
        let steps = if self.symbols.steps.is_some() { " A cycle is one global step." } else { "" };
        Some(format!("The design has {parts}{reset}.{steps}"))
    }

    pub fn clocks_json(&self) -> Vec<Value> {
        let one = |name: &str, edge: Option<&str>, steps: Option<u32>| json!({ "name": name, "edge": edge, "half_period": steps, "phase": self.phase(name), "is_inferred": self.infers_clock(name) });
        let lone =
            if let Interface::Rtl { clock, .. } = &self.symbols.interface { clock.as_ref() } else { None };
        let lone = lone
            .into_iter()
            .chain(&self.symbols.other_clocks)
            .map(|clock| one(&clock.name, Some(if clock.rising { "posedge" } else { "negedge" }), None));
        lone.chain(self.clocks().map(|(name, steps)| one(name, None, *steps))).collect()
    }

    pub fn resets_json(&self) -> Vec<Value> {
        let one = |Reset { name, active_high, cycles, returns, is_inferred, .. }: &Reset| json!({ "name": name, "active_high": active_high, "cycles": cycles, "returns": returns, "is_inferred": is_inferred });
        self.symbols.resets().iter().map(one).collect()
    }

    fn clocks(&self) -> impl Iterator<Item = &'f (String, Option<u32>)> + use<'f> {
        self.symbols.steps.iter().flat_map(|steps| &steps.clocks)
    }

    fn infers_clock(&self, name: &str) -> bool {
        self.recipe["clocks"].as_array().into_iter().flatten().all(|clock| clock[0] != name)
    }

    /// As it was pinned.
    fn phase(&self, name: &str) -> Option<u64> {
        self.recipe["phases"].as_array()?.iter().find(|clock| clock[0] == name)?[1].as_u64()
    }

    fn pace(&self, name: &str, steps: Option<u32>) -> String {
        let is_open =
            self.symbols.signals.contains_key(&format!("{name}$phase")) && self.clocks().count() > 1;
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

pub(crate) fn listed(names: &[String]) -> String {
    let more =
        if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    names[..names.len().min(LISTED)].join(", ") + &more
}

impl Report<'_> {
    pub(crate) fn frame(&self) -> Frame<'_> {
        Frame::new(&self.problem.design.symbols, &self.state.design.recipe)
    }

    /// What the verdict does not speak of, in sentences that each start with a space.
    pub(crate) fn limits(&self) -> String {
        let (aim, symbols) = (&self.state.design.aim, &self.problem.design.symbols);
        let mut words = String::new();
        if self.state.is_from_snapshot() {
            words +=
                " The snapshot is not known to be reachable from reset, so nothing is confirmed or proved.";
        }
        let hunted = self.problem.target.iter().map(|&bad| &symbols.assertions[bad]);
        let bounded: Vec<&Check> =
            hunted.chain(&symbols.assumptions).filter(|it| it.bound.is_some()).collect();
        let hang = self.failed_assertion().filter(|it| !it.is_cover).and_then(|it| Some((it, it.bound?)));
        let hang = hang.filter(|(_, bound)| self.state.failure().is_some_and(|it| it.cycles > *bound));
        if let Some((check, bound)) = hang {
            let (name, bound) = (&check.name, count(bound, "cycle"));
            words += &format!(
                " That {name} fails may be only a hang of {bound}: what it waits for may still come later."
            );
        }
        let others: Vec<_> = bounded.iter().filter(|it| hang.is_none_or(|hang| hang.0 != **it)).collect();
        if let Some(bound) = others.first().and_then(|check| check.bound) {
            let names = listed(&others.iter().map(|check| check.name.clone()).collect::<Vec<_>>());
            words += &format!(
                " The verdict is about {names} with the liveness bound of {}.",
                count(bound, "cycle")
            );
        }
        if self.state.failure().is_none()
            && symbols.assumptions.iter().any(|it| it.name == CLOCKS_RUN_IN_RESET)
        {
            words += " Every clock is taken to run during the first reset.";
        }
        let missing = symbols
            .omissions
            .iter()
            .filter(|it| !it.is_assumption && aim.unmodelled.contains(&it.check.name));
        let missing: Vec<String> = missing.map(|it| located(&it.check)).collect();
        let removed =
            symbols.omissions.iter().filter(|it| it.is_wanted).map(|it| it.check.name.clone()).collect();
        let lists = [
            ("Not modelled, and so not hunted", &missing),
            ("Left out, as the project says", &removed),
            ("Waived", &aim.waived),
            ("Skipped, and so not assumed", &aim.skipped),
            ("SymbiYosys may answer otherwise, since cairn ignores", &symbols.departures),
        ];
        let lists = lists.iter().filter(|(_, names)| !names.is_empty());
        words + &lists.map(|(title, names)| format!(" {title}: {}.", listed(names))).collect::<String>()
    }

    /// The design's, the engineer's, and those about resets, clocks and ties.
    pub(crate) fn assumptions(&self) -> Vec<Check> {
        let (symbols, frame) = (&self.problem.design.symbols, self.frame());
        let resets =
            symbols.resets().iter().filter(|reset| reset.cycles > 0 || !reset.returns).map(|reset| {
                let (name, level) = (&reset.name, u8::from(reset.active_high));
                let later = if reset.returns { ", and free after that" } else { " alone" };
                let text = match reset.cycles {
                    0 => format!("{name} is never {level}"),
                    1 => format!("{name} is {level} in cycle 0{later}"),
                    cycles => format!("{name} is {level} in cycles 0 to {}{later}", cycles - 1),
                };
                (if reset.is_inferred { "reset (inferred)" } else { "reset" }, text)
            });
        let clocks = frame
            .clocks()
            .filter(|it| it.1.is_some())
            .map(|(name, steps)| ("clock", format!("{name} {}", frame.pace(name, *steps))));
        let ties =
            self.given("ties").into_iter().map(|(name, value)| ("tie", format!("{name} is always {value}")));
        let check =
            |(name, text): (&str, String)| Check { name: name.into(), text: Some(text), ..Check::default() };
        resets.chain(clocks).chain(ties).map(check).chain(symbols.assumptions.iter().cloned()).collect()
    }
}
