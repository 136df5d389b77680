//! Refuses the statements that Yosys would drop or change without a word.

use cairn_model::symbols::Location;

use super::reader::Complaints;
use super::{LazyOutline, loads};
use crate::Refusal;
use crate::ast::{Ast, Form, Obstacle, Runs};
use crate::naming::is_identifier;
use crate::yosys::copy::Workspace;

pub fn refusals(
    ast: &Ast,
    complaints: &Complaints,
    workspace: &Workspace,
    outline: &LazyOutline,
) -> Vec<Refusal> {
    let in_module = |Obstacle { module, token, what }: &Obstacle| Refusal {
        at: place(module, token, workspace, outline),
        what: if module.is_empty() { what.clone() } else { format!("{what} in `{module}`") },
    };
    let mut refusals: Vec<_> = ast.obstacles.iter().map(in_module).collect();
    refusals
        .extend(ast.loads.iter().filter_map(|load| loads::obstacle(load, workspace).as_ref().map(in_module)));
    refusals.extend(ast.globals.iter().filter(|_| complaints.has_missing_wire).map(in_module));
    for site in &ast.checks {
        let form = &site.form;
        let repeats = complaints.has_name_clash && site.may_repeat && form.label.is_some();
        let repeated = || "a label on a check that a loop or a call repeats".to_string();
        let Some(mut what) = obstacle(form).or(repeats.then(repeated)) else { continue };
        what.extend(form.label.as_ref().map(|label| format!(" (`{label}`)")));
        let places: Vec<_> =
            outline.find(form).into_iter().filter_map(|statement| statement.at.clone()).collect();
        if places.is_empty() {
            let token = form.label.clone().unwrap_or_default();
            refusals.push(in_module(&Obstacle { module: form.module.clone(), token, what: what.clone() }));
        }
        refusals.extend(places.into_iter().map(|at| Refusal { at: Some(at), what: what.clone() }));
    }
    let mut unsupported = complaints.unsupported.clone();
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

/// The first line of a module that has a token, or else the line where the module starts.
fn place(module: &str, token: &str, workspace: &Workspace, outline: &LazyOutline) -> Option<Location> {
    // sv-parser cannot read every source that slang can.
    let search = || {
        workspace.texts().find_map(|(file, text)| {
            let declares = |line: &str| match module {
                "" => has_token(line, token),
                _ => {
                    has_token(line, module)
                        && ["module", "interface", "package"].iter().any(|word| has_token(line, word))
                }
            };
            Some(Location { file: file.into(), line: text.lines().position(declares)? as u32 + 1 })
        })
    };
    let start = outline.modules.get(module).cloned().flatten().or_else(search)?;
    let mut lines = (1..).zip(workspace.text(&start.file)?.lines()).skip(start.line as usize - 1);
    let end = lines.find(|(_, line)| has_token(line, token) || has_token(line, "endmodule"));
    let line = end.filter(|(_, line)| has_token(line, token)).map_or(start.line, |(number, _)| number);
    Some(Location { line, ..start })
}

fn has_token(line: &str, token: &str) -> bool {
    let code = line.split("//").next().unwrap_or_default();
    if is_identifier(token) {
        code.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c)).any(|word| word == token)
    } else {
        !token.is_empty() && code.replace([' ', '\t'], "").contains(token)
    }
}
