//! Which signals the waveform of a counterexample opens with.

use cairn_hunt::Waypoint;
use cairn_model::{Design, Model, NodeId, cone};

use super::Report;

/// The most signals that a waveform opens with.
const MOST: usize = 20;
/// The number of suspects whose signals are shown.
const SUSPECTS: usize = 3;

impl Report<'_> {
    /// The check, and the signals of the story and the waypoints. With no story, those nearest to the check take its
    /// place. It may add nodes to `model`.
    pub(crate) fn shown_signals(&self, cex: usize, model: &mut Model) -> Vec<(String, NodeId)> {
        let (symbols, check) = (&self.problem.design.symbols, self.check_of(cex));
        let bad = model.bads[self.failures[cex].assertion()];
        let explanation = self.explanation(cex).map(|it| it.1);
        let steps = explanation.iter().flat_map(|it| it.story.iter().rev()).map(|step| &step.signals);
        let suspects = explanation.iter().flat_map(|it| it.suspects.iter().take(SUSPECTS));
        let named = steps.chain(suspects.map(|it| &it.signals)).flatten().cloned();
        let hits = self.waypoint_hits(cex).into_iter();
        let named = named.chain(hits.flat_map(|(waypoint, _)| self.signals_of(waypoint)));
        let near = if explanation.is_none() { self.signals_near(bad) } else { Vec::new() };
        let verb = if check.is_cover { "is met" } else { "fails" };
        let mut shown = vec![(format!("{} {verb}", check.name), bad)];
        for name in named.chain(near) {
            let word = || cairn_sva::parse(&name).and_then(|it| it.value(model, symbols)).ok();
            let node = symbols.signals.get(&name).map(|signal| signal.node).or_else(word);
            let is_new =
                |node: &NodeId| !model.sort(*node).is_array() && shown.iter().all(|it| it.1 != *node);
            let new = node.filter(is_new);
            shown.extend(new.map(|node| (name, node)));
            if shown.len() == MOST {
                break;
            }
        }
        shown
    }

    /// The signals that a node depends on, the nearest first.
    fn signals_near(&self, node: NodeId) -> Vec<String> {
        let Design { model, symbols } = &self.problem.design;
        let (names, cone) = (symbols.names(), cone::influence(model, [node]));
        let varying = cone.iter().filter(|(node, _)| model.as_const(*node).is_none());
        varying.filter_map(|(node, _)| Some(names.get(node)?.to_string())).collect()
    }

    /// The signals that a waypoint's predicate names.
    pub(crate) fn signals_of(&self, waypoint: &Waypoint) -> Vec<String> {
        let words =
            waypoint.candidate().predicate.split(|c: char| !c.is_alphanumeric() && !"_.$[]".contains(c));
        let signals = &self.problem.design.symbols.signals;
        let known = |word: &str| {
            let mut starts =
                [word].into_iter().chain(word.rmatch_indices(['[', '.']).map(|(end, _)| &word[..end]));
            starts.find(|name| signals.contains_key(*name)).map(String::from)
        };
        words.filter_map(known).collect()
    }
}
