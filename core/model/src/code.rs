//! The sources' operations as they are written.
//!
//! The model shares equal logic and simplifies the rest, so a node may belong to many lines, and an `if`
//! may leave no node at all. This keeps what it takes to tell which line did what. No verdict rests on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::symbols::Location;
use crate::{Bv, NodeId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// The operations by number. Each has a greater number than those that it reads.
    pub operations: BTreeMap<u32, Operation>,
    /// The signals that are output ports of any module.
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// The operation's result without leading zeros, or the register that it stores to.
    pub node: NodeId,
    pub at: Option<Location>,
    /// The first operation from the same text. A loop, a function or a module may have many copies.
    pub original: u32,
    /// The operations that give its operands. Some may be gone.
    pub reads: Vec<u32>,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Expression,
    /// An `if`, a branch of a `case` or a `?:`. The first arm is for a true condition.
    Choice {
        condition: NodeId,
        arms: [Arm; 2],
        /// The variable that the branches assign, by its name in its own scope.
        variable: Option<String>,
    },
    /// A register takes its next value.
    Store,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub value: Operand,
    /// The line on which the arm's branch begins, if that branch assigns the variable.
    pub from: Option<u32>,
}

/// An operand of an operation. Its value may lack leading zeros.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    Node(NodeId),
    Constant(Bv),
}

impl Code {
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.operations.values_mut().flat_map(|it| it.form.nodes_mut().into_iter().chain([&mut it.node]))
    }

    /// Renumbers the nodes, and drops what refers to lost ones. `renumber` says whether a node is still there.
    pub fn retain(&mut self, renumber: impl Fn(&mut NodeId) -> bool) {
        self.operations.retain(|_, operation| {
            if !operation.form.nodes_mut().into_iter().all(&renumber) {
                operation.form = Form::Expression;
            }
            renumber(&mut operation.node)
        });
    }
}

impl Form {
    fn nodes_mut(&mut self) -> Vec<&mut NodeId> {
        let Form::Choice { condition, arms, .. } = self else { return Vec::new() };
        let values = arms.iter_mut().filter_map(|arm| match &mut arm.value {
            Operand::Node(node) => Some(node),
            Operand::Constant(_) => None,
        });
        values.chain([condition]).collect()
    }
}

/// A variable's name in its own scope: `count` for `dut.slot[2].count[3:0]`.
pub fn bare_name(name: &str) -> &str {
    let last = name.rsplit('.').next().unwrap_or(name);
    last.trim_start_matches('$').split(['[', '$']).next().unwrap_or_default()
}
