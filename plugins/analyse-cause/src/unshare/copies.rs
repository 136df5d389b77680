//! Gates for the lines that only copy a signal, such as `assign a = b`. The front end notes no operation for them.

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::symbols::Signal;

use super::Builder;
use crate::circuit::Kind;
use crate::text::Line;

/// The most copies in a row that are followed.
pub const MOST_COPIES: u32 = 8;

impl Builder<'_> {
    /// A gate as a line reads it: through any `assign a = b`, which leaves no operation, if the line says `a`.
    pub fn as_read(&mut self, gate: usize, line: Option<Line>) -> usize {
        let (Some(node), Some(line)) = (self.circuit[gate].node, line) else { return gate };
        if matches!(self.circuit[gate].kind, Kind::Constant(_)) || self.circuit[gate].line == Some(line) {
            return gate;
        }
        let mut read = self.names.of(node).iter().filter(|(name, signal)| {
            signal.at.as_ref().is_some_and(|at| at.file == line.file)
                && self.text.find(line, bare_name(name)).is_some()
        });
        let Some(&(name, _)) = read.next() else { return gate };
        let is_unambiguous = read.all(|it| bare_name(it.0) == bare_name(name));
        if is_unambiguous { self.copied(gate, name, MOST_COPIES) } else { gate }
    }

    /// A gate under one of its node's names, after the lines that copy it there.
    pub fn copied(&mut self, gate: usize, name: &'static str, room: u32) -> usize {
        let (node, variable) = (self.circuit[gate].node, bare_name(name));
        let copy = || {
            let at = self.design.symbols.signals[name].at.as_ref().filter(|_| room > 0)?;
            let (line, source) = self.text.copy(&at.file, variable)?;
            let is_source = |it: &&(&str, &Signal)| {
                bare_name(it.0) == source && it.1.at.as_ref().is_some_and(|it| it.file == at.file)
            };
            Some((line, self.names.of(node?).iter().find(is_source)?.0))
        };
        let Some((line, source)) = copy() else { return gate };
        if !self.copies.contains_key(&(gate, name)) {
            let value = self.copied(gate, source, room - 1);
            let own = self.wrap(Kind::Assignment, value, Some(line), Some(variable));
            self.circuit.gates[own].node = node;
            self.copies.insert((gate, name), own);
        }
        self.copies[&(gate, name)]
    }
}
