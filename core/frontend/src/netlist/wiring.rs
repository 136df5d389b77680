//! Finds the one driver of each net, and makes cells read their drivers directly.

use super::{Bit, Connection, Netlist, Signal, drivers};
use crate::Refusal;

/// The root of each net: the constant or net that it is connected to in the end. A cell's output, an input of the
/// design, and a net that is undriven or tied to `x` are their own roots.
pub struct Roots {
    roots: Vec<Bit>,
    /// The bit that each net is connected to directly.
    sources: Vec<Bit>,
}

impl Roots {
    pub fn of(&self, bit: Bit) -> Bit {
        bit.net().and_then(|net| self.roots.get(net)).copied().unwrap_or(bit)
    }

    pub fn source(&self, net: usize) -> Bit {
        self.sources[net]
    }

    pub fn of_all(&self, bits: &[Bit]) -> Signal {
        bits.iter().map(|bit| self.of(*bit)).collect()
    }
}

pub fn resolve(netlist: &mut Netlist) -> Roots {
    let buffers = netlist.cells.extract_if(.., |cell| cell.kind == "$buf");
    let buffers =
        buffers.map(|cell| Connection { target: cell.port("Y").into(), source: cell.port("A").into() });
    netlist.connections.extend(buffers);

    drivers::merge(netlist);

    let mut roots: Signal = (0..netlist.net_count()).map(Bit::Net).collect();
    for connection in std::mem::take(&mut netlist.connections) {
        netlist.note_connection(&connection);
        for (target, source) in connection.target.iter().zip(connection.source) {
            let Some(net) = target.net() else { continue };
            match source {
                // All its readers then share one unknown.
                Bit::X | Bit::Z => {}
                Bit::Net(same) if same == net => mark_loop(netlist, net),
                _ => roots[net] = source,
            }
        }
    }
    let sources = roots.clone();
    follow_chains(netlist, &mut roots);

    let roots = Roots { roots, sources };
    for cell in &mut netlist.cells {
        let changed = cell.inputs().filter(|(_, bits)| bits.iter().any(|bit| roots.of(*bit) != *bit));
        cell.written = changed.map(|(port, bits)| (port.to_string(), bits.clone())).collect();
        cell.ports.extend(cell.written.iter().map(|(port, bits)| (port.clone(), roots.of_all(bits))));
    }
    roots
}

fn follow_chains(netlist: &mut Netlist, roots: &mut [Bit]) {
    let mut on_path = vec![false; roots.len()];
    for start in 0..roots.len() {
        let mut path = Vec::new();
        let mut end = Bit::Net(start);
        while let Bit::Net(net) = end
            && roots[net] != end
        {
            if std::mem::replace(&mut on_path[net], true) {
                mark_loop(netlist, net);
                break;
            }
            path.push(net);
            end = roots[net];
        }
        for net in path {
            (roots[net], on_path[net]) = (end, false);
        }
    }
}

/// Notes a net that only copies itself, and so has no driver.
fn mark_loop(netlist: &mut Netlist, net: usize) {
    let wire = netlist.wire_of(net);
    let cause =
        Refusal { at: wire.at.clone(), what: format!("a combinational loop through `{}`", wire.name) };
    netlist.mark_unmodelled(netlist.wire_index(net), &cause);
}
