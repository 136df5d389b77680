//! The part of a design that bears on one assertion, with its names and its code.

use std::collections::{BTreeMap, BTreeSet};

use crate::code::{self, Code, Operation, Operator, Probe, Source, Target};
use crate::symbols::{Kind, Signal, Symbols};
use crate::{Design, NodeId, PackedTrace, Part};

/// The nodes, and the operations and variables of the code, that are kept.
struct Kept<'d> {
    design: &'d Design,
    nodes: Vec<bool>,
    operations: BTreeSet<u32>,
    variables: BTreeSet<u32>,
    probes: BTreeSet<usize>,
}

fn scope(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(scope, _)| scope)
}

impl Design {
    /// The cone of one bad and of the assumptions, with all signals of the modules that have a register in it, and what
    /// that sees of a run. The bad is its only one. `None` if it has more than `most_nodes`.
    pub fn focused(&self, bad: usize, run: &PackedTrace, most_nodes: usize) -> Option<(Design, PackedTrace)> {
        let Design { model, symbols } = self;
        let mut frame = Symbols {
            interface: symbols.interface.clone(),
            assertions: vec![symbols.assertions[bad].clone()],
            assumptions: symbols.assumptions.clone(),
            constants: symbols.constants.clone(),
            steps: symbols.steps.clone(),
            other_clocks: symbols.other_clocks.clone(),
            ..Symbols::default()
        };
        let (operations, variables, probes) = Default::default();
        let mut kept =
            Kept { design: self, nodes: vec![false; model.node_count()], operations, variables, probes };
        let checks = model.constraints.iter().chain([&model.bads[bad]]);
        kept.add(
            checks.chain(frame.nodes_mut().into_iter().map(|it| &*it)).map(|&it| Source::Node(it)),
            &BTreeSet::new(),
        );
        (kept.count() <= most_nodes).then_some(())?;

        let is_held = |(_, it): &(&String, &Signal)| it.kind == Kind::Register && kept.nodes[it.node.index()];
        let owners = symbols.signals.iter().filter(is_held).map(|(name, _)| name);
        let scopes: BTreeSet<&str> =
            owners.chain([&symbols.assertions[bad].name]).map(|it| scope(it)).collect();
        let signals = symbols.signals.iter().filter(|(name, _)| scopes.contains(scope(name)));
        let variables = (0..).zip(&symbols.code.variables).filter(|(_, it)| scopes.contains(scope(&it.name)));
        let named =
            signals.map(|(_, it)| Source::Node(it.node)).chain(variables.map(|it| Source::Variable(it.0)));
        kept.add(named, &scopes);
        (kept.count() <= most_nodes).then_some(())?;

        let has = |node: NodeId| kept.nodes[node.index()];
        frame.code = kept.code();
        let variables: BTreeSet<&str> = frame.code.variables.iter().map(|it| it.name.as_str()).collect();
        let is_named = |(name, it): &(&String, &Signal)| {
            has(it.node)
                && (it.kind <= Kind::Register
                    || scopes.contains(scope(name))
                    || variables.contains(&name[..]))
        };
        frame.signals =
            symbols.signals.iter().filter(is_named).map(|(name, it)| (name.clone(), it.clone())).collect();
        frame.code.outputs =
            symbols.code.outputs.iter().filter(|it| frame.signals.contains_key(*it)).cloned().collect();
        frame.unknowns = symbols.unknowns.iter().filter(|it| has(it.node)).cloned().collect();
        frame.origins = symbols.origins.iter().filter(|it| has(it.0)).cloned().collect();
        frame.choices = symbols.choices.iter().copied().filter(|&it| has(it)).collect();

        let mut part = Part::of(model, model.nodes().filter(|&it| has(it)));
        frame.nodes_mut().into_iter().for_each(|node| *node = part.node(*node));
        part.model.constraints = model.constraints.iter().map(|&it| part.node(it)).collect();
        part.model.bads = vec![part.node(model.bads[bad])];
        let run = part.project(run);
        Some((Design { model: part.model, symbols: frame }, run))
    }
}

/// The variable that an operation gives a value to.
fn target(operator: &mut Operator) -> Option<&mut u32> {
    match operator {
        Operator::Choice(it) | Operator::IdleChoice(it) => it.as_mut().map(|it| &mut it.variable),
        Operator::Write(variable) | Operator::Assignment(Target { variable, .. }, _) => Some(variable),
        Operator::Unary(_) | Operator::Binary(_) | Operator::Select | Operator::Read => None,
    }
}

fn sources(wiring: &[code::Part]) -> impl Iterator<Item = Source> {
    wiring.iter().map(|part| part.source.clone())
}

