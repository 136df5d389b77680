//! Which signals the waveform of a counterexample shows.

use cairn_hunt::Waypoint;
use cairn_model::{Model, NodeId, cone};

use super::Report;

/// The most signals that show at first, and the most in all.
const MOST_KEY: usize = 20;
const MOST: usize = 64;
/// The number of suspects whose signals are shown.
const SUSPECTS: usize = 3;

pub struct ShownSignal {
    pub name: String,
    pub node: NodeId,
    /// Whether it shows before the user asks for more signals.
    pub is_key: bool,
}

impl Report<'_> {
    /// The check, the signals of the story and the waypoints, and those nearest to the check. It may add nodes to `model`.
    pub(crate) fn shown_signals(&self, cex: usize, model: &mut Model) -> Vec<ShownSignal> {
        let (symbols, check) = (&self.problem.design.symbols, self.check_of(cex));
        let bad = model.bads[self.failures[cex].assertion()];
        let explanation = self.explanation(cex).map(|it| it.1);
        let steps = explanation.iter().flat_map(|it| it.story.iter().rev()).map(|step| &step.signals);
        let suspects = explanation.iter().flat_map(|it| it.suspects.iter().take(SUSPECTS));
        let named = steps.chain(suspects.map(|it| &it.signals)).flatten().cloned();
        let hits = self.waypoint_hits().into_iter().filter(|_| cex == 0);
        let named = named.chain(hits.flat_map(|(waypoint, _)| self.signals_of(waypoint)));
        let names = symbols.names();
        let near =
            cone::influence(model, [bad]).into_iter().filter(|(node, _)| model.as_const(*node).is_none());
        let near: Vec<_> = near.filter_map(|(node, _)| Some((names.get(&node)?.to_string(), node))).collect();
        let named = named.take(2 * MOST).filter_map(|name| {
            let word = || cairn_sva::parse(&name).and_then(|it| it.value(model, symbols)).ok();
            let node = symbols.signals.get(&name).map(|signal| signal.node).or_else(word)?;
            Some((name, node))
        });
        let verb = if check.is_cover { "is met" } else { "fails" };
        let listed: Vec<_> = [(format!("{} {verb}", check.name), bad)].into_iter().chain(named).collect();
        let key_count = if explanation.is_some() { listed.len() } else { usize::MAX };
        let mut shown: Vec<ShownSignal> = Vec::new();
        for (index, (name, node)) in listed.into_iter().chain(near).enumerate() {
            if shown.len() < MOST && !model.sort(node).is_array() && shown.iter().all(|it| it.node != node) {
                let is_key = index < key_count && shown.len() < MOST_KEY;
                shown.push(ShownSignal { name, node, is_key });
            }
        }
        shown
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
