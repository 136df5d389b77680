//! Proposes waypoints from a design's counters, flags and findings. It reads no meaning into names.

mod ascent;
mod from_gap;
mod from_rarity;
mod landmark;
mod milestone;

use cairn_sdk::Proposer;
use cairn_sdk::exchange::{Candidate, Context, Occasion};
use cairn_sdk::model::{Design, Trace};
use cairn_search::shape::Shape;

/// The most candidates, or chains of them, in one proposal.
const MOST: usize = 10;
/// The most of them that only mark a point on a trace.
const MOST_MARKS: usize = 5;

pub struct Structure;

cairn_sdk::proposer!(Structure);

impl Proposer for Structure {
    fn propose(design: &'static Design, context: &Context, trace: Option<&Trace>) -> Vec<Candidate> {
        let known = context.waypoints.iter().map(|waypoint| waypoint.candidate.clone()).collect();
        let mut list = List { known, new: 0, most: if trace.is_some() { MOST_MARKS } else { MOST } };
        let bads = design.symbols.assertions.iter().zip(&design.model.bads);
        let bads = bads.filter(|(check, _)| context.target.contains(&check.name)).map(|(_, &bad)| bad);
        let shape = || Shape::of_goal(&design.model, bads);
        match (&context.occasion, trace) {
            (Occasion::Miss(miss), _) => {
                // A gap that repeats no loop is a guess, and a condition with no measure is only a wish.
                for is_sure in [true, false] {
                    from_gap::add(&mut list, miss, context.path.last(), is_sure);
                    from_rarity::add(&mut list, miss, context.path.last(), is_sure);
                }
            }
            (Occasion::Failure, Some(trace)) => milestone::add(&mut list, design, &shape(), context, trace),
            _ => landmark::all(design, &shape())
                .iter()
                .for_each(|landmark| drop(list.add(landmark.candidate()))),
        }
        list.known.split_off(context.waypoints.len())
    }
}

/// The hunt's candidates, with this proposal's at the end.
struct List {
    known: Vec<Candidate>,
    new: usize,
    most: usize,
}

impl List {
    /// Adds a candidate, and returns the id that it is given or is known by. `None` once there are enough.
    fn add(&mut self, candidate: Candidate) -> Option<String> {
        let after = candidate.after.first().cloned();
        self.add_chain(after.as_ref(), [candidate])
    }

    /// Like `add`, for a candidate that only marks a point on a trace, so that its measure makes no difference.
    fn mention(&mut self, candidate: Candidate) -> Option<String> {
        let same =
            self.known.iter().find(|known| known.predicate == candidate.predicate && known.after.is_empty());
        same.map(|known| known.id.clone()).or_else(|| self.add(candidate))
    }

    /// Adds a chain, and returns the id of its last link. The links share one rank, and each gets an id of its own.
    fn add_chain(
        &mut self,
        after: Option<&String>,
        chain: impl IntoIterator<Item = Candidate>,
    ) -> Option<String> {
        let (mut last, count) = (after.cloned(), self.known.len());
        for mut candidate in chain {
            candidate.after = last.into_iter().collect();
            let meaning = |c: &Candidate| (c.predicate.clone(), c.after.clone(), c.measure.clone());
            if let Some(known) = self.known.iter().find(|known| meaning(known) == meaning(&candidate)) {
                last = Some(known.id.clone());
                continue;
            } else if self.new == self.most {
                return None;
            }
            let numbered = (2..).map(|number| format!("{}.{number}", candidate.id));
            let mut ids = [candidate.id.clone()].into_iter().chain(numbered);
            last = ids.find(|id| self.known.iter().all(|known| known.id != *id));
            self.known.push(Candidate { id: last.clone()?, rank: Some(self.new as u32 + 1), ..candidate });
        }
        self.new += usize::from(self.known.len() > count);
        last
    }
}

/// `signal == value`, or just the signal or its negation where it is one bit.
fn equals(signal: &str, value: &str) -> String {
    match value {
        "1'b1" => signal.to_string(),
        "1'b0" => format!("!{signal}"),
        _ => format!("{signal} == {value}"),
    }
}

/// A value without its width or scope, for prose.
fn plain(value: &str) -> &str {
    value
        .rsplit_once('\'')
        .map_or(value.rsplit(['.', ':']).next().unwrap_or(value), |(_, digits)| &digits[1..])
}

/// A short id for a register's having a value.
fn id(signal: &str, value: &str) -> String {
    let words = format!("{signal} {}", plain(value));
    let words: Vec<&str> =
        words.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|w| !w.is_empty()).collect();
    let id = words[words.len().saturating_sub(3)..].join("-");
    id[id.len().saturating_sub(48)..].to_string()
}
