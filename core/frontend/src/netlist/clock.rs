//! Finds the design's one clock, and refuses every other way in which time could pass.

use cairn_model::symbols::Clock;

use super::wiring::Roots;
use super::{Bit, Cell, Direction, Netlist};
use crate::Refusal;

/// The clock and its net, if anything is clocked.
pub fn find(netlist: &mut Netlist, roots: &Roots) -> Option<(Clock, Bit)> {
    let mut refusals = Vec::new();
    let mut refuse = |cell: &Cell, what: String| refusals.push(Refusal { at: netlist.place_of(cell), what });
    let mut found: Option<(Clock, Bit)> = None;
    for cell in &netlist.cells {
        let (bit, rising) = match edges(cell) {
            None => continue,
            Some(([bit], [polarity, ..])) => (*bit, *polarity == Bit::One),
            Some(([], _)) => {
                refuse(cell, "an assertion or assumption in an `initial` block".into());
                continue;
            }
            Some(_) => {
                refuse(cell, "a statement that runs on the edges of several bits".into());
                continue;
            }
        };
        let port =
            bit.net().map(|net| netlist.wire_of(net)).filter(|wire| wire.direction == Some(Direction::Input));
        match (port, &found) {
            (None, _) => {
                let mut names = netlist
                    .wires
                    .iter()
                    .filter(|wire| wire.is_named() && roots.of_all(&wire.bits()) == [bit]);
                let name = names.next().map(|wire| format!(" `{}`", wire.name)).unwrap_or_default();
                refuse(
                    cell,
                    format!("a gated or derived clock{name}; the clock must be an input of the top module"),
                );
            }
            (Some(port), _) if port.nets.len() > 1 => {
                refuse(cell, format!("a clock that is one bit of `{}`", port.name))
            }
            (Some(port), None) => found = Some((Clock { name: port.name.clone(), rising }, bit)),
            (Some(port), Some((clock, net))) if *net != bit => {
                refuse(cell, format!("several clocks: `{}` as well as `{}`", port.name, clock.name));
            }
            (_, Some((clock, _))) if clock.rising != rising => {
                refuse(cell, format!("both edges of the clock `{}`", clock.name))
            }
            _ => {}
        }
    }
    if let Some((clock, net)) = &found {
        for cell in &netlist.cells {
            if cell.inputs().any(|(port, bits)| !matches!(port, "CLK" | "TRG") && bits.contains(net)) {
                refuse(cell, format!("the clock `{}` used as data", clock.name));
            }
        }
    }
    netlist.refusals.extend(refusals);
    found
}

/// The bits on whose edges a cell acts, and the polarity of each.
fn edges(cell: &Cell) -> Option<(&[Bit], &[Bit])> {
    match cell.kind.as_str() {
        "$dff" | "$dffe" | "$aldff" | "$memwr_v2" => Some((cell.port("CLK"), cell.bits("CLK_POLARITY"))),
        "$check" if cell.flag("TRG_ENABLE") => Some((cell.port("TRG"), cell.bits("TRG_POLARITY"))),
        _ => None,
    }
}
