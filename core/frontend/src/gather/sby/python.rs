//! The Python blocks of a SymbiYosys file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use crate::Error;
use crate::gather::fault;
use crate::gather::limits::MAX_PROJECT_BYTES;

/// Runs a Python program on an input, for a file in some folder, and gives what it prints.
type Run = dyn Fn(&str, &str, &Path) -> Result<String, String> + Send + Sync;

/// The means to run Python, which is also the user's leave to do so. Whoever makes one sees to its confinement.
#[derive(Clone)]
pub struct Python(pub Arc<Run>);

pub struct Block<'b> {
    /// The line of `--pycode-begin--`.
    pub line: u32,
    pub code: String,
    pub task: Option<&'b str>,
    pub tags: &'b BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Lines(Vec<String>),
    Fault(u32, String),
}

impl Python {
    /// The texts that a block of the file at `path` gives to `output`.
    pub(super) fn run(&self, path: &Path, block: &Block) -> Result<Vec<String>, Error> {
        let file = std::path::absolute(path).map_err(Error::file("read", path))?;
        let folder = file.parent().unwrap_or(&file);
        let Block { line, code, task, tags } = block;
        let (file, place) = (file.to_string_lossy(), folder.to_string_lossy());
        let asked =
            json!({ "line": line, "code": code, "task": task, "tags": tags, "file": file, "folder": place });
        let failed = |line, why: &str| {
            let why: String = why.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
            fault(path, line, format!("the Python block failed: {why}"))
        };
        let printed = (self.0)(include_str!("block.py"), &asked.to_string(), folder)
            .map_err(|why| failed(*line, &why))?;
        if printed.len() as u64 > MAX_PROJECT_BYTES {
            return Err(failed(*line, "its output is over the limit on a SymbiYosys file"));
        }
        match serde_json::from_str(&printed) {
            Ok(Answer::Lines(lines)) => Ok(lines),
            Ok(Answer::Fault(line, why)) if why.starts_with("PermissionError") => {
                let cure = "a block may only read its project; `reads` under [tools.python] in settings.toml adds folders";
                Err(failed(line, &format!("{why}; {cure}")))
            }
            Ok(Answer::Fault(line, why)) => Err(failed(line, &why)),
            Err(_) => Err(failed(*line, "it ended without an answer")),
        }
    }
}

impl fmt::Debug for Python {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Python")
    }
}

impl PartialEq for Python {
    fn eq(&self, other: &Python) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
