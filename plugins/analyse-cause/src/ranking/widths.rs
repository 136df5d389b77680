//! Finds lines to suspect for widths that do not match. No change can put back a bit that the design never had.

use std::collections::BTreeMap;

use cairn_sdk::model::code::{Mismatch, bare_name};
use cairn_sdk::model::symbols::{Symbols, Type};
use cairn_sdk::model::syntax::{Item, Kind};

use super::logic::Logic;
use super::scopes::{Role, Scopes, first_line};
use crate::sources::Line;
use crate::walk::Tally;

/// The weight of a mismatch by more than a bit, which is most often meant, and of one that the subject never hung on.
const MEANT: f64 = 0.1;
const ASIDE: f64 = 0.3;
/// The share of a mismatch that speaks against its own line, if a declaration could be to blame.
const OWN: f64 = 0.4;

/// The mismatches that speak against one line.
#[derive(Clone)]
pub struct Clue {
    pub weight: f64,
    /// The weightiest, a gate of its statement, and the number of lines that have one.
    pub mismatch: &'static Mismatch,
    pub gate: usize,
    pub lines: usize,
}

pub fn clues(
    symbols: &'static Symbols,
    logic: &Logic,
    scopes: &Scopes,
    tallies: &[Tally],
) -> BTreeMap<Line, Clue> {
    let mut gates: BTreeMap<Line, usize> = BTreeMap::new();
    for (place, gate) in logic.circuit.gates.iter().enumerate().take(tallies.len()) {
        let is_port = gate.item.is_some_and(|it| it.kind == Kind::Connection);
        let Some(line) = gate.line.filter(|_| scopes.roles[place] == Role::Design || is_port) else {
            continue;
        };
        let known = gates.entry(line).or_insert(place);
        *known = std::cmp::max_by_key(*known, place, |&it| (tallies[it].critical > 0, tallies[it].last));
    }
    let mut clues = BTreeMap::<Line, (f64, Clue)>::new();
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
            let clue = Clue { weight: 0.0, mismatch, gate, lines: 0 };
            let (most, clue) = clues.entry(line).or_insert((weight, clue));
            (clue.weight, clue.lines) = (clue.weight + share * weight, clue.lines + 1);
            if weight > *most {
                (*most, clue.mismatch, clue.gate) = (weight, mismatch, gate);
            }
        }
    }
    clues.into_iter().map(|(line, (_, clue))| (line, clue)).collect()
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
