//! Clocking events.

use super::leaf::METHODS;
use super::{Result, unsupported};
use crate::token::{Token, closing, join, split};

/// A clock, which ticks at any of its edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Event<'t> {
    pub edges: Vec<Edge<'t>>,
}

#[derive(Clone, Debug)]
pub struct Edge<'t> {
    pub rising: bool,
    pub signal: Vec<Token<'t>>,
    /// The condition after `iff`, which is empty if there is none.
    pub gate: Vec<Token<'t>>,
    /// Whether the event is any change of the signal. Two edges stand for that only if the signal has one bit.
    pub is_any_change: bool,
}

/// Whether two runs of tokens have the same text, wherever they stand.
pub(super) fn is_same(one: &[Token], other: &[Token]) -> bool {
    one.iter().map(|token| &token.text).eq(other.iter().map(|token| &token.text))
}

impl PartialEq for Edge<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.rising == other.rising
            && is_same(&self.signal, &other.signal)
            && is_same(&self.gate, &other.gate)
    }
}

impl<'t> Event<'t> {
    /// The event's edge, if it has only one and no `iff`.
    pub fn plain_edge(&self) -> Option<&Edge<'t>> {
        self.edges.first().filter(|edge| self.edges.len() == 1 && edge.gate.is_empty())
    }
}

/// Parses a clocking event from what follows `@`, without its brackets.
pub fn event<'t>(tokens: &[Token<'t>]) -> Result<Event<'t>> {
    let refuse = |what| unsupported(format!("the clocking event `{}`, which {what}", join(tokens)));
    if tokens.windows(2).any(|pair| pair[0].is(".") && pair[1].is_any(&METHODS)) {
        return refuse("depends on a sequence");
    }
    let parts = split(unbracketed(tokens), ",").into_iter().flat_map(|part| split(part, "or"));
    match parts.map(edges).collect::<Option<Vec<_>>>().map(|edges| edges.concat()) {
        Some(edges) if !edges.is_empty() => Ok(Event { edges }),
        _ => refuse("is neither an edge nor the name of a signal"),
    }
}

fn unbracketed<'a, 't>(tokens: &'a [Token<'t>]) -> &'a [Token<'t>] {
    match tokens {
        [open, inside @ .., _] if open.is("(") && closing(tokens, 0) == Some(tokens.len() - 1) => inside,
        _ => tokens,
    }
}

/// The edges of an event that has no `or`.
fn edges<'t>(tokens: &[Token<'t>]) -> Option<Vec<Edge<'t>>> {
    let (change, gate) = match split(unbracketed(tokens), "iff")[..] {
        [change] => (change, &[][..]),
        [change, gate @ [_, ..]] => (change, gate),
        _ => return None,
    };
    let (directions, signal): (&[bool], _) = match change {
        [global] if global.is("$global_clock") => (&[true], change),
        [name] if name.is_name() => (&[true, false], change),
        [word, signal @ ..] if word.is("posedge") => (&[true], signal),
        [word, signal @ ..] if word.is("negedge") => (&[false], signal),
        [word, signal @ ..] if word.is("edge") => (&[true, false], signal),
        _ => return None,
    };
    let is_any_change = change[0].is_name();
    let edge = |&rising| Edge { rising, signal: signal.to_vec(), gate: gate.to_vec(), is_any_change };
    (!signal.is_empty()).then(|| directions.iter().map(edge).collect())
}
