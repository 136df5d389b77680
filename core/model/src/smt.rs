//! A model's cycles as SMT-LIB 2 commands. It shares no code with the bit-blaster, so a solver that reads
//! them is a second opinion. No name from the design gets into the text.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::blast::Start;
use crate::{BinaryOp, Model, NodeId, Op, Sort, UnaryOp, Value};

/// A node in a cycle.
pub type Place = (usize, NodeId);

/// An SMT-LIB script for a model. Only what a term depends on is declared, and each thing once.
pub struct Script<'m> {
    /// The commands so far. A caller adds its own, and may take them away.
    pub text: String,
    /// What a solution chooses, in the order of declaration: inputs, and the states that the start leaves open.
    pub choices: Vec<Place>,
    /// Whether words are declared and asserted equal to their terms, which makes Z3 several times faster at depth.
    pub equates: bool,
    model: &'m Model,
    start: Start,
    defined: FxHashSet<Place>,
}

/// The model's logic for `set-logic`. The standard theory of arrays has no constant array, so memories need `ALL`.
pub fn logic(model: &Model) -> &'static str {
    if model.states().iter().any(|state| model.sort(state.node).is_array()) { "ALL" } else { "QF_BV" }
}

/// The symbol of a node in a cycle.
pub fn name((cycle, node): Place) -> String {
    format!("n{}_{cycle}", node.index())
}

impl<'m> Script<'m> {
    pub fn new(model: &'m Model, start: Start) -> Script<'m> {
        Script {
            text: String::new(),
            choices: Vec::new(),
            equates: false,
            model,
            start,
            defined: FxHashSet::default(),
        }
    }

    /// Defines a node in a cycle, and gives its symbol.
    pub fn term(&mut self, cycle: usize, node: NodeId) -> String {
        let mut stack = vec![(cycle, node)];
        while let Some(&place) = stack.last() {
            if let Some(missing) = self.needs(place).find(|need| !self.defined.contains(need)) {
                stack.push(missing);
                continue;
            }
            stack.pop();
            if self.defined.insert(place) {
                let (symbol, sort) = (name(place), sort(self.model.sort(place.1)));
                let written = match self.definition(place) {
                    Some(term) if self.equates && !sort.contains("Array") && !term.starts_with('#') => {
                        writeln!(self.text, "(declare-fun {symbol} () {sort})(assert (= {symbol} {term}))")
                    }
                    Some(term) => writeln!(self.text, "(define-fun {symbol} () {sort} {term})"),
                    None => {
                        self.choices.push(place);
                        writeln!(self.text, "(declare-fun {symbol} () {sort})")
                    }
                };
                written.expect("a string takes any text");
            }
        }
        name((cycle, node))
    }

    /// A Boolean term: all of these one-bit nodes are 1 in this cycle.
    pub fn all(&mut self, cycle: usize, nodes: &[NodeId]) -> String {
        let each: Vec<_> = nodes.iter().map(|&node| format!("(= {} #b1)", self.term(cycle, node))).collect();
        match &each[..] {
            [] => "true".into(),
            [only] => only.clone(),
            _ => format!("(and {})", each.join(" ")),
        }
    }

    /// A Boolean term: every constraint holds in this cycle.
    pub fn legal(&mut self, cycle: usize) -> String {
        self.all(cycle, &self.model.constraints)
    }

    fn needs(&self, (cycle, node): Place) -> impl Iterator<Item = Place> + use<> {
        self.model.op(node).operands().map(move |operand| (cycle, operand)).chain(self.source((cycle, node)))
    }

    /// The node and cycle that a state takes its value from.
    fn source(&self, (cycle, node): Place) -> Option<Place> {
        let state = self.model.states()[self.model.as_state(node)?];
        match (cycle, &self.start) {
            (1.., _) => Some((cycle - 1, state.next)),
            (_, Start::Initial) => Some((0, state.init?)),
            _ => None,
        }
    }

    /// The term that defines a node in a cycle, or `None` if the node is free.
    fn definition(&self, (cycle, node): Place) -> Option<String> {
        let (model, of) = (self.model, |node| name((cycle, node)));
        Some(match *model.op(node) {
            Op::Const(ref value) => format!("#b{value:b}"),
            Op::Input(_) => return None,
            Op::State(at) => match (self.source((cycle, node)), &self.start) {
                (Some(source), _) if model.sort(source.1) == model.sort(node) => name(source),
                (Some(fill), _) => filled(model.sort(node), &name(fill)),
                (None, Start::At(values)) => literal(&values[at as usize]),
                (None, _) => return None,
            },
            Op::Unary(op, arg) => unary(op, &of(arg), model.width(arg)),
            Op::Binary(op, a, b) => binary(op, &of(a), &of(b)),
            Op::Slice { arg, high, low } => format!("((_ extract {high} {low}) {})", of(arg)),
            Op::Extend { arg, by, signed } => {
                format!("((_ {}_extend {by}) {})", if signed { "sign" } else { "zero" }, of(arg))
            }
            Op::Ite(c, t, e) => format!("(ite (= {} #b1) {} {})", of(c), of(t), of(e)),
            Op::Read(array, index) => format!("(select {} {})", of(array), of(index)),
            Op::Write(array, index, word) => format!("(store {} {} {})", of(array), of(index), of(word)),
        })
    }
}

fn sort(sort: Sort) -> String {
    match sort {
        Sort::Bv(width) => format!("(_ BitVec {width})"),
        Sort::Array { index, word } => format!("(Array (_ BitVec {index}) (_ BitVec {word}))"),
    }
}

fn filled(array: Sort, word: &str) -> String {
    format!("((as const {}) {word})", sort(array))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bv(word) => format!("#b{word:b}"),
        Value::Array(array) => {
            let base = filled(value.sort(), &format!("#b{:b}", array.fill()));
            let writes: String = array.words().map(|(at, word)| format!(" #b{at:b} #b{word:b})")).collect();
            "(store ".repeat(array.words().count()) + &base + &writes
        }
    }
}

fn unary(op: UnaryOp, arg: &str, width: u32) -> String {
    match op {
        UnaryOp::Not => format!("(bvnot {arg})"),
        UnaryOp::RedAnd => format!("(ite (= (bvnot {arg}) (_ bv0 {width})) #b1 #b0)"),
        UnaryOp::RedOr => format!("(ite (= {arg} (_ bv0 {width})) #b0 #b1)"),
        UnaryOp::RedXor => {
            let bits: String = (0..width).map(|bit| format!(" ((_ extract {bit} {bit}) {arg}))")).collect();
            "(bvxor ".repeat(width as usize) + "#b0" + &bits
        }
    }
}

fn binary(op: BinaryOp, a: &str, b: &str) -> String {
    use BinaryOp::*;
    let symbol = match op {
        And => "bvand",
        Or => "bvor",
        Xor => "bvxor",
        Eq => "=",
        Ult => "bvult",
        Slt => "bvslt",
        Add => "bvadd",
        Sub => "bvsub",
        Mul => "bvmul",
        Udiv => "bvudiv",
        Urem => "bvurem",
        Shl => "bvshl",
        Lshr => "bvlshr",
        Ashr => "bvashr",
        Concat => "concat",
    };
    let term = format!("({symbol} {a} {b})");
    if matches!(op, Eq | Ult | Slt) { format!("(ite {term} #b1 #b0)") } else { term }
}
