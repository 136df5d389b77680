//! Finds lines to suspect for widths that do not match.

use cairn_sdk::model::code::{Mismatch, bare_name};
use cairn_sdk::model::symbols::{Symbols, Type};
use cairn_sdk::model::syntax::{Item, Kind};

use super::clues::{ASIDE, Clue, Flaw, Scene};
use super::scopes::{Role, first_line};
use crate::sources::Line;

/// The weight of a mismatch by more than a bit, which is most often meant.
const MEANT: f64 = 0.1;
/// The share of a mismatch that speaks against its own line, if a declaration could be to blame.
const OWN: f64 = 0.4;

pub fn mismatches(Scene { symbols, scopes, tallies, gates, .. }: &Scene) -> Vec<(Line, Clue)> {
    let mut clues = Vec::new();
    for mismatch in &symbols.code.mismatches {
        let line = Line::from(&mismatch.at);
        let Some(statement) = symbols.syntax.statement_at(&mismatch.at) else { continue };
        let lines = Line { number: statement.first_line, ..line }..=line;
        let Some((_, &gate)) = gates.range(lines).next_back() else { continue };
        let is_meant = mismatch.widths.is_some_and(|(from, to)| from.abs_diff(to) > 1);
        let weight =
            if is_meant { MEANT } else { 1.0 } * if tallies[gate].critical > 0 { 1.0 } else { ASIDE };
        let narrow = declarations(symbols, mismatch, statement);
        let own =
            (scopes.roles[gate] == Role::Design).then_some((line, if narrow.is_empty() { 1.0 } else { OWN }));
        for (line, share) in narrow.iter().map(|&it| (it, 1.0)).chain(own) {
            clues.push((line, Clue::new(Flaw::Width(mismatch), share * weight, gate)));
        }
    }
    clues
}

/// The lines that declare the narrow side of a mismatch, or what it selects from.
fn declarations(
    symbols: &'static Symbols,
    Mismatch { at, widths }: &'static Mismatch,
    statement: Item<'static>,
) -> Vec<Line> {
    let (tree, mut found) = (symbols.syntax.file(&at.file), Vec::new());
    let is_selected = |it: &Item| {
        it.parent().is_some_and(|parent| parent.kind == Kind::Select && parent.child(0) == Some(*it))
    };
    let own = tree.unit_at(at.line).map(|unit| (at.file.as_str(), unit));
    let mut names: Vec<_> =
        tree.names_on(at.line).into_iter().map(|it| (own, it.node(), is_selected(&it))).collect();
    names.extend(
        statement
            .descendants()
            .filter(|it| it.has_line(at.line))
            .flat_map(Item::targets)
            .map(|it| (own, it.node(), is_selected(&it))),
    );
    for port in tree.items_on(at.line).filter(|it| it.kind == Kind::Connection) {
        let module = port.within(Kind::Instantiation).and_then(|it| symbols.syntax.unit(&it.text));
        names.push((module, port.node(), false));
    }
    for (path, signal) in &symbols.signals {
        let is_it =
            |(unit, name, is_selected): &(Option<(&str, Item)>, &cairn_sdk::model::syntax::Node, bool)| {
                let fits = match (widths, &signal.ty) {
                    (None, _) => *is_selected,
                    (Some((from, to)), Type::Array { element, .. }) if *is_selected => {
                        element.width() == u64::from(*from.min(to))
                    }
                    (Some((from, to)), ty) => !is_selected && ty.width() == u64::from(*from.min(to)),
                };
                let declares = |(file, unit): (&str, Item)| {
                    signal.at.as_ref().is_some_and(|it| it.file == file && unit.has_line(it.line))
                };
                fits && name.text == bare_name(path) && unit.is_some_and(declares)
            };
        found.extend(
            signal
                .at
                .as_ref()
                .map(|at| first_line(symbols, at))
                .filter(|it| !found.contains(it) && names.iter().any(is_it)),
        );
    }
    found
}
