//! Nets that continuous assignments may leave at `z`.
//!
//! Such a net has the value of its one active driver. With none it is unknown, and with several an
//! assertion fails.

use std::collections::{BTreeMap, HashMap};

use super::{Bit, Cell, Connection, Constant, Netlist, Span};
use crate::Refusal;
use crate::source::{Hook, Role};

/// The longest path from a `z` to a net with several drivers. A longer one is taken to be driven, and so is refused.
const MAX_DEPTH: u32 = 1000;

/// Resolves the tristate nets. This runs after the processes are lowered, and before the wiring is resolved.
pub fn resolve(netlist: &mut Netlist, hooks: &[Hook]) {
    let floats = |cell: &Cell| cell.hook().is_some_and(|hook| matches!(hooks[hook].role, Role::Floating));
    if !netlist.cells.iter().any(floats) {
        return;
    }
    let mut pass = Pass::default();
    for cell in &netlist.cells {
        let source = |port, at: usize| {
            Some(cell.port(port)[at]).filter(|bit| *bit != Bit::X || !floats(cell)).unwrap_or(Bit::Z)
        };
        for (at, net) in cell.output().iter().enumerate().filter_map(|(at, bit)| Some((at, bit.net()?))) {
            match cell.kind.as_str() {
                "$buf" => pass.drivers.entry(net).or_default().push(source("A", at)),
                "$mux" => pass.choices.extend([(net, [cell.port("S")[0], source("B", at), source("A", at)])]),
                _ => {}
            }
        }
        let is_comparison = matches!(cell.kind.as_str(), "$eqx" | "$nex");
        if is_comparison && cell.inputs().any(|(_, bits)| bits.contains(&Bit::Z)) {
            let what = "a comparison with `z`, in a design with tristate nets".into();
            netlist.refusals.push(Refusal { at: cell.at(), what });
        }
    }
    for Connection { target, source } in &netlist.connections {
        let pairs = target.iter().zip(source).filter_map(|(target, source)| Some((target.net()?, *source)));
        pairs.for_each(|(net, source)| pass.drivers.entry(net).or_default().push(source));
    }

    let mut shared: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (&net, sources) in pass.drivers.clone().iter().filter(|(_, sources)| sources.len() > 1) {
        let sources: Vec<_> =
            sources.iter().map(|source| (pass.is_on(netlist, *source, 0), *source)).collect();
        if sources.iter().filter(|(on, _)| *on == Bit::One).count() <= 1 {
            shared.entry(netlist.wire_index(net)).or_default().push((net, sources));
        }
    }
    for (wire, nets) in shared {
        let span = netlist.wires[wire].at.clone().map(|at| Span { at, hook: None });
        let mut is_alone = Bit::One;
        for (net, sources) in nets {
            let spare = netlist.add_wire(sources.len());
            let buffers = netlist.cells.iter_mut().filter(|cell| cell.kind == "$buf");
            let outputs = buffers.flat_map(Cell::output_mut);
            let targets = outputs.chain(netlist.connections.iter_mut().flat_map(|it| &mut it.target));
            targets.filter(|bit| **bit == Bit::Net(net)).zip(spare).for_each(|(bit, spare)| *bit = spare);
            let (mut value, mut is_taken) = (Bit::X, Bit::Zero);
            for (on, source) in sources.into_iter().filter(|(on, _)| *on != Bit::Zero) {
                let mut choose =
                    |select, then, otherwise| netlist.add_mux(select, &[then], &[otherwise], &span)[0];
                let (clashes, own) = (choose(on, is_taken, Bit::Zero), choose(is_taken, Bit::X, source));
                is_alone = choose(clashes, Bit::Zero, is_alone);
                value = choose(on, own, value);
                is_taken = choose(on, Bit::One, is_taken);
            }
            netlist.connections.push(Connection { target: vec![Bit::Net(net)], source: vec![value] });
        }
        netlist.cells.push(Cell {
            kind: "$check".into(),
            id: format!("{}_has_one_driver", netlist.wires[wire].name),
            parameters: [("FLAVOR".into(), Constant::Text("assert".into()))].into(),
            ports: [("A".into(), vec![is_alone]), ("EN".into(), vec![Bit::One])].into(),
            span,
            ..Cell::default()
        });
    }
}

#[derive(Default)]
struct Pass {
    /// The bits that each net is connected to.
    drivers: BTreeMap<usize, Vec<Bit>>,
    /// The select of each multiplexer and its values for 1 and for 0, by its output net.
    choices: HashMap<usize, [Bit; 3]>,
    known: HashMap<usize, Bit>,
}

impl Pass {
    /// A bit that is 1 when `bit` is not `z`.
    fn is_on(&mut self, netlist: &mut Netlist, bit: Bit, depth: u32) -> Bit {
        let Some(net) = bit.net().filter(|_| depth < MAX_DEPTH) else {
            return if bit == Bit::Z { Bit::Zero } else { Bit::One };
        };
        if let Some(known) = self.known.get(&net) {
            return *known;
        }
        self.known.insert(net, Bit::One);
        let choose = |netlist: &mut Netlist, select, then, otherwise| match select {
            _ if then == otherwise => then,
            Bit::One => then,
            Bit::Zero => otherwise,
            _ => netlist.add_mux(select, &[then], &[otherwise], &None)[0],
        };
        let on = match (self.choices.get(&net).copied(), self.drivers.get(&net).cloned()) {
            (Some([select, then, otherwise]), _) => {
                let [then, otherwise] = [then, otherwise].map(|bit| self.is_on(netlist, bit, depth + 1));
                choose(netlist, select, then, otherwise)
            }
            (None, Some(sources)) => sources.into_iter().fold(Bit::Zero, |any, source| {
                let on = self.is_on(netlist, source, depth + 1);
                choose(netlist, on, Bit::One, any)
            }),
            (None, None) => Bit::One,
        };
        self.known.insert(net, on);
        on
    }
}
