//! Finds how time passes: in the cycles of one clock, or in global steps.
//!
//! In global steps each domain gets a net, its tick, and all that the domain clocks acts only when that is 1.

use std::collections::BTreeMap;

use cairn_model::symbols::Clock;

use super::wiring::Roots;
use super::{Bit, Cell, Direction, Netlist};
use crate::{Recipe, Refusal};

pub enum Time {
    /// Clock inputs that each have one edge in a cycle, on which all that they clock acts. Only a script has several.
    Cycles(Vec<(Clock, Bit)>),
    Steps(Vec<Domain>),
}

impl Time {
    pub fn domains(&self) -> &[Domain] {
        if let Time::Steps(domains) = self { domains } else { &[] }
    }

    /// The clocks that have no value within a cycle.
    pub fn clocks(&self) -> &[(Clock, Bit)] {
        if let Time::Cycles(clocks) = self { clocks } else { &[] }
    }
}

pub struct Domain {
    pub clock: Clock,
    pub level: Bit,
    pub tick: Bit,
}

/// Finds how time passes. In steps, each clocked cell gets the port `TICK`, unless the `global` clock drives it.
pub fn find(netlist: &mut Netlist, roots: &Roots, global: Bit, recipe: &Recipe) -> Time {
    let (mut edges, mut refusals) = (Vec::new(), Vec::new());
    let mut is_written: BTreeMap<&str, [bool; 2]> = BTreeMap::new();
    for cell in &netlist.cells {
        let mut refuse =
            |what: &str| refusals.push(Refusal { at: netlist.place_of(cell), what: what.into() });
        match edge_ports(cell) {
            Some(([], _)) => refuse("an assertion or assumption in an `initial` block that also assigns"),
            Some(([_, _, ..], _)) => refuse("a statement that runs on the edges of several bits"),
            _ => edges.extend(edge(cell).filter(|edge| edge.0 != global && !edges.contains(edge))),
        }
        if cell.kind == "$memwr_v2" {
            let by = is_written.entry(cell.memory()).or_default();
            by[usize::from(cell.port("CLK") == [global])] = true;
            (*by == [true; 2]).then(|| refuse("a memory that both the global clock and another one write"));
        }
        if cell.reads_as_data(global) {
            refuse("the global clock used as data");
        }
    }
    netlist.refusals.extend(refusals);

    let clock =
        |netlist: &Netlist, (bit, rising): (Bit, bool)| Clock { name: name(netlist, roots, bit), rising };
    if goes_in_cycles(netlist, &edges, recipe) {
        return Time::Cycles(edges.into_iter().map(|edge| (clock(netlist, edge), edge.0)).collect());
    }

    let ticks = netlist.add_wire(edges.len());
    for index in 0..netlist.cells.len() {
        let cell = netlist.cells[index].clone();
        let Some(domain) = edge(&cell).and_then(|edge| edges.iter().position(|known| *known == edge)) else {
            continue;
        };
        if matches!(cell.kind.as_str(), "$memwr_v2" | "$check") {
            let never = vec![Bit::Zero; cell.port("EN").len()];
            let enable = netlist.add_mux(ticks[domain], cell.port("EN"), &never, &None);
            netlist.cells[index].ports.insert("EN".into(), enable);
        }
        netlist.cells[index].ports.insert("TICK".into(), vec![ticks[domain]]);
    }
    let domain =
        |(edge, tick): ((Bit, bool), Bit)| Domain { clock: clock(netlist, edge), level: edge.0, tick };
    Time::Steps(edges.into_iter().zip(ticks).map(domain).collect())
}

/// Whether time goes in cycles. Without `multiclock on`, SymbiYosys gives every clock input an edge in each cycle.
fn goes_in_cycles(netlist: &Netlist, edges: &[(Bit, bool)], recipe: &Recipe) -> bool {
    let plain_input = |&(bit, rising): &(Bit, bool)| {
        let wire = netlist.wire_of(bit.net()?);
        let is_tied = recipe.ties.iter().any(|(name, _)| *name == wire.name);
        let is_plain = wire.direction == Some(Direction::Input) && wire.nets.len() == 1 && !is_tied;
        (is_plain && !edges.contains(&(bit, !rising))).then_some(&wire.name)
    };
    let Some(names) = edges.iter().map(plain_input).collect::<Option<Vec<_>>>() else { return false };
    match (edges, &recipe.script) {
        ([], _) => recipe.clocks.is_empty(),
        (_, Some(script)) if script.is_multiclock => false,
        (_, Some(_)) if recipe.clocks.is_empty() => true,
        ([(bit, _)], _) => {
            recipe.clocks.iter().all(|(name, _)| name == names[0])
                && !netlist.cells.iter().any(|cell| cell.reads_as_data(*bit))
        }
        _ => false,
    }
}

/// The bits on whose edges a cell acts, and the polarity of each.
fn edge_ports(cell: &Cell) -> Option<(&[Bit], &[Bit])> {
    match cell.kind.as_str() {
        "$dff" | "$dffe" | "$aldff" | "$memwr_v2" => Some((cell.port("CLK"), cell.bits("CLK_POLARITY"))),
        "$probe" if cell.ports.contains_key("CLK") => Some((cell.port("CLK"), cell.bits("CLK_POLARITY"))),
        "$check" if cell.flag("TRG_ENABLE") => Some((cell.port("TRG"), cell.bits("TRG_POLARITY"))),
        _ => None,
    }
}

/// The bit that clocks a cell, and whether the edge rises.
pub fn edge(cell: &Cell) -> Option<(Bit, bool)> {
    match edge_ports(cell)? {
        ([bit], [polarity, ..]) => Some((*bit, *polarity == Bit::One)),
        _ => None,
    }
}

/// A name for a bit: preferably an input, then a whole signal, then the one nearest the top.
fn name(netlist: &Netlist, roots: &Roots, bit: Bit) -> String {
    let holders = netlist.wires.iter().filter(|wire| wire.is_named());
    let holders = holders
        .filter_map(|wire| Some((wire, wire.nets.clone().position(|net| roots.of(Bit::Net(net)) == bit)?)));
    match holders.min_by_key(|(wire, _)| {
        (wire.direction != Some(Direction::Input), wire.nets.len() > 1, wire.name.len())
    }) {
        Some((wire, _)) if wire.nets.len() == 1 => wire.name.clone(),
        Some((wire, place)) => format!("{}[{place}]", wire.name),
        None => "an expression".into(),
    }
}
