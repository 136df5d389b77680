//! The competition's certificates: witness circuits (Yu, Biere and Heljanko, CAV 2021), whose property is inductive.

use cairn_engines::{Invariant, Netlist};
use cairn_sdk::backend::Certificate;
use cairn_sdk::model::{Op, aiger, cone};

/// Reads a witness circuit. Only one whose property reads none but the model's own latches gives helpers.
pub fn certificate(file: &[u8], netlist: &Netlist) -> Result<Certificate, String> {
    let circuit = aiger::parse(file).map_err(|error| format!("the certificate is no AIGER: {error}"))?;
    // Items are the model's in order, unless symbols such as `= 6` give their literals there.
    let literal = |item: &aiger::Item| item.symbol.as_ref()?.strip_prefix('=')?.trim().parse::<usize>().ok();
    let is_mapped = circuit.inputs.iter().chain(&circuit.latches).any(|item| literal(item).is_some());
    let place = |items: &[aiger::Item], index: u32, before: usize| match is_mapped {
        true => (literal(&items[index as usize])? / 2).checked_sub(1 + before),
        false => Some(index as usize),
    };

    let (mut invariant, mut copies) = (Invariant::over(netlist), vec![None; circuit.model.node_count()]);
    for node in cone::combinational(&circuit.model, circuit.model.bads.iter().copied()) {
        copies[node.index()] = Some(match *circuit.model.op(node) {
            Op::Input(index) => invariant.input(place(&circuit.inputs, index, 0).unwrap_or(usize::MAX)),
            Op::State(index) => place(&circuit.latches, index, netlist.input_count())
                .and_then(|place| invariant.latch(place))
                .ok_or("the certificate has latches of its own")?,
            ref op => {
                invariant.model.build(op.map(|operand| copies[operand.index()].expect("it came before")))
            }
        });
    }
    let bads = circuit.model.bads.iter().filter_map(|bad| copies[bad.index()]);
    let helpers = bads.map(|bad| invariant.model.not(bad)).collect();
    Ok(invariant.certificate(helpers))
}
