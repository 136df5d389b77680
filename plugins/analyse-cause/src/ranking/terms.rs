//! What a statement could have read: the signals of its module, their parts, and the conditions that it tests.

use std::collections::BTreeMap;
use std::rc::Rc;

use cairn_sdk::model::semantics::mask;
use cairn_sdk::model::symbols::{self, Symbols, Type};
use cairn_sdk::model::syntax::{self, Item};
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, Sort, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::logic::Logic;
use super::omissions::{self, RESET, follows};
use super::scopes::{Scopes, Unit, outwards, unit_of};
use crate::circuit::Kind;
use crate::sources::{Line, scope_of};

/// The most elements of a vector or an array that are terms, and the most gates that are looked at for an index.
const MOST_ELEMENTS: u64 = 32;
const LOOKS: usize = 12;
/// A signal this wide is no longer tested for each of its values. The gates that are looked at for what it feeds.
const FEW_BITS: u32 = 5;
const MIRROR_LOOKS: usize = 60;
/// The costs of a signal that nothing reads, and of a test of a word that the sources do not make.
const UNREAD: f64 = -3.0;
const NEW_TEST: f64 = 1.5;

pub type TermId = usize;
/// Some terms that can all be read in the same places.
pub type Choice = Rc<[TermId]>;

/// Where a copy of a statement is, and the index of the elements that it works on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub scope: &'static str,
    pub index: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    Signal,
    Field(&'static str),
    Element,
    /// Whether any bit of a signal is 1, or whether all are.
    Any,
    All,
    Is(u64),
    /// A comparison or a bit that the sources have, by its first operation.
    Test(Option<u32>),
    /// Whether the branch that begins at the term's line is taken.
    Branch,
    /// The value that the term's line assigns.
    Assigned,
}

/// The words of a name, as a bit for the hash of each.
#[derive(Clone, Copy)]
pub struct Likeness(u128);

impl Likeness {
    pub fn of(name: &str) -> Likeness {
        let hash = |word: &str| {
            word.bytes().fold(0, |hash, byte| (hash * 31 + u32::from(byte.to_ascii_lowercase())) % 127)
        };
        Likeness(
            name.split(['_', '[', ']'])
                .filter(|it| !it.is_empty())
                .fold(0, |all, word| all | 1 << hash(word)),
        )
    }

    /// The share of their words that two names have in common.
    pub fn to(self, other: Likeness) -> f64 {
        f64::from(2 * (self.0 & other.0).count_ones())
            / f64::from((self.0.count_ones() + other.0.count_ones()).max(1))
    }
}

pub struct Term {
    /// The signal or the variable. A test and a branch have none.
    pub name: &'static str,
    /// The full name of a signal's first copy.
    pub path: &'static str,
    pub likeness: Likeness,
    pub form: Form,
    pub width: u32,
    pub line: Line,
    pub cost: f64,
    /// A gate with the term's value, if it is no signal.
    pub gate: Option<usize>,
    /// The statement of a branch.
    pub branch: Option<Item<'static>>,
    /// The lines of its module that mention the term.
    pub used: Vec<u32>,
    nodes: FxHashMap<Place, NodeId>,
}

#[derive(Default)]
pub struct Terms {
    all: Vec<Term>,
    known: FxHashMap<(Line, &'static str, Form, u32), TermId>,
    by_unit: BTreeMap<Unit, Vec<TermId>>,
    /// The signals, fields and elements that each node is.
    by_node: FxHashMap<NodeId, Vec<(Unit, TermId, Place)>>,
    visible: FxHashMap<(Unit, Vec<Place>), Choice>,
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, term: TermId) -> &Term {
        &self.all[term]
    }
}

