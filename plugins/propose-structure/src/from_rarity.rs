//! Turns the conditions that random runs never meet into waypoints.

use cairn_sdk::exchange::{Candidate, Evidence, Miss, Rare};

use crate::{List, id};

/// How many places in the plans a condition gets: with no measure, and with one. A flag that is rare from every state
/// would otherwise lead from one copy of itself to the next.
const MOST_COPIES: [usize; 2] = [1, 3];

/// Adds a candidate for each rare condition that has a measure, or else for each that has none.
pub fn add(list: &mut List, miss: &Miss, after: Option<&String>, is_measured: bool) {
    let goal = miss.goal.as_ref().map_or("the target".into(), |id| format!("waypoint {id}"));
    for Rare { condition, measure, check, at } in &miss.rare {
        let copies = list.known.iter().filter(|it| it.predicate == *condition).count();
        let is_sought = |it: &Candidate| miss.goal.as_ref() == Some(&it.id) && it.predicate == *condition;
        if measure.is_some() != is_measured
            || copies >= MOST_COPIES[usize::from(is_measured)]
            || list.known.iter().any(is_sought)
        {
            continue;
        }
        let meaning = match check {
            Some(check) => format!("The check {check} waits for this, and it bears on {goal}"),
            None => format!("This bears on {goal}"),
        };
        let events = miss.events.iter().copied().map(Evidence::Event);
        let candidate = Candidate {
            id: check.as_ref().map_or_else(|| id(&condition.replace('!', "not "), ""), |check| id(check, "")),
            predicate: condition.clone(),
            measure: measure.iter().cloned().collect(),
            rationale: format!("{meaning}, but no random run got there."),
            evidence: at.iter().cloned().map(Evidence::Source).chain(events).collect(),
            ..Candidate::default()
        };
        list.add_chain(after, [candidate]);
    }
}
