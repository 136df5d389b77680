//! Builds the circuit from the model, along the operations that the front end has noted.
//!
//! Where there are none, as for BTOR2, each node is one gate on the line that the symbols give it.

mod copies;

use cairn_sdk::model::code::{Arm, Form, Operand, Operation, bare_name};
use cairn_sdk::model::{BinaryOp, Design, NodeId, Op, Sort, UnaryOp, symbols};
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Gate, Kind, Register};
use crate::text::{Line, Text};
use crate::words::Names;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Operation(u32),
    /// A node, with the operation that it is a part of.
    Node(Option<u32>, NodeId),
}

struct Builder<'b> {
    design: &'static Design,
    text: &'b Text,
    names: &'b Names,
    origins: FxHashMap<NodeId, Line>,
    /// The operations that give each node, in order.
    producers: FxHashMap<NodeId, Vec<u32>>,
    stores: FxHashMap<NodeId, u32>,
    built: FxHashMap<Key, usize>,
    /// The gate of each line that only copies a gate to a variable.
    copies: FxHashMap<(usize, &'static str), usize>,
    circuit: Circuit,
}

/// Builds the circuit for a subject. `name` is that of the subject, if it is a signal.
pub fn build(
    design: &'static Design,
    text: &Text,
    names: &Names,
    subject: NodeId,
    name: Option<&str>,
    more: &[NodeId],
) -> Circuit {
    let Design { model, symbols } = design;
    let mut builder = Builder {
        design,
        text,
        names,
        origins: symbols.origins.iter().map(|(node, at)| (*node, at.into())).collect(),
        producers: FxHashMap::default(),
        stores: FxHashMap::default(),
        built: FxHashMap::default(),
        copies: FxHashMap::default(),
        circuit: Circuit::default(),
    };
    for (&number, operation) in &symbols.code.operations {
        match operation.form {
            Form::Store => drop(builder.stores.insert(operation.node, number)),
            _ => builder.producers.entry(operation.node).or_default().push(number),
        }
    }
    let (gate, own) = (builder.gate(None, subject), names.of(subject).iter().find(|it| Some(it.0) == name));
    builder.circuit.subject = own.map_or(gate, |&(name, _)| builder.copied(gate, name, copies::MOST_COPIES));
    builder.circuit.assumptions = model.constraints.iter().map(|&node| builder.gate(None, node)).collect();
    let mut done = 0;
    while let Some(register) = builder.circuit.registers.get(done) {
        builder.circuit.registers[done].next = builder.next(model.states()[register.state].node);
        done += 1;
    }
    builder.circuit.more = more.iter().map(|&node| builder.gate(None, node)).collect();
    while let Some(register) = builder.circuit.registers.get(done) {
        builder.circuit.registers[done].next = builder.next(model.states()[register.state].node);
        done += 1;
    }
    builder.circuit
}

