//! Which names each name is computed from, through all the modules. It tells no instances and no bits apart.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use cairn_model::syntax::{Item, Kind};

use super::Module;
use super::module::Port;

#[derive(Default)]
pub struct Flow<'s> {
    numbers: BTreeMap<(usize, &'s str), usize>,
    /// The number of each `if` and `case`, by its module and its first byte. It has no name, and reads nothing.
    choices: BTreeMap<(usize, u32), usize>,
    /// Each name, with the place of its module.
    pub names: Vec<(usize, &'s str)>,
    /// What each name reads, and the part of that which it reads within the cycle.
    pub reads: Vec<BTreeSet<usize>>,
    pub reads_at_once: Vec<BTreeSet<usize>>,
}

/// The names that a node reads, and the functions that it calls.
pub fn mentions<'s>(item: Item<'s>) -> Vec<&'s str> {
    let calls = item.descendants().filter(|it| it.kind == Kind::Call && !it.text.starts_with('$'));
    item.reads().into_iter().chain(calls).map(|it| &*it.node().text).collect()
}

/// What a statement and the conditions around it mention.
pub fn mentions_around<'s>(item: Item<'s>) -> Vec<&'s str> {
    item.conditions().into_iter().chain([item]).flat_map(mentions).collect()
}

/// The names that a node assigns or declares. In a function, that is the function too.
pub fn assigned<'s>(item: Item<'s>) -> Vec<&'s str> {
    let declared = item.descendants().filter(|it| it.kind == Kind::Declarator);
    let all = item.descendants().flat_map(Item::targets).chain(declared).chain(item.within(Kind::Subroutine));
    Vec::from_iter(BTreeSet::from_iter(all.map(|it| &*it.node().text)))
}

pub fn is_clocked(item: Item) -> bool {
    let is_edge = |it: Item| it.kind == Kind::Event && !it.text.is_empty();
    item.within(Kind::Process).is_some_and(|process| process.children().any(is_edge))
}

impl<'s> Flow<'s> {
    pub fn new(modules: &[Module<'s>]) -> Flow<'s> {
        let mut flow = Flow::default();
        for (place, module) in modules.iter().enumerate() {
            for item in module.unit.descendants() {
                let reads = match item.kind {
                    Kind::Assignment | Kind::Statement => mentions_around(item),
                    Kind::Declarator => {
                        let ranges = item.parent().into_iter().flat_map(Item::children);
                        ranges.filter(|it| it.kind == Kind::Range).chain([item]).flat_map(mentions).collect()
                    }
                    Kind::If | Kind::Case => {
                        let number = flow.push(place, "");
                        flow.choices.insert((place, item.start), number);
                        continue;
                    }
                    Kind::Connection => {
                        flow.connect(modules, place, item);
                        continue;
                    }
                    _ => continue,
                };
                flow.link((place, &assigned(item)), (place, &reads), !is_clocked(item));
            }
        }
        flow
    }

    /// The module that a connection goes to, and those of its ports that it connects.
    pub fn ports<'m>(modules: &'m [Module<'s>], connection: Item) -> Option<(usize, Vec<&'m Port<'s>>)> {
        let (instance, instantiation) = (connection.parent()?, connection.within(Kind::Instantiation)?);
        let inner = modules.iter().position(|it| it.name == instantiation.text)?;
        let all = || instance.children().filter(|it| it.kind == Kind::Connection);
        let position = all().position(|it| it == connection)?;
        let is_meant = |(at, port): &(usize, &Port)| match &*connection.text {
            "" => *at == position,
            "*" => all().all(|it| it.text != port.name),
            name => name == port.name,
        };
        Some((inner, modules[inner].ports.iter().enumerate().filter(is_meant).map(|it| it.1).collect()))
    }

    fn connect(&mut self, modules: &[Module<'s>], outer: usize, connection: Item<'s>) {
        let Some((inner, ports)) = Flow::ports(modules, connection) else { return };
        for port in ports {
            let outside = if connection.text == "*" { vec![port.name] } else { mentions(connection) };
            let is_one_way = port.is_input != port.is_output;
            if port.is_input {
                self.link((inner, &[port.name]), (outer, &outside), is_one_way);
            }
            if port.is_output {
                self.link((outer, &outside), (inner, &[port.name]), is_one_way);
            }
        }
    }

    fn link(&mut self, targets: (usize, &[&'s str]), reads: (usize, &[&'s str]), is_at_once: bool) {
        let reads: Vec<usize> = reads.1.iter().map(|name| self.add(reads.0, name)).collect();
        for name in targets.1 {
            let target = self.add(targets.0, name);
            self.reads[target].extend(&reads);
            self.reads_at_once[target].extend(reads.iter().filter(|_| is_at_once));
        }
    }

    fn add(&mut self, module: usize, name: &'s str) -> usize {
        let number = self.numbers.get(&(module, name)).copied().unwrap_or_else(|| self.push(module, name));
        self.numbers.insert((module, name), number);
        number
    }

    fn push(&mut self, module: usize, name: &'s str) -> usize {
        self.names.push((module, name));
        self.reads.push(BTreeSet::new());
        self.reads_at_once.push(BTreeSet::new());
        self.names.len() - 1
    }

    /// The number of a choice. It links an edit to its condition with one that adds an assignment to its branches.
    pub fn choice(&self, module: usize, item: Item) -> Option<usize> {
        self.choices
            .get(&(module, item.start))
            .copied()
            .filter(|_| matches!(item.kind, Kind::If | Kind::Case))
    }

    /// The numbers of those of a module's names that are assigned, declared or read.
    pub fn numbers(&self, module: usize, names: &[&'s str]) -> Vec<usize> {
        names.iter().filter_map(|&name| self.numbers.get(&(module, name)).copied()).collect()
    }

    /// The names that some names are computed from, within some modules, each with its distance.
    pub fn cone(&self, roots: Vec<usize>, is_within: impl Fn(usize) -> bool) -> BTreeMap<usize, u32> {
        let (mut cone, mut open) =
            (BTreeMap::new(), VecDeque::from_iter(roots.into_iter().map(|it| (it, 0))));
        while let Some((name, distance)) = open.pop_front() {
            if is_within(self.names[name].0) && !cone.contains_key(&name) {
                cone.insert(name, distance);
                open.extend(self.reads[name].iter().map(|&read| (read, distance + 1)));
            }
        }
        cone
    }
}
