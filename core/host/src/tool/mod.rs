//! The `tool` capability, as an instance sees it. All that is not deterministic goes through [`crate::Calls`].

mod config;
mod confine;
mod folder;
mod process;
mod python;
mod toolbox;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{Result, ensure};

use crate::Fault;
use crate::bindings::backend::cairn::plugin::tool;
use crate::capability::Sandbox;
use process::News;
pub use python::run_python;
use toolbox::Session;
pub use toolbox::{Description, Toolbox};

/// The most runs of tools that one instance may have at a time.
const MOST_RUNS: usize = 4;
/// The limits of one run: the number of its files, and the bytes of those and of its standard input.
const MOST_FILES: usize = 64;
const MOST_GIVEN: usize = 256 << 20;
const LONGEST_NAME: usize = 64;
/// How much of a tool's last line, or of a plugin's complaint, is quoted.
const QUOTED: usize = 300;

#[derive(Clone)]
pub(crate) struct Access {
    pub toolbox: Arc<Toolbox>,
    pub is_built_in: bool,
}

pub(crate) struct Tools {
    access: Option<Access>,
    runs: ResourceTable,
    open: usize,
}

pub struct Run {
    name: String,
    /// The running tool, or `None` in a replay.
    session: Option<Session>,
    /// The hash of the standard input. The plugin makes the input again in a replay, so the ledger needs no more.
    input: Sha256,
    given: usize,
    exit: Option<u32>,
    /// The ends of the tool's standard output and standard error.
    last_words: [String; 2],
}

/// Why a tool cannot go on.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Trouble {
    Unusable(String),
    TooMuchOutput,
    TooManyFiles,
}

impl From<std::io::Error> for Trouble {
    fn from(cause: std::io::Error) -> Trouble {
        Trouble::Unusable(cause.to_string())
    }
}

impl Trouble {
    fn of(self, name: &str) -> Fault {
        match self {
            Trouble::Unusable(reason) => Fault::Broken(format!("cannot use the tool {name}: {reason}")),
            Trouble::TooMuchOutput => Fault::OutOfResources("its tool gives over 32 MiB of output"),
            Trouble::TooManyFiles => Fault::OutOfResources("its tool leaves over 1 GiB of files"),
        }
    }
}

/// A file in the ledger.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Contents {
    Text(String),
    Hex(String),
}

impl Tools {
    pub(crate) fn new(access: Option<Access>) -> Tools {
        Tools { access, runs: ResourceTable::new(), open: 0 }
    }

    fn access(&self) -> Result<&Access, String> {
        self.access.as_ref().ok_or("the plugin has no grant of `tool` in this run".into())
    }
}

/// Checks that a name cannot lead out of a folder, or be taken for an option or a program's own settings.
fn vet(name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    ensure!(
        is_plain && name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.len() <= LONGEST_NAME,
        "it gives `{:.LONGEST_NAME$}` as the name of a tool or a file",
        name.escape_debug().to_string()
    );
    Ok(())
}

fn quote(text: &str) -> String {
    text.chars().take(QUOTED).collect::<String>().replace(char::is_control, " ")
}

impl tool::Host for Sandbox {
    fn arguments(&mut self, name: String) -> Result<Result<Vec<String>, String>> {
        vet(&name)?;
        let ask = || Ok(self.tools.access()?.toolbox.describe(&name)?.arguments);
        Ok(self.calls.make("tool.arguments", &json!({ "tool": name }), ask)?)
    }
}

