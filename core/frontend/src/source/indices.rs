//! Rewrites the indices that slang would take otherwise than they are meant. The syntax tree tells which.

use std::collections::{BTreeMap, BTreeSet};

use cairn_sva::token::{Token, closing, split};

use super::rewrite::code;
use super::site::variable_start;

/// The pattern that saturates an index, so that one far out of every range stays so when slang cuts it to 32 bits.
const SATURATED: &str = "(((%) > 1073741823 || (%) < 0 && (%) < -1073741824) && $bits(%) >= 32 \
                         ? type(%)'(1073741823) : (%))";
/// The pattern that wraps an index: it counts from the array's lowest, and loses the bits that the array does not need.
const WRAPPED: &str = "$low(%) + ($unsigned(%) - $low(%) & 2 ** $clog2($size(%)) - 1)";
/// The pattern that gives one bound of a range, or the other if the range goes the wrong way.
const ORDERED: &str = "((int'(%) - int'(%)) * $increment(%) < 0 ? int'(%) : int'(%))";
const TYPE_ENDS: [&str; 11] =
    ["]", "}", "reg", "logic", "wire", "integer", "signed", "unsigned", "input", "output", "var"];

/// The indices to rewrite, for each module.
pub type Indices = BTreeMap<String, InModule>;

#[derive(Clone, Default, PartialEq)]
pub struct InModule {
    /// The names that an index of over 31 bits reads.
    pub wide: BTreeSet<String>,
    /// The arrays around which an index wraps, as under Yosys's own reader.
    pub wrapped: BTreeSet<String>,
    /// The wrapped arrays that have a constant index past the end, which Yosys may also drop.
    pub overrun: BTreeSet<String>,
    /// Whether a range is selected the wrong way round: in a branch that never runs, or for Yosys's own reader.
    pub has_reversed_ranges: bool,
}

impl InModule {
    pub fn rewrite<'t>(&self, tokens: &[Token<'t>]) -> Vec<Token<'t>> {
        let (mut result, mut at, mut depth) = (Vec::new(), 0, 0);
        while let Some(token) = tokens.get(at) {
            let is_loop_header = token.is("foreach");
            let close =
                (token.is("[") || is_loop_header).then(|| closing(tokens, at + usize::from(is_loop_header)));
            let close = close.flatten();
            match close.filter(|_| !is_loop_header) {
                Some(close) => {
                    let (inside, before) = (self.rewrite(&tokens[at + 1..close]), &tokens[..at]);
                    let is_select =
                        self.has_reversed_ranges && !tokens.get(close + 1).is_some_and(Token::is_name);
                    let range = is_select.then(|| ordered(&inside, before, depth)).flatten();
                    let index = range.unwrap_or_else(|| self.index(inside, before, depth));
                    result.extend([token.clone()].into_iter().chain(index).chain([tokens[close].clone()]));
                }
                None => result.extend_from_slice(&tokens[at..=close.unwrap_or(at)]),
            }
            depth += if close.is_some() { 0 } else { token.nesting() };
            at = close.unwrap_or(at) + 1;
        }
        result
    }

    /// Rewrites the index between the brackets that follow `before`, which is inside `depth` others.
    fn index<'t>(&self, inside: Vec<Token<'t>>, before: &[Token<'t>], depth: i32) -> Vec<Token<'t>> {
        let base = ["+:", "-:"].map(|symbol| split(&inside, symbol).first().map_or(0, |part| part.len()));
        let (index, width) = inside.split_at(base[0].min(base[1]));
        let is_range = split(index, ":").len() > split(index, "?").len();
        if index.is_empty() || is_range || index.iter().any(|token| token.is_any(&["++", "--"])) {
            return inside;
        }
        let is_among =
            |names: &BTreeSet<String>, token: &Token| names.contains(token.text.trim_start_matches('\\'));
        let array = &before[path_start(before)..];
        let is_wrapped = array.last().is_some_and(|name| is_among(&self.wrapped, name))
            && width.is_empty()
            && !is_declaration(&before[..before.len() - array.len()], depth);
        let rewritten = match index[0].place {
            place if is_wrapped => code(place, WRAPPED, &[array, index, array, array]),
            place if index.iter().any(|it| is_among(&self.wide, it)) => code(place, SATURATED, &[index; 6]),
            _ => return inside,
        };
        [&rewritten, width].concat()
    }
}

/// A range of the variable at the end of `before`, in a form that is valid for any bounds.
fn ordered<'t>(inside: &[Token<'t>], before: &[Token<'t>], depth: i32) -> Option<Vec<Token<'t>>> {
    let ([left, right], start) = (split(inside, ":").try_into().ok()?, variable_start(before, before.len())?);
    let (array, place) = (&before[start..], inside[0].place);
    let bound = |own, other| code(place, ORDERED, &[left, right, array, other, own]);
    (split(inside, "?").len() == 1 && !is_declaration(&before[..start], depth))
        .then(|| code(place, "% : %", &[&bound(left, right), &bound(right, left)]))
}

/// Where the name at the end of some tokens starts, as in `lane[2].u.words`.
fn path_start(tokens: &[Token]) -> usize {
    let mut start = tokens.len().saturating_sub(1);
    while start > 1 && tokens[start - 1].is_any(&[".", "::"]) {
        let mut depth = 0;
        let is_name = |&at: &usize| {
            depth += tokens[at].nesting();
            depth == 0 && !tokens[at].is("[")
        };
        start = (0..start - 1).rev().find(is_name).unwrap_or(0);
    }
    start
}

/// Whether a name that follows these tokens is being declared.
fn is_declaration(before: &[Token], depth: i32) -> bool {
    match before {
        [.., colon, _label] if colon.is(":") => false,
        [.., last] => last.is_any(&TYPE_ENDS) || last.is_name() || last.is(",") && depth == 0,
        [] => false,
    }
}
