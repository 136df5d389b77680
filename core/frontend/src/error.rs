//! Why there is no design, in words for the user.

use std::fmt;
use std::path::{Path, PathBuf};

use cairn_model::symbols::Location;

const WAYS_ROUND: &str =
    "Change those lines. If one is in a module that the target does not need, use --blackbox on that module";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: std::io::Error },
    /// The request, the project file or a source is wrong.
    #[error("{0}")]
    Input(String),
    /// The design is legal, but cairn cannot model these parts of it.
    #[error("the design uses what cairn does not support:{}\n{WAYS_ROUND}", .0.iter().map(|r| format!("\n  {r}")).collect::<String>())]
    Refused(Vec<Refusal>),
    /// These calls load memories from files that are not among the sources.
    #[error("{}", .0.iter().map(|(at, name)| unloaded(at, name)).collect::<Vec<_>>().join("\n"))]
    Unloaded(Vec<(Location, String)>),
    /// Yosys could not be fetched or run, or its output could not be read.
    #[error("{0}")]
    Yosys(String),
}

fn unloaded(at: &Location, name: &str) -> String {
    format!(
        "{at}: the memory's file `{name}` is not found; it must be a relative path, from the project's folder or this file's"
    )
}

impl Error {
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
        move |cause| Error::File { action, path: path.into(), cause }
    }

    /// Lists each refusal once, however many instances it is in.
    pub(crate) fn refused(mut refusals: Vec<Refusal>) -> Error {
        refusals.sort();
        refusals.dedup();
        Error::Refused(refusals)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    pub at: Option<Location>,
    pub what: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.at {
            Some(at) => write!(f, "{at}: {}", self.what),
            None => f.write_str(&self.what),
        }
    }
}

/// The end of a message about an unknown name: the nearest known one, or else all of them.
pub(crate) fn suggestion<S: AsRef<str>>(unknown: &str, known: &[S]) -> String {
    let distance = |name: &str| strsim::damerau_levenshtein(&unknown.to_lowercase(), &name.to_lowercase());
    match known.iter().map(AsRef::as_ref).min_by_key(|name| distance(name)) {
        Some(name) if distance(name) <= unknown.len().max(name.len()) / 2 => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("it has {}", list(known)),
        None => "it has none".into(),
    }
}

pub(crate) fn list<S: AsRef<str>>(names: &[S]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}
