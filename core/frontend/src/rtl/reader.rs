//! Sorts what Yosys says into mistakes in the sources, things that it cannot model, and warnings.

use super::LazyOutline;
use crate::error::suggestion;
use crate::yosys::Output;
use crate::yosys::copy::Workspace;
use crate::yosys::log::{self, Diagnostic, Severity};
use crate::{Error, Recipe, Refusal};

/// Words of an error about legal code that the reader cannot lower.
const LIMITS: [&str; 9] = [
    "unsupported",
    "not supported",
    "unimplemented",
    "synthesi",
    "unknown system name",
    "asynchronous load",
    "edge sensitivity",
    "from the event list",
    "unroll",
];
/// Words of a warning that the reader has left something out.
const OMISSION: &str = "will not be synthesized";
/// The most errors or warnings that are passed on.
const SHOWN: usize = 20;

pub struct Complaints {
    pub unsupported: Vec<Refusal>,
    pub warnings: Vec<String>,
}

/// Fails if the sources are not legal.
pub fn complaints(
    output: &Output,
    workspace: &Workspace,
    recipe: &Recipe,
    outline: &LazyOutline,
) -> Result<Complaints, Error> {
    let (mut mistakes, mut unsupported, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for diagnostic in log::diagnostics(&output.log, workspace) {
        let Diagnostic { severity, at, message, .. } = &diagnostic;
        let is_limit = LIMITS.iter().any(|words| message.contains(words));
        match severity {
            Severity::Note => {}
            Severity::Warning if !message.contains(OMISSION) => warnings.push(diagnostic.heading()),
            _ if is_limit => unsupported.push(Refusal { at: at.clone(), what: diagnostic.with_culprit() }),
            // Yosys's closing remark, which adds nothing.
            _ if at.is_none() && message.contains("see full log") => {}
            _ => match &recipe.top {
                Some(top)
                    if message.contains("not a valid top-level module")
                        && !outline.modules.contains_key(top) =>
                {
                    let modules: Vec<_> = outline.modules.keys().collect();
                    let hint = if modules.is_empty() {
                        String::new()
                    } else {
                        format!("; {}", suggestion(top, &modules))
                    };
                    mistakes.push(format!("the design has no module `{top}`{hint}"));
                }
                _ => mistakes.push(diagnostic.to_string()),
            },
        }
    }
    if mistakes.is_empty() {
        Ok(Complaints { unsupported, warnings: shortened(warnings) })
    } else {
        Err(Error::Input(shortened(mistakes).join("\n")))
    }
}

/// For when Yosys stopped and its log does not say why.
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
