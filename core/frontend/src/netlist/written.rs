//! Keeps what resolving the wiring would lose: which assignments a value goes through on its way to a reader.
//!
//! An assignment in a block gets nets of its own. They only copy its value, so the model stays as it is.

use std::collections::HashMap;
use std::ops::Range;

use cairn_model::code::Site;

use super::{Bit, Connection, Netlist, Signal, Span};

/// The bits from `low` on of a variable. That is known by its wire, or by its first version if it has no wire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub wire: usize,
    pub low: usize,
}

/// What a multiplexer that cairn has added stands for.
#[derive(Clone, Copy, Debug)]
pub enum Chooses {
    /// The branch with this index of a decision.
    Branch(Option<Target>, usize),
    /// An asynchronous reset, with the level at which it acts.
    Reset(Target, bool),
    /// A write to one word of a row of registers.
    Write(Target),
    /// Nothing that the sources write.
    Nothing,
}

/// Nets that have the value of other nets.
#[derive(Clone, Debug)]
pub struct Link {
    pub nets: Range<usize>,
    pub span: Option<Span>,
    pub kind: LinkKind,
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    Assignment(Target, Site),
    /// A choice that needs no multiplexer, with its select and its values for 1 and for 0.
    Choice(Chooses, [Signal; 3]),
}

/// The variable of which a wire is a version, and its lowest bit there. The reader calls the versions `$name$1`,
/// `$name[3:0]$2` and so on.
pub fn version_of(wire: &str) -> Option<(&str, usize)> {
    let (name, _) = wire.strip_prefix('$')?.rsplit_once('$').filter(|it| it.1.parse::<u64>().is_ok())?;
    match name.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        Some((name, bits)) => Some((name, bits.rsplit(':').next()?.parse().ok()?)),
        None => Some((name, 0)).filter(|_| !name.is_empty() && !name.ends_with('.')),
    }
}

pub fn find_versions(netlist: &mut Netlist) {
    let wires = netlist.wires.iter().enumerate();
    let mut known: HashMap<&str, usize> =
        wires.clone().rev().map(|(at, it)| (it.name.as_str(), at)).collect();
    let mut versions = Vec::new();
    for (index, wire) in wires {
        let Some((name, low)) = version_of(&wire.name) else { continue };
        let variable = *known.entry(name).or_insert(index);
        let own = &netlist.wires[variable];
        let fits = own.name.starts_with('$') || low + wire.nets.len() <= own.nets.len();
        versions.push((index, Target { wire: if fits { variable } else { index }, low }));
    }
    versions.into_iter().for_each(|(index, target)| netlist.wires[index].version = Some(target));
}

/// Gives the flip-flops their values through assignments, where their blocks have no decision that does.
pub fn assign_registers(netlist: &mut Netlist) {
    for index in 0..netlist.cells.len() {
        if !netlist.cells[index].kind.contains("dff") {
            continue;
        }
        for (port, site) in [("D", Site::Block), ("AD", Site::Reset)] {
            let cell = &netlist.cells[index];
            let (stored, source, span) =
                (cell.port("Q").to_vec(), cell.port(port).to_vec(), cell.span.clone());
            if !source.is_empty() {
                let written = netlist.assign(&stored, &source, true, site, &span);
                netlist.cells[index].ports.insert(port.into(), written);
            }
        }
    }
}

/// Gives each write to a memory the place of its statement, which Yosys gives to the cell that enables it.
pub fn place_writes(netlist: &mut Netlist) {
    let muxes = netlist.cells.iter().filter(|cell| cell.kind == "$mux" && !cell.id.is_empty());
    let spans: HashMap<_, _> =
        muxes.filter_map(|it| Some((*it.output().first()?, it.span.as_ref()?))).collect();
    let writes =
        netlist.cells.iter().enumerate().filter(|(_, it)| it.kind == "$memwr_v2" && it.span.is_none());
    let placed =
        writes.filter_map(|(index, it)| Some((index, (*spans.get(it.port("EN").first()?)?).clone())));
    for (index, span) in placed.collect::<Vec<_>>() {
        netlist.cells[index].span = Some(span);
    }
}

impl Netlist {
    /// The bit of a variable that a net is, or is a version of.
    pub fn target(&self, bit: Bit) -> Option<Target> {
        let (net, index) = (bit.net()?, self.wire_index(bit.net()?));
        let wire = &self.wires[index];
        let first = wire.version.or(wire.is_named().then_some(Target { wire: index, low: 0 }))?;
        Some(Target { low: first.low + net - wire.nets.start, ..first })
    }

    /// The stretches of a connection that statements give, and that do not just hand on what earlier ones have made of
    /// the variable. With `holds`, the variable's own value is no statement's either.
    fn assigned(&self, target: &[Bit], source: &[Bit], holds: bool) -> Vec<(Range<usize>, Target)> {
        let mut stretches: Vec<(Range<usize>, Target)> = Vec::new();
        for (index, (&to, &from)) in target.iter().zip(source).enumerate() {
            let Some(own) = self.target(to).filter(|_| from.net().is_some() || from.value().is_some()) else {
                continue;
            };
            let is_version = || from.net().is_some_and(|net| self.wire_of(net).version.is_some());
            match stretches.last_mut() {
                _ if self.target(from) == Some(own) && (holds || is_version()) => {}
                Some((bits, first))
                    if bits.end == index && own == (Target { low: first.low + bits.len(), ..*first }) =>
                {
                    bits.end += 1
                }
                _ => stretches.push((index..index + 1, own)),
            }
        }
        stretches
    }

    /// The bits of `source` as they are after their assignment to `target`.
    pub fn assign(
        &mut self,
        target: &[Bit],
        source: &[Bit],
        holds: bool,
        site: Site,
        span: &Option<Span>,
    ) -> Signal {
        let mut written = source.to_vec();
        for (bits, target) in self.assigned(target, source, holds) {
            let own = self.link(&source[bits.clone()], LinkKind::Assignment(target, site), span);
            written[bits].copy_from_slice(&own);
        }
        written
    }

    /// New nets with the value of `source`.
    pub fn link(&mut self, source: &[Bit], kind: LinkKind, span: &Option<Span>) -> Signal {
        let (first, target) = (self.net_count(), self.add_wire(source.len()));
        self.links.push(Link { nets: first..first + source.len(), span: span.clone(), kind });
        self.connections.push(Connection { target: target.clone(), source: source.into() });
        target
    }

    /// Notes what a connection assigns to variables.
    pub(super) fn note_connection(&mut self, Connection { target, source }: &Connection) {
        let is_named = |net: &usize| self.wire_of(*net).is_named();
        if !target.iter().filter_map(|bit| bit.net()).any(|net| is_named(&net)) {
            return;
        }
        let link = |(bits, own): (Range<usize>, Target)| {
            let first = target[bits.start].net().filter(is_named)?;
            Some(Link {
                nets: first..first + bits.len(),
                span: None,
                kind: LinkKind::Assignment(own, Site::Anywhere),
            })
        };
        let links: Vec<_> = self.assigned(target, source, false).into_iter().filter_map(link).collect();
        self.links.extend(links);
    }
}
