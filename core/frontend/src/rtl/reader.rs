//! Sorts what Yosys says into mistakes in the sources, things that it cannot model, and warnings.

use super::LazyOutline;
use crate::error::suggestion;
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
    /// Yosys stopped because two cells had one name.
    pub has_name_clash: bool,
    /// Yosys stopped because it had made no wire for a variable.
    pub has_missing_wire: bool,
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
            Severity::Warning if !OMISSIONS.iter().any(|words| message.contains(words)) => {
                warnings.push(diagnostic.heading())
            }
            _ if at.is_none() && CRASHES.iter().any(|start| message.starts_with(start)) => {
                unsupported.extend(last_line_read(output, workspace));
            }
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
        Ok(Complaints {
            unsupported,
            warnings: shortened(warnings),
            has_name_clash: output.log.contains("Assert `count_id("),
            has_missing_wire: output.log.contains("wire for symbol"),
        })
    } else {
        Err(Error::Input(shortened(mistakes).join("\n")))
    }
}

/// From `Source line file:line:column: text`, which the reader prints as it gives up.
fn last_line_read(output: &Output, workspace: &Workspace) -> Option<Refusal> {
    let printed = String::from_utf8_lossy(&output.ast);
    let line = printed.lines().rev().find_map(|line| line.strip_prefix("Source line "))?;
    let [file, number, _, code] = line.splitn(4, ':').collect::<Vec<_>>()[..] else { return None };
    let what = format!("a construct that Yosys cannot read, in `{}`", code.trim());
    Some(Refusal { at: Some(workspace.location(file, number.parse().ok()?)), what })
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