impl Terms {
    /// The terms of some modules. Only the nodes that `is_near` marks are taken.
    pub fn new(
        symbols: &'static Symbols,
        model: &mut Model,
        units: &FxHashSet<Unit>,
        is_near: &[bool],
    ) -> Terms {
        let (mut terms, undriven) = (Terms::default(), undriven(symbols));
        let read: FxHashMap<Unit, _> = units.iter().map(|&unit| (unit, read_names(symbols, unit))).collect();
        let clocks: Vec<_> = symbols.domains().iter().map(|domain| domain.level).collect();
        for (path, signal) in &symbols.signals {
            let (name, node) = (path.rsplit('.').next().unwrap_or(path), signal.node);
            let is_plain = signal.kind != symbols::Kind::Clock
                && !clocks.contains(&node)
                && !name.contains('$')
                && is_near[node.index()];
            let is_word =
                !model.sort(node).is_array() && model.as_const(node).is_none() && !undriven.contains(&node);
            let Some(line) = signal.at.as_ref().map(Line::from).filter(|_| is_plain && is_word) else {
                continue;
            };
            let unit = unit_of(symbols, line);
            let Some(read) = read.get(&unit) else { continue };
            let used = read.get(cairn_sdk::model::code::bare_name(name));
            let is_unread = !read.is_empty() && used.is_none();
            for (form, index, node) in parts(model, node, &signal.ty) {
                let place = Place { scope: scope_of(path), index };
                let term = terms.add(unit, (line, name, form, model.width(node)), place, node);
                terms.all[term].used = used.cloned().unwrap_or_default();
                terms.all[term].path = path;
                let is_new = matches!(form, Form::Any | Form::All | Form::Is(_));
                terms.all[term].cost = f64::from(is_unread) * UNREAD
                    + f64::from(is_new) * NEW_TEST
                    + if let Form::Is(_) = form { (signal.ty.width() as f64 - 2.0) * 0.5 } else { 0.0 };
                terms.by_node.entry(node).or_default().extend((!is_new).then_some((unit, term, place)));
            }
        }
        terms
    }

