//! SymbiYosys files. One is somebody else's data: nothing is written for it, and nothing in it is run unless
//! the user says so.

mod checks;
mod commands;
mod hierarchy;
mod macros;
mod options;
mod python;
mod readers;
mod script;
mod sections;
mod select;
mod slang;
mod tasks;

use std::path::Path;

use options::Mode;
pub use python::Python;
use script::Flow;
use sections::Sections;

use super::Plan;
use super::disk::Disk;
use super::limits::MAX_PROJECT_BYTES;
use super::stage::Stage;
use crate::error::suggestion;
use crate::{Error, Flavor, Language, Request, Script, decode};

/// A line's number and text.
type Line<'t> = (u32, &'t str);

pub(super) fn plan(path: &Path, request: &Request, disk: &mut Disk) -> Result<Plan, Error> {
    if !request.file_lists.is_empty() {
        return Err(Error::Input(format!("{}: a SymbiYosys file must be the only input", path.display())));
    }
    let text = decode(disk.read(path, MAX_PROJECT_BYTES)?);
    let file = tasks::File { path, text: &text, python: request.python.as_ref() };
    let task = file.choose(request.task.as_deref())?;
    let expanded = file.expand(task.as_deref())?;
    let sections = Sections::new(path, expanded.lines(path)?)?;
    let mut refusals = Vec::new();
    let (mode, script) = options::read(path, &sections, request, &mut refusals)?;
    let stage = Stage::of_script(path, sections.entries(path, &request.fence)?, request.fence.clone());

    let flags_dirs = request.include_dirs.iter().map(|dir| disk.cwd.join(dir)).collect();
    let mut flow = Flow::new(path, &stage, disk, request, flags_dirs);
    flow.keeps_liveness = mode == Mode::Live;
    flow.script = Script { task, generated: expanded.generated.clone(), ..script };
    flow.script.removed.extend((mode != Mode::Live).then_some(Flavor::Liveness));
    let (mut settings, files) = flow.follow(&sections.script, refusals)?;
    (settings.selection.is_for_covers, settings.selection.is_for_all) =
        (mode == Mode::Cover, mode == Mode::Cover);
    Ok(Plan { settings, language: Language::Rtl, stage, files })
}

/// The tasks that match the request's regular expression, or all of them.
pub(super) fn task_names(path: &Path, request: &Request, disk: &mut Disk) -> Result<Vec<String>, Error> {
    let text = decode(disk.read(path, MAX_PROJECT_BYTES)?);
    tasks::File { path, text: &text, python: request.python.as_ref() }.matching(request.task.as_deref())
}

/// The text between the brackets of a section's header.
fn header(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix('[')?.strip_suffix(']')?.trim())
}

/// A line without its comment, trimmed. A `#` inside a word starts no comment.
fn without_comment(line: &str) -> &str {
    let starts_word = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(line.len())].trim()
}

/// Suggests a known name. Comparing names costs the product of their lengths, so only the start of a long one is used.
fn advice(unknown: &str, known: &[&str]) -> String {
    suggestion(&unknown[..unknown.floor_char_boundary(64)], known)
}
