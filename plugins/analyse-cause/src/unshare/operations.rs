//! Gates for the operators, the choices and the assignments of the sources.

use cairn_sdk::model::code::{self, Operation, Operator, Part, Site, Source, Target, Wiring, bare_name};
use cairn_sdk::model::{BinaryOp, Sort, UnaryOp, syntax};

use super::Builder;
use crate::circuit::{Gate, Kind, Piece};
use crate::sources::{Line, Text, scope_of};

impl Builder<'_> {
    pub(super) fn operation(&self, number: u32) -> &'static Operation {
        &self.code.operations[number as usize]
    }

    pub(super) fn piece(&self, target: Target) -> Piece {
        Piece { name: &self.code.variables[target.variable as usize].name, low: target.low }
    }

    /// The gate of an operation's bits from `low` on.
    pub(super) fn operate(&mut self, number: u32, low: u32, wirings: &[Wiring]) -> usize {
        let operation = self.operation(number);
        let shifted = |target: Target| Target { low: target.low + low, ..target };
        let (kind, target) = match operation.operator {
            Operator::Assignment(target, site) => {
                return self.assignment(operation, shifted(target), site, &wirings[0]);
            }
            Operator::IdleChoice(_) if wirings.len() == 1 => return self.wire(&wirings[0], Text::default()),
            Operator::Choice(target) | Operator::IdleChoice(target) => (Kind::Choice, target.map(shifted)),
            Operator::Select => (Kind::Choice, None),
            Operator::Unary(op) => (Kind::Unary(op), None),
            Operator::Binary(op) => (Kind::Binary(op), None),
            Operator::Read => (Kind::Read, None),
            Operator::Write(variable) => (Kind::Write, Some(Target { variable, low: 0 })),
        };
        let text = match operation.at {
            Some(_) => {
                *self.texts.entry(operation.original).or_insert_with(|| self.sources.locate(operation))
            }
            None => Text::default(),
        };
        let mut operands: Vec<_> = wirings.iter().map(|wiring| self.wire(wiring, text)).collect();
        let target = target.map(|target| self.piece(target));
        let scope = target.map_or_else(|| self.scope(wirings, &operands), |target| scope_of(target.name));
        let gate = |kind, operands, sort| Gate {
            original: Some(operation.original),
            variable: target.map(|target| bare_name(target.name)),
            target,
            scope,
            ..Gate::new(kind, operands, sort).at(text)
        };
        match operation.operator {
            Operator::Choice(_) | Operator::IdleChoice(_) => {
                operands[0] = self.push(gate(Kind::Condition, vec![operands[0]], Sort::Bv(1)));
                self.place_constant_arms(&mut operands, text);
            }
            Operator::Write(_) => {
                let word = gate(Kind::Assignment, vec![operands[2]], self.circuit[operands[2]].sort);
                operands[2] = self.push(Gate { original: None, ..word });
            }
            _ => {}
        }
        let sort = match kind {
            Kind::Unary(UnaryOp::RedAnd | UnaryOp::RedOr | UnaryOp::RedXor) => Sort::Bv(1),
            Kind::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt) => Sort::Bv(1),
            Kind::Read => Sort::Bv(self.circuit[operands[0]].width()),
            Kind::Choice => self.circuit[operands[1]].sort,
            _ => self.circuit[operands[0]].sort,
        };
        self.push(gate(kind, operands, sort))
    }

    /// The innermost scope of the variables that an operator reads.
    fn scope(&self, wirings: &[Wiring], operands: &[usize]) -> &'static str {
        let variables = wirings.iter().flatten().filter_map(|part| match part.source {
            Source::Variable(index) => Some(scope_of(&self.code.variables[index as usize].name)),
            _ => None,
        });
        let others = operands.iter().map(|&gate| &self.circuit[gate]).filter(|gate| gate.signal.is_none());
        variables.chain(others.map(|gate| gate.scope)).max_by_key(|scope| scope.len()).unwrap_or_default()
    }

    /// Gives a gate to each constant of a `?:` that is on another line than its condition.
    fn place_constant_arms(&mut self, operands: &mut [usize], text: Text) {
        let (Some(line), Some(item)) =
            (text.line, text.item.filter(|it| it.kind == syntax::Kind::Conditional))
        else {
            return;
        };
        for (operand, arm) in operands.iter_mut().zip(item.children()).skip(1) {
            if matches!(self.circuit[*operand].kind, Kind::Constant(_)) && arm.first_line != line.number {
                *operand = self
                    .hand_on(*operand, Text { line: Some(Line { number: arm.first_line, ..line }), ..text });
            }
        }
    }

    /// One gate for each statement that gives some of the bits, and their concatenation.
    fn assignment(&mut self, operation: &Operation, target: Target, site: Site, value: &[Part]) -> usize {
        let mut whole: Option<usize> = None;
        for (bits, text) in self.sources.statements(operation, target, site, value) {
            let operand = self.wire(&code::bits(value, bits.start, bits.end - bits.start), text);
            let piece = self.piece(Target { low: target.low + bits.start, ..target });
            let own = Gate::new(Kind::Assignment, vec![operand], self.circuit[operand].sort).at(text);
            let is_input = text.item.is_some_and(|it| it.kind == syntax::Kind::Connection)
                && self.circuit[operand]
                    .signal
                    .is_none_or(|it| scope_of(scope_of(it.name)) != scope_of(piece.name));
            let scope = if is_input { scope_of(scope_of(piece.name)) } else { scope_of(piece.name) };
            let gate =
                self.share(Gate { variable: Some(bare_name(piece.name)), target: Some(piece), scope, ..own });
            if site == Site::Anywhere {
                self.name(gate, piece);
            }
            whole = Some(whole.map_or(gate, |low| {
                self.share(Gate::new(Kind::Binary(BinaryOp::Concat), vec![gate, low], Sort::Bv(bits.end)))
            }));
        }
        whole.expect("an assignment has bits")
    }
}
