//! The user's tools, for one hunt. Nothing is looked for, fetched or started before a plugin asks for it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::config::{ABC, ABC_ARGUMENTS, Config, MEMORY_MB, SMT, locate, words};
use super::confine::{self, Needs};
use super::folder::Folder;
use super::process::{Input, Limits, News, Process};
use super::{Access, Trouble, quote};
use crate::bindings::backend::cairn::plugin::tool::File;
use crate::{BadSettings, UserSettings};

/// How long a tool runs in one `wait`. No turn is shorter.
const SLICE: Duration = Duration::from_millis(10);
const SLICES_PER_WEIGHING: u64 = 16;
/// A tool's output is held back for the run's age divided by this, so that it makes few records.
const AGE_PER_NEWS: u64 = 16;
const VERSION_WITHIN: Duration = Duration::from_secs(2);
/// The age that a hunt must reach before it fetches or compiles anything.
const LEAST_AGE: Duration = Duration::from_secs(2);

/// What the ledger says of a tool.
#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    /// The tool's program, or `None` for the ABC that cairn runs itself.
    pub program: Option<String>,
    pub arguments: Vec<String>,
    pub version: Option<String>,
    /// The hash of the program's file.
    pub sha256: Option<String>,
    pub confined: bool,
}

pub struct Toolbox {
    home: PathBuf,
    settings: PathBuf,
    configs: BTreeMap<String, Config>,
    abc_version: String,
    created: Instant,
    found: Mutex<BTreeMap<String, Arc<Tool>>>,
    /// The progress of fetching and compiling ABC. It belongs to the hunt, since it outlasts many a task.
    abc: Mutex<Preparation>,
}

struct Tool {
    description: Description,
    native: Option<Native>,
}

pub(super) struct Native {
    pub program: PathBuf,
    pub config: Config,
    pub needs: Option<Needs>,
}

enum Preparation {
    Due,
    Running { process: Process, _folder: Folder, has_told: bool, errors: String },
    Done(Result<(), String>),
}

impl Toolbox {
    /// Reads the user's tools from `home`. `abc_version` is that of the ABC which cairn's `abc` command runs.
    pub fn new(home: &Path, abc_version: String) -> Result<Toolbox, BadSettings> {
        let settings = UserSettings::read(home)?;
        Ok(Toolbox {
            home: std::path::absolute(home).unwrap_or(home.into()),
            configs: settings.table("tools")?.unwrap_or_default(),
            settings: settings.path,
            abc_version,
            created: Instant::now(),
            found: Mutex::default(),
            abc: Mutex::new(Preparation::Due),
        })
    }

    /// The names of the tools in the settings, and of those that need no settings.
    pub fn names(&self) -> Vec<&str> {
        let usual = [Some(ABC), Config::any_solver().map(|_| SMT)].into_iter().flatten();
        let usual = usual.filter(|name| !self.configs.contains_key(*name));
        usual.chain(self.configs.keys().map(String::as_str)).collect()
    }

    pub fn describe(&self, name: &str) -> Result<Description, String> {
        Ok(self.find(name)?.description.clone())
    }

    fn find(&self, name: &str) -> Result<Arc<Tool>, String> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if !found.contains_key(name) {
            found.insert(name.into(), Arc::new(self.examine(name)?));
        }
        Ok(found[name].clone())
    }

    fn examine(&self, name: &str) -> Result<Tool, String> {
        let config = self.configs.get(name).cloned().or_else(|| (name == SMT).then(Config::any_solver)?);
        let Some(config) = config else {
            let (arguments, version) = (words(&ABC_ARGUMENTS), Some(self.abc_version.clone()));
            let description = Description { program: None, arguments, version, sha256: None, confined: true };
            let abc = (name == ABC).then_some(Tool { description, native: None });
            return abc.ok_or_else(|| format!("there is no [tools.{name}] in {}", self.settings.display()));
        };
        let program = locate(&config.program, &self.home)?;
        let needs = (config.confine != Some(false)).then(|| Needs::of(&program, &config, &self.home));
        let native = Native { needs: needs.transpose()?, program, config };
        let description = Description {
            program: Some(native.program.display().to_string()),
            arguments: native.config.arguments(name),
            version: native.version(name),
            sha256: std::fs::read(&native.program).ok().map(|bytes| hex::encode(Sha256::digest(bytes))),
            confined: native.needs.is_some() && confine::is_possible(),
        };
        Ok(Tool { description, native: Some(native) })
    }

    fn own_abc(&self) -> io::Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(ABC).env("CAIRN_HOME", &self.home);
        Ok(command)
    }

    /// Waits a moment for Yosys to be fetched and compiled, and says whether it is. That work holds a lock
    /// that other hunts may need, so it is never paused, and gives way to everything else instead.
    fn has_abc(&self) -> Result<bool, Trouble> {
        let mut preparation = self.abc.lock().unwrap_or_else(PoisonError::into_inner);
        if let Preparation::Due = *preparation {
            let (mut command, folder) = (self.own_abc()?, Folder::new(&[])?);
            let delay = LEAST_AGE.saturating_sub(self.created.elapsed());
            command.args(["--prepare-after", &delay.as_millis().to_string()]).env("TMPDIR", folder.path());
            let process = Process::spawn(command, folder.path(), Limits::default())?;
            *preparation =
                Preparation::Running { process, _folder: folder, has_told: false, errors: String::new() };
        }
        if let Preparation::Running { process, has_told, errors, .. } = &mut *preparation {
            let news = process.listen(&mut Input::none(), SLICE)?.unwrap_or_default();
            if !news.output.is_empty() && !std::mem::replace(has_told, true) {
                process.lower_priority();
            }
            *errors += &news.errors;
            news.output.lines().for_each(|line| tell(&format!("for ABC, beside the search: {line}")));
            let Some(code) = news.exit else { return Ok(false) };
            let lines: Vec<_> = errors.trim_start_matches("error: ").lines().map(quote).collect();
            *preparation = Preparation::Done(if code == 0 { Ok(()) } else { Err(lines.join(" ")) });
        }
        match &*preparation {
            Preparation::Done(Err(cause)) => {
                Err(Trouble::Unusable(format!("the hunt goes on without ABC: {cause}")))
            }
            _ => Ok(true),
        }
    }
}

