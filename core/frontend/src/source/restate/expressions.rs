//! Small gaps of the reader: an enum's `next` and `prev`, free values with no width, `repeat`, a bare `always`,
//! and a comma after the last connection.

use std::ops::Range;

use cairn_sva::token::{ASSIGNMENTS, Token, closing};

use super::Edits;
use crate::Recipe;
use crate::source::print::Side;
use crate::source::rewrite::code;
use crate::source::site::{inside, parts, variable_start};
use crate::source::skeleton::Kind;
use crate::source::{HOOK, Program};

/// The most members of any enum with which `next` and `prev` are spelt out.
const MAX_MEMBERS: usize = 1024;
const COMPARISONS: [&str; 7] = ["==", "!=", "===", "!==", "<", ">", ">="];
/// What ends an operand of a comparison, besides a bracket, another comparison and an assignment.
const LOOSER: [&str; 11] = ["&&", "||", "?", ":", ",", ";", "&", "|", "^", "|->", "|=>"];

/// Spells out `e.next()` as a choice among constants, one for each member that any enum may have.
pub fn enum_steps<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for method in ["next", "prev"] {
        let files = program.files.iter().map(|file| &file.tokens[..]).enumerate();
        let mentions: Vec<_> = files
            .flat_map(|(file, it)| {
                (1..it.len()).filter(move |&at| it[at].is(method)).map(move |at| (file, it, at))
            })
            .collect();
        let is_member = |tokens: &[Token], at: usize| tokens[at - 1].is(".");
        if !mentions.iter().any(|(_, tokens, at)| is_member(tokens, *at)) {
            continue;
        }
        let may_be_field = mentions.iter().any(|(_, tokens, at)| !is_member(tokens, *at));
        let is_declared = program
            .sites(Kind::Subroutine)
            .any(|it| it.subroutine_name().is_some_and(|at| it.tokens[at].is(method)));
        let Some(members) = most_members(program).filter(|_| !is_declared) else { continue };
        for (file, tokens, at) in mentions.into_iter().filter(|(_, tokens, at)| is_member(tokens, *at)) {
            let (list, Some(start)) = (inside(tokens, at + 1), variable_start(tokens, at - 1)) else {
                continue;
            };
            let steps = match list.clone().map(|list| &tokens[list]) {
                None if may_be_field => continue,
                None | Some([]) => "",
                Some([steps]) if steps.text.parse::<u32>().is_ok() => &steps.text,
                Some(_) => continue,
            };
            let (value, place) = (&tokens[start..at - 1], tokens[at].place);
            let choice = |member| {
                let pattern =
                    format!("% == %.first().next({member}) ? %.first().next({member}).{method}({steps}) :");
                code(place, &pattern, &[value; 3])
            };
            let choices: Vec<_> = (0..members).flat_map(choice).collect();
            let end = list.map_or(at, |list| list.end) + 1;
            edits.replace(file, start..end, code(place, "(% type(%)'('x))", &[&choices, value]));
        }
    }
}

/// The number of members of the largest enum, or `None` if there is none or that is not plain to see.
fn most_members(program: &Program) -> Option<usize> {
    let mut most = None;
    for tokens in program.files.iter().map(|file| &file.tokens) {
        for at in (0..tokens.len()).filter(|&at| tokens[at].is("enum")) {
            let open = (at..tokens.len())
                .find(|&at| tokens[at].is_any(&["{", ";"]))
                .filter(|&it| tokens[it].is("{"));
            let Some(open) = open else { continue };
            let count = |member: Range<usize>| match &tokens[member] {
                [_, open, high, colon, low, ..] if open.is("[") && colon.is(":") => {
                    Some(high.text.parse::<u16>().ok()?.abs_diff(low.text.parse().ok()?) as usize + 1)
                }
                [_, open, count, ..] if open.is("[") => count.text.parse::<u16>().ok().map(usize::from),
                _ => Some(1),
            };
            let members = parts(tokens, open + 1..closing(tokens, open)?, ",").into_iter().map(count);
            most = most.max(Some(members.sum::<Option<usize>>()?));
        }
    }
    most.filter(|most| *most <= MAX_MEMBERS)
}

