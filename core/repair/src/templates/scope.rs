//! What a statement of a module could read: the operands that are in scope there, the likeliest first.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::symbols::{self, Interface, Type};
use cairn_model::syntax::{Item, Kind};
use cairn_model::{Design, NodeId, Op, UnaryOp};
use cairn_sva::leaf;

use super::{Reads, Relevance, is_plain};
use crate::sources::{
    Fence, Flow, Module, Subject, assigned, flat, is_clocked, is_test, mentions, mentions_around,
};

/// The most nodes of a condition that is copied as a term.
const LARGEST_TERM: u32 = 12;

pub struct Scope<'s> {
    pub module: &'s Module<'s>,
    pub modules: &'s [Module<'s>],
    pub place: usize,
    pub flow: &'s Flow<'s>,
    pub fence: &'s Fence,
    pub relevance: &'s Relevance<'s>,
    declarators: BTreeMap<&'s str, Vec<Item<'s>>>,
    /// The loops that count with each variable.
    counters: BTreeMap<&'s str, Vec<Item<'s>>>,
    /// The assignments to each variable, with what they and their conditions read.
    pub assignments: BTreeMap<&'s str, Vec<(Item<'s>, Vec<&'s str>)>>,
    /// The clocks and resets.
    ambient: BTreeSet<&'s str>,
    /// The names that share a statement or its conditions with each name.
    companions: BTreeMap<&'s str, BTreeSet<&'s str>>,
    operands: Vec<Operand<'s>>,
}

pub struct Operand<'s> {
    pub text: String,
    pub ty: Type,
    pub names: Vec<&'s str>,
    /// Whether the text has an operator, and so needs parentheses.
    pub is_compound: bool,
    /// How much likelier it is than others, wherever it stands.
    merit: f64,
}

/// An operand that a statement may read, with the names in the flow that it would then read within the cycle.
pub type Usable<'s> = (&'s Operand<'s>, Reads);

