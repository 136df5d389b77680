//! Nets that continuous assignments and gates may leave at `z`.
//!
//! Such a net has the value of its one active driver, and with several an assertion fails. With none it has the value
//! of its pull, any value if it is an `inout` of the top, and otherwise an unknown one.

use std::collections::{BTreeMap, HashMap};

use super::{Bit, Cell, Connection, Constant, Direction, Netlist, Span, drivers};
use crate::Refusal;
use crate::source::{Hook, Role, WEAK};

/// The longest path from a `z` to a net with several drivers. A longer one is taken to be driven.
const MAX_DEPTH: u32 = 1000;

/// Resolves the tristate nets. This runs after the processes are lowered, and before the wiring is resolved.
pub fn resolve(netlist: &mut Netlist, hooks: &[Hook]) {
    let floats = |cell: &Cell| cell.hook().is_some_and(|hook| matches!(hooks[hook].role, Role::Floating));
    let is_gate = |cell: &mut Cell| matches!(cell.kind.as_str(), "$_TBUF_" | "$tribuf");
    let gates: Vec<Cell> = netlist.cells.extract_if(.., is_gate).collect();
    let is_special =
        |it: &super::Wire| it.direction == Some(Direction::Inout) || it.attributes.contains_key(WEAK);
    let has_z = !gates.is_empty() || netlist.cells.iter().any(floats) || netlist.has_z_as_x;
    if !gates.is_empty()
        || netlist.wires.iter().any(is_special)
        || has_z && !drivers::contended(netlist).is_empty()
    {
        for gate in gates {
            let (enable, off) =
                ([gate.port("E"), gate.port("EN")].concat()[0], vec![Bit::Z; gate.output().len()]);
            // A gate makes an `x` of a `z` on its input.
            let driven = netlist.add_wire(off.len());
            netlist.add_cell("$pos", &[("A", gate.port("A"))], &driven, &gate.span);
            let source = netlist.add_mux(enable, &driven, &off, &gate.span);
            netlist.connections.push(Connection { target: gate.output().into(), source });
        }
        let mut pass = Pass::new(netlist, floats);
        let outside = pass.open_ports(netlist);
        pass.share(netlist, &outside);
    }
    for cell in netlist.cells.iter_mut().filter(|cell| !matches!(cell.kind.as_str(), "$eqx" | "$nex")) {
        cell.ports.values_mut().flatten().filter(|bit| **bit == Bit::Z).for_each(|bit| *bit = Bit::X);
    }
    if has_z {
        open_comparisons(netlist);
    }
}

/// Leaves the comparisons with `z` unmodelled, since the model does not tell a `z` from an `x`.
fn open_comparisons(netlist: &mut Netlist) {
    let has_z = |cell: &mut Cell| cell.inputs().any(|(_, bits)| bits.contains(&Bit::Z));
    for cell in netlist.cells.extract_if(.., has_z).collect::<Vec<_>>() {
        let cause =
            Refusal { at: cell.at(), what: "a comparison with `z`, in a design with tristate nets".into() };
        let source = netlist.unmodelled_value(cell.output().len(), &cause);
        netlist.connections.push(Connection { target: cell.output().into(), source });
    }
}

#[derive(Default)]
struct Pass {
    /// The bits that each net is connected to.
    drivers: BTreeMap<usize, Vec<Bit>>,
    /// The select of each multiplexer and its values for 1 and for 0, by its output.
    choices: HashMap<Bit, [Bit; 3]>,
    /// The nets that other cells drive.
    computed: std::collections::HashSet<Bit>,
    known: HashMap<usize, Bit>,
}

impl Pass {
    fn new(netlist: &Netlist, floats: impl Fn(&Cell) -> bool) -> Pass {
        let mut pass = Pass::default();
        let mut link = |targets: &[Bit], sources: &[Bit]| {
            for (net, source) in targets.iter().zip(sources).filter_map(|(to, from)| Some((to.net()?, *from)))
            {
                pass.drivers.entry(net).or_default().push(source);
            }
        };
        netlist.connections.iter().for_each(|it| link(&it.target, &it.source));
        netlist
            .cells
            .iter()
            .filter(|cell| cell.kind == "$buf")
            .for_each(|it| link(it.output(), it.port("A")));
        for cell in netlist.cells.iter().filter(|cell| cell.kind != "$buf") {
            let open = |bit| if bit == Bit::X && floats(cell) { Bit::Z } else { bit };
            pass.choices.extend(cell.choices().map(|(bit, arms)| (bit, arms.map(open))));
            pass.computed.extend(cell.output());
        }
        pass
    }

