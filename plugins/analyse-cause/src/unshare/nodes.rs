//! Gates for the model's own nodes, and the ways from them into the noted logic.

use cairn_sdk::model::code;
use cairn_sdk::model::symbols::Type;
use cairn_sdk::model::{BinaryOp, Design, NodeId, Op, Sort, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Key};
use crate::circuit::{Gate, Kind, Register};
use crate::sources::Line;
use crate::words::Names;

/// What the operands of a node are taken from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// The model alone, so that no change to a line changes them within a cycle.
    Model,
    /// The variables, where any has the value.
    Variables,
    /// The operands of checks, and else the variables.
    Checks,
}

pub struct Entries {
    origins: FxHashMap<NodeId, Line>,
    /// The probe of each node, and whether that has the inverse value.
    probes: FxHashMap<NodeId, (usize, bool)>,
    variables: FxHashMap<NodeId, u32>,
    stores: FxHashMap<NodeId, usize>,
}

impl Entries {
    /// Of several ways to one node, this prefers the one that the subject is written with.
    pub fn new(
        Design { model, symbols }: &'static Design,
        names: &Names,
        subject: NodeId,
        name: Option<&str>,
    ) -> Entries {
        let code = &symbols.code;
        let check = model.bads.iter().position(|&bad| bad == subject).map(|at| &symbols.assertions[at]);
        let at = check.and_then(|check| check.at.as_ref());
        let mut probes: Vec<_> = code.probes.iter().enumerate().collect();
        probes.sort_by_key(|(_, probe)| {
            let places = probe.at.zip(at).filter(|(own, at)| code.files[own.file as usize] == at.file);
            std::cmp::Reverse(places.map_or(u32::MAX, |(own, at)| own.start.0.abs_diff(at.line)))
        });
        let inverse =
            |node| if let Op::Unary(UnaryOp::Not, inner) = *model.op(node) { Some(inner) } else { None };
        let probes = probes.into_iter().flat_map(|(index, it)| {
            inverse(it.node)
                .map(|inner| (inner, (index, true)))
                .into_iter()
                .chain([(it.node, (index, false))])
        });

        let text = name.or(check.and_then(|check| check.text.as_deref())).unwrap_or_default();
        let valued = (0..).zip(&code.variables).filter(|(_, it)| !it.value.is_empty());
        let indices: FxHashMap<&str, u32> = valued.map(|(index, it)| (it.name.as_str(), index)).collect();
        let variable = |node: NodeId| {
            let own = names.of(node).iter().filter(|(name, _)| indices.contains_key(name));
            let (name, _) =
                own.min_by_key(|(name, _)| std::cmp::Reverse(text.contains(name).then_some(name.len())))?;
            let is_word = !model.sort(node).is_array() && (model.as_const(node).is_none() || *name == text);
            is_word.then(|| (node, indices[name]))
        };
        let nodes: FxHashSet<_> = symbols.signals.values().map(|signal| signal.node).collect();
        Entries {
            origins: symbols.origins.iter().map(|(node, at)| (*node, at.into())).collect(),
            probes: probes.filter(|(node, _)| model.as_const(*node).is_none()).collect(),
            variables: nodes.into_iter().filter_map(variable).collect(),
            stores: code.stores.iter().enumerate().map(|(index, store)| (store.state, index)).collect(),
        }
    }
}

