//! Turns what blocked a search into a waypoint with a measure.

use cairn_sdk::exchange::{Candidate, Evidence, Fact, Finding, Miss, Move};

use crate::{equals, id, plain};

pub fn candidates<'m>(miss: &'m Miss, after: Option<&'m String>) -> impl Iterator<Item = Candidate> + 'm {
    miss.findings.iter().flat_map(move |finding| {
        let Finding::Gap { moves, keep, period } = finding else { return Vec::new() };
        // Which of several free counters counts the others' rounds is a guess, so both orders compete.
        let reversed = (period.is_none() && moves.len() > 1).then(|| moves.iter().rev().cloned().collect());
        let candidate = |moves: Vec<Move>| Candidate {
            after: after.cloned().into_iter().collect(),
            evidence: miss.events.iter().copied().map(Evidence::Event).collect(),
            rationale: rationale(miss, &moves, keep, *period),
            ..across(&moves, keep)
        };
        [moves.clone()].into_iter().chain(reversed).filter(|moves| !moves.is_empty()).map(candidate).collect()
    })
}

fn conjunction(facts: &[Fact]) -> Vec<String> {
    facts.iter().map(|fact| equals(&fact.signal, &fact.value)).collect()
}

fn across(moves: &[Move], keep: &[Fact]) -> Candidate {
    let kept = conjunction(keep);
    let arrived = moves.iter().map(|step| equals(&step.signal, &step.to));
    let distance = |Move { signal, to, rising, .. }: &Move| match rising {
        true => format!("{to} - {signal}"),
        false if plain(to) == "0" => format!("$unsigned({signal})"),
        false => format!("{signal} - {to}"),
    };
    let unkept = (!kept.is_empty()).then(|| format!("!({})", kept.join(" && ")));
    Candidate {
        id: id(&moves[0].signal, &moves[0].to),
        predicate: arrived.chain(kept).collect::<Vec<_>>().join(" && "),
        measure: unkept.into_iter().chain(moves.iter().map(distance)).collect(),
        ..Candidate::default()
    }
}

fn rationale(miss: &Miss, moves: &[Move], keep: &[Fact], period: Option<u32>) -> String {
    let goal = miss.goal.as_ref().map_or("The failure".into(), |id| format!("Waypoint {id}"));
    let way =
        |step: &Move| format!("{} has gone from {} to {}", step.signal, plain(&step.from), plain(&step.to));
    let mut text = format!(
        "{goal} is a few cycles away once {}",
        moves.iter().map(way).collect::<Vec<_>>().join(" and ")
    );
    if !keep.is_empty() {
        text += &format!(", with {}", conjunction(keep).join(" and "));
    }
    match period {
        Some(1) => text + ". Repeating one cycle leads there.",
        Some(period) => text + &format!(". Repeating a loop of {period} cycles leads there."),
        None => text + ".",
    }
}
