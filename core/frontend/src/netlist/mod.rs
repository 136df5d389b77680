//! The flat netlist that Yosys writes, and the passes that prepare it for translation.

pub mod arrays;
pub mod clock;
pub mod cut;
mod drivers;
pub mod full_case;
pub mod hooks;
pub mod initialisers;
pub mod order;
pub mod process;
pub mod registers;
pub mod rtlil;
pub mod screen;
pub mod state_covers;
pub mod tristate;
pub mod unmodelled;
pub mod unread;
mod watched;
pub mod wiring;
pub mod written;
pub mod yosys_reader;

use std::collections::BTreeMap;

use cairn_model::code::Position;
use cairn_model::symbols::Location;

use crate::Refusal;
use written::{Chooses, Link, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bit {
    Zero,
    One,
    X,
    Z,
    /// A bit that matches anything, in the pattern of a `casez` or `casex`.
    Any,
    /// One bit of a wire. The wires' bits are numbered one after another.
    Net(usize),
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        if value { Bit::One } else { Bit::Zero }
    }
}

impl Bit {
    pub fn net(self) -> Option<usize> {
        if let Bit::Net(net) = self { Some(net) } else { None }
    }

    pub fn value(self) -> Option<bool> {
        matches!(self, Bit::Zero | Bit::One).then_some(self == Bit::One)
    }
}

/// A list of bits, the least significant first.
pub type Signal = Vec<Bit>;

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub at: Location,
    /// The hook that the line belongs to.
    pub hook: Option<usize>,
    /// Where the text begins and ends, if Yosys tells.
    pub range: Option<[Position; 2]>,
}

#[derive(Clone, Debug)]
pub enum Constant {
    Bits(Signal),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Clone, Debug, Default)]
pub struct Wire {
    /// The wire's hierarchical name. A name that Yosys made up starts with `$`.
    pub name: String,
    pub nets: std::ops::Range<usize>,
    pub direction: Option<Direction>,
    /// Whether the wire is a loop counter or a subroutine's local. It then has no driver, so nothing may depend on it.
    pub is_temporary: bool,
    /// Whether the user has had the wire's driver taken away.
    pub is_cut: bool,
    /// Why the wire's bits that have no driver are not modelled, as words that follow its name.
    pub unmodelled: Option<String>,
    /// The nets outside, if the wire is an `inout` port of an instance. All that uses the port uses those.
    pub outer: Signal,
    /// The bits of a variable that the wire holds at some point of a block.
    pub version: Option<Target>,
    pub attributes: BTreeMap<String, Constant>,
    pub at: Option<Location>,
}

impl Wire {
    pub fn bits(&self) -> Signal {
        self.nets.clone().map(Bit::Net).collect()
    }

    pub fn is_named(&self) -> bool {
        !self.name.starts_with('$') && !self.is_temporary
    }
}

#[derive(Clone, Debug)]
pub struct Memory {
    /// The id by which cells refer to the memory.
    pub id: String,
    pub name: String,
    pub width: u32,
    /// The address of the memory's first word.
    pub start: i64,
    pub size: u64,
    /// Whether a wire of the same name holds the words. Each read port then has them all as its `WORDS`.
    pub is_registers: bool,
    pub at: Option<Location>,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub kind: String,
    /// The cell's id, which is unique among the cells that Yosys wrote.
    pub id: String,
    pub parameters: BTreeMap<String, Constant>,
    pub ports: BTreeMap<String, Signal>,
    pub span: Option<Span>,
    /// Where the cell's source text begins and ends, as Yosys has it.
    pub extent: Option<String>,
    pub chooses: Option<Chooses>,
    /// The ports' bits as they were before the wiring was resolved, where that has changed them.
    pub written: BTreeMap<String, Signal>,
    /// The number of the combinational loop that the cell is in.
    pub in_loop: Option<usize>,
}

impl Cell {
    pub fn name(&self) -> String {
        source_name(&self.id)
    }

    /// The id of the memory that the cell reads, writes or initialises.
    pub fn memory(&self) -> &str {
        let id = self.text("MEMID");
        id.strip_prefix('\\').unwrap_or(id)
    }

