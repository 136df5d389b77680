//! Takes the drivers from what is not modelled: the variables of action blocks, and of code that is left out.

use std::collections::{BTreeMap, BTreeSet};

use super::hooks::Use;
use super::{Connection, Direction, Netlist, Signal};
use crate::Refusal;
use crate::source::{Hook, Role};

pub fn because_of(cause: &Refusal) -> String {
    format!("which is not modelled because of {cause}")
}

impl Netlist {
    /// A value that stands for logic which is not modelled.
    pub fn unmodelled_value(&mut self, width: usize, cause: &Refusal) -> Signal {
        let value = self.add_wire(width);
        self.mark_unmodelled(self.wires.len() - 1, cause);
        value
    }

    /// Says that the bits of a wire that have no driver are not modelled.
    pub fn mark_unmodelled(&mut self, wire: usize, cause: &Refusal) {
        let wire = &mut self.wires[wire];
        wire.unmodelled = Some(because_of(cause));
        wire.at = wire.at.take().or(cause.at.clone());
    }
}

/// Disconnects the variables. It must run before the wiring is resolved, while readers read the wires that they name.
pub fn open_variables(netlist: &mut Netlist, hooks: &[Hook], uses: &[Use]) {
    let assigns = |it: &&Use| match &hooks[it.hook].role {
        Role::Unmodelled(code) => !code.assigned.is_empty(),
        role => matches!(role, Role::Check(check) if !check.assigned.is_empty()),
    };
    let uses: Vec<&Use> = uses.iter().filter(assigns).collect();
    if uses.is_empty() {
        return;
    }
    let wires = netlist.wires.iter().filter(|it| it.is_named() && it.direction != Some(Direction::Input));
    let names = wires.map(|wire| &wire.name).chain(netlist.memories.iter().map(|memory| &memory.name));
    let (names, mut by_name) = (names.cloned().collect::<BTreeSet<String>>(), BTreeMap::new());
    for it in uses {
        let (paths, clause) = match &hooks[it.hook] {
            Hook { role: Role::Unmodelled(code), .. } => (&code.assigned, because_of(&code.cause)),
            Hook { role: Role::Check(check), at } => {
                (&check.assigned, format!("which the action block at {at} assigns"))
            }
            _ => continue,
        };
        for name in paths.iter().flat_map(|path| resolve(&names, &it.scope, path)) {
            by_name.entry(name).or_insert(clause.clone());
        }
    }
    for memory in
        netlist.memories.extract_if(.., |it| by_name.contains_key(it.name.as_str())).collect::<Vec<_>>()
    {
        for port in netlist.cells.extract_if(.., |cell| cell.memory() == memory.id).collect::<Vec<_>>() {
            let source = netlist.add_wire(port.output().len());
            let wire = netlist.wires.last_mut().expect("a wire was added");
            wire.unmodelled = Some(format!("of `{}`, {}", memory.name, by_name[memory.name.as_str()]));
            netlist.connections.push(Connection { target: port.output().into(), source });
        }
    }
    let mut opened = Vec::new();
    for (index, wire) in netlist.wires.iter_mut().enumerate() {
        if let Some(clause) = by_name.get(wire.name.as_str()) {
            wire.unmodelled = Some(clause.clone());
            opened.push(index);
        }
    }
    netlist.disconnect(&opened);
}

/// The variables that `path` may name in `scope`: the innermost that it is or is a field of. If there is none, it goes
/// through an interface, an array of instances or a module's name, and any of its parts may be the variable.
fn resolve<'n>(names: &'n BTreeSet<String>, scope: &str, path: &str) -> Vec<&'n str> {
    let scopes = scope.rmatch_indices('.').map(|(dot, _)| &scope[..=dot]).chain([""]);
    let heads = || path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([path]);
    let mut near =
        scopes.flat_map(|scope| heads().filter_map(move |head| names.get(&format!("{scope}{head}"))));
    if let Some(name) = near.next() {
        return vec![name];
    }
    let is_part = |name: &&str| path.split('.').skip(1).any(|part| name.rsplit('.').next() == Some(part));
    names.iter().map(String::as_str).filter(is_part).collect()
}
