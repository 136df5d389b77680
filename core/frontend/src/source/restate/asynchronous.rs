//! Brings a block with asynchronous sets, resets or loads into the one form that the reader takes: a clock, one more
//! edge, and an `if` on that edge's signal with an `else`.

use std::ops::Range;

use cairn_sva::token::{Token, closing, split};

use super::Edits;
use crate::Recipe;
use crate::source::rewrite::code;
use crate::source::site::{Site, inside};
use crate::source::skeleton::Kind;
use crate::source::{HOOK, Program};

/// A signal at a level.
#[derive(Clone, Copy)]
struct Level<'a, 't> {
    signal: &'a [Token<'t>],
    is_high: bool,
}

impl<'t> Level<'_, 't> {
    fn is_of(&self, other: &Level) -> bool {
        self.signal.iter().map(|token| &token.text).eq(other.signal.iter().map(|token| &token.text))
    }

    fn spelt(&self, high: &str, low: &str) -> Vec<Token<'t>> {
        code(self.signal[0].place, if self.is_high { high } else { low }, &[self.signal])
    }
}

/// What a block does on its edges.
struct Form<'a, 't> {
    clock: Level<'a, 't>,
    /// The asynchronous branches by priority, each with the levels that lead to it.
    branches: Vec<(Vec<Level<'a, 't>>, &'a [Token<'t>])>,
    /// What the block does on its clock.
    rest: &'a [Token<'t>],
}

/// The edges in a block's list of events, and the statement that they start.
pub fn edges<'p, 't>(process: Site<'p, 't>) -> Option<(Vec<&'p [Token<'t>]>, Site<'p, 't>)> {
    let timed = process.children().next().filter(|it| it.node.kind == Kind::Timed && it.first().is("@"))?;
    let list = inside(timed.tokens, timed.node.head + 1).map_or(&[][..], |list| &timed.tokens[list]);
    let events = split(list, ",").into_iter().flat_map(|part| split(part, "or"));
    let edges = events.filter(|event| event.len() > 1 && event[0].is_any(&["posedge", "negedge"]));
    Some((edges.collect(), timed.children().next()?))
}

/// The `if` that is all of a statement but for declarations, inside however many blocks.
pub fn decision<'p, 't>(statement: Site<'p, 't>) -> Option<Site<'p, 't>> {
    match statement.node.kind {
        Kind::Choice => statement.first().is("if").then_some(statement),
        Kind::Block => {
            let mut acts = statement
                .children()
                .filter(|it| !it.first().is(";") && !crate::source::skeleton::is_declaration(it.own()));
            acts.next().filter(|_| acts.next().is_none()).and_then(decision)
        }
        _ => None,
    }
}

pub fn normalise<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for process in program.sites(Kind::Process) {
        let Some((events, body)) = edges(process).filter(|(events, _)| events.len() > 1) else { continue };
        let (tokens, place) = (process.tokens, process.place());
        let (Some(list), Some(choice)) = (inside(tokens, process.node.head + 2), decision(body)) else {
            continue;
        };
        let is_all_edges =
            split(&tokens[list.clone()], ",").into_iter().flat_map(|it| split(it, "or")).count()
                == events.len();
        let Some(Form { clock, branches, rest }) = form(&events, choice).filter(|_| is_all_edges) else {
            continue;
        };
        let test = |levels: &[Level<'_, 't>]| -> Vec<Token<'t>> {
            levels.iter().flat_map(|level| level.spelt("|| %", "|| !%")).skip(1).collect()
        };
        let all: Vec<Level> = branches.iter().flat_map(|(levels, _)| levels).copied().collect();
        let wire = code(place, &format!("{HOOK}load${}", process.node.head), &[]);
        let load = match all[..] {
            [only] => only,
            _ => {
                edits.add_items(process, code(place, "wire % = %;", &[&wire, &test(&all)]));
                Level { signal: &wire, is_high: true }
            }
        };
        let ((_, last), earlier) = branches.split_last().expect("there is an edge besides the clock");
        let arms = earlier
            .iter()
            .flat_map(|(levels, arm)| code(place, "if (%) begin % end else", &[&test(levels), arm]));
        let edge = |level: Level<'_, 't>| level.spelt("posedge %", "negedge %");
        let parts: [&[Token]; 4] = [&test(&[load]), &arms.collect::<Vec<_>>(), last, rest];
        let is_plain = choice.node.children.len() > 1
            && all.len() == 1
            && events.iter().all(|it| !it[1].is_any(&["!", "~", "("]))
            && last.as_ptr() == choice.tokens[choice.node.children[0].range.start..].as_ptr()
            && inside(tokens, choice.node.head + 1).is_some_and(|it| it.len() <= load.signal.len() + 1);
        if !is_plain {
            edits.replace(process.file, list, code(place, "% or %", &[&edge(clock), &edge(load)]));
            let statement = code(choice.place(), "if (%) begin % begin % end end else begin % end", &parts);
            edits.replace(process.file, choice.node.head..choice.node.range.end, statement);
        }
    }
}

