//! The cells that take several nodes, such as a selection or a memory's port: one operation for each node.

use std::collections::{HashMap, HashSet};

use cairn_model::code::{Operator, Store, Target, Variable};
use cairn_model::{BinaryOp, Model, NodeId, Op};

use super::{Notes, Tap, wiring};
use crate::netlist::Cell;
use crate::translate::words::{Value, Words};

/// What is known of the nodes under one cell's result.
#[derive(Default)]
struct Expansion {
    /// The bits of nodes that the cell reads or has computed, as they are written.
    taps: HashMap<(NodeId, u32), Tap>,
    /// The operands of what the cell reads. The model may look through to them, but they are not the cell's own.
    foreign: HashSet<NodeId>,
    /// The variable of the memory that the cell writes.
    memory: u32,
}

impl Expansion {
    fn read(&mut self, model: &Model, value: Value, tap: Tap) {
        if let Value::Of(node, bit) = value
            && let Value::Of(node, bit) = origin(model, node, bit)
        {
            self.taps.entry((node, bit)).or_insert(tap);
            self.foreign.extend(model.op(node).operands());
        }
    }
}

/// A bit of a node, without the nodes that only wire it.
fn origin(model: &Model, mut node: NodeId, mut bit: u32) -> Value {
    loop {
        (node, bit) = match *model.op(node) {
            Op::Const(ref value) => return Value::Known(value.bit(bit)),
            Op::Slice { arg, low, .. } => (arg, low + bit),
            Op::Extend { arg, signed: false, .. } if bit >= model.width(arg) => return Value::Known(false),
            Op::Extend { arg, .. } => (arg, bit.min(model.width(arg) - 1)),
            Op::Binary(BinaryOp::Concat, _, low) if bit < model.width(low) => (low, bit),
            Op::Binary(BinaryOp::Concat, high, low) => (high, bit - model.width(low)),
            _ => return Value::Of(node, bit),
        };
    }
}

impl<'c> Notes<'c> {
    pub(super) fn expand_cell(&mut self, words: &Words, cell: &Cell) -> Vec<Tap> {
        let mut expansion = self.expansion(words, cell);
        let tap = |value| match value {
            Value::Of(node, bit) => self.expand(&words.model, &mut expansion, node, bit),
            _ => Tap::Known(value == Value::Known(true)),
        };
        words.values(cell.output()).into_iter().map(tap).collect()
    }

    /// Notes the writes to a memory. Each port comes with the memory's node after it.
    pub fn writes(&mut self, words: &mut Words, name: &str, state: NodeId, ports: &[(&'c Cell, NodeId)]) {
        let (mut next, width) = (state, words.model.width(state));
        let mut memory: Vec<_> = (0..width).map(|bit| Tap::Node(state, bit)).collect();
        let variable = self.code.variables.len() as u32;
        self.code.variables.push(Variable { name: name.into(), value: wiring(&memory) });
        for &(cell, after) in ports {
            self.enter(&cell.kind, &cell.span, None);
            let mut expansion = Expansion { memory: variable, ..self.expansion(words, cell) };
            let enables = self.port(words, cell, "EN");
            for (bits, on) in words.split_mask(&words.values(cell.port("EN"))) {
                expansion.read(&words.model, Value::Of(on, 0), enables[bits.start]);
            }
            expansion.taps.extend((0..).zip(memory).map(|(bit, tap)| ((next, bit), tap)));
            (next, memory) = (after, self.expand_node(&words.model, &mut expansion, after));
        }
        let target = Some(Target { variable, low: 0 });
        self.code.stores.push(Store { state, target, value: wiring(&memory), next });
    }

    fn expansion(&mut self, words: &Words, cell: &Cell) -> Expansion {
        let mut expansion = Expansion::default();
        for (port, bits) in cell.inputs().filter(|(port, _)| !matches!(*port, "CLK" | "TICK")) {
            for (bit, tap) in bits.iter().zip(self.port(words, cell, port)) {
                expansion.read(&words.model, words.value(*bit), tap);
            }
        }
        expansion
    }

    fn expand_node(&mut self, model: &Model, expansion: &mut Expansion, node: NodeId) -> Vec<Tap> {
        (0..model.width(node)).map(|bit| self.expand(model, expansion, node, bit)).collect()
    }

    fn expand(&mut self, model: &Model, expansion: &mut Expansion, node: NodeId, bit: u32) -> Tap {
        let (node, bit) = match origin(model, node, bit) {
            Value::Of(node, bit) => (node, bit),
            value => return Tap::Known(value == Value::Known(true)),
        };
        let operator = match *model.op(node) {
            _ if let Some(tap) = expansion.taps.get(&(node, bit)) => return *tap,
            _ if expansion.foreign.contains(&node) => return Tap::Node(node, bit),
            Op::Unary(op, _) => Operator::Unary(op),
            Op::Binary(op, ..) => Operator::Binary(op),
            Op::Ite(..) => Operator::Select,
            Op::Read(..) => Operator::Read,
            Op::Write(..) => Operator::Write(expansion.memory),
            _ => return Tap::Node(node, bit),
        };
        let operands: Vec<_> =
            model.op(node).operands().map(|it| self.expand_node(model, expansion, it)).collect();
        let operands: Vec<_> = operands.iter().map(Vec::as_slice).collect();
        for (bit, tap) in (0..).zip(self.add(operator, &operands, model.width(node) as usize)) {
            expansion.taps.entry((node, bit)).or_insert(tap);
        }
        expansion.taps[&(node, bit)]
    }
}
