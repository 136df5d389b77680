//! Refuses the statements that Yosys would drop or change without a word.

use super::loads;
use super::reader::{Complaints, Reader};
use crate::Refusal;
use crate::ast::{Ast, Obstacle};
use crate::netlist::hooks;

pub fn refusals(ast: &Ast, complaints: &Complaints, reader: &Reader) -> Vec<Refusal> {
    let in_module = |Obstacle { module, token, what }: &Obstacle| Refusal {
        at: hooks::parse(token)
            .map(|(_, hook, _)| reader.hooks[hook].at.clone())
            .or_else(|| reader.program.find(module, token)),
        what: if module.is_empty() { what.clone() } else { format!("{what} in `{module}`") },
    };
    let mut refusals: Vec<_> = ast.obstacles.iter().map(in_module).collect();
    let loads = ast.loads.iter().filter_map(|load| loads::obstacle(load, reader.workspace.texts));
    refusals.extend(loads.map(|obstacle| in_module(&obstacle)));
    refusals.extend(ast.globals.iter().filter(|_| complaints.has_missing_wire).map(in_module));
    merge(&mut refusals, complaints.unsupported.clone());
    refusals
}

/// Adds `more` to `refusals`, less those of a check on a line that has one, so that no cause is told in two ways.
pub fn merge(refusals: &mut Vec<Refusal>, mut more: Vec<Refusal>) {
    let is_check =
        |refusal: &Refusal| ["assert", "assum", "initial"].iter().any(|word| refusal.what.contains(word));
    more.retain(|new| new.at.is_none() || !is_check(new) || refusals.iter().all(|old| old.at != new.at));
    refusals.extend(more);
}
