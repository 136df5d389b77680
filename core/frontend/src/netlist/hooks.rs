//! Finds the wires of each instance of a hook, and puts cells of cairn's own around them.
//!
//! A `$probe` reads a hook's parts, so that later passes keep them and see its clock. The cells that
//! drive a hook's wire have only an output, and are named for what they give.

use std::collections::{BTreeMap, HashMap};

use super::wiring::Roots;
use super::{Bit, Cell, Connection, Constant, Direction, Netlist, Signal, Span};
use crate::source::{COUNTER_BITS, Edge, Form, HOOK, Hook, PASS, Role};

/// A probe has one more cell, with the same id, for each edge after its first. This parameter is the edge's number.
pub const IS_FURTHER_EDGE: &str = "EDGE";
/// The parameter that says that the signal of a probe's edge has several bits.
pub const IS_WIDE: &str = "IS_WIDE";

/// One instance of a hook.
pub struct Use {
    pub hook: usize,
    /// The instance's scope, which ends with a dot unless it is the top.
    pub scope: String,
    /// The index among the wires of each part. The hook's own wire has the empty name.
    pub parts: BTreeMap<String, usize>,
    /// The counters of the procedural loops whose pass this instance stands for, the outermost first.
    counters: Vec<i64>,
}

impl Use {
    /// The scopes that stand for the passes of a loop are named for their counters, as in `i[2].`.
    fn new(hook: usize, scope: &str, parts: BTreeMap<String, usize>) -> Use {
        let mut counters = Vec::new();
        let mut renamed = |part: &str| {
            let (name, rest) = part.rsplit_once(PASS)?;
            let (_, index) =
                rest.strip_suffix("].")?.split_once('[').filter(|it| it.0.parse::<usize>().is_ok())?;
            counters.push(index.parse().ok()?);
            Some(format!("{name}[{index}]."))
        };
        let scope = scope.split_inclusive('.').map(|part| renamed(part).unwrap_or(part.into())).collect();
        Use { hook, scope, parts, counters }
    }

    fn bits(&self, netlist: &Netlist, part: &str) -> Signal {
        netlist.wires[self.parts[part]].bits()
    }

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
    uses.into_iter().map(|((hook, scope), parts)| Use::new(hook, &scope, parts)).collect()
}

/// The immediate assertions that tell when concurrent ones in blocks are enabled, by what they assert: a hook's wire,
/// or in a loop the counters and then the wire that they are compared with.
fn take_carriers(netlist: &mut Netlist, hooks: &[Hook]) -> HashMap<Signal, Cell> {
    let is_carrying = |cell: &Cell| {
        let statement = cell.hook().and_then(|hook| hooks[hook].statement());
        statement.is_some_and(|it| matches!(it.form, Form::Concurrent { .. }))
    };
    let carriers =
        Vec::from_iter(netlist.cells.extract_if(.., |cell| cell.kind == "$check" && is_carrying(cell)));
    let comparisons = netlist.cells.iter().filter(|cell| cell.kind == "$eq" && is_carrying(cell));
    let compared: HashMap<_, _> =
        comparisons.map(|it| (it.output(), [it.port("A"), it.port("B")].concat())).collect();
    let key = |cell: &Cell| compared.get(cell.port("A")).cloned().unwrap_or_else(|| cell.port("A").to_vec());
    carriers.into_iter().map(|cell| (key(&cell), cell)).collect()
}

/// What the carrier of one pass of a loop asserts. `passes` has the wires that counters are compared with.
fn pass_key(it: &Use, pass: usize, passes: &HashMap<(usize, &str), Signal>) -> Signal {
    let depth = it.scope.split_inclusive('.').rev().take(it.counters.len()).map(str::len).sum::<usize>();
    let bits =
        |counter: &i64| Vec::from_iter((0..COUNTER_BITS).map(|bit| Bit::from(counter >> bit & 1 == 1)));
    let wire = passes.get(&(pass, &it.scope[..it.scope.len() - depth]));
    it.counters.iter().rev().flat_map(bits).chain(wire.into_iter().flatten().copied()).collect()
}