impl<'s> Scope<'s> {
    pub fn new(
        subject: &'s Subject,
        modules: &'s [Module<'s>],
        place: usize,
        flow: &'s Flow<'s>,
        fence: &'s Fence,
        relevance: &'s Relevance<'s>,
    ) -> Scope<'s> {
        let module = &modules[place];
        let is_ambient =
            |it: &symbols::Signal| it.kind == symbols::Kind::Clock || is_reset(&subject.design, it.node);
        let edges = module.items(Kind::Event).filter(|it| !it.text.is_empty()).flat_map(mentions);
        let ambient =
            module.signals.iter().filter(|it| is_ambient(it.1.1)).map(|it| *it.0).chain(edges).collect();
        let (declarators, counters, assignments, companions) = Default::default();
        let operands = Vec::new();
        let mut this = Scope {
            module,
            modules,
            place,
            flow,
            fence,
            relevance,
            declarators,
            counters,
            assignments,
            ambient,
            companions,
            operands,
        };
        module.unit.descendants().for_each(|item| this.note(item));
        this.operands = this.list_operands();
        this
    }

    fn note(&mut self, item: Item<'s>) {
        match item.kind {
            Kind::Declarator | Kind::Member => {
                self.declarators.entry(&item.node().text).or_default().push(item)
            }
            Kind::Loop | Kind::Generate => {
                let header = item.children().take(item.children().count().saturating_sub(1));
                for name in header.filter(|it| it.kind == Kind::Assignment).flat_map(assigned) {
                    self.counters.entry(name).or_default().push(item);
                }
            }
            _ => {}
        }
        let targets = Vec::from_iter(item.targets().into_iter().map(|it| &*it.node().text));
        let reads = if targets.is_empty() { Vec::new() } else { mentions_around(item) };
        targets.iter().for_each(|name| self.assignments.entry(name).or_default().push((item, reads.clone())));
        for name in targets.iter().chain(&reads) {
            self.companions.entry(name).or_default().extend(targets.iter().chain(&reads));
        }
    }

    /// The signals, the selects and conditions that the module has somewhere, and some tests of its signals.
    fn list_operands(&self) -> Vec<Operand<'s>> {
        let (module, mut operands) = (self.module, BTreeMap::new());
        let items = || module.unit.descendants().filter(|&it| self.is_open(it));
        let statements =
            items().filter(|it| matches!(it.kind, Kind::Assignment | Kind::Declarator | Kind::Connection));
        let mut read = BTreeSet::from_iter(statements.flat_map(mentions_around));
        read.extend(module.ports.iter().filter(|port| port.is_output).map(|port| port.name));
        let mut add = |text: String, ty: Type, names: Vec<&'s str>, is_compound: bool, merit: f64| {
            let is_barred =
                |name: &&str| self.ambient.contains(name) || self.fence.is_for_checks(module, name);
            if names.iter().any(|name| self.is_signal(name)) && !names.iter().any(is_barred) {
                operands.entry(text.replace(' ', "")).or_insert(Operand {
                    text,
                    ty,
                    names,
                    is_compound,
                    merit,
                });
            }
        };
        for item in items().filter(|it| it.kind == Kind::Declarator && !module.source(*it).starts_with('\\'))
        {
            let (name, Some(ty)) = (&*item.node().text, module.type_of(item)) else { continue };
            let tests = match &ty {
                Type::Enum { members, .. } => members.iter().map(|it| self.spelling(it)).collect(),
                Type::Vector { .. } if ty.width() > 1 => vec!["0".to_string()],
                _ => Vec::new(),
            };
            tests
                .iter()
                .for_each(|it| add(format!("{name} == {it}"), Type::unsigned(1), vec![name], true, -0.7));
            // A signal that nothing reads may have lost its reader.
            add(name.into(), ty, vec![name], false, if read.contains(name) { 0.0 } else { 1.5 });
        }
        for item in items().filter(|&it| it.size <= LARGEST_TERM && is_plain(module, it)) {
            // A condition that is all of a wire's value has that wire's name.
            let is_named = item.within(Kind::Process).is_none_or(|it| it.text == "assign")
                && item.parent().and_then(Item::value) == Some(item);
            let is_compound = item.kind == Kind::Binary && is_test(item) && !is_named;
            let is_part = matches!(item.kind, Kind::Select | Kind::Field)
                || item.kind == Kind::Unary && is_test(item) && item.text != "!";
            if let Some(ty) = (is_compound || is_part).then(|| module.type_of(item)).flatten() {
                let merit = -0.04 * f64::from(item.size);
                add(
                    flat(module.source(item)),
                    ty,
                    mentions(item),
                    item.kind != Kind::Select && item.kind != Kind::Field,
                    merit,
                );
            }
        }
        operands.into_values().collect()
    }

    /// How the module can name a constant: with its package, unless it does without somewhere.
    pub fn spelling(&self, constant: &str) -> String {
        let own = leaf(constant);
        let is_bare = !constant.contains("::")
            || constant.starts_with('$')
            || !self.module.text.contains(&constant[..constant.len() - own.len()])
            || self.module.source(self.module.unit).contains("::*");
        if is_bare { own.into() } else { constant.into() }
    }

    /// Whether a patch may change a node.
    pub fn is_open(&self, item: Item) -> bool {
        let is_closed = |it: Item| match it.kind {
            Kind::Process => ["initial", "final"].contains(&&*it.text),
            Kind::Parameter => it.text == "parameter",
            Kind::Unparsed => true,
            _ => self.fence.protects(self.module, it),
        };
        !item.is_from_macro && !is_closed(item) && !item.ancestors().any(is_closed)
    }

    /// Whether a name has a value that changes as the design runs.
    pub fn is_signal(&self, name: &str) -> bool {
        let is_variable = |it: &Item| {
            it.kind == Kind::Declarator
                && it.parent().is_some_and(|it| {
                    it.kind == Kind::Declaration && !["genvar", "typedef"].contains(&&*it.text)
                })
        };
        let is_declared = self.declarators.get(name).is_some_and(|it| it.iter().any(is_variable));
        is_declared && !self.counters.contains_key(name)
    }

    pub fn reads_signals(&self, item: Item) -> bool {
        item.descendants().any(|it| it.kind == Kind::Name && self.is_signal(&it.text))
    }

    pub fn is_ambient(&self, item: Item) -> bool {
        item.kind == Kind::Name && self.ambient.contains(&*item.text)
    }

    pub fn is_visible(&self, name: &str, at: Item) -> bool {
        let is_scope = |it: &Item| {
            matches!(it.kind, Kind::Unit | Kind::Block | Kind::Subroutine | Kind::Loop | Kind::Generate)
        };
        let function = at.within(Kind::Subroutine).filter(|_| self.is_signal(name));
        let sees = |declarator: &Item| {
            let is_within = declarator.ancestors().find(is_scope).is_some_and(|scope| scope.contains(at));
            declarator.end <= at.start && is_within && function.is_none_or(|it| it.contains(*declarator))
        };
        match self.counters.get(name) {
            Some(loops) => loops.iter().any(|it| it.contains(at) && *it != at),
            None => self.declarators.get(name).is_none_or(|it| it.iter().any(sees)),
        }
    }

    /// The assignments to a name in the process of a statement.
    pub fn assignments_beside(
        &self,
        name: &str,
        at: Item<'s>,
    ) -> impl Iterator<Item = &(Item<'s>, Vec<&'s str>)> {
        let process = at.within(Kind::Process);
        self.assignments
            .get(name)
            .into_iter()
            .flatten()
            .filter(move |it| process.is_some_and(|own| own.contains(it.0)))
    }

    /// Whether a variable has been assigned as a whole on every way to a byte of a statement.
    pub fn has_default(&self, name: &str, at: Item<'s>, byte: u32) -> bool {
        let is_whole = |it: Item| it.child(0).is_some_and(|target| target.kind == Kind::Name);
        let is_around =
            |it: Item| it.parent().is_some_and(|block| block.kind == Kind::Block && block.contains(at));
        self.assignments_beside(name, at).any(|&(it, _)| it.end <= byte && is_whole(it) && is_around(it))
    }

    /// What a statement would read within the cycle if it read some names at a byte. A variable that its process has
    /// assigned stands for what that was computed from. `None` if the process may have yet to assign one.
    pub fn reads_at_once(&self, names: &[&'s str], at: Item<'s>, byte: u32) -> Option<Reads> {
        if is_clocked(at) {
            return Some(Reads::default());
        }
        let (mut open, mut seen) = (names.to_vec(), BTreeSet::new());
        let (mut settled, mut earlier) = (Vec::new(), Vec::new());
        while let Some(name) = open.pop() {
            let assignments = || self.assignments_beside(name, at);
            if !seen.insert(name) || self.counters.contains_key(name) {
                continue;
            } else if self.has_default(name, at, byte) {
                earlier.push(name);
                open.extend(assignments().filter(|it| it.0.end <= byte).flat_map(|it| &it.1));
            } else if names.contains(&name) && assignments().any(|it| it.0.end > byte) {
                return None;
            } else {
                settled.push(name);
            }
        }
        let [settled, earlier] = [settled, earlier].map(|names| self.flow.numbers(self.place, &names));
        Some(Reads { settled, earlier })
    }

    /// The operands for a statement. Those come first that go with its names elsewhere, or are spelt like them.
    pub fn operands_at(&'s self, at: Item<'s>) -> Vec<Usable<'s>> {
        let heads = at.children().filter(|it| it.kind.is_expression()).flat_map(mentions);
        let own = Vec::from_iter(assigned(at).into_iter().take(4).chain(heads.take(6)));
        let nearness = |operand: &Operand| {
            let (name, companions) = (operand.names[0], self.companions.get(operand.names[0]));
            let others = || own.iter().filter(|it| **it != name);
            let shared = others().filter(|it| companions.is_some_and(|all| all.contains(**it))).count();
            let likeness = others().map(|it| likeness(it, name)).fold(0.0, f64::max);
            operand.merit + likeness + 1.5 * shared as f64 / own.len().max(1) as f64
        };
        let visible = self.operands.iter().filter(|it| it.names.iter().all(|name| self.is_visible(name, at)));
        let mut usable = Vec::from_iter(
            visible.filter_map(|it| Some((nearness(it), it, self.reads_at_once(&it.names, at, at.start)?))),
        );
        usable.sort_by(|a, b| b.0.total_cmp(&a.0));
        usable.into_iter().map(|(_, operand, reads)| (operand, reads)).collect()
    }
}

/// The share of two names that they begin and end with alike.
pub fn likeness(a: &str, b: &str) -> f64 {
    let first = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let last = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    (first + last).min(a.len().min(b.len())) as f64 / a.len().max(b.len()).max(1) as f64
}

fn is_reset(Design { model, symbols }: &Design, node: NodeId) -> bool {
    let Interface::Rtl { ports, resets, .. } = &symbols.interface else { return false };
    let bare = |node: NodeId| if let Op::Unary(UnaryOp::Not, inner) = *model.op(node) { inner } else { node };
    ports.iter().any(|port| bare(port.node) == bare(node) && resets.iter().any(|it| it.name == port.name))
}