fn form<'a, 't>(events: &[&'a [Token<'t>]], choice: Site<'a, 't>) -> Option<Form<'a, 't>> {
    let mut open: Vec<Level> =
        events.iter().map(|event| level(&event[1..], event[0].is("posedge"))).collect::<Option<_>>()?;
    let (tokens, mut branches, mut next) = (choice.tokens, Vec::new(), Some((choice, 0)));
    let mut rest: &[Token] = &[];
    while open.len() > 1 {
        let (choice, arm) = next?;
        let has_next = condition(choice, arm + 1).is_some();
        let (condition, then) = (condition(choice, arm)?, choice.children().nth(arm)?);
        let has_else = arm + 1 < choice.node.children.len();
        let otherwise =
            if has_else { &tokens[then.node.range.end + 1..choice.node.range.end] } else { &[][..] };
        let later = match has_next {
            true => Some((choice, arm + 1)),
            false => choice.children().nth(arm + 1).and_then(decision).map(|it| (it, 0)),
        };
        let levels = if let Some(levels) = take(&mut open, &tokens[condition.clone()], true) {
            branches.push((levels, then.whole()));
            (otherwise, later)
        } else {
            branches.push((take(&mut open, &tokens[condition], false)?, otherwise));
            (then.whole(), decision(then).map(|it| (it, 0)))
        };
        (rest, next) = levels;
    }
    Some(Form { clock: *open.first()?, branches, rest })
}

/// The condition of one arm of a chain of `else if`s.
pub fn condition(choice: Site, arm: usize) -> Option<Range<usize>> {
    let mut gap = choice.node.gaps().nth(arm)?;
    inside(choice.tokens, gap.find(|&at| choice.tokens[at].is("if"))? + 1)
}

/// Takes out of `open` the levels of which one holds exactly when a condition has the value `when`.
fn take<'a, 't>(
    open: &mut Vec<Level<'a, 't>>,
    condition: &'a [Token<'t>],
    when: bool,
) -> Option<Vec<Level<'a, 't>>> {
    let whole = level(condition, when).map(|level| vec![level]);
    let symbols = if when { ["||", "|"] } else { ["&&", "&"] };
    let terms = || symbols.into_iter().map(|it| split(bare(condition), it)).find(|terms| terms.len() > 1);
    let levels: Vec<Level> =
        whole.or_else(|| terms()?.into_iter().map(|term| level(term, when)).collect())?;
    let is_same = |a: &Level, b: &Level| a.is_of(b) && a.is_high == b.is_high;
    let are_edges = levels.iter().all(|level| open.iter().any(|edge| is_same(edge, level)));
    open.retain(|edge| !are_edges || !levels.iter().any(|level| is_same(edge, level)));
    are_edges.then_some(levels)
}

fn bare<'a, 't>(tokens: &'a [Token<'t>]) -> &'a [Token<'t>] {
    match tokens {
        [open, within @ .., _] if open.is("(") && closing(tokens, 0) == Some(tokens.len() - 1) => {
            bare(within)
        }
        _ => tokens,
    }
}

/// The level of a signal at which an expression has the value `when`, if it says no more than that.
fn level<'a, 't>(expression: &'a [Token<'t>], when: bool) -> Option<Level<'a, 't>> {
    let tokens = bare(expression);
    let compared = tokens.iter().rposition(|token| token.is_any(&["==", "===", "!=", "!=="]));
    if let Some(at) = compared.filter(|&at| split(tokens, &tokens[at].text).len() == 2) {
        let number: String = tokens[at + 1..].iter().map(|token| &*token.text).collect();
        let digit = number.trim_start_matches("1'").trim_start_matches(['\'', 'b', 'h', 'd']);
        let is_one = ["0", "1"].iter().position(|it| *it == digit)? == 1;
        return level(&tokens[..at], when == (is_one == tokens[at].text.starts_with('=')));
    }
    match tokens {
        [not, rest @ ..] if not.is_any(&["!", "~"]) => level(rest, !when),
        _ => (crate::source::site::variable_start(tokens, tokens.len()) == Some(0))
            .then_some(Level { signal: tokens, is_high: when }),
    }
}
