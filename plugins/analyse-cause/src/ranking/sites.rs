//! Finds the places in the sources at which the subject's logic could be changed.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use cairn_sdk::model::symbols::Symbols;
use cairn_sdk::model::{BinaryOp, Bv, NodeId, syntax};
use rustc_hash::FxHashMap;

use super::change::{Site, Use};
use super::logic::Logic;
use super::scopes::{Role, Scopes, Unit, unit_of};
use super::terms::{Choice, Form, Place, TermId, Terms};
use crate::circuit::{Gate, Kind};
use crate::text::Line;
use crate::walk::Tally;

/// The cost of logic that may be a checker's, and of logic that is.
const DOUBTFUL: f64 = 3.0;
const CHECKER: f64 = 5.0;
/// The delay of a site that the subject never hung on, and for each factor of e in the cycles in which it did.
const ASIDE: f64 = 5.0;
const CRITICAL: f64 = 0.2;
const MOST_CONSTANTS: usize = 16;
/// The most gates that are looked at for what a site feeds.
const LOOKS: usize = 150;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Operator,
    /// An operand, or the result of a statement.
    Value {
        is_assigned: bool,
    },
    /// A signal that a statement reads more than once.
    Repeated,
    /// A condition, for one of the variables that it decides.
    Guard,
    /// A variable's value after all its assignments.
    Variable(&'static str),
    Declaration,
}

/// What is at a site.
pub struct Found {
    pub shape: Shape,
    pub is_in_checker: bool,
    pub width: u32,
    /// The first copy's constant, whether all copies have the same, and the module's other constants of that width.
    pub constant: Option<Bv>,
    pub is_uniform: bool,
    pub constants: Rc<[u64]>,
    /// The signal that is read there, the operator that reads it, and the variable that it is assigned to.
    pub term: Option<TermId>,
    pub reader: Option<BinaryOp>,
    pub variable: Option<&'static str>,
    pub visible: Choice,
}

pub struct Finder<'f> {
    pub symbols: &'static Symbols,
    pub logic: &'f Logic,
    pub scopes: &'f Scopes,
    pub terms: &'f mut Terms,
    /// The tally of each gate that the subject or an assumption depends on. Those gates come first.
    pub tallies: &'f [Tally],
    pub found: Vec<(Site, Found)>,
    pub constants: FxHashMap<(Unit, u32), Rc<[u64]>>,
    pub feeds: FxHashMap<usize, Rc<[NodeId]>>,
}