/// The cells of a hook's probe. The first is `carrier`, with a port for each part.
fn probe(netlist: &Netlist, it: &Use, edges: &[Edge], carrier: Cell, span: &Option<Span>) -> Vec<Cell> {
    let is_read = |part: &&String| {
        *part == "value" || !part.is_empty() && !part.starts_with('v') && !part.starts_with("clock")
    };
    let mut cells = vec![carrier];
    cells[0].ports.remove("A");
    cells[0].ports.extend(it.parts.keys().filter(is_read).map(|part| (part.clone(), it.bits(netlist, part))));
    cells.resize_with(edges.len().max(1), Cell::default);
    for ((number, edge), cell) in edges.iter().enumerate().zip(&mut cells) {
        let signal = it.bits(netlist, &format!("clock{number}"));
        let number = (0..usize::BITS).map(|bit| Bit::from(number >> bit & 1 == 1)).collect();
        let parameters = [
            ("CLK_POLARITY", vec![edge.rising.into()]),
            (IS_WIDE, vec![(signal.len() > 1).into()]),
            (IS_FURTHER_EDGE, number),
        ];
        cell.parameters.extend(parameters.map(|(name, bits)| (name.into(), Constant::Bits(bits))));
        cell.ports.extend((signal.len() == 1).then(|| ("CLK".into(), signal)));
    }
    cells
        .into_iter()
        .map(|cell| Cell { kind: "$probe".into(), id: it.id(), span: span.clone(), ..cell })
        .collect()
}

/// Drives each `$global_clock` from the nearest `global clocking` above it (IEEE 1800, 14.14).
fn connect_declared_clocks(netlist: &mut Netlist, hooks: &[Hook], uses: &[Use]) {
    let blocks = Vec::from_iter(uses.iter().filter(|it| matches!(hooks[it.hook].role, Role::GlobalClocking)));
    for it in uses.iter().filter(|it| matches!(hooks[it.hook].role, Role::DeclaredClock)) {
        let above = blocks.iter().filter(|block| it.scope.starts_with(&block.scope));
        match above.max_by_key(|block| block.scope.len()).filter(|block| block.parts.contains_key("level")) {
            Some(block) => {
                let connection =
                    Connection { target: it.bits(netlist, ""), source: block.bits(netlist, "level") };
                netlist.connections.push(connection);
            }
            None => {
                let what =
                    "`$global_clock` in a module that has no `global clocking` of one plain edge above it";
                netlist.refuse(Some(hooks[it.hook].at.clone()), what);
            }
        }
    }
}

/// Adds the cells around the hooks' wires, and returns the net of the global clock.
pub fn attach(netlist: &mut Netlist, hooks: &[Hook], uses: &[Use]) -> Bit {
    let mut carriers = take_carriers(netlist, hooks);
    let passes = uses.iter().filter(|it| matches!(hooks[it.hook].role, Role::Pass));
    let passes = passes.map(|it| ((it.hook, it.scope.as_str()), it.bits(netlist, ""))).collect();
    let wires = &netlist.wires;
    let marked = |attribute| (0..wires.len()).filter(move |at| wires[*at].attributes.contains_key(attribute));
    let mut globals: Vec<_> = marked("gclk").collect();
    let constants = marked("anyconst").filter(|at| wires[*at].direction != Some(Direction::Input));
    let mut sources: Vec<_> = constants.map(|wire| (wire, "$anyconst", None)).collect();
    let (mut probes, mut declared) = (Vec::new(), Vec::new());
    for it in uses {
        let (hook, own) = (&hooks[it.hook], it.parts.get("").copied().unwrap_or_default());
        let span = Some(Span { at: hook.at.clone(), hook: Some(it.hook), range: None });
        let mut probe = |edges: &[Edge], carrier| probes.extend(probe(netlist, it, edges, carrier, &span));
        match &hook.role {
            Role::GlobalClock => globals.push(own),
            Role::DeclaredClock => declared.push(own),
            Role::Initially => sources.push((own, "$initstate", span)),
            Role::Any { is_const } => {
                sources.push((own, if *is_const { "$anyconst" } else { "$anyseq" }, span))
            }
            Role::Past { edges, .. } => {
                probe(edges, Cell::default());
                sources.push((own, "$later", span));
            }
            Role::EndPoint(end_point) => {
                probe(&end_point.edges, Cell::default());
                sources.push((own, "$later", span));
            }
            Role::Check(statement)
                if let Form::Concurrent { spec, edges, is_procedural, pass } = &statement.form =>
            {
                let key = pass.map_or_else(|| it.bits(netlist, ""), |pass| pass_key(it, pass, &passes));
                let ports = [("EN".into(), vec![Bit::from(!is_procedural)])].into();
                // A pass that never reaches the property is no check.
                let enabled = pass.is_none().then(|| Cell { ports, ..Cell::default() });
                let Some(carrier) = carriers.remove(&key).or(enabled) else { continue };
                probe(edges, carrier);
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
    let driven: Vec<_> = unnamed.chain(globals.clone()).chain(declared).collect();
    netlist.disconnect(&driven);
    connect_declared_clocks(netlist, hooks, uses);
    netlist.cells.extend(probes);
    for (wire, kind, span) in sources {
        let span = span.or(netlist.wires[wire].at.clone().map(|at| Span { at, hook: None, range: None }));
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
