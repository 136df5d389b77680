//! The registers behind `$past` and its kin, and what they hold before the first cycle.
//!
//! That is the expression's initial value if it is constant, and otherwise any one value. Under a SymbiYosys
//! script each call in an immediate check has any value of its own, as it has there.

use std::collections::{BTreeMap, HashMap};

use cairn_model::symbols::Location;
use cairn_model::{Design, NodeId, Op, State, Substitution, cone};
use cairn_sva::temporal;

use super::draft::Draft;
use crate::Recipe;

/// A `$past` that Yosys has not lowered.
pub struct Past {
    /// The input that holds the place of the result.
    pub hole: NodeId,
    pub value: NodeId,
    pub gate: NodeId,
    pub depth: NodeId,
    pub at: Location,
    pub hook: Option<usize>,
    pub scope: String,
    /// The domain of each edge of its clock.
    pub domains: Vec<Option<usize>>,
    pub is_concurrent: bool,
}

/// Gives each state its initial value where that is a constant, and each two-state input its default, 0.
fn at_start(draft: &mut Draft) -> Substitution {
    let model = &mut draft.design.model;
    let is_word =
        |init: &NodeId, state| model.as_const(*init).is_some() && model.sort(*init) == model.sort(state);
    let first = |it: &State| Some((it.node, it.init.filter(|init| is_word(init, it.node))?));
    let mut values: Vec<_> = model.states().iter().filter_map(first).collect();
    for &node in &draft.two_state {
        values.extend(
            matches!(model.op(node), Op::Input(_)).then(|| (node, model.number(model.width(node), 0))),
        );
    }
    values.into_iter().collect()
}

/// Gives the registers that Yosys has made their initial values. The ticks must still be place holders.
pub fn start_own(draft: &mut Draft, recipe: &Recipe) {
    let mut has_news = recipe.script.is_none() && !draft.own_pasts.is_empty();
    while std::mem::take(&mut has_news) {
        let mut first = at_start(draft);
        let Design { model, symbols } = &mut draft.design;
        symbols.domains().iter().for_each(|domain| first.insert(domain.tick, model.boolean(true)));
        for &node in &draft.own_pasts {
            let state = model.states()[model.as_state(node).expect("it is a register")];
            let value = first.apply(model, state.next);
            if state.init.is_none() && model.as_const(value).is_some() {
                model.set_init(node, value);
                let domain = symbols.domains().iter().position(|domain| domain.states.contains(&node));
                draft.unfounded.insert(node, domain);
                has_news = true;
            }
        }
    }
}

pub fn build(draft: &mut Draft, recipe: &Recipe) {
    let (mut at_start, mut inner) = (at_start(draft), Substitution::default());
    let (mut holes, mut built) = (Vec::new(), HashMap::new());
    let mut shared = if recipe.script.is_none() { draft.own_pasts.clone() } else { Vec::new() };
    draft.samples.extend(&draft.own_pasts);
    // An inner one has the earlier hook.
    let mut pasts = std::mem::take(&mut draft.pasts);
    pasts.sort_by_key(|past| past.hook);
    for past in pasts {
        let edges = Vec::from_iter(past.domains.iter().map(|&domain| draft.tick(domain)));
        let Design { model, symbols } = &mut draft.design;
        let (tick, is_standard) = (model.any(edges), past.is_concurrent || recipe.script.is_none());
        let (value, tick) = (inner.apply(model, past.value), model.and(tick, past.gate));
        let first =
            Some(at_start.apply(model, past.value)).filter(|it| is_standard && model.as_const(*it).is_some());
        first.into_iter().for_each(|first| at_start.insert(past.hole, first));
        let key = (value, past.depth, tick, first, (!is_standard).then_some(past.hole));
        let (node, mut states) =
            match built.entry(key).or_insert_with(|| temporal::past(model, value, past.depth, tick, first)) {
                Ok((node, states)) => (*node, std::mem::take(states)),
                Err(obstacle) => {
                    draft.unbuilt.push((past, obstacle.to_string()));
                    continue;
                }
            };
        holes.push((past.hole, node));
        inner.insert(past.hole, node);
        shared.extend(states.iter().filter(|_| is_standard));
        draft.unfounded.extend(states.iter().map(|&state| (state, past.domains[0])));
        let is_shift = model.as_const(past.gate).is_some() && states.last() == Some(&node);
        draft.samples.extend(states.iter().filter(|_| is_shift));

        let is_reset = || {
            let own = symbols.resets().iter().flat_map(|reset| symbols.signals.get(&reset.name));
            let own = cone::combinational(model, own.map(|signal| signal.node));
            let mut leaves = cone::combinational(model, [value]);
            leaves.retain(|&node| matches!(model.op(node), Op::Input(_) | Op::State(_)));
            !leaves.is_empty() && leaves.iter().all(|leaf| own.contains(leaf))
        };
        if states.len() > 1 && first.is_some() && is_reset() {
            let [no, yes] = [false, true].map(|it| model.boolean(it));
            let (is_early, more) =
                temporal::past(model, no, past.depth, tick, Some(yes)).expect("it is a smaller one");
            draft.prehistory.push([node, is_early]);
            states.extend(more);
        }
        let name = format!("{}$past", past.scope);
        draft.additions.extend(states.into_iter().map(|state| (name.clone(), state, Some(past.at.clone()))));
    }
    draft.substitute(holes.into_iter().collect());
    merge(draft, shared);
}

/// Makes one register of those that sample the same value alike, so that they agree before the first cycle.
fn merge(draft: &mut Draft, mut states: Vec<NodeId>) {
    loop {
        let (model, mut known) = (&draft.design.model, HashMap::new());
        let twin = |&node: &NodeId| {
            let state = model.states()[model.as_state(node).expect("it is a register")];
            let sample = match *model.op(state.next) {
                Op::Ite(tick, value, kept) if kept == node => (Some(tick), value),
                _ => (None, state.next),
            };
            Some((node, *known.entry((sample, state.init)).or_insert(node))).filter(|it| it.0 != it.1)
        };
        let twins: BTreeMap<NodeId, NodeId> = states.iter().filter_map(twin).collect();
        if twins.is_empty() {
            return;
        }
        draft.samples.retain(|state| !twins.contains_key(state));
        states.retain(|state| !twins.contains_key(state));
        draft.additions.retain(|(_, state, _)| !twins.contains_key(state));
        draft.substitute(twins.into_iter().collect());
    }
}
