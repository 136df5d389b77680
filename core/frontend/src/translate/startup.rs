//! The first cycles, in which a check must not fail for reading what has no meaning yet.
//!
//! Before a reset has acted, that is each uninitialised state and each `$past`. A failure that does not depend
//! on them stands, and so does one of an attempt that only started then.

use std::collections::BTreeMap;

use cairn_model::symbols::Interface;
use cairn_model::{Design, NodeId, Sort, Substitution};

use super::draft::Draft;
use super::inputs::countdown;
use super::resets;
use super::ternary::{Masks, repeated};

pub struct Startup {
    /// `None` if the design has no reset.
    before_reset: Option<BeforeReset>,
    /// Of the values from before the first cycle that a `$past` of a reset makes up.
    prehistory: Masks,
    /// Gives the logic as it is once every reset is over.
    running: Substitution,
    /// For a number of cycles, the bit that is 1 in so many from the start.
    firsts: BTreeMap<u32, NodeId>,
    /// See [`resets::inverted`]. What runs only then is what should have run ever after.
    pub is_inverted: NodeId,
}

struct BeforeReset {
    /// One bit: every reset is in its first cycles, and may not have acted yet.
    holds: NodeId,
    /// Gives the logic as it is then.
    logic: Substitution,
    masks: Masks,
}

impl Startup {
    pub fn new(draft: &mut Draft) -> Startup {
        let is_inverted = resets::inverted(draft);
        let before_reset = draft.design.symbols.reset().is_some().then(|| BeforeReset::new(draft));
        let Design { model, symbols } = &mut draft.design;
        let made_up = draft
            .prehistory
            .iter()
            .map(|&[past, is_early]| (past, repeated(model, is_early, model.width(past))));
        let (prehistory, mut running) = (made_up.collect(), Substitution::default());
        if let Interface::Rtl { resets, ports, .. } = &symbols.interface {
            for reset in resets {
                running.insert(reset.phase, model.boolean(false));
                let port = ports.iter().find(|port| port.name == reset.name).expect("a reset is a port");
                running.insert(port.node, model.boolean(!reset.active_high));
            }
        }
        Startup { before_reset, prehistory, running, firsts: BTreeMap::new(), is_inverted }
    }

    /// One bit: `bit` has no meaning in this cycle.
    pub fn is_meaningless(&mut self, draft: &mut Draft, bit: NodeId) -> NodeId {
        let model = &mut draft.design.model;
        let Some(BeforeReset { holds, logic, masks }) = &mut self.before_reset else {
            return model.boolean(false);
        };
        let in_reset = logic.apply(model, bit);
        let mask = masks.of(model, in_reset);
        let (early, made_up) = (model.and(*holds, mask), self.prehistory.of(model, bit));
        model.or(early, made_up)
    }

    /// What a bit would be in this cycle if no reset were active.
    pub fn out_of_reset(&mut self, draft: &mut Draft, bit: NodeId) -> NodeId {
        self.running.apply(&mut draft.design.model, bit)
    }

    /// One bit that is 1 in so many cycles from the start.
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

impl BeforeReset {
    /// The states that this adds have no name, so they go with the logic that needs none of them.
    fn new(draft: &mut Draft) -> BeforeReset {
        let Design { model, symbols } = &mut draft.design;
        let (states, always) = (model.states().to_vec(), model.boolean(true));
        let mut until_tick = |tick| {
            let (waits, always) = (model.add_state(Sort::Bv(1)), model.boolean(true));
            let next = model.and_not(waits, tick);
            model.set_init(waits, always);
            model.set_next(waits, next);
            waits
        };
        // In cycles, a reset acts at the end of the first. In steps, it acts at each domain's first edge.
        let waiting: Vec<NodeId> = symbols.domains().iter().map(|domain| until_tick(domain.tick)).collect();
        let is_first = until_tick(always);
        let in_reset = model.all(symbols.resets().iter().map(|reset| reset.phase));
        let (holds, unclocked) = match symbols.steps {
            Some(_) => (in_reset, is_first),
            None if symbols.resets().iter().any(|reset| reset.cycles == 1) => (in_reset, always),
            None => (is_first, always),
        };
        let members = symbols
            .domains()
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.states.iter().map(move |&state| (state, at)));
        let members: BTreeMap<NodeId, usize> = members.collect();
        let forgotten = states.iter().filter(|it| it.init.is_none() && !draft.chosen.contains(&it.node));
        let forgotten = forgotten.map(|state| (state.node, members.get(&state.node).copied()));
        let mask = |(state, domain): (NodeId, Option<usize>)| {
            (state, repeated(model, domain.map_or(unclocked, |at| waiting[at]), model.width(state)))
        };
        let masks = forgotten.chain(draft.unfounded.clone()).map(mask).collect();
        let logic = symbols.resets().iter().map(|reset| (reset.phase, always)).collect();
        BeforeReset { holds, logic, masks }
    }
}
