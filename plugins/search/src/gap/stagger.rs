//! Counters that step together and have different ways to go arrive together only if each starts late
//! enough. So the one with the longest way goes first, and each of the others joins it when it is level.

use super::{Leg, Move};

/// A leg up to each moment at which counters join, and one from the last to the end.
pub fn legs(mut leg: Leg) -> Vec<Leg> {
    leg.moves.sort_by_key(|step| std::cmp::Reverse(step.distance()));
    let mut ways: Vec<u64> = leg.moves.iter().map(Move::distance).chain([0]).collect();
    ways.dedup();
    let part = |ways: &[u64]| {
        let moves = leg.moves.iter().filter(|step| step.distance() >= ways[1]).map(|step| {
            let short_by = |way: u64| if step.rising { step.to - way } else { step.to + way };
            Move { from: short_by(ways[0].min(step.distance())), to: short_by(ways[1]), ..*step }
        });
        Leg { moves: moves.collect(), keep: leg.keep.clone(), period: Some(1) }
    };
    ways.windows(2).map(part).collect()
}
