//! Puts each cell after those that it reads, and cuts off the bits that nothing reads.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, NodeFiltered, Walker};

use super::written::{Chooses, Target};
use super::{Bit, Cell, Netlist, Signal};

/// Sorts the cells. Those of one combinational loop stay together, and get its number.
pub fn sort(netlist: &mut Netlist) {
    // A word may depend on itself though no bit does, as in a carry chain.
    let looping: BTreeSet<_> =
        components(netlist).into_iter().filter(|part| part.loops).flat_map(|part| part.cells).collect();
    for (index, cell) in std::mem::take(&mut netlist.cells).into_iter().enumerate() {
        match bitwise_ports(&cell) {
            Some(ports) if looping.contains(&index) => netlist.cells.extend(split(&cell, ports)),
            _ => netlist.cells.push(cell),
        }
    }

    let components = components(netlist);
    for (number, component) in components.iter().enumerate().filter(|(_, part)| part.loops) {
        component.cells.iter().for_each(|&cell| netlist.cells[cell].in_loop = Some(number));
    }
    let order = components.into_iter().flat_map(|component| component.cells);
    netlist.cells = order.map(|index| std::mem::take(&mut netlist.cells[index])).collect();
}

struct Component {
    cells: Vec<usize>,
    loops: bool,
}

/// The strongly connected components, each after those that it reads.
fn components(netlist: &Netlist) -> Vec<Component> {
    let mut graph = DiGraph::<(), ()>::new();
    let mut drivers = vec![None; netlist.net_count()];
    for cell in &netlist.cells {
        let node = graph.add_node(());
        cell.output().iter().filter_map(|bit| bit.net()).for_each(|net| drivers[net] = Some(node));
    }
    for (index, cell) in netlist.cells.iter().enumerate() {
        let read = cell.inputs().flat_map(|(_, bits)| bits).filter_map(|bit| drivers[bit.net()?]);
        for driver in read.collect::<BTreeSet<_>>() {
            graph.add_edge(NodeIndex::new(index), driver, ());
        }
    }
    let component = |mut nodes: Vec<NodeIndex>| {
        // In this order few cells of a loop read what comes later.
        if nodes.len() > 1 {
            let members: BTreeSet<_> = nodes.iter().copied().collect();
            let part = NodeFiltered::from_fn(&graph, |node| members.contains(&node));
            nodes = DfsPostOrder::new(&part, nodes[0]).iter(&part).collect();
        }
        let loops = nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
        Component { loops, cells: nodes.iter().map(|node| node.index()).collect() }
    };
    kosaraju_scc(&graph).into_iter().map(component).collect()
}

/// The ports of a cell whose every output bit depends on the same bit of them alone.
fn bitwise_ports(cell: &Cell) -> Option<&'static [&'static str]> {
    match cell.kind.as_str() {
        "$not" | "$pos" => Some(&["A", "Y"]),
        "$and" | "$or" | "$xor" | "$xnor" | "$mux" => Some(&["A", "B", "Y"]),
        "$bwmux" => Some(&["A", "B", "S", "Y"]),
        _ => None,
    }
}

fn split(cell: &Cell, ports: &[&str]) -> Vec<Cell> {
    let signed = cell.flag("A_SIGNED") && (cell.flag("B_SIGNED") || !ports.contains(&"B"));
    let one_bit = |index: usize| {
        let bit = |bits: &[Bit]| *bits.get(index).or(bits.last().filter(|_| signed)).unwrap_or(&Bit::Zero);
        let port = |(port, bits): (&String, &Signal)| {
            (port.clone(), if ports.contains(&port.as_str()) { vec![bit(bits)] } else { bits.clone() })
        };
        let shifted = |target: Target| Target { low: target.low + index, ..target };
        let chooses = cell.chooses.map(|chooses| match chooses {
            Chooses::Branch(target, branch) => Chooses::Branch(target.map(shifted), branch),
            Chooses::Reset(target, level) => Chooses::Reset(shifted(target), level),
            Chooses::Write(target) => Chooses::Write(shifted(target)),
            Chooses::Nothing => Chooses::Nothing,
        });
        let mut one = Cell {
            kind: cell.kind.clone(),
            ports: cell.ports.iter().map(port).collect(),
            written: cell.written.iter().map(port).collect(),
            chooses,
            span: cell.span.clone(),
            ..Cell::default()
        };
        // A bit that is masked off is not read.
        if one.kind == "$and" && [one.port("A"), one.port("B")].contains(&&[Bit::Zero][..]) {
            one.ports.extend(["A", "B"].map(|port| (port.into(), vec![Bit::Zero])));
        }
        one
    };
    (0..cell.output().len()).map(one_bit).collect()
}

/// SystemVerilog computes `count + 1` in 32 bits and then cuts it. This narrows such cells, which
/// must be sorted, to the bits that `needed` or a later cell reads.
pub fn trim(netlist: &mut Netlist, needed: impl Iterator<Item = Bit>) {
    let mut read = vec![false; netlist.net_count()];
    needed.filter_map(Bit::net).for_each(|net| read[net] = true);
    let fed_back = netlist.cells.iter().filter(|cell| cell.in_loop.is_some()).flat_map(Cell::output);
    fed_back.filter_map(|bit| bit.net()).for_each(|net| read[net] = true);
    for cell in netlist.cells.iter_mut().rev() {
        let ports: &[&str] = match cell.kind.as_str() {
            "$add" | "$sub" | "$mul" => &["A", "B", "Y"],
            "$anyconst" | "$anyseq" => &["Y"],
            "$neg" | "$shl" | "$sshl" => &["A", "Y"],
            _ => bitwise_ports(cell).unwrap_or_default(),
        };
        let top = cell.output().iter().rposition(|bit| bit.net().is_some_and(|net| read[net]));
        for (_, bits) in cell.ports.iter_mut().filter(|(port, _)| ports.contains(&port.as_str())) {
            bits.truncate(top.unwrap_or(0) + 1);
        }
        cell.inputs().flat_map(|(_, bits)| bits).filter_map(|bit| bit.net()).for_each(|net| read[net] = true);
    }
}
