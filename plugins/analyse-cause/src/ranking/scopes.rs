//! The scope that each gate is in, and whether that is the design or its checker.

use std::collections::BTreeSet;

use cairn_sdk::model::symbols::Symbols;
use rustc_hash::FxHashMap;

use super::logic::Logic;
use crate::text::Line;
use crate::words::Names;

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

pub fn scope_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |it| it.0)
}

/// A scope and those around it, from the inside out.
pub fn outwards(scope: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(scope), |scope| (!scope.is_empty()).then(|| scope_of(scope)))
}

pub fn unit_of(symbols: &Symbols, line: Line) -> Unit {
    Line { number: symbols.syntax.file(line.file).unit_at(line.number).map_or(0, |it| it.first_line), ..line }
}

impl Scopes {
    pub fn new(symbols: &'static Symbols, names: &Names, logic: &Logic) -> Scopes {
        let scopes = scopes(symbols, names, logic);
        Scopes { roles: roles(symbols, logic, &scopes), scopes }
    }
}

/// A gate is where its own value or an operand has a name in its module, or else where its reader is.
fn scopes(symbols: &'static Symbols, names: &Names, logic: &Logic) -> Vec<&'static str> {
    let (circuit, mut units) = (&logic.circuit, FxHashMap::default());
    let mut unit = |line: Line| *units.entry(line).or_insert_with(|| unit_of(symbols, line));
    let own: Vec<_> = circuit.gates.iter().map(|gate| gate.line.map(&mut unit)).collect();
    let mut named = |gate: usize, within: Unit| {
        let all = names.of(logic.values[gate]).iter();
        let here = all.filter(|it| it.1.at.as_ref().is_some_and(|at| unit(at.into()) == within));
        let scopes: Vec<&str> = here.map(|it| scope_of(it.0)).collect();
        let deepest = scopes.iter().copied().max_by_key(|it| it.len())?;
        scopes.iter().all(|it| outwards(deepest).any(|outer| outer == *it)).then_some(deepest)
    };
    let mut scopes: Vec<Option<&str>> = Vec::new();
    for (place, gate) in circuit.gates.iter().enumerate() {
        let found = own[place].and_then(|within| {
            let mut all =
                vec![named(place, within).filter(|_| logic.model.as_const(logic.values[place]).is_none())];
            for &operand in
                gate.operands.iter().filter(|&&it| logic.model.as_const(logic.values[it]).is_none())
            {
                let is_part = circuit[operand].line == gate.line || circuit[operand].line.is_none();
                all.push(
                    scopes[operand].filter(|_| is_part).or_else(|| named(circuit.bare(operand), within)),
                );
            }
            all.into_iter().flatten().max_by_key(|it| it.len())
        });
        scopes.push(found);
    }
    for register in &circuit.registers {
        scopes[register.next] =
            own[register.next].and_then(|it| named(register.gate, it)).or(scopes[register.next]);
    }
    for place in (0..scopes.len()).rev() {
        let near = logic.readers[place]
            .iter()
            .filter(|&&it| own[it] == own[place] || own[place].is_none() || own[it].is_none());
        scopes[place] = scopes[place].or(near.filter_map(|&it| scopes[it]).next());
    }
    scopes.into_iter().map(Option::unwrap_or_default).collect()
}

fn roles(symbols: &'static Symbols, logic: &Logic, scopes: &[&str]) -> Vec<Role> {
    let circuit = &logic.circuit;
    let checks = symbols.assertions.iter().chain(&symbols.assumptions).filter_map(|it| it.at.as_ref());
    let checks: BTreeSet<Line> = checks.map(Line::from).collect();
    let checking: BTreeSet<Unit> = checks.iter().map(|&line| unit_of(symbols, line)).collect();
    // A top module with no outputs, around modules that have some, is a harness.
    let with_outputs: BTreeSet<&str> = symbols.code.outputs.iter().map(|name| scope_of(name)).collect();
    let is_harness = |scope| outwards(scope).all(|it| !with_outputs.contains(it));
    let (shows, mut units) = (circuit.influence(logic.outputs.clone()), FxHashMap::default());
    let role = |(place, gate): (usize, &crate::circuit::Gate)| {
        let Some(line) = gate.line else { return Role::Design };
        let (unit, is_check) = *units.entry(line).or_insert_with(|| {
            let statement = symbols.syntax.file(line.file).statement_at(line.number);
            let is_in_check = statement.is_some_and(|it| it.kind == cairn_sdk::model::syntax::Kind::Check);
            (unit_of(symbols, line), is_in_check || checks.contains(&line))
        });
        match () {
            () if is_check => Role::Check,
            () if with_outputs.is_empty() => {
                if shows[place] {
                    Role::Design
                } else {
                    Role::Doubtful
                }
            }
            () if is_harness(scopes[place]) || !shows[place] && checking.contains(&unit) => Role::Checker,
            () => Role::Design,
        }
    };
    circuit.gates.iter().enumerate().map(role).collect()
}
