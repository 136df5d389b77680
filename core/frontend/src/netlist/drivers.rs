//! Nets with several drivers that are always on. They are modelled as far as the drivers are the same logic.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Bit, Cell, Connection, Direction, Netlist, Signal};
use crate::Refusal;

/// Leaves each net with one driver. Buffers must have become connections.
pub fn merge(netlist: &mut Netlist) {
    let mut shared = contended(netlist);
    if shared.is_empty() {
        return;
    }
    let mut seen = HashSet::new();
    for Connection { target, source } in &mut netlist.connections {
        let is_new = |(to, from): &(Bit, Bit)| {
            to.net().is_none_or(|net| !shared.contains(&net) || seen.insert((net, *from)))
        };
        (*target, *source) = target.iter().copied().zip(source.iter().copied()).filter(is_new).unzip();
    }
    shared = contended(netlist);
    let stored = netlist.cells.iter().flat_map(|cell| cell.port("Q")).filter_map(|bit| bit.net());
    let registers: BTreeSet<_> =
        stored.filter(|net| shared.contains(net)).map(|net| netlist.wire_index(net)).collect();
    registers.iter().for_each(|&wire| netlist.mark_unmodelled(wire, &cause(netlist, wire)));
    netlist.disconnect(&Vec::from_iter(registers));

    let mut by_wire: BTreeMap<usize, Vec<(usize, Signal)>> = BTreeMap::new();
    for (net, sources) in separate(netlist, &shared) {
        by_wire.entry(netlist.wire_index(net)).or_default().push((net, sources));
    }
    for (wire, nets) in by_wire {
        if netlist.wires[wire].direction == Some(Direction::Input) {
            netlist.refusals.push(cause(netlist, wire));
            continue;
        }
        for run in nets.chunk_by(|a, b| a.1.len() == b.1.len()) {
            let driver = |at: usize| run.iter().map(|(_, sources)| sources[at]).collect::<Signal>();
            let (clash, mut source) = (netlist.unmodelled_value(run.len(), &cause(netlist, wire)), driver(0));
            for other in (1..run[0].1.len()).map(driver) {
                let agree = netlist.add_wire(1);
                netlist.add_cell("$eq", &[("A", &driver(0)), ("B", &other)], &agree, &None);
                source = netlist.add_mux(agree[0], &source, &clash, &None);
            }
            netlist
                .connections
                .push(Connection { target: run.iter().map(|it| Bit::Net(it.0)).collect(), source });
        }
    }
}

fn cause(netlist: &Netlist, wire: usize) -> Refusal {
    let wire = &netlist.wires[wire];
    Refusal { at: wire.at.clone(), what: format!("several drivers of `{}`", wire.name) }
}

/// The nets with several drivers.
pub fn contended(netlist: &Netlist) -> BTreeSet<usize> {
    let mut counts = vec![0u32; netlist.net_count()];
    let inputs = netlist.wires.iter().filter(|wire| wire.direction == Some(Direction::Input));
    let outputs = netlist.cells.iter().flat_map(Cell::output);
    let targets = netlist.connections.iter().flat_map(|connection| &connection.target);
    let driven = outputs.chain(targets).filter_map(|bit| bit.net());
    inputs.flat_map(|wire| wire.nets.clone()).chain(driven).for_each(|net| counts[net] += 1);
    (0..counts.len()).filter(|net| counts[*net] > 1).collect()
}

/// Gives each driver of these nets a net of its own, and returns those.
pub fn separate(netlist: &mut Netlist, nets: &BTreeSet<usize>) -> BTreeMap<usize, Signal> {
    let (mut spares, mut next) = (BTreeMap::<usize, Signal>::new(), netlist.net_count());
    let outputs = netlist.cells.iter_mut().flat_map(Cell::output_mut);
    for bit in outputs.chain(netlist.connections.iter_mut().flat_map(|it| &mut it.target)) {
        if let Some(net) = bit.net().filter(|net| nets.contains(net)) {
            *bit = Bit::Net(next);
            spares.entry(net).or_default().push(*bit);
            next += 1;
        }
    }
    (netlist.net_count()..next).for_each(|_| drop(netlist.add_wire(1)));
    spares
}
