//! The end points of a sequence, which `.triggered` and `.matched` read (IEEE 1800, 16.9.11 and 16.13.5).

use std::collections::BTreeMap;

use cairn_model::{Model, NodeId, Sort};

use super::automaton::Decision;
use super::clocks::Timing;
use super::derive::{Deriver, Halt, too_large};
use super::exits::Exits;
use super::term::{Interned, Terms};
use super::{MAX_STATES, Result, Setting, Spec, lower, malformed, unsupported};

/// The state that stands for a match in a move.
const MATCH: usize = usize::MAX;

/// A bit that is 1 in each cycle in which a match of the sequence ends, wherever that began, and the states that
/// this takes. With the tick of a `reader`, the bit is 1 from the next cycle until that clock has ticked.
pub fn end_point(
    model: &mut Model,
    spec: &Spec,
    setting: &Setting,
    reader: Option<NodeId>,
) -> Result<(NodeId, Vec<NodeId>)> {
    if !spec.variables.is_empty() {
        return unsupported("a local variable in a sequence whose end point is read");
    } else if spec.disable.is_some() || !spec.body.is_sequence() {
        return malformed("only a sequence has `.triggered` and `.matched`");
    }
    let timing = Timing::new(model, spec, setting)?;
    let exits = exits(model, spec, setting, &timing)?;
    let mut states = Vec::from_iter(exits[1..].iter().map(|_| model.add_cleared_state(Sort::Bv(1))));
    let mut arrivals = BTreeMap::<_, Vec<_>>::new();
    for (&bit, exits) in [&timing.enable].into_iter().chain(&states).zip(&exits) {
        exits
            .moves
            .iter()
            .for_each(|(&to, &when)| arrivals.entry(to).or_default().push(model.and(bit, when)));
    }
    for (state, &bit) in (1..).zip(&states) {
        let arrives = model.any(arrivals.remove(&state).unwrap_or_default());
        let next = model.ite(timing.tick, arrives, bit);
        model.set_next(bit, next);
    }
    let ends = model.any(arrivals.remove(&MATCH).unwrap_or_default());
    let ends = model.and(timing.tick, ends);
    let Some(reader) = reader else { return Ok((ends, states)) };
    let stored = model.add_cleared_state(Sort::Bv(1));
    let is_unread = model.and_not(stored, reader);
    let next = model.or(ends, is_unread);
    model.set_next(stored, next);
    states.push(stored);
    Ok((stored, states))
}

/// The moves of each thread of the sequence. Every match starts in state 0, and nothing leads there.
fn exits(model: &mut Model, spec: &Spec, setting: &Setting, timing: &Timing) -> Result<Vec<Exits>> {
    let (mut terms, mut rests, mut exits) = (Terms::new(model, &[]), Interned::new(), Vec::new());
    rests.items.push(lower::sequence(&mut terms, spec, setting, timing)?);
    let mut deriver = Deriver::new(terms, MAX_STATES);
    while let Some(&seq) = rests.items.get(exits.len()) {
        let decision = Decision::by(&mut deriver, &mut |deriver| {
            let mut next = Vec::new();
            for (rest, values) in deriver.threads(seq, Terms::KEPT)? {
                next.extend(deriver.terms.may_be_empty(rest).then_some((MATCH, values)));
                next.extend((rest != Terms::EMPTY).then(|| (rests.add(rest), values)));
            }
            deriver.charge(4 * (1 + next.len()))?;
            if rests.items.len() > MAX_STATES { Err(Halt::Refuse(too_large())) } else { Ok(Some(next)) }
        })?;
        exits.push(Exits::of(&mut deriver.terms, &decision, None));
    }
    Ok(exits)
}
