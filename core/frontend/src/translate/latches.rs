//! What the latches show. One may be open to another, and in a ring some must be closed.

use cairn_model::symbols::{Location, Unknown};
use cairn_model::{Model, NodeId, Substitution};

use super::draft::{Draft, may_hold};
use crate::Refusal;
use crate::netlist::unmodelled::because_of;

/// The most latches in a row that can be open at once.
const LONGEST_RUN: usize = 32;

pub struct Latch {
    pub name: String,
    pub at: Option<Location>,
    pub state: NodeId,
    /// The input that holds the place of its variable, and what should be there, in terms of such inputs.
    pub variable: NodeId,
    pub shown: NodeId,
}

/// Resolves what the latches show: starts from the stored values, and lets them through until nothing can change.
pub fn resolve(draft: &mut Draft) {
    let (model, latches) = (&mut draft.design.model, &draft.latches);
    let values: Vec<_> = latches.iter().map(|latch| latch.state).collect();
    // At an edge, what samples a latch sees it as it was before that edge opened it.
    let mut stored = with(latches, &values);
    for &state in draft.design.symbols.domains().iter().flat_map(|domain| &domain.states) {
        let next = stored.apply(model, model.states()[model.as_state(state).expect("it is a state")].next);
        model.set_next(state, next);
    }
    for check in draft.checks.iter_mut().filter(|check| check.is_immediate && check.domain.is_some()) {
        check.parts.iter_mut().chain([&mut check.enable]).for_each(|part| *part = stored.apply(model, *part));
    }
    let mut shown: Vec<_> = latches.iter().map(|latch| latch.shown).collect();
    let values = loop {
        let unsettled = match settle(model, latches, &shown) {
            Ok(values) => break values,
            Err(unsettled) => unsettled,
        };
        for place in unsettled {
            let Latch { name, at, variable, .. } = &latches[place];
            let cause = Refusal {
                at: at.clone(),
                what: format!("a combinational loop through the open latch `{name}`"),
            };
            let (node, what) =
                (model.add_input(model.width(*variable)), format!("`{name}`, {}", because_of(&cause)));
            draft.design.symbols.unknowns.push(Unknown {
                node,
                what,
                at: cause.at,
                is_intended: false,
                is_unmodelled: true,
            });
            shown[place] = node;
        }
    };
    let mut names: Vec<_> = latches.iter().map(|latch| latch.name.as_str()).collect();
    names.dedup();
    if let Some(first) = latches.first() {
        let place = first.at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
        let more = if names.len() > 1 {
            format!(", as are {} more variables", names.len() - 1)
        } else {
            String::new()
        };
        draft.warnings.push(format!("{place}`{}` is a latch{more}", first.name));
    }
    let substitution = with(latches, &values);
    draft.substitute(substitution);
}

fn with(latches: &[Latch], values: &[NodeId]) -> Substitution {
    latches.iter().zip(values).map(|(latch, value)| (latch.variable, *value)).collect()
}

/// The values on which the latches settle, or else the latches that may still change after the longest run.
fn settle(model: &mut Model, latches: &[Latch], shown: &[NodeId]) -> Result<Vec<NodeId>, Vec<usize>> {
    let (mut values, mut round) = (Vec::from_iter(latches.iter().map(|latch| latch.state)), 0);
    loop {
        let mut substitution = with(latches, &values);
        let later: Vec<_> = shown.iter().map(|node| substitution.apply(model, *node)).collect();
        let may_change = |&at: &usize| {
            values[at] != later[at] && {
                let is_same = model.equal(values[at], later[at]);
                let differs = model.not(is_same);
                may_hold(model, differs)
            }
        };
        let mut unsettled = (0..latches.len()).filter(may_change).peekable();
        match unsettled.peek() {
            None => return Ok(values),
            Some(_) if round == LONGEST_RUN => return Err(unsettled.collect()),
            Some(_) => (values, round) = (later, round + 1),
        }
    }
}