    pub fn port(&self, name: &str) -> &[Bit] {
        self.ports.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn bits(&self, parameter: &str) -> &[Bit] {
        if let Some(Constant::Bits(bits)) = self.parameters.get(parameter) { bits } else { &[] }
    }

    pub fn flag(&self, parameter: &str) -> bool {
        self.bits(parameter).contains(&Bit::One)
    }

    pub fn text(&self, parameter: &str) -> &str {
        if let Some(Constant::Text(text)) = self.parameters.get(parameter) { text } else { "" }
    }

    /// Whether the cell reads a bit otherwise than as its clock.
    pub fn reads_as_data(&self, bit: Bit) -> bool {
        self.inputs().any(|(port, bits)| !matches!(port, "CLK" | "TRG") && bits.contains(&bit))
    }

    /// Whether the cell gives the inverse of another kind's result.
    pub fn is_inverted(&self) -> bool {
        matches!(self.kind.as_str(), "$xnor" | "$reduce_xnor" | "$logic_not" | "$ne" | "$nex" | "$ge" | "$le")
    }

    /// A port's bits as they were before the wiring was resolved.
    pub fn written(&self, name: &str) -> &[Bit] {
        self.written.get(name).map_or(self.port(name), Vec::as_slice)
    }

    pub fn hook(&self) -> Option<usize> {
        self.span.as_ref()?.hook
    }

    pub fn at(&self) -> Option<Location> {
        self.span.as_ref().map(|span| span.at.clone())
    }

    /// If the cell is a multiplexer, each output with the select and the values for 1 and for 0.
    pub fn choices(&self) -> impl Iterator<Item = (Bit, [Bit; 3])> {
        let arms = self.port("B").iter().zip(self.port("A")).filter(|_| self.kind == "$mux");
        self.output()
            .iter()
            .zip(arms)
            .map(|(bit, (then, otherwise))| (*bit, [self.port("S")[0], *then, *otherwise]))
    }

    fn is_output(&self, port: &str) -> bool {
        matches!(port, "Y" | "Q") || (port == "DATA" && self.kind == "$memrd_v2")
    }

    pub fn output(&self) -> &[Bit] {
        self.ports.iter().find(|(port, _)| self.is_output(port)).map_or(&[], |(_, bits)| bits)
    }

    fn output_mut(&mut self) -> &mut [Bit] {
        let port = self.ports.keys().find(|port| self.is_output(port)).cloned();
        port.and_then(|port| self.ports.get_mut(&port)).map_or(&mut [], |bits| bits)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&str, &Signal)> {
        self.ports.iter().filter(|(port, _)| !self.is_output(port)).map(|(port, bits)| (port.as_str(), bits))
    }
}

/// A hierarchical id without the numbers that Yosys gives to unnamed blocks.
fn source_name(id: &str) -> String {
    let is_numbered = |part: &str| {
        let number = part.strip_prefix('$').and_then(|part| part.strip_suffix('.'));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    id.split_inclusive('.').filter(|part| !is_numbered(part)).collect()
}

/// The value of up to 64 constant bits, read as unsigned.
pub fn number(bits: &[Bit]) -> u64 {
    bits.iter().take(64).rev().fold(0, |number, bit| number << 1 | u64::from(*bit == Bit::One))
}

/// A connection in which `source` drives `target`.
#[derive(Clone, Debug)]
pub struct Connection {
    pub target: Signal,
    pub source: Signal,
}

/// A procedural block, or one branch of a decision in it. Later assignments win.
#[derive(Clone, Debug, Default)]
pub struct Branch {
    /// The branch is taken if the decision's subject matches one of these patterns, or if there are none.
    pub patterns: Vec<Signal>,
    pub assignments: Vec<Connection>,
    pub decisions: Vec<Decision>,
    pub span: Option<Span>,
}

/// An `if` or a `case`. The first branch that matches is taken.
#[derive(Clone, Debug)]
pub struct Decision {
    pub subject: Signal,
    pub branches: Vec<Branch>,
    /// Whether the sources say that some branch always matches, which may be false.
    pub is_full: bool,
    /// Whether the sources say that at most one branch matches.
    pub is_parallel: bool,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub struct Netlist {
    /// The wires, in the order of their nets.
    pub wires: Vec<Wire>,
    pub memories: Vec<Memory>,
    pub cells: Vec<Cell>,
    /// The body of each process.
    pub processes: Vec<Branch>,
    pub connections: Vec<Connection>,
    pub links: Vec<Link>,
    /// Whether the reader has made an `x` of a `z`.
    pub has_z_as_x: bool,
    pub refusals: Vec<Refusal>,
    pub warnings: Vec<String>,
    /// The parts of a script that are not followed: see [`departures`](cairn_model::symbols::Symbols::departures).
    pub departures: Vec<String>,
}

impl Netlist {
    pub fn net_count(&self) -> usize {
        self.wires.last().map_or(0, |wire| wire.nets.end)
    }

    /// The index in `wires` of the wire that a net belongs to.
    pub fn wire_index(&self, net: usize) -> usize {
        self.wires.partition_point(|wire| wire.nets.end <= net)
    }

    pub fn wire_of(&self, net: usize) -> &Wire {
        &self.wires[self.wire_index(net)]
    }

    pub fn add_wire(&mut self, width: usize) -> Signal {
        let first = self.net_count();
        self.wires.push(Wire { name: "$".into(), nets: first..first + width, ..Wire::default() });
        (first..first + width).map(Bit::Net).collect()
    }

    pub fn add_cell(&mut self, kind: &str, inputs: &[(&str, &[Bit])], output: &[Bit], span: &Option<Span>) {
        let ports = inputs.iter().copied().chain([("Y", output)]);
        let ports = ports.map(|(port, bits)| (port.to_string(), bits.to_vec())).collect();
        self.cells.push(Cell { kind: kind.into(), ports, span: span.clone(), ..Cell::default() });
    }

    pub fn add_mux(&mut self, select: Bit, then: &[Bit], otherwise: &[Bit], span: &Option<Span>) -> Signal {
        let output = self.add_wire(then.len());
        self.add_cell("$mux", &[("S", &[select]), ("B", then), ("A", otherwise)], &output, span);
        output
    }

    /// Adds a check of cairn's own, which is always enabled.
    pub fn add_check(&mut self, flavor: &str, id: String, condition: Bit, span: &Option<Span>) {
        let parameters = [("FLAVOR".into(), Constant::Text(flavor.into()))].into();
        let ports = [("A".into(), vec![condition]), ("EN".into(), vec![Bit::One])].into();
        self.cells.push(Cell {
            kind: "$check".into(),
            id,
            parameters,
            ports,
            span: span.clone(),
            ..Cell::default()
        });
    }

    pub fn refuse(&mut self, at: Option<Location>, what: impl Into<String>) {
        self.refusals.push(Refusal { at, what: what.into() });
    }

    /// Takes a wire's drivers away. What drives other wires too drives a spare one in its place.
    pub fn disconnect(&mut self, wires: &[usize]) {
        if wires.is_empty() {
            return;
        }
        let mut spares = vec![None; self.net_count()];
        let mut wires = wires.to_vec();
        for inner in wires.iter().map(|&wire| self.wires[wire].clone()).collect::<Vec<_>>() {
            for outer in inner.outer.iter().filter_map(|bit| bit.net()) {
                let outer = self.wire_index(outer);
                (self.wires[outer].is_cut, self.wires[outer].unmodelled) =
                    (inner.is_cut, inner.unmodelled.clone());
                wires.extend((!wires.contains(&outer)).then_some(outer));
            }
        }
        for wire in wires {
            let nets = self.wires[wire].nets.clone();
            nets.clone().zip(self.add_wire(nets.len())).for_each(|(net, spare)| spares[net] = Some(spare));
        }
        let spare = |bit: &Bit| *spares.get(bit.net()?)?;
        self.cells
            .retain(|cell| cell.output().is_empty() || !cell.output().iter().all(|bit| spare(bit).is_some()));
        let outputs = self.cells.iter_mut().flat_map(|cell| cell.output_mut());
        for bit in outputs.chain(self.connections.iter_mut().flat_map(|connection| &mut connection.target)) {
            *bit = spare(bit).unwrap_or(*bit);
        }
    }

    /// Where a cell is, or else where the wire that it drives is declared.
    pub fn place_of(&self, cell: &Cell) -> Option<Location> {
        cell.at().or_else(|| self.wire_of(cell.output().first()?.net()?).at.clone())
    }
}
