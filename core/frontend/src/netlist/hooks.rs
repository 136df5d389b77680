//! Finds the wires of each instance of a hook, and puts cells of cairn's own around them.
//!
//! A `$probe` reads a hook's parts, so that later passes keep them and see its clock. The cells that
//! drive a hook's wire have only an output, and are named for what they give.

use std::collections::{BTreeMap, HashMap};

use super::wiring::Roots;
use super::{Bit, Cell, Connection, Constant, Direction, Netlist, Signal, Span};
use crate::source::{Form, HOOK, Hook, Role};

/// One instance of a hook.
pub struct Use {
    pub hook: usize,
    /// The instance's scope, which ends with a dot unless it is the top.
    pub scope: String,
    /// The index among the wires of each part. The hook's own wire has the empty name.
    pub parts: BTreeMap<String, usize>,
}

impl Use {
    /// The id of this instance's `$probe`.
    pub fn id(&self) -> String {
        format!("{}{HOOK}{}", self.scope, self.hook)
    }
}

/// Splits a wire's name into its scope, its hook and its part.
pub fn parse(name: &str) -> Option<(&str, usize, &str)> {
    let (scope, rest) = name.split_once(HOOK)?;
    let (number, part) = rest.split_once('$').unwrap_or((rest, ""));
    Some((scope, number.parse().ok()?, part))
}

/// Finds the instances of all hooks. Their wires lose their names.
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

/// Adds the cells around the hooks' wires, and returns the net of the global clock.
pub fn attach(netlist: &mut Netlist, hooks: &[Hook], uses: &[Use]) -> Bit {
    let is_carrier = |cell: &mut Cell| {
        let role = cell.hook().filter(|_| cell.kind == "$check").map(|hook| &hooks[hook].role);
        matches!(role, Some(Role::Check(statement)) if matches!(statement.form, Form::Concurrent { .. }))
    };
    let mut carriers: HashMap<Signal, Cell> =
        netlist.cells.extract_if(.., is_carrier).map(|cell| (cell.port("A").to_vec(), cell)).collect();
    let wires = &netlist.wires;
    let marked = |attribute| (0..wires.len()).filter(move |at| wires[*at].attributes.contains_key(attribute));
    let mut globals: Vec<_> = marked("gclk").collect();
    let constants = marked("anyconst").filter(|at| wires[*at].direction != Some(Direction::Input));
    let mut sources: Vec<_> = constants.map(|wire| (wire, "$anyconst", None)).collect();
    let mut probes = Vec::new();
    for it in uses {
        let (hook, own) = (&hooks[it.hook], it.parts.get("").copied().unwrap_or_default());
        let span = Some(Span { at: hook.at.clone(), hook: Some(it.hook) });
        let mut probe = |rising: Option<bool>, carrier: Cell| {
            let is_read = |part: &&String| !part.is_empty() && (!part.starts_with('v') || *part == "value");
            let port = |part: &String| {
                let name = if part == "clock" { "CLK".into() } else { part.clone() };
                (name, netlist.wires[it.parts[part]].bits())
            };
            let mut cell = Cell { kind: "$probe".into(), id: it.id(), span: span.clone(), ..carrier };
            cell.ports.remove("A");
            cell.ports.extend(it.parts.keys().filter(is_read).map(port));
            let polarity = Constant::Bits(vec![Bit::from(rising == Some(true))]);
            cell.parameters.insert("CLK_POLARITY".into(), polarity);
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
                let ports = [("EN".into(), vec![Bit::from(!is_procedural)])].into();
                let enabled = Cell { ports, ..Cell::default() };
                probe(*rising, carriers.remove(&netlist.wires[own].bits()).unwrap_or(enabled));
                let variables = (0..spec.variables.len()).map(|variable| it.parts[&format!("v{variable}")]);
                sources.extend(variables.map(|wire| (wire, "$local", span.clone())));
            }
            _ => {}
        }
    }
    for carrier in carriers.values() {
        netlist.refuse(carrier.at(), "a property in this kind of block");
    }
    let unnamed = sources.iter().map(|(wire, ..)| *wire).filter(|wire| !netlist.wires[*wire].is_named());
    let driven: Vec<_> = unnamed.chain(globals.clone()).collect();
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
    let outputs = netlist.cells.iter().flat_map(Cell::output);
    outputs.filter_map(|bit| bit.net()).for_each(|net| is_driven[net] = true);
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
                    if !is_driven[net] && netlist.wire_of(net).direction != Some(Direction::Input) =>
                {
                    let wire = netlist.wire_index(net);
                    netlist.wires[wire].is_cut = netlist.wires[wire].is_named();
                }
                _ => {}
            }
        }
    }
}