impl Builder<'_> {
    pub(super) fn node_key(&self, node: NodeId, reading: Reading) -> Key {
        let is_leaf = self.design.model.op(node).operands().next().is_none();
        Key::Node(node, if is_leaf { Reading::Model } else { reading })
    }

    pub(super) fn operands(&self, node: NodeId, reading: Reading) -> Vec<Key> {
        self.design.model.op(node).operands().map(|operand| Key::Entry(operand, reading)).collect()
    }

    /// Where a node's value is taken from, and whether that has the inverse value.
    pub(super) fn entry(&self, node: NodeId, reading: Reading) -> (Key, bool) {
        let (probe, variable) = (self.entries.probes.get(&node), self.entries.variables.get(&node));
        match (reading, probe, variable) {
            _ if self.avoided.contains(&Key::Entry(node, reading)) => {
                (self.node_key(node, Reading::Model), false)
            }
            (Reading::Checks, Some(&(index, is_inverse)), _) => (Key::Probe(index), is_inverse),
            (Reading::Checks | Reading::Variables, _, Some(&index)) => {
                (Key::Variable(index, 0, code::width(&self.code.variables[index as usize].value)), false)
            }
            _ => (self.node_key(node, reading), false),
        }
    }

    pub(super) fn enter(&mut self, node: NodeId, reading: Reading) -> usize {
        let (key, is_inverse) = self.entry(node, reading);
        let mut gate = self.built[&key];
        if is_inverse {
            gate = self.push(Gate::new(Kind::Unary(UnaryOp::Not), vec![gate], self.circuit[gate].sort));
        }
        self.circuit.gates[gate].node.get_or_insert(node);
        gate
    }

    pub(super) fn node(&mut self, node: NodeId, reading: Reading) -> usize {
        let model = &self.design.model;
        let mut operands: Vec<_> = self.operands(node, reading).iter().map(|key| self.built[key]).collect();
        // Where the logic is noted, a node that is left over belongs to a check, whatever line computes the same.
        let is_placed = reading != Reading::Model && self.code.operations.is_empty();
        let line = self.entries.origins.get(&node).copied().filter(|_| is_placed);
        let mut target = None;
        let kind = match *model.op(node) {
            Op::Const(ref value) => Kind::Constant(value.clone()),
            Op::Input(place) => Kind::Input(place as usize),
            Op::State(state) => {
                let store = self.entries.stores.get(&node).map(|&index| &self.code.stores[index]);
                target = store.and_then(|store| store.target).map(|target| self.piece(target));
                let signal = target.and_then(|target| self.design.symbols.signals.get(target.name));
                let is_row = |ty: &Type| matches!(ty, Type::Array { element, .. } if element.width() > 1);
                let is_entry = model.sort(node).is_array() || signal.is_some_and(|signal| is_row(&signal.ty));
                let gate = self.circuit.gates.len();
                self.circuit.registers.push(Register { gate, next: gate, state: state as usize, is_entry });
                Kind::Register(self.circuit.registers.len() - 1)
            }
            Op::Unary(op, _) => Kind::Unary(op),
            Op::Binary(op, ..) => Kind::Binary(op),
            Op::Slice { low, .. } => Kind::Slice { low },
            Op::Extend { signed, .. } => Kind::Extend { signed },
            Op::Ite(..) => Kind::Choice,
            Op::Read(..) => Kind::Read,
            Op::Write(..) => {
                let word = Gate::new(Kind::Assignment, vec![operands[2]], self.circuit[operands[2]].sort);
                operands[2] = self.push(Gate { line, ..word });
                Kind::Write
            }
        };
        self.push(Gate { node: Some(node), line, target, ..Gate::new(kind, operands, model.sort(node)) })
    }

    /// The gate of a state's next value. In a step with several rounds the noted logic may give another value than the
    /// model, which then counts.
    pub(super) fn next(&mut self, state: usize) -> usize {
        let state = self.design.model.states()[state];
        let Some(&index) = self.entries.stores.get(&state.node) else {
            return self.gate(Key::Entry(state.next, Reading::Checks));
        };
        let (written, noted) = (self.gate(Key::Store(index)), self.code.stores[index].next);
        if noted == state.next {
            return written;
        }
        let [next, other] = [state.next, noted].map(|node| self.gate(Key::Entry(node, Reading::Model)));
        let is_same = self.agree(next, other);
        self.push(Gate::new(Kind::Choice, vec![is_same, written, next], self.circuit[next].sort))
    }

    /// A bit that says that two values of one register are equal. A memory's are compared where either is written.
    fn agree(&mut self, a: usize, b: usize) -> usize {
        let both =
            |this: &mut Self, op, a, b| this.push(Gate::new(Kind::Binary(op), vec![a, b], Sort::Bv(1)));
        if !self.circuit[a].sort.is_array() {
            return both(self, BinaryOp::Eq, a, b);
        }
        let mut all = self.push(Gate::new(Kind::Constant(true.into()), Vec::new(), Sort::Bv(1)));
        let (mut open, mut seen, word) =
            (vec![a, b], FxHashSet::default(), Sort::Bv(self.circuit[a].width()));
        while let Some(memory) = open.pop() {
            match (&self.circuit[memory].kind, &self.circuit[memory].operands[..]) {
                _ if !seen.insert(memory) => {}
                (Kind::Choice, &[_, then, otherwise]) => open.extend([then, otherwise]),
                (Kind::Write, &[before, index, _]) => {
                    open.push(before);
                    let [a, b] = [a, b].map(|it| self.push(Gate::new(Kind::Read, vec![it, index], word)));
                    let is_same = both(self, BinaryOp::Eq, a, b);
                    all = both(self, BinaryOp::And, all, is_same);
                }
                _ => {}
            }
        }
        all
    }
}
