//! What only a simulator has: delays, plusargs and reports.

use cairn_sva::token::{Token, closing};

use super::{Edits, GATES};
use crate::source::Program;
use crate::source::preprocess::is_unknown_macro;
use crate::source::rewrite::code;
use crate::source::site::{Site, inside};
use crate::source::skeleton::Kind;
use crate::{Error, Recipe};

/// The task that stands for an unknown macro. Its argument is the macro.
const MACRO_TASK: &str = "$cairn$macro";

/// Makes a statement of each macro that is not defined, so that the skeleton shows where it stands.
pub fn unknown_macros<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        for (at, name) in tokens.iter().enumerate().filter(|(_, token)| is_unknown_macro(token)) {
            let end = inside(tokens, at + 1).map_or(at + 1, |arguments| arguments.end + 1);
            let end = end + usize::from(tokens.get(end).is_some_and(|next| next.is(";")));
            let pattern = match &*name.text {
                "`uvm_error" => "$error;".into(),
                "`uvm_fatal" => "$fatal;".into(),
                "`uvm_info" | "`uvm_warning" => "$info;".into(),
                other => format!("$info({MACRO_TASK}, \"{other}\");"),
            };
            edits.replace(file, at..end, code(name.place, &pattern, &[]));
        }
    }
}

/// Fails at a macro that is not defined, unless it is in an action block, which does not run.
pub fn check_macros(program: &Program) -> Result<(), Error> {
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        for at in (0..tokens.len()).filter(|&at| tokens[at].is(MACRO_TASK)) {
            let around = program.around((file, at));
            if !around.iter().any(|site| matches!(site.node.kind, Kind::Check { close, .. } if close < at)) {
                let name = tokens.get(at + 2).map_or("", |name| name.text.trim_matches('"'));
                let advice = "define it with -D, or give the file that defines it before this one";
                let what = format!("unknown macro or compiler directive '{name}'; {advice}");
                return Err(program.texts.fault(tokens[at].place, what));
            }
        }
    }
    Ok(())
}

/// Drops `import uvm_pkg::*` if the package is not given. Checkers import it for their action blocks.
pub fn uvm_imports<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    if program.units().any(|(name, _)| name == "uvm_pkg") {
        return;
    }
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        let is_import = |run: &[Token]| run[0].is("import") && run[1].is("uvm_pkg") && run[4].is(";");
        for (at, _) in tokens.windows(5).enumerate().filter(|(_, run)| is_import(run)) {
            edits.replace(file, at..at + 5, Vec::new());
        }
    }
}

/// Answers each question for a plusarg as a simulator does that is given none.
pub fn plusargs<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    let mut first = None;
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        for at in (0..tokens.len()).filter(|&at| tokens[at].is_any(&["$value$plusargs", "$test$plusargs"])) {
            let Some(arguments) = inside(tokens, at + 1) else { continue };
            let (statement, place) = (program.around((file, at)).pop(), tokens[at].place);
            match statement
                .filter(|it| it.node.kind == Kind::Simple && (it.node.head == at || it.first().is("void")))
            {
                Some(unread) => edits.replace(file, unread.node.range.clone(), code(place, "begin end", &[])),
                None => edits.replace(file, at..arguments.end + 1, code(place, "0", &[])),
            }
            first = first.or(Some(place));
        }
    }
    let warning =
        |place| format!("{}: this plusarg is taken to be absent, as are all", program.texts.location(place));
    edits.warnings.extend(first.map(warning));
}

/// Takes the delay out of each `<= #1`, continuous assignment, net and gate, as synthesis does.
pub fn delays<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    let mut first = None;
    for (file, tokens) in program.files.iter().map(|file| &file.tokens).enumerate() {
        let is_delay = |&at: &usize| {
            tokens[at].is("#")
                && (tokens[at - 1].is_any(&["<=", "assign", "wire", "tri", "]"])
                    || tokens[at - 1].is_any(&GATES))
        };
        for at in (1..tokens.len().saturating_sub(1)).filter(is_delay) {
            let last = match &tokens[at + 1..] {
                [open, ..] if open.is("(") => closing(tokens, at + 1).unwrap_or(tokens.len() - 1),
                [_, point, _, ..] if point.is(".") => at + 3,
                _ => at + 1,
            };
            edits.replace(file, at..last + 1, Vec::new());
            first = first.or(Some(tokens[at].place));
        }
    }
    let what = "this delay is ignored, as are all after `<=` and on nets and gates";
    edits.warnings.extend(first.map(|place| format!("{}: {what}", program.texts.location(place))));
}

/// Moves an `$error` out of the action that runs when an immediate check passes, so that it is a check of its own.
pub fn errors_on_success<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    let processes = program.sites(Kind::Process).filter(|it| it.first().text.starts_with("always"));
    for check in processes.flat_map(Site::descendants) {
        let (Kind::Check { open, close }, [action]) = (check.node.kind, &check.node.children[..]) else {
            continue;
        };
        let (tokens, place) = (check.tokens, check.place());
        if open == check.node.head + 1
            && action.head == close + 1
            && tokens[action.head].is_any(&["$error", "$fatal"])
        {
            edits.replace(check.file, action.range.clone(), code(place, ";", &[]));
            edits.wrap(
                check,
                &[],
                &code(place, "if % %", &[&tokens[open..=close], &tokens[action.range.clone()]]),
            );
        }
    }
}