/// Prints a line for the user. A failure to print does not stop the hunt.
fn tell(line: &str) {
    let clear = if io::IsTerminal::is_terminal(&io::stderr()) { "\r\x1b[K" } else { "" };
    writeln!(io::stderr(), "{clear}{line}").ok();
}

impl Drop for Toolbox {
    fn drop(&mut self) {
        if let Ok(Preparation::Running { has_told: true, .. }) = self.abc.get_mut() {
            tell("warning: ABC took no part, since Yosys was not compiled in time; run `cairn tools` once");
        }
    }
}

impl Native {
    pub fn spawn(&self, arguments: &[String], folder: &Folder) -> io::Result<Process> {
        // The environment may hold secrets, and the plugin reads all that the tool prints.
        let kept =
            ["PATH", "LD_LIBRARY_PATH"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&self.program);
        command.args(arguments).env_clear().envs(kept);
        command.env("HOME", folder.path()).env("TMPDIR", folder.path()).envs(&self.config.environment);
        let limits = Limits {
            memory_mb: Some(self.config.memory_mb.map_or(MEMORY_MB, u32::from)),
            confinement: self.needs.as_ref().map(|needs| needs.confinement(folder.path())).transpose()?,
        };
        Process::spawn(command, folder.path(), limits)
            .map_err(|cause| io::Error::other(format!("cannot run {}: {cause}", self.program.display())))
    }

    fn version(&self, name: &str) -> Option<String> {
        let arguments = Some(self.config.version(name)).filter(|arguments| !arguments.is_empty())?;
        let folder = Folder::new(&[]).ok()?;
        let news =
            self.spawn(&arguments, &folder).ok()?.listen(&mut Input::none(), VERSION_WITHIN).ok()??;
        news.output.trim().lines().next().filter(|_| news.exit == Some(0)).map(quote)
    }
}

/// One run of a tool. It is paused except in [`Session::wait`].
pub(super) struct Session {
    /// The tool's process, from the first `wait` on. cairn's own ABC has none until Yosys is compiled.
    process: Option<Process>,
    pub folder: Folder,
    pub input: Input,
    toolbox: Arc<Toolbox>,
    tool: Arc<Tool>,
    slices: u64,
    /// The output that the plugin has yet to get, and the slice in which it last got any.
    held: Option<News>,
    told: u64,
}

impl Session {
    pub fn start(access: &Access, name: &str, files: &[File]) -> Result<(Description, Session), Trouble> {
        let (toolbox, tool) = (access.toolbox.clone(), access.toolbox.find(name).map_err(Trouble::Unusable)?);
        if let Some(Native { config, needs, .. }) = &tool.native
            && !(tool.description.confined || access.is_built_in || config.trust_plugins)
        {
            let cause =
                if needs.is_some() { "this kernel has no Landlock" } else { "it has `confine = false`" };
            return Err(Trouble::Unusable(format!(
                "{cause}, so only built-in plugins may use it, unless [tools.{name}] has `trust_plugins = true`"
            )));
        }
        let (description, folder) = (tool.description.clone(), Folder::new(files)?);
        let input = Input::default();
        let session = Session { process: None, folder, input, toolbox, tool, slices: 0, held: None, told: 0 };
        Ok((description, session))
    }

    pub fn wait(&mut self) -> Result<Option<News>, Trouble> {
        let process = match (&mut self.process, &self.tool.native) {
            (Some(process), _) => process,
            (none, Some(native)) => {
                none.insert(native.spawn(&self.tool.description.arguments, &self.folder)?)
            }
            (none, None) if self.toolbox.has_abc()? => {
                // WebAssembly confines it, and limits it to 4 GiB.
                none.insert(Process::spawn(self.toolbox.own_abc()?, self.folder.path(), Limits::default())?)
            }
            _ => return Ok(None),
        };
        process.resume();
        let news = process.listen(&mut self.input, SLICE);
        process.pause();
        self.slices += 1;
        if self.slices.is_multiple_of(SLICES_PER_WEIGHING) {
            self.folder.check_size()?;
        }
        if let Some(News { output, errors, exit }) = news? {
            let held = self.held.get_or_insert_default();
            held.output += &output;
            held.errors += &errors;
            held.exit = exit;
        }
        let is_due = self.input.is_dialogue || self.slices > self.told + self.told / AGE_PER_NEWS;
        let news = self.held.take_if(|news| is_due || news.exit.is_some());
        self.told = if news.is_some() { self.slices } else { self.told };
        Ok(news)
    }
}
