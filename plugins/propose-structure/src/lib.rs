//! Proposes waypoints from a design's counters, flags and findings. It reads no meaning into names.

mod from_gap;
mod landmark;
mod milestone;

use cairn_sdk::Proposer;
use cairn_sdk::exchange::{Candidate, Context, Occasion};
use cairn_sdk::model::{Design, Trace};

const MOST: usize = 5;

pub struct Structure;

cairn_sdk::proposer!(Structure);

impl Proposer for Structure {
    fn propose(design: &Design, context: &Context, trace: Option<&Trace>) -> Vec<Candidate> {
        let mut list = List {
            known: context.waypoints.iter().map(|waypoint| waypoint.candidate.clone()).collect(),
            new: 0,
        };
        match (&context.occasion, trace) {
            (Occasion::Miss(miss), _) => {
                from_gap::candidates(miss, context.path.last()).for_each(|c| drop(list.add(c)))
            }
            (Occasion::Failure, Some(trace)) => {
                milestone::add(&mut list, design, &landmark::all(design, context), trace)
            }
            _ => landmark::all(design, context)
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
}

impl List {
    /// Ranks a candidate and makes its id unique. Returns that id, or the id under which it is known.
    fn add(&mut self, mut candidate: Candidate) -> Option<String> {
        let same =
            |known: &&Candidate| (&known.predicate, &known.after) == (&candidate.predicate, &candidate.after);
        if let Some(known) = self.known.iter().filter(same).find(|known| known.measure == candidate.measure) {
            return Some(known.id.clone());
        } else if self.new == MOST {
            return None;
        }
        let numbered = (2..).map(|number| format!("{}.{number}", candidate.id));
        let mut ids = [candidate.id.clone()].into_iter().chain(numbered);
        let id = ids.find(|id| self.known.iter().all(|known| known.id != *id))?;
        self.new += 1;
        (candidate.id, candidate.rank) = (id.clone(), Some(self.new as u32));
        self.known.push(candidate);
        Some(id)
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
