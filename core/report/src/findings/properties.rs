//! The verdict on each property, in a hunt that gives each its own.

use std::collections::BTreeSet;

use cairn_hunt::words::count;
use cairn_hunt::{Conclusion, Proof, Reason, Verdict};
use cairn_model::symbols::Check;

use super::{Report, proof_method};
use crate::artefacts::TARGETS;

/// The longest name of a target's folder, before the number that makes it unique.
const LONGEST_NAME: usize = 100;

pub struct Property<'r> {
    pub check: &'r Check,
    /// Its place in the hunt's target, unless the model leaves it out.
    pub place: Option<usize>,
    pub conclusion: Conclusion,
    /// The index of its counterexample.
    pub cex: Option<usize>,
    /// The cycles that bounded search has covered.
    pub depth: u32,
    pub proof: Option<Proof>,
    /// The folder of its trace files.
    pub folder: Option<String>,
}

impl Report<'_> {
    /// The properties of the target, and then those that the model leaves out.
    pub(crate) fn properties(&self) -> Vec<Property<'_>> {
        let (hunt, symbols, mut taken) = (self.hunt, &self.problem.design.symbols, BTreeSet::new());
        let modelled = hunt.properties.iter().zip(&self.problem.target).zip(hunt.depths(|_| true));
        let modelled = modelled.filter(|_| hunt.design.selection.is_for_all);
        let modelled = modelled.enumerate().map(|(index, ((property, &bad), depth))| {
            let (check, cex) = (&symbols.assertions[bad], property.counterexample);
            let folder = cex.and(Some(format!("{TARGETS}/{}", folder_name(&check.name, &mut taken))));
            let conclusion = hunt.conclusion_of(index);
            Property { check, place: Some(index), conclusion, cex, depth, proof: property.proof, folder }
        });
        let selection = &hunt.design.selection;
        let omitted = symbols.omissions.iter().map(|it| &it.check);
        let omitted = omitted.filter(|it| selection.is_for_all && selection.unmodelled.contains(&it.name));
        let omitted = omitted.map(|check| {
            let conclusion = Conclusion::inconclusive(Reason::NotModelled);
            Property { check, place: None, conclusion, cex: None, depth: 0, proof: None, folder: None }
        });
        modelled.chain(omitted).collect()
    }

    /// The assertions and covers that the model has and the target does not, each with the reason.
    pub(crate) fn not_hunted(&self) -> Vec<(&Check, &'static str)> {
        let (symbols, selection) = (&self.problem.design.symbols, &self.hunt.design.selection);
        let target: BTreeSet<usize> = self.problem.target.iter().copied().collect();
        let why = |check: &Check| match check.is_cover {
            _ if selection.waived.contains(&check.name) => "waived",
            _ if selection.on_the_way.contains(&check.name) => "checked only on the traces to the covers",
            true if !selection.is_for_covers => "a cover, in a hunt for assertions",
            false if selection.is_for_covers => "an assertion, in a hunt for covers",
            _ => "not selected",
        };
        let others = symbols.assertions.iter().enumerate().filter(|(bad, _)| !target.contains(bad));
        let assumed = self.recipe_names("assumed_assertions");
        let assumed = symbols.assumptions.iter().filter(|check| assumed.contains(&check.name.as_str()));
        let others = others.map(|(_, check)| (check, why(check)));
        others.chain(assumed.map(|check| (check, "assumed"))).collect()
    }

    /// The words after a property's verdict: the failing cycle, the method of proof, or why it is open.
    pub(crate) fn verdict_detail(&self, property: &Property) -> String {
        let Property { conclusion: Conclusion { verdict, reason, .. }, depth, .. } = property;
        let end =
            property.cex.map(|cex| (self.hunt.counterexamples[cex].failure.cycles - 1, &self.traces[cex]));
        match (verdict, end, property.proof) {
            (Verdict::Inconclusive, Some((cycle, _)), _) => format!("{reason}, in cycle {cycle}"),
            (_, Some((cycle, trace)), _) if trace.second_reset.is_some() => {
                format!("in cycle {cycle}, after a second reset")
            }
            (_, Some((cycle, trace)), _) if trace.initial.len() + trace.unknowns.len() > 0 => {
                format!("in cycle {cycle}, with uninitialised or free values")
            }
            (_, Some((cycle, _)), _) => format!("in cycle {cycle}"),
            (Verdict::Proved | Verdict::Uncoverable, _, Some(proof)) => format!("by {}", proof_method(proof)),
            (Verdict::BoundedPass, ..) if let Some(scope) = self.depth_scope() => format!("in {scope}"),
            (_, _, None) if *depth > 0 => format!("{reason}, searched for {}", count(*depth, "cycle")),
            _ => reason.to_string(),
        }
    }

    /// The prefix of the paths of each counterexample's files, with the counterexample's index.
    pub(crate) fn trace_folders(&self) -> Vec<(String, usize)> {
        let own = self.properties().into_iter().filter_map(|it| Some((it.folder? + "/", it.cex?)));
        own.chain(self.traces.first().map(|_| (String::new(), 0))).collect()
    }
}

/// A unique folder name that is safe on any file system, also one that ignores letter case.
pub fn folder_name(name: &str, taken: &mut BTreeSet<String>) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let stem: String = name.chars().take(LONGEST_NAME).map(safe).collect();
    let stem = Some(stem.trim_matches(['.', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("_");
    let mut names = [stem.to_string()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.to_ascii_lowercase())).expect("the names have no end")
}