    /// Adds the tests, the branches and the assigned values of the gates.
    pub fn add_code(&mut self, symbols: &'static Symbols, logic: &Logic, scopes: &Scopes, flow: &Flow) {
        let (mut lines, model) = (FxHashMap::default(), &logic.model);
        let ports = symbols.resets().iter().filter_map(|it| symbols.signals.get(&it.name)).map(|it| it.node);
        let resets: Vec<_> = ports.zip(symbols.resets().iter().map(|it| it.active_high)).collect();
        let is_reset = |node| resets.iter().any(|&(port, level)| follows(model, node, port, level));
        for (place, gate) in logic.circuit.gates.iter().enumerate() {
            let Some(line) = gate.line.filter(|_| !gate.sort.is_array()) else { continue };
            let unit = *lines.entry(line).or_insert_with(|| unit_of(symbols, line));
            let (value, scope) = (logic.values[place], scopes.scopes[place]);
            let at = Place { scope, index: self.index(logic, place, unit, scope) };
            let is_test = match gate.kind {
                Kind::Binary(op) => matches!(op, BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt),
                Kind::Slice { .. } | Kind::Condition => gate.width() == 1,
                _ => false,
            };
            let branch = |item: Item<'static>, node| {
                ((Line { number: item.first_line, ..line }, "", Form::Branch, 1), node, Some(item))
            };
            let keys = match (gate.variable, &gate.kind) {
                (Some(variable), Kind::Assignment) => {
                    let block = gate.item.and_then(Item::parent).filter(|it| it.kind == syntax::Kind::Block);
                    let own = ((line, variable, Form::Assigned, gate.width()), value, None);
                    block.map(|it| branch(it, flow.taken[place])).into_iter().chain([own]).collect()
                }
                (Some(_), Kind::Choice) => {
                    let test = logic.circuit[gate.operands[0]].operands.first();
                    let label = test.and_then(|&it| Some(logic.circuit[it].line?.number));
                    let arms = gate.item.into_iter().flat_map(|it| omissions::arms(it, label));
                    arms.map(|(arm, item)| branch(item, flow.arms[&place][arm])).collect()
                }
                _ if is_test
                    && model.as_const(value).is_none()
                    && self.named(value, unit).next().is_none() =>
                {
                    vec![((line, "", Form::Test(gate.original), 1), value, None)]
                }
                _ => Vec::new(),
            };
            for (key, node, branch) in keys {
                let term = self.add(unit, key, at, node);
                let term = &mut self.all[term];
                term.nodes.entry(Place { index: None, ..at }).or_insert(node);
                term.gate.get_or_insert(place);
                term.branch = branch;
                if branch.is_some() && is_reset(node) {
                    term.cost = RESET;
                }
            }
        }
    }

    /// Adds the tests of a wide signal against a constant, made of the signals that are computed from it. A limit that is
    /// tested on a register is often forgotten on its next value.
    pub fn add_mirrors(&mut self, symbols: &'static Symbols, logic: &mut Logic) {
        let Logic { circuit, model, values, readers, .. } = logic;
        for gate in circuit.gates.iter().filter(|it| it.kind == Kind::Binary(BinaryOp::Eq)) {
            let mut sides = [0, 1].map(|at| circuit.bare(gate.operands[at]));
            sides.sort_by_key(|&it| model.as_const(values[it]).is_some());
            let limit = model.as_const(values[sides[1]]).and_then(Bv::to_u64).filter(|&it| it != 0);
            let (Some(line), Some(limit), Sort::Bv(width @ FEW_BITS..)) =
                (gate.line, limit, circuit[sides[0]].sort)
            else {
                continue;
            };
            // The signal may have been extended for the test.
            let limit = limit & mask(width.min(u64::BITS));
            let (unit, mut fed) = (unit_of(symbols, line), vec![sides[0]]);
            for next in 0..MIRROR_LOOKS {
                let Some(&gate) = fed.get(next) else { break };
                let new = Vec::from_iter(readers[gate].iter().filter(|it| !fed.contains(it)));
                fed.extend(new);
            }
            for node in fed.into_iter().map(|it| values[it]).filter(|&it| it != values[sides[0]]) {
                let is_like =
                    |it: &(TermId, Place)| (self[it.0].form, self[it.0].width) == (Form::Signal, width);
                for (signal, place) in Vec::from_iter(self.named(node, unit).filter(is_like)) {
                    let (&Term { line: declared, name, path, .. }, constant) =
                        (&self[signal], model.number(width, limit));
                    let term = self.add(
                        unit,
                        (declared, name, Form::Is(limit), 1),
                        place,
                        model.equal(node, constant),
                    );
                    (self.all[term].path, self.all[term].used) = (path, self[signal].used.clone());
                }
            }
        }
    }

    fn add(
        &mut self,
        unit: Unit,
        key: (Line, &'static str, Form, u32),
        place: Place,
        node: NodeId,
    ) -> TermId {
        let term = *self.known.entry(key).or_insert(self.all.len());
        if term == self.all.len() {
            let (line, name, form, width) = key;
            self.all.push(Term {
                name,
                form,
                width,
                line,
                cost: 0.0,
                path: "",
                likeness: Likeness::of(name),
                gate: None,
                branch: None,
                used: vec![line.number],
                nodes: FxHashMap::default(),
            });
            self.by_unit.entry(unit).or_default().push(term);
        }
        self.all[term].nodes.entry(place).or_insert(node);
        term
    }

    /// A term's value as a place reads it.
    pub fn node(&self, term: TermId, Place { scope, index }: Place) -> Option<NodeId> {
        let nodes = &self.all[term].nodes;
        let at =
            |scope| nodes.get(&Place { scope, index }).or_else(|| nodes.get(&Place { scope, index: None }));
        outwards(scope).find_map(at).copied()
    }

    /// The signals, fields and elements of a module that a node is.
    pub fn named(&self, node: NodeId, unit: Unit) -> impl Iterator<Item = (TermId, Place)> {
        self.by_node.get(&node).into_iter().flatten().filter(move |it| it.0 == unit).map(|it| (it.1, it.2))
    }

    /// The index that a gate works on: that of its generate block, or else of the nearest element that it reads.
    pub fn index(&self, logic: &Logic, gate: usize, unit: Unit, scope: &str) -> Option<u32> {
        let block = || scope.strip_suffix(']')?.rsplit_once('[')?.1.parse().ok();
        let mut open = std::collections::VecDeque::from([gate]);
        let mut behind = std::iter::from_fn(|| {
            let next = open.pop_front()?;
            open.extend(&logic.circuit[next].operands);
            Some(next)
        });
        let element = |gate: usize| self.named(logic.values[gate], unit).find_map(|it| it.1.index);
        block().or_else(|| behind.by_ref().take(LOOKS).find_map(element))
    }

    /// The terms that all of some places in a module can read.
    pub fn visible(&mut self, unit: Unit, mut places: Vec<Place>) -> Choice {
        places.sort();
        places.dedup();
        let key = (unit, places);
        if !self.visible.contains_key(&key) {
            let all = self.by_unit.get(&unit).into_iter().flatten().copied();
            let terms =
                all.filter(|&term| key.1.iter().all(|&place| self.node(term, place).is_some())).collect();
            self.visible.insert(key.clone(), terms);
        }
        self.visible[&key].clone()
    }
}

