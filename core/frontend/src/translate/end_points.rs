//! The logic behind `.triggered` and `.matched`.

use cairn_model::{NodeId, Substitution};
use cairn_sva::temporal::{self, Directive, Setting};

use super::checks::Pending;
use super::draft::Draft;
use super::pasts::Past;
use super::probes;
use crate::source::{EndPoint, Hook, Role};

/// Takes the end points from among the checks, and puts the logic of each in its place holder.
pub fn resolve(draft: &mut Draft, hooks: &[Hook]) {
    let mut all = Vec::from_iter(draft.checks.extract_if(.., |it| it.end_point.is_some()));
    // An inner one has the later hook.
    all.sort_by_key(|pending| std::cmp::Reverse(pending.hook));
    let (mut inner, mut holes) = (Substitution::default(), Vec::new());
    for mut pending in all {
        let past = pending.end_point.take().expect("it is an end point");
        let Some(Role::EndPoint(end_point)) = past.hook.map(|hook| &hooks[hook].role) else {
            unreachable!("its hook is that of an end point")
        };
        match build(draft, &pending, &past, end_point, &mut inner) {
            Ok(value) => {
                inner.insert(past.hole, value);
                holes.push((past.hole, value));
            }
            Err(why) => draft.unbuilt.push((past, why)),
        }
    }
    if !holes.is_empty() {
        draft.substitute(holes.into_iter().collect());
    }
}

/// Builds an end point, and returns its value. `inner` has the values of the end points that it may read.
fn build(
    draft: &mut Draft,
    pending: &Pending,
    past: &Past,
    EndPoint { spec, edges, is_matched, .. }: &EndPoint,
    inner: &mut Substitution,
) -> Result<NodeId, String> {
    if let Some(why) = pending.obstacle {
        return Err(why.into());
    }
    let mut leaves =
        Vec::from_iter(pending.parts.iter().map(|&part| inner.apply(&mut draft.design.model, part)));
    let gates = leaves.split_off(spec.leaves.len());
    let count = spec.clocks.len() + usize::from(*is_matched);
    let mut ticks = probes::ticks(draft, count, edges, &pending.domains, &gates);
    let (reader, model) = (ticks.pop_if(|_| *is_matched), &mut draft.design.model);
    let (directive, enable, variables) = (Directive::Cover, model.boolean(true), Vec::new());
    let setting = Setting { directive, leaves, variables, ticks, enable, may_guess: false, bound: None };
    let (value, states) = temporal::end_point(model, spec, &setting, reader).map_err(|it| it.to_string())?;
    // Like a `$past`, a match that began before reset may show values that have no meaning.
    draft.samples.extend(&states);
    let name = format!("{}$triggered", past.scope);
    draft.additions.extend(states.into_iter().map(|state| (name.clone(), state, Some(past.at.clone()))));
    Ok(value)
}
