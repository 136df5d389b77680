//! Turns what blocked a search into a waypoint with a measure.

use cairn_sdk::exchange::{Candidate, Evidence, Finding, Leg, Miss, Move};

use crate::{List, equals, id, plain};

/// Adds a chain of candidates, with a waypoint for each leg, for each gap that begins with a loop or else for each other.
pub fn add(list: &mut List, miss: &Miss, after: Option<&String>, has_loop: bool) {
    let goal = miss.goal.as_ref().map_or("The failure".into(), |id| format!("Waypoint {id}"));
    let candidate = |leg: &Leg, onward: &str| Candidate {
        evidence: miss.events.iter().copied().map(Evidence::Event).collect(),
        rationale: rationale(onward, leg),
        ..across(leg)
    };
    for finding in &miss.findings {
        let Finding::Gap { legs } = finding else { continue };
        let Some((last, earlier)) = legs
            .split_last()
            .filter(|_| legs[0].period.is_some() == has_loop && legs.iter().all(|leg| !leg.moves.is_empty()))
        else {
            continue;
        };
        // A gap that ends where the run already is has been tried.
        let here = list.known.iter().find(|known| Some(&known.id) == after);
        let is_there = |here: &Candidate| {
            here.predicate.split(" && ").next() == across(last).predicate.split(" && ").next()
        };
        if earlier.is_empty() && here.is_some_and(is_there) && last.period.is_none() {
            continue;
        }
        let earlier = earlier.iter().map(|leg| candidate(leg, "The next long stretch"));
        list.add_chain(after, earlier.chain([candidate(last, &goal)]));
        // Which of several free counters counts the others' rounds is a guess, so both orders compete.
        if let [leg @ Leg { period: None, .. }] = &legs[..] {
            let reversed = Leg { moves: leg.moves.iter().rev().cloned().collect(), ..leg.clone() };
            list.add_chain(after, [candidate(&reversed, &goal)]);
        }
    }
}

fn distance(Move { signal, to, rising, .. }: &Move) -> String {
    match rising {
        true => format!("{to} - {signal}"),
        false if plain(to) == "0" => format!("$unsigned({signal})"),
        false => format!("{signal} - {to}"),
    }
}

/// The waypoint at the end of a leg. Counters that move in step must be level from the start, so that is kept too, and
/// one of them is the measure for all.
fn across(Leg { moves, keep, period }: &Leg) -> Candidate {
    let lead = &moves[0];
    let (level, apart): (Vec<&Move>, Vec<&Move>) =
        moves[1..].iter().partition(|step| period.is_some() && step.distance == lead.distance);
    let relations = level.into_iter().map(|step| {
        match step.rising == lead.rising && plain(&step.to) == plain(&lead.to) {
            true => format!("{} == {}", step.signal, lead.signal),
            false => format!("{} == {}", distance(step), distance(lead)),
        }
    });
    let on_course: Vec<String> = keep.iter().cloned().chain(relations).collect();
    let off_course = (!on_course.is_empty()).then(|| format!("!({})", on_course.join(" && ")));
    let arrived = moves.iter().map(|step| equals(&step.signal, &step.to));
    Candidate {
        id: id(&lead.signal, &lead.to),
        predicate: arrived.chain(keep.iter().cloned()).collect::<Vec<_>>().join(" && "),
        measure: off_course.into_iter().chain([lead].into_iter().chain(apart).map(distance)).collect(),
        ..Candidate::default()
    }
}

fn rationale(onward: &str, Leg { moves, keep, period }: &Leg) -> String {
    let way = |step: &Move| match step.distance {
        0 => format!("{} starts from {} just then", step.signal, plain(&step.to)),
        _ => format!("{} has gone from {} to {}", step.signal, plain(&step.from), plain(&step.to)),
    };
    let ways: Vec<String> = moves.iter().map(way).collect();
    let mut text = format!("{onward} is a few cycles away once {}", ways.join(" and "));
    if !keep.is_empty() {
        text += &format!(", with {}", keep.join(" and "));
    }
    match period {
        Some(1) => text + ". Repeating one cycle leads there.",
        Some(period) => text + &format!(". Repeating a loop of {period} cycles leads there."),
        None => text + ".",
    }
}
