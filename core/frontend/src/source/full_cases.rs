//! To Yosys's own reader, a full case that matches nothing makes an `x` of all that its branches assign with `=`.
//! This gives each such case a `default` that says so.

use std::collections::BTreeMap;

use cairn_sva::token::{ASSIGNMENTS, Place, Token, closing};

use super::actions::before;
use super::rewrite::code;
use super::skeleton::{self, Kind, Node, is_declaration};

const MARKS: [&str; 3] = ["unique", "priority", "full_case"];

pub fn complete<'t>(tokens: Vec<Token<'t>>) -> Vec<Token<'t>> {
    let has_marks = tokens.iter().any(|token| token.is_any(&MARKS));
    let items = has_marks.then(|| skeleton::items(&tokens).ok()).flatten().unwrap_or_default();
    let default = |case: &Node| {
        (case.range.end - 1, code(tokens[case.head].place, "default: %", &[&erasure(&tokens, case)]))
    };
    let cases = items.iter().flat_map(Node::descendants).filter(|node| is_open(&tokens, node));
    let mut defaults: BTreeMap<usize, _> = cases.map(default).collect();
    let all = tokens.into_iter().enumerate();
    all.flat_map(|(at, token)| defaults.remove(&at).into_iter().flatten().chain([token])).collect()
}

/// The full decisions that this cannot complete: an `if`, and a case that calls a task or makes a latch of `<=`.
pub fn incomplete(tokens: &[Token], items: &[Node]) -> Vec<Place> {
    let mut places = Vec::new();
    for process in items.iter().flat_map(Node::descendants).filter(|it| it.kind == Kind::Process) {
        let is_clocked = tokens[process.range.clone()].iter().any(|it| it.is_any(&["posedge", "negedge"]));
        let is_opaque = |node: &Node| {
            let own = &tokens[node.head..node.range.end];
            let is_call = matches!(own, [name, next, ..] if name.is_name() && next.is_any(&["(", ";"]));
            let is_delayed = before(own, "<=").len() < before(own, "=").len();
            node.kind == Kind::Simple && (is_call || is_delayed && !is_clocked)
        };
        for node in process.descendants() {
            let is_full = tokens[node.range.start..node.head].iter().any(|token| token.is("full_case"));
            if is_full && tokens[node.head].is("if")
                || is_open(tokens, node) && node.descendants().into_iter().any(is_opaque)
            {
                places.push(tokens[node.head].place);
            }
        }
    }
    places
}

/// Whether a statement is a full case with no `default`.
fn is_open(tokens: &[Token], node: &Node) -> bool {
    let is_default = |item: &Node| tokens[..item.range.start].iter().rev().take(2).any(|it| it.is("default"));
    node.kind == Kind::Choice
        && tokens[node.range.end - 1].is("endcase")
        && tokens[node.head..].iter().take(2).any(|token| token.is_any(&["case", "casex", "casez"]))
        && tokens[node.range.start..=node.head].iter().any(|token| token.is_any(&MARKS))
        && !node.children.iter().any(is_default)
}

/// A statement that makes an `x` of all that `node` assigns with `=`.
fn erasure<'t>(tokens: &[Token<'t>], node: &Node) -> Vec<Token<'t>> {
    let (own, place) = (&tokens[node.head..node.range.end], tokens[node.head].place);
    let inner: Vec<_> = node.children.iter().flat_map(|child| erasure(tokens, child)).collect();
    match node.kind {
        Kind::Simple if is_declaration(own) => own.to_vec(),
        Kind::Simple => match target(own) {
            Some(target) => code(place, "% = type(%)'('x);", &[target, target]),
            None => Vec::new(),
        },
        Kind::Loop if own[0].is("for") => {
            code(place, "% begin % end", &[&own[..=closing(own, 1).unwrap_or(0)], &inner])
        }
        _ => code(place, "begin % end", &[&inner]),
    }
}

/// The target that a statement assigns with `=`, `+=`, `++` or the like, unless that is a whole array.
fn target<'a, 't>(statement: &'a [Token<'t>]) -> Option<&'a [Token<'t>]> {
    if let [step, target @ .., _] = statement
        && step.is_any(&["++", "--"])
    {
        return Some(target);
    }
    let end =
        ASSIGNMENTS.iter().chain(&["++", "--"]).map(|operator| before(statement, operator).len()).min()?;
    let is_blocking = statement.get(end).is_some_and(|operator| !operator.is("<="));
    let is_pattern =
        statement.get(end + 1).is_some_and(|first| first.text.starts_with("'{") || first.is("'"));
    (end > 0 && is_blocking && !is_pattern).then(|| &statement[..end])
}
