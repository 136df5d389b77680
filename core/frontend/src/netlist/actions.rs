//! Action blocks are not modelled, so the variables that they assign lose their drivers, and no check may read one.

use std::collections::{BTreeMap, BTreeSet};

use super::hooks::Use;
use super::{Direction, Netlist};
use crate::source::Hook;

/// Disconnects those variables. It must run before the wiring is resolved, while readers read the wires that they name.
pub fn open_variables(netlist: &mut Netlist, hooks: &[Hook], uses: &[Use]) {
    let statements = uses.iter().filter_map(|it| Some((it, hooks[it.hook].statement()?)));
    let mut assigned =
        statements.flat_map(|(it, statement)| statement.assigned.iter().map(move |path| (it, path)));
    let Some(first) = assigned.next() else { return };
    let wires = netlist.wires.iter().filter(|it| it.is_named() && it.direction != Some(Direction::Input));
    let names = wires.map(|wire| &wire.name).chain(netlist.memories.iter().map(|memory| &memory.name));
    let names: BTreeSet<String> = names.cloned().collect();
    let mut by_name = BTreeMap::new();
    for (it, path) in [first].into_iter().chain(assigned) {
        for name in resolve(&names, &it.scope, path) {
            by_name.entry(name).or_insert(&hooks[it.hook].at);
        }
    }
    let memories = netlist.memories.iter().filter_map(|it| by_name.get_key_value(it.name.as_str()));
    for (name, at) in memories.collect::<Vec<_>>() {
        netlist.refuse(Some((*at).clone()), format!("an action block that assigns the memory `{name}`"));
    }
    let mut opened = Vec::new();
    for (index, wire) in netlist.wires.iter_mut().enumerate() {
        wire.assigning_action = by_name.get(wire.name.as_str()).map(|at| (*at).clone());
        opened.extend(wire.assigning_action.is_some().then_some(index));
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
