//! Regroups flip-flops into one register for each source variable, or each element of an array.
//!
//! Engines recognise a counter by the shape of one state's next value, so the grouping matters.

use std::collections::{BTreeMap, HashMap};

use cairn_model::symbols::Type;

use super::written::Chooses;
use super::{Bit, Cell, Constant, Netlist, Signal, Span};
use crate::Refusal;

/// The most choices between an asynchronous load and the value that it keeps.
const MAX_CHOICES: u32 = 8;

/// The select of each multiplexer and its values for 1 and for 0, by its output.
type Muxes = HashMap<Bit, [Bit; 3]>;

pub struct Register {
    /// The variable that the register is part of, by its index among the wires.
    pub wire: usize,
    /// The register's nets in that variable.
    pub nets: std::ops::Range<usize>,
    /// The nets of the stored value, which nothing else drives. They differ from `nets` behind an asynchronous reset.
    pub state: Signal,
    pub next: Signal,
    /// The bits of `next` as they were before the wiring was resolved.
    pub written: Signal,
    pub init: Option<Signal>,
    /// The value that a latch's variable shows. That may depend on the variable, so `nets` have no driver.
    pub shown: Signal,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Always,
    /// An enable: a bit, and the level at which it acts.
    Enable(Bit, bool),
    Load(Bit, bool),
    /// A load of a constant by a reset that is active from cycle 0, so the stored value can start as that constant.
    /// It is the visible one too, except while the last bit brings the reset back.
    Reset(Bit, bool, Option<Bit>),
    Latch(Bit, bool),
}

struct Flop<'c> {
    net: usize,
    cell: &'c Cell,
    /// The bit's index in the cell's ports.
    index: usize,
    control: Control,
    init: Bit,
}

/// A reset that is active from cycle 0.
#[derive(Clone, Copy)]
pub struct Reset {
    pub bit: Bit,
    pub level: bool,
    /// The net that makes the reset active again. With none it never is.
    pub again: Option<Bit>,
}

/// Takes the flip-flops out of the netlist.
pub fn extract(netlist: &mut Netlist, types: &BTreeMap<String, Type>, resets: &[Reset]) -> Vec<Register> {
    let forms = |it: &Reset| {
        with_inversions(netlist, (it.bit, it.level)).into_iter().zip(std::iter::repeat(it.again))
    };
    let resets: BTreeMap<_, _> = resets.iter().flat_map(forms).collect();
    let is_flop = |cell: &mut Cell| matches!(cell.kind.as_str(), "$dff" | "$dffe" | "$aldff" | "$dlatch");
    let cells: Vec<_> = netlist.cells.extract_if(.., is_flop).collect();
    let mut variables: BTreeMap<usize, BTreeMap<usize, Flop>> = BTreeMap::new();
    for cell in &cells {
        let control = match (cell.port("EN"), cell.port("ALOAD")) {
            ([enable], _) if cell.kind == "$dlatch" => Control::Latch(*enable, cell.flag("EN_POLARITY")),
            ([enable], _) => Control::Enable(*enable, cell.flag("EN_POLARITY")),
            (_, [load]) => Control::Load(*load, cell.flag("ALOAD_POLARITY")),
            _ => Control::Always,
        };
        let outputs = cell.port("Q").iter().enumerate();
        for (index, net) in outputs.filter_map(|(index, bit)| Some((index, bit.net()?))) {
            let wire = netlist.wire_of(net);
            let init = match wire.attributes.get("init") {
                Some(Constant::Bits(bits)) => bits.get(net - wire.nets.start).copied().unwrap_or(Bit::X),
                _ => Bit::X,
            };
            let (control, init) = match (control, cell.port("AD").get(index)) {
                (Control::Load(load, level), Some(value))
                    if let Some(again) = resets.get(&(load, level)).filter(|_| value.value().is_some()) =>
                {
                    (Control::Reset(load, level, *again), *value)
                }
                _ => (control, init),
            };
            let flop = Flop { net, cell, index, control, init };
            variables.entry(netlist.wire_index(net)).or_default().insert(net, flop);
        }
    }

    let has_loads = cells.iter().any(|cell| cell.port("AD").iter().any(|bit| bit.net().is_some()));
    let muxes: Muxes = netlist.cells.iter().filter(|_| has_loads).flat_map(Cell::choices).collect();
    let mut registers = Vec::new();
    for (wire, flops) in variables {
        let nets = netlist.wires[wire].nets.clone();
        let element = types.get(&netlist.wires[wire].name).map_or(nets.len(), element_width);
        let flops: Vec<_> = flops.into_values().collect();
        // A state has an initial value for all its bits or for none.
        let together = |a: &Flop, b: &Flop| {
            a.net + 1 == b.net
                && !(b.net - nets.start).is_multiple_of(element)
                && a.init.value().is_some() == b.init.value().is_some()
                && a.cell.port("TICK") == b.cell.port("TICK")
                && (a.cell.kind == "$dlatch") == (b.cell.kind == "$dlatch")
        };
        registers.extend(flops.chunk_by(together).map(|flops| register(netlist, &muxes, wire, flops)));
    }
    registers
}

