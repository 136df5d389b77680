//! The dependency graph between named signals, in order of how much each matters to some roots.
//!
//! Its edges are what the statements that assign a signal read, since elaboration merges and bypasses the wires
//! that a designer names. The model's own edges make up for what those statements hide, in macros and functions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use cairn_model::symbols::{Check, Kind, Location, Signal};
use cairn_model::{Design, NodeId, cone};

use crate::sources::{Place, Sources};

/// A wider signal is likely to be data, which steers less.
const CONTROL_BITS: u32 = 16;
/// What an edge costs besides its share of the fan-in, and its extra cost if the statements do not show it.
const STEP: u32 = 2;
const HIDDEN: u32 = 6;

pub type Name<'d> = (&'d str, &'d Signal);

pub struct Graph<'d> {
    design: &'d Design,
    sources: &'d Sources<'d>,
    names: BTreeMap<NodeId, Vec<Name<'d>>>,
    /// The signals, by the identifier that the sources have for them.
    variables: BTreeMap<&'d str, Vec<Name<'d>>>,
    origins: BTreeMap<NodeId, &'d Location>,
    /// Clocks and resets, which nearly everything reads.
    ambient: BTreeSet<NodeId>,
}

/// What a signal or a check is computed from.
#[derive(Clone, Default)]
pub struct Logic<'d> {
    /// The nodes that the statements read, each with the name under which it is read.
    pub reads: BTreeMap<NodeId, &'d str>,
    /// The nodes that the model reads, and the statements do not show.
    hidden: BTreeSet<NodeId>,
    pub lines: Vec<Place>,
}

pub struct Ranked<'d> {
    pub node: NodeId,
    /// The name under which the signal is driven.
    pub name: &'d str,
    pub signal: &'d Signal,
    /// The other names under which nearer signals read it.
    pub aliases: Vec<&'d str>,
    /// What the signal is computed from. For a register, that is the logic of its next value.
    pub logic: Logic<'d>,
    /// How many cycles the signal needs to affect the target, if it does.
    pub cycles: Option<u32>,
}

/// The logic that a ranking starts from, and how far down the order it starts.
pub struct Root<'d> {
    pub logic: Logic<'d>,
    pub cost: u32,
}

/// A name's scope and its own part.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

/// The identifier that the sources have for a signal.
pub fn variable(name: &str) -> &str {
    split(name).1.split('[').next().unwrap_or(name)
}

impl<'d> Graph<'d> {
    pub fn new(design: &'d Design, sources: &'d Sources<'d>) -> Graph<'d> {
        let (model, symbols) = (&design.model, &design.symbols);
        let origins: BTreeMap<_, _> = symbols.origins.iter().map(|(node, at)| (*node, at)).collect();
        let resets = symbols.resets().iter().filter(|reset| reset.is_usually_once());
        let resets = resets
            .flat_map(|it| symbols.signals.get(&it.name).map(|it| it.node).into_iter().chain([it.phase]));
        let ambient: BTreeSet<_> =
            resets.chain(symbols.domains().iter().flat_map(|it| [it.level, it.tick])).collect();
        let (mut names, mut variables) = (BTreeMap::<_, Vec<Name>>::new(), BTreeMap::<_, Vec<Name>>::new());
        for (name, signal) in &symbols.signals {
            // The states of monitors have names with a `$`, which no source shows.
            let is_shown = signal.kind != Kind::Clock && !(sources.is_rtl && name.contains('$'));
            if is_shown && model.as_const(signal.node).is_none() && !ambient.contains(&signal.node) {
                names.entry(signal.node).or_default().push((name, signal));
                variables.entry(variable(name)).or_default().push((name, signal));
            }
        }
        for (node, names) in &mut names {
            let file = origins.get(node).map(|at| &at.file);
            names.sort_by_key(|(name, it)| (it.kind, it.at.as_ref().map(|at| &at.file) != file, name.len()));
        }
        Graph { design, sources, names, variables, origins, ambient }
    }

    pub fn of_check(&self, check: &Check, node: NodeId) -> Logic<'d> {
        let place = check.at.as_ref().and_then(|at| self.sources.place(at));
        let words = check.text.iter().flat_map(|text| crate::design::words(text));
        let named = place.map(|place| self.resolve(words, &check.name, place)).unwrap_or_default();
        let reads = named.into_iter().map(|(name, signal)| (signal.node, name)).collect();
        self.complete(Logic { reads, lines: place.into_iter().collect(), ..Logic::default() }, [node])
    }

