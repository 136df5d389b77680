//! The design as it is written: every operator of the sources is a gate of its own, on its own line.
//! So a change to one gate is a change to one line, which a change to a node of the model is not.

use cairn_sdk::model::syntax::{self, Item};
use cairn_sdk::model::{BinaryOp, Bv, NodeId, Sort, UnaryOp};

pub use crate::sources::Line;
use crate::sources::Text;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(Bv),
    /// An input, by its index among the model's inputs.
    Input(usize),
    /// A register, by its index in [`Circuit::registers`].
    Register(usize),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Slice {
        low: u32,
    },
    Extend {
        signed: bool,
    },
    /// Condition, then, else.
    Choice,
    Read,
    Write,
    /// Hands its operand on to one choice of the sources.
    Condition,
    /// Hands its operand on to a variable, or with none from its own line to an operator on another.
    Assignment,
}

/// The bits of a variable from `low` on, by its full name.
#[derive(Clone, Copy, PartialEq)]
pub struct Piece {
    pub name: &'static str,
    pub low: u32,
}

pub struct Gate {
    pub kind: Kind,
    /// The gate's operands, which come before it in the circuit.
    pub operands: Vec<usize>,
    pub sort: Sort,
    /// The model's node with the same value.
    pub node: Option<NodeId>,
    pub line: Option<Line>,
    /// The first operation from the source text that the gate comes from.
    pub original: Option<u32>,
    /// The variable that a choice, its condition or an assignment is for.
    pub variable: Option<&'static str>,
    /// The bits of that variable, or those that a register stores.
    pub target: Option<Piece>,
    /// The bits of a signal that have the gate's value in every cycle.
    pub signal: Option<Piece>,
    /// The statement, the connection or the expression that the gate comes from.
    pub item: Option<Item<'static>>,
    /// The instance or the generate block of the variables that the gate assigns or reads.
    pub scope: &'static str,
}

impl Gate {
    /// A gate that belongs to no line, node or variable.
    pub fn new(kind: Kind, operands: Vec<usize>, sort: Sort) -> Gate {
        Gate {
            kind,
            operands,
            sort,
            node: None,
            line: None,
            original: None,
            variable: None,
            target: None,
            signal: None,
            item: None,
            scope: "",
        }
    }

    pub fn at(self, text: Text) -> Gate {
        Gate { line: text.line, item: text.item, ..self }
    }

    pub fn width(&self) -> u32 {
        self.sort.word_width()
    }

    pub fn is_word(&self) -> bool {
        matches!(self.sort, Sort::Bv(..=64))
    }

    pub fn is_leaf(&self) -> bool {
        self.operands.is_empty()
    }
}

/// A register or a memory.
pub struct Register {
    pub gate: usize,
    pub next: usize,
    /// The index among the model's states.
    pub state: usize,
    /// Whether it is a memory, or one of a row of registers.
    pub is_entry: bool,
}

/// The subject, the assumptions, and all that they depend on.
#[derive(Default)]
pub struct Circuit {
    pub gates: Vec<Gate>,
    pub registers: Vec<Register>,
    pub subject: usize,
    pub assumptions: Vec<usize>,
    /// The gates of any further nodes that were asked for.
    pub more: Vec<usize>,
}

impl std::ops::Index<usize> for Circuit {
    type Output = Gate;

    fn index(&self, gate: usize) -> &Gate {
        &self.gates[gate]
    }
}

impl Circuit {
    /// Marks the gates that any of `roots` depends on, in any cycle.
    pub fn influence(&self, mut roots: Vec<usize>) -> Vec<bool> {
        let mut reached = vec![false; self.gates.len()];
        while let Some(gate) = roots.pop() {
            match self[gate].kind {
                _ if std::mem::replace(&mut reached[gate], true) => {}
                Kind::Register(register) => roots.push(self.registers[register].next),
                _ => roots.extend(&self[gate].operands),
            }
        }
        reached
    }

    /// Whether a choice overrules its own copy from an earlier round of a loop. Its condition then matters even where both
    /// arms agree, since a change to it is a change to that copy too.
    pub fn overrules_itself(&self, choice: usize) -> bool {
        let own = &self[choice];
        let is_copy = |&arm: &usize| self[arm].kind == Kind::Choice && self[arm].item == own.item;
        own.item.is_some_and(|it| it.kind == syntax::Kind::If) && own.operands[1..].iter().any(is_copy)
    }

    /// The gate without the bits that were added at its top.
    pub fn bare(&self, mut gate: usize) -> usize {
        while let Kind::Extend { .. } = self[gate].kind {
            gate = self[gate].operands[0];
        }
        gate
    }
}
