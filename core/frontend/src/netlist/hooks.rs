//! Finds the wires of each instance of a hook, and puts cells of cairn's own around them.
//!
//! A `$probe` reads a hook's parts, so that later passes keep them and see its clock. The cells that
//! drive a hook's wire have only an output, and are named for what they give.

use std::collections::{BTreeMap, HashMap};

use super::wiring::Roots;
use super::{Bit, Cell, Connection, Constant, Netlist, Signal, Span};
use crate::source::{Form, HOOK, Hook, Role};

/// One instance of a hook.
pub struct Use {
    pub hook: usize,
    /// Ends with a dot, unless it is the top.
    pub scope: String,
    /// Places among the wires. The hook's own wire has the empty name.
    pub parts: BTreeMap<String, usize>,
}

impl Use {
    /// That of its `$probe`.
    pub fn id(&self) -> String {
        format!("{}{HOOK}{}", self.scope, self.hook)
    }
}

/// The scope, the hook and the part that a name is of.
pub fn parse(name: &str) -> Option<(&str, usize, &str)> {
    let (scope, rest) = name.split_once(HOOK)?;
    let (number, part) = rest.split_once('$').unwrap_or((rest, ""));
    Some((scope, number.parse().ok()?, part))
}

/// The wires lose their names.
pub fn collect(netlist: &mut Netlist) -> Vec<Use> {
    let mut uses: BTreeMap<(usize, String), BTreeMap<String, usize>> = BTreeMap::new();
    for (index, wire) in netlist.wires.iter_mut().enumerate() {
        if let Some((scope, hook, part)) = parse(&wire.name) {
            uses.entry((hook, scope.into())).or_default().insert(part.into(), index);
            wire.name = "$".into();
        }
    }
    uses.into_iter().map(|((hook, scope), parts)| Use { hook, scope, parts }).collect()
}

/// Gives the net of the global clock.
pub fn attach(netlist: &mut Netlist, hooks: &[Hook], uses: &[Use]) -> Bit {
    let is_carrier = |cell: &mut Cell| {
        let role = cell.hook().filter(|_| cell.kind == "$check").map(|hook| &hooks[hook].role);
        matches!(role, Some(Role::Check(statement)) if matches!(statement.form, Form::Concurrent { .. }))
    };
    let mut carriers: HashMap<Signal, Cell> =
        netlist.cells.extract_if(.., is_carrier).map(|cell| (cell.port("A").to_vec(), cell)).collect();
    let marked = |attribute| {
        (0..netlist.wires.len())
            .filter(|wire| netlist.wires[*wire].attributes.contains_key(attribute))
            .collect::<Vec<_>>()
    };
    let (mut globals, mut sources) = (marked("gclk"), Vec::new());
    sources.extend(
        marked("anyconst")
            .into_iter()
            .filter(|wire| netlist.wires[*wire].direction != Some(super::Direction::Input))
            .map(|wire| (wire, "$anyconst", None)),
    );
    let mut probes = Vec::new();
    for it in uses {
        let (hook, own) = (&hooks[it.hook], it.parts.get("").copied().unwrap_or_default());
        let span = Some(Span { at: hook.at.clone(), hook: Some(it.hook) });
        let mut probe = |rising: Option<bool>, carrier: Cell| {
            let is_read = |part: &&String| !part.is_empty() && (!part.starts_with('v') || *part == "value");
            let port = |part: &String| {
                (
                    if part == "clock" { "CLK".into() } else { part.clone() },
                    netlist.wires[it.parts[part]].bits(),
                )
            };
            let mut cell = Cell { kind: "$probe".into(), id: it.id(), span: span.clone(), ..carrier };
            cell.ports.remove("A");
            cell.ports.extend(it.parts.keys().filter(is_read).map(port));
            cell.parameters.insert(
                "CLK_POLARITY".into(),
                Constant::Bits(vec![if rising == Some(true) { Bit::One } else { Bit::Zero }]),
            );
            probes.push(cell);
        };
        match &hook.role {
            Role::GlobalClock => globals.push(own),
            Role::Initially => sources.push((own, "$initstate", span)),
            Role::Any { is_const } => {
                sources.push((own, if *is_const { "$anyconst" } else { "$anyseq" }, span))
            }
            Role::Past { rising, .. } => {
                probe(Some(*rising), Cell::default());
                sources.push((own, "$later", span));
            }
            Role::Check(statement)
                if let Form::Concurrent { spec, rising, is_procedural } = &statement.form =>
            {
                let enabled = Cell {
                    ports: [("EN".into(), vec![if *is_procedural { Bit::Zero } else { Bit::One }])].into(),
                    ..Cell::default()
                };
                probe(*rising, carriers.remove(&netlist.wires[own].bits()).unwrap_or(enabled));
                sources.extend(
                    (0..spec.variables.len())
                        .map(|variable| (it.parts[&format!("v{variable}")], "$local", span.clone())),
                );
            }
            _ => {}
        }
    }
    for carrier in carriers.values() {
        netlist.refuse(carrier.at(), "a property in this kind of block");
    }
    let driven: Vec<_> = sources
        .iter()
        .map(|(wire, ..)| *wire)
        .filter(|wire| !netlist.wires[*wire].is_named())
        .chain(globals.clone())
        .collect();
    netlist.disconnect(&driven);
    netlist.cells.extend(probes);
    for (wire, kind, span) in sources {
        let span = span.or(netlist.wires[wire].at.clone().map(|at| Span { at, hook: None }));
        netlist.add_cell(kind, &[], &netlist.wires[wire].bits(), &span);
    }
    let global = netlist.add_wire(1)[0];
    for wire in globals {
        let target = netlist.wires[wire].bits();
        netlist.connections.push(Connection { source: vec![global; target.len()], target });
    }
    global
}

/// Marks as cut what only a missing module could drive. With no driver a two-state variable would be 0.
pub fn open_loose_ends(netlist: &mut Netlist, roots: &Roots, hooks: &[Hook], uses: &[Use]) {
    let mut is_driven = vec![false; netlist.net_count()];
    netlist
        .cells
        .iter()
        .flat_map(Cell::output)
        .filter_map(|bit| bit.net())
        .for_each(|net| is_driven[net] = true);
    for it in uses.iter().filter(|it| matches!(hooks[it.hook].role, Role::Loose)) {
        let [value, unset] = ["loose", "unset"].map(|part| netlist.wires[it.parts[part]].nets.clone());
        for (value, unset) in value.zip(unset) {
            match roots.of(Bit::Net(value)) {
                Bit::Zero if roots.of(Bit::Net(unset)) == Bit::Zero => {
                    let what =
                        "a two-state variable on a port of a missing module, if nothing else drives it";
                    netlist.refuse(Some(hooks[it.hook].at.clone()), what);
                }
                Bit::Net(net)
                    if !is_driven[net] && netlist.wire_of(net).direction != Some(super::Direction::Input) =>
                {
                    let wire = netlist.wire_index(net);
                    netlist.wires[wire].is_cut = netlist.wires[wire].is_named();
                }
                _ => {}
            }
        }
    }
}
