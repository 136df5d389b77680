//! Finds variables that the subject depends on, and that lack the assignment which would make them move.

use std::collections::BTreeSet;

use cairn_sdk::model::NodeId;
use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::symbols::Signal;
use cairn_sdk::model::syntax::{Item, Kind};
use rustc_hash::FxHashMap;

use super::clues::{ASIDE, Clue, Flaw, Scene};
use super::omissions;
use super::scopes::{Role, Unit, unit_of};
use super::terms::undriven;
use crate::sources::Line;

/// The weight of a stuck variable that the subject hung on, and that of one which elaboration has made a constant.
const DECISIVE: f64 = 2.0;
const FOLDED: f64 = 0.8;

/// How the names of one module are written to.
struct Module {
    unit: Item<'static>,
    assignments: FxHashMap<&'static str, Vec<Item<'static>>>,
    /// The variables and ports, in the order of their declarations.
    declared: Vec<Item<'static>>,
    /// The names that a call may assign, and those that an instance may. `*` stands for any name.
    passed: BTreeSet<&'static str>,
    connected: BTreeSet<&'static str>,
}

pub fn variables(scene: &Scene) -> Vec<(Line, Clue)> {
    let (Scene { symbols, logic, scopes, tallies, .. }, model) = (scene, &scene.logic.model);
    let units = BTreeSet::from_iter(
        scene
            .gates
            .iter()
            .filter(|it| scopes.roles[*it.1] == Role::Design)
            .map(|(&line, _)| unit_of(symbols, line)),
    );
    let module = |unit: Unit| Some((unit, Module::new(symbols.syntax.file(unit.file).unit_at(unit.number)?)));
    let modules = FxHashMap::from_iter(units.into_iter().filter_map(module));
    let gates: FxHashMap<NodeId, usize> = (0..tallies.len()).rev().map(|it| (logic.values[it], it)).collect();
    let (mut clues, mut seen, undriven) = (Vec::new(), BTreeSet::new(), undriven(symbols));
    for (path, signal) in &symbols.signals {
        let (Some(at), name) = (signal.at.as_ref().map(Line::from), bare_name(path)) else { continue };
        let Some(module) = modules.get(&unit_of(symbols, at)) else { continue };
        // A word that keeps its value for ever is an `anyconst`.
        let memory = model.as_state(signal.node).filter(|_| model.sort(signal.node).is_array());
        let is_kept = memory.is_some_and(|it| model.states()[it].next == signal.node);
        // Its assignments may all be in a branch that was not generated, so elaboration decides this.
        let is_assigned = !(is_kept || undriven.contains(&signal.node)) || !module.should_assign(name);
        let is_generated = |it: &Item| scene.gates.contains_key(&Line { number: it.first_line, ..at });
        let is_only_driver = !module.may_connect(name) || module.own(name).iter().any(is_generated);
        if (!is_assigned || is_only_driver && module.has_one_value(name))
            && let Some((weight, gate)) = scene.bearing(signal, module, (name, at), &gates)
            && seen.insert((at, name))
        {
            let own = if is_assigned { module.own(name) } else { &[] };
            let (flaw, lines) = (Flaw::Stuck { name, is_assigned }, module.gaps(name, own, at.number));
            let clue = Clue::new(flaw, weight / lines.len() as f64, gate);
            clues.extend(lines.into_iter().map(|number| (Line { number, ..at }, clue.clone())));
        }
    }
    clues
}

/// The literal that an assignment gives each of its targets. Only a zero is the same for a part as for the whole.
fn constant(assignment: Item<'static>) -> Option<&'static str> {
    let literal = &assignment.value().filter(|it| it.kind == Kind::Literal)?.node().text;
    let digits = literal.rsplit('\'').next()?.trim_start_matches(['s', 'b', 'o', 'd', 'h']);
    let is_zero = digits.chars().all(|it| "0_".contains(it));
    let is_declarator = assignment.kind == Kind::Declarator;
    let is_whole = is_declarator || assignment.child(0)?.kind == Kind::Name;
    let is_plain = is_declarator || ["=", "<="].contains(&assignment.text.as_str());
    (is_plain && (is_zero || is_whole)).then_some(if is_zero { "0" } else { literal })
}

impl Scene<'_> {
    /// How much a variable bears on the subject, and a gate that shows it.
    fn bearing(
        &self,
        signal: &Signal,
        module: &Module,
        (name, at): (&str, Line),
        gates: &FxHashMap<NodeId, usize>,
    ) -> Option<(f64, usize)> {
        let weighed =
            |weight, gate: usize| if self.tallies[gate].critical > 0 { weight } else { weight * ASIDE };
        if self.logic.model.as_const(signal.node).is_none() {
            let &gate = gates.get(&signal.node)?;
            let readers = self.logic.readers[gate].iter().copied().filter(|&it| it < self.tallies.len());
            return Some((weighed(DECISIVE, gate), readers.max_by_key(|&it| self.tallies[it].critical)?));
        }
        let mentions = module.unit.descendants().filter(|it| it.kind == Kind::Name && it.text == name);
        let lines = mentions.filter_map(|it| self.gates.get(&Line { number: it.first_line, ..at }));
        let gate = *lines.max_by_key(|&&it| self.tallies[it].critical)?;
        Some((weighed(FOLDED, gate), gate))
    }
}

