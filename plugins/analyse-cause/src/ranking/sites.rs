//! Finds the places in the sources at which the subject's logic could be changed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::symbols::Symbols;
use cairn_sdk::model::syntax::Item;
use cairn_sdk::model::{BinaryOp, Bv, NodeId, syntax};
use rustc_hash::FxHashMap;

use super::change::{Site, Use};
use super::families::families;
use super::logic::Logic;
use super::omissions;
use super::scopes::{Role, Scopes, Unit, declaration, unit_of};
use super::terms::{Choice, Place, Term, TermId, Terms, undriven};
use crate::circuit::{Gate, Kind};
use crate::sources::Line;
use crate::walk::Tally;

/// The cost of logic that may be a checker's, and of logic that is.
const DOUBTFUL: f64 = 4.0;
const CHECKER: f64 = 5.0;
/// The costs of a port's connection, and of logic that the check reads within its cycle, where a change often only hides
/// the failure.
const PORT: f64 = 0.8;
const NEAREST: f64 = 0.6;
/// The cost of a comparison, where mistakes are commoner than elsewhere.
const COMPARISON: f64 = -0.9;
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
    /// Whether a branch of a case is taken.
    Label,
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
    pub role: Role,
    pub width: u32,
    /// The first copy's constant, whether all copies have the same, and the module's other constants of that width.
    pub constant: Option<Bv>,
    pub is_uniform: bool,
    pub constants: Rc<[u64]>,
    /// The signal that is read there, the operator that reads it, and the variable that it is assigned to.
    pub term: Option<TermId>,
    /// The signal that some bits are selected from.
    pub whole: Option<TermId>,
    pub reader: Option<BinaryOp>,
    pub variable: Option<&'static str>,
    pub visible: Choice,
    /// The assignments of a variable's site.
    pub assignments: Vec<Item<'static>>,
}

impl Found {
    /// The cost of a branch lacking an assignment to this site's variable, if it could have one.
    pub fn lacking(&self, branch: &Term) -> Option<f64> {
        let Shape::Variable(name) = self.shape else { return None };
        Some(branch.cost + omissions::cost(branch.branch?, name, &self.assignments)?)
    }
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

impl Finder<'_> {
    pub fn find(mut self) -> Vec<(Site, Found)> {
        let (circuit, families) = (&self.logic.circuit, families(&self.logic.circuit, self.tallies.len()));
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
        let is_label =
            gate.item.is_some_and(|it| matches!(it.kind, syntax::Kind::Branch | syntax::Kind::Case));
        if !is_passing && !is_label && !gate.sort.is_array() {
            self.add(Shape::Operator, self.uses(gates, None), None);
            if readers[gates[0]].iter().all(|&it| {
                circuit[it].line.is_none()
                    || circuit[it].variable.is_some() && circuit[it].kind == Kind::Choice
            }) {
                self.add(Shape::Value { is_assigned: true }, self.uses(gates, None), None);
            }
        }
        for (at, &operand) in gate.operands.iter().enumerate() {
            let inner = &circuit[operand];
            let is_added = match inner.kind {
                Kind::Extend { .. } | Kind::Assignment => {
                    inner.line.is_some()
                        && inner.signal.is_none()
                        && (inner.target.is_none() || gate.kind == Kind::Write)
                }
                _ => inner.kind == Kind::Condition,
            };
            if !circuit[operand].sort.is_array() && !is_added {
                let is_assigned = gate.kind == Kind::Assignment || gate.kind == Kind::Choice && at > 0;
                let shape = if is_label && is_passing { Shape::Label } else { Shape::Value { is_assigned } };
                self.add(shape, self.uses(gates, Some(at)), None);
            }
        }
        let variables: BTreeSet<_> = gates.iter().map(|&it| circuit[it].variable).collect();
        for &variable in variables.iter().filter(|_| gate.kind == Kind::Condition && variables.len() > 1) {
            let own: Vec<_> = gates.iter().copied().filter(|&it| circuit[it].variable == variable).collect();
            let assignment = readers[own[0]].first().map(|&choice| &circuit[circuit[choice].operands[1]]);
            let line = assignment.filter(|it| it.kind == Kind::Assignment).and_then(|it| it.line);
            if own[0] < self.tallies.len() {
                self.add(Shape::Guard, self.uses(&own, Some(0)), line);
            }
        }
    }