/// The width of one register of a variable.
fn element_width(ty: &Type) -> usize {
    match ty {
        Type::Array { element, packed, .. } if !packed || element.width() > 1 => element_width(element),
        _ => ty.width() as usize,
    }
}

/// A bit at a level, and the bits that inverters make of it at their levels.
fn with_inversions(netlist: &Netlist, first: (Bit, bool)) -> Vec<(Bit, bool)> {
    let inverters: Vec<_> =
        netlist.cells.iter().filter(|cell| matches!(cell.kind.as_str(), "$not" | "$logic_not")).collect();
    let mut found = vec![first];
    let mut unvisited = vec![first];
    while let Some((bit, level)) = unvisited.pop() {
        let readers = inverters.iter().filter(|cell| cell.port("A") == [bit]);
        for output in readers.filter_map(|cell| cell.output().first()) {
            found.push((*output, !level));
            unvisited.push((*output, !level));
        }
    }
    found
}

/// A load's value, unless the clock loads it too: a simulator samples that on the edge, and hardware would follow it.
fn unless_copied(netlist: &mut Netlist, value: Signal, next: &[Bit], span: &Option<Span>) -> Signal {
    if !value.iter().zip(next).any(|(loaded, next)| loaded == next && loaded.net().is_some()) {
        return value;
    }
    let what = "an assignment that runs on an asynchronous edge as it does on the clock".into();
    netlist.unmodelled_value(value.len(), &Refusal { at: span.as_ref().map(|span| span.at.clone()), what })
}

/// What an asynchronous branch loads, with the stored bit in place of the variable's where the branch assigns nothing.
fn held(netlist: &mut Netlist, muxes: &Muxes, bit: Bit, [variable, stored]: [Bit; 2], depth: u32) -> Bit {
    let Some(&[select, then, otherwise]) = muxes.get(&bit).filter(|_| depth > 0 && bit != variable) else {
        return if bit == variable { stored } else { bit };
    };
    match [then, otherwise].map(|arm| held(netlist, muxes, arm, [variable, stored], depth - 1)) {
        arms if arms == [then, otherwise] => bit,
        [then, otherwise] => netlist.add_mux(select, &[then], &[otherwise], &None)[0],
    }
}

