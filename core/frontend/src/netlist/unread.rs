//! Leaves out the logic that no check reads, where it would change how time passes: what has a clock of its own,
//! and what uses the clock as data. All other logic stays, so that waveforms and hints have it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::clock::edge;
use super::hooks::Use;
use super::wiring::Roots;
use super::{Bit, Cell, Direction, Netlist};
use crate::Recipe;

pub fn leave_out(netlist: &mut Netlist, roots: &Roots, uses: &[Use], global: Bit, recipe: &Recipe) {
    if recipe.script.as_ref().is_some_and(|script| script.is_multiclock) {
        return;
    }
    let graph = Graph::new(netlist, uses);
    let is_check = |at: &usize| {
        matches!(netlist.cells[*at].kind.as_str(), "$check" | "$probe") && !graph.pasts.contains(at)
    };
    let cells = 0..netlist.cells.len();
    let watched = super::watched::drivers(netlist, roots, recipe);
    let is_read = spread(&graph.drivers, cells.clone().filter(is_check).chain(watched).collect());
    let is_data = |bit: Bit| cells.clone().any(|at| is_read[at] && netlist.cells[at].reads_as_data(bit));
    let input = |bit: Bit| {
        bit.net().map(|net| netlist.wire_of(net)).filter(|it| it.direction == Some(Direction::Input))
    };
    let is_declared =
        |bit: Bit| input(bit).is_some_and(|wire| recipe.clocks.iter().any(|it| it.0 == wire.name));

    let edges =
        || cells.clone().filter_map(|at| Some((at, edge(&netlist.cells[at]).filter(|it| it.0 != global)?)));
    let mut kept: BTreeSet<_> = edges().filter(|(at, _)| is_read[*at]).map(|it| it.1).collect();
    let unused =
        edges().map(|it| it.1).filter(|it| is_declared(it.0) && kept.iter().all(|own| own.0 != it.0));
    kept.extend(unused.collect::<Vec<_>>());
    if kept.is_empty() {
        kept.extend(edges().map(|it| it.1).find(|it| input(it.0).is_some() && !is_data(it.0)));
    }
    let is_lone = kept.len() == 1 && recipe.clocks.len() <= 1;
    let clocks: Vec<Bit> = kept.iter().map(|it| it.0).filter(|&bit| is_lone && !is_data(bit)).collect();
    let is_foreign = |&at: &usize| {
        let cell = &netlist.cells[at];
        !is_read[at]
            && (edge(cell).is_some_and(|it| it.0 != global && !kept.contains(&it))
                || clocks.iter().any(|&clock| cell.reads_as_data(clock)))
    };
    let foreign: Vec<usize> = cells.clone().filter(is_foreign).collect();
    if !foreign.is_empty() {
        remove(netlist, roots, &spread(&graph.readers(), foreign));
    }
}

/// Removes the lost cells. A signal that only they drive loses its name, since its value would mean nothing.
fn remove(netlist: &mut Netlist, roots: &Roots, is_lost: &[bool]) {
    let mut is_lost = is_lost.iter();
    let lost: Vec<Cell> = netlist.cells.extract_if(.., |_| is_lost.next() == Some(&true)).collect();
    let memories: BTreeSet<&str> =
        lost.iter().filter(|it| it.kind == "$memwr_v2").map(Cell::memory).collect();
    netlist.cells.retain(|cell| !memories.contains(cell.memory()));
    let memories = netlist.memories.extract_if(.., |memory| memories.contains(memory.id.as_str()));
    let mut names: Vec<_> = memories.map(|memory| (memory.at, memory.name)).collect();
    let nets: BTreeSet<Bit> = lost.iter().flat_map(Cell::output).copied().collect();
    for wire in netlist.wires.iter_mut().filter(|wire| wire.is_named()) {
        let bits: Vec<Bit> =
            roots.of_all(&wire.bits()).into_iter().filter(|bit| bit.net().is_some()).collect();
        if !bits.is_empty() && bits.iter().all(|bit| nets.contains(bit)) {
            names.push((wire.at.clone(), std::mem::replace(&mut wire.name, "$".into())));
        }
    }
    if let Some((at, name)) = names.first() {
        let place = at.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
        let more = match names.len() - 1 {
            0 => String::new(),
            others => format!(", as are {others} more signals"),
        };
        netlist.warnings.push(format!(
            "{place}`{name}` is left out{more}: no check reads it, and it needs another clock or the clock's level"
        ));
    }
}

/// The dependencies between cells, which are known by their indices.
struct Graph {
    /// The cells whose results each cell reads.
    drivers: Vec<Vec<usize>>,
    /// The probes that stand for a `$past`.
    pasts: BTreeSet<usize>,
}

impl Graph {
    fn new(netlist: &Netlist, uses: &[Use]) -> Graph {
        let (mut by_net, mut writers) = (vec![None; netlist.net_count()], BTreeMap::<_, Vec<_>>::new());
        let mut probes = HashMap::new();
        for (at, cell) in netlist.cells.iter().enumerate() {
            cell.output().iter().filter_map(|bit| bit.net()).for_each(|net| by_net[net] = Some(at));
            probes.extend(
                (cell.kind == "$probe" && cell.ports.contains_key("value")).then_some((&cell.id, at)),
            );
            if cell.kind == "$memwr_v2" {
                writers.entry(cell.memory()).or_default().push(at);
            }
        }
        let of_cell = |cell: &Cell| {
            let read = cell.inputs().flat_map(|(_, bits)| bits).filter_map(|bit| by_net[bit.net()?]);
            let written = writers.get(cell.memory()).into_iter().flatten().copied();
            read.chain(written).collect::<BTreeSet<_>>().into_iter().collect()
        };
        let mut drivers: Vec<Vec<usize>> = netlist.cells.iter().map(of_cell).collect();
        for (own, &probe) in uses.iter().filter_map(|it| it.parts.get("").zip(probes.get(&it.id()))) {
            by_net[netlist.wires[*own].nets.start].inspect(|&later| drivers[later].push(probe));
        }
        Graph { drivers, pasts: probes.into_values().collect() }
    }

    /// The cells that read each cell's result.
    fn readers(&self) -> Vec<Vec<usize>> {
        let mut readers = vec![Vec::new(); self.drivers.len()];
        for (at, drivers) in self.drivers.iter().enumerate() {
            drivers.iter().for_each(|&driver| readers[driver].push(at));
        }
        readers
    }
}

/// Marks the cells that `edges` lead to from `stack`.
fn spread(edges: &[Vec<usize>], mut stack: Vec<usize>) -> Vec<bool> {
    let mut seen = vec![false; edges.len()];
    while let Some(at) = stack.pop() {
        if !std::mem::replace(&mut seen[at], true) {
            stack.extend(&edges[at]);
        }
    }
    seen
}
