//! The first cycles, in which a check must not fail for reading what has no meaning yet.

use std::collections::BTreeMap;

use cairn_model::symbols::Interface;
use cairn_model::{Design, NodeId, Substitution};

use super::before_reset::BeforeReset;
use super::draft::Draft;
use super::inputs::countdown;
use super::resets;

pub struct Startup {
    /// The values that have no meaning before reset, or `None` if the design has no reset.
    before_reset: Option<BeforeReset>,
    /// The substitution that gives the logic as it is once every reset is over.
    running: Substitution,
    /// The bit that is 1 in the first `n` cycles, by `n`.
    firsts: BTreeMap<u32, NodeId>,
    /// The bit from [`resets::inverted`]. A check that runs only while it is 1 should have run ever after.
    pub is_inverted: NodeId,
}

impl Startup {
    pub fn new(draft: &mut Draft) -> Startup {
        let is_inverted = resets::inverted(draft);
        let before_reset = draft.design.symbols.reset().is_some().then(|| BeforeReset::new(draft));
        let Design { model, symbols } = &mut draft.design;
        let mut running = Substitution::default();
        if let Interface::Rtl { resets, ports, .. } = &symbols.interface {
            for reset in resets {
                running.insert(reset.phase, model.boolean(false));
                let port = ports.iter().find(|port| port.name == reset.name).expect("a reset is a port");
                running.insert(port.node, model.boolean(!reset.active_high));
            }
        }
        Startup { before_reset, running, firsts: BTreeMap::new(), is_inverted }
    }

    /// A bit that is 1 when `bit` has no meaning in this cycle.
    pub fn is_meaningless(&mut self, draft: &mut Draft, bit: NodeId) -> NodeId {
        let model = &mut draft.design.model;
        let Some(before_reset) = &mut self.before_reset else { return model.boolean(false) };
        let released = self.running.apply(model, bit);
        before_reset.hides(model, bit, released)
    }

    /// A bit that is 1 when an attempt that starts in this cycle would go on from values that have no meaning. `states`
    /// are those of its monitor.
    pub fn is_false_start(&mut self, draft: &mut Draft, states: impl Iterator<Item = NodeId>) -> NodeId {
        let model = &mut draft.design.model;
        let Some(before_reset) = &mut self.before_reset else { return model.boolean(false) };
        let states: Vec<_> = states.filter_map(|node| Some(model.states()[model.as_state(node)?])).collect();
        let words = states.iter().filter(|state| !model.sort(state.node).is_array()).collect::<Vec<_>>();
        let mut idle: Substitution = words.iter().filter_map(|it| Some((it.node, it.init?))).collect();
        let is_spoilt = |state: &&cairn_model::State| {
            let next = idle.apply(model, state.next);
            before_reset.spoils(model, next)
        };
        let each: Vec<NodeId> = words.iter().map(is_spoilt).collect();
        model.any(each)
    }

    /// What a bit would be in this cycle if no reset were active.
    pub fn out_of_reset(&mut self, draft: &mut Draft, bit: NodeId) -> NodeId {
        self.running.apply(&mut draft.design.model, bit)
    }

    /// A bit that is 1 in the first `cycles` cycles.
    pub fn is_among_first(&mut self, draft: &mut Draft, cycles: u32) -> NodeId {
        if cycles == 0 {
            return draft.design.model.boolean(false);
        }
        *self.firsts.entry(cycles).or_insert_with(|| {
            let (left, holds) = countdown(&mut draft.design.model, cycles);
            draft.additions.push(("$skip".into(), left, None));
            holds
        })
    }
}
