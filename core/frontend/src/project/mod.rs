//! The project file, `cairn.toml`.

mod format;

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::error::suggestion;
use crate::{AutoCheck, DeclaredReset, Error, Script, TargetRequest};

/// The keys of each table. Serde would refuse an unknown one too, but suggest nothing.
const KEYS: [(&str, &[&str]); 4] = [
    ("", &["design", "target"]),
    (
        "design",
        &[
            "files",
            "file_lists",
            "top",
            "reset",
            "clocks",
            "parameters",
            "defines",
            "include_dirs",
            "ties",
            "cuts",
            "blackboxes",
            "auto_checks",
        ],
    ),
    ("design.reset", &["signal", "active", "cycles", "returns"]),
    (
        "target",
        &["assertion", "assert", "cover", "all", "waive", "assume", "skip_assumptions", "liveness_bound"],
    ),
];

/// What a project file, a file list or a script says. Paths start from the current folder.
#[derive(Default)]
pub struct Settings {
    pub files: Vec<PathBuf>,
    pub file_lists: Vec<PathBuf>,
    pub libraries: Libraries,
    pub include_dirs: Vec<PathBuf>,
    pub top: Option<String>,
    /// The declared resets. An empty list says that there is none.
    pub resets: Option<Vec<DeclaredReset>>,
    pub clocks: Vec<(String, Option<Pace>)>,
    pub ties: Vec<(String, String)>,
    /// The parameters' values. Of several with one name, the last counts.
    pub parameters: Vec<(String, String)>,
    pub defines: Vec<(String, Option<String>)>,
    /// Macros that stay undefined, though a list defines them.
    pub undefined: BTreeSet<String>,
    pub cuts: Vec<String>,
    pub blackboxes: Vec<String>,
    pub liveness_bound: Option<u32>,
    pub auto_checks: Vec<AutoCheck>,
    pub script: Option<Script>,
    pub selection: TargetRequest,
}

/// Where the modules may be that the other files lack.
#[derive(Default)]
pub struct Libraries {
    pub files: Vec<PathBuf>,
    /// Folders with a file for each module, which is named after it.
    pub folders: Vec<PathBuf>,
    /// The endings of those files, in the order in which they are tried.
    pub extensions: Vec<String>,
}

/// How a clock runs, in any unit of time.
#[derive(Clone, Copy)]
pub struct Pace {
    pub period: NonZeroU32,
    /// The delay behind a clock that starts with its whole low half. `None` is any phase.
    pub phase: Option<u32>,
}

impl Pace {
    /// Parses `PERIOD` or `PERIOD@PHASE`.
    pub fn parse(text: &str) -> Option<Pace> {
        let (period, phase) = text.split_once('@').map_or((text, None), |(it, phase)| (it, Some(phase)));
        let period: NonZeroU32 = period.trim().parse().ok()?;
        let phase = phase.map(|it| it.trim().parse()).transpose().ok()?;
        phase.is_none_or(|phase| phase < period.get()).then_some(Pace { period, phase })
    }
}

impl Settings {
    /// Merges a project's own settings with those of its file lists, which they override.
    pub fn over(self, mut lists: Settings) -> Settings {
        lists.defines.retain(|(name, _)| !self.undefined.contains(name));
        Settings {
            files: lists.files,
            libraries: lists.libraries,
            include_dirs: [self.include_dirs, lists.include_dirs].concat(),
            top: self.top.or(lists.top),
            parameters: [lists.parameters, self.parameters].concat(),
            defines: [lists.defines, self.defines].concat(),
            ..self
        }
    }
}

pub fn parse(path: &Path, text: &str) -> Result<Settings, Error> {
    let fault = |offset: usize, message: &str| {
        let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Error::Input(format!("{}:{line}: {message}", path.display()))
    };
    let toml_fault =
        |error: toml::de::Error| fault(error.span().map_or(0, |span| span.start), error.message());
    let root = DeTable::parse(text).map_err(toml_fault)?;
    check_keys(root.get_ref(), "").map_err(|(offset, message)| fault(offset, &message))?;
    drop(root);
    let project: format::Project = toml::from_str(text).map_err(toml_fault)?;
    let settings = project.settings(path.parent().unwrap_or(Path::new("")));
    let why = if settings.files.is_empty() && settings.file_lists.is_empty() {
        "[design] needs `files` or `file_lists`, and each is missing or empty"
    } else if (settings.selection.assertion.is_some() || !settings.selection.asserted.is_empty())
        && (settings.selection.cover.is_some() || settings.selection.is_for_covers)
    {
        "[target] takes `assertion` or `cover`, and not both; `assert` counts as an `assertion`"
    } else {
        return Ok(settings);
    };
    Err(Error::Input(format!("{}: {why}", path.display())))
}

/// Checks that a table has only known keys. An error has the offset of the key.
fn check_keys(table: &DeTable, place: &str) -> Result<(), (usize, String)> {
    // The keys of any other table are the design's names.
    let Some((_, known)) = KEYS.iter().find(|(name, _)| *name == place) else { return Ok(()) };
    for (key, value) in table {
        let name = key.get_ref().as_ref();
        if !known.contains(&name) {
            let table = if place.is_empty() { "a project file".into() } else { format!("[{place}]") };
            let advice = match KEYS.iter().find(|(place, keys)| !place.is_empty() && keys.contains(&name)) {
                Some((home, _)) => format!("it belongs in [{home}]"),
                None => suggestion(&name.chars().take(100).collect::<String>(), known),
            };
            return Err((key.span().start, format!("{table} has no key `{name}`; {advice}")));
        }
        let inner = if place.is_empty() { name.into() } else { format!("{place}.{name}") };
        let values = value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| &array[..]);
        let mut tables = values.iter().map(|value| value.get_ref()).filter_map(DeValue::as_table);
        tables.try_for_each(|table| check_keys(table, &inner))?;
    }
    Ok(())
}
