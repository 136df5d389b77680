//! Refuses the statements that Yosys would drop or change without a word.

use super::LazyOutline;
use crate::Refusal;
use crate::ast::{Ast, Form, Runs};

/// `unsupported` is what Yosys itself refused.
pub fn refusals(ast: &Ast, mut unsupported: Vec<Refusal>, outline: &LazyOutline) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for form in ast.checks.iter().map(|site| &site.form) {
        let Some(mut what) = obstacle(form) else { continue };
        what.extend(form.label.as_ref().map(|label| format!(" (`{label}`)")));
        let places: Vec<_> =
            outline.find(form).into_iter().filter_map(|statement| statement.at.clone()).collect();
        if places.is_empty() {
            refusals.push(in_module(&what, &form.module, outline));
        }
        refusals.extend(places.into_iter().map(|at| Refusal { at: Some(at), what: what.clone() }));
    }
    let effect = "a side effect in an operand of `&&`, `||` or `?:`";
    refusals.extend(ast.guarded_effects.iter().map(|module| in_module(effect, module, outline)));
    if ast.checks.iter().any(|site| site.form.is_concurrent) {
        unsupported.retain(|refusal| !refusal.what.contains("SVA") && !refusal.what.contains("repetitions"));
    }
    merge(&mut refusals, unsupported);
    refusals
}

/// Adds those about other lines, so that one cause is not told in two ways.
pub fn merge(refusals: &mut Vec<Refusal>, mut more: Vec<Refusal>) {
    let is_check =
        |refusal: &Refusal| ["assert", "assum", "initial"].iter().any(|word| refusal.what.contains(word));
    more.retain(|new| new.at.is_none() || !is_check(new) || refusals.iter().all(|old| old.at != new.at));
    refusals.extend(more);
}

fn obstacle(form: &Form) -> Option<String> {
    let keyword = &form.keyword;
    match form.runs {
        _ if form.is_concurrent => Some(format!("concurrent SVA: `{keyword} property`")),
        _ if form.acts => Some(format!("an action block of `{keyword}` that does more than report")),
        Runs::Initially if keyword == "assume" => Some("`initial assume`".into()),
        Runs::Finally if keyword != "cover" => Some(format!("`{keyword}` in a `final` block")),
        _ => None,
    }
}

fn in_module(what: &str, module: &str, outline: &LazyOutline) -> Refusal {
    Refusal { at: outline.modules.get(module).cloned().flatten(), what: format!("{what} in `{module}`") }
}
