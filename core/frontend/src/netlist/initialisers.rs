//! The initial value of a variable that only shows a register from elsewhere, through a port or an `assign`.
//!
//! The standard forbids that (IEEE 1800, 6.5), and slang drops the value. Yosys's own reader gives it to the register.

use std::collections::HashSet;

use super::wiring::Roots;
use super::{Bit, Constant, Netlist};
use crate::ast::Ast;

/// Refuses each lost initial value. With `moves`, a register that has none takes the variable's instead.
pub fn apply(netlist: &mut Netlist, roots: &Roots, ast: &Ast, moves: bool) {
    let stored: HashSet<Bit> = netlist.cells.iter().flat_map(|cell| cell.port("Q")).copied().collect();
    for index in 0..netlist.wires.len() {
        let Some(value) = ast.initialised.get(&netlist.wires[index].name) else { continue };
        let mut lost_to = None;
        for (place, net) in (0..).zip(netlist.wires[index].nets.clone()) {
            let root = Some(roots.of(Bit::Net(net))).filter(|root| stored.contains(root)).and_then(Bit::net);
            let Some(root) = root.filter(|root| *root != net) else { continue };
            let register = netlist.wire_index(root);
            let wire = &mut netlist.wires[register];
            let blank = Constant::Bits(vec![Bit::X; wire.nets.len()]);
            let Constant::Bits(init) = wire.attributes.entry("init".into()).or_insert(blank) else {
                continue;
            };
            let wanted = value.as_ref().filter(|value| place < value.width()).map(|value| value.bit(place));
            match (init.get_mut(root - wire.nets.start), wanted) {
                (Some(bit), _) if bit.value().is_some_and(|own| wanted.is_none_or(|it| it == own)) => {}
                (Some(bit @ Bit::X), Some(wanted)) if moves => *bit = wanted.into(),
                _ => lost_to = Some(wire.name.clone()),
            }
        }
        if let Some(register) = lost_to {
            let wire = &netlist.wires[index];
            let what = format!(
                "an initial value of `{}`, which the register `{register}` drives; give it to that register",
                wire.name
            );
            netlist.refuse(wire.at.clone(), what);
        }
    }
}
