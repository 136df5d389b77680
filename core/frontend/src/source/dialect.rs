//! What a file means to Yosys's own Verilog reader, said in standard SystemVerilog.

use std::collections::BTreeMap;

use cairn_sva::token::{Place, Token, closing};

use super::full_cases;
use super::hot_comments::{CASE_ATTRIBUTES, name};
use super::rewrite::code;
use super::skeleton::{self, Kind, Node};

/// The text that replaces each token, by the token's index. `%` in it is the token itself.
type Edits = BTreeMap<usize, String>;

/// Rewrites a file in standard SystemVerilog, and adds what cannot be said so to `departures`.
pub fn standardise<'t>(mut tokens: Vec<Token<'t>>, departures: &mut Vec<(Place, &str)>) -> Vec<Token<'t>> {
    for pass in [case_attributes, four_states, decisions] {
        let (edits, mut edited) = (pass(&tokens), Vec::new());
        for (at, token) in tokens.into_iter().enumerate() {
            match edits.get(&at) {
                Some(pattern) if pattern.contains('%') => {
                    edited.extend(code(token.place, pattern, &[&[token]]))
                }
                Some(text) => edited.extend(code(token.place, text, &[])),
                None => edited.push(token),
            }
        }
        tokens = edited;
    }
    let items = skeleton::items(&tokens).unwrap_or_default();
    let cases = full_cases::incomplete(&tokens, &items).into_iter();
    departures.extend(cases.map(|place| (place, "what is assigned if nothing matches in the full case")));
    for node in items.iter().flat_map(Node::descendants).filter(|node| node.kind == Kind::Simple) {
        let has = |range: std::ops::Range<usize>, word| tokens[range].iter().any(|token| token.is(word));
        let (attributes, place) = (node.range.start..node.head, tokens[node.head].place);
        if has(attributes.clone(), "nosync") {
            departures.push((place, "`nosync`"));
        } else if (has(attributes.clone(), "anyconst") || has(attributes, "anyseq"))
            && has(node.head..node.range.end, "=")
        {
            departures.push((place, "the initial value of the free variable"));
        }
    }
    full_cases::complete(tokens)
}

/// Makes the comment in `case (s) // synopsys full_case` an attribute of the statement.
fn case_attributes(tokens: &[Token]) -> Edits {
    let is_mark = |at: &usize| tokens[*at].is_any(&CASE_ATTRIBUTES);
    let mut edits: Edits = (0..tokens.len()).filter(is_mark).map(|at| (at, String::new())).collect();
    for at in (1..tokens.len()).filter(|&at| tokens[at].is_any(&["case", "casex", "casez"])) {
        let after = closing(tokens, at + 1).map_or(0, |close| close + 1)..tokens.len();
        let names: Vec<_> = after.take_while(is_mark).map(|mark| name(&tokens[mark].text)).collect();
        let first = at - usize::from(tokens[at - 1].is_any(&["unique", "unique0", "priority"]));
        edits.extend((!names.is_empty()).then(|| (first, format!("(* {} *) %", names.join(", ")))));
    }
    edits
}

/// Makes two-state types four-state, as in Yosys: a `bit` or an `int` with no initial value starts at any value.
fn four_states(tokens: &[Token]) -> Edits {
    let mut edits = Edits::new();
    for (at, pair) in tokens.windows(2).enumerate().filter(|(_, pair)| !pair[1].is("'")) {
        let high = match &*pair[0].text {
            "byte" => 7,
            "shortint" => 15,
            "longint" => 63,
            word => {
                let same =
                    [("bit", "logic"), ("int", "integer")].into_iter().find(|it| it.0 == word).map(|it| it.1);
                let based = (word == "enum" && pair[1].is("{")).then_some("% integer");
                edits.extend(same.or(based).map(|text| (at, text.into())));
                continue;
            }
        };
        edits.extend(match pair[1].is_any(&["signed", "unsigned"]) {
            true => vec![(at, "logic".into()), (at + 1, format!("% [{high}:0]"))],
            false => vec![(at, format!("logic signed [{high}:0]"))],
        });
    }
    edits
}

/// Makes a full case of a `unique if` or `priority if` with no final `else`.
fn decisions(tokens: &[Token]) -> Edits {
    let is_marked = |pair: &[Token]| pair[0].is_any(&["unique", "priority"]) && pair[1].is("if");
    let mut edits = Edits::new();
    let items =
        tokens.windows(2).any(is_marked).then(|| skeleton::items(tokens).ok()).flatten().unwrap_or_default();
    for node in items.iter().flat_map(Node::descendants).filter(|node| node.kind == Kind::Choice) {
        let first = (node.range.start..=node.head).find(|&at| tokens.get(at..at + 2).is_some_and(is_marked));
        let Some(arms) = first.and_then(|first| arms(tokens, node, first + 1)) else { continue };
        let mut edit = |at: usize, pattern: &str| {
            let text = edits.entry(at).or_insert("%".into());
            *text = pattern.replace('%', text);
        };
        for (place, &at) in arms.iter().enumerate() {
            edit(at, if place == 0 { "case (1'b1) |" } else { "|" });
            edit(closing(tokens, at + 1).unwrap_or(at), "% :");
            (place > 0).then(|| edit(at - 1, ""));
        }
        edit(node.range.end - 1, "% endcase");
    }
    edits
}

/// The index of each `if` in a chain that starts at `first`, or `None` if the chain has a final `else`.
fn arms(tokens: &[Token], node: &Node, first: usize) -> Option<Vec<usize>> {
    let later = node.children.split_last()?.1.iter().map(|branch| branch.range.end + 1);
    let arms: Vec<usize> = [first].into_iter().chain(later).collect();
    arms.iter().all(|&at| tokens.get(at).is_some_and(|token| token.is("if"))).then_some(arms)
}
