//! What the latches show. One may be open to another, and in a ring some must be closed.

use cairn_model::symbols::Location;
use cairn_model::{NodeId, Substitution};

use super::draft::{Draft, may_hold};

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
    let with = |values: &[NodeId]| {
        latches.iter().zip(values).map(|(latch, value)| (latch.variable, *value)).collect::<Substitution>()
    };
    let mut values: Vec<_> = latches.iter().map(|latch| latch.state).collect();
    // At an edge, what samples a latch sees it as it was before that edge opened it.
    let mut stored = with(&values);
    for &state in draft.design.symbols.domains().iter().flat_map(|domain| &domain.states) {
        let next = stored.apply(model, model.states()[model.as_state(state).expect("it is a state")].next);
        model.set_next(state, next);
    }
    for check in draft.checks.iter_mut().filter(|check| check.is_immediate && check.domain.is_some()) {
        check.parts.iter_mut().chain([&mut check.enable]).for_each(|part| *part = stored.apply(model, *part));
    }
    let mut unsettled = None;
    for _ in 0..=LONGEST_RUN {
        let mut substitution = with(&values);
        let later: Vec<_> = latches.iter().map(|latch| substitution.apply(model, latch.shown)).collect();
        unsettled = (0..latches.len()).find(|&at| {
            values[at] != later[at] && {
                let is_same = model.equal(values[at], later[at]);
                let differs = model.not(is_same);
                may_hold(model, differs)
            }
        });
        if unsettled.is_none() {
            break;
        }
        values = later;
    }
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
    let substitution = with(&values);
    if let Some(Latch { name, at, .. }) = unsettled.map(|at| &latches[at]) {
        draft.refuse(at.clone(), format!("a combinational loop through the open latch `{name}`"));
    }
    draft.substitute(substitution);
}
