//! Sorts what Yosys says into mistakes in the sources, things that it cannot model, and warnings.

use std::collections::BTreeMap;

use crate::error::suggestion;
use crate::source::{Hook, Origin, Program, Role};
use crate::yosys::Output;
use crate::yosys::copy::Workspace;
use crate::yosys::log::{self, Diagnostic, Severity};
use crate::{Error, Recipe, Refusal};

/// Words of an error about legal code that the reader cannot lower.
const LIMITS: [&str; 15] = [
    "skipped entirely",
    "unsupported",
    "not supported",
    "high-impedance",
    "can only be called",
    "cannot be unrolled",
    "cannot be inlined",
    "design initialization",
    "does not model",
    "synthesi",
    "unknown system name",
    "asynchronous load",
    "edge sensitivity",
    "from the event list",
    "unroll",
];
/// Words of a warning that the reader has left something out or changed it.
const OMISSIONS: [&str; 3] = ["skipped entirely", "will not be synthesized", "high-impedance"];
/// How an error starts when Yosys stops at a check of its own, which is no mistake of the user's.
const CRASHES: [&str; 4] = ["Assert `", "Abort in", "Feature unimplemented", "Internal frontend error"];
/// The most errors or warnings that are passed on.
const SHOWN: usize = 20;

pub struct Complaints {
    pub unsupported: Vec<Refusal>,
    pub warnings: Vec<String>,
    /// Whether Yosys stopped because it had made no wire for a variable.
    pub has_missing_wire: bool,
}

impl Complaints {
    /// Why `output` has no result: the unsupported constructs, or else Yosys's last words.
    pub fn failure(self, output: &Output) -> Error {
        if self.unsupported.is_empty() { failure(output) } else { Error::refused(self.unsupported) }
    }
}

pub struct Reader<'r> {
    pub workspace: &'r Workspace<'r>,
    pub program: &'r Program<'r>,
    pub hooks: &'r [Hook<'r>],
    pub recipe: &'r Recipe,
}

impl Reader<'_> {
    /// Sorts Yosys's messages, and fails if the sources are not legal. Returns `None` if it has added to `left_out`.
    pub fn complaints(
        &self,
        output: &Output,
        left_out: &mut BTreeMap<Origin, String>,
    ) -> Result<Option<Complaints>, Error> {
        let (mut mistakes, mut unsupported, mut warnings, known) =
            (Vec::new(), Vec::new(), Vec::new(), left_out.len());
        let mut refuse = |refusal: Refusal, hook: Option<usize>, why: &str| {
            unsupported.push(refusal);
            let origin = match hook.map(|hook| &self.hooks[hook].role) {
                Some(Role::Check(statement)) if !statement.is_in_package => statement.origin,
                Some(Role::Unused(origin)) => *origin,
                _ => return,
            };
            left_out.entry(origin).or_insert(format!("Yosys cannot read it: {why}"));
        };
        for diagnostic in log::diagnostics(&output.log, self.workspace) {
            let Diagnostic { severity, at, hook, message, .. } = &diagnostic;
            let is_limit = LIMITS.iter().any(|words| message.contains(words));
            match severity {
                Severity::Note => {}
                // What slang says of a hook's wires is not about the user's code.
                Severity::Warning if !OMISSIONS.iter().any(|words| message.contains(words)) => {
                    warnings.extend((!message.contains(crate::source::HOOK)).then(|| diagnostic.heading()))
                }
                _ if at.is_none() && CRASHES.iter().any(|start| message.starts_with(start)) => {
                    self.last_line_read(output)
                        .into_iter()
                        .for_each(|(refusal, hook)| refuse(refusal, hook, "it stops at a part of it"));
                }
                _ if is_limit => {
                    let refusal = Refusal { at: at.clone(), what: diagnostic.with_culprit() };
                    refuse(refusal, *hook, diagnostic.without_advice())
                }
                // Yosys's closing remark, which adds nothing.
                _ if at.is_none() && message.contains("see full log") => {}
                _ => mistakes.push(self.mistake(&diagnostic)),
            }
        }
        if !mistakes.is_empty() {
            return Err(Error::Input(shortened(mistakes).join("\n")));
        }
        let has_missing_wire = output.log.contains("wire for symbol");
        let complaints = Complaints { unsupported, warnings: shortened(warnings), has_missing_wire };
        Ok((left_out.len() == known).then_some(complaints))
    }

    fn mistake(&self, diagnostic: &Diagnostic) -> String {
        let (modules, message) = (self.program.modules(), &diagnostic.message);
        match (&self.recipe.top, message.strip_prefix("unknown module '")) {
            (Some(top), _)
                if message.contains("not a valid top-level module") && !modules.contains(&top.as_str()) =>
            {
                let hint = if modules.is_empty() {
                    String::new()
                } else {
                    format!("; {}", suggestion(top, &modules))
                };
                format!("the design has no module `{top}`{hint}")
            }
            (_, Some(name)) => {
                let name = name.trim_end_matches('\'');
                format!(
                    "{diagnostic}\n  Give its file, or `--blackbox {name}` if its ports are connected one by one"
                )
            }
            _ => diagnostic.to_string(),
        }
    }

    /// The refusal for `Source line file:line:column: text`, which the reader prints as it gives up.
    fn last_line_read(&self, output: &Output) -> Option<(Refusal, Option<usize>)> {
        let printed = String::from_utf8_lossy(&output.ast);
        let line = printed.lines().rev().find_map(|line| line.strip_prefix("Source line "))?;
        let [file, number, _, code] = line.splitn(4, ':').collect::<Vec<_>>()[..] else { return None };
        let what = format!("a construct that Yosys cannot read, in `{}`", code.trim());
        let (at, hook) = self.workspace.location(file, number.parse().ok()?);
        Some((Refusal { at: Some(at), what }, hook))
    }
}

/// The error to give when Yosys stopped and its log does not say why.
pub fn failure(output: &Output) -> Error {
    Error::Yosys(format!("Yosys could not read the design: {}", output.last_words.trim()))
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
