//! Runs a project's own Python, confined as a tool is. It may also read that project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::config::{Config, locate, words};
use super::confine::{self, Needs};
use super::folder::Folder;
use super::process::Input;
use super::quote;
use super::toolbox::Native;
use crate::UserSettings;

/// The name of the tool in the user's settings.
const PYTHON: &str = "python";
const LONGEST: Duration = Duration::from_secs(60);
/// The folders of the libraries that Python's own modules load.
const SYSTEM: [&str; 4] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"];
/// The names, with any extension, that mark the top folder of a project.
const MARKS: [&str; 4] = [".git", "LICENSE", "LICENCE", "COPYING"];
/// Prints the interpreter's real program, and then the folders of its modules.
const WHERE: &str =
    "import os, sys; print(os.path.realpath(sys.executable), sys.base_prefix + '/lib', *sys.path, sep='\\n')";

/// Runs `program` on `input`, for a file in `folder`, and gives what it prints. `home` has the user's settings.
pub fn run_python(home: &Path, program: &str, input: &str, folder: &Path) -> Result<String, String> {
    let home = std::path::absolute(home).map_err(|cause| cause.to_string())?;
    let (python, scratch) =
        (interpreter(&home, folder)?, Folder::new(&[]).map_err(|cause| cause.to_string())?);
    let arguments = words(&["-I", "-B", "-c", program]);
    let mut process = python.spawn(&arguments, &scratch).map_err(|cause| cause.to_string())?;
    let mut given = Input::none();
    given.add(input);
    given.is_dialogue = false;
    let news = process
        .listen(&mut given, LONGEST)
        .map_err(|_| "it prints too much, or its output cannot be read")?
        .unwrap_or_default();
    match news.exit {
        Some(0) => Ok(news.output),
        Some(code) => Err(format!(
            "Python ended with code {code}: {}",
            quote(news.errors.lines().last().unwrap_or_default())
        )),
        None => Err(format!("it has not ended after {} s", LONGEST.as_secs())),
    }
}

fn interpreter(home: &Path, folder: &Path) -> Result<Native, String> {
    let settings = UserSettings::read(home).map_err(|cause| cause.to_string())?;
    let configs: Option<BTreeMap<String, Config>> =
        settings.table("tools").map_err(|cause| cause.to_string())?;
    let mut config = configs.and_then(|mut configs| configs.remove(PYTHON)).unwrap_or_default();
    let named = Some(config.program.as_path()).filter(|it| !it.as_os_str().is_empty());
    let launcher = locate(named.unwrap_or("python3".as_ref()), home)?;
    if config.confine == Some(false) {
        return Ok(Native { program: launcher, config, needs: None });
    } else if !confine::is_possible() {
        return Err(format!(
            "this kernel has no Landlock to confine it; to run it all the same, give [tools.{PYTHON}] in {} \
             `program = \"python3\"` and `confine = false`",
            settings.path.display()
        ));
    }
    let (program, modules) = behind(&launcher)?;
    let libraries = modules.into_iter().chain(SYSTEM.map(PathBuf::from));
    config.reads.extend(libraries.filter(|path| path.is_absolute() && path.exists()));
    config.reads.extend(project(folder, home));
    Ok(Native { needs: Some(Needs::of(&program, &config, home)?), program, config })
}

/// The program behind a launcher, which may be a script of a version manager, and the folders of its modules.
fn behind(launcher: &Path) -> Result<(PathBuf, Vec<PathBuf>), String> {
    let output =
        Command::new(launcher).args(["-I", "-c", WHERE]).current_dir("/").stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot run {}: {cause}", launcher.display()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let mut paths = text.lines().map(PathBuf::from);
    let program = paths.next().filter(|_| output.status.success());
    Ok((program.ok_or_else(|| format!("{} is no Python 3", launcher.display()))?, paths.collect()))
}

/// What may be read of the project that `folder` is in. That is never all of cairn's home or the user's.
fn project(folder: &Path, home: &Path) -> Vec<PathBuf> {
    let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
    let private = Vec::from_iter([home].into_iter().chain(std::env::home_dir().as_deref()).map(real));
    let is_open = |path: &Path| !private.iter().any(|own| own.starts_with(path));
    let entries = |path: &Path| path.read_dir().into_iter().flatten().flatten();
    let is_top = |path: &&Path| {
        entries(path)
            .any(|entry| entry.path().file_stem().is_some_and(|stem| MARKS.iter().any(|mark| stem == *mark)))
    };
    let folder = real(folder);
    let top = folder.ancestors().take_while(|path| is_open(path)).find(is_top).unwrap_or(&folder);
    if is_open(top) {
        return vec![top.into()];
    }
    let is_plain = |entry: &std::fs::DirEntry| {
        !entry.file_name().to_string_lossy().starts_with('.')
            && entry.file_type().is_ok_and(|it| !it.is_symlink())
    };
    entries(top).filter(is_plain).map(|entry| entry.path()).filter(|path| is_open(path)).collect()
}