fn register(netlist: &mut Netlist, muxes: &Muxes, wire: usize, flops: &[Flop]) -> Register {
    let port =
        |flops: &[Flop], name| flops.iter().map(|flop| flop.cell.port(name)[flop.index]).collect::<Signal>();
    let mut register = Register {
        wire,
        nets: flops[0].net..flops[0].net + flops.len(),
        state: Vec::new(),
        next: Vec::new(),
        written: Vec::new(),
        init: flops[0].init.value().map(|_| flops.iter().map(|flop| flop.init).collect()),
        shown: Vec::new(),
        span: flops[0].cell.span.clone(),
    };
    for part in flops.chunk_by(|a, b| a.control == b.control) {
        let first_cell = netlist.cells.len();
        let (q, d, span) = (port(part, "Q"), port(part, "D"), &part[0].cell.span);
        let d =
            part[0].cell.port("TICK").first().map_or(d.clone(), |tick| netlist.add_mux(*tick, &d, &q, span));
        let mut choose = |bit, level, then: &[Bit], otherwise: &[Bit]| match level {
            true => netlist.add_mux(bit, then, otherwise, span),
            false => netlist.add_mux(bit, otherwise, then, span),
        };
        let (state, next) = match part[0].control {
            Control::Always => (q, d),
            Control::Enable(enable, level) => (q.clone(), choose(enable, level, &d, &q)),
            Control::Reset(load, level, None) => (q, choose(load, level, &port(part, "AD"), &d)),
            Control::Reset(load, level, Some(again)) => {
                let value = port(part, "AD");
                let (next, state) = (choose(load, level, &value, &d), netlist.add_wire(part.len()));
                netlist.add_cell("$mux", &[("S", &[again]), ("B", &value), ("A", &state)], &q, span);
                (state, next)
            }
            Control::Latch(enable, level) => {
                let state = netlist.add_wire(part.len());
                let (open, closed) = if level { (&d, &state) } else { (&state, &d) };
                register.shown.extend(netlist.add_mux(enable, open, closed, span));
                (state, q)
            }
            // The reset's value shows at once, and is stored at the edge too.
            Control::Load(load, level) => {
                let state = netlist.add_wire(part.len());
                let bits = port(part, "AD").into_iter().zip(q.iter().zip(&state));
                let value: Signal = bits
                    .map(|(bit, (q, state))| held(netlist, muxes, bit, [*q, *state], MAX_CHOICES))
                    .collect();
                let value = unless_copied(netlist, value, &port(part, "D"), span);
                let (active, idle) = if level { ("B", "A") } else { ("A", "B") };
                let next = netlist.add_wire(part.len());
                netlist.add_cell("$mux", &[("S", &[load]), (active, &value), (idle, &state)], &q, span);
                netlist.add_cell("$mux", &[("S", &[load]), (active, &value), (idle, &d)], &next, span);
                (state, next)
            }
        };
        describe_choices(netlist, first_cell, part);
        register.written.extend(if next == port(part, "D") { written(part, "D") } else { next.clone() });
        register.state.extend(state);
        register.next.extend(next);
    }
    register
}

fn written(flops: &[Flop], port: &str) -> Signal {
    flops.iter().filter_map(|flop| flop.cell.written(port).get(flop.index).copied()).collect()
}

/// Tells the multiplexers that were added for some flip-flops what they stand for, and what they read as written.
fn describe_choices(netlist: &mut Netlist, first_cell: usize, flops: &[Flop]) {
    let (flop, target) = (flops[0].cell, netlist.target(Bit::Net(flops[0].net)));
    let level = flop.flag("ALOAD_POLARITY");
    for mux in &mut netlist.cells[first_cell..] {
        let is_reset = mux.port("S") == flop.port("ALOAD") && mux.output().len() == flops.len();
        let reset = target.filter(|_| is_reset).map(|target| Chooses::Reset(target, level));
        mux.chooses = Some(reset.unwrap_or(Chooses::Nothing));
        mux.written.extend(is_reset.then(|| ("S".into(), flop.written("ALOAD").into())));
        // A bit that is not the flip-flop's own is told apart later.
        let loaded = if is_reset && !level { "A" } else { "B" };
        for arm in ["A", "B"] {
            let is_load =
                arm == loaded && mux.port("S") != flop.port("TICK") && mux.port("S") != flop.port("EN");
            mux.written.insert(arm.into(), written(flops, if is_load { "AD" } else { "D" }));
        }
    }
}