pub fn free_values_and_loops<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        let is_free = |&at: &usize| tokens[at].is_any(&["$anyconst", "$anyseq"]) && !tokens[at + 1].is("(");
        for at in (2..tokens.len().saturating_sub(1)).filter(is_free) {
            if let Some(width) = width_from_neighbours(tokens, at) {
                edits.replace(file, at..at + 1, code(tokens[at].place, "%'(%)", &[&width, &tokens[at..=at]]));
            }
        }
    }
    for repeat in program.sites(Kind::Loop).filter(|it| it.first().is("repeat")) {
        if let Some(count) = inside(repeat.tokens, repeat.node.head + 1) {
            let pattern = format!("for (int {HOOK}left = type(%)'(%); {HOOK}left > 0; {HOOK}left--)");
            let header = code(repeat.place(), &pattern, &[&repeat.tokens[count.clone()]; 2]);
            edits.replace(repeat.file, repeat.node.head..count.end + 1, header);
        }
    }
    // To Yosys's own reader, a block with no event is combinational.
    for process in program.sites(Kind::Process).filter(|it| it.first().is("always")) {
        if !process.own().iter().any(|token| token.is_any(&["@", "#", "##", "wait", "property"])) {
            edits.insert(process.file, process.node.head + 1, Side::After, code(process.place(), "@*", &[]));
        }
    }
}

/// Drops a comma that ends a list of connections by name, where slang would see one more by position.
pub fn trailing_commas<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        let lists = (0..tokens.len().saturating_sub(1)).filter(|&at| tokens[at + 1].is("."));
        for list in lists.filter_map(|open| inside(tokens, open)).filter(|it| tokens[it.end - 1].is(",")) {
            edits.replace(file, list.end - 1..list.end, Vec::new());
        }
    }
}

/// The width of a free value that is a condition, or an operand of a comparison.
fn width_from_neighbours<'t>(tokens: &[Token<'t>], at: usize) -> Option<Vec<Token<'t>>> {
    let (before, after, place) = (&tokens[at - 1], &tokens[at + 1], tokens[at].place);
    let ends =
        |token: &Token| token.is_any(&LOOSER) || token.is_any(&COMPARISONS) || token.is_any(&ASSIGNMENTS);
    let operand = |indices: &mut dyn Iterator<Item = usize>, inward: i32| {
        let mut depth = 0;
        let is_inside = |at: &usize| {
            depth += inward * tokens[*at].nesting();
            depth > 0 || depth == 0 && !ends(&tokens[*at])
        };
        indices.take_while(is_inside).count()
    };
    let is_logical = |token: &Token| token.is_any(&["&&", "||"]);
    // In round brackets `<=` is no assignment.
    let compares = |token: &Token| token.is_any(&COMPARISONS) || token.is("<=") && after.is(")");
    let other = if compares(before) && (ends(after) || after.nesting() < 0) {
        &tokens[at - 1 - operand(&mut (0..at - 1).rev(), -1)..at - 1]
    } else if (after.is_any(&COMPARISONS) || after.is("<=")) && (ends(before) || before.nesting() > 0) {
        &tokens[at + 2..at + 2 + operand(&mut (at + 2..tokens.len()), 1)]
    } else {
        let is_alone = (ends(before) || before.is("(")) && (ends(after) || after.is(")"));
        let is_tested = is_logical(before)
            || is_logical(after)
            || after.is("?")
            || tokens[at - 2].is("if") && after.is(")");
        return (before.is("!") || is_alone && is_tested).then(|| code(place, "1", &[]));
    };
    let has_width = !other.is_empty() && other.iter().all(|token| !token.text.starts_with("$any"));
    has_width.then(|| code(place, "$bits(%)", &[other]))
}
