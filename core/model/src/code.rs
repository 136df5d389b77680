//! The design's logic as the sources write it.
//!
//! The model shares equal logic and simplifies the rest, so a node may belong to many lines, and an `if` or a copy
//! may leave no node at all. This is the same logic with one operation for each operator, choice and assignment, over
//! the model's inputs and states. No verdict rests on it.

use serde::{Deserialize, Serialize};

use crate::{BinaryOp, Bv, NodeId, UnaryOp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub files: Vec<String>,
    /// The operations, in no order. A word may depend on itself where none of its bits does.
    pub operations: Vec<Operation>,
    pub variables: Vec<Variable>,
    pub stores: Vec<Store>,
    pub probes: Vec<Probe>,
    /// The signals that are output ports of any module.
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub operator: Operator,
    pub operands: Vec<Wiring>,
    pub at: Option<Place>,
    /// The first operation from the same text. A loop, a function or a module may have many copies.
    pub original: u32,
}

/// The operands are in the order of the model's [`Op`](crate::Op).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// A choice that is only a part of some operator.
    Select,
    /// An `if`, a branch of a `case` or a `?:`, with the bits that its branches assign.
    Choice(Option<Target>),
    /// A choice that cannot change the value, which is always that of its last operand.
    IdleChoice(Option<Target>),
    Read,
    /// A write to the memory with this index in [`Code::variables`].
    Write(u32),
    /// Hands its operand on to bits of a variable. Several statements may each give some of them.
    Assignment(Target, Site),
}

/// The bits from `low` on of the variable with an index in [`Code::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub variable: u32,
    pub low: u32,
}

/// Where an assignment's statements are, seen from its place. Yosys gives the statements no places of their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Site {
    /// Anywhere, as a continuous assignment or a port's connection may be.
    Anywhere,
    /// The last that have run when a block comes to the place.
    Before,
    /// The last of the block that begins at the place.
    Block,
    /// Those of the asynchronous reset of the block that begins at the place.
    Reset,
    /// At the place itself.
    Here,
}

/// A stretch of the file with an index in [`Code::files`], from its first byte to the one after its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: u32,
    pub start: Position,
    pub end: Position,
}

/// A line and a byte in it, both from 1.
pub type Position = (u32, u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// The name, which is that of a signal if the variable has a value.
    pub name: String,
    /// The value in a cycle. The local of a function has none.
    pub value: Wiring,
}

/// A register or a memory takes its next value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Store {
    pub state: NodeId,
    pub target: Option<Target>,
    pub value: Wiring,
    /// The node with that value. The state has another next value where a step has several rounds.
    pub next: NodeId,
}

/// An operand of a check, or of a sampled value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub node: NodeId,
    pub value: Wiring,
    pub at: Option<Place>,
}

/// The parts of a word, the least significant first. A memory is one part, as wide as its words.
pub type Wiring = Vec<Part>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub struct Part {
    pub source: Source,
    pub low: u32,
    pub width: u32,
    /// Whether each of the part's bits is the source's bit `low`.
    pub is_repeated: bool,
}

/// A part as it is sent, without the names of its fields.
type Row = (Source, u32, u32, bool);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    #[serde(rename = "c")]
    Constant(Bv),
    #[serde(rename = "n")]
    Node(NodeId),
    #[serde(rename = "o")]
    Operation(u32),
    #[serde(rename = "v")]
    Variable(u32),
}

impl Code {
    pub fn nodes_mut(&mut self) -> Vec<&mut NodeId> {
        let mut wirings: Vec<_> = self.operations.iter_mut().flat_map(|it| &mut it.operands).collect();
        wirings.extend(self.variables.iter_mut().map(|it| &mut it.value));
        let mut nodes = Vec::new();
        for Store { state, value, next, .. } in &mut self.stores {
            nodes.extend([state, next]);
            wirings.push(value);
        }
        for Probe { node, value, .. } in &mut self.probes {
            nodes.push(node);
            wirings.push(value);
        }
        for part in wirings.into_iter().flatten() {
            if let Source::Node(node) = &mut part.source {
                nodes.push(node);
            }
        }
        nodes
    }
}

impl From<Row> for Part {
    fn from((source, low, width, is_repeated): Row) -> Part {
        Part { source, low, width, is_repeated }
    }
}

impl From<Part> for Row {
    fn from(part: Part) -> Row {
        (part.source, part.low, part.width, part.is_repeated)
    }
}

pub fn width(wiring: &[Part]) -> u32 {
    wiring.iter().map(|part| part.width).sum()
}

/// The wiring of `width` bits from bit `low` on.
pub fn bits(wiring: &[Part], low: u32, width: u32) -> Wiring {
    let (mut start, mut parts) = (0, Vec::new());
    for part in wiring {
        let (from, to) = (start.max(low), (start + part.width).min(low + width));
        if from < to {
            let low = part.low + if part.is_repeated { 0 } else { from - start };
            parts.push(Part { low, width: to - from, ..part.clone() });
        }
        start += part.width;
    }
    parts
}

/// A variable's name in its own scope: `count` for `dut.slot[2].count[3:0]`.
pub fn bare_name(name: &str) -> &str {
    let last = name.rsplit('.').next().unwrap_or(name);
    last.trim_start_matches('$').split(['[', '$']).next().unwrap_or_default()
}
