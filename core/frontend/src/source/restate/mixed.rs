//! Variables that one block assigns with both `=` and `<=`.
//!
//! In a simulator a `<=` wins over any `=` of the same run. To Yosys's own reader the later statement wins.

use std::collections::BTreeMap;

use cairn_sva::token::{ASSIGNMENTS, Token};

use super::Edits;
use super::asynchronous::{decision, edges};
use crate::Recipe;
use crate::source::rewrite::code;
use crate::source::site::{Site, declared_name, outside, variable_start};
use crate::source::skeleton::{Kind, is_declaration};
use crate::source::{HOOK, Program};

/// A statement that assigns one variable, or a part of it.
struct Assignment<'p, 't> {
    site: Site<'p, 't>,
    /// The index of the operator.
    operator: usize,
}

impl<'p, 't> Assignment<'p, 't> {
    fn of(site: Site<'p, 't>) -> Option<Self> {
        let (tokens, head) = (site.tokens, site.node.head);
        let is_operator = |&at: &usize| tokens[at].is_any(&ASSIGNMENTS) || tokens[at].is_any(&["++", "--"]);
        let is_statement = site.node.kind == Kind::Simple && site.first().is_name();
        let operator =
            outside(tokens, head..site.node.range.end).take_while(|_| is_statement).find(is_operator)?;
        (variable_start(&tokens[head..], operator - head) == Some(0)).then_some(Assignment { site, operator })
    }

    fn is_delayed(&self) -> bool {
        self.site.tokens[self.operator].is("<=")
    }

    /// The target up to its first select, such as `bus.data`.
    fn variable(&self) -> &'p [Token<'t>] {
        let target = &self.site.tokens[self.site.node.head..self.operator];
        &target[..target.iter().position(|token| token.is("[")).unwrap_or(target.len())]
    }

    fn selects(&self) -> &'p [Token<'t>] {
        &self.site.tokens[self.site.node.head + self.variable().len()..self.operator]
    }
}

pub fn separate<'t>(program: &Program<'t>, recipe: &Recipe, edits: &mut Edits<'t>) {
    for process in program.sites(Kind::Process).filter(|it| it.first().text.starts_with("always")) {
        let path = program.files[process.file].path;
        let reading = recipe.script.as_ref().and_then(|script| script.readings.get(path));
        let regions: Vec<Site> = match edges(process) {
            Some((edges, body)) if edges.len() > 1 => decision(body).map_or(Vec::new(), halves),
            Some((_, body)) => vec![body],
            None => process.children().collect(),
        };
        for region in regions {
            separate_in(program, region, reading.is_some_and(|it| it.is_by_yosys), edits);
        }
    }
}

/// The branches of a block with an asynchronous reset. Only one of them runs at a time.
fn halves<'p, 't>(choice: Site<'p, 't>) -> Vec<Site<'p, 't>> {
    choice.children().collect()
}

fn separate_in<'t>(program: &Program<'t>, region: Site<'_, 't>, last_wins: bool, edits: &mut Edits<'t>) {
    let mut by_name: BTreeMap<Vec<&str>, Vec<Assignment>> = BTreeMap::new();
    for assignment in region.descendants().filter_map(Assignment::of) {
        by_name
            .entry(assignment.variable().iter().map(|it| &*it.text).collect())
            .or_default()
            .push(assignment);
    }
    // Yosys refuses a mixture of a whole and its member.
    let paths: Vec<_> = by_name.keys().cloned().collect();
    by_name
        .retain(|own, _| !paths.iter().any(|it| it != own && (it.starts_with(own) || own.starts_with(it))));
    by_name
        .retain(|_, all| all.iter().any(Assignment::is_delayed) && !all.iter().all(Assignment::is_delayed));
    for declaration in
        region.descendants().filter(|it| !by_name.is_empty() && is_declaration(it.own())).collect::<Vec<_>>()
    {
        let names =
            declaration.declarators().into_iter().filter_map(|part| declared_name(region.tokens, part));
        names.for_each(|at| by_name.retain(|path, _| !region.tokens[at].is(path[0])));
    }
    let (mut declarations, mut starts, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for (number, all) in by_name.into_values().enumerate() {
        if is_only_stored(program, region, &all) && (last_wins || blocks_first(region, &all)) {
            for it in all.iter().filter(|it| !it.is_delayed()) {
                edits.replace(region.file, it.operator..it.operator + 1, code(it.site.place(), "<=", &[]));
            }
            continue;
        }
        // What each `<=` assigns waits in `new`, and `mask` has a 1 in each bit that it has assigned.
        let (variable, place) = (all[0].variable(), region.place());
        let spelt = |pattern: &str, parts: &[&[Token<'t>]]| {
            code(place, &pattern.replace('@', &format!("{HOOK}mixed{number}$")), parts)
        };
        let packed = "var automatic logic [$bits(%)-1:0] @news = 0, @masks, @olds;";
        declarations.extend(spelt(&format!("var automatic type(%) @new, @mask; {packed}"), &[variable; 2]));
        starts.extend(spelt("{>>{@new}} = @news; {>>{@mask}} = @news;", &[]));
        let merge = "@news = {>>{@new}}; @masks = {>>{@mask}}; @olds = {>>{%}}; {>>{%}} = @masks & @news | ~@masks & @olds;";
        ends.extend(spelt(merge, &[variable; 2]));
        for it in all.iter().filter(|it| it.is_delayed() || last_wins) {
            let (selects, value) = (it.selects(), &it.site.tokens[it.operator + 1..it.site.node.range.end]);
            let statement = match it.is_delayed() {
                true => spelt("begin @new % = % @mask % = '1; end", &[selects, value, selects]),
                false => spelt("begin @mask % = '0; % end", &[selects, it.site.own()]),
            };
            edits.replace(region.file, it.site.node.head..it.site.node.range.end, statement);
        }
    }
    if !declarations.is_empty() {
        edits.wrap(region, &[declarations, starts].concat(), &ends);
    }
}

/// Whether nothing in the region can read what these assignments store.
fn is_only_stored(program: &Program, region: Site, all: &[Assignment]) -> bool {
    let holder = program.around(region.origin())[0];
    let subroutines =
        holder.descendants().filter(|it| it.node.kind == Kind::Subroutine || it.first().is("let"));
    let count = |site: Site| site.own().iter().filter(|token| token.text == all[0].site.first().text).count();
    all.iter().all(|it| it.site.tokens[it.operator].is_any(&["=", "<="]))
        && count(region) == all.len()
        && subroutines.map(count).all(|count| count == 0)
}

/// Whether no `=` can run after a `<=`.
fn blocks_first(region: Site, all: &[Assignment]) -> bool {
    let (delayed, blocking): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.is_delayed());
    let [first, last] =
        [delayed.iter().map(|it| it.operator).min(), blocking.iter().map(|it| it.operator).max()];
    let has_both = |it: Site| [first, last].iter().flatten().all(|at| it.node.range.contains(at));
    last < first && !region.descendants().any(|it| it.node.kind == Kind::Loop && has_both(it))
}
