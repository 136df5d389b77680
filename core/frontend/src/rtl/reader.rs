//! Sorts what Yosys says into mistakes in the sources, code that it cannot model, and warnings.
//!
//! An error of slang's compilation is a mistake. An error that only the lowering to a netlist gives is about legal code.

use std::collections::BTreeSet;

use cairn_model::code::Mismatch;

use super::Reading;
use crate::error::suggestion;
use crate::source::{HOOK, Hook, Origin, Program};
use crate::yosys::Output;
use crate::yosys::copy::Workspace;
use crate::yosys::log::{Diagnostic, Severity, Written};
use crate::{Error, Refusal};

/// Words of the reader's own warnings that leave the meaning whole. It gives them no codes, and any other of its
/// warnings is taken to mean that it has dropped something.
const HARMLESS: [&str; 5] =
    ["as @* sensitivity", "load value missing", "latch not inferred", Z_AS_X, "number of words in"];
const Z_AS_X: &str = "high-impedance";
/// The warnings of a value that is cut or extended. Most are meant, so they only serve to explain a failure.
const RESIZES: [&str; 4] = ["WidthExpand", "WidthTruncate", "PortWidthExpand", "PortWidthTruncate"];
/// The most errors or warnings that are passed on.
const SHOWN: usize = 20;

/// Code that cannot be modelled.
pub struct Gap {
    pub origin: Option<Origin>,
    pub cause: Refusal,
}

impl Gap {
    fn of(diagnostic: &Diagnostic, hooks: &[Hook]) -> Gap {
        let check = diagnostic.hook.and_then(|hook| hooks[hook].statement());
        let cause = Refusal { at: diagnostic.at.clone(), what: diagnostic.with_culprit() };
        Gap { origin: check.map(|it| it.origin).or(diagnostic.origin), cause }
    }
}

fn diagnostics(output: &Output, workspace: &Workspace) -> Vec<Diagnostic> {
    output.diagnostics.iter().map(|written| Diagnostic::new(written, workspace)).collect()
}

/// The errors of a compilation that only a simulator would not give. Any other error is a mistake, and fails.
pub fn compilation(
    output: &Output,
    workspace: &Workspace,
    hooks: &[Hook],
    reading: &Reading,
) -> Result<Vec<Gap>, Error> {
    let is_for_simulation = |diagnostic: &Diagnostic| {
        let item = diagnostic.origin.and_then(|origin| reading.program.item_at(origin));
        diagnostic.option.as_deref() == Some("unknown-sys-name")
            || item.is_some_and(|it| {
                it.first().is("covergroup") || it.own().iter().any(|token| token.is("$root"))
            })
    };
    let errors = diagnostics(output, workspace).into_iter().filter(|it| it.severity == Severity::Error);
    let (gaps, mistakes): (Vec<_>, Vec<_>) = errors.partition(is_for_simulation);
    if mistakes.is_empty() {
        return Ok(gaps.iter().map(|it| Gap::of(it, hooks)).collect());
    }
    let mut lines = shortened(mistakes.iter().map(|it| mistake(it, reading)).collect());
    if mistakes.iter().any(|it| it.at.is_some() && it.code != "UnknownModule") {
        lines.push(
            "Correct the source, or check the order of the files and the macros that -D defines".into(),
        );
    }
    Err(Error::Input(lines.join("\n")))
}

/// The modules in which a range is selected the wrong way round, which Yosys's own reader turns.
pub fn reversed_ranges<'p>(output: &Output, workspace: &Workspace, program: &'p Program) -> Vec<&'p str> {
    let reversed = diagnostics(output, workspace).into_iter().filter(|it| it.code == "RangeSelectReversed");
    reversed.filter_map(|it| program.around(it.origin?).first()?.unit_name()).collect()
}