/// A signal, its fields or elements, and the tests that are commonly made of it.
fn parts(model: &mut Model, node: NodeId, ty: &'static Type) -> Vec<(Form, Option<u32>, NodeId)> {
    let (width, mut parts) = (model.width(node), vec![(Form::Signal, None, node)]);
    for value in (1..(1 << width.min(FEW_BITS)) - 1).filter(|_| width < FEW_BITS) {
        let constant = model.number(width, value);
        parts.push((Form::Is(value), None, model.equal(node, constant)));
    }
    match ty {
        _ if ty.width() != u64::from(width) || width == 1 => {}
        Type::Struct { fields, .. } => parts.extend(fields.iter().map(|it| {
            (Form::Field(&it.name), None, model.slice(node, it.offset + it.ty.width() as u32 - 1, it.offset))
        })),
        Type::Vector { range, .. } | Type::Array { range, .. } if range.count() <= MOST_ELEMENTS => {
            let size = width / range.count() as u32;
            for at in 0..range.count() as u32 {
                let index = range.right + i64::from(at) * (range.left - range.right).signum();
                parts.push((
                    Form::Element,
                    Some(index as u32),
                    model.slice(node, (at + 1) * size - 1, at * size),
                ));
            }
            if size == 1 && width <= 16 {
                parts.push((Form::Any, None, model.unary(UnaryOp::RedOr, node)));
                parts.push((Form::All, None, model.unary(UnaryOp::RedAnd, node)));
            }
        }
        _ => {}
    }
    parts
}

/// The names that a module reads or gives out, each with the lines that mention it.
fn read_names(symbols: &'static Symbols, unit: Unit) -> FxHashMap<&'static str, Vec<u32>> {
    let Some(unit) = symbols.syntax.file(unit.file).unit_at(unit.number) else { return FxHashMap::default() };
    let targets: FxHashSet<u32> = unit.descendants().flat_map(Item::targets).map(|it| it.start).collect();
    let is_read = |it: &Item| match it.kind {
        syntax::Kind::Name => !targets.contains(&it.start),
        syntax::Kind::Declarator => it.parent().is_some_and(|it| it.text == "output"),
        _ => false,
    };
    let mut lines: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    unit.descendants()
        .filter(is_read)
        .for_each(|it| lines.entry(it.node().text.as_str()).or_default().push(it.first_line));
    for it in unit.descendants().flat_map(Item::targets) {
        lines.entry(it.node().text.as_str()).and_modify(|lines| lines.push(it.first_line));
    }
    lines
}

/// The values that the sources leave open without meaning to.
pub fn undriven(symbols: &Symbols) -> FxHashSet<NodeId> {
    symbols.unknowns.iter().filter(|it| !it.is_intended).map(|it| it.node).collect()
}
