//! The scope that each gate is in, and whether that is the design or its checker.

use std::collections::BTreeSet;

use cairn_sdk::model::symbols::Symbols;
use cairn_sdk::model::syntax;
use rustc_hash::FxHashMap;

use super::logic::Logic;
use crate::circuit::Gate;
use crate::sources::{Line, scope_of};

/// A module of the sources, by its first line. A file that has no index counts as one.
pub type Unit = Line;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Design,
    /// Logic that only a check reads, in a design with no outputs to tell the two apart.
    Doubtful,
    Checker,
    /// The line of a check itself.
    Check,
}

pub struct Scopes {
    pub scopes: Vec<&'static str>,
    pub roles: Vec<Role>,
}

/// A scope and those around it, from the inside out.
pub fn outwards(scope: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(scope), |scope| (!scope.is_empty()).then(|| scope_of(scope)))
}

pub fn unit_of(symbols: &Symbols, line: Line) -> Unit {
    Line { number: symbols.syntax.file(line.file).unit_at(line.number).map_or(0, |it| it.first_line), ..line }
}

/// The full name of the signal that a gate is all of, and the line of its declaration.
pub fn declaration(symbols: &'static Symbols, gate: &Gate) -> Option<(&'static str, Line)> {
    let piece = gate.signal.or(gate.target.filter(|_| gate.is_leaf()))?;
    let signal = symbols.signals.get(piece.name).filter(|it| it.ty.width() == u64::from(gate.width()))?;
    Some((piece.name, signal.at.as_ref()?.into()))
}

impl Scopes {
    pub fn new(symbols: &'static Symbols, logic: &Logic) -> Scopes {
        let circuit = &logic.circuit;
        let own = |gate: &Gate| match gate.line {
            Some(_) => gate.scope,
            None => declaration(symbols, gate).map_or("", |it| scope_of(it.0)),
        };
        let mut scopes: Vec<_> = circuit.gates.iter().map(own).collect();
        // A selection, or an operator on constants, is where the statement that reads it is.
        for (place, gate) in circuit.gates.iter().enumerate().rev().filter(|it| it.1.target.is_none()) {
            let is_beside = |&&reader: &&usize| {
                circuit[reader].line == gate.line
                    || circuit[reader].item == gate.item
                    || gate.signal.is_none()
            };
            let readers = logic.readers[place].iter().filter(is_beside).filter(|_| gate.line.is_some());
            let inner = readers.map(|&it| scopes[it]).find(|&it| outwards(it).any(|it| it == scopes[place]));
            scopes[place] = inner.unwrap_or(scopes[place]);
        }
        Scopes { roles: roles(symbols, logic, &scopes), scopes }
    }
}

fn roles(symbols: &'static Symbols, logic: &Logic, scopes: &[&str]) -> Vec<Role> {
    let checks = symbols.assertions.iter().chain(&symbols.assumptions).filter_map(|it| it.at.as_ref());
    let checks: BTreeSet<Line> = checks.map(Line::from).collect();
    let checking: BTreeSet<Unit> = checks.iter().map(|&line| unit_of(symbols, line)).collect();
    // A top module with no outputs, around modules that have some, is a harness.
    let with_outputs: BTreeSet<&str> = symbols.code.outputs.iter().map(|name| scope_of(name)).collect();
    let is_harness = |scope| outwards(scope).all(|it| !with_outputs.contains(it));
    let (shows, mut units) = (logic.circuit.influence(logic.outputs.clone()), FxHashMap::default());
    let role = |(place, gate): (usize, &Gate)| {
        let Some(line) = gate.line.or(declaration(symbols, gate).map(|it| it.1)) else { return Role::Design };
        let (unit, is_check) = *units.entry(line).or_insert_with(|| {
            let statement = symbols.syntax.file(line.file).statement_at(line.number);
            (
                unit_of(symbols, line),
                statement.is_some_and(|it| it.kind == syntax::Kind::Check) || checks.contains(&line),
            )
        });
        match () {
            () if is_check => Role::Check,
            () if with_outputs.is_empty() && !shows[place] => Role::Doubtful,
            () if with_outputs.is_empty() => Role::Design,
            () if is_harness(scopes[place]) || !shows[place] && checking.contains(&unit) => Role::Checker,
            () => Role::Design,
        }
    };
    logic.circuit.gates.iter().enumerate().map(role).collect()
}