impl Module {
    fn new(unit: Item<'static>) -> Module {
        let (assignments, declared, passed, connected) = Default::default();
        let mut module = Module { unit, assignments, declared, passed, connected };
        for item in unit.descendants() {
            for target in item.targets() {
                module.assignments.entry(&target.node().text).or_default().push(item);
            }
            match item.kind {
                Kind::Declarator if item.parent().is_some_and(|it| it.kind == Kind::Declaration) => {
                    module.declared.push(item)
                }
                Kind::Connection | Kind::Call | Kind::Statement | Kind::Unparsed => {
                    let names = item
                        .descendants()
                        .filter(|it| it.kind == Kind::Name || it.text == "*" && it.kind == Kind::Connection);
                    let set = if item.kind == Kind::Connection {
                        &mut module.connected
                    } else {
                        &mut module.passed
                    };
                    set.extend(names.map(|it| it.node().text.as_str()));
                }
                _ => {}
            }
        }
        module
    }

    fn own(&self, name: &str) -> &[Item<'static>] {
        self.assignments.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether it is for this module to assign a variable, and not for its parent, an instance or a call. A constant that
    /// an `initial` gives is meant.
    fn should_assign(&self, name: &str) -> bool {
        let declarations = self.declared.iter().filter(|it| it.text == name).filter_map(|it| it.parent());
        let is_own = declarations.map(|it| ["", "output"].contains(&it.text.as_str())).reduce(|a, b| a && b);
        let is_initial = |it: &Item| it.within(Kind::Process).is_none_or(|it| it.text == "initial");
        let is_handed_on = self.passed.contains(name) || self.may_connect(name);
        is_own == Some(true)
            && if self.own(name).is_empty() { !is_handed_on } else { !self.own(name).iter().any(is_initial) }
    }

    fn may_connect(&self, name: &str) -> bool {
        self.connected.contains(name) || self.connected.contains("*")
    }

    /// Whether a process with branches gives a variable one constant and nothing else. Any other constant is a tie-off.
    fn has_one_value(&self, name: &str) -> bool {
        let has_branches = |it: &Item| {
            let process = it.within(Kind::Process).filter(|it| it.text.starts_with("always"));
            process.is_some_and(|it| it.descendants().any(|it| matches!(it.kind, Kind::If | Kind::Case)))
        };
        let values = BTreeSet::from_iter(self.own(name).iter().map(|&it| constant(it)));
        values.len() == 1
            && !values.contains(&None)
            && !self.passed.contains(name)
            && self.own(name).iter().any(has_branches)
    }

    /// The lines where a variable's assignment is likeliest to be missing: the empty branches that could have it, or else
    /// the block with the most of the variables that are assigned or declared beside it, or else its own line.
    fn gaps(&self, name: &str, own: &[Item<'static>], declared: u32) -> Vec<u32> {
        let process = |it: &Item<'static>| it.within(Kind::Process);
        let could_assign = |it: &Item<'static>| {
            process(it).is_some() && (own.is_empty() || own.iter().any(|own| process(own) == process(it)))
        };
        let tests = self.unit.descendants().filter(|it| it.kind == Kind::If).filter(could_assign);
        let arms = tests.flat_map(|it| omissions::arms(it, None)).map(|it| it.1);
        let empty = Vec::from_iter(arms.filter(|&it| omissions::is_empty(it)).map(|it| it.first_line));
        if !empty.is_empty() {
            return empty;
        }
        let block = |it: &Item<'static>| it.parent().filter(|it| it.kind == Kind::Block);
        let along = self.own(name).iter().filter_map(block).flat_map(omissions::assigned);
        let beside = self.declared.windows(3).filter(|it| it[1].text == name).flat_map(|it| [it[0], it[2]]);
        let companions = BTreeSet::from_iter(along.chain(beside).map(|it| &it.node().text));
        let kinship = |block: Item<'static>| {
            let names = BTreeSet::from_iter(omissions::assigned(block).into_iter().map(|it| &it.node().text));
            if names.iter().any(|it| *it == name) { 0 } else { names.intersection(&companions).count() }
        };
        let blocks = self.unit.descendants().filter(|it| it.kind == Kind::Block).filter(could_assign);
        let best = blocks.map(|it| (kinship(it), it)).filter(|it| it.0 > 0).max_by_key(|it| it.0);
        vec![best.map(|it| it.1).or(own.last().copied()).map_or(declared, |it| it.first_line)]
    }
}
