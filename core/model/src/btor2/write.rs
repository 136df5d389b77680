//! Writes BTOR2.

use std::fmt::{Arguments, Write};

use rustc_hash::FxHashMap;

use super::{BINARY, UNARY};
use crate::{Model, NodeId, Op, Sort, cone};

#[derive(Default)]
pub struct Written {
    pub text: String,
    last: u32,
    ids: Vec<u32>,
    sorts: FxHashMap<Sort, u32>,
}

/// The transition system, and the `extra` nodes too. Inputs keep their order. So do states, unless
/// an `init` needs a later one, since the format wants a state's initial value before the state.
pub fn write(model: &Model, extra: impl IntoIterator<Item = NodeId>) -> Written {
    let mut out = Written { ids: vec![0; model.node_count()], ..Written::default() };
    let states = model.states().iter();
    let declared = model.inputs().iter().copied().chain(states.clone().map(|state| state.node));
    let checks = model.constraints.iter().chain(&model.bads).copied();
    let roots = declared.chain(states.map(|state| state.next)).chain(checks).chain(extra);
    for node in cone::at_start(model, roots) {
        out.node(model, node);
    }
    for state in model.states() {
        let (sort, id) = (out.sort(model.sort(state.node)), out.id(state.node));
        if let Some(init) = state.init.map(|init| out.id(init)) {
            out.line(format_args!("init {sort} {id} {init}"));
        }
        let next = out.id(state.next);
        out.line(format_args!("next {sort} {id} {next}"));
    }
    for (keyword, nodes) in [("constraint", &model.constraints), ("bad", &model.bads)] {
        for &node in nodes {
            let id = out.id(node);
            out.line(format_args!("{keyword} {id}"));
        }
    }
    out
}

/// Lines for `roots` that continue a text, in which no id is above `last` and the `known` nodes have these ids.
pub fn write_more(model: &Model, known: &[(NodeId, u32)], last: u32, roots: &[NodeId]) -> Written {
    let mut out = Written { ids: vec![0; model.node_count()], last, ..Written::default() };
    known.iter().rev().for_each(|&(node, id)| out.ids[node.index()] = id);
    for node in cone::combinational(model, roots.iter().copied()) {
        if out.ids[node.index()] == 0 {
            out.node(model, node);
        }
    }
    out
}

impl Written {
    /// The id of a node that was written.
    pub fn id(&self, node: NodeId) -> u32 {
        let id = self.ids[node.index()];
        assert_ne!(id, 0, "{node:?} was not written");
        id
    }

    fn line(&mut self, rest: Arguments) -> u32 {
        self.last += 1;
        writeln!(self.text, "{} {rest}", self.last).expect("a string takes any text");
        self.last
    }

    fn sort(&mut self, sort: Sort) -> u32 {
        if let Some(&id) = self.sorts.get(&sort) {
            return id;
        }
        let id = match sort {
            Sort::Bv(width) => self.line(format_args!("sort bitvec {width}")),
            Sort::Array { index, word } => {
                let (index, word) = (self.sort(Sort::Bv(index)), self.sort(Sort::Bv(word)));
                self.line(format_args!("sort array {index} {word}"))
            }
        };
        self.sorts.insert(sort, id);
        id
    }

    fn node(&mut self, model: &Model, node: NodeId) {
        let sort = self.sort(model.sort(node));
        let op = model.op(node);
        let (keyword, tail) = match *op {
            Op::Const(ref value) => ("const", format!(" {value:b}")),
            Op::Input(_) => ("input", String::new()),
            Op::State(_) => ("state", String::new()),
            Op::Unary(op, _) => (UNARY.iter().find(|known| known.1 == op).expect("named").0, String::new()),
            Op::Binary(op, ..) => {
                (BINARY.iter().find(|known| known.1 == op).expect("named").0, String::new())
            }
            Op::Slice { high, low, .. } => ("slice", format!(" {high} {low}")),
            Op::Extend { by, signed, .. } => (if signed { "sext" } else { "uext" }, format!(" {by}")),
            Op::Ite(..) => ("ite", String::new()),
            Op::Read(..) => ("read", String::new()),
            Op::Write(..) => ("write", String::new()),
        };
        let operands: String = op.operands().map(|operand| format!(" {}", self.id(operand))).collect();
        self.ids[node.index()] = self.line(format_args!("{keyword} {sort}{operands}{tail}"));
    }
}