    pub fn of_nodes(&self, nodes: Vec<NodeId>) -> Logic<'d> {
        self.complete(Logic::default(), nodes)
    }

    /// Ranks at most `most` signals, the cheapest first. A step costs more where there are many to choose from, so that
    /// one wide multiplexer does not crowd out the rest.
    pub fn rank(&self, roots: &[Root<'d>], target: &[NodeId], most: usize) -> Vec<Ranked<'d>> {
        let model = &self.design.model;
        let mut cycles: BTreeMap<_, _> = cone::influence(model, target.iter().copied()).into_iter().collect();
        let (mut queue, mut seen, mut ranked) = (BinaryHeap::new(), BTreeSet::new(), Vec::new());
        let mut read_as: BTreeMap<NodeId, BTreeSet<&str>> = BTreeMap::new();
        let mut follow = |logic: &Logic<'d>, cost: u32, queue: &mut BinaryHeap<_>, of: Option<NodeId>| {
            let shown = logic.reads.keys().map(|&node| (node, logic.reads.len().ilog2()));
            let hidden = logic.hidden.iter().map(|&node| (node, HIDDEN + logic.hidden.len().ilog2()));
            for (node, more) in shown.chain(hidden) {
                let for_width = STEP * u32::from(model.width(node) > CONTROL_BITS);
                queue.push(Reverse((cost + STEP + more + for_width, node)));
            }
            logic.reads.iter().for_each(|(&node, name)| read_as.entry(node).or_default().extend([name]));
            of.and_then(|node| read_as.remove(&node)).unwrap_or_default()
        };
        roots.iter().for_each(|root| drop(follow(&root.logic, root.cost, &mut queue, None)));
        while let Some(Reverse((cost, node))) = queue.pop().filter(|_| ranked.len() < most) {
            if !seen.insert(node) {
                continue;
            }
            let ((name, signal), mut logic) = self.of_signal(node);
            let aliases: Vec<&str> =
                follow(&logic, cost, &mut queue, Some(node)).into_iter().filter(|it| *it != name).collect();
            logic.lines.extend(
                aliases.iter().flat_map(|&it| self.assignments((it, &self.design.symbols.signals[it]))),
            );
            // The model's cone lacks the wires that it bypasses.
            let own = cycles.get(&node).copied();
            for (&read, own) in logic.reads.keys().filter_map(|read| Some((read, own?))) {
                cycles.entry(read).or_insert(own + u32::from(signal.kind == Kind::Register));
            }
            ranked.push(Ranked { node, name, signal, aliases, logic, cycles: own });
        }
        ranked
    }

    /// A node's name and logic. The name is a register's or an input's, or else one that is more than an alias.
    fn of_signal(&self, node: NodeId) -> (Name<'d>, Logic<'d>) {
        let (model, names) = (&self.design.model, &self.names[&node]);
        let stated = |name: Name<'d>| {
            // A statement may read another name of the same node, whose own statements then count too.
            let (mut logic, mut chain, mut done) = (Logic::default(), vec![name], 0);
            while let Some(&link) = chain.get(done) {
                for line in self.assignments(link) {
                    for read in self.resolve(self.sources.words_around(line), link.0, line) {
                        if read.1.node != node {
                            logic.reads.insert(read.1.node, read.0);
                        } else if chain.iter().all(|known| known.0 != read.0) {
                            chain.push(read);
                        }
                    }
                    logic.lines.push(line);
                }
                done += 1;
            }
            (name, logic)
        };
        let driven = names
            .iter()
            .map(|&name| stated(name))
            .find(|(name, it)| name.1.kind != Kind::Wire || !it.reads.is_empty());
        let (name, logic) = driven.unwrap_or_else(|| stated(names[0]));
        let next = model.as_state(node).map(|state| model.states()[state].next);
        let mut logic = self.complete(logic, model.op(node).operands().chain(next));
        logic.reads.remove(&node);
        let own = self.origins.get(&node).copied().filter(|_| logic.lines.is_empty());
        let declared = name.1.at.as_ref().filter(|_| name.1.kind != Kind::Wire);
        logic.lines.extend(own.into_iter().chain(declared).filter_map(|at| self.sources.place(at)));
        (name, logic)
    }

    fn assignments(&self, (name, signal): Name) -> Vec<Place> {
        let declared = signal.at.as_ref().and_then(|at| self.sources.place(at));
        declared.map(|place| self.sources.assignments(variable(name), place)).unwrap_or_default()
    }

    /// The signals that some words mean at a place in the sources, in the instance that has `reader`.
    fn resolve<'w>(&self, words: impl Iterator<Item = &'w str>, reader: &str, at: Place) -> Vec<Name<'d>> {
        let is_within = |inner: &str, outer: &str| {
            outer.is_empty()
                || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let is_meant = |(name, signal): &&Name| {
            let (own, theirs) = (split(reader).0, split(name).0);
            let declared = signal.at.as_ref().and_then(|at| self.sources.place(at));
            (is_within(own, theirs) || is_within(theirs, own))
                && declared.is_some_and(|it| self.sources.is_one_unit(it, at))
        };
        words.filter_map(|word| self.variables.get(word)).flatten().filter(is_meant).copied().collect()
    }

    /// Adds to `logic` what the model has between these nodes and the nearest names, through unnamed registers too.
    fn complete(&self, mut logic: Logic<'d>, from: impl IntoIterator<Item = NodeId>) -> Logic<'d> {
        let (model, mut seen, mut stack) = (&self.design.model, BTreeSet::new(), Vec::from_iter(from));
        let mut lines = BTreeSet::new();
        while let Some(node) = stack.pop() {
            if self.ambient.contains(&node) || logic.reads.contains_key(&node) || !seen.insert(node) {
                continue;
            } else if self.names.contains_key(&node) {
                logic.hidden.insert(node);
                continue;
            }
            lines.extend(self.origins.get(&node).and_then(|at| self.sources.place(at)));
            stack.extend(
                model.op(node).operands().chain(model.as_state(node).map(|it| model.states()[it].next)),
            );
        }
        if logic.reads.is_empty() {
            logic.reads =
                std::mem::take(&mut logic.hidden).into_iter().map(|it| (it, self.names[&it][0].0)).collect();
        } else {
            // The rest is in the statements already, or belongs to other signals that share its nodes.
            lines.retain(|&line| logic.hidden.len() <= 1 && self.sources.is_in_function(line));
        }
        logic.lines.extend(lines);
        logic
    }
}
