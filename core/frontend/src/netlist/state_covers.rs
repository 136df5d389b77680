//! A cover for each member of each register that is an enum.

use std::collections::{BTreeMap, HashMap, HashSet};

use cairn_model::symbols::Type;

use super::{Bit, Netlist, Signal, Span};
use crate::ast::Ast;

/// Adds the covers. A register may have the type only behind a port, and has its covers under one name alone.
pub fn add(netlist: &mut Netlist, ast: &Ast) {
    let buffers =
        netlist.cells.iter().filter(|cell| cell.kind == "$buf").map(|cell| (cell.port("Y"), cell.port("A")));
    let links = buffers.chain(netlist.connections.iter().map(|it| (&it.target[..], &it.source[..])));
    let sources: HashMap<Bit, Bit> =
        links.flat_map(|(to, from)| to.iter().copied().zip(from.iter().copied())).collect();
    let root = |bit: Bit| {
        std::iter::successors(Some(bit), |it| sources.get(it).copied()).take(sources.len() + 1).last()
    };
    let stored: HashSet<Bit> = netlist.cells.iter().flat_map(|cell| cell.port("Q")).copied().collect();

    let mut registers: BTreeMap<Signal, (bool, usize, usize, &[String])> = BTreeMap::new();
    for (index, wire) in netlist.wires.iter().enumerate().filter(|(_, wire)| wire.is_named()) {
        let Some(Type::Enum { members, .. }) = ast.types.get(&wire.name) else { continue };
        let roots: Signal = wire.bits().into_iter().filter_map(root).collect();
        if roots.iter().all(|bit| stored.contains(bit)) {
            let own = (roots != wire.bits(), wire.name.len(), index, &members[..]);
            registers.entry(roots).and_modify(|best| *best = own.min(*best)).or_insert(own);
        }
    }
    for (.., index, members) in registers.into_values() {
        let wire = netlist.wires[index].clone();
        let span = wire.at.clone().map(|at| Span { at, hook: None, range: None });
        for member in members {
            let (value, is_there) =
                (Signal::from_iter(ast.constants[member].value.bits().map(Bit::from)), netlist.add_wire(1));
            netlist.add_cell("$eq", &[("A", &wire.bits()), ("B", &value)], &is_there, &span);
            let name = member.rsplit(['.', ':']).next().unwrap_or(member);
            netlist.add_check("cover", format!("{}_is_{name}", wire.name), is_there[0], &span);
        }
    }
}
