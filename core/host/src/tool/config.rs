//! A tool as the user's settings give it.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// The name of the tool that defaults to the ABC inside Yosys, which cairn runs itself.
pub const ABC: &str = "abc";
pub const ABC_ARGUMENTS: [&str; 3] = ["-s", "-f", "script.abc"];
/// The name of the tool that defaults to the first known SMT solver on `PATH`.
pub const SMT: &str = "smt";
const SOLVERS: [(&str, &[&str]); 3] = [("bitwuzla", &[]), ("z3", &["-in"]), ("cvc5", &["--incremental"])];
pub const MEMORY_MB: u32 = 4096;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub program: PathBuf,
    arguments: Option<Vec<String>>,
    /// The arguments that make the tool print its version.
    version: Option<Vec<String>>,
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    pub memory_mb: Option<std::num::NonZeroU32>,
    /// Files and folders that the tool may read, and other programs that it may start.
    #[serde(default)]
    pub reads: Vec<PathBuf>,
    #[serde(default)]
    pub runs: Vec<PathBuf>,
    #[serde(default)]
    pub network: bool,
    pub confine: Option<bool>,
    /// Whether plugins that are not built in may use the tool even where it is not confined.
    #[serde(default)]
    pub trust_plugins: bool,
}

impl Config {
    pub fn any_solver() -> Option<Config> {
        SOLVERS.into_iter().find_map(|(program, arguments)| {
            let program = locate(program.as_ref(), "".as_ref()).ok()?;
            Some(Config { program, arguments: Some(words(arguments)), ..Config::default() })
        })
    }

    pub fn arguments(&self, name: &str) -> Vec<String> {
        self.arguments.clone().unwrap_or_else(|| words(if name == ABC { &ABC_ARGUMENTS } else { &[] }))
    }

    pub fn version(&self, name: &str) -> Vec<String> {
        let usual: &[&str] = if name == ABC { &["-s", "-q", "version"] } else { &["--version"] };
        self.version.clone().unwrap_or_else(|| words(usual))
    }
}

pub fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|&word| word.into()).collect()
}

/// Finds a program: a bare name on `PATH`, and a relative path from `home`. Neither is ever looked for in the current
/// folder, which may be somebody else's project.
pub fn locate(program: &Path, home: &Path) -> Result<PathBuf, String> {
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    if program.components().count() > 1 {
        let path = home.join(program);
        return if runs(&path) { Ok(path) } else { Err(format!("there is no program {}", path.display())) };
    }
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut paths = std::env::split_paths(&folders).filter(|it| it.is_absolute()).map(|it| it.join(program));
    paths.find(runs).ok_or_else(|| format!("there is no program `{}` on PATH", program.display()))
}
