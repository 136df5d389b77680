//! Gives each assertion, assumption and cover of the netlist its name, text and place.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use cairn_model::symbols::{Check, Omission};
use cairn_sva::temporal::Directive;

use crate::naming::Taken;
use crate::netlist::hooks::{self, Use};
use crate::netlist::{Cell, Netlist};
use crate::source::{Form, Hook, Statement};

/// One instance of a check.
struct Found<'f> {
    /// The id of the check's cell, if it has one.
    id: String,
    scope: String,
    /// The check's statement, or `None` for a check that cairn has added.
    statement: Option<&'f Statement<'f>>,
    check: Check,
}

/// Describes the checks by the ids of their cells. Those inside `boxes` are taken out.
pub fn describe(
    netlist: &mut Netlist,
    hooks: &[Hook],
    uses: &[Use],
    boxes: &[String],
) -> (BTreeMap<String, Check>, Vec<Omission>) {
    let found = |id: String, scope: &str, hook: Option<usize>, at| {
        let statement = hook.and_then(|hook| hooks[hook].statement());
        let check = Check {
            text: statement.map(|it| it.text.clone()),
            at,
            is_cover: statement.is_some_and(|it| it.directive == Directive::Cover),
            ..Check::default()
        };
        Found { id, scope: scope.into(), statement, check }
    };
    let (drivers, mut all) = (OnceCell::new(), Vec::new());
    for cell in netlist.cells.iter().filter(|cell| cell.kind == "$check") {
        let name = cell.name();
        let scope = hooks::parse(&name).map_or_else(
            || scope(cell, netlist, drivers.get_or_init(|| self::drivers(netlist))),
            |(scope, ..)| scope,
        );
        let at = cell.hook().map(|hook| hooks[hook].at.clone()).or(cell.at());
        all.push(found(cell.id.clone(), scope, cell.hook(), at));
    }
    let others =
        uses.iter().map(|it| found(it.id(), &it.scope, Some(it.hook), Some(hooks[it.hook].at.clone())));
    all.extend(others.filter(|it| it.statement.is_some()));

    let label = |it: &Found| match it.statement {
        None => Some(it.id.clone()).filter(|id| !id.starts_with('$')),
        Some(statement) => {
            Some(format!("{}{}", it.scope, statement.label.as_ref()?).trim_end_matches('.').into())
        }
    };
    // Labels come first, so that a made-up name never displaces one.
    let (mut taken, mut used) = (Taken::new(all.iter().filter_map(label)), HashSet::new());
    let (mut checks, mut omissions, mut boxed) = (BTreeMap::new(), Vec::new(), HashSet::new());
    for it in all {
        let name = match label(&it) {
            Some(label) if used.insert(label.clone()) => label,
            Some(label) => taken.take(label, '#'),
            None => {
                let line = it.check.at.as_ref().map(|at| format!("_{}", at.line)).unwrap_or_default();
                let keyword = it.statement.map_or("check", |it| &it.keyword);
                taken.take(format!("{}{keyword}{line}", it.scope), '#')
            }
        };
        let check = Check { name, ..it.check };
        match it.statement {
            _ if boxes.iter().any(|path| check.name.starts_with(path)) => drop(boxed.insert(it.id)),
            Some(Statement { form: Form::Omitted { why, is_wanted }, directive, .. }) => {
                let is_assumption = *directive == Directive::Assume;
                omissions.push(Omission { check, is_assumption, why: why.clone(), is_wanted: *is_wanted });
            }
            _ => drop(checks.insert(it.id, check)),
        }
    }
    netlist.cells.retain(|cell| !boxed.contains(&cell.id));
    (checks, omissions)
}

/// The cell that drives each net.
fn drivers(netlist: &Netlist) -> HashMap<usize, &Cell> {
    let outputs = netlist.cells.iter().flat_map(|cell| cell.output().iter().map(move |bit| (bit, cell)));
    outputs.filter_map(|(bit, cell)| Some((bit.net()?, cell))).collect()
}

/// The scope of a check that can have no label: the outermost scope of the signals that it names.
fn scope<'n>(check: &'n Cell, netlist: &'n Netlist, drivers: &HashMap<usize, &'n Cell>) -> &'n str {
    let mut scopes = Vec::new();
    let mut seen = HashSet::new();
    let mut unvisited = vec![check];
    while let Some(cell) = unvisited.pop() {
        for net in cell.inputs().flat_map(|(_, bits)| bits).filter_map(|bit| bit.net()) {
            let wire = netlist.wire_of(net);
            if wire.is_named() {
                scopes.push(&wire.name[..wire.name.rfind('.').map_or(0, |dot| dot + 1)]);
            } else {
                unvisited.extend(drivers.get(&net).filter(|driver| seen.insert(&driver.id)));
            }
        }
    }
    scopes.into_iter().min_by_key(|scope| scope.len()).unwrap_or_default()
}
