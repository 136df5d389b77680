//! How likely each place is to have the fault, by the hunt's explanation and by its distance from the failing check.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cairn_exchange::Explanation;
use cairn_model::syntax::{Item, Kind};
use cairn_sva::token::tokens;

use super::by_rank;
use crate::sources::{Flow, Module, Subject, mentions_around};

/// The costs of a line in the story, of what assigns a name on a suspect's line, and of the rest of the cone.
const IN_STORY: f64 = 2.5;
const NAMED: f64 = 2.8;
const IN_CONE: f64 = 3.5;
const PER_STEP: f64 = 0.05;
/// No suspect costs more.
pub const SUSPECTED: f64 = 2.4;

pub struct Relevance<'s> {
    lines: BTreeMap<(&'s str, u32), f64>,
    /// The names in the cone of the failure, by their numbers in the flow.
    names: BTreeMap<usize, f64>,
    /// The lines that the model has logic or signals of.
    modelled: BTreeSet<(&'s str, u32)>,
}

impl<'s> Relevance<'s> {
    pub fn new(
        subject: &'s Subject,
        modules: &[Module<'s>],
        flow: &Flow<'s>,
        failing: &[usize],
        explanation: &'s Explanation,
    ) -> Relevance<'s> {
        let symbols = &subject.design.symbols;
        // A check may reach into any module, by a path or through a named property.
        let checks = || failing.iter().map(|&it| &symbols.assertions[it]);
        let texts = checks().flat_map(|check| &check.text).flat_map(|text| tokens(text, 0));
        let mut words = BTreeSet::from_iter(texts.map(|it| it.text.to_string()));
        let statements = checks().filter_map(|check| subject.syntax.statement_at(check.at.as_ref()?));
        let named = modules
            .iter()
            .flat_map(|it| it.items(Kind::Check))
            .filter(|it| ["property", "sequence"].contains(&&*it.text));
        words.extend(statements.chain(named).flat_map(mentions_around).map(String::from));
        words.extend(modules.iter().flat_map(|it| it.items(Kind::Field)).map(|it| it.text.clone()));
        let roots = (0..flow.names.len()).filter(|&it| words.contains(flow.names[it].1));
        let cone = flow.cone(roots.collect(), |_| true).into_iter();
        let mut names = BTreeMap::from_iter(
            cone.map(|(name, steps)| (name, IN_CONE + PER_STEP * f64::from(steps.min(20)))),
        );

        let story = explanation.story.iter().flat_map(|step| &step.at).map(|at| (at, IN_STORY));
        let suspects =
            explanation.suspects.iter().enumerate().rev().map(|(rank, it)| (&it.at, by_rank(rank)));
        let lines =
            BTreeMap::from_iter(story.chain(suspects).map(|(at, cost)| ((at.file.as_str(), at.line), cost)));
        for (place, module) in modules.iter().enumerate() {
            let is_suspect =
                |it: &Item| lines.get(&(module.path, it.first_line)).is_some_and(|&cost| cost <= SUSPECTED);
            let mentioned =
                Vec::from_iter(module.items(Kind::Name).filter(is_suspect).map(|it| &*it.node().text));
            names.extend(flow.numbers(place, &mentioned).into_iter().map(|name| (name, NAMED)));
        }
        let places =
            symbols.signals.values().flat_map(|it| &it.at).chain(symbols.origins.iter().map(|it| &it.1));
        Relevance { lines, names, modelled: places.map(|at| (at.file.as_str(), at.line)).collect() }
    }

    /// The cost of some lines that assign some names, or `None` if they are outside the cone.
    pub fn cost(&self, path: &'s str, lines: RangeInclusive<u32>, targets: &[usize]) -> Option<f64> {
        let by_line = self.lines.range((path, *lines.start())..=(path, *lines.end())).map(|it| it.1);
        by_line.chain(targets.iter().filter_map(|it| self.names.get(it))).copied().reduce(f64::min)
    }

    /// Whether a node is in a generate block of which the model shows no sign.
    pub fn may_be_left_out(&self, path: &'s str, item: Item) -> bool {
        let block = std::iter::once(item)
            .chain(item.ancestors())
            .find(|it| it.parent().is_some_and(|it| it.kind == Kind::Generate));
        block.is_some_and(|it| {
            self.modelled.range((path, it.first_line)..=(path, it.last_line)).next().is_none()
        })
    }
}
