//! Notes each operation of the sources as it is translated, for those who explain a trace.

use std::collections::{BTreeMap, HashMap};

use cairn_model::code::{Arm, Code, Form, Operand, Operation, bare_name};
use cairn_model::symbols::Location;
use cairn_model::{Bv, NodeId, Op};

use super::words::{Value, Words, ZERO};
use crate::ast::Ast;
use crate::netlist::{Bit, Cell, Direction, Netlist, Wire};

#[derive(Default)]
pub struct Notes {
    operations: BTreeMap<u32, Operation>,
    /// The operation that drives each net.
    drivers: Vec<Option<u32>>,
    /// The first operation of each kind from each piece of text.
    originals: HashMap<(String, String), u32>,
}

impl Notes {
    pub fn new(net_count: usize) -> Notes {
        Notes { drivers: vec![None; net_count], ..Notes::default() }
    }

    /// Notes the store to a register. `at` is the block that assigns it.
    pub fn store(&mut self, state: NodeId, next: &[Bit], wire: &Wire, at: Option<Location>) {
        let reads = self.drivers_of(next);
        // An asynchronous reset or an enable is a choice that stands at the block's own line.
        let mut open = reads.clone();
        while let Some(operation) = open.pop().and_then(|number| self.operations.get_mut(&number)) {
            if let Form::Choice { variable: variable @ None, arms, .. } = &mut operation.form
                && operation.at == at
            {
                *variable = Some(bare_name(&wire.name).into());
                arms.iter_mut().for_each(|arm| arm.from = at.as_ref().map(|at| at.line));
                open.extend(&operation.reads);
            }
        }
        let number = self.operations.len() as u32;
        self.operations
            .insert(number, Operation { node: state, at, original: number, reads, form: Form::Store });
    }

    pub fn finish(self, netlist: &Netlist, ast: &Ast) -> Code {
        let top = netlist.wires.iter().filter(|wire| wire.direction == Some(Direction::Output));
        let mut outputs: Vec<_> = top.map(|wire| wire.name.clone()).collect();
        for (path, instance) in &ast.instances {
            outputs.extend(instance.outputs.iter().map(|port| format!("{path}.{port}")));
        }
        Code { operations: self.operations, outputs }
    }

    fn add(&mut self, cell: &Cell, node: NodeId, form: Form) {
        // Yosys gives the line of a write to an array to the cell that enables it.
        let enabler = self.drivers_of(cell.port("EN").iter().chain(cell.port("S"))).pop();
        let at = cell.at().or_else(|| self.operations[&enabler?].at.clone());
        let choice =
            cell.assigns.as_ref().map(|it| format!("{at:?} {} {:?}", bare_name(&it.wire), it.branches));
        let (number, text) = (self.operations.len() as u32, cell.extent.clone().or(choice));
        let original =
            text.map_or(number, |text| *self.originals.entry((cell.kind.clone(), text)).or_insert(number));
        let reads = self.drivers_of(cell.inputs().flat_map(|(_, bits)| bits));
        self.operations.insert(number, Operation { node, at, original, reads, form });
        cell.output().iter().filter_map(|bit| bit.net()).for_each(|net| self.drivers[net] = Some(number));
    }

    fn drivers_of<'b>(&self, bits: impl IntoIterator<Item = &'b Bit>) -> Vec<u32> {
        let mut drivers: Vec<u32> = bits.into_iter().filter_map(|bit| self.drivers[bit.net()?]).collect();
        drivers.sort_unstable();
        drivers.dedup();
        drivers
    }
}

impl Words {
    /// Notes a cell's operation. `node` is the cell's result, or the memory after its write.
    pub fn note(&mut self, cell: &Cell, mut node: NodeId) {
        while let Op::Extend { arg, signed: false, .. } = *self.model.op(node) {
            node = arg;
        }
        if self.model.as_const(node).is_none() {
            let form = self.choice(cell, self.model.width(node)).unwrap_or(Form::Expression);
            self.notes.add(cell, node, form);
        }
    }

    /// A multiplexer as a choice, or `None` if a bit of it is `x` or its condition is constant.
    fn choice(&mut self, cell: &Cell, width: u32) -> Option<Form> {
        let mut operand = |port| {
            let bits = Some(cell.port(port)).filter(|bits| cell.kind == "$mux" && !bits.contains(&Bit::Z))?;
            let mut values = Some(self.values(bits)).filter(|values| !values.contains(&Value::Open))?;
            values.truncate(values.iter().rposition(|value| *value != ZERO).unwrap_or(0) + 1);
            (values.len() <= width as usize).then_some(())?;
            Some(match values.iter().all(|value| matches!(value, Value::Known(_))) {
                true => Operand::Constant(Bv::from_bits(values.iter().map(|value| *value != ZERO))),
                false => Operand::Node(self.join(&values)),
            })
        };
        let Operand::Node(condition) = operand("S")? else { return None };
        let [then, otherwise] = cell.assigns.as_ref().map_or([None; 2], |assigns| assigns.branches);
        let arms = [Arm { value: operand("B")?, from: then }, Arm { value: operand("A")?, from: otherwise }];
        let variable = cell.assigns.as_ref().map(|assigns| bare_name(&assigns.wire).into());
        Some(Form::Choice { condition, arms, variable })
    }
}
