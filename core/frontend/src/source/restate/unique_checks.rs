//! Assertions of what `unique`, `unique0` and `priority` promise.
//!
//! A copy of the decision finds the first item that matches, and a copy in reverse order finds the last.

use cairn_sva::token::Token;

use super::asynchronous::condition;
use super::{Edits, is_pure};
use crate::source::Program;
use crate::source::actions::Subroutines;
use crate::source::hot_comments::CASE_ATTRIBUTES;
use crate::source::rewrite::code;
use crate::source::site::{Site, inside};
use crate::source::skeleton::Kind;
use crate::{AutoCheck, Recipe};

pub fn add<'t>(program: &Program<'t>, recipe: &Recipe, edits: &mut Edits<'t>) {
    if !recipe.auto_checks.contains(&AutoCheck::Case) {
        return;
    }
    let impure = Subroutines::new(program).impure();
    let processes = program.sites(Kind::Process).filter(|it| it.first().text.starts_with("always"));
    let statements = processes.flat_map(Site::descendants);
    for choice in statements.filter(|it| it.first().is_any(&["unique", "unique0", "priority"])) {
        let (keyword, place) = (&*choice.first().text, choice.place());
        let Some((header, items)) = items(choice).filter(|(_, items)| !items.is_empty()) else { continue };
        if !items.iter().chain([&header]).all(|part| is_pure(part, &impure)) {
            continue;
        }
        let must_match = keyword != "unique0" && items.len() == choice.node.children.len();
        let claim = match (keyword == "priority", must_match) {
            (true, false) => continue,
            (true, true) => "item$first != 0",
            (false, false) => "item$first == item$last",
            (false, true) => "item$first != 0 && item$first == item$last",
        };
        let arm = |end: &str, at: usize| code(place, &format!("% item${end} = {};", at + 1), &[&items[at]]);
        let forward: Vec<_> = (0..items.len()).flat_map(|at| arm("first", at)).collect();
        let backward: Vec<_> = (0..items.len()).rev().flat_map(|at| arm("last", at)).collect();
        let pattern = format!(
            "var automatic int item$first = 0, item$last = 0; % % default: ; endcase % % default: ; endcase \
             auto_{keyword}_{}: assert ({claim});",
            program.texts.location(place).line
        );
        edits.wrap(choice, &code(place, &pattern, &[&header, &forward, &header, &backward]), &[]);
    }
}

/// A decision as the header of a `case`, and each item but the default, with its colon.
fn items<'t>(choice: Site<'_, 't>) -> Option<(Vec<Token<'t>>, Vec<Vec<Token<'t>>>)> {
    let (tokens, start, place) = (choice.tokens, choice.node.head + 1, choice.place());
    if tokens.get(start)?.is("if") {
        let conditions = (0..).map_while(|arm| condition(choice, arm));
        let items = conditions.map(|it| code(place, "!(!(%)):", &[&tokens[it]]));
        return Some((code(place, "case (1'b1)", &[]), items.collect()));
    }
    let mut end = inside(tokens, start + 1)?.end + 1;
    end += usize::from(tokens.get(end)?.is("inside"));
    let labels = choice.node.gaps().take(choice.node.children.len());
    let item = |gap: std::ops::Range<usize>| -> Vec<Token<'t>> {
        tokens[gap.start.max(end).min(gap.end)..gap.end]
            .iter()
            .filter(|it| !it.is_any(&CASE_ATTRIBUTES))
            .cloned()
            .collect()
    };
    let items = labels.map(item).filter(|item| item.first().is_some_and(|first| !first.is("default")));
    Some((tokens[start..end].to_vec(), items.collect()))
}