    /// The sites of each variable: its value after all its assignments, and its declaration.
    fn variables(&mut self) {
        let (circuit, mut roots, mut declared) = (&self.logic.circuit, BTreeMap::new(), BTreeMap::new());
        for (place, gate) in circuit.gates.iter().enumerate().filter(|it| !it.1.sort.is_array()) {
            if let (Some(line), Some(name), true) = (gate.line, gate.variable, self.logic.is_root(place))
                && self.logic.readers[place].iter().all(|&it| circuit[it].kind != Kind::Write)
                && gate
                    .item
                    .is_none_or(|it| it.within(syntax::Kind::Process).is_some_and(|it| it.text != "assign"))
            {
                let key = (unit_of(self.symbols, line), name, gate.width());
                roots.entry(key).or_insert_with(Vec::new).push(place);
            }
            if let Some((_, line)) = declaration(self.symbols, gate) {
                declared.entry((line, gate.width())).or_insert_with(Vec::new).push(place);
            }
        }
        for ((_, name, _), gates) in roots.into_iter().filter(|it| it.1[0] < self.tallies.len()) {
            self.add(Shape::Variable(name), self.uses(&gates, None), None);
        }
        let undriven = undriven(self.symbols);
        for ((line, _), gates) in declared.into_iter().filter(|it| it.1[0] < self.tallies.len()) {
            let place = |gate: usize| Place { scope: self.scopes.scopes[gate], index: None };
            let uses: Vec<_> =
                gates.iter().map(|&gate| Use { gate, operand: None, place: place(gate), low: 0 }).collect();
            for &it in uses
                .iter()
                .filter(|it| undriven.contains(&self.logic.values[it.gate]) && it.gate < self.tallies.len())
            {
                let name = declaration(self.symbols, &circuit[it.gate]).map_or("", |it| bare_name(it.0));
                self.add(Shape::Variable(name), vec![it], Some(line));
            }
            self.add(Shape::Declaration, uses, Some(line));
        }
    }

    fn uses(&self, gates: &[usize], operand: Option<usize>) -> Vec<Use> {
        let unit = unit_of(self.symbols, self.logic.circuit[gates[0]].line.expect("a site has a line"));
        let copy = |&gate: &usize| {
            let (scope, own) =
                (self.scopes.scopes[gate], operand.map_or(gate, |at| self.logic.circuit[gate].operands[at]));
            let low = match (operand, &self.logic.circuit[own]) {
                (None, Gate { kind: Kind::Slice { low }, .. }) => *low,
                (_, own) => own.signal.map_or(0, |it| it.low),
            };
            let element = self.term(gate, own, unit).and_then(|it| it.1.index);
            Use {
                gate,
                operand,
                low,
                place: Place {
                    scope,
                    index: element.or_else(|| self.terms.index(self.logic, gate, unit, scope)),
                },
            }
        };
        gates.iter().map(copy).collect()
    }

    /// The signal, the field or the element that a gate reads as an operand.
    fn term(&self, gate: usize, operand: usize, unit: Unit) -> Option<(TermId, Place)> {
        let read: &Gate = &self.logic.circuit[operand];
        let piece = read.signal.or(read.target).filter(|_| gate != operand);
        let mut named = self.terms.named(self.logic.values[operand], unit);
        match piece {
            Some(piece) => named.find(|it| bare_name(self.terms[it.0].name) == bare_name(piece.name)),
            None => named.next().filter(|_| read.is_leaf()),
        }
    }