impl Builder<'_> {
    fn operation(&self, number: u32) -> &'static Operation {
        &self.design.symbols.code.operations[&number]
    }

    fn next(&mut self, state: NodeId) -> usize {
        let (model, store) = (&self.design.model, self.stores.get(&state).copied());
        let next = self.gate(store, model.states()[model.as_state(state).expect("a state")].next);
        let block = store.and_then(|store| self.operation(store).at.as_ref()).map(Line::from);
        let variable = self.names.of(state).first().map(|(name, _)| bare_name(name));
        match block.zip(variable) {
            Some((block, variable)) if self.circuit[next].kind != Kind::Choice => {
                self.assignment(next, variable, block, Some(block.number), 0)
            }
            _ => next,
        }
    }

    fn gate(&mut self, within: Option<u32>, node: NodeId) -> usize {
        let root = self.key(within, node, false);
        let mut stack = vec![root];
        while let Some(&key) = stack.last() {
            if !self.built.contains_key(&key) {
                let needs = self.needs(key);
                let Some(operands) = needs.iter().map(|need| self.built.get(need).copied()).collect() else {
                    stack.extend(needs);
                    continue;
                };
                let gate = self.make(key, operands);
                self.built.insert(key, gate);
            }
            stack.pop();
        }
        self.built[&root]
    }

    /// Which of a node's copies an operation means: that of an operation which it reads, or else of any
    /// earlier one. A node that `is_own` is computed on the spot.
    fn key(&self, within: Option<u32>, node: NodeId, is_own: bool) -> Key {
        let operations = &self.design.symbols.code.operations;
        let reads = |&number: &u32| {
            let all = operations.get(&number).into_iter().flat_map(|it| &it.reads);
            all.filter(move |&&read| read < number)
        };
        let producers = self.producers.get(&node).map_or(&[][..], Vec::as_slice);
        let near = within.iter().flat_map(reads);
        let mut near = near.clone().chain(near.flat_map(reads)).take_while(|_| !producers.is_empty());
        let earlier = producers.first().filter(|&&first| !is_own && within.is_none_or(|own| first < own));
        match (near.find(|read| producers.binary_search(read).is_ok()), earlier) {
            (Some(&read), _) => Key::Operation(read),
            _ if self.design.model.op(node).operands().next().is_none() => Key::Node(None, node),
            (_, Some(&first)) => Key::Operation(first),
            _ => Key::Node(within, node),
        }
    }

    /// The operation that this one negates, if the model has cancelled that against a negation of its own, as
    /// in `!full` where `full` is `a >= b`.
    fn negated(&self, number: u32) -> Option<u32> {
        let own = self.operation(number);
        let is_opposite = |read: &u32| {
            let other = self.design.symbols.code.operations.get(read).filter(|_| *read < number);
            other.is_some_and(|it| *self.design.model.op(it.node) == Op::Unary(UnaryOp::Not, own.node))
        };
        let is_plain = !matches!(own.form, Form::Choice { .. } | Form::Store);
        own.reads.iter().copied().find(is_opposite).filter(|_| is_plain)
    }

    fn needs(&self, key: Key) -> Vec<Key> {
        match key {
            Key::Operation(number) if let Some(read) = self.negated(number) => vec![Key::Operation(read)],
            Key::Operation(number) => match self.operation(number) {
                Operation { form: Form::Choice { condition, arms, .. }, .. } => {
                    let node =
                        |arm: &Arm| if let Operand::Node(node) = arm.value { Some(node) } else { None };
                    let nodes = [*condition].into_iter().chain(arms.iter().filter_map(node));
                    nodes.map(|node| self.key(Some(number), node, false)).collect()
                }
                Operation { node, .. } => vec![self.key(Some(number), *node, true)],
            },
            Key::Node(within, node) => {
                // `a != b` is one operation, though the model has it as two nodes.
                let (op, is_top) = (self.design.model.op(node), |it| self.operation(it).node == node);
                let is_own = matches!(op, Op::Unary(UnaryOp::Not, _)) && within.is_some_and(is_top);
                op.operands().map(|operand| self.key(within, operand, is_own)).collect()
            }
        }
    }

    fn make(&mut self, key: Key, mut operands: Vec<usize>) -> usize {
        let model = &self.design.model;
        let negates = matches!(key, Key::Operation(number) if self.negated(number).is_some());
        let (within, node) = match key {
            Key::Operation(number) if negates => (Some(self.operation(number)), self.operation(number).node),
            Key::Operation(number) => return self.choice(self.operation(number), operands),
            Key::Node(within, node) => (within.map(|number| self.operation(number)), node),
        };
        let line = match within {
            Some(Operation { form: Form::Store, .. }) => None,
            Some(operation) => operation.at.as_ref().map(Line::from),
            None => self.origins.get(&node).copied().filter(|_| !operands.is_empty()),
        };
        let original = within.map(|operation| operation.original);
        operands.iter_mut().for_each(|operand| *operand = self.as_read(*operand, line));
        let kind = match *model.op(node) {
            _ if negates => Kind::Unary(UnaryOp::Not),
            Op::Const(ref value) => Kind::Constant(value.clone()),
            Op::Input(place) => Kind::Input(place as usize),
            Op::State(state) => {
                let gate = self.circuit.gates.len();
                self.circuit.registers.push(Register { gate, next: gate, state: state as usize });
                Kind::Register(self.circuit.registers.len() - 1)
            }
            Op::Unary(op, _) => Kind::Unary(op),
            Op::Binary(op, ..) => Kind::Binary(op),
            Op::Slice { low, .. } => Kind::Slice { low },
            Op::Extend { signed, .. } => Kind::Extend { signed },
            Op::Ite(..) => Kind::Choice,
            Op::Read(..) => Kind::Read,
            Op::Write(..) => {
                operands[2] = self.wrap(Kind::Assignment, operands[2], line, None);
                Kind::Write
            }
        };
        self.push(Gate { node: Some(node), line, original, ..Gate::new(kind, operands, model.sort(node)) })
    }

    fn choice(&mut self, operation: &'static Operation, operands: Vec<usize>) -> usize {
        let Form::Choice { arms, variable, .. } = &operation.form else { return operands[0] };
        // The front end's own wires, such as a memory's write enable, have numbers for names.
        let variable = variable.as_deref().filter(|name| name.parse::<u64>().is_err());
        let line = operation.at.as_ref().map(Line::from);
        let (sort, mut given) = (self.design.model.sort(operation.node), operands[1..].iter());
        let condition = self.as_read(operands[0], line);
        let mut parts = vec![self.wrap(Kind::Condition, condition, line, variable)];
        let original = Some(operation.original);
        self.circuit.gates[parts[0]].original = original;
        for arm in arms {
            let mut value = match &arm.value {
                Operand::Constant(it) => {
                    self.push(Gate::new(Kind::Constant(it.clone()), Vec::new(), Sort::Bv(it.width())))
                }
                Operand::Node(_) => *given.next().expect("it was needed"),
            };
            if self.circuit[value].sort != sort {
                value = self.push(Gate::new(Kind::Extend { signed: false }, vec![value], sort));
            }
            // Where both branches begin together, the constant is what the reset assigns, which comes first.
            let skip = usize::from(arms[0].from == arms[1].from && matches!(arm.value, Operand::Node(_)));
            parts.push(match line.zip(variable) {
                Some((line, variable)) => self.assignment(value, variable, line, arm.from, skip),
                None => value,
            });
        }
        let node = Some(operation.node);
        self.push(Gate { node, line, original, variable, ..Gate::new(Kind::Choice, parts, sort) })
    }

    /// Marks where a variable gets a value, unless that is just what it had. The statement is the first
    /// after `from` but `skip`, or with no `from` the last before the choice `at`.
    fn assignment(
        &mut self,
        value: usize,
        variable: &'static str,
        at: Line,
        from: Option<u32>,
        skip: usize,
    ) -> usize {
        let (gate, lines) =
            (&self.circuit[self.circuit.bare(value)], self.text.assignments(at.file, variable));
        let own = gate.line.filter(|line| line.file == at.file && lines.contains(&line.number));
        let number = match (own, from) {
            _ if self.carries(value, variable, at.file) => None,
            (Some(own), _) if from.is_none_or(|from| own.number >= from) => Some(own.number),
            (_, Some(from)) => {
                lines.iter().copied().filter(|&line| line >= from).take(skip + 1).last().or(Some(from))
            }
            _ if matches!(gate.kind, Kind::Constant(_)) => {
                lines.iter().copied().rfind(|&line| line <= at.number)
            }
            _ => None,
        };
        number.map_or(value, |number| {
            let line = Some(Line { number, ..at });
            let value = self.as_read(value, line);
            self.wrap(Kind::Assignment, value, line, Some(variable))
        })
    }

    /// Whether a value is the variable itself, or what other statements have made of it.
    fn carries(&self, value: usize, variable: &str, file: &str) -> bool {
        let gate = &self.circuit[self.circuit.bare(value)];
        let is_itself = |(name, signal): &(&str, &symbols::Signal)| {
            bare_name(name) == variable && signal.at.as_ref().is_some_and(|at| at.file == file)
        };
        let is_piece = |&piece: &usize| !self.circuit[piece].is_leaf() && self.carries(piece, variable, file);
        match gate.kind {
            Kind::Register(_) => gate.node.is_some_and(|node| self.names.of(node).iter().any(is_itself)),
            Kind::Binary(BinaryOp::Concat) | Kind::Slice { .. } => gate.operands.iter().any(is_piece),
            _ => gate.variable == Some(variable) && gate.line.is_some_and(|line| line.file == file),
        }
    }

    fn wrap(
        &mut self,
        kind: Kind,
        operand: usize,
        line: Option<Line>,
        variable: Option<&'static str>,
    ) -> usize {
        let sort = self.circuit[operand].sort;
        self.push(Gate { line, variable, ..Gate::new(kind, vec![operand], sort) })
    }

    fn push(&mut self, gate: Gate) -> usize {
        self.circuit.gates.push(gate);
        self.circuit.gates.len() - 1
    }
}