    /// Makes an input of each `inout` of the top that nothing drives. Gives the value from outside for each other net.
    fn open_ports(&mut self, netlist: &mut Netlist) -> HashMap<usize, Bit> {
        let mut outside = HashMap::new();
        for index in 0..netlist.wires.len() {
            let port = netlist.wires[index].clone();
            if port.direction != Some(Direction::Inout) {
                continue;
            }
            let is_driven = port
                .nets
                .clone()
                .any(|net| self.drivers.contains_key(&net) || self.computed.contains(&Bit::Net(net)));
            let is_open = port.is_cut || port.unmodelled.is_some();
            netlist.wires[index].direction =
                Some(if is_driven || is_open { Direction::Output } else { Direction::Input });
            if is_driven {
                outside.extend(port.nets.clone().zip(netlist.add_wire(port.nets.len())));
                let wire = netlist.wires.last_mut().expect("a wire was added");
                (wire.name, wire.at) = (format!("{}$outside", port.name), port.at);
                wire.attributes.insert("anyseq".into(), Constant::Bits(vec![Bit::One]));
                port.nets.for_each(|net| _ = self.drivers.entry(net).or_default());
            }
        }
        outside
    }

    /// Gives one driver to each net that has several of which at most one is always on.
    fn share(&mut self, netlist: &mut Netlist, outside: &HashMap<usize, Bit>) {
        let mut shared: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (net, sources) in self.drivers.clone() {
            if sources.len() < 2 && !outside.contains_key(&net) || self.computed.contains(&Bit::Net(net)) {
                continue;
            }
            let is_weak =
                |bit: &Bit| bit.net().is_some_and(|net| netlist.wire_of(net).attributes.contains_key(WEAK));
            let (pulls, strong): (Vec<Bit>, Vec<Bit>) = sources.into_iter().partition(is_weak);
            let idle = outside.get(&net).copied().or(pulls.first().copied().filter(|_| pulls.len() == 1));
            let strong: Vec<_> =
                strong.into_iter().map(|source| (self.is_on(netlist, source, 0), source)).collect();
            if strong.iter().filter(|(on, _)| *on == Bit::One).count() <= 1 {
                shared.entry(netlist.wire_index(net)).or_default().push((
                    net,
                    idle.unwrap_or(Bit::X),
                    strong,
                ));
            }
        }
        drivers::separate(netlist, &shared.values().flatten().map(|it| it.0).collect());
        for (wire, nets) in shared {
            let span = netlist.wires[wire].at.clone().map(|at| Span { at, hook: None, range: None });
            let mut is_alone = None;
            for (net, idle, mut sources) in nets {
                sources.retain(|(on, _)| *on != Bit::Zero);
                let levels: Vec<_> = sources.iter().map(|(_, source)| self.level(*source, 0)).collect();
                // Open-drain drivers on a pull never disagree.
                let may_clash = idle == Bit::X && sources.len() > 1
                    || levels.windows(2).any(|pair| pair[0].is_none() || pair[0] != pair[1]);
                let (mut value, mut is_taken) = (idle, Bit::Zero);
                for (on, source) in sources {
                    let mut choose =
                        |select, then, otherwise| netlist.add_mux(select, &[then], &[otherwise], &span)[0];
                    let mut own = source;
                    if may_clash {
                        let clashes = choose(on, is_taken, Bit::Zero);
                        is_alone = Some(choose(clashes, Bit::Zero, is_alone.unwrap_or(Bit::One)));
                        (own, is_taken) = (choose(is_taken, Bit::X, source), choose(on, Bit::One, is_taken));
                    }
                    value = choose(on, own, value);
                }
                netlist.connections.push(Connection { target: vec![Bit::Net(net)], source: vec![value] });
            }
            if let Some(is_alone) = is_alone {
                netlist.add_check(
                    "assert",
                    format!("{}_has_one_driver", netlist.wires[wire].name),
                    is_alone,
                    &span,
                );
            }
        }
    }

    /// The one level that a bit has whenever it is not `z`, if it has only one.
    fn level(&self, bit: Bit, depth: u32) -> Option<Bit> {
        let Some(net) = bit.net() else { return bit.value().map(Bit::from) };
        let sources =
            self.choices.get(&bit).map(|it| &it[1..]).or(self.drivers.get(&net).map(Vec::as_slice))?;
        match sources.iter().filter(|it| **it != Bit::Z).collect::<Vec<_>>()[..] {
            [only] if depth < MAX_DEPTH => self.level(*only, depth + 1),
            _ => None,
        }
    }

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
        let on = match (self.choices.get(&bit).copied(), self.drivers.get(&net).cloned()) {
            (Some([select, then, otherwise]), _) => {
                let [then, otherwise] = [then, otherwise].map(|bit| self.is_on(netlist, bit, depth + 1));
                choose(netlist, select, then, otherwise)
            }
            (None, Some(sources)) => sources.into_iter().fold(Bit::Zero, |any, source| {
                let on = self.is_on(netlist, source, depth + 1);
                choose(netlist, on, Bit::One, any)
            }),
            (None, None) => {
                let wire = netlist.wire_of(net);
                let is_free =
                    wire.is_cut || wire.unmodelled.is_some() || wire.attributes.contains_key("anyseq");
                Bit::from(is_free || wire.direction == Some(Direction::Input) || self.computed.contains(&bit))
            }
        };
        self.known.insert(net, on);
        on
    }
}