fn mistake(diagnostic: &Diagnostic, Reading { program, recipe, .. }: &Reading) -> String {
    let modules = program.modules();
    match (diagnostic.code.as_str(), &recipe.top) {
        ("InvalidTopModule", Some(top)) if !modules.contains(&top.as_str()) => {
            let hint =
                if modules.is_empty() { String::new() } else { format!("; {}", suggestion(top, &modules)) };
            format!("the design has no module `{top}`{hint}")
        }
        ("UnknownModule", _) => {
            let name = diagnostic.subject();
            format!(
                "{diagnostic}\n  Give its file, or `--blackbox {name}` if its ports are connected one by one"
            )
        }
        _ => diagnostic.to_string(),
    }
}

/// What the lowering could not model, and its warnings.
pub fn lowering(output: &Output, workspace: &Workspace, hooks: &[Hook]) -> (Vec<Gap>, Vec<String>) {
    let (mut gaps, mut warnings) = (Vec::new(), Vec::new());
    for diagnostic in diagnostics(output, workspace).into_iter().chain(last_line_read(output, workspace)) {
        let is_harmless =
            diagnostic.option.is_some() || HARMLESS.iter().any(|it| diagnostic.message.contains(it));
        match diagnostic.severity {
            Severity::Note => {}
            Severity::Warning if RESIZES.contains(&diagnostic.code.as_str()) => {}
            // What slang says of cairn's own wires is not about the user's code.
            Severity::Warning if is_harmless => {
                warnings.extend((!diagnostic.message.contains(HOOK)).then(|| diagnostic.heading()))
            }
            _ => gaps.extend(diagnostic.origin.is_some().then(|| Gap::of(&diagnostic, hooks))),
        }
    }
    (gaps, shortened(warnings))
}

/// The places where slang finds widths that do not match.
pub fn mismatches(output: &Output, workspace: &Workspace) -> Vec<Mismatch> {
    let mismatch = |diagnostic: Diagnostic| {
        let mut numbers = diagnostic.message.split(' ').filter_map(|word| word.parse().ok());
        let widths = match diagnostic.code.as_str() {
            code if RESIZES.contains(&code) => Some(numbers.next().zip(numbers.next())?),
            "IndexOOB" | "RangeOOB" | "RangeWidthOOB" => None,
            _ => return None,
        };
        Some(Mismatch { at: diagnostic.at.filter(|_| diagnostic.hook.is_none())?, widths })
    };
    BTreeSet::from_iter(diagnostics(output, workspace).into_iter().filter_map(mismatch)).into_iter().collect()
}

pub fn has_z_as_x(diagnostics: &[Written]) -> bool {
    diagnostics.iter().any(|it| it.message.contains(Z_AS_X))
}

/// The error for `Source line file:line:column: text`, which the reader prints as it gives up.
fn last_line_read(output: &Output, workspace: &Workspace) -> Option<Diagnostic> {
    let printed = String::from_utf8_lossy(&output.printed);
    let line = printed.lines().rev().find_map(|line| line.strip_prefix("Source line "))?;
    Some(Diagnostic::at(line.split(": ").next()?, "a construct that Yosys cannot read".into(), workspace))
}

/// The calls that have tried to load a memory from a file that is not there, with its name.
pub fn missing_files(output: &Output, workspace: &Workspace) -> Result<(), Error> {
    let missing = |diagnostic: Diagnostic| {
        let name = diagnostic.message.strip_prefix("failed to open file '")?.rsplit_once('\'')?.0;
        Some((diagnostic.at?, name.to_string()))
    };
    let mut missing: Vec<_> = diagnostics(output, workspace).into_iter().filter_map(missing).collect();
    missing.sort();
    missing.dedup();
    if missing.is_empty() { Ok(()) } else { Err(Error::Unloaded(missing)) }
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    if lines.len() > SHOWN {
        let rest = lines.split_off(SHOWN).len();
        lines.push(format!("and {rest} more from Yosys"));
    }
    lines
}
