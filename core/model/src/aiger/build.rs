//! From the sections of an AIGER file to a model.

use rustc_hash::FxHashMap;

use super::parse::{Row, Sections};
use super::{Error, Item, Parsed};
use crate::{Model, NodeId, Sort};

#[derive(Clone, Copy)]
enum Variable {
    /// A gate or a latch with a reset function that is not built yet, by its index among the definitions.
    Defined(u32),
    /// A definition that waits for its operands.
    Open,
    Node(NodeId),
}

/// A gate, or a latch whose two operands are both its reset function.
struct Definition {
    row: Row<3>,
    /// The state that a latch has from cycle 1 on.
    state: Option<NodeId>,
}

#[derive(Default)]
struct Builder {
    model: Model,
    variables: FxHashMap<u32, Variable>,
}

pub(super) fn model(mut sections: Sections) -> Result<Parsed, Error> {
    let mut builder = Builder::default();
    let never = builder.model.boolean(false);
    builder.variables.insert(0, Variable::Node(never));
    for &(line, [literal]) in &sections.inputs {
        let node = builder.model.add_input(1);
        builder.define(line, literal, Variable::Node(node))?;
    }
    let mut definitions = Vec::new();
    for &(line, [literal, _, first]) in &sections.latches {
        let node = builder.model.add_state(Sort::Bv(1));
        if first != literal {
            let first = builder.model.boolean(first == 1);
            builder.model.set_init(node, first);
        }
        if first <= 1 || first == literal {
            builder.define(line, literal, Variable::Node(node))?;
        } else {
            definitions.push(Definition { row: (line, [literal, first, first]), state: Some(node) });
        }
    }
    let has_started = if definitions.is_empty() { never } else { builder.has_started() };
    definitions
        .extend(std::mem::take(&mut sections.gates).into_iter().map(|row| Definition { row, state: None }));
    for (index, &Definition { row: (line, [literal, ..]), .. }) in (0..).zip(&definitions) {
        builder.define(line, literal, Variable::Defined(index))?;
    }
    builder.connect(&definitions, has_started)?;
    for (index, &(line, [_, next, _])) in sections.latches.iter().enumerate() {
        let (state, next) = (builder.model.states()[index].node, builder.node(line, next)?);
        builder.model.set_next(state, next);
    }

    let latches: Vec<_> = sections.latches.iter().map(|&(line, [literal, ..])| (line, [literal])).collect();
    let mut items = |letter: u8, rows: &[Row<1>]| -> Result<Vec<Item>, Error> {
        let item = |(index, &(line, [literal])): (usize, &Row<1>)| {
            let symbol = sections.symbols.remove(&(letter, index));
            Ok(Item { node: builder.node(line, literal)?, line, symbol })
        };
        rows.iter().enumerate().map(item).collect()
    };
    let (inputs, latches) = (items(b'i', &sections.inputs)?, items(b'l', &latches)?);
    let (outputs, constraints) = (items(b'o', &sections.outputs)?, items(b'c', &sections.constraints)?);
    let bads = if sections.bads.is_empty() { outputs.clone() } else { items(b'b', &sections.bads)? };
    let mut model = builder.model;
    model.bads = bads.iter().map(|bad| bad.node).collect();
    model.constraints = constraints.iter().map(|constraint| constraint.node).collect();
    Ok(Parsed { model, inputs, latches, outputs, bads, constraints })
}

impl Builder {
    /// A state that is 1 from cycle 1 on.
    fn has_started(&mut self) -> NodeId {
        let (state, always) = (self.model.add_cleared_state(Sort::Bv(1)), self.model.boolean(true));
        self.model.set_next(state, always);
        state
    }

    fn define(&mut self, line: usize, literal: u32, variable: Variable) -> Result<(), Error> {
        let why = if literal < 2 || literal % 2 == 1 {
            "is a constant or a negation, and cannot be defined"
        } else if self.variables.insert(literal / 2, variable).is_some() {
            "is defined twice"
        } else {
            return Ok(());
        };
        Err(Error { line, message: format!("literal {literal} {why}") })
    }

    /// The node of a literal. The gates that it needs must be built already.
    fn node(&mut self, line: usize, literal: u32) -> Result<NodeId, Error> {
        let why = match self.variables.get(&(literal / 2)) {
            Some(&Variable::Node(node)) if literal % 2 == 1 => return Ok(self.model.not(node)),
            Some(&Variable::Node(node)) => return Ok(node),
            Some(_) => "depends on itself",
            None => "is never defined",
        };
        Err(Error { line, message: format!("literal {literal} {why}") })
    }

    /// Builds the definitions, operands first: a text file may list them in any order.
    fn connect(&mut self, definitions: &[Definition], has_started: NodeId) -> Result<(), Error> {
        let waiting = |this: &Builder, literal: u32| match this.variables.get(&(literal / 2)) {
            Some(&Variable::Defined(index)) => Some(index as usize),
            _ => None,
        };
        let mut stack = Vec::new();
        for Definition { row: (_, [root, ..]), .. } in definitions {
            stack.extend(waiting(self, *root));
            while let Some(&index) = stack.last() {
                let Definition { row: (line, [literal, a, b]), state } = definitions[index];
                self.variables.insert(literal / 2, Variable::Open);
                if let Some(operand) = waiting(self, a).or(waiting(self, b)) {
                    stack.push(operand);
                    continue;
                }
                let (a, b) = (self.node(line, a)?, self.node(line, b)?);
                let node = match state {
                    Some(state) => self.model.ite(has_started, state, a),
                    None => self.model.and(a, b),
                };
                self.variables.insert(literal / 2, Variable::Node(node));
                stack.pop();
            }
        }
        Ok(())
    }
}
