//! Leaves out each check that depends on logic which is not modelled.

use cairn_model::symbols::{Check, Omission};
use cairn_model::unmodelled::Dependents;
use cairn_sva::temporal::Directive;

use super::Circuit;
use super::draft::{Draft, may_hold};
use crate::Recipe;
use crate::source::is_auto_check;

pub fn leave_out_checks(draft: &mut Draft, circuit: &Circuit, recipe: &Recipe) {
    let dependents = Dependents::new(&draft.design);
    let mut omissions = Vec::new();
    for pending in std::mem::take(&mut draft.checks) {
        let model = &draft.design.model;
        let never_fails =
            || pending.is_immediate && model.as_const(pending.parts[0]).is_some_and(|it| it.is_zero());
        if !recipe.auto_checks.is_empty() && is_auto_check(&pending.check.name) && never_fails() {
            continue;
        }
        // Yosys evaluates both operands, so the check may run where a simulator would skip it.
        let is_unsure =
            circuit.guarded_checks.contains(&pending.check.name) && may_hold(model, pending.parts[0]);
        let unsure = || "it is in a function that an operand of `&&`, `||` or `?:` calls".into();
        match dependents.explain(pending.reads(draft)).or(is_unsure.then(unsure)) {
            Some(why) => {
                let check = Check { tested_for_x: Vec::new(), ..pending.check };
                omissions.push(Omission {
                    check,
                    is_assumption: pending.directive == Directive::Assume,
                    why,
                    is_wanted: false,
                });
            }
            None => draft.checks.push(pending),
        }
    }
    draft.design.symbols.omissions.extend(omissions);
}
