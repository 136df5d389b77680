//! Names the model's nodes after the variables of the sources.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::NodeId;
use cairn_model::symbols::{Kind, Location, Range, Signal, Type};

use super::Circuit;
use super::draft::Draft;
use super::memories::Array;
use super::words::Words;
use crate::ast::Ast;
use crate::btor;
use crate::naming::Taken;
use crate::netlist::{Direction, Memory, Wire};

/// The design's signals by name, and the name of each wire that is one. `states` has a node for each of the circuit's registers.
pub fn name(
    words: &mut Words,
    circuit: &Circuit,
    ast: &Ast,
    states: &[NodeId],
    arrays: &[(&Memory, Array)],
) -> (BTreeMap<String, Signal>, Vec<(usize, String)>) {
    let (mut signals, mut names) = (BTreeMap::new(), Vec::new());
    let mut taken = Taken::default();
    let mut add = |name: String, node, kind, ty, at: &Option<Location>| {
        let name = taken.take(name, '_');
        signals.insert(name.clone(), Signal { node, kind, ty, at: at.clone() });
        name
    };
    let stored: BTreeSet<_> = circuit.registers.iter().map(|register| register.wire).collect();
    let mut nodes = BTreeMap::new();
    let wires = circuit.netlist.wires.iter().enumerate();
    for (index, wire) in wires.filter(|(_, wire)| wire.is_named() && !wire.nets.is_empty()) {
        let bits = circuit.roots.of_all(&wire.bits());
        let has_clock = circuit.time.clocks().iter().any(|(_, net)| bits.contains(net));
        let kind = match wire.direction {
            _ if has_clock || bits.contains(&circuit.global) => Kind::Clock,
            Some(Direction::Input) => Kind::Input,
            _ if stored.contains(&index) => Kind::Register,
            _ => Kind::Wire,
        };
        let node = words.word(&bits);
        nodes.insert(index, node);
        names.push((index, add(wire.name.clone(), node, kind, type_of(wire, ast), &wire.at)));
    }
    for (memory, array) in arrays {
        let ty = memory_type(memory, ast);
        add(memory.name.clone(), array.state, Kind::Register, ty.clone(), &memory.at);
        if let Some(start) = array.start {
            add(format!("{}$start", memory.name), start, Kind::Register, ty, &memory.at);
        }
    }
    // Every state gets a name, also where it is not all of a variable.
    let registers = circuit.registers.iter().zip(states);
    for (register, state) in registers.filter(|(r, state)| nodes.get(&r.wire) != Some(state)) {
        let wire = &circuit.netlist.wires[register.wire];
        let (low, width) = ((register.nets.start - wire.nets.start) as u64, register.nets.len() as u64);
        let whole = type_of(wire, ast);
        let (select, ty) =
            whole.part(low, width).unwrap_or_else(|| (format!("[{}:{low}]", low + width - 1), None));
        let ty = ty.cloned().unwrap_or(Type::unsigned(width as u32));
        let is_visible =
            register.state.iter().zip(register.nets.clone()).all(|(bit, net)| bit.net() == Some(net));
        let name = match (wire.is_named(), is_visible) {
            (false, _) => "$past".into(),
            (true, true) => format!("{}{select}", wire.name),
            (true, false) => format!("{}$stored{select}", wire.name),
        };
        let at = wire.at.clone().or(register.span.as_ref().map(|span| span.at.clone()));
        add(name, *state, Kind::Register, ty, &at);
    }
    (signals, names)
}

/// Names the states that cairn has added. One that is all of a variable or a port keeps that name.
pub fn name_additions(Draft { design, additions, .. }: &mut Draft) {
    let (model, signals) = (&design.model, &mut design.symbols.signals);
    let mut taken = Taken::new(signals.keys().cloned());
    let mut best: BTreeMap<NodeId, (Kind, usize, String)> = BTreeMap::new();
    for (name, signal) in signals.iter() {
        let own = (signal.kind, name.len(), name.clone());
        best.entry(signal.node).and_modify(|known| *known = own.clone().min(known.clone())).or_insert(own);
    }
    for (name, node, at) in additions.drain(..) {
        let ty = btor::type_of(model.sort(node));
        match best.get(&node).and_then(|(.., name)| signals.get_mut(name)) {
            Some(signal) => signal.kind = signal.kind.min(Kind::Register),
            None => {
                drop(signals.insert(taken.take(name, '_'), Signal { node, kind: Kind::Register, ty, at }))
            }
        }
    }
}

fn type_of(wire: &Wire, ast: &Ast) -> Type {
    let declared = ast.types.get(&wire.name).filter(|ty| ty.width() == wire.nets.len() as u64);
    declared.cloned().unwrap_or(Type::unsigned(wire.nets.len() as u32))
}

fn memory_type(memory: &Memory, ast: &Ast) -> Type {
    let declared =
        ast.types.get(&memory.name).filter(|ty| ty.width() == memory.size * u64::from(memory.width));
    declared.cloned().unwrap_or(Type::Array {
        range: Range { left: memory.start, right: memory.start + memory.size as i64 - 1 },
        element: Box::new(Type::unsigned(memory.width)),
        packed: false,
        signed: false,
    })
}
