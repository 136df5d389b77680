//! Gates for what joins operations: selections of bits, concatenations, extensions and variables.

use cairn_sdk::model::code::{self, Operator, Part, Source, Wiring};
use cairn_sdk::model::{BinaryOp, Sort, semantics};

use super::nodes::Reading;
use super::{Builder, Key};
use crate::circuit::{Gate, Kind, Piece};
use crate::sources::Text;

/// The widest choice or assignment that is built whole when only some of its bits are read.
const WHOLE: u32 = 64;

impl Builder<'_> {
    /// The operands of what a key stands for, as far as it needs them.
    pub(super) fn wirings(&self, key: Key) -> Vec<Wiring> {
        match key {
            Key::Operation(number, _, 0) => self.operation(number).operands.clone(),
            Key::Operation(number, low, width) => {
                let operands = &self.operation(number).operands;
                let (condition, values) = operands.split_at(usize::from(operands.len() > 1));
                let all = condition.iter().cloned().chain(values.iter().map(|it| code::bits(it, low, width)));
                all.skip(if self.avoided.contains(&key) { operands.len() - 1 } else { 0 }).collect()
            }
            Key::Variable(index, low, width) => {
                vec![code::bits(&self.code.variables[index as usize].value, low, width)]
            }
            Key::Store(index) => vec![self.code.stores[index].value.clone()],
            Key::Probe(index) => vec![self.code.probes[index].value.clone()],
            Key::Entry(..) | Key::Node(..) => Vec::new(),
        }
    }

    pub(super) fn key(&self, part: &Part) -> Option<Key> {
        let width = if part.is_repeated { 1 } else { part.width };
        Some(match part.source {
            Source::Constant(_) => return None,
            Source::Node(node) => self.node_key(node, Reading::Variables),
            Source::Variable(index) => Key::Variable(index, part.low, width),
            Source::Operation(number) => {
                let operation = self.operation(number);
                let whole = operation.operands.last().map_or(0, |it| code::width(it));
                match operation.operator {
                    Operator::Choice(_) | Operator::IdleChoice(_) | Operator::Assignment(..) => {
                        let is_split = whole > WHOLE || self.split.contains(&number);
                        if is_split {
                            Key::Operation(number, part.low, width)
                        } else {
                            Key::Operation(number, 0, whole)
                        }
                    }
                    _ => Key::Operation(number, 0, 0),
                }
            }
        })
    }

    /// The gate of a wiring as a text reads it.
    pub(super) fn wire(&mut self, wiring: &[Part], text: Text) -> usize {
        let extension = match wiring {
            [_, .., Part { source: Source::Constant(value), low, width, .. }] => {
                (*low..low + width).all(|bit| !value.bit(bit)).then_some(false)
            }
            [.., below, top] if top.is_repeated && !below.is_repeated => {
                (top.source == below.source && top.low + 1 == below.low + below.width).then_some(true)
            }
            _ => None,
        };
        let (kind, operands) = match (wiring, extension) {
            ([part], _) => return self.part(part, text),
            ([rest @ .., _], Some(signed)) => (Kind::Extend { signed }, vec![self.wire(rest, text)]),
            _ => {
                let (low, high) = wiring.split_at(wiring.len() / 2);
                (Kind::Binary(BinaryOp::Concat), vec![self.wire(high, text), self.wire(low, text)])
            }
        };
        self.share(Gate::new(kind, operands, Sort::Bv(code::width(wiring))).at(text))
    }

    fn part(&mut self, part: &Part, text: Text) -> usize {
        let (key, width) = (self.key(part), if part.is_repeated { 1 } else { part.width });
        let gate = match (key, &part.source) {
            (Some(key @ Key::Variable(index, ..)), _) => {
                let gate = self.claim(self.built[&key], text);
                let line = self.sources.line_of_operand(text, &self.code.variables[index as usize].name);
                line.map_or(gate, |line| self.hand_on(gate, Text { line: Some(line), ..text }))
            }
            (Some(key @ Key::Operation(_, low, _)), _) => {
                self.slice(self.built[&key], part.low - low, width, text)
            }
            (Some(key), _) => self.slice(self.built[&key], part.low, width, text),
            (None, Source::Constant(value)) => {
                let value = semantics::slice(value, part.low + width - 1, part.low);
                self.share(Gate::new(Kind::Constant(value), Vec::new(), Sort::Bv(width)))
            }
            (None, _) => unreachable!("only a constant has no key"),
        };
        match width < part.width {
            true => self
                .share(Gate::new(Kind::Extend { signed: true }, vec![gate], Sort::Bv(part.width)).at(text)),
            false => gate,
        }
    }

    /// A gate that gives an operand a line of its own.
    pub(super) fn hand_on(&mut self, gate: usize, text: Text) -> usize {
        self.share(Gate::new(Kind::Assignment, vec![gate], self.circuit[gate].sort).at(text))
    }

    /// Puts a selection from a variable on the line that reads it.
    fn claim(&mut self, place: usize, text: Text) -> usize {
        let gate = &mut self.circuit.gates[place];
        match gate.kind {
            Kind::Slice { .. } if gate.line.is_none() => (gate.line, gate.item) = (text.line, text.item),
            Kind::Slice { .. } if text.line.is_some() && gate.line != text.line => {
                let own = Gate {
                    signal: gate.signal,
                    ..Gate::new(gate.kind.clone(), gate.operands.clone(), gate.sort)
                };
                return self.share(own.at(text));
            }
            _ => {}
        }
        place
    }

    fn slice(&mut self, mut gate: usize, mut low: u32, width: u32, text: Text) -> usize {
        while self.circuit[gate].width() != width {
            (gate, low) = match (&self.circuit[gate].kind, &self.circuit[gate].operands[..]) {
                (Kind::Binary(BinaryOp::Concat), &[_, part]) if low + width <= self.circuit[part].width() => {
                    (part, low)
                }
                (Kind::Binary(BinaryOp::Concat), &[high, part]) if low >= self.circuit[part].width() => {
                    (high, low - self.circuit[part].width())
                }
                _ => return self.share(Gate::new(Kind::Slice { low }, vec![gate], Sort::Bv(width)).at(text)),
            };
        }
        gate
    }

    /// The gate that has the value of bits of a variable, under their name.
    pub(super) fn variable(&mut self, index: u32, low: u32, wiring: &[Part]) -> usize {
        let (variable, mut gate) = (&self.code.variables[index as usize], self.wire(wiring, Text::default()));
        let piece = Piece { name: &variable.name, low };
        if let ([Part { low: 0, is_repeated: false, width, .. }], &[whole]) =
            (&variable.value[..], &self.circuit[gate].operands[..])
            && self.circuit[gate].kind == (Kind::Slice { low })
            && self.circuit[whole].width() == *width
            && self.circuit[whole].signal.is_none()
            && !matches!(variable.value[0].source, Source::Variable(_))
        {
            self.name(whole, Piece { low: 0, ..piece });
        }
        if matches!(self.circuit[gate].kind, Kind::Constant(_))
            || self.circuit[gate].signal.is_some_and(|it| it != piece)
        {
            gate = self.push(Gate::new(Kind::Assignment, vec![gate], self.circuit[gate].sort));
        }
        self.name(gate, piece);
        gate
    }

    /// Says that a gate has the value of bits of a signal.
    pub(super) fn name(&mut self, gate: usize, piece: Piece) {
        let (gate, Some(signal)) =
            (&mut self.circuit.gates[gate], self.design.symbols.signals.get(piece.name))
        else {
            return;
        };
        gate.signal = Some(piece);
        gate.node = gate.node.or((gate.sort == self.design.model.sort(signal.node)).then_some(signal.node));
    }
}