impl tool::HostRun for Sandbox {
    fn new(&mut self, name: String, files: Vec<tool::File>) -> Result<Resource<Run>> {
        let given = files.iter().map(|file| file.contents.len()).sum();
        if self.tools.open == MOST_RUNS || files.len() > MOST_FILES || given > MOST_GIVEN {
            return Err(Fault::OutOfResources("it asks for over 4 runs of tools, 64 files or 256 MiB").into());
        }
        vet(&name)?;
        let mut hashes = serde_json::Map::new();
        for tool::File { name, contents } in &files {
            vet(name)?;
            // Some engines load libraries from their folder.
            ensure!(!contents.starts_with(b"\x7fELF"), "it gives a tool machine code in {name}");
            hashes.insert(name.clone(), hex::encode(Sha256::digest(contents)).into());
        }
        let mut session = None;
        let start = || -> Result<Description, Trouble> {
            let (description, started) =
                Session::start(self.tools.access().map_err(Trouble::Unusable)?, &name, &files)?;
            session = Some(started);
            Ok(description)
        };
        let started = self.calls.make("tool.start", &json!({ "tool": name, "files": hashes }), start)?;
        started.map_err(|trouble| trouble.of(&name))?;
        self.tools.open += 1;
        let run =
            Run { name, session, input: Sha256::new(), given, exit: None, last_words: Default::default() };
        Ok(self.tools.runs.push(run)?)
    }

    fn write(&mut self, run: Resource<Run>, text: String) -> Result<()> {
        let run = self.tools.runs.get_mut(&run)?;
        run.given += text.len();
        if run.given > MOST_GIVEN {
            return Err(Fault::OutOfResources("it gives a tool over 256 MiB").into());
        }
        run.input.update(&text);
        run.session.iter_mut().for_each(|session| session.input.add(&text));
        Ok(())
    }

    fn close(&mut self, run: Resource<Run>) -> Result<()> {
        self.tools.runs.get_mut(&run)?.session.iter_mut().for_each(|session| session.input.is_closed = true);
        Ok(())
    }

    fn wait(&mut self, run: Resource<Run>) -> Result<Option<tool::News>> {
        let run = self.tools.runs.get_mut(&run)?;
        if run.exit.is_some() {
            return Ok(None);
        }
        let request = json!({ "tool": run.name, "input": hex::encode(run.input.clone().finalize()) });
        let news = self.calls.poll("tool.wait", &request, || run.session.as_mut()?.wait().transpose())?;
        let Some(News { output, errors, exit }) = news.transpose().map_err(|it| it.of(&run.name))? else {
            return Ok(None);
        };
        for (words, text) in run.last_words.iter_mut().zip([&output, &errors]) {
            words.push_str(text);
            words.drain(..words.floor_char_boundary(words.len().saturating_sub(4 * QUOTED)));
        }
        run.exit = exit;
        Ok(Some(tool::News { output, errors, exit }))
    }

    fn read(&mut self, run: Resource<Run>, name: String) -> Result<Option<Vec<u8>>> {
        vet(&name)?;
        let run = self.tools.runs.get(&run)?;
        let read = || -> Result<Option<Contents>, Trouble> {
            let bytes = run.session.as_ref().map(|session| session.folder.read(&name)).transpose()?.flatten();
            let in_hex = |it: std::string::FromUtf8Error| Contents::Hex(hex::encode(it.as_bytes()));
            Ok(bytes.map(|bytes| String::from_utf8(bytes).map_or_else(in_hex, Contents::Text)))
        };
        let contents = self.calls.make("tool.read", &json!({ "tool": run.name, "file": name }), read)?;
        Ok(match contents.map_err(|trouble| trouble.of(&run.name))? {
            Some(Contents::Text(text)) => Some(text.into()),
            Some(Contents::Hex(digits)) => Some(hex::decode(digits)?),
            None => None,
        })
    }

    fn abandon(&mut self, run: Resource<Run>, reason: String) -> Result<()> {
        let Run { name, exit, last_words, .. } = self.tools.runs.get(&run)?;
        let exit = exit.map(|code| format!(", and ends with code {code}")).unwrap_or_default();
        let last = last_words.iter().rev().find_map(|words| words.trim().lines().last());
        let last = last.map(|line| format!("; it last said: {}", quote(line))).unwrap_or_default();
        Err(Fault::Broken(format!("the tool {name} {}{exit}{last}", quote(&reason))).into())
    }

    fn drop(&mut self, run: Resource<Run>) -> Result<()> {
        self.tools.runs.delete(run)?;
        self.tools.open -= 1;
        Ok(())
    }
}
