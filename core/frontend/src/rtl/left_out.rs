//! What the design loses with the code that is not modelled, besides the variables that this code assigns.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::symbols::{Check, Omission};

use crate::ast::Ast;
use crate::netlist::Netlist;
use crate::netlist::hooks::Use;
use crate::source::{Hook, Program, Role};

/// Warns of that code, and returns the checks in the subroutines that it calls.
pub fn report(
    netlist: &mut Netlist,
    program: &Program,
    hooks: &[Hook],
    uses: &[Use],
    boxes: &[String],
) -> Vec<Omission> {
    let (mut omissions, mut causes) = (BTreeMap::new(), BTreeSet::new());
    for it in uses.iter().filter(|it| !boxes.iter().any(|path| it.scope.starts_with(path))) {
        let Role::Unmodelled(code) = &hooks[it.hook].role else { continue };
        causes.insert(&code.cause);
        for (at, keyword) in &code.checks {
            let name = format!("{}{}_{}", it.scope, keyword.trim_start_matches('$'), at.line);
            let check = Check {
                name: name.clone(),
                at: Some(at.clone()),
                is_cover: keyword == "cover",
                ..Check::default()
            };
            let why = format!("its call is not modelled because of {}", code.cause);
            let is_assumption = keyword == "assume" || keyword == "restrict";
            omissions.insert(name, Omission { check, is_assumption, why, is_wanted: false });
        }
        // With assumptions left on, a proof would cover fewer runs than a simulator has.
        if code.switches_checks && program.has_assumptions() {
            netlist.refuse(code.cause.at.clone(), "`$assertoff` or its kin, in a design with assumptions");
        }
    }
    let warning = |cause: &crate::Refusal| match &cause.at {
        Some(at) => format!("{at}: this code is not modelled: {}", cause.what),
        None => format!("some code is not modelled: {}", cause.what),
    };
    netlist.warnings.extend(causes.into_iter().map(warning));
    omissions.into_values().collect()
}

/// The names of the checks in functions that an operand calls which is not always evaluated.
pub fn guarded_checks(
    netlist: &Netlist,
    ast: &Ast,
    program: &Program,
    hooks: &[Hook],
    checks: &BTreeMap<String, Check>,
) -> BTreeSet<String> {
    let is_guarded = |hook: usize| {
        let item = hooks[hook].statement().and_then(|statement| program.item_at(statement.origin));
        item.is_some_and(|item| ast.guarded_subroutines.contains(&item.origin()))
    };
    let cells =
        netlist.cells.iter().filter(|cell| cell.kind == "$check" && !ast.guarded_subroutines.is_empty());
    cells
        .filter(|cell| cell.hook().is_some_and(is_guarded))
        .filter_map(|cell| Some(checks.get(&cell.id)?.name.clone()))
        .collect()
}
