//! The model and the traces' inputs, as JSON for the page's simulator. It computes every other value from them.

use cairn_model::{Bv, Model, NodeId, Op, PackedTrace, Sort, Value as State};
use serde_json::{Map, Value, json};

use crate::findings::Report;

impl Report<'_> {
    /// The model and the traces.
    pub(super) fn simulation_json(&self) -> (Value, Vec<Value>) {
        if self.failures.is_empty() {
            return (Value::Null, Vec::new());
        }
        let mut model = self.problem.design.model.clone();
        let traces = (0..self.failures.len()).map(|cex| self.trace_json(cex, &mut model)).collect();
        let nodes: Vec<String> = model.nodes().map(|node| node_text(&model, node)).collect();
        let states = Vec::from_iter(model.states().iter().map(|it| (it.node, it.init, it.next)));
        (json!({ "nodes": nodes.join(";"), "states": states, "inputs": model.inputs() }), traces)
    }

    fn trace_json(&self, cex: usize, model: &mut Model) -> Value {
        let (check, trace) = (self.check_of(cex), self.failures[cex].trace());
        if trace.inputs.is_long() {
            return json!({ "name": check.name, "at": check.at, "isLong": true });
        }
        let initial: Map<_, _> =
            trace.initial.iter().map(|(state, value)| (state.to_string(), state_json(value))).collect();
        json!({
            "name": check.name,
            "at": check.at,
            "cycles": trace.inputs.len(),
            "shown": self.shown_signals(cex, model),
            "initial": initial,
            "inputs": runs(trace, model.inputs().len()),
        })
    }
}

/// A node's operator, the widths of its words and of any index, and then its operands or its value.
fn node_text(model: &Model, node: NodeId) -> String {
    let (op, width) = (model.op(node), model.width(node));
    let index = if let Sort::Array { index, .. } = model.sort(node) { index } else { 0 };
    let (name, last) = match op {
        Op::Const(value) => ("Const".into(), format!(" {value:x}")),
        Op::Slice { low, .. } => ("Slice".into(), format!(" {low}")),
        Op::Unary(op, _) => (format!("{op:?}"), String::new()),
        Op::Binary(op, ..) => (format!("{op:?}"), String::new()),
        Op::Input(_) => ("Input".into(), String::new()),
        Op::State(_) => ("State".into(), String::new()),
        Op::Extend { signed, .. } => (if *signed { "Sext" } else { "Uext" }.into(), String::new()),
        Op::Ite(..) => ("Ite".into(), String::new()),
        Op::Read(..) => ("Read".into(), String::new()),
        Op::Write(..) => ("Write".into(), String::new()),
    };
    op.operands().fold(format!("{name} {width} {index}"), |text, it| format!("{text} {}", it.index())) + &last
}

/// The value of every word, and then the index and value of each word that differs.
fn state_json(state: &State) -> Value {
    match state {
        State::Bv(value) => json!([format!("{value:x}"), []]),
        State::Array(array) => {
            let words = array.words().map(|(index, word)| [format!("{index:x}"), format!("{word:x}")]);
            json!([format!("{:x}", array.fill()), Vec::from_iter(words)])
        }
    }
}

/// Each input's values in hexadecimal, each with `*` and its cycles if it lasts more than one.
fn runs(trace: &PackedTrace, inputs: usize) -> Vec<String> {
    let mut runs = vec![Vec::<(Bv, usize)>::new(); inputs];
    for (row, cycles) in trace.inputs.stretches() {
        for (runs, value) in runs.iter_mut().zip(row) {
            match runs.last_mut() {
                Some(last) if last.0 == value => last.1 += cycles,
                _ => runs.push((value, cycles)),
            }
        }
    }
    let word = |(value, cycles): (Bv, usize)| {
        if cycles == 1 { format!("{value:x}") } else { format!("{value:x}*{cycles}") }
    };
    runs.into_iter().map(|runs| Vec::from_iter(runs.into_iter().map(word)).join(" ")).collect()
}
