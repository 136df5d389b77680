//! SymbiYosys files. One is somebody else's data: nothing in it is run, and nothing is written for it.

mod commands;
mod macros;
mod readers;
mod script;
mod sections;
mod tasks;

use std::path::Path;

use script::Flow;
use sections::Sections;

use super::disk::Disk;
use super::limits::MAX_PROJECT_BYTES;
use super::stage::Stage;
use super::{Plan, fault, refuse};
use crate::error::suggestion;
use crate::{Error, Flavor, Language, Refusal, Request, decode};

/// All but the first three are about SymbiYosys's engines and its output, and are ignored.
const OPTIONS: [&str; 24] = [
    "mode",
    "multiclock",
    "smtc",
    "depth",
    "skip",
    "timeout",
    "expect",
    "wait",
    "append",
    "append_assume",
    "assume_early",
    "cover_assert",
    "vcd",
    "vcd_sim",
    "fst",
    "cycle_width",
    "tbtop",
    "witrename",
    "make_model",
    "skip_prep",
    "aigsmt",
    "aigfolds",
    "aigvmap",
    "aigsyms",
];

/// A line's number and text.
type Line<'t> = (u32, &'t str);

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Safety,
    Cover,
    Live,
}

pub(super) fn plan(path: &Path, request: &Request, disk: &mut Disk) -> Result<Plan, Error> {
    if !request.file_lists.is_empty() {
        return Err(Error::Input(format!("{}: a SymbiYosys file must be the only input", path.display())));
    }
    let text = decode(disk.read(path, MAX_PROJECT_BYTES)?);
    let sections = Sections::new(path, tasks::lines_of(path, &text, request.task.as_deref())?)?;
    let mut refusals = Vec::new();
    let (mode, is_multiclock) = options(path, &sections.options, request, &mut refusals)?;
    let stage = Stage::of_script(path, sections.entries(path)?, request.fence.clone());

    let flags_dirs = request.include_dirs.iter().map(|dir| disk.cwd.join(dir)).collect();
    let mut flow = Flow::new(&stage, request, flags_dirs);
    flow.keeps_liveness = mode == Mode::Live;
    flow.script.is_multiclock = is_multiclock;
    flow.script.removed.extend((mode != Mode::Live).then_some(Flavor::Liveness));
    let (mut settings, files) = flow.follow(path, &sections.script, refusals)?;
    (settings.aim.is_for_covers, settings.aim.is_for_all) = (mode == Mode::Cover, mode == Mode::Cover);
    Ok(Plan { settings, language: Language::Rtl, stage, files })
}

/// The mode, and whether `multiclock` is on. The last line of an option counts.
fn options(
    path: &Path,
    lines: &[Line],
    request: &Request,
    refusals: &mut Vec<Refusal>,
) -> Result<(Mode, bool), Error> {
    let (mut mode, mut is_multiclock) = (None, false);
    for &(number, line) in lines {
        let line = line.to_lowercase();
        let (name, value) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let wrong = |why: String| Err(fault(path, number, why));
        match (name, value.trim()) {
            _ if !OPTIONS.contains(&name) => {
                return wrong(format!("[options] has no key `{name}`; {}", advice(name, &OPTIONS)));
            }
            (_, "") => return wrong(format!("the option `{name}` needs a value")),
            ("mode", value) => mode = Some((number, value.to_string())),
            ("multiclock", value @ ("on" | "off")) => is_multiclock = value == "on",
            ("multiclock", value) => return wrong(format!("`multiclock` is `on` or `off`, not `{value}`")),
            ("smtc", _) => refuse(refusals, path, number, "the option `smtc`, whose file adds checks".into()),
            _ => {}
        }
    }
    let (number, mode) =
        mode.ok_or_else(|| Error::Input(format!("{}: [options] needs a `mode`", path.display())))?;
    let mode = match mode.as_str() {
        "bmc" | "prove" => Mode::Safety,
        "cover" => Mode::Cover,
        "live" => Mode::Live,
        _ => {
            return Err(fault(
                path,
                number,
                format!("the mode is `bmc`, `prove`, `cover` or `live`, not `{mode}`"),
            ));
        }
    };
    if mode == Mode::Live && request.liveness_bound.is_none() {
        let what =
            "`mode live`, which checks liveness; give --liveness-bound CYCLES to hunt for a hang that long";
        refuse(refusals, path, number, what.into());
    }
    Ok((mode, is_multiclock))
}

/// What is between the brackets.
fn header(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix('[')?.strip_suffix(']')?.trim())
}

/// Trimmed too. A `#` inside a word starts no comment.
fn without_comment(line: &str) -> &str {
    let starts_word = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(line.len())].trim()
}

/// To compare two names costs the product of their lengths, so only the start of a long one is compared.
fn advice(unknown: &str, known: &[&str]) -> String {
    suggestion(&unknown[..unknown.floor_char_boundary(64)], known)
}