    /// The values of the nearer variables that a gate feeds within a cycle.
    fn feeds(&mut self, gate: usize) -> Rc<[NodeId]> {
        let logic = self.logic;
        let found = self.feeds.entry(gate).or_insert_with(|| {
            let (mut open, mut seen) =
                (std::collections::VecDeque::from([gate]), rustc_hash::FxHashSet::default());
            while let Some(next) = open.pop_front().filter(|_| seen.len() < LOOKS) {
                open.extend(logic.readers[next].iter().filter(|&&it| seen.insert(it)));
            }
            let is_computed = |&it: &usize| logic.model.op(logic.values[it]).operands().next().is_some();
            let fed = seen
                .into_iter()
                .chain([gate])
                .filter(|it| is_computed(it) && logic.circuit[*it].kind != Kind::Condition);
            BTreeSet::from_iter(fed.map(|it| logic.values[it])).into_iter().collect()
        });
        found.clone()
    }

    fn add(&mut self, shape: Shape, uses: Vec<Use>, line: Option<Line>) {
        let (logic, first) = (self.logic, uses[0]);
        let (gate, role) = (&logic.circuit[first.gate], self.scopes.roles[first.gate]);
        let value = |it: &Use| it.operand.map_or(it.gate, |at| logic.circuit[it.gate].operands[at]);
        let constant = |it: &Use| logic.model.as_const(logic.values[value(it)]);
        let own = gate.line.or(line).expect("a site has a line");
        let (unit, width) = (unit_of(self.symbols, own), logic.circuit[value(&first)].width());
        let cost = match role {
            Role::Design => 0.0,
            Role::Doubtful | Role::Tester => DOUBTFUL,
            Role::Checker => CHECKER,
            Role::Check => return,
        };
        let critical = uses.iter().filter_map(|it| self.tallies.get(it.gate)).map(|it| it.critical).max();
        let delay = critical.filter(|&it| it > 0).map_or(ASIDE, |it| CRITICAL * f64::from(it).ln());
        let (term, feeds) = (self.term(first.gate, value(&first), unit), self.feeds(first.gate));
        let read = &logic.circuit[value(&first)];
        let signal = read
            .signal
            .filter(|_| first.operand.is_some())
            .and_then(|it| Some((it.name, self.symbols.signals.get(it.name)?)));
        let whole = signal.filter(|it| it.1.ty.width() > u64::from(width)).and_then(|(name, signal)| {
            self.terms
                .named(signal.node, unit)
                .map(|it| it.0)
                .find(|&it| self.terms[it].name == bare_name(name))
        });
        let assignments = match shape {
            Shape::Variable(name) => {
                self.symbols.syntax.file(own.file).assignments_near(name, own.number).collect()
            }
            _ => Vec::new(),
        };
        let is_port = gate.item.is_some_and(|it| it.within(syntax::Kind::Connection).is_some());
        let is_nearest =
            uses.iter().filter_map(|it| self.tallies.get(it.gate)).any(|it| it.critical > 0 && it.hops == 0);
        let is_comparison = matches!(gate.kind, Kind::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt));
        let cost = cost
            + f64::from(is_port) * PORT
            + f64::from(is_nearest) * NEAREST
            + f64::from(is_comparison) * COMPARISON;
        let found = Found {
            role,
            constant: constant(&first).filter(|_| uses.iter().all(|it| constant(it).is_some())).cloned(),
            is_uniform: uses.iter().all(|it| constant(it) == constant(&first)),
            constants: self.constants.get(&(unit, width)).cloned().unwrap_or_default(),
            term: term.map(|it| it.0),
            whole,
            reader: if let (Kind::Binary(op), Some(_)) = (&gate.kind, first.operand) {
                Some(*op)
            } else {
                None
            },
            variable: gate.variable,
            visible: self.terms.visible(unit, uses.iter().map(|it| it.place).collect()),
            assignments,
            shape,
            width,
        };
        // A term of a long expression is on a line of its own, and the condition of a case's branch on that of its label.
        let is_own =
            |it: Item| it.kind == syntax::Kind::Case || read.item.is_some_and(|inner| it.contains(inner));
        let inner = read.line.filter(|_| {
            gate.item.is_some_and(is_own)
                && read.signal.is_none()
                && !read.item.is_some_and(|it| it.is_statement() && it.kind != syntax::Kind::Branch)
        });
        self.found.push((Site { uses, line: line.or(inner).unwrap_or(own), cost, delay, feeds }, found));
    }
}