impl Kept<'_> {
    fn count(&self) -> usize {
        self.nodes.iter().filter(|&&it| it).count()
    }

    /// Keeps these and all that they depend on. Of the probes of one node, those in `scopes` are kept, or else one.
    fn add(&mut self, roots: impl Iterator<Item = Source>, scopes: &BTreeSet<&str>) {
        let (model, code) = (&self.design.model, &self.design.symbols.code);
        let mut stack = Vec::from_iter(roots);
        while !stack.is_empty() {
            while let Some(source) = stack.pop() {
                match source {
                    Source::Node(node) if !std::mem::replace(&mut self.nodes[node.index()], true) => {
                        let state = model.as_state(node).map(|place| model.states()[place]);
                        let earlier = state.into_iter().flat_map(|it| [it.next].into_iter().chain(it.init));
                        stack.extend(model.op(node).operands().chain(earlier).map(Source::Node));
                    }
                    Source::Operation(index) if self.operations.insert(index) => {
                        let Operation { mut operator, ref operands, .. } = code.operations[index as usize];
                        stack.extend(operands.iter().flat_map(|it| sources(it)));
                        stack.extend(target(&mut operator).map(|it| Source::Variable(*it)));
                    }
                    Source::Variable(index) if self.variables.insert(index) => {
                        stack.extend(sources(&code.variables[index as usize].value))
                    }
                    _ => {}
                }
            }
            if !scopes.is_empty() {
                stack = self.missing_code(scopes);
            }
        }
    }

    /// What the stores and probes of the kept nodes need, and is not kept yet.
    fn missing_code(&mut self, scopes: &BTreeSet<&str>) -> Vec<Source> {
        let (code, mut needed) = (&self.design.symbols.code, Vec::new());
        for store in code.stores.iter().filter(|it| self.nodes[it.state.index()]) {
            needed.extend(sources(&store.value).chain([Source::Node(store.next)]));
            needed.extend(store.target.map(|it| Source::Variable(it.variable)));
        }
        let mut by_node = BTreeMap::<NodeId, Vec<usize>>::new();
        for (place, probe) in code.probes.iter().enumerate().filter(|(_, it)| self.nodes[it.node.index()]) {
            by_node.entry(probe.node).or_default().push(place);
        }
        for all in by_node.into_values() {
            let is_near =
                |&place: &usize| self.scope_of(&code.probes[place]).is_some_and(|it| scopes.contains(it));
            let near = Vec::from_iter(all.iter().copied().filter(is_near));
            self.probes.extend(if near.is_empty() { &all[..1] } else { &near });
        }
        needed.extend(self.probes.iter().flat_map(|&place| sources(&code.probes[place].value)));
        needed.retain(|source| match *source {
            Source::Node(node) => !self.nodes[node.index()],
            Source::Operation(index) => !self.operations.contains(&index),
            Source::Variable(index) => !self.variables.contains(&index),
            Source::Constant(_) => false,
        });
        needed
    }

    /// The scope of the first variable that a probe reads.
    fn scope_of(&self, probe: &Probe) -> Option<&str> {
        let (code, mut seen) = (&self.design.symbols.code, BTreeSet::new());
        let mut stack = Vec::from_iter(sources(&probe.value));
        loop {
            match stack.pop()? {
                Source::Variable(index) => return Some(scope(&code.variables[index as usize].name)),
                Source::Operation(index) if seen.insert(index) => {
                    stack.extend(code.operations[index as usize].operands.iter().flat_map(|it| sources(it)))
                }
                _ => {}
            }
        }
    }

    /// The code that is kept, numbered afresh. Its nodes are still those of the whole model.
    fn code(&self) -> Code {
        let all = &self.design.symbols.code;
        let [operations, variables] = [&self.operations, &self.variables]
            .map(|kept| BTreeMap::from_iter(kept.iter().copied().zip(0..)));
        let mut code = Code {
            files: all.files.clone(),
            operations: operations.keys().map(|&it| all.operations[it as usize].clone()).collect(),
            variables: variables.keys().map(|&it| all.variables[it as usize].clone()).collect(),
            stores: all.stores.iter().filter(|it| self.nodes[it.state.index()]).cloned().collect(),
            probes: self.probes.iter().map(|&it| all.probes[it].clone()).collect(),
            outputs: Vec::new(),
            mismatches: all.mismatches.clone(),
        };
        let (mut originals, mut wirings) = (BTreeMap::new(), Vec::new());
        for (index, Operation { operator, operands, original, .. }) in (0..).zip(&mut code.operations) {
            *original = *originals.entry(*original).or_insert(index);
            target(operator).into_iter().for_each(|it| *it = variables[it]);
            wirings.extend(operands);
        }
        for store in &mut code.stores {
            store.target.iter_mut().for_each(|it| it.variable = variables[&it.variable]);
            wirings.push(&mut store.value);
        }
        wirings.extend(code.variables.iter_mut().map(|it| &mut it.value));
        wirings.extend(code.probes.iter_mut().map(|it| &mut it.value));
        for part in wirings.into_iter().flatten() {
            match &mut part.source {
                Source::Operation(index) => *index = operations[index],
                Source::Variable(index) => *index = variables[index],
                Source::Constant(_) | Source::Node(_) => {}
            }
        }
        code
    }
}
