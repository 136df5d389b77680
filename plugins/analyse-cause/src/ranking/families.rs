//! Finds the copies of each operator, condition and assignment, in the instances and the rounds of loops.

use std::mem::{Discriminant, discriminant};

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::{BinaryOp, syntax};
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Kind};
use crate::sources::Line;

/// What the copies of one operator of the sources have in common.
type Key =
    (Line, Option<u32>, Discriminant<Kind>, Option<BinaryOp>, Option<u32>, Option<&'static str>, [u32; 2]);

/// The gates of each piece of text that has a copy among the first `count` gates.
pub fn families(circuit: &Circuit, count: usize) -> Vec<Vec<usize>> {
    let (mut families, mut places) = (Vec::new(), FxHashMap::<Key, usize>::default());
    for (place, gate) in circuit.gates.iter().enumerate() {
        let Some(line) = gate.line.filter(|_| !gate.is_leaf()) else { continue };
        let op = if let Kind::Binary(op) = gate.kind { Some(op) } else { None };
        let first = &circuit[gate.operands[0]];
        let is_looped = gate.item.is_some_and(|it| {
            it.ancestors().any(|it| matches!(it.kind, syntax::Kind::Loop | syntax::Kind::Generate))
        });
        let low = |low: u32| if is_looped { 0 } else { low };
        let read = first.signal.or(first.target).map(|it| bare_name(it.name));
        let (original, variable, more) = match gate.kind {
            Kind::Assignment if gate.target.is_some() => {
                (None, gate.variable, [gate.width(), gate.target.map_or(0, |it| low(it.low))])
            }
            Kind::Condition if first.signal.is_none() => (first.original, None, [0; 2]),
            Kind::Condition => (None, read, [0; 2]),
            Kind::Choice if gate.variable.is_some() => continue,
            Kind::Slice { low: at } => {
                (first.original.filter(|_| read.is_none()), read, [gate.width(), low(at)])
            }
            _ if gate.original.is_none() && gate.item.is_none() => (None, None, [place as u32, 0]),
            _ if gate.original.is_none() => {
                (first.original.filter(|_| read.is_none()), read, [gate.width(), first.width()])
            }
            _ => (gate.original, None, [gate.sort.is_array(), first.sort.is_array()].map(u32::from)),
        };
        let key =
            (line, gate.item.map(|it| it.start), discriminant(&gate.kind), op, original, variable, more);
        let family = *places.entry(key).or_insert(families.len());
        families.extend((family == families.len()).then(Vec::new));
        families[family].push(place);
    }
    families.retain(|gates| gates[0] < count);
    families
}