/// What the copies of one operator of the sources have in common.
type Key = (Line, Discriminant<Kind>, Option<BinaryOp>, Option<u32>, Option<&'static str>, usize);

impl Finder<'_> {
    pub fn find(mut self) -> Vec<(Site, Found)> {
        let (circuit, families) = (&self.logic.circuit, self.families());
        self.note_constants();
        let mut repeated: BTreeMap<(Line, TermId), (usize, Vec<Use>)> = BTreeMap::new();
        for gates in &families {
            let (gate, known) = (&circuit[gates[0]], self.found.len());
            self.operator(gates);
            for (site, found) in &self.found[known..] {
                let line = gate.line.expect("a family has a line");
                let statement = self.symbols.syntax.file(line.file).statement_at(line.number);
                let line = Line { number: statement.map_or(line.number, |it| it.first_line), ..line };
                if let Some(term) = found.term.filter(|_| matches!(found.shape, Shape::Value { .. })) {
                    let (count, uses) = repeated.entry((line, term)).or_default();
                    *count += 1;
                    uses.extend(&site.uses);
                }
            }
        }
        for (_, (_, uses)) in repeated.into_iter().filter(|it| it.1.0 > 1) {
            self.add(Shape::Repeated, uses, None);
        }
        self.variables();
        self.found
    }

    fn families(&self) -> Vec<Vec<usize>> {
        let (circuit, mut families, mut places) =
            (&self.logic.circuit, Vec::new(), FxHashMap::<Key, usize>::default());
        for (place, gate) in circuit.gates.iter().enumerate() {
            let Some(line) = gate.line.filter(|_| !gate.is_leaf()) else { continue };
            let op = if let Kind::Binary(op) = gate.kind { Some(op) } else { None };
            let first = &circuit[gate.operands[0]];
            let (original, variable, more) = match gate.kind {
                Kind::Assignment => (None, gate.variable, gate.width() as usize),
                Kind::Condition if first.line == gate.line => (first.original, None, 0),
                Kind::Condition => (None, None, 0),
                Kind::Choice if gate.variable.is_some() => continue,
                _ if gate.original.is_none() => (None, None, place),
                Kind::Slice { .. } | Kind::Extend { .. } | Kind::Binary(BinaryOp::Concat) => {
                    (gate.original, first.variable, (gate.width() + 1024 * first.width()) as usize)
                }
                _ => (gate.original, None, usize::from(gate.sort.is_array()) + 2 * usize::from(first.sort.is_array())),
            };
            let family = *places
                .entry((line, discriminant(&gate.kind), op, original, variable, more))
                .or_insert(families.len());
            families.extend((family == families.len()).then(Vec::new));
            families[family].push(place);
        }
        families.retain(|gates| gates[0] < self.tallies.len());
        families
    }

    fn note_constants(&mut self) {
        let (circuit, mut all) = (&self.logic.circuit, BTreeMap::<_, BTreeSet<u64>>::new());
        for (line, gate) in circuit.gates.iter().filter_map(|gate| Some((gate.line?, gate))) {
            let constants =
                gate.operands.iter().filter_map(|&it| self.logic.model.as_const(self.logic.values[it]));
            for (width, value) in constants.filter_map(|it| Some((it.width(), it.to_u64()?))) {
                all.entry((unit_of(self.symbols, line), width)).or_default().insert(value);
            }
        }
        self.constants =
            all.into_iter().map(|(key, it)| (key, it.into_iter().take(MOST_CONSTANTS).collect())).collect();
    }

    /// The sites of an operator, a condition or an assignment, and those of its operands.
    fn operator(&mut self, gates: &[usize]) {
        let (circuit, readers) = (&self.logic.circuit, &self.logic.readers);
        let gate = &circuit[gates[0]];
        let is_passing = matches!(gate.kind, Kind::Condition | Kind::Assignment);
        if !is_passing && !gate.sort.is_array() {
            self.add(Shape::Operator, self.uses(gates, None), None);
            if readers[gates[0]].iter().all(|&it| {
                circuit[it].line.is_none()
                    || circuit[it].variable.is_some() && circuit[it].kind == Kind::Choice
            }) {
                self.add(Shape::Value { is_assigned: true }, self.uses(gates, None), None);
            }
        }
        for (at, &operand) in gate.operands.iter().enumerate() {
            let is_added = matches!(circuit[operand].kind, Kind::Extend { .. })
                && circuit[operand].line.is_some()
                || circuit[operand].kind == Kind::Condition
                || circuit[operand].kind == Kind::Assignment && circuit[operand].line == gate.line;
            if !circuit[operand].sort.is_array() && !is_added {
                let is_assigned = gate.kind == Kind::Assignment || gate.kind == Kind::Choice && at > 0;
                self.add(Shape::Value { is_assigned }, self.uses(gates, Some(at)), None);
            }
        }
        let variables: BTreeSet<_> = gates.iter().map(|&it| circuit[it].variable).collect();
        for &variable in variables.iter().filter(|_| gate.kind == Kind::Condition && variables.len() > 1) {
            let own: Vec<_> = gates.iter().copied().filter(|&it| circuit[it].variable == variable).collect();
            let assignment = readers[own[0]].first().map(|&choice| &circuit[circuit[choice].operands[1]]);
            let line = assignment.filter(|it| it.kind == Kind::Assignment).and_then(|it| it.line);
            self.add(Shape::Guard, self.uses(&own, Some(0)), line);
        }
    }

    /// The sites of each variable: its value after all its assignments, and its declaration.
    fn variables(&mut self) {
        let (circuit, mut roots, mut declared) = (&self.logic.circuit, BTreeMap::new(), BTreeMap::new());
        let stored: FxHashMap<usize, usize> = circuit.registers.iter().map(|it| (it.next, it.gate)).collect();
        for (place, gate) in circuit.gates.iter().enumerate().filter(|it| self.logic.is_root(it.0)) {
            let (Some(line), Some(name), false) = (gate.line, gate.variable, gate.sort.is_array()) else {
                continue;
            };
            let unit = unit_of(self.symbols, line);
            if gate.kind == Kind::Choice || stored.contains_key(&place) {
                roots.entry((unit, name, gate.width())).or_insert_with(Vec::new).push(place);
            }
            let own = stored.get(&place).copied().unwrap_or(place);
            let mut names = self.terms.named(self.logic.values[own], unit).map(|it| &self.terms[it.0]);
            if let Some(term) = names.find(|it| it.name == name && it.form == Form::Signal) {
                declared.entry((term.line, name)).or_insert_with(Vec::new).push((place, own));
            }
        }
        for ((_, name, _), gates) in roots.into_iter().filter(|it| it.1[0] < self.tallies.len()) {
            self.add(Shape::Variable(name), self.uses(&gates, None), None);
        }
        for ((line, _), gates) in declared.into_iter().filter(|it| it.1[0].0 < self.tallies.len()) {
            let (roots, own): (Vec<_>, Vec<_>) = gates.into_iter().unzip();
            self.add(Shape::Declaration, self.uses(&roots, None), Some(line));
            if let Some((site, _)) =
                self.found.last_mut().filter(|it| it.1.shape == Shape::Declaration && it.0.line == line)
            {
                site.uses.iter_mut().zip(own).for_each(|(it, gate)| it.gate = gate);
            }
        }
    }

    fn uses(&self, gates: &[usize], operand: Option<usize>) -> Vec<Use> {
        let unit = unit_of(self.symbols, self.logic.circuit[gates[0]].line.expect("a site has a line"));
        let copy = |&gate: &usize| {
            let (scope, own) =
                (self.scopes.scopes[gate], operand.map_or(gate, |at| self.logic.circuit[gate].operands[at]));
            let element = self.term(gate, own, unit).and_then(|it| it.1.index);
            Use {
                gate,
                operand,
                place: Place {
                    scope,
                    index: element.or_else(|| self.terms.index(self.logic, gate, unit, scope)),
                },
            }
        };
        gates.iter().map(copy).collect()
    }

    /// The signal that a gate reads as an operand, and the line that names it.
    fn term(&self, gate: usize, operand: usize, unit: Unit) -> Option<(TermId, Place, Line)> {
        let (own, read): (&Gate, &Gate) = (&self.logic.circuit[gate], &self.logic.circuit[operand]);
        let line = own.line.filter(|_| gate != operand)?;
        let mut named = self.terms.named(self.logic.values[operand], unit);
        let Some(statement) = self.symbols.syntax.file(line.file).statement_at(line.number) else {
            return named.next().filter(|_| read.line != own.line).map(|(term, place)| (term, place, line));
        };
        let is_head = |it: &syntax::Item| it.kind.is_expression() || it.kind == syntax::Kind::Declarator;
        let heads = statement
            .children()
            .filter(is_head)
            .skip(usize::from(statement.kind == syntax::Kind::Assignment));
        let names: Vec<_> =
            heads.flat_map(|it| it.descendants()).filter(|it| it.kind == syntax::Kind::Name).collect();
        named.find_map(|(term, place)| {
            let name = cairn_sdk::model::code::bare_name(self.terms[term].name);
            let item = names.iter().find(|it| it.text == name && it.first_line >= line.number)?;
            Some((term, place, Line { number: item.first_line, ..line }))
        })
    }

    /// The values of the nearer variables that a gate feeds within a cycle.
    fn feeds(&mut self, gate: usize) -> Rc<[NodeId]> {
        let logic = self.logic;
        let found = self.feeds.entry(gate).or_insert_with(|| {
            let (mut open, mut seen) = (std::collections::VecDeque::from([gate]), rustc_hash::FxHashSet::default());
            while let Some(next) = open.pop_front().filter(|_| seen.len() < LOOKS) {
                open.extend(logic.readers[next].iter().filter(|&&it| seen.insert(it)));
            }
            let is_computed = |&it: &usize| logic.model.op(logic.values[it]).operands().next().is_some();
            let fed = seen.into_iter().chain([gate]).filter(|it| is_computed(it) && logic.circuit[*it].kind != Kind::Condition);
            BTreeSet::from_iter(fed.map(|it| logic.values[it])).into_iter().collect()
        });
        found.clone()
    }

    fn add(&mut self, shape: Shape, uses: Vec<Use>, line: Option<Line>) {
        let (logic, first) = (self.logic, uses[0]);
        let (gate, role) = (&logic.circuit[first.gate], self.scopes.roles[first.gate]);
        let value = |it: &Use| it.operand.map_or(it.gate, |at| logic.circuit[it.gate].operands[at]);
        let constant = |it: &Use| logic.model.as_const(logic.values[value(it)]);
        let own = gate.line.expect("a site has a line");
        let (unit, width) = (unit_of(self.symbols, own), logic.circuit[value(&first)].width());
        let cost = match role {
            Role::Design => 0.0,
            Role::Doubtful => DOUBTFUL,
            Role::Checker => CHECKER,
            Role::Check => return,
        };
        let critical = uses.iter().filter_map(|it| self.tallies.get(it.gate)).map(|it| it.critical).max();
        let delay = critical.filter(|&it| it > 0).map_or(ASIDE, |it| CRITICAL * f64::from(it).ln());
        let (term, feeds) = (self.term(first.gate, value(&first), unit), self.feeds(first.gate));
        let found = Found {
            is_in_checker: role == Role::Checker,
            constant: constant(&first).filter(|_| uses.iter().all(|it| constant(it).is_some())).cloned(),
            is_uniform: uses.iter().all(|it| constant(it) == constant(&first)),
            constants: self.constants.get(&(unit, width)).cloned().unwrap_or_default(),
            term: term.map(|it| it.0),
            reader: if let (Kind::Binary(op), Some(_)) = (&gate.kind, first.operand) {
                Some(*op)
            } else {
                None
            },
            variable: gate.variable,
            visible: self.terms.visible(unit, uses.iter().map(|it| it.place).collect()),
            shape,
            width,
        };
        let inner = logic.circuit[value(&first)]
            .line
            .filter(|it| it.file == own.file && unit == unit_of(self.symbols, *it));
        let inner = inner
            .filter(|_| logic.circuit[value(&first)].variable.is_none() && term.is_none())
            .filter(|it| *it > own);
        self.found.push((
            Site { uses, line: line.or(term.map(|it| it.2)).or(inner).unwrap_or(own), cost, delay, feeds },
            found,
        ));
    }
}
