//! The sources' operations, as JSON by which the page's script tells which line gave a value.

use cairn_model::code::{Arm, Form, Operand};
use cairn_model::symbols::Symbols;
use serde_json::{Value, json};

use super::names::Numbered;

pub fn lines_json(symbols: &Symbols, files: &mut Numbered) -> Value {
    let arm = |arm: &Arm| (if let Operand::Node(node) = arm.value { Some(node) } else { None }, arm.from);
    let operations = symbols.code.operations.iter().map(|(number, it)| {
        let form = match &it.form {
            Form::Choice { condition, arms, variable } => {
                json!([condition, arms.each_ref().map(arm), variable])
            }
            Form::Store => json!(1),
            Form::Expression => json!(0),
        };
        json!([number, it.node, files.location(it.at.as_ref()), it.reads, form])
    });
    let operations: Vec<Value> = operations.collect();
    let origins = symbols.origins.iter().filter(|_| operations.is_empty());
    let origins: Vec<_> = origins.map(|(node, at)| (node, files.location(Some(at)))).collect();
    json!({ "operations": operations, "origins": origins })
}
